#include "ncprof/base/number.h"

#include <math.h>

#define MOST_PLACES 9

static bool append_digit(int64_t *value, char digit)
{
    int64_t longer;
    if (__builtin_mul_overflow(*value, 10, &longer) ||
        __builtin_add_overflow(longer, digit - '0', &longer))
        return false;
    *value = longer;
    return true;
}

bool take_integer(struct slice *slice, int64_t *value)
{
    size_t first = slice_starts(*slice, "-");
    size_t at = first;
    int64_t sum = 0;
    for (; at < slice->length && is_digit(slice->start[at]); at++)
        if (!append_digit(&sum, slice->start[at]))
            return false;
    if (at == first)
        return false;
    *value = first ? -sum : sum;
    *slice = slice_from(*slice, at);
    return true;
}

bool take_hex(struct slice *slice, uint64_t *value)
{
    /* Each digit's value plus one. */
    static const unsigned char digits[256] = {
        ['0'] = 1,  ['1'] = 2,  ['2'] = 3,  ['3'] = 4,  ['4'] = 5,  ['5'] = 6,
        ['6'] = 7,  ['7'] = 8,  ['8'] = 9,  ['9'] = 10, ['a'] = 11, ['b'] = 12,
        ['c'] = 13, ['d'] = 14, ['e'] = 15, ['f'] = 16, ['A'] = 11, ['B'] = 12,
        ['C'] = 13, ['D'] = 14, ['E'] = 15, ['F'] = 16};
    size_t first = slice_starts(*slice, "0x") || slice_starts(*slice, "0X") ? 2 : 0;
    size_t at = first;
    uint64_t sum = 0;
    for (; at < slice->length && digits[(unsigned char)slice->start[at]]; at++) {
        if (sum >> 60)
            return false;
        sum = sum << 4 | (digits[(unsigned char)slice->start[at]] - 1U);
    }
    if (at == first)
        return false;
    *value = sum;
    *slice = slice_from(*slice, at);
    return true;
}

bool take_decimal(struct slice *slice, struct decimal *value)
{
    struct slice rest = *slice;
    bool negative = slice_take_prefix(&rest, "-");
    struct decimal read = {0};
    bool whole = rest.length && is_digit(rest.start[0]);
    if (whole && !take_integer(&rest, &read.digits))
        return false;
    bool fraction = rest.length > 1 && rest.start[0] == '.' && is_digit(rest.start[1]);
    if (!whole && !fraction)
        return false;
    if (fraction) {
        bool room = true;
        for (rest = slice_from(rest, 1); rest.length && is_digit(rest.start[0]);
             rest = slice_from(rest, 1)) {
            room = room && read.places < MOST_PLACES && append_digit(&read.digits, rest.start[0]);
            read.places += room;
        }
    }
    *value = (struct decimal){negative ? -read.digits : read.digits, read.places};
    *slice = rest;
    return true;
}

bool parse_integer(struct slice slice, int64_t *value)
{
    return take_integer(&slice, value) && !slice.length;
}

bool parse_hex(struct slice slice, uint64_t *value)
{
    return take_hex(&slice, value) && !slice.length;
}

bool parse_decimal(struct slice slice, struct decimal *value)
{
    return take_decimal(&slice, value) && !slice.length;
}

bool decimal_times(struct decimal value, int64_t factor, int64_t *product)
{
    int64_t scale = power_of_ten(value.places);
    if (factor % scale == 0)
        return !__builtin_mul_overflow(value.digits, factor / scale, product);
    return round_quotient((wide_integer)value.digits * factor, scale, product);
}

bool round_to_integer(double value, int64_t *rounded)
{
    double whole = round(value);
    if (!(fabs(whole) < 0x1p63))
        return false;
    *rounded = (int64_t)whole;
    return true;
}

/* The whole part is multiplied as an integer, since the product may be too long for a double. */
bool round_product(double value, int64_t factor, int64_t *rounded)
{
    int64_t whole, part;
    return round_to_integer(trunc(value), &whole) &&
           round_to_integer((value - trunc(value)) * (double)factor, &part) &&
           round_quotient((wide_integer)whole * factor + part, 1, rounded);
}

bool round_quotient(wide_integer numerator, wide_integer denominator, int64_t *rounded)
{
    wide_integer half = numerator < 0 ? -(denominator / 2) : denominator / 2;
    wide_integer quotient = denominator == 1 ? numerator : (numerator + half) / denominator;
    if (quotient > INT64_MAX || quotient < -INT64_MAX)
        return false;
    *rounded = (int64_t)quotient;
    return true;
}

int64_t power_of_ten(unsigned exponent)
{
    int64_t power = 1;
    for (unsigned i = 0; i < exponent && i < 18; i++)
        power *= 10;
    return power;
}
