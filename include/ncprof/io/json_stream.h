/* Reads a JSON document that is too large to hold, a piece at a time:
 *
 *     do
 *         read_piece(json_stream_try(stream));
 *     while (json_stream_retry(stream));
 *
 * A piece that reaches the end of what is in memory is read again with more, so reading it must do
 * no harm. Its slices last until the next piece is tried. */
#ifndef NCPROF_IO_JSON_STREAM_H
#define NCPROF_IO_JSON_STREAM_H

#include "ncprof/io/input.h"
#include "ncprof/io/json.h"

/* Start with `input` set, and with `json` on what input_peek has shown. */
struct json_stream {
    struct json json;
    struct input *input;
    bool ended;

    /* While a piece is tried: its own error, and what to go back to. */
    struct error attempt;
    struct error *error;
    struct slice start;
    char opened;
};

struct json *json_stream_try(struct json_stream *stream);
bool json_stream_retry(struct json_stream *stream);

/* Puts all that is left of the input before the reader. */
void json_stream_rest(struct json_stream *stream);

#endif
