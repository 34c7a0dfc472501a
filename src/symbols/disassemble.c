#include "ncprof/symbols/disassemble.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "bare_elf.h"
#include "ncprof/base/number.h"
#include "ncprof/base/process.h"
#include "ncprof/base/replace.h"

#define POLL_MILLISECONDS 50
#define MNEMONIC_WIDTH 7

/* As ELF numbers them. */
enum {
    MACHINE_X86_64 = 62,
    MACHINE_AARCH64 = 183
};

struct architecture {
    const char *name; /* or the start of it */
    uint16_t machine;
    const char *cross_objdump;
    const char *llvm_option; /* before version 15 it decodes no extension that it is not told of */
    const char *comment;
    enum flow (*flow_of)(struct slice mnemonic);
};

/* One run of a disassembler. */
struct disassembly {
    const struct architecture *architecture;
    struct code_range *const *ranges;
    size_t count;
    struct arena *arena;
    struct progress *progress;
    struct text scratch;
};

static enum flow x86_flow(struct slice mnemonic)
{
    if (slice_starts(mnemonic, "call"))
        return FLOW_CALL;
    return slice_starts(mnemonic, "j") || slice_starts(mnemonic, "loop") ? FLOW_JUMP : FLOW_ONWARD;
}

static enum flow arm64_flow(struct slice mnemonic)
{
    static const char *const jumps[] = {"b.", "bc.", "bra", "cbz", "cbnz", "tbz", "tbnz"};
    if (slice_is(mnemonic, "bl") || slice_starts(mnemonic, "blr"))
        return FLOW_CALL;
    for (size_t i = 0; i < COUNT_OF(jumps); i++)
        if (slice_starts(mnemonic, jumps[i]))
            return FLOW_JUMP;
    return slice_is(mnemonic, "b") || slice_is(mnemonic, "br") ? FLOW_JUMP : FLOW_ONWARD;
}

static const struct architecture architectures[] = {
    {"x86_64", MACHINE_X86_64, "x86_64-linux-gnu-objdump", NULL, "#", x86_flow},
    {"arm64", MACHINE_AARCH64, "aarch64-linux-gnu-objdump", "--mattr=+v8.5a,+crypto,+sve2,+all",
     "//", arm64_flow},
};

/* Spaces an instruction alike whichever program printed it. Of its remarks only an operand's
 * address is kept: it had no symbols to name that by. */
static void respell(const struct architecture *architecture, struct slice printed, struct text *out)
{
    printed = slice_head(printed, slice_find(printed, " <.text"));
    size_t comment = slice_find(printed, architecture->comment);
    if (!slice_starts(slice_from(printed, comment), "# 0x"))
        printed = slice_head(printed, comment);
    for (struct slice word; slice_take_word(&printed, &word);) {
        if (out->length)
            text_add_repeated(out, ' ', MNEMONIC_WIDTH - MIN(out->length, MNEMONIC_WIDTH - 1));
        text_add(out, word);
    }
}

/* Prefixes, such as bnd, may come before the mnemonic. A target is the last operand. */
static void find_flow(const struct architecture *architecture, struct instruction *instruction)
{
    struct slice rest = slice_head(instruction->text, slice_find(instruction->text, "# ")), word;
    while (!instruction->flow && slice_take_word(&rest, &word))
        instruction->flow = architecture->flow_of(word);
    uint64_t target;
    if (instruction->flow && slice_take_last_word(&rest, &word) && slice_starts(word, "0x") &&
        parse_hex(word, &target))
        instruction->target = target;
}

/* Each range opens with "ADDRESS <.text>:", in any locale, and an instruction is "ADDRESS: TEXT".
 */
static bool read_listing(struct disassembly *job, struct slice listing)
{
    struct code_range *range = NULL;
    size_t opened = 0;
    for (struct slice line; slice_take_line(&listing, &line);) {
        struct instruction instruction = {0};
        line = slice_trim(line);
        if (!take_hex(&line, &instruction.address))
            continue;
        if (slice_starts(line, " <") && opened < job->count) {
            range = job->ranges[opened++];
            range->instructions.count = 0;
        } else if (range && slice_take_prefix(&line, ":") &&
                   instruction.address - range->address < range->bytes.length) {
            text_clear(&job->scratch);
            respell(job->architecture, line, &job->scratch);
            instruction.text = arena_copy(job->arena, text_slice(&job->scratch));
            find_flow(job->architecture, &instruction);
            VEC_PUSH(&range->instructions, instruction);
        }
    }
    return opened == job->count;
}

/* False if cancelled. */
static bool read_output(const struct disassembly *job, int descriptor, struct text *out)
{
    char bytes[65536];
    while (progress_tick(job->progress, "Disassembling", out->length, 0)) {
        if (poll(&(struct pollfd){.fd = descriptor, .events = POLLIN}, 1, POLL_MILLISECONDS) <= 0)
            continue;
        ssize_t got = read(descriptor, bytes, sizeof bytes);
        if (got > 0)
            text_add(out, (struct slice){bytes, (size_t)got});
        else if (got == 0 || errno != EINTR)
            return true;
    }
    return false;
}

/* The file has no name, so that nothing is left behind; the program inherits its descriptor. */
static bool run_program(struct disassembly *job, const char *program, const char *option, int file)
{
    char path[sizeof "/dev/fd/2147483647"];
    snprintf(path, sizeof path, "/dev/fd/%d", file);
    lseek(file, 0, SEEK_SET);
    const char *arguments[] = {program, "-d", "-z", "--no-show-raw-insn", path, option, NULL};
    struct process process;
    struct error ignored = {0}; /* the usual cause is an objdump for another architecture */
    struct text listing = {0};
    bool done = process_start(&process, arguments, &ignored);
    if (done) {
        bool whole = read_output(job, process.output, &listing);
        done = process_finish(&process, !whole, &ignored) && whole &&
               read_listing(job, text_slice(&listing));
    }
    text_free(&listing);
    error_clear(&ignored);
    return done;
}

static bool run_any_program(struct disassembly *job, struct error *error)
{
    const struct architecture *architecture = job->architecture;
    FILE *file = tmpfile();
    if (!file)
        return error_set(error, "cannot make a temporary file: %s", strerror(errno));
    struct text elf = {0};
    bare_elf_write(&elf, architecture->machine, job->ranges, job->count);
    if (write_all(fileno(file), text_slice(&elf), error) &&
        !run_program(job, "objdump", NULL, fileno(file)) &&
        !run_program(job, architecture->cross_objdump, NULL, fileno(file)) &&
        !run_program(job, "llvm-objdump", architecture->llvm_option, fileno(file)))
        error_record(error,
                     "no disassembler for %s: install binutils for it (objdump or %s), or llvm "
                     "(llvm-objdump)",
                     architecture->name, architecture->cross_objdump);
    text_free(&elf);
    fclose(file);
    return !error->failed;
}

bool disassemble(const char *architecture, struct code_range *const *ranges, size_t count,
                 struct arena *arena, struct progress *progress, struct error *error)
{
    struct disassembly job = {.arena = arena, .progress = progress};
    for (size_t i = 0; i < COUNT_OF(architectures); i++)
        if (slice_starts(slice_of(architecture), architectures[i].name))
            job.architecture = &architectures[i];
    if (!job.architecture)
        return error_set(error, "only code for x86-64 and AArch64 can be disassembled");
    for (size_t first = 0; first < count && !error->failed; first += job.count) {
        job.ranges = ranges + first;
        job.count = MIN(count - first, BARE_ELF_MOST_RANGES);
        run_any_program(&job, error);
    }
    text_free(&job.scratch);
    return !error->failed;
}
