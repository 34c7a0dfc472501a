/* The wrappings that an input may come in: compression, and UTF-16. */
#ifndef NCPROF_IO_CODEC_H
#define NCPROF_IO_CODEC_H

#include "ncprof/base/slice.h"

/* What a step reads from and writes to. It advances both. Neither is over a megabyte. */
struct codec_buffers {
    struct slice from;
    char *to;
    size_t room;
};

enum codec_result {
    CODEC_MORE,
    CODEC_COMPLETE, /* the input may end here, or another member may follow */
    CODEC_DAMAGED,
};

struct codec {
    const char *name;
    const char *magic;
    const char *library; /* if the functions are NULL, the one that this build lacks */
    void *(*open)(void);
    enum codec_result (*step)(void *state, struct codec_buffers *buffers);
    void (*close)(void *state);
};

extern const struct codec gzip_codec, zstd_codec, pzstd_codec, lz4_codec, lz4_legacy_codec;
extern const struct codec utf16le_codec, utf16be_codec;

static inline void codec_advance(struct codec_buffers *buffers, size_t read, size_t written)
{
    buffers->from = slice_from(buffers->from, read);
    buffers->to += written;
    buffers->room -= written;
}

#endif
