/* Numbers written seven bits to a byte, lowest first, as protocol buffers have them. */
#ifndef NCPROF_BASE_VARINT_H
#define NCPROF_BASE_VARINT_H

#include <stdint.h>

#define LONGEST_VARINT 10

/* Returns the end of what it wrote. */
static inline char *put_varint(char *at, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *at++ = (char)(value | 0x80);
    *at++ = (char)value;
    return at;
}

#endif
