/* Go's counted profiles under ?debug=1: `NAME profile: total N`, then COUNT @ ADDRESSES. */
#include <inttypes.h>

#include "legacy.h"

struct counts {
    bool started;
    int64_t stated, found;
};

static bool read_header(struct slice line, struct slice *name, int64_t *total)
{
    return slice_take_word(&line, name) && slice_take_prefix(&line, " profile: total ") &&
           parse_integer(line, total);
}

static bool is_header(struct slice line)
{
    struct slice name;
    int64_t total;
    return line.length && is_digit(line.start[line.length - 1]) && read_header(line, &name, &total);
}

static void add_metric(struct legacy *legacy, struct slice name)
{
    char *copy = slice_copy(name);
    legacy_metric(legacy, copy, "count")->kind = METRIC_LEVEL;
    builder_set_period(legacy->builder, 1, copy, "count");
    free(copy);
}

static bool read_line(struct legacy *legacy, void *state, struct slice line)
{
    struct counts *counts = state;
    struct slice name;
    int64_t count;
    if (!counts->started && read_header(line, &name, &counts->stated)) {
        add_metric(legacy, name);
        return counts->started = true;
    }
    if (!legacy_take_number(&line, &count, "@"))
        return false;
    struct legacy_record *record = legacy_add_record(legacy);
    record->values[0] = count;
    record->state = STATE_UNKNOWN; /* Go leaves out the frames that would show a wait */
    legacy_add_addresses(legacy, line, ADJUST_ALL);
    builder_add(legacy->builder, &counts->found, count);
    return true;
}

static const struct legacy_syntax syntax = {"NAME profile: total N", is_header, read_line};

static enum match probe(struct slice head)
{
    return legacy_probe(head, &syntax);
}

static bool load(struct loader *loader)
{
    struct legacy legacy = legacy_start(loader);
    struct counts counts = {0};
    legacy_read_text(&legacy, &syntax, &counts);
    if (counts.found != counts.stated)
        builder_note(loader->builder,
                     "the header counts %" PRId64 ", but the stacks add up to %" PRId64,
                     counts.stated, counts.found);
    legacy_drop_signal_handlers(&legacy);
    return legacy_finish(&legacy);
}

const struct format go_counts_format = {
    .name = "go-counts",
    .title = "Go ?debug=1 text",
    .probe = probe,
    .load = load,
    .meaning = "A count of goroutines, threads or other things that existed at one moment, by "
               "stack. It says nothing of time: most goroutines are usually waiting.",
};
