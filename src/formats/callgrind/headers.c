#include "ncprof/base/number.h"
#include "reader.h"

#define MOST_POSITIONS 8

/* Units are in the name, as in "Time_(10ns)", "cpu(ms)" and "Microseconds", or else implied. */
static struct unit event_unit(const struct callgrind_reader *reader, struct slice name)
{
    int64_t multiple = 1;
    uint32_t described = id_map_get(&reader->units, builder_string(reader->builder, name));
    if (described != NO_INDEX) {
        name = builder_text(reader->builder, described);
    } else if (slice_is(name, "sysTime")) { /* before Valgrind 3.16, which describes it */
        name = SLICE("ms");
    } else if (slice_take_suffix(&name, ")")) {
        name = slice_from(name, slice_find_last(name, "(") + 1);
        take_integer(&name, &multiple);
    } else if (slice_is(name, "Time") && reader->xdebug) {
        name = SLICE("us");
    } else if (slice_is(name, "Memory") && reader->xdebug) {
        name = SLICE("bytes");
    } else if (name.length < 2 || (name.length == 2 && name.start[1] != 's')) {
        name = SLICE("count");
    }
    struct unit unit = unit_named(name);
    if (multiple < 1 || __builtin_mul_overflow(unit.factor, multiple, &unit.factor))
        return unit_named(SLICE("count"));
    return unit;
}

/* "sysTime : sysTime (elapsed ms)" */
static void read_description(struct callgrind_reader *reader, struct slice line)
{
    struct slice name, unit;
    if (!slice_take_field(&line, ':', &name) || !slice_take_suffix(&line, ")") ||
        !slice_take_last_word(&line, &unit))
        return;
    slice_take_prefix(&unit, "(");
    if (unit_named(unit).family >= UNIT_TIME)
        id_map_add(&reader->units, builder_string(reader->builder, slice_trim(name)),
                   builder_string(reader->builder, unit));
}

static void read_positions(struct callgrind_reader *reader, struct slice names)
{
    struct slice name;
    reader->line_column = SIZE_MAX;
    for (reader->positions = 0;
         reader->positions < MOST_POSITIONS && slice_take_word(&names, &name); reader->positions++)
        if (slice_is(name, "line"))
            reader->line_column = reader->positions;
}

static void read_events(struct callgrind_reader *reader, struct slice names)
{
    reader->columns.count = 0;
    reader->part_total = 0;
    reader->has_ended = false;
    for (struct slice name; slice_take_word(&names, &name);) {
        struct unit unit = event_unit(reader, name);
        static const char *const units[] = {[UNIT_OTHER] = "count",
                                            [UNIT_COUNT] = "count",
                                            [UNIT_TIME] = "nanoseconds",
                                            [UNIT_BYTES] = "bytes"};
        uint32_t metric = builder_metric(reader->builder, name, slice_of(units[unit.family]));
        if (reader->loader->error->failed)
            return;
        reader->costs.events[metric].factor = unit.factor;
        VEC_PUSH(&reader->columns, metric);
    }
    reader->builder->recording->default_metric = 0;
    callgrind_check_size(reader);
}

static void check_totals(struct callgrind_reader *reader, struct slice totals)
{
    int64_t stated;
    if (take_integer(&totals, &stated) && stated != reader->part_total)
        builder_note(reader->builder, "the costs do not add up to the totals that the file states");
    reader->part_total = 0;
}

bool callgrind_read_header(struct callgrind_reader *reader, struct slice line)
{
    struct slice key;
    slice_take_field(&line, ':', &key);
    line = slice_trim(line);
    if (!reader->has_header && (slice_is(key, "desc") || slice_is(key, "cmd")))
        reader->ending = "summary"; /* only Cachegrind starts so */
    reader->has_ended |= reader->ending && slice_is(key, reader->ending);
    if (slice_is(key, "events")) {
        read_events(reader, line);
    } else if (slice_is(key, "positions")) {
        read_positions(reader, line);
    } else if (slice_is(key, "event")) {
        read_description(reader, line);
    } else if (slice_is(key, "totals")) {
        check_totals(reader, line);
    } else if (slice_is(key, "cmd")) {
        if (!builder_find_detail(reader->builder, "command").length)
            builder_detail(reader->builder, "command", line);
    } else if (slice_is(key, "creator")) {
        if (!builder_find_detail(reader->builder, "creator").length)
            builder_detail(reader->builder, "creator", line);
        reader->xdebug = slice_starts(line, "xdebug");
        reader->ending = reader->xdebug ? "summary" : NULL;
        if (slice_starts(line, "callgrind-"))
            reader->ending = "totals";
    } else {
        return slice_is(key, "version") || slice_is(key, "pid") || slice_is(key, "thread") ||
               slice_is(key, "part") || slice_is(key, "desc") || slice_is(key, "summary");
    }
    return true;
}
