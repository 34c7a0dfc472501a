#include "ncprof/formats/json/document.h"

#include "ncprof/io/clean.h"

/* Prose or a code fence before a document is at most this long. */
#define MAX_PREAMBLE 65536

struct slice document_find(struct slice text)
{
    struct slice head = slice_head(text, MAX_PREAMBLE), line;
    while (slice_take_line(&head, &line)) {
        line = slice_trim_start(line);
        struct slice start = slice_from(text, (size_t)(line.start - text.start)), rest = start;
        if (line.length && slice_take_prefix(&rest, "["))
            rest = slice_trim_start(rest);
        if (line.length && slice_starts(rest, "{"))
            return start;
    }
    return slice_from(text, text.length);
}

bool document_probe(struct slice head, member_test *fits)
{
    struct error error = {0};
    struct json json = {.whole = head, .rest = document_find(head), .error = &error};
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
        if (slice_starts(line, "{") || slice_starts(line, "[{") || slice_is(line, "["))
            error_record_at(builder->error, "line", number,
                            "a second JSON document starts here; name each as a file of its own");
        else if (line.length && !is_fence(line))
            builder_skip_line(builder, number, "outside the JSON document");
    }
}

static bool start_in(struct slice text, struct json *json, struct loader *loader)
{
    *json = (struct json){.whole = text, .rest = document_find(text), .error = loader->error};
    pass_over(loader->builder, slice_head(text, text.length - json->rest.length), 1);
    return json->rest.length || error_set(loader->error, "found no JSON object");
}

bool document_start(struct json *json, struct loader *loader)
{
    return start_in(input_rest(loader->input), json, loader);
}

bool document_finish(struct json *json, struct loader *loader)
{
    if (json_peek(json))
        pass_over(loader->builder, json->rest, json_line(json));
    text_free(&json->decoded);
    return !loader->error->failed;
}

bool document_start_stream(struct json_stream *stream, struct loader *loader)
{
    *stream = (struct json_stream){.input = loader->input};
    return start_in(input_peek(loader->input, 2 * (size_t)MAX_PREAMBLE), &stream->json, loader);
}

bool document_finish_stream(struct json_stream *stream, struct loader *loader)
{
    json_stream_rest(stream);
    return document_finish(&stream->json, loader);
}

uint32_t document_thread_labels(struct builder *builder, const struct thread_names *names)
{
    const struct {
        const char *key;
        struct slice text;
    } all[] = {{LABEL_THREAD, names->thread},
               {LABEL_PROCESS, names->process},
               {"pid", names->pid},
               {"tid", names->tid},
               {LABEL_STATE, names->state}};
    struct label labels[COUNT_OF(all)];
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(all); i++)
        if (all[i].text.length)
            labels[count++] = builder_text_label(builder, all[i].key, all[i].text);
    return builder_labels(builder, labels, count);
}
