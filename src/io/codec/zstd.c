#include "ncprof/io/codec.h"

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
#endif

const struct codec zstd_codec = {
    .name = "zstd",
    .magic = "\x28\xb5\x2f\xfd",
    .library = "libzstd",
#ifdef HAVE_ZSTD
    .open = open_zstd,
    .step = step_zstd,
    .close = close_zstd,
#endif
};
