/* ISA-L inflates faster than zlib, and inflating is much of a large load. */
#include "ncprof/base/alloc.h"
#include "ncprof/io/codec.h"

#include <stdlib.h>

#ifdef HAVE_ISAL
#include <isa-l/igzip_lib.h>

static void *open_gzip(void)
{
    struct inflate_state *stream = reallocate(NULL, 1, sizeof *stream);
    isal_inflate_init(stream);
    stream->crc_flag = ISAL_GZIP;
    return stream;
}

static enum codec_result inflate_some(struct inflate_state *stream)
{
    if (isal_inflate(stream) < 0)
        return CODEC_DAMAGED;
    if (stream->block_state != ISAL_BLOCK_FINISH)
        return CODEC_MORE;
    isal_inflate_reset(stream);
    stream->crc_flag = ISAL_GZIP;
    return CODEC_COMPLETE;
}

#define close_gzip free
typedef struct inflate_state inflater;
#else
#include <zlib.h>

static void *open_gzip(void)
{
    z_stream *stream = allocate(1, sizeof *stream);
    if (inflateInit2(stream, 16 + MAX_WBITS) != Z_OK)
        out_of_memory();
    return stream;
}

static enum codec_result inflate_some(z_stream *stream)
{
    int result = inflate(stream, Z_NO_FLUSH);
    if (result == Z_MEM_ERROR)
        out_of_memory();
    if (result != Z_STREAM_END)
        return result == Z_OK || result == Z_BUF_ERROR ? CODEC_MORE : CODEC_DAMAGED;
    inflateReset(stream);
    return CODEC_COMPLETE;
}

static void close_gzip(void *state)
{
    inflateEnd(state);
    free(state);
}

typedef z_stream inflater;
#endif

static enum codec_result step_gzip(void *state, struct codec_buffers *buffers)
{
    inflater *stream = state;
    uint32_t offered = (uint32_t)buffers->from.length, room = (uint32_t)buffers->room;
    stream->next_in = (unsigned char *)buffers->from.start;
    stream->avail_in = offered;
    stream->next_out = (unsigned char *)buffers->to;
    stream->avail_out = room;
    enum codec_result result = inflate_some(stream);
    codec_advance(buffers, offered - stream->avail_in, room - stream->avail_out);
    return result;
}

const struct codec gzip_codec = {"gzip", "\x1f\x8b", "zlib", open_gzip, step_gzip, close_gzip};
