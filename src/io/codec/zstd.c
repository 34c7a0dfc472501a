#include "ncprof/io/codec.h"

#define MAGIC "\x28\xb5\x2f\xfd"
/* pzstd puts a frame to be skipped before each real one. */
#define SKIPPABLE_MAGIC "\x50\x2a\x4d\x18"

#ifdef HAVE_ZSTD
#include <zstd.h>
#include <zstd_errors.h>

#include "ncprof/base/alloc.h"

/* `zstd --long` asks for a window of up to 2 GiB, of which only what the data fills is touched. */
static void *open_zstd(void)
{
    ZSTD_DStream *stream = ZSTD_createDStream();
    if (stream)
        ZSTD_DCtx_setParameter(stream, ZSTD_d_windowLogMax,
                               ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
    return stream;
}

static enum codec_result step_zstd(void *state, struct codec_buffers *buffers)
{
    ZSTD_inBuffer from = {buffers->from.start, buffers->from.length, 0};
    ZSTD_outBuffer to = {buffers->to, buffers->room, 0};
    size_t result = ZSTD_decompressStream(state, &to, &from);
    codec_advance(buffers, from.pos, to.pos);
    if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation)
        out_of_memory();
    if (ZSTD_isError(result))
        return CODEC_DAMAGED;
    return result ? CODEC_MORE : CODEC_COMPLETE;
}

static void close_zstd(void *state)
{
    ZSTD_freeDStream(state);
}

const struct codec zstd_codec = {"zstd", MAGIC, "libzstd", open_zstd, step_zstd, close_zstd};
const struct codec pzstd_codec = {"zstd",    SKIPPABLE_MAGIC, "libzstd",
                                  open_zstd, step_zstd,       close_zstd};
#else
const struct codec zstd_codec = {"zstd", MAGIC, .library = "libzstd"};
const struct codec pzstd_codec = {"zstd", SKIPPABLE_MAGIC, .library = "libzstd"};
#endif
