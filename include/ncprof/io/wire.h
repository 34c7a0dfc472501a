/* Protocol buffers read a field at a time, for the records that come by the million. */
#ifndef NCPROF_IO_WIRE_H
#define NCPROF_IO_WIRE_H

#include "ncprof/base/slice.h"
#include "ncprof/base/varint.h"

/* Inlined, the cursor stays in registers. */
#define HOT_INLINE static inline __attribute__((always_inline))

enum wire_type {
    WIRE_VARINT = 0,
    WIRE_FIXED64 = 1,
    WIRE_BYTES = 2,
    WIRE_FIXED32 = 5
};

#define NUMBER_TAG(field) ((field) << 3 | WIRE_VARINT)
#define BYTES_TAG(field) ((field) << 3 | WIRE_BYTES)

struct wire {
    const unsigned char *at;
    const unsigned char *end;
};

struct field {
    uint64_t tag;
    uint64_t number; /* the value, or the length of `bytes` */
    struct wire bytes;
};

static inline struct wire wire_of(struct slice slice)
{
    const unsigned char *start = (const unsigned char *)slice.start;
    return (struct wire){start, start + slice.length};
}

static inline size_t wire_length(struct wire wire)
{
    return (size_t)(wire.end - wire.at);
}

static inline struct slice wire_slice(struct wire wire)
{
    return (struct slice){(const char *)wire.at, wire_length(wire)};
}

HOT_INLINE bool wire_varint(struct wire *wire, uint64_t *value)
{
    if (wire->at < wire->end && *wire->at < 0x80) {
        *value = *wire->at++;
        return true;
    }
    if (wire_length(*wire) >= 2 && wire->at[1] < 0x80) {
        *value = (wire->at[0] & 0x7fU) | (uint64_t)wire->at[1] << 7;
        wire->at += 2;
        return true;
    }
    uint64_t sum = 0;
    for (unsigned shift = 0; shift < 7 * LONGEST_VARINT && wire->at < wire->end; shift += 7) {
        unsigned byte = *wire->at++;
        sum |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) {
            *value = sum;
            return true;
        }
    }
    return false;
}

/* Reads up to a field's body, and gives the body's length. */
HOT_INLINE bool wire_header(struct wire *wire, struct field *field, uint64_t *length)
{
    if (!wire_varint(wire, &field->tag) || field->tag < 8)
        return false;
    unsigned type = field->tag & 7;
    if (type == WIRE_VARINT || type == WIRE_BYTES) {
        bool read = wire_varint(wire, &field->number);
        *length = read && type == WIRE_BYTES ? field->number : 0;
        return read;
    }
    field->number = *length = type == WIRE_FIXED64 ? 8 : 4;
    return type == WIRE_FIXED64 || type == WIRE_FIXED32;
}

/* False at a fault, or at the end. Either way it takes nothing. */
HOT_INLINE bool wire_field(struct wire *wire, struct field *field)
{
    struct wire rest = *wire;
    uint64_t length;
    if (!wire_header(&rest, field, &length) || length > wire_length(rest))
        return false;
    field->bytes = (struct wire){rest.at, rest.at + length};
    wire->at = rest.at + length;
    return true;
}

#endif
