#include "figure.h"

#include "ncprof/base/alloc.h"
#include "ncprof/base/number.h"
#include "ncprof/base/units.h"

const struct instruments_metric instruments_time = {"cpu", "nanoseconds"};
const struct instruments_metric instruments_space = {"space", "bytes"};
static const struct instruments_metric instruments_cycles = {"cycles", "count"};
static const struct instruments_metric instruments_weight = {"weight", "count"};

static bool find_unit(struct slice word, struct figure *figure)
{
    static const char *const cycles[] = {"cycle", "Kc", "Mc", "Gc", "Tc"};
    for (unsigned i = 0; i < COUNT_OF(cycles); i++) {
        if (slice_starts(word, cycles[i])) {
            *figure = (struct figure){.metric = &instruments_cycles, .step = power_of_ten(3 * i)};
            return true;
        }
    }
    struct unit unit = unit_named(word);
    *figure = (struct figure){.metric = &instruments_weight, .step = unit.factor};
    if (unit.family == UNIT_TIME)
        figure->metric = &instruments_time;
    else if (unit.family == UNIT_BYTES)
        figure->metric = &instruments_space;
    return figure->metric != &instruments_weight || !word.length;
}

/* Takes a number whose decimal mark is `point`. Thousands may be parted by the other mark, a blank
 * or an apostrophe. */
static bool take_local_number(struct slice *text, char point, struct decimal *number)
{
    char plain[32];
    size_t length = 0;
    for (; text->length && length < sizeof plain; *text = slice_from(*text, 1)) {
        char c = text->start[0];
        if (c == point)
            plain[length++] = '.';
        else if (is_digit(c))
            plain[length++] = c;
        else if (!strchr(".,' ", c) || slice_digits(slice_from(*text, 1)) != 3)
            break;
    }
    return parse_decimal((struct slice){plain, length}, number);
}

bool parse_figure(struct slice cell, char point, struct slice implied, struct figure *figure)
{
    struct slice word = {0};
    struct decimal number = {0};
    cell = slice_trim(cell);
    if (!slice_is(cell, "-") && !take_local_number(&cell, point, &number))
        return false;
    if (!slice_take_word(&cell, &word) || slice_is(word, "-"))
        word = implied;
    return find_unit(word, figure) && decimal_times(number, figure->step, &figure->value) &&
           decimal_times((struct decimal){1, number.places}, figure->step, &figure->step);
}

bool take_share(struct slice *cell, struct slice *share)
{
    struct slice rest = slice_trim_end(*cell);
    if (!slice_take_suffix(&rest, "%") || !slice_take_last_word(&rest, share) ||
        !is_digit(share->start[0]))
        return false;
    *cell = rest;
    return true;
}

/* A share always has a fraction. A weight has at most two decimals, so three digits are thousands.
 */
char decimal_point(struct slice share, struct slice weight)
{
    if (share.length)
        return slice_contains(share, ",") ? ',' : '.';
    size_t comma = slice_find_last(weight, ",");
    return comma != SLICE_NOT_FOUND && slice_digits(slice_from(weight, comma + 1)) != 3 ? ',' : '.';
}

bool parse_share(struct slice share, char point, int64_t *tenths)
{
    struct decimal number;
    return take_local_number(&share, point, &number) && decimal_times(number, 10, tenths);
}
