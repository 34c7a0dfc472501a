#include "ncprof/formats/json/scripts.h"

#include "ncprof/base/limits.h"
#include "ncprof/base/number.h"
#include "ncprof/model/namesakes.h"

/* What a function is in the builder. Both are 0 until it has a location. */
struct script_code {
    uint32_t function;
    uint32_t module;
};

string_id script_file(struct builder *builder, struct slice url)
{
    if (!slice_take_prefix(&url, "file://"))
        return builder_string(builder, url);
    if (slice_starts(url, "/") && slice_starts(slice_from(url, 2), ":/")) /* a Windows drive */
        url = slice_from(url, 1);
    struct text path = {0};
    for (size_t at; (at = slice_find(url, "%")) != SLICE_NOT_FOUND;) {
        struct slice digits = slice_head(slice_from(url, at + 1), 2);
        uint64_t byte;
        bool escaped = digits.length == 2 && parse_hex(digits, &byte);
        text_add(&path, slice_head(url, at));
        text_add_char(&path, (char)(escaped ? byte : '%'));
        url = slice_from(url, at + (escaped ? 3 : 1));
    }
    if (path.length)
        text_add(&path, url);
    string_id file = builder_string(builder, path.length ? text_slice(&path) : url);
    text_free(&path);
    return file;
}

uint32_t scripts_add(struct scripts *scripts, struct script_function function)
{
    builder_within(scripts->builder, scripts->functions.keys.count, LIMIT_ITEMS, "functions");
    return interner_add(&scripts->functions, BYTES_OF(function));
}

static struct script_code add_code(struct builder *builder, struct slice key)
{
    struct script_function own;
    memcpy(&own, key.start, sizeof own);
    struct function function = {.name = own.name, .file = own.file, .start_line = own.line};
    function.system_name = namesake_column(builder, function, own.column);
    builder->recording->modules_split_functions = builder->recording->places_split_functions = true;
    return (struct script_code){builder_function(builder, function),
                                builder_module(builder, (struct module){.path = own.file})};
}

uint32_t scripts_location(struct scripts *scripts, uint32_t function, int64_t line)
{
    VEC_PAD(&scripts->code, (size_t)function + 1);
    struct script_code *code = &scripts->code.items[function];
    if (!code->function)
        *code = add_code(scripts->builder, scripts->functions.keys.items[function]);
    struct frame frame = {.function = code->function, .line = line_number(line)};
    return builder_location(scripts->builder, code->module, 0, &frame, 1);
}

void scripts_free(struct scripts *scripts)
{
    interner_free(&scripts->functions);
    VEC_FREE(&scripts->code);
}
