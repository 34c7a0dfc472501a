#include "header.h"

#include "ncprof/base/date.h"
#include "ncprof/base/number.h"

#define NANOSECONDS_PER_MILLISECOND 1000000

/* A list, because prose around a report has colons too. */
static const char *const keys[] = {
    "process",
    "command",
    "pid",
    "path",
    "load address",
    "identifier",
    "version",
    "code type",
    "architecture",
    "platform",
    "parent process",
    "parent",
    "target type",
    "date/time",
    "launch time",
    "os version",
    "report version",
    "analysis tool",
    "physical footprint",
    "physical footprint (peak)",
    "idle exit",
    "data source",
    "event",
    "reason",
    "action taken",
    "cpu",
    "wakeups",
    "writes",
    "steps",
    "hardware model",
    "active cpus",
};

void read_header_field(struct builder *builder, struct slice line)
{
    struct slice key;
    if (!slice_take_field(&line, ':', &key))
        return;
    struct slice value = slice_trim(line);
    if (slice_starts(value, "???"))
        return;
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (slice_is_ignoring_case(key, keys[i]) && !builder_find_detail(builder, keys[i]).length)
            builder_detail(builder, keys[i], value);
    int64_t time = 0, earlier = builder->recording->time;
    if (slice_is(key, "Date/Time") && take_date(&value, &time))
        builder->recording->time = earlier ? MIN(earlier, time) : time;
}

bool take_time_span(struct slice *text, int64_t *nanoseconds)
{
    struct decimal number;
    struct slice rest = *text;
    struct slice word;
    if (!take_decimal(&rest, &number) || number.digits <= 0 || !slice_take_word(&rest, &word))
        return false;
    struct unit unit = unit_named(word);
    if (unit.family != UNIT_TIME || !decimal_times(number, unit.factor, nanoseconds))
        return false;
    *text = rest;
    return true;
}

void set_sampling_interval(struct builder *builder, int64_t nanoseconds)
{
    int64_t earlier = builder->recording->period;
    if (earlier && earlier != nanoseconds)
        builder_note(
            builder,
            "the reports have different intervals, and their counts are added as they stand");
    builder_set_period(builder, MAX(earlier, nanoseconds), "wall", "nanoseconds");
    struct text text = {0};
    text_add_exact(&text, (amount)nanoseconds / NANOSECONDS_PER_MILLISECOND);
    text_add_string(&text, " ms");
    builder_detail(builder, "interval", text_slice(&text));
    text_free(&text);
}

void note_reports(struct builder *builder, size_t count)
{
    if (count > 1)
        builder_note(builder, "the file holds %zu reports, which are added up", count);
}
