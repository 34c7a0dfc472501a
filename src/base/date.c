#include "ncprof/base/date.h"

#include <inttypes.h>
#include <time.h>

#include "ncprof/base/alloc.h"
#include "ncprof/base/number.h"

/* Takes a number in this range, and one of the separators after it. */
static bool take_part(struct slice *text, int lowest, int highest, const char *separators,
                      int *part)
{
    int64_t value = 0;
    if (!take_integer(text, &value) || value < lowest || value > highest || !text->length ||
        !text->start[0] || !strchr(separators, text->start[0]))
        return false;
    *part = (int)value;
    *text = slice_from(*text, 1);
    return true;
}

static bool take_zone(struct slice *text, int *minutes)
{
    int64_t zone = 0;
    if (!slice_take_prefix(text, "Z")) {
        *text = slice_trim_start(*text);
        slice_take_prefix(text, "+");
        if (!take_integer(text, &zone) || magnitude(zone) > 2400 || slice_starts(*text, ":"))
            return false;
    }
    *minutes = (int)(zone / 100 * 60 + zone % 100);
    return true;
}

bool take_date(struct slice *text, int64_t *time)
{
    struct slice rest = *text;
    struct tm date = {0};
    struct decimal seconds;
    int64_t nanoseconds = 0;
    int zone = 0;
    if (!take_part(&rest, 1970, 2200, "-", &date.tm_year) ||
        !take_part(&rest, 1, 12, "-", &date.tm_mon) ||
        !take_part(&rest, 1, 31, "T ", &date.tm_mday) ||
        !take_part(&rest, 0, 23, ":_", &date.tm_hour) ||
        !take_part(&rest, 0, 59, ":_", &date.tm_min) || !take_decimal(&rest, &seconds) ||
        !decimal_times(seconds, NANOSECONDS_PER_SECOND, &nanoseconds) ||
        magnitude(nanoseconds) > 61 * NANOSECONDS_PER_SECOND || !take_zone(&rest, &zone))
        return false;
    date.tm_year -= 1900;
    date.tm_mon -= 1;
    date.tm_min -= zone;
    *time = (int64_t)timegm(&date) * NANOSECONDS_PER_SECOND + nanoseconds;
    *text = rest;
    return true;
}

static const struct {
    const char *symbol;
    int64_t length;
} time_units[] = {{"ns", 1},
                  {"us", 1000},
                  {"ms", 1000000},
                  {"s", NANOSECONDS_PER_SECOND},
                  {"m", 60 * NANOSECONDS_PER_SECOND},
                  {"h", 3600 * NANOSECONDS_PER_SECOND}};

bool parse_duration(struct slice text, int64_t *duration)
{
    *duration = 0;
    do {
        struct decimal number;
        int64_t part;
        size_t unit = 0;
        if (!take_decimal(&text, &number) || number.digits < 0)
            return false;
        struct slice *rest = text.length ? &text : &(struct slice){"s", 1};
        while (unit < COUNT_OF(time_units) && !slice_take_prefix(rest, time_units[unit].symbol))
            unit++;
        if (unit == COUNT_OF(time_units) ||
            !decimal_times(number, time_units[unit].length, &part) ||
            __builtin_add_overflow(*duration, part, duration))
            return false;
    } while (text.length);
    return true;
}

void text_add_duration(struct text *out, int64_t duration)
{
    size_t start = out->length, unit = COUNT_OF(time_units) - 1;
    for (; time_units[unit].length > NANOSECONDS_PER_SECOND; duration %= time_units[unit--].length)
        if (duration >= time_units[unit].length)
            text_format(out, "%" PRId64 "%s", duration / time_units[unit].length,
                        time_units[unit].symbol);
    if (!duration && out->length > start)
        return;
    while (duration && duration < time_units[unit].length && out->length == start)
        unit--;
    int64_t length = time_units[unit].length;
    text_add_integer(out, duration / length);
    text_add_string(out, duration % length ? "." : "");
    for (duration %= length; duration; duration %= length) {
        length /= 10;
        text_add_char(out, (char)('0' + duration / length));
    }
    text_add_string(out, time_units[unit].symbol);
}

int64_t time_of_day(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (int64_t)now.tv_sec * NANOSECONDS_PER_SECOND + now.tv_nsec;
}
