#include "ncprof/io/codec.h"

#define MAGIC "\x28\xb5\x2f\xfd"

#ifdef HAVE_ZSTD
#include <zstd.h>

static void *open_zstd(void)
{
    return ZSTD_createDStream();
}

static enum codec_result step_zstd(void *state, struct codec_buffers *buffers)
{
    ZSTD_inBuffer from = {buffers->from.start, buffers->from.length, 0};
    ZSTD_outBuffer to = {buffers->to, buffers->room, 0};
    size_t result = ZSTD_decompressStream(state, &to, &from);
    codec_advance(buffers, from.pos, to.pos);
    return ZSTD_isError(result) ? CODEC_DAMAGED : result ? CODEC_MORE : CODEC_COMPLETE;
}

static void close_zstd(void *state)
{
    ZSTD_freeDStream(state);
}

const struct codec zstd_codec = {"zstd", MAGIC, "libzstd", open_zstd, step_zstd, close_zstd};
#else
const struct codec zstd_codec = {"zstd", MAGIC, .library = "libzstd"};
#endif
