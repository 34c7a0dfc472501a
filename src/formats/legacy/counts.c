/* Go's counted profiles under ?debug=1: `NAME profile: total N`, then COUNT @ ADDRESSES. */
#include <inttypes.h>

#include "legacy.h"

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

/* Returns the count. */
static int64_t read_line(struct legacy *legacy, struct slice line)
{
    int64_t count;
    if (!legacy_take_number(&line, &count, "@")) {
        legacy_read_other(legacy, line);
        return 0;
    }
    struct legacy_record *record = legacy_add_record(legacy);
    record->values[0] = count;
    record->state = STATE_UNKNOWN; /* Go leaves out the frames that would show a wait */
    legacy_add_addresses(legacy, line, ADJUST_ALL);
    return count;
}

static enum match probe(struct slice head)
{
    return legacy_probe(head, is_header);
}

static bool load(struct loader *loader)
{
    struct builder *builder = loader->builder;
    struct legacy legacy = {.loader = loader, .builder = builder};
    struct slice name = {0};
    int64_t stated = 0, found = 0;
    read_header(legacy_find_header(&legacy, is_header, "NAME profile: total N"), &name, &stated);
    name = builder_text(builder, builder_string(builder, name));
    legacy_metric(&legacy, name.start, "count")->kind = METRIC_LEVEL;
    builder_set_period(builder, 1, name.start, "count");
    for (struct slice line; legacy_next_line(&legacy, &line);)
        builder_add(builder, &found, read_line(&legacy, line));
    string_id sums = builder_format(
        builder, "the header counts %" PRId64 ", but the stacks add up to %" PRId64, stated, found);
    legacy_check_ending(&legacy, found < stated ? builder_text(builder, sums).start : NULL);
    if (found > stated)
        builder_note(builder, "%s", builder_text(builder, sums).start);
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
