/* perf.data. Naming its addresses takes the kernel's symbols, the build-id cache and an unwinder,
 * so perf does that, and we read what it prints. */
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ncprof/base/process.h"
#include "perf.h"

#define WARNING_BYTES 300

static enum match probe(struct slice head)
{
    bool magic = slice_starts(head, "PERFILE2") || slice_starts(head, "2ELIFREP") ||
                 slice_starts(head, "PERFFILE");
    return magic ? MATCH_SURE : MATCH_NO;
}

/* The option that names the file to perf, by its absolute path. */
static bool make_input_option(struct loader *loader, struct text *option)
{
    if (input_is_decoded(loader->input))
        return error_set(loader->error, "this is a compressed perf.data, and perf reads only a "
                                        "plain file: decompress it first");
    char *path = realpath(strcmp(loader->path, "-") == 0 ? "/dev/stdin" : loader->path, NULL);
    struct stat status;
    bool regular = path && stat(path, &status) == 0 && S_ISREG(status.st_mode);
    if (regular)
        text_format(option, "--input=%s", path);
    free(path);
    return regular ||
           error_set(loader->error,
                     "this is perf.data on a pipe, and perf needs a file: name the file, "
                     "or pipe it through `perf script -i -`");
}

static bool start_perf(struct process *perf, const char *input_option, struct error *error)
{
    /* Unasked, perf leaves out the process, and a tracepoint's weight and place. */
    const char *arguments[] = {
        "perf", "script", "--header", "--fields=+pid,+period,+ip,+sym,+dso", input_option, NULL};
    if (process_start(perf, arguments, error))
        return true;
    if (errno != ENOENT)
        return false;
    error_clear(error);
    return error_set(error, "perf.data is read with perf, which is not installed or not in PATH: "
                            "install it, or open the output of `perf script` from the machine "
                            "that recorded it");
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

static bool read_output(struct loader *loader, struct process *perf)
{
    struct input *output = input_open(perf->output, loader->options->progress, loader->error);
    perf_read_script(loader, output);
    input_close(output);
    note_warnings(loader->builder, perf);
    bool abandoned = loader->error->failed;
    if (!process_finish(perf, abandoned, loader->error) && !abandoned)
        error_add_context(loader->error, "`perf script` failed");
    if (loader->error->failed)
        return false;
    return builder_sample_count(loader->builder) ||
           error_set(loader->error, "`perf script` finds no samples in this perf.data");
}

static bool load(struct loader *loader)
{
    struct text option = {0};
    struct process perf;
    bool loaded = make_input_option(loader, &option) &&
                  start_perf(&perf, text_string(&option), loader->error) &&
                  read_output(loader, &perf);
    text_free(&option);
    return loaded;
}

const struct format perf_data_format = {
    .name = "perf-data",
    .title = "perf.data",
    .probe = probe,
    .load = load,
    .is_binary = true,
    .modules_split_functions = true,
    .meaning = PERF_MEANING,
};
