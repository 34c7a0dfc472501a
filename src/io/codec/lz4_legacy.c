/* What `lz4 -l` writes: blocks that each follow their size, with nothing to mark the last. */
#include "ncprof/io/codec.h"

#define MAGIC "\x02\x21\x4c\x18"

#ifdef HAVE_LZ4
#include <lz4.h>
#include <stdlib.h>

#include "ncprof/base/alloc.h"
#include "ncprof/base/encoding.h"

#define SIZE_BYTES 4
#define BLOCK_BYTES (8 << 20)

struct lz4_blocks {
    size_t filled;       /* of `packed`, which starts with the size */
    struct slice unread; /* of `block` */
    char packed[SIZE_BYTES + LZ4_COMPRESSBOUND(BLOCK_BYTES)];
    char block[BLOCK_BYTES];
};

static void *open_blocks(void)
{
    return allocate(1, sizeof(struct lz4_blocks));
}

/* Whether there are now `wanted` bytes. */
static bool fill(struct lz4_blocks *blocks, struct codec_buffers *buffers, size_t wanted)
{
    struct slice part = slice_head(buffers->from, wanted - MIN(blocks->filled, wanted));
    memcpy(blocks->packed + blocks->filled, part.start, part.length);
    blocks->filled += part.length;
    codec_advance(buffers, part.length, 0);
    return blocks->filled >= wanted;
}

/* Reads towards the next block. False if it is damaged. */
static bool read_block(struct lz4_blocks *blocks, struct codec_buffers *buffers)
{
    struct slice header = {blocks->packed, SIZE_BYTES};
    if (!fill(blocks, buffers, SIZE_BYTES))
        return true;
    size_t size = slice_is(header, MAGIC) ? 0 : (size_t)number_at(header, 0, SIZE_BYTES, false);
    if (size > sizeof blocks->packed - SIZE_BYTES)
        return false;
    if (!fill(blocks, buffers, SIZE_BYTES + size))
        return true;
    int length = 0;
    if (size)
        length =
            LZ4_decompress_safe(blocks->packed + SIZE_BYTES, blocks->block, (int)size, BLOCK_BYTES);
    blocks->filled = 0;
    blocks->unread = (struct slice){blocks->block, (size_t)MAX(length, 0)};
    return length >= 0;
}

static enum codec_result step_blocks(void *state, struct codec_buffers *buffers)
{
    struct lz4_blocks *blocks = state;
    if (!blocks->unread.length && !read_block(blocks, buffers))
        return CODEC_DAMAGED;
    struct slice part = slice_head(blocks->unread, buffers->room);
    if (part.length)
        memcpy(buffers->to, part.start, part.length);
    codec_advance(buffers, 0, part.length);
    blocks->unread = slice_from(blocks->unread, part.length);
    /* The magic number alone is not a whole file. */
    return blocks->filled || blocks->unread.length || !part.length ? CODEC_MORE : CODEC_COMPLETE;
}

const struct codec lz4_legacy_codec = {"LZ4", MAGIC, "liblz4", open_blocks, step_blocks, free};
#else
const struct codec lz4_legacy_codec = {"LZ4", MAGIC, .library = "liblz4"};
#endif
