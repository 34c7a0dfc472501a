#include "ncprof/formats/json/scripts.h"

#include <inttypes.h>

#include "ncprof/base/limits.h"
#include "ncprof/base/number.h"

/* Past this column the code is minified, and a line holds many functions. */
#define MINIFIED_COLUMN 200

struct candidate {
    struct script_function function;
    string_id base_name;
    uint32_t index;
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

static int compare_candidates(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    const uint32_t keys[][2] = {{a->function.name, b->function.name},
                                {a->base_name, b->base_name},
                                {a->function.line, b->function.line},
                                {a->function.file, b->function.file},
                                {a->function.column, b->function.column}};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    return 0;
}

/* Whether the two would be one row. A function with no name is named after its line anyway. */
static bool look_alike(const struct candidate *a, const struct candidate *b)
{
    return a->function.name == b->function.name && a->base_name == b->base_name &&
           (a->function.name || a->function.line == b->function.line);
}

static bool share_line(const struct candidate *a, const struct candidate *b)
{
    return a->function.file == b->function.file && a->function.line == b->function.line;
}

/* The length of the folder that holds all their files. */
static size_t common_folder(struct builder *builder, const struct candidate *alike, size_t count)
{
    struct slice common = builder_text(builder, alike[0].function.file);
    for (size_t i = 1; i < count; i++) {
        struct slice file = builder_text(builder, alike[i].function.file);
        size_t length = 0;
        while (length < MIN(common.length, file.length) &&
               common.start[length] == file.start[length])
            length++;
        common.length = length;
    }
    common = slice_head(common, slice_find(common, "?"));
    return common.length - slice_base_name(common).length;
}

/* `(anonymous app.js:4)`, or `run (in app.js:4)`. */
static string_id name_after_place(struct builder *builder, struct script_function function,
                                  size_t folder, bool needs_column)
{
    struct slice file = slice_from(builder_text(builder, function.file), folder);
    struct text name = {0};
    text_add(&name, builder_text(builder, function.name));
    text_add_string(&name, function.name ? " (in" : "(anonymous");
    if (file.length)
        text_format(&name, " %.*s", SLICE_ARGS(slice_head(file, slice_find(file, "?"))));
    else if (function.name)
        text_add_string(&name, " script");
    if (function.line)
        text_format(&name, ":%" PRIu32, function.line);
    if (function.line && (needs_column || function.column > MINIFIED_COLUMN))
        text_format(&name, ":%" PRIu32, function.column);
    text_add_char(&name, ')');
    string_id id = builder_string(builder, text_slice(&name));
    text_free(&name);
    return id;
}

static void name_alike(struct scripts *scripts, const struct candidate *alike, size_t count)
{
    struct builder *builder = scripts->builder;
    size_t folder = common_folder(builder, alike, count);
    for (size_t i = 0; i < count; i++) {
        struct script_function own = alike[i].function;
        struct function function = {.name = own.name, .file = own.file, .start_line = own.line};
        bool needs_column = (i > 0 && share_line(&alike[i], &alike[i - 1])) ||
                            (i + 1 < count && share_line(&alike[i], &alike[i + 1]));
        if (!own.name)
            function.name = name_after_place(builder, own, folder, needs_column);
        else if (count > 1)
            function.system_name = name_after_place(builder, own, folder, needs_column);
        scripts->named.items[alike[i].index] = builder_function(builder, function);
    }
}

void scripts_name(struct scripts *scripts)
{
    struct builder *builder = scripts->builder;
    size_t count = scripts->functions.keys.count;
    struct candidate *all = allocate(count + 1, sizeof *all);
    for (uint32_t i = 0; i < count; i++) {
        memcpy(&all[i].function, scripts->functions.keys.items[i].start, sizeof all->function);
        string_id file = all[i].function.file;
        all[i].base_name = builder_string(builder, slice_base_name(builder_text(builder, file)));
        all[i].index = i;
        VEC_PUSH(&scripts->modules, builder_module(builder, (struct module){.path = file}));
    }
    qsort(all, count, sizeof *all, compare_candidates);
    VEC_PAD(&scripts->named, count);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && look_alike(&all[first], &all[end]))
            end++;
        name_alike(scripts, all + first, end - first);
    }
    builder->recording->modules_split_functions = true;
    free(all);
}

uint32_t scripts_location(struct scripts *scripts, uint32_t function, int64_t line)
{
    struct frame frame = {.function = scripts->named.items[function], .line = line_number(line)};
    return builder_location(scripts->builder, scripts->modules.items[function], 0, &frame, 1);
}

void scripts_free(struct scripts *scripts)
{
    interner_free(&scripts->functions);
    VEC_FREE(&scripts->named);
    VEC_FREE(&scripts->modules);
}
