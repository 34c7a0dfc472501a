/* Stacks that take an unwinder or a decoder are read from `perf script`. Their modules still come
 * from the file's own records, so that lines and inlining can be looked up as for any other. */
#include <errno.h>
#include <unistd.h>

#include "../perf/perf.h"
#include "ncprof/base/process.h"
#include "ncprof/base/replace.h"
#include "perf_data.h"

#define WARNING_BYTES 300

struct script_placer {
    struct perf_module_table modules;
    struct id_map last_of_path; /* from a path to an index in `lasts` */
    index_vec lasts;            /* the last mapping of each path */
    index_vec earlier;          /* by mapping: the one before with its path, or NO_INDEX */
};

static void link_mappings(struct script_placer *placer, const struct perf_file *file)
{
    VEC_PAD(&placer->earlier, file->mappings.count);
    for (uint32_t i = 0; i < file->mappings.count; i++) {
        if (file->mappings.items[i].region == NO_INDEX)
            continue;
        string_id path = perf_region_of(file, &file->mappings.items[i]).path;
        uint32_t place = id_map_add(&placer->last_of_path, path, (uint32_t)placer->lasts.count);
        if (place == placer->lasts.count)
            VEC_PUSH(&placer->lasts, NO_INDEX);
        placer->earlier.items[i] = placer->lasts.items[place];
        placer->lasts.items[place] = i;
    }
}

/* A mapping of the path that holds the address, which becomes one in memory. NULL if none does. */
static const struct perf_mapping *find_mapping(const struct script_placer *placer, string_id path,
                                               bool is_offset, uint64_t *address)
{
    const struct perf_file *file = placer->modules.file;
    uint32_t place = id_map_get(&placer->last_of_path, path);
    uint32_t index = place == NO_INDEX ? NO_INDEX : placer->lasts.items[place];
    for (; index != NO_INDEX; index = placer->earlier.items[index]) {
        const struct perf_mapping *mapping = &file->mappings.items[index];
        uint64_t into =
            *address - (is_offset ? perf_region_of(file, mapping).offset : mapping->start);
        if (into < mapping->limit - mapping->start) {
            *address = mapping->start + into;
            return mapping;
        }
    }
    return NULL;
}

/* In a call chain perf prints a file's offsets, and its older versions addresses. Only the kernel's
 * callers are still return addresses. */
static uint32_t place_in_mapping(void *context, struct site *site, enum perf_role role)
{
    struct script_placer *placer = context;
    struct builder *builder = placer->modules.loader->builder;
    string_id path = builder_string(builder, site->module);
    if (role == PERF_KERNEL_CALLER)
        site->address--;
    const struct perf_mapping *mapping = NULL;
    if (role == PERF_CHAINED && !is_kernel_address(site->address) &&
        !slice_starts(site->module, JIT_MAP_PREFIX))
        mapping = find_mapping(placer, path, true, &site->address);
    if (!mapping)
        mapping = find_mapping(placer, path, false, &site->address);
    return mapping ? perf_module_of(&placer->modules, mapping, &site->address)
                   : builder_module(builder, (struct module){.path = path});
}

/* perf warns of lost samples and missing symbols, and goes on. */
static void note_warnings(struct builder *builder, const struct process *perf)
{
    char bytes[WARNING_BYTES];
    ssize_t length = pread(fileno(perf->errors), bytes, sizeof bytes, 0);
    struct slice said = {bytes, length > 0 ? (size_t)length : 0}, word;
    struct text words = {0};
    while (slice_take_word(&said, &word))
        text_format(&words, " %.*s", SLICE_ARGS(word));
    if (words.length)
        builder_note(builder, "perf says:%s", text_string(&words));
    text_free(&words);
}

static void read_output(struct loader *loader, const struct perf_file *file, struct process *perf)
{
    struct script_placer placer = {.modules = {.loader = loader, .file = file}};
    link_mappings(&placer, file);
    struct input *output = input_open(perf->output, loader->options->progress, loader->error);
    perf_read_script(loader->builder, output, (struct perf_placer){place_in_mapping, &placer},
                     file->clock_offset);
    input_close(output);
    VEC_FREE(&placer.modules.by_region);
    id_map_free(&placer.last_of_path);
    VEC_FREE(&placer.lasts);
    VEC_FREE(&placer.earlier);
    loader->symbols.replace_names = true;

    note_warnings(loader->builder, perf);
    bool abandoned = loader->error->failed;
    if (!process_finish(perf, abandoned, loader->error) && !abandoned)
        error_add_context(loader->error, "`perf script` failed");
}

/* perf cannot open a compressed file or our pipe, so it inherits a copy that has no name. */
static FILE *copy_for_perf(const struct perf_file *file)
{
    FILE *copy = tmpfile();
    if (!copy || !write_all(fileno(copy), text_slice(&file->bytes), file->error)) {
        error_record(file->error, "%s", strerror(errno));
        error_add_context(file->error, "cannot make a temporary copy for perf");
    }
    return copy;
}

bool perf_run_script(struct loader *loader, const struct perf_file *file, const char *path)
{
    if (!path && !file->keeps_bytes)
        return error_set(loader->error, "perf must decode this: save it as a plain file");
    FILE *copy = path ? NULL : copy_for_perf(file);
    struct text input = {0};
    if (path)
        text_format(&input, "--input=%s", path);
    else if (copy)
        text_format(&input, "--input=/dev/fd/%d", fileno(copy));

    /* Unasked, perf leaves out the process, and a tracepoint's weight and place. */
    const char *arguments[] = {"perf",
                               "script",
                               "--ns",
                               "--no-inline",
                               "--fields=+pid,+period,+ip,+sym,+dso",
                               text_string(&input),
                               NULL};
    struct process perf;
    bool started = !loader->error->failed && process_start(&perf, arguments, loader->error);
    if (started)
        read_output(loader, file, &perf);
    else if (errno == ENOENT && (path || copy))
        error_clear(loader->error);
    if (copy)
        fclose(copy);
    text_free(&input);
    return started;
}
