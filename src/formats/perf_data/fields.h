/* Reads the numbers and strings of a perf.data, which are in its writer's byte order. Reading past
 * the end gives zeros and sets `overrun`, so a caller checks once. */
#ifndef NCPROF_FORMATS_PERF_DATA_FIELDS_H
#define NCPROF_FORMATS_PERF_DATA_FIELDS_H

#include "ncprof/base/encoding.h"

struct fields {
    struct slice rest;
    bool big_endian;
    bool overrun;
};

/* `count` items of `size` bytes; none if they are not all there. */
static inline struct slice take_items(struct fields *fields, uint64_t count, size_t size)
{
    size_t length;
    if (__builtin_mul_overflow(count, size, &length) || length > fields->rest.length) {
        fields->overrun = true;
        length = fields->rest.length = 0;
    }
    struct slice taken = slice_head(fields->rest, length);
    fields->rest = slice_from(fields->rest, length);
    return taken;
}

static inline struct slice take_bytes(struct fields *fields, uint64_t length)
{
    return take_items(fields, length, 1);
}

static inline uint64_t take_number(struct fields *fields, size_t size)
{
    struct slice bytes = take_bytes(fields, size);
    return bytes.length ? number_at(bytes, 0, size, fields->big_endian) : 0;
}

static inline uint32_t take_u32(struct fields *fields)
{
    return (uint32_t)take_number(fields, sizeof(uint32_t));
}

static inline bool is_swapped(const struct fields *fields)
{
    return fields->big_endian != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
}

/* Nearly all of a file is these, so they are loaded whole. */
static inline uint64_t take_u64(struct fields *fields)
{
    uint64_t number = 0;
    struct slice bytes = take_bytes(fields, sizeof number);
    if (bytes.length)
        memcpy(&number, bytes.start, sizeof number);
    return is_swapped(fields) ? __builtin_bswap64(number) : number;
}

/* A string without the NULs that pad it. */
static inline struct slice unpadded(struct slice bytes)
{
    return bytes.length ? slice_head(bytes, strnlen(bytes.start, bytes.length)) : bytes;
}

/* A string that follows its length. */
static inline struct slice take_string(struct fields *fields)
{
    return unpadded(take_bytes(fields, take_u32(fields)));
}

#endif
