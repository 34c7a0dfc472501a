#include "ncprof/io/stream.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/select.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ncprof/base/alloc.h"
#include "ncprof/base/limits.h"
#include "ncprof/io/codec.h"

#define POLL_MILLISECONDS 50
#define LONGEST_MAGIC 4

/* A codec is offered at least this much, so that it never sees a header in two parts. */
#define LEAST_OFFERED ((size_t)16 << 10)

/* The descriptor itself, or the decoding of the layer below. */
struct layer {
    const struct codec *codec;
    void *state;
    bool complete;
    bool ended;
    uint64_t produced;
    char *buffer; /* produced, and not yet taken by the layer above */
    struct slice held;
};

struct stream {
    int descriptor;
    bool regular;
    uint64_t size;
    _Atomic uint64_t position;
    atomic_bool abandoned;
    struct progress *progress;
    struct error fault;
    struct layer layers[LIMIT_WRAPPINGS + 1];
    size_t top;
    bool carriage_returns; /* end its lines, with no line feeds */
};

static size_t produce(struct stream *stream, size_t level, char *to, size_t room);

bool stream_report_progress(struct stream *stream)
{
    return progress_tick(stream->progress, "reading", atomic_load(&stream->position), stream->size);
}

/* By select where it can, since poll on macOS never reports the end of a FIFO. An error counts as
 * readable, for read to report. */
static bool becomes_readable(int descriptor)
{
    if (descriptor >= FD_SETSIZE)
        return poll(&(struct pollfd){.fd = descriptor, .events = POLLIN}, 1, POLL_MILLISECONDS) > 0;
    fd_set watched;
    FD_ZERO(&watched);
    FD_SET(descriptor, &watched);
    struct timeval patience = {.tv_usec = POLL_MILLISECONDS * 1000L};
    int ready = select(descriptor + 1, &watched, NULL, NULL, &patience);
    return ready > 0 || (ready < 0 && errno != EINTR);
}

static bool await_bytes(struct stream *stream)
{
    do {
        if (!stream_report_progress(stream) || atomic_load(&stream->abandoned))
            return error_set(&stream->fault, "cancelled");
    } while (!stream->regular && !becomes_readable(stream->descriptor));
    return true;
}

static size_t read_descriptor(struct stream *stream, char *to, size_t room)
{
    while (await_bytes(stream)) {
        ssize_t count = read(stream->descriptor, to, room);
        if (count < 0 && (errno == EINTR || errno == EAGAIN))
            continue;
        if (count < 0) {
            error_record(&stream->fault, "cannot read: %s", strerror(errno));
            break;
        }
        uint64_t position = atomic_fetch_add(&stream->position, (uint64_t)count) + (uint64_t)count;
        if (count == 0 && position < stream->size)
            error_record_at(&stream->fault, "byte", position,
                            "truncated: the file shrank while it was read");
        return (size_t)count;
    }
    return 0;
}

/* Tops up a layer's buffer until it holds `wanted` bytes, or the layer ends. */
static struct slice hold(struct stream *stream, size_t level, size_t wanted)
{
    struct layer *layer = &stream->layers[level];
    if (!layer->buffer)
        layer->held.start = layer->buffer = reallocate(NULL, 2, STREAM_PIECE_BYTES);
    while (layer->held.length < wanted && !layer->ended) {
        layer->held.start = memmove(layer->buffer, layer->held.start, layer->held.length);
        layer->held.length +=
            produce(stream, level, layer->buffer + layer->held.length, STREAM_PIECE_BYTES);
    }
    return layer->held;
}

/* Tape-style padding, or the newline that a script added after the data. */
static bool is_padding(struct slice rest)
{
    for (size_t i = 0; i < rest.length; i++)
        if (rest.start[i] && !is_blank(rest.start[i]))
            return false;
    return true;
}

static size_t decode(struct stream *stream, size_t level, char *to, size_t room)
{
    struct layer *layer = &stream->layers[level];
    struct layer *below = layer - 1;
    struct codec_buffers buffers = {.room = room};
    buffers.to = to;
    while (buffers.room == room && !stream->fault.failed) {
        struct slice offered = buffers.from = hold(stream, level - 1, LEAST_OFFERED);
        if (layer->complete && below->ended && is_padding(offered))
            break;
        enum codec_result result = layer->codec->step(layer->state, &buffers);
        below->held = buffers.from;
        layer->complete = result == CODEC_COMPLETE;
        uint64_t offset = below->produced - below->held.length;
        if (result == CODEC_DAMAGED)
            error_record_at(&stream->fault, "byte", offset, "the %s data is damaged",
                            layer->codec->name);
        else if (!layer->complete && buffers.room == room && buffers.from.length == offered.length)
            error_record_at(&stream->fault, "byte", offset,
                            "truncated: the %s data is cut short; did the download finish?",
                            layer->codec->name);
    }
    return room - buffers.room;
}

static size_t produce(struct stream *stream, size_t level, char *to, size_t room)
{
    struct layer *layer = &stream->layers[level];
    size_t count = 0;
    if (!layer->ended)
        count = level ? decode(stream, level, to, room) : read_descriptor(stream, to, room);
    layer->produced += count;
    if ((level || !stream->regular) && layer->produced > LIMIT_STREAM_BYTES)
        error_record(&stream->fault,
                     "past the limit of %" PRIu64 " GiB of decompressed or piped input",
                     LIMIT_STREAM_BYTES >> 30);
    if (stream->fault.failed)
        count = 0;
    layer->ended = count == 0;
    return count;
}

static const struct codec *codec_for(struct slice head)
{
    static const struct codec *const codecs[] = {&gzip_codec,   &zstd_codec,       &pzstd_codec,
                                                 &lz4_codec,    &lz4_legacy_codec, &utf16le_codec,
                                                 &utf16be_codec};
    for (size_t i = 0; i < COUNT_OF(codecs); i++)
        if (slice_starts(head, codecs[i]->magic))
            return codecs[i];
    return NULL;
}

static bool add_layer(struct stream *stream)
{
    const struct codec *codec = codec_for(hold(stream, stream->top, LONGEST_MAGIC));
    if (!codec)
        return false;
    if (stream->top == LIMIT_WRAPPINGS)
        return error_set(&stream->fault, "past the limit of %d layers of compression",
                         LIMIT_WRAPPINGS);
    void *state = codec->open ? codec->open() : NULL;
    if (!state)
        return error_set(&stream->fault,
                         "this is %s data, which needs %s, and this build of ncprof lacks that",
                         codec->name, codec->library);
    stream->layers[++stream->top] = (struct layer){.codec = codec, .state = state};
    return true;
}

static bool has_only_carriage_returns(struct slice head)
{
    bool found = false;
    for (size_t i = 0; i < head.length; i++) {
        char c = head.start[i];
        if (c == '\n' || ((unsigned char)c < ' ' && !is_blank(c)))
            return false;
        found |= c == '\r' && i + 1 < head.length;
    }
    return found;
}

struct stream *stream_open(int descriptor, struct progress *progress)
{
    struct stream *stream = allocate(1, sizeof *stream);
    stream->descriptor = descriptor;
    stream->progress = progress;
    struct stat status;
    stream->regular = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
    off_t start = stream->regular ? lseek(descriptor, 0, SEEK_CUR) : -1;
    if (start >= 0 && start <= status.st_size)
        stream->size = (uint64_t)(status.st_size - start);
    while (add_layer(stream))
        continue;
    slice_take_prefix(&stream->layers[stream->top].held, "\xef\xbb\xbf");
    stream->carriage_returns = has_only_carriage_returns(stream->layers[stream->top].held);
    return stream;
}

size_t stream_read(struct stream *stream, char *to, size_t room)
{
    struct layer *layer = &stream->layers[stream->top];
    struct slice held = slice_head(layer->held, room);
    size_t count = held.length;
    if (!count || stream->fault.failed)
        count = produce(stream, stream->top, to, room);
    else
        memcpy(to, held.start, count);
    layer->held = slice_from(layer->held, held.length);
    for (size_t i = 0; stream->carriage_returns && i < count; i++)
        to[i] = to[i] == '\r' ? '\n' : to[i];
    return count;
}

const struct error *stream_fault(const struct stream *stream)
{
    return &stream->fault;
}

bool stream_is_decoded(const struct stream *stream)
{
    return stream->top > 0;
}

void stream_abandon(struct stream *stream)
{
    atomic_store(&stream->abandoned, true);
}

void stream_close(struct stream *stream)
{
    for (size_t i = 0; i <= stream->top; i++) {
        if (stream->layers[i].codec)
            stream->layers[i].codec->close(stream->layers[i].state);
        free(stream->layers[i].buffer);
    }
    error_clear(&stream->fault);
    free(stream);
}
