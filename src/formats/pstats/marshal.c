#include "marshal.h"

#include <math.h>

#include "ncprof/base/encoding.h"
#include "ncprof/base/limits.h"
#include "ncprof/base/number.h"

#define TAKES_SLOT 0x80 /* in a type */
#define WORD 4
#define LONG_DIGIT_BITS 15

/* What a reference means is read again each time, which in real files is little more than their
 * size. */
#define WORK_PER_BYTE 16

/* A code object is some words, values, a word and more values. Its members count from 0. */
#define CODE_LEAST_WORDS 4
#define CODE_MOST_WORDS 6
#define CODE_FIRST_VALUES 8
#define LONGEST_CODE_NAME 256
#define CODE_LOCAL_KINDS 4 /* from Python 3.11 a string, and before that a tuple */

void marshal_fail(struct marshal *marshal, const char *cause)
{
    error_record_at(marshal->error, "byte", marshal->at, "%s", cause);
}

static inline struct slice take_bytes(struct marshal *marshal, size_t count)
{
    if (count > marshal->bytes.length - marshal->at) {
        marshal_fail(marshal, "the pstats file is cut short");
        return SLICE("");
    }
    marshal->at += count;
    return (struct slice){marshal->bytes.start + marshal->at - count, count};
}

static inline uint64_t take_number(struct marshal *marshal, size_t size)
{
    struct slice bytes = take_bytes(marshal, size);
    uint64_t number = 0;
    if (bytes.length)
        memcpy(&number, bytes.start, size);
    return __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? __builtin_bswap64(number) : number;
}

static double take_double(struct marshal *marshal)
{
    uint64_t bits = take_number(marshal, sizeof bits);
    double number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

static double take_long(struct marshal *marshal)
{
    int64_t count = (int32_t)take_number(marshal, WORD);
    struct slice digits = take_bytes(marshal, 2 * (size_t)llabs(count));
    double number = 0;
    for (size_t at = digits.length; at > 0 && isfinite(number); at -= 2)
        number = ldexp(number, LONG_DIGIT_BITS) + (double)number_at(digits, at - 2, 2, false);
    return count < 0 ? -number : number;
}

static double take_decimal_text(struct marshal *marshal)
{
    struct slice text = take_bytes(marshal, take_number(marshal, 1));
    size_t mark = slice_find(text, "e");
    struct slice power = slice_from(slice_from(text, mark), 1);
    struct decimal digits = {0};
    int64_t exponent = 0;
    slice_take_prefix(&power, "+");
    if (!parse_decimal(slice_head(text, mark), &digits) ||
        (power.length && !parse_integer(power, &exponent)))
        return NAN;
    return (double)digits.digits * pow(10, (double)exponent - digits.places);
}

static void start_code(struct marshal *marshal)
{
    take_bytes(marshal, (size_t)CODE_LEAST_WORDS * WORD);
    for (int words = CODE_LEAST_WORDS; words < CODE_MOST_WORDS; words++) {
        struct slice rest = slice_from(marshal->bytes, marshal->at);
        if (rest.length && ((uint8_t)rest.start[0] & ~TAKES_SLOT) != 's') /* its instructions */
            take_bytes(marshal, WORD);
    }
}

static inline enum marshal_kind take_body(struct marshal *marshal, int type,
                                          struct marshal_value *value)
{
    switch (type) {
    case 'i':
        value->number = (int32_t)take_number(marshal, WORD);
        return MARSHAL_NUMBER;
    case 'I':
        value->number = (double)(int64_t)take_number(marshal, sizeof(int64_t));
        return MARSHAL_NUMBER;
    case 'g':
        value->number = take_double(marshal);
        return MARSHAL_NUMBER;
    case 'l':
        value->number = take_long(marshal);
        return MARSHAL_NUMBER;
    case 'f':
        value->number = take_decimal_text(marshal);
        return MARSHAL_NUMBER;
    case 'z':
    case 'Z':
        value->text = take_bytes(marshal, take_number(marshal, 1));
        return MARSHAL_STRING;
    case 's':
    case 't':
    case 'u':
    case 'a':
    case 'A':
        value->text = take_bytes(marshal, take_number(marshal, WORD));
        return MARSHAL_STRING;
    case ')':
        value->count = (uint32_t)take_number(marshal, 1);
        return MARSHAL_TUPLE;
    case '(':
    case '[':
    case '<':
    case '>':
        value->count = (uint32_t)take_number(marshal, WORD);
        return MARSHAL_TUPLE;
    case ':':
        value->count = 3;
        return MARSHAL_TUPLE;
    case '{':
        return MARSHAL_DICT;
    case '0':
        return MARSHAL_END;
    case 'c':
        start_code(marshal);
        return MARSHAL_CODE;
    case 'y':
        take_bytes(marshal, 2 * sizeof(double));
        return MARSHAL_OTHER;
    default:
        if (type != 'N' && type != 'T' && type != 'F' && type != '.')
            marshal_fail(marshal, "damaged pstats file: a value is of no known type");
        return MARSHAL_OTHER;
    }
}

/* A value that is read again has its place already. */
static uint32_t share(struct marshal *marshal, size_t offset, int type)
{
    uint32_t index = (uint32_t)marshal->shared.count;
    if (index && offset <= VEC_LAST(&marshal->shared).offset)
        return NO_INDEX;
    VEC_PUSH(&marshal->shared, (struct marshal_shared){(uint32_t)offset, NO_INDEX});
    if (type == 't')
        VEC_PUSH(&marshal->interned, index);
    else
        VEC_PUSH(&marshal->slots, index);
    return index;
}

struct marshal_value marshal_next(struct marshal *marshal)
{
    struct marshal_value value = {.shared = NO_INDEX};
    int type = (int)take_number(marshal, 1);
    if (type == 'r' || type == 'R') {
        const index_vec *table = type == 'r' ? &marshal->slots : &marshal->interned;
        uint64_t index = take_number(marshal, WORD);
        if (index >= table->count) {
            marshal_fail(marshal, "damaged pstats file: a reference leads nowhere");
            return value;
        }
        value.shared = table->items[index];
        value.resume = (uint32_t)marshal->at;
        marshal->at = marshal->shared.items[value.shared].offset;
        type = (int)take_number(marshal, 1);
    } else if (type & TAKES_SLOT || type == 't') {
        value.shared = share(marshal, marshal->at - 1, type);
    }
    size_t start = marshal->at;
    value.kind = take_body(marshal, type & ~TAKES_SLOT, &value);
    marshal->work += 1 + (value.resume && value.kind == MARSHAL_STRING ? 0 : marshal->at - start);
    if (value.kind < MARSHAL_TUPLE)
        marshal_leave(marshal, &value);
    if (marshal->work > WORK_PER_BYTE * marshal->bytes.length)
        marshal_fail(marshal, "damaged pstats file: its references expand far past its size");
    if (marshal->error->failed)
        value.kind = MARSHAL_END;
    return value;
}

struct open_value {
    struct marshal_value value;
    uint32_t taken;
    bool is_recent_code; /* with a qualified name after its name, and one more value at its end */
};

/* Counts a member, and returns whether it is the name of code. */
static bool count_member(struct marshal *marshal, struct open_value *open, enum marshal_kind kind)
{
    uint32_t place = open->taken++;
    if (open->value.kind == MARSHAL_DICT)
        open->value.count = kind == MARSHAL_END ? open->taken : NO_INDEX;
    if (open->value.kind != MARSHAL_CODE)
        return false;
    open->is_recent_code |= place == CODE_LOCAL_KINDS && kind == MARSHAL_STRING;
    open->value.count = CODE_FIRST_VALUES + (open->is_recent_code ? 2 : 1);
    if (open->taken == CODE_FIRST_VALUES)
        take_bytes(marshal, WORD);
    return place == CODE_FIRST_VALUES - (open->is_recent_code ? 2U : 1U);
}

struct slice marshal_skip(struct marshal *marshal, struct marshal_value value)
{
    VEC(struct open_value) open = {0};
    struct slice name = {0};
    for (;; value = marshal_next(marshal)) {
        if (open.count && count_member(marshal, &VEC_LAST(&open), value.kind) && open.count == 1)
            name = slice_head(value.text, LONGEST_CODE_NAME);
        if (value.kind > MARSHAL_TUPLE)
            value.count = NO_INDEX;
        if (value.kind >= MARSHAL_TUPLE)
            VEC_PUSH(&open, (struct open_value){.value = value});
        for (; open.count && VEC_LAST(&open).taken == VEC_LAST(&open).value.count; open.count--)
            marshal_leave(marshal, &VEC_LAST(&open).value);
        if (open.count > LIMIT_DEPTH)
            marshal_fail(marshal, "past the limit of 1,000,000 levels in a document");
        if (!open.count || marshal->error->failed)
            break;
    }
    VEC_FREE(&open);
    return name;
}

void marshal_free(struct marshal *marshal)
{
    VEC_FREE(&marshal->shared);
    VEC_FREE(&marshal->slots);
    VEC_FREE(&marshal->interned);
}
