/* Google's thread dumps: `--- Thread ID (name: NAME/TID) stack: ---`, then that thread's addresses,
 * or a line saying that it has the stack of the one before. */
#include "legacy.h"

#include "ncprof/base/limits.h"

struct threadz_reader {
    bool in_thread;
    size_t repeated_frames;
};

static bool read_thread(struct slice line, struct slice *name)
{
    if (!slice_starts(line, "--- Thread ") || !slice_take_suffix(&line, ") stack: ---"))
        return false;
    *name = slice_from(line, slice_find(line, "(name: "));
    return slice_take_prefix(name, "(name: ");
}

static bool is_header(struct slice line)
{
    struct slice name;
    return (slice_starts(line, "--- threadz ") && slice_ends(line, "---")) ||
           read_thread(line, &name);
}

static void end_thread(struct legacy *legacy, struct threadz_reader *threads)
{
    if (threads->in_thread)
        legacy_remove_repeated_leaf(legacy, &VEC_LAST(&legacy->records));
    threads->in_thread = false;
}

/* The two records share their places. */
static void repeat_previous(struct legacy *legacy, struct threadz_reader *threads)
{
    struct legacy_record *record = &VEC_LAST(&legacy->records);
    if (legacy->records.count < 2 || record->depth)
        return;
    record->first = record[-1].first;
    record->depth = record[-1].depth;
    threads->repeated_frames += record->depth;
    builder_within(legacy->builder, threads->repeated_frames, LIMIT_FRAMES, "frames in all stacks");
}

/* ADDRESS: NAME, or several addresses. As in pprof, those of the thread's creator continue it. */
static bool read_addresses(struct legacy *legacy, struct slice line)
{
    struct legacy_record *record = &VEC_LAST(&legacy->records);
    struct site site = {0};
    if (slice_take_prefix(&line, "PC:") || slice_take_prefix(&line, "creator:"))
        line = slice_trim_start(line);
    struct slice rest = line;
    if (!slice_starts(line, "0x") || !take_hex(&rest, &site.address))
        return false;
    if (!slice_take_prefix(&rest, ":")) {
        legacy_add_addresses(legacy, line, ADJUST_CALLERS);
        return true;
    }
    site.name = slice_trim(rest);
    if (record->depth && site.address)
        site.address--;
    if (slice_is(site.name, "(unknown)") || slice_is(site.name, "??"))
        site.name.length = 0;
    struct text key = {0};
    text_add(&key, BYTES_OF(site.address));
    text_add(&key, site.name);
    legacy_add_named(legacy, text_slice(&key), &site);
    text_free(&key);
    return true;
}

static bool read_line(struct legacy *legacy, struct threadz_reader *threads, struct slice line)
{
    struct slice name;
    if (slice_starts(line, "---"))
        end_thread(legacy, threads);
    if (read_thread(line, &name)) {
        struct label label = builder_text_label(legacy->builder, LABEL_THREAD, name);
        struct legacy_record *record = legacy_add_record(legacy);
        record->values[0] = 1;
        record->label_set = builder_labels(legacy->builder, &label, 1);
        threads->in_thread = true;
        return true;
    }
    if (!threads->in_thread)
        return false;
    if (!slice_contains(line, "same as previous thread"))
        return read_addresses(legacy, line);
    repeat_previous(legacy, threads);
    threads->in_thread = false;
    return true;
}

static enum match probe(struct slice head)
{
    return legacy_probe(head, is_header);
}

static bool load(struct loader *loader)
{
    struct legacy legacy = {.loader = loader, .builder = loader->builder};
    struct threadz_reader threads = {0};
    legacy_metric(&legacy, "thread", "count");
    builder_set_period(loader->builder, 1, "thread", "count");
    read_line(&legacy, &threads, legacy_find_header(&legacy, is_header, "--- threadz 1 ---"));
    for (struct slice line; legacy_next_line(&legacy, &line);)
        if (!read_line(&legacy, &threads, line))
            legacy_read_other(&legacy, line);
    end_thread(&legacy, &threads);
    legacy_check_ending(&legacy, NULL);
    legacy_drop_signal_handlers(&legacy);
    return legacy_finish(&legacy);
}

const struct format threadz_format = {
    .name = "threadz",
    .title = "threadz text",
    .probe = probe,
    .load = load,
    .meaning = "The stack of each thread at one moment, whether it was running or waiting.",
};
