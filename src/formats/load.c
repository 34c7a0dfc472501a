#include "ncprof/formats/load.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "ncprof/io/clean.h"
#include "ncprof/symbols/drop_frames.h"

void loader_skip_line(struct loader *loader, struct slice line, const char *reason)
{
    line = slice_trim(line);
    if (line.length && !is_fence(line))
        builder_skip_line(loader->builder, input_line_number(loader->input), reason);
}

static const struct format *choose_format(struct loader *loader)
{
    const char *name = loader->options->format;
    if (!name)
        return format_recognise(loader->input, loader->error);
    const struct format *format = format_named(name);
    if (!format)
        error_record(loader->error, "there is no format called %s", name);
    else if (!input_peek(loader->input, 1).length)
        error_record(loader->error, "the file is empty");
    return loader->error->failed ? NULL : format;
}

static void complete(struct loader *loader, const struct format *format)
{
    struct builder *builder = loader->builder;
    struct recording *recording = builder->recording;
    recording->modules_split_functions |= format->modules_split_functions;
    recording->format = builder_string(builder, slice_of(format->name));
    recording->title = builder_string(builder, slice_base_name(slice_of(input_name(loader->path))));
    if (format->meaning)
        recording->meaning = builder_string(builder, slice_of(format->meaning));
    loader->symbols.path = loader->path;
    loader->symbols.progress = loader->options->progress;
    if (!symbols_resolve(loader->options->symbols, &loader->symbols, builder))
        return;
    if (loader->drop_frames)
        drop_frames(builder, loader->drop_frames, loader->keep_frames);
}

const char *input_name(const char *path)
{
    return strcmp(path, "-") == 0 ? "standard input" : path;
}

struct profile *load_descriptor(int descriptor, const char *path,
                                const struct load_options *options, struct error *error)
{
    struct builder builder;
    builder_start(&builder, error);
    builder.progress = options->progress;
    struct loader loader = {.path = path, .builder = &builder, .error = error, .options = options};
    loader.input = input_open(descriptor, options->progress, error);
    const struct format *format = choose_format(&loader);
    if (format && !format->is_binary)
        input_clean(loader.input);
    if (format && !format->load(&loader))
        error_record(error, "cannot be read as %s", format->name);
    input_close(loader.input);
    if (format && !error->failed)
        complete(&loader, format);
    id_map_free(&loader.symbols.inodes);
    struct profile *profile = builder_finish(&builder);
    if (!profile)
        error_add_context(error, input_name(path));
    return profile;
}

/* -1 unless the path is a folder that is one recording. */
static int open_recording_folder(const char *path)
{
    int descriptor = -1;
    for (const struct format *const *format = formats; *format && descriptor < 0; format++)
        if ((*format)->open_folder)
            descriptor = (*format)->open_folder(path);
    return descriptor;
}

bool is_recording_folder(const char *path)
{
    int descriptor = open_recording_folder(path);
    return descriptor >= 0 && close(descriptor) == 0;
}

struct profile *load_file(const char *path, const struct load_options *options, struct error *error)
{
    if (strcmp(path, "-") == 0)
        return load_descriptor(STDIN_FILENO, path, options, error);
    int descriptor = open_recording_folder(path);
    if (descriptor < 0)
        descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (descriptor < 0) {
        error_record(error, "%s: %s", path, strerror(errno));
        return NULL;
    }
    struct profile *profile = load_descriptor(descriptor, path, options, error);
    close(descriptor);
    return profile;
}
