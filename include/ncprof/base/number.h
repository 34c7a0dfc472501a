/* Numbers read from the start of a slice, whatever the locale. A `take` function removes the number
 * from the slice; it changes nothing and returns false if there is none or it does not fit. */
#ifndef NCPROF_BASE_NUMBER_H
#define NCPROF_BASE_NUMBER_H

#include "ncprof/base/slice.h"

/* Holds any product of two 64-bit numbers, or sum of them. A 32-bit system may round it. */
#ifdef __SIZEOF_INT128__
__extension__ typedef __int128 wide_integer;
#else
typedef long double wide_integer;
#endif

/* An exact decimal fraction: digits / 10^places. */
struct decimal {
    int64_t digits;
    unsigned places;
};

/* Decimal digits, after an optional minus sign. */
bool take_integer(struct slice *slice, int64_t *value);

/* Hexadecimal digits, after an optional 0x. */
bool take_hex(struct slice *slice, uint64_t *value);

/* As take_integer, with an optional fraction. Places past the ninth are dropped. */
bool take_decimal(struct slice *slice, struct decimal *value);

/* The same, where the number must be the whole slice. */
bool parse_integer(struct slice slice, int64_t *value);
bool parse_hex(struct slice slice, uint64_t *value);
bool parse_decimal(struct slice slice, struct decimal *value);

/* value * factor, rounded to a whole number. False if that does not fit. */
bool decimal_times(struct decimal value, int64_t factor, int64_t *product);

/* These round half away from zero, and return false if the result does not fit. The denominator is
 * positive. */
bool round_to_integer(double value, int64_t *rounded);
bool round_product(double value, int64_t factor, int64_t *rounded);
bool round_quotient(wide_integer numerator, wide_integer denominator, int64_t *rounded);

/* 10^exponent, up to 10^18. */
int64_t power_of_ten(unsigned exponent);

static inline uint64_t magnitude(int64_t value)
{
    return value < 0 ? -(uint64_t)value : (uint64_t)value;
}

#endif
