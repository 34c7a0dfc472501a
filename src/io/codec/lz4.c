#include "ncprof/io/codec.h"

#define MAGIC "\x04\x22\x4d\x18"

#ifdef HAVE_LZ4
#include <lz4frame.h>

static void *open_lz4(void)
{
    LZ4F_dctx *context = NULL;
    LZ4F_createDecompressionContext(&context, LZ4F_VERSION);
    return context;
}

static enum codec_result step_lz4(void *state, struct codec_buffers *buffers)
{
    size_t read = buffers->from.length, written = buffers->room;
    size_t result = LZ4F_decompress(state, buffers->to, &written, buffers->from.start, &read, NULL);
    if (LZ4F_isError(result))
        return CODEC_DAMAGED;
    codec_advance(buffers, read, written);
    return result ? CODEC_MORE : CODEC_COMPLETE;
}

static void close_lz4(void *state)
{
    LZ4F_freeDecompressionContext(state);
}

const struct codec lz4_codec = {"LZ4", MAGIC, "liblz4", open_lz4, step_lz4, close_lz4};
#else
const struct codec lz4_codec = {"LZ4", MAGIC, .library = "liblz4"};
#endif
