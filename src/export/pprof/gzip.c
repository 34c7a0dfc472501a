/* Gzip at the fastest useful level: with ISA-L where the build has it, else with zlib. */
#include "ncprof/base/parallel.h"
#include "pprof.h"

#define PIECE_BYTES (1u << 20)

#ifdef HAVE_ISAL
#include <isa-l/igzip_lib.h>

typedef struct isal_zstream deflater;

static void deflater_start(deflater *stream)
{
    isal_deflate_init(stream);
    stream->gzip_flag = IGZIP_GZIP;
    stream->level = 1;
    stream->level_buf = allocate(ISAL_DEF_LVL1_DEFAULT, 1);
    stream->level_buf_size = ISAL_DEF_LVL1_DEFAULT;
}

static bool deflater_run(deflater *stream, bool last)
{
    stream->end_of_stream = last;
    return isal_deflate(stream) == COMP_OK;
}

static void deflater_end(deflater *stream)
{
    free(stream->level_buf);
}

#else
#include <zlib.h>

typedef z_stream deflater;

static void deflater_start(deflater *stream)
{
    const int gzip_wrapper = 16;
    if (deflateInit2(stream, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + gzip_wrapper, MAX_MEM_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        out_of_memory();
}

static bool deflater_run(deflater *stream, bool last)
{
    return deflate(stream, last ? Z_FINISH : Z_NO_FLUSH) != Z_STREAM_ERROR;
}

static void deflater_end(deflater *stream)
{
    deflateEnd(stream);
}

#endif

struct gzip_writer {
    struct output *output;
    pthread_t thread;
    bool busy; /* the thread is running, and has the rest to itself */
    deflater stream;
    struct text plain;
    struct text compressed;
    bool last;
    bool failed;
};

struct gzip_writer *gzip_writer_open(struct output *output)
{
    struct gzip_writer *writer = allocate(1, sizeof *writer);
    writer->output = output;
    deflater_start(&writer->stream);
    return writer;
}

/* Both libraries name the fields of a stream alike, and stop early only for want of room. */
static void compress_piece(struct gzip_writer *writer, struct slice piece, bool last)
{
    deflater *stream = &writer->stream;
    stream->next_in = (uint8_t *)piece.start;
    stream->avail_in = (uint32_t)piece.length;
    do {
        stream->next_out = (uint8_t *)text_extend(&writer->compressed, PIECE_BYTES);
        stream->avail_out = PIECE_BYTES;
        writer->failed |= !deflater_run(stream, last);
        writer->compressed.length -= stream->avail_out;
    } while (!writer->failed && (stream->avail_in || !stream->avail_out));
}

static void *compress_plain(void *argument)
{
    struct gzip_writer *writer = argument;
    struct slice rest = text_slice(&writer->plain);
    for (; rest.length > PIECE_BYTES; rest = slice_from(rest, PIECE_BYTES))
        compress_piece(writer, slice_head(rest, PIECE_BYTES), false);
    compress_piece(writer, rest, writer->last);
    return NULL;
}

/* Waits for the thread, and moves what it made to the output's buffer. */
static void collect(struct gzip_writer *writer)
{
    if (writer->busy)
        pthread_join(writer->thread, NULL);
    writer->busy = false;
    if (writer->failed)
        error_record(writer->output->error, "the export could not be compressed");
    text_add(&writer->output->buffer, text_slice(&writer->compressed));
    text_clear(&writer->compressed);
    text_clear(&writer->plain);
}

static void hand_over(struct gzip_writer *writer, struct text *bytes, bool last)
{
    collect(writer);
    struct text spare = writer->plain;
    writer->plain = *bytes;
    *bytes = spare;
    writer->last = last;
    writer->busy = !last && thread_start(&writer->thread, compress_plain, writer);
    if (!writer->busy)
        compress_plain(writer);
}

void gzip_writer_take(struct gzip_writer *writer, struct text *bytes)
{
    hand_over(writer, bytes, false);
    output_drain(writer->output);
}

void gzip_writer_close(struct gzip_writer *writer, struct text *bytes)
{
    hand_over(writer, bytes, true);
    collect(writer);
    deflater_end(&writer->stream);
    text_free(&writer->plain);
    text_free(&writer->compressed);
    free(writer);
}
