#include "ncprof/io/input.h"

#include <inttypes.h>

#include "ncprof/base/limits.h"
#include "ncprof/base/parallel.h"
#include "ncprof/base/vec.h"
#include "ncprof/io/clean.h"
#include "ncprof/io/read_ahead.h"

#define MARKUP_HEAD_BYTES ((size_t)1 << 20)

struct input {
    struct stream *stream;
    struct read_ahead *ahead;
    struct error *error;
    VEC(char) buffer;
    size_t start;     /* of what is not yet taken */
    size_t end;       /* of what may be; the rest waits for the end of its line, to be cleaned */
    uint64_t dropped; /* bytes that came before the buffer */
    uint64_t line;
    size_t reads;
    bool ended;
    bool lacks_newline;
    bool is_text;
    struct markup markup;
};

struct input *input_open(int descriptor, struct progress *progress, struct error *error)
{
    struct input *input = allocate(1, sizeof *input);
    input->stream = stream_open(descriptor, progress);
    input->error = error;
    VEC_RESERVE(&input->buffer, 2 * READ_AHEAD_PIECE_BYTES);
    return input;
}

void input_close(struct input *input)
{
    if (input->ahead)
        read_ahead_stop(input->ahead);
    stream_close(input->stream);
    VEC_FREE(&input->buffer);
    free(input);
}

static struct slice untaken(const struct input *input)
{
    return (struct slice){input->buffer.items + input->start,
                          input->error->failed ? 0 : input->end - input->start};
}

/* Offers what has been read. `fresh` bytes of it are new. */
static void release(struct input *input, size_t fresh)
{
    char *waiting = input->buffer.items + input->end;
    struct slice raw = {waiting, input->buffer.count - input->end};
    if (!input->is_text || (raw.length == fresh && !has_markup(input->markup, raw))) {
        input->end = input->buffer.count;
        return;
    }
    size_t newline = slice_find_last(slice_from(raw, raw.length - fresh), "\n");
    size_t whole = newline == SLICE_NOT_FOUND ? 0 : raw.length - fresh + newline + 1;
    if (input->ended || raw.length > LIMIT_RECORD_BYTES)
        whole = raw.length;
    size_t cleaned = clean_text(input->markup, waiting, whole);
    if (cleaned < whole)
        memmove(waiting + cleaned, waiting + whole, raw.length - whole);
    input->end += cleaned;
    input->buffer.count -= whole - cleaned;
}

static bool read_more(struct input *input)
{
    if (input->ended || input->error->failed)
        return false;
    if (input->start) {
        input->buffer.count -= input->start;
        memmove(input->buffer.items, input->buffer.items + input->start, input->buffer.count);
        input->dropped += input->start;
        input->end -= input->start;
        input->start = 0;
    }
    /* By the third read, the input is long enough for its decoding to be worth a thread. */
    if (++input->reads == 3 && input_is_decoded(input) && parallel_workers() > 1)
        input->ahead = read_ahead_start(input->stream);
    VEC_RESERVE(&input->buffer, READ_AHEAD_PIECE_BYTES);
    char *end = input->buffer.items + input->buffer.count;
    size_t count = input->ahead ? read_ahead_take(input->ahead, end)
                                : stream_read(input->stream, end, READ_AHEAD_PIECE_BYTES);
    input->buffer.count += count;
    input->ended = count == 0;
    if (input->ended && stream_fault(input->stream)->failed)
        error_record(input->error, "%.*s",
                     SLICE_ARGS(text_slice(&stream_fault(input->stream)->message)));
    size_t offered = input->end;
    release(input, count);
    return count > 0 || input->end > offered;
}

void input_clean(struct input *input)
{
    input->markup =
        find_markup(slice_head(input_peek(input, MARKUP_HEAD_BYTES), MARKUP_HEAD_BYTES));
    input->is_text = true;
    input->end = input->start;
    release(input, input->buffer.count - input->start);
}

struct slice input_peek(struct input *input, size_t wanted)
{
    while (input->end - input->start < wanted && read_more(input))
        continue;
    return untaken(input);
}

void input_skip(struct input *input, size_t length)
{
    input->start += MIN(length, input->end - input->start);
}

bool input_line(struct input *input, struct slice *line)
{
    struct slice rest = untaken(input);
    const char *end = memchr(rest.start, '\n', rest.length);
    while (!end) {
        size_t searched = rest.length;
        if (searched > LIMIT_RECORD_BYTES)
            return error_at(input->error, input->line + 1,
                            "past the limit of %" PRIu64 " MiB in one line",
                            LIMIT_RECORD_BYTES >> 20);
        bool more = read_more(input);
        rest = untaken(input);
        if (!rest.length && !more)
            return false;
        input->lacks_newline = !more;
        struct slice fresh = slice_from(rest, searched);
        end = more ? memchr(fresh.start, '\n', fresh.length) : rest.start + rest.length;
    }
    size_t length = (size_t)(end - rest.start);
    input->start += MIN(length + 1, rest.length);
    input->line++;
    while (length && rest.start[length - 1] == '\r')
        length--;
    *line = (struct slice){rest.start, length};
    return true;
}

bool input_lacks_newline(const struct input *input)
{
    return input->lacks_newline;
}

struct slice input_rest(struct input *input)
{
    if (input_peek(input, LIMIT_WHOLE_BYTES + 1).length > LIMIT_WHOLE_BYTES)
        error_record(input->error,
                     "past the limit of %" PRIu64 " GiB for a format that is read whole",
                     LIMIT_WHOLE_BYTES >> 30);
    struct slice rest = untaken(input);
    input_skip(input, rest.length);
    return rest;
}

uint64_t input_line_number(const struct input *input)
{
    return input->line;
}

uint64_t input_offset(const struct input *input)
{
    return input->dropped + input->start;
}

bool input_is_decoded(const struct input *input)
{
    return stream_is_decoded(input->stream);
}
