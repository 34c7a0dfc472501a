/* Decoded here, since glibc's iconv loads modules that a static build does not have. */
#include "ncprof/io/codec.h"

#include <stdlib.h>

#include "ncprof/base/alloc.h"
#include "ncprof/base/encoding.h"

#define UNIT_BYTES 2
#define SURROGATE_MASK 0xfc00
#define HIGH_SURROGATE 0xd800
#define LOW_SURROGATE 0xdc00

struct utf16_decoder {
    bool past_mark;
    bool big_endian;
    struct text decoded;
    struct slice waiting; /* the part of that for which there has been no room */
};

static void *open_utf16(void)
{
    return allocate(1, sizeof(struct utf16_decoder));
}

/* Nearly all of a profile is ASCII, which is only copied. */
static void take_ascii(struct slice *from, bool big_endian, struct text *out)
{
    struct slice units = *from;
    size_t low = big_endian ? 1 : 0, high = 1 - low;
    size_t end = 0;
    while (end + UNIT_BYTES <= units.length && !units.start[end + high] &&
           (unsigned char)units.start[end + low] < 0x80)
        end += UNIT_BYTES;
    char *to = text_extend(out, end / UNIT_BYTES);
    for (size_t i = low; i < end; i += UNIT_BYTES)
        *to++ = units.start[i];
    *from = slice_from(units, end);
}

/* Takes every whole character. False at half a surrogate pair. */
static bool decode_units(struct slice *from, bool big_endian, struct text *out)
{
    take_ascii(from, big_endian, out);
    while (from->length >= UNIT_BYTES) {
        uint32_t character = (uint32_t)number_at(*from, 0, UNIT_BYTES, big_endian);
        size_t size = UNIT_BYTES;
        if ((character & SURROGATE_MASK) == LOW_SURROGATE)
            return false;
        if ((character & SURROGATE_MASK) == HIGH_SURROGATE) {
            size += UNIT_BYTES;
            if (from->length < size)
                break;
            uint32_t low = (uint32_t)number_at(*from, UNIT_BYTES, UNIT_BYTES, big_endian);
            if ((low & SURROGATE_MASK) != LOW_SURROGATE)
                return false;
            character = join_surrogates(character, low);
        }
        text_add_utf8(out, character);
        *from = slice_from(*from, size);
        take_ascii(from, big_endian, out);
    }
    return true;
}

static enum codec_result step_utf16(void *state, struct codec_buffers *buffers)
{
    struct utf16_decoder *decoder = state;
    if (!decoder->past_mark) {
        decoder->big_endian = slice_starts(buffers->from, utf16be_codec.magic);
        decoder->past_mark = true;
        codec_advance(buffers, UNIT_BYTES, 0);
    }
    if (!decoder->waiting.length) {
        text_clear(&decoder->decoded);
        if (!decode_units(&buffers->from, decoder->big_endian, &decoder->decoded))
            return CODEC_DAMAGED;
        decoder->waiting = text_slice(&decoder->decoded);
    }
    size_t count = MIN(decoder->waiting.length, buffers->room);
    if (count)
        memcpy(buffers->to, decoder->waiting.start, count);
    codec_advance(buffers, 0, count);
    decoder->waiting = slice_from(decoder->waiting, count);
    return decoder->waiting.length || buffers->from.length ? CODEC_MORE : CODEC_COMPLETE;
}

static void close_utf16(void *state)
{
    struct utf16_decoder *decoder = state;
    text_free(&decoder->decoded);
    free(decoder);
}

const struct codec utf16le_codec = {"UTF-16",   "\xff\xfe", NULL,
                                    open_utf16, step_utf16, close_utf16};
const struct codec utf16be_codec = {"UTF-16",   "\xfe\xff", NULL,
                                    open_utf16, step_utf16, close_utf16};
