#include "document.h"

#include "ncprof/io/clean.h"

/* Past this column the code is minified, and a line holds many functions. */
#define MINIFIED_COLUMN 200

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

static void name_after_place(struct text *name, struct slice file, int line, int64_t column)
{
    struct slice base = slice_base_name(slice_head(file, slice_find(file, "?")));
    text_format(name, "(anonymous%s%.*s", file.length ? " " : "", SLICE_ARGS(base));
    if (line)
        text_format(name, ":%d", line);
    if (line && column > MINIFIED_COLUMN)
        text_format(name, ":%lld", (long long)column);
    text_add_char(name, ')');
}

uint32_t script_location(struct builder *builder, string_id name, string_id file, int64_t line,
                         int64_t column)
{
    struct text made = {0};
    struct site site = {
        .name = builder_text(builder, name),
        .module = builder_text(builder, file),
        .file = builder_text(builder, file),
        .line = line_number(line),
    };
    if (!name) {
        name_after_place(&made, site.file, (int)site.line, column);
        site.name = text_slice(&made);
    }
    builder->recording->modules_split_functions = true;
    uint32_t location = builder_site(builder, &site);
    text_free(&made);
    return location;
}
