#include "ncprof/base/units.h"

#include <math.h>
#include <time.h>

#include "ncprof/base/alloc.h"
#include "ncprof/base/number.h"

#define SECOND INT64_C(1000000000)
#define KIB INT64_C(1024)

struct unit_row {
    const char *symbol;
    const char *word;
    struct unit unit;
    bool shown; /* figures are scaled to it */
};

/* A family's rows start with those that are shown, in ascending order. */
static const struct unit_row units[] = {
    {"ns", "nanosecond", {UNIT_TIME, 1, 0}, true},
    {"us", "microsecond", {UNIT_TIME, 1000, 0}, true},
    {"ms", "millisecond", {UNIT_TIME, 1000000, 0}, true},
    {"s", "second", {UNIT_TIME, SECOND, 0}, true},
    {"h", "hour", {UNIT_TIME, 3600 * SECOND, 0}, true},
    {"\xc2\xb5s", "\xce\xbcs", {UNIT_TIME, 1000, 0}, false},
    {"sec", "sec", {UNIT_TIME, SECOND, 0}, false},
    {"min", "minute", {UNIT_TIME, 60 * SECOND, 0}, false},
    {"hr", "hr", {UNIT_TIME, 3600 * SECOND, 0}, false},
    {"B", "byte", {UNIT_BYTES, 1, 0}, true},
    {"kB", "kilobyte", {UNIT_BYTES, KIB, 0}, true},
    {"MB", "megabyte", {UNIT_BYTES, KIB << 10, 0}, true},
    {"GB", "gigabyte", {UNIT_BYTES, KIB << 20, 0}, true},
    {"TB", "terabyte", {UNIT_BYTES, KIB << 30, 0}, true},
    {"PB", "petabyte", {UNIT_BYTES, KIB << 40, 0}, true},
    {"KiB", "kbyte", {UNIT_BYTES, KIB, 0}, false},
    {"MiB", "mbyte", {UNIT_BYTES, KIB << 10, 0}, false},
    {"GiB", "gbyte", {UNIT_BYTES, KIB << 20, 0}, false},
    {"", "count", {UNIT_COUNT, 1, 0}, true},
    {"", "sample", {UNIT_COUNT, 1, 0}, false},
    {"", "object", {UNIT_COUNT, 1, 0}, false},
};

struct unit unit_named(struct slice name)
{
    struct slice singular = name;
    if (name.length > 2 && !slice_take_suffix(&singular, "s"))
        slice_take_suffix(&singular, "S");
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (slice_is_ignoring_case(name, units[i].symbol) ||
            slice_is_ignoring_case(name, units[i].word) ||
            slice_is_ignoring_case(singular, units[i].word))
            return units[i].unit;
    return (struct unit){UNIT_OTHER, 1, 0};
}

/* `value` is positive and small. This is several times quicker than printf. */
static void add_fixed(struct text *text, double value, unsigned places)
{
    char digits[24];
    size_t at = sizeof digits;
    static const double half_units[] = {2, 20, 200};
    uint64_t scaled = (uint64_t)(int64_t)(value * half_units[places] + 1) / 2;
    for (unsigned written = 0; scaled || written <= places; written++, scaled /= 10) {
        if (written && written == places)
            digits[--at] = '.';
        digits[--at] = (char)('0' + scaled % 10);
    }
    text_add(text, (struct slice){digits + at, sizeof digits - at});
}

static void add_significant(struct text *text, double value)
{
    if (value < 9.995)
        add_fixed(text, value, 2);
    else
        add_fixed(text, value, value < 999.95 ? 1 : 0);
}

static void add_count(struct text *text, double count)
{
    if (count < 999999.5) {
        if (count < 1000 && count != floor(count))
            add_significant(text, count);
        else
            text_add_grouped(text, llround(count));
        return;
    }
    const char *suffix = "MGTPE";
    for (count /= 1e6; count >= 999.95 && suffix[1]; count /= 1000)
        suffix++;
    add_significant(text, count);
    text_add_char(text, *suffix);
}

static void add_measure(struct text *text, double value, enum unit_family family)
{
    const struct unit_row *best = units;
    while (best->unit.family != family)
        best++;
    for (const struct unit_row *row = best + 1; row->unit.family == family && row->shown; row++) {
        /* Hours start late, since people think of a profile in seconds. */
        if (value < (row->unit.factor == 3600 * SECOND ? 1e4 * (double)SECOND
                                                       : (double)row->unit.factor * 0.9995))
            break;
        best = row;
    }
    value /= (double)best->unit.factor;
    if (value >= 1e6)
        add_count(text, value);
    else if (best->unit.factor == 1 && value == floor(value))
        text_add_integer(text, (int64_t)value);
    else if (value >= 99.95 && best->symbol[1])
        add_fixed(text, value, 0);
    else
        add_significant(text, value);
    text_add_string(text, best->symbol);
}

static void add_in_unit(struct text *text, double value, struct unit unit)
{
    const struct unit_row *row = units;
    while (row->unit.family != unit.family || row->unit.factor != unit.shown)
        row++;
    value *= (double)unit.factor / (double)unit.shown;
    if (value < 0.005)
        text_format(text, "%.0e", value);
    else
        text_format(text, "%.*f", value == floor(value) ? 0 : 2, value);
    text_add_string(text, row->symbol);
}

void text_add_amount(struct text *text, amount value, struct unit unit)
{
    double size = fabs((double)value);
    if (value < 0)
        text_add_char(text, '-');
    if (size == 0)
        text_add_char(text, '0');
    else if (unit.shown)
        add_in_unit(text, size, unit);
    else if (unit.family == UNIT_TIME || unit.family == UNIT_BYTES)
        add_measure(text, size * (double)unit.factor, unit.family);
    else if (size < 0.005)
        text_format(text, "%.0e", size);
    else
        add_count(text, size);
}

void text_add_exact(struct text *text, amount value)
{
    if (fabs(value) < 0x1p63 && (amount)(int64_t)value == value) {
        text_add_integer(text, (int64_t)value);
        return;
    }
    /* More places than the type holds would show its rounding. */
    int places = fabs(value) < 1e12 ? 3 : 1;
    if (fabs(value) < 1e6)
        places = 9;
    size_t start = text->length;
    text_format(text, "%.*f", places, value);
    while (text->bytes[text->length - 1] == '0')
        text->length--;
    text->length -= text->bytes[text->length - 1] == '.';
    if (slice_is(slice_from(text_slice(text), start), "-0")) {
        text->length = start;
        text_add_char(text, '0');
    }
}

void text_add_grouped(struct text *text, int64_t value)
{
    if (magnitude(value) < 1000) {
        text_add_integer(text, value);
        return;
    }
    text_add_grouped(text, value / 1000);
    text_add_char(text, ',');
    for (uint64_t place = 100; place; place /= 10)
        text_add_char(text, (char)('0' + magnitude(value) / place % 10));
}

void text_add_percent(struct text *text, double share)
{
    double percent = fabs(share) * 100;
    if (share < 0)
        text_add_char(text, '-');
    if (percent == 0)
        text_add_char(text, '0');
    else if (percent < 0.05)
        text_add_string(text, share < 0 ? "0.0" : "<0.1");
    else if (percent < 100 - 1e-9)
        add_fixed(text, MIN(percent, 99.9), 1);
    else if (percent < 9999.5)
        add_fixed(text, percent, 0);
    else
        text_add_string(text, ">9999");
    text_add_char(text, '%');
}

void text_add_time(struct text *text, int64_t nanoseconds_since_1970)
{
    time_t seconds = (time_t)(nanoseconds_since_1970 / SECOND);
    struct tm parts;
    char written[64];
    if (gmtime_r(&seconds, &parts) &&
        strftime(written, sizeof written, "%Y-%m-%d %H:%M:%S UTC", &parts))
        text_add_string(text, written);
}
