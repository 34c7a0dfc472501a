#include "ncprof/formats/json/document.h"

#include "ncprof/io/clean.h"

/* Prose or a code fence before a document is at most this long. */
#define MAX_PREAMBLE 65536

/* From the first line that starts with a brace. */
static struct slice find_document(struct slice text)
{
    struct slice head = slice_head(text, MAX_PREAMBLE), line;
    while (slice_take_line(&head, &line)) {
        line = slice_trim_start(line);
        if (slice_starts(line, "{"))
            return slice_from(text, (size_t)(line.start - text.start));
    }
    return slice_from(text, text.length);
}

bool document_probe(struct slice head, member_test *fits)
{
    struct error error = {0};
    struct json json = {.whole = head, .rest = find_document(head), .error = &error};
    struct slice key;
    bool found = false;
    for (json_open(&json, '{'); !found && json_member(&json, &key); json_skip(&json)) {
        struct slice value = json.rest;
        found = fits(&json, key);
        json.rest = value;
    }
    error_clear(&error);
    return found;
}

static void pass_over(struct builder *builder, struct slice text, uint64_t number)
{
    for (struct slice line; slice_take_line(&text, &line); number++) {
        line = slice_trim(line);
        if (slice_starts(line, "{"))
            error_record_at(builder->error, "line", number,
                            "a second JSON document starts here; name each as a file of its own");
        else if (line.length && !is_fence(line))
            builder_skip_line(builder, number, "outside the JSON document");
    }
}

bool document_start(struct json *json, struct loader *loader)
{
    *json = (struct json){.whole = input_rest(loader->input), .error = loader->error};
    json->rest = find_document(json->whole);
    pass_over(loader->builder, slice_head(json->whole, json->whole.length - json->rest.length), 1);
    return json->rest.length || error_set(loader->error, "found no JSON object");
}

bool document_finish(struct json *json, struct loader *loader)
{
    uint64_t line = 1;
    for (size_t i = 0, end = json_peek(json) ? json->whole.length - json->rest.length : 0; i < end;
         i++)
        line += json->whole.start[i] == '\n';
    if (!loader->error->failed)
        pass_over(loader->builder, json->rest, line);
    text_free(&json->decoded);
    return !loader->error->failed;
}
