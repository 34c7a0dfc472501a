#include "ncprof/model/namesakes.h"
#include "ncprof/base/limits.h"

#include <inttypes.h>

#include "ncprof/base/number.h"
#include "ncprof/model/draft.h"

/* Past this column the code is minified, and a line holds many functions. */
#define MINIFIED_COLUMN 200

/* In the order in which they are sorted. Lines and columns are 0 if unknown. */
struct namesake {
    string_id name;
    string_id base_name;
    uint32_t line;
    string_id file;
    uint32_t column;
    uint32_t function;
};

typedef VEC(struct namesake) namesake_vec;

/* `(anonymous app.js:4)`, or `run (in app.js:4:17)`. `folder` is how much of the file to leave out.
 */
static string_id name_after_place(struct builder *builder, struct namesake own, size_t folder)
{
    struct slice file = slice_from(builder_text(builder, own.file), folder);
    struct text name = {0};
    text_add(&name, builder_text(builder, own.name));
    text_add_string(&name, own.name ? " (in" : "(anonymous");
    if (file.length)
        text_format(&name, " %.*s", SLICE_ARGS(slice_head(file, slice_find(file, "?"))));
    else if (own.name)
        text_add_string(&name, " script");
    if (own.line)
        text_format(&name, ":%" PRIu32, own.line);
    if (own.line && own.column)
        text_format(&name, ":%" PRIu32, own.column);
    text_add_char(&name, ')');
    string_id id = builder_string(builder, text_slice(&name));
    text_free(&name);
    return id;
}

string_id namesake_column(struct builder *builder, struct function function, uint32_t column)
{
    return column
               ? builder_format(builder, ":%" PRIu32 ":%" PRIu32 ")", function.start_line, column)
               : 0;
}

static bool take_last_number(struct slice *text, int64_t *number)
{
    size_t colon = slice_find_last(*text, ":");
    struct slice digits = slice_from(slice_from(*text, colon), 1);
    *text = slice_head(*text, colon);
    return parse_integer(digits, number);
}

/* A system name is the only place that a column has, in the model and in an export. */
static uint32_t column_of(const struct profile *profile, const struct function *function)
{
    struct slice place = profile_string(profile, function->system_name);
    int64_t line, column;
    bool found = slice_take_suffix(&place, ")") && take_last_number(&place, &column) &&
                 take_last_number(&place, &line) && line == function->start_line;
    return found ? line_number(column) : 0;
}

static int compare_namesakes(const void *left, const void *right)
{
    const struct namesake *a = left, *b = right;
    const uint32_t keys[][2] = {{a->name, b->name},
                                {a->base_name, b->base_name},
                                {a->line, b->line},
                                {a->file, b->file},
                                {a->column, b->column}};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    return 0;
}

/* Whether the two would be one row. A function with no name is named after its line anyway. */
static bool look_alike(const struct namesake *a, const struct namesake *b)
{
    return a->name == b->name && a->base_name == b->base_name && (a->name || a->line == b->line);
}

/* The length of the folder that holds all their files. */
static size_t common_folder(struct builder *builder, const struct namesake *alike, size_t count)
{
    struct slice common = builder_text(builder, alike[0].file);
    for (size_t i = 1; i < count; i++) {
        struct slice file = builder_text(builder, alike[i].file);
        size_t length = 0;
        while (length < MIN(common.length, file.length) &&
               common.start[length] == file.start[length])
            length++;
        common.length = length;
    }
    common = slice_head(common, slice_find(common, "?"));
    return common.length - slice_base_name(common).length;
}

/* After a merge one function may be here several times, under the system name of each file. */
static void name_alike(struct builder *builder, const struct namesake *alike, size_t count)
{
    size_t folder = common_folder(builder, alike, count);
    bool is_alone = compare_namesakes(&alike[0], &alike[count - 1]) == 0;
    bool shares_line = false;
    for (size_t i = 0, line_end = 0; i < count; i++) {
        struct namesake own = alike[i];
        if (i == line_end) {
            while (line_end < count && alike[line_end].file == own.file &&
                   alike[line_end].line == own.line)
                line_end++;
            shares_line = alike[line_end - 1].column != own.column;
        }
        if (!shares_line && own.column <= MINIFIED_COLUMN)
            own.column = 0;
        struct function *function = &draft_profile(builder)->functions.items[own.function];
        function->system_name = own.name && !is_alone ? name_after_place(builder, own, folder) : 0;
        if (!own.name)
            function->name = name_after_place(builder, own, folder);
    }
}

/* A file may spell a long name once for many functions, and each would then get a copy. */
static void list_scripts(struct builder *builder, namesake_vec *all)
{
    const struct profile *profile = draft_profile(builder);
    bool *seen = allocate(profile->functions.count, sizeof *seen);
    size_t bytes = 0;
    for (uint32_t frame = 0; frame < profile->frames.count && !builder->error->failed; frame++) {
        uint32_t index = profile->frames.items[frame].function;
        if (seen[index])
            continue;
        seen[index] = true;
        const struct function *function = &profile->functions.items[index];
        struct slice file = profile_string(profile, function->file);
        struct slice module =
            profile_module_name(profile, profile_location(profile, frame)->module);
        if (!slice_equal(module, slice_base_name(file)))
            continue;
        bytes += profile_string(profile, function->name).length + file.length;
        builder_within(builder, bytes, LIMIT_WHOLE_BYTES,
                       "bytes in the names and files of scripts' functions");
        VEC_PUSH(all, (struct namesake){function->name, builder_string(builder, module),
                                        function->start_line, function->file,
                                        column_of(profile, function), index});
    }
    free(seen);
}

void name_namesakes(struct builder *builder)
{
    namesake_vec all = {0};
    list_scripts(builder, &all);
    if (builder->error->failed)
        all.count = 0;
    if (all.count)
        qsort(all.items, all.count, sizeof *all.items, compare_namesakes);
    for (size_t first = 0, end = 0; first < all.count; first = end) {
        while (end < all.count && look_alike(&all.items[first], &all.items[end]))
            end++;
        name_alike(builder, all.items + first, end - first);
    }
    VEC_FREE(&all);
}
