/* Contention as text, from gperftools, Java, and Go's block and mutex profiles: settings, then
 * DELAY COUNT @ ADDRESSES. */
#include <math.h>

#include "legacy.h"

struct contention {
    bool go_mutex;
    int64_t period;
    int64_t cycles_per_second;
    string_id unit; /* of the delay, where Java states it */
};

static bool is_header(struct slice line)
{
    return (slice_starts(line, "--- contentionz") && slice_ends(line, "---")) ||
           slice_is(line, "--- mutex:") || slice_is(line, "--- contention:");
}

static bool read_number(struct legacy *legacy, struct slice line, const char *key, int64_t *number)
{
    struct slice value;
    if (!legacy_read_setting(line, key, &value))
        return false;
    if (!parse_integer(value, number) || *number < 0)
        loader_fail(legacy->loader, "this setting is not a whole number");
    return true;
}

static bool read_setting(struct legacy *legacy, struct contention *contention, struct slice line)
{
    struct builder *builder = legacy->builder;
    struct slice value;
    int64_t number = 0;
    if (legacy_read_setting(line, "format", &value)) {
        legacy->addresses_are_ids = slice_is(value, "java");
        return legacy->addresses_are_ids;
    }
    if (legacy_read_setting(line, "resolution", &value)) {
        contention->unit = builder_string(builder, value);
        return true;
    }
    if (read_number(legacy, line, "ms since reset", &number)) {
        if (number >= 0 && number <= INT64_MAX / 1000000)
            builder->recording->duration = number * 1000000;
        return true;
    }
    if (read_number(legacy, line, "discarded samples", &number)) {
        if (number)
            builder_note(builder, "the profiler discarded some samples");
        return true;
    }
    return read_number(legacy, line, "cycles/second", &contention->cycles_per_second) ||
           read_number(legacy, line, "sampling period", &contention->period);
}

static bool read_line(struct legacy *legacy, struct contention *contention, struct slice line)
{
    struct slice rest = line;
    int64_t delay, count;
    if (!legacy_take_number(&rest, &delay, "") || !legacy_take_number(&rest, &count, "@"))
        return read_setting(legacy, contention, line);
    struct legacy_record *record = legacy_add_record(legacy);
    record->values[0] = count;
    record->values[1] = delay;
    legacy_add_addresses(legacy, rest, legacy->addresses_are_ids ? ADJUST_NONE : ADJUST_ALL);
    return true;
}

/* Newer Go scales each event as it records it, yet still prints the period. The file does not give
 * its version, but then every count is a multiple of the period. */
static bool is_scaled_already(const struct legacy *legacy, const struct contention *contention)
{
    if (!contention->go_mutex || contention->period <= 1 || !legacy->records.count)
        return false;
    for (size_t i = 0; i < legacy->records.count; i++)
        if (!legacy->records.items[i].named ||
            legacy->records.items[i].values[0] % contention->period)
            return false;
    return true;
}

static bool unsample(struct legacy_record *record, const struct contention *contention,
                     int64_t period, bool java)
{
    int64_t *values = record->values;
    if (__builtin_mul_overflow(values[0], period, &values[0]))
        return false;
    if (java || !contention->cycles_per_second)
        return !__builtin_mul_overflow(values[1], period, &values[1]);
    double gigahertz = (double)contention->cycles_per_second / 1e9;
    return round_to_integer(trunc((double)values[1] * (double)period / gigahertz), &values[1]);
}

static void settle(struct legacy *legacy, const struct contention *contention)
{
    int64_t period = MAX(contention->period, 1);
    builder_set_period(legacy->builder, period, "contentions", "count");
    legacy_metric(legacy, "contentions", "count");
    struct metric *delay = legacy_metric(legacy, "delay", "nanoseconds");
    if (contention->unit)
        delay->unit = contention->unit;
    else if (!contention->cycles_per_second)
        delay->unit = builder_string(legacy->builder, SLICE("cycles"));
    if (is_scaled_already(legacy, contention)) {
        builder_note(legacy->builder, "Go has scaled these figures by the sampling period "
                                      "already; pprof would scale them again");
        period = 1;
    }
    for (size_t i = 0; i < legacy->records.count; i++)
        if (!unsample(&legacy->records.items[i], contention, period, legacy->addresses_are_ids))
            error_record(legacy->loader->error,
                         "a sample is too large for 64 bits once it is scaled");
}

static enum match probe(struct slice head)
{
    return legacy_probe(head, is_header);
}

static bool load(struct loader *loader)
{
    struct legacy legacy = {.loader = loader, .builder = loader->builder};
    struct slice header = legacy_find_header(&legacy, is_header, "--- contentionz 1 ---");
    struct contention contention = {.go_mutex = slice_is(header, "--- mutex:")};
    for (struct slice line; legacy_next_line(&legacy, &line);)
        if (!read_line(&legacy, &contention, line))
            legacy_read_other(&legacy, line);
    legacy_check_ending(&legacy, NULL);
    settle(&legacy, &contention);
    legacy_drop_unlocking(&legacy);
    return legacy_finish(&legacy);
}

const struct format contention_format = {
    .name = "contention",
    .title = "gperftools, Go and Java contention text",
    .probe = probe,
    .load = load,
    .meaning = "The delay is time that threads spent waiting, summed over them, so it may exceed "
               "the length of the run. A mutex profile charges it to the stack that released the "
               "lock, and Go's block profile to the stack that waited. A wait that has not ended "
               "is not seen.",
};
