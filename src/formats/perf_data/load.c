/* Opens a recording, which may be a folder, and chooses who reads its stacks. */
#include <inttypes.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "ncprof/base/date.h"
#include "ncprof/base/regular.h"
#include "perf_data.h"

#ifdef __APPLE__
#define st_mtim st_mtimespec
#endif

/* In the folder of `perf record --threads` or `--kcore`. */
#define MAIN_FILE "data"
#define KCORE_FOLDER "kcore_dir"

/* Where a recording is. */
struct recording_place {
    char *path;   /* absolute; NULL unless it is a plain file or a folder */
    char *folder; /* NULL unless it has one */
};

static enum match probe(struct slice head)
{
    return perf_file_has_magic(head) ? MATCH_SURE : MATCH_NO;
}

/* -1 unless the folder has a regular file of that name. */
static int open_in(const char *folder, const char *name)
{
    struct text path = {0};
    text_format(&path, "%s/%s", folder, name);
    int descriptor = open_regular(text_string(&path), NULL);
    text_free(&path);
    return descriptor;
}

static bool has_file(const char *folder, const char *name)
{
    int descriptor = open_in(folder, name);
    return descriptor >= 0 && close(descriptor) == 0;
}

static int open_folder(const char *folder)
{
    if (!has_file(folder, MAIN_FILE ".0") && !has_file(folder, KCORE_FOLDER "/kallsyms"))
        return -1;
    char magic[MAGIC_BYTES];
    int descriptor = open_in(folder, MAIN_FILE);
    if (descriptor < 0 || (pread(descriptor, magic, sizeof magic, 0) == sizeof magic &&
                           perf_file_has_magic((struct slice){magic, sizeof magic})))
        return descriptor;
    close(descriptor);
    return -1;
}

/* Also sets when the recording was written, which tells whether a program has changed since. */
static struct recording_place find_place(struct loader *loader)
{
    char *path = realpath(strcmp(loader->path, "-") == 0 ? "/dev/stdin" : loader->path, NULL);
    struct recording_place place = {0};
    struct stat status;
    struct timespec written;
    if (!path || stat(path, &status) != 0 ||
        !(S_ISREG(status.st_mode) || S_ISDIR(status.st_mode))) {
        clock_gettime(CLOCK_REALTIME, &written);
        free(path);
    } else {
        written = status.st_mtim;
        place.path = path;
        struct slice folder = slice_of(path);
        if (S_ISDIR(status.st_mode) || slice_take_suffix(&folder, "/" MAIN_FILE))
            place.folder = slice_copy(folder);
    }
    loader->symbols.written = written.tv_sec * NANOSECONDS_PER_SECOND + written.tv_nsec;
    return place;
}

/* Under --threads each recording thread writes a file of its own: data.0, data.1... */
static void read_parts(struct loader *loader, struct perf_file *file, const char *folder)
{
    struct text name = {0};
    for (unsigned part = 0; folder && !loader->error->failed; part++) {
        text_clear(&name);
        text_format(&name, MAIN_FILE ".%u", part);
        int descriptor = open_in(folder, text_string(&name));
        if (descriptor < 0)
            break;
        struct input *input = input_open(descriptor, loader->options->progress, loader->error);
        perf_file_read_part(file, input);
        input_close(input);
        close(descriptor);
        if (loader->error->failed)
            error_add_context(loader->error, text_string(&name));
    }
    text_free(&name);
    if (!file->samples && !file->needs_perf && !(folder && has_file(folder, MAIN_FILE ".0")))
        error_record(loader->error, "this is the header of a recording that is a folder, and its "
                                    "samples are in data.0 and the like: open the whole folder");
}

/* perf reports the same losses both as they happen and at the end. */
static void note_losses(const struct perf_file *file)
{
    uint64_t lost = MAX(file->lost_records, file->lost_samples);
    if (!lost)
        return;
    struct text share = {0};
    text_add_percent(&share, (double)lost / ((double)lost + (double)file->samples));
    builder_note(file->builder,
                 "perf lost %" PRIu64 " sample%s (%s), so the figures are too low: record with a "
                 "lower -F or a larger -m",
                 lost, lost == 1 ? "" : "s", text_string(&share));
    text_free(&share);
}

static void add_samples(struct loader *loader, const struct perf_file *file, const char *path)
{
    if ((file->needs_perf && perf_run_script(loader, file, path)) || loader->error->failed)
        return;
    if (file->needs_perf && !file->samples)
        error_record(loader->error, "%s is decoded by perf, which is not installed or not in PATH",
                     file->needs_perf);
    else if (file->needs_perf)
        builder_note(loader->builder,
                     "callers are missing: this was recorded with %s, which takes perf to decode, "
                     "and perf is not installed or not in PATH",
                     file->needs_perf);
    perf_replay(loader, file);
}

static void request_symbols(struct loader *loader, const struct perf_file *file, const char *folder)
{
    struct builder *builder = loader->builder;
    loader->symbols.open_recorded = true;
    loader->symbols.kernel_text = file->kernel_text;
    loader->symbols.kernel_release =
        builder_string(builder, builder_find_detail(builder, "kernel"));
    if (folder && has_file(folder, KCORE_FOLDER "/kallsyms"))
        loader->symbols.kallsyms = builder_format(builder, "%s/" KCORE_FOLDER "/kallsyms", folder);
}

static bool load(struct loader *loader)
{
    struct recording_place place = find_place(loader);
    const char *plain_path = input_is_decoded(loader->input) ? NULL : place.path;
    struct perf_file file = {
        .builder = loader->builder, .error = loader->error, .keeps_bytes = !plain_path};
    perf_file_read(&file, loader->input);
    if (file.has_parts)
        read_parts(loader, &file, place.folder);
    if (!loader->error->failed)
        add_samples(loader, &file, file.has_parts && place.folder ? place.folder : plain_path);
    if (!builder_sample_count(loader->builder))
        perf_refuse_empty(loader->builder, "this perf.data");
    note_losses(&file);
    request_symbols(loader, &file, place.folder);
    perf_file_free(&file);
    free(place.path);
    free(place.folder);
    return !loader->error->failed;
}

const struct format perf_data_format = {
    .name = "perf-data",
    .title = "perf.data",
    .probe = probe,
    .load = load,
    .open_folder = open_folder,
    .is_binary = true,
    .modules_split_functions = true,
    .meaning = PERF_MEANING,
};
