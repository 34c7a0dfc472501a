/* Recognises YourKit's exports, and its snapshots, which are a closed format. */
#include "ncprof/formats/yourkit.h"

#include "ncprof/base/printable.h"
#include "view.h"

/* A view starts within this much of its file. */
#define HEAD_SIZE 65536

static bool find_view(struct slice head, struct view_shape *shape)
{
    head = slice_head(head, HEAD_SIZE);
    return yourkit_find_xml(head, shape) || yourkit_find_table(head, shape);
}

int yourkit_view_rank(struct slice head)
{
    struct view_shape shape;
    return find_view(head, &shape) ? yourkit_shape_rank(&shape) : 0;
}

static enum match probe_export(struct slice head)
{
    struct view_shape shape;
    return find_view(head, &shape) ? MATCH_SURE : MATCH_NO;
}

static bool load_export(struct loader *loader)
{
    struct view_shape shape;
    struct slice head = slice_head(input_peek(loader->input, HEAD_SIZE), HEAD_SIZE);
    if (yourkit_find_xml(head, &shape))
        return yourkit_load_xml(loader, &shape);
    return yourkit_load_table(loader);
}

const struct format yourkit_format = {
    .name = "yourkit",
    .title = "YourKit exports: CSV, XML and text",
    .probe = probe_export,
    .load = load_export,
    .meaning = "YourKit samples or traces Java methods, and exports their times rounded to "
               "milliseconds. Time is CPU time, except in the methods that it is set to measure by "
               "the wall clock, such as I/O. A method that its filters fold has the time of its "
               "callees as its own. Tracing slows small methods, and so overstates them.",
};

static enum match probe_snapshot(struct slice head)
{
    return slice_starts(head, "YOURKIT_FILE_") ? MATCH_SURE : MATCH_NO;
}

/* A path that starts with a dash would be read as an option. */
static void add_path(struct text *out, struct slice path, const char *suffix)
{
    struct text word = {0};
    text_format(&word, "%s%.*s%s", slice_starts(path, "-") ? "./" : "", SLICE_ARGS(path), suffix);
    text_add_shell_word(out, text_slice(&word));
    text_free(&word);
}

static bool refuse_snapshot(struct loader *loader)
{
    bool as_saved = strcmp(loader->path, "-") != 0 && !input_is_decoded(loader->input);
    struct slice path = as_saved ? slice_of(loader->path) : SLICE("FILE.snapshot");
    struct text snapshot = {0}, folder = {0};
    add_path(&snapshot, path, "");
    slice_take_suffix(&path, ".snapshot");
    add_path(&folder, path, "-export");
    error_record(loader->error,
                 "this is a YourKit snapshot, a closed format; %sexport it with `profiler.sh "
                 "-export %s %s` (in YourKit's bin folder), then run `ncprof %s`",
                 as_saved ? "" : "save it uncompressed, ", text_string(&snapshot),
                 text_string(&folder), text_string(&folder));
    text_free(&snapshot);
    text_free(&folder);
    return false;
}

const struct format yourkit_snapshot_format = {
    .name = "yourkit-snapshot",
    .probe = probe_snapshot,
    .load = refuse_snapshot,
    .is_binary = true,
};
