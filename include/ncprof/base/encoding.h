/* Numbers and characters as files store them. */
#ifndef NCPROF_BASE_ENCODING_H
#define NCPROF_BASE_ENCODING_H

#include "ncprof/base/text.h"

/* The unsigned number in `size` bytes, at most eight, at `offset`. They must all be there. */
static inline uint64_t number_at(struct slice bytes, size_t offset, size_t size, bool big_endian)
{
    uint64_t number = 0;
    for (size_t i = 0; i < size; i++)
        number = number << 8 | (uint8_t)bytes.start[offset + (big_endian ? i : size - 1 - i)];
    return number;
}

static inline uint32_t join_surrogates(uint32_t high, uint32_t low)
{
    return 0x10000 + ((high & 0x3ff) << 10) + (low & 0x3ff);
}

void text_add_utf8(struct text *text, uint32_t character);

#endif
