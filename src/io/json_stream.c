#include "ncprof/io/json_stream.h"

#include <inttypes.h>

#include "ncprof/base/alloc.h"
#include "ncprof/base/limits.h"

/* A piece that stops nearer to the end than this may have met half a word or number. */
#define MARGIN 8

struct json *json_stream_try(struct json_stream *stream)
{
    struct json *json = &stream->json;
    stream->start = json->rest;
    stream->opened = json->opened;
    stream->error = json->error;
    if (!json->error->failed)
        json->error = &stream->attempt;
    return json;
}

/* Lets go of all that comes before the reader. */
static void drop_taken(struct json_stream *stream)
{
    struct json *json = &stream->json;
    size_t taken = json->whole.length - json->rest.length;
    json->lines = json_line(json) - 1;
    json->offset += taken;
    input_skip(stream->input, taken);
}

bool json_stream_retry(struct json_stream *stream)
{
    struct json *json = &stream->json;
    bool again = json->rest.length < MARGIN && !stream->ended && !stream->error->failed;
    json->error = stream->error;
    if (stream->attempt.failed) {
        if (!again)
            error_record(json->error, "%s", text_string(&stream->attempt.message));
        error_clear(&stream->attempt);
    }
    if (!again)
        return false;
    json->rest = stream->start;
    json->opened = stream->opened;
    drop_taken(stream);
    if (json->rest.length > LIMIT_WHOLE_BYTES)
        error_record_at(json->error, "byte", json->offset,
                        "past the limit of %" PRIu64 " GiB in one JSON value",
                        LIMIT_WHOLE_BYTES >> 30);
    size_t wanted = MIN(2 * json->rest.length, LIMIT_WHOLE_BYTES) + MARGIN;
    json->whole = json->rest = input_peek(stream->input, wanted);
    stream->ended = json->whole.length < wanted;
    return true;
}

void json_stream_rest(struct json_stream *stream)
{
    drop_taken(stream);
    stream->json.whole = stream->json.rest = input_rest(stream->input);
}
