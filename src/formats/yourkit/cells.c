/* The titles, names and numbers in the cells of a view. */
#include "ncprof/base/number.h"
#include "view.h"

static const struct {
    const char *letters;
    enum yourkit_column column;
} titles[] = {
    {"calltree", YOURKIT_CALL_TREE},
    {"method", YOURKIT_METHOD},
    {"name", YOURKIT_NAME},
    {"allocation", YOURKIT_CLASS},
    {"level", YOURKIT_LEVEL},
    {"timems", YOURKIT_TIME},
    {"cputimems", YOURKIT_TIME},
    {"owntimems", YOURKIT_OWN_TIME},
    {"objects", YOURKIT_OBJECTS},
    {"recordedobjects", YOURKIT_OBJECTS},
    {"objectscreated", YOURKIT_OBJECTS},
    {"ownobjects", YOURKIT_OWN_OBJECTS},
    {"size", YOURKIT_SIZE},
    {"ownsize", YOURKIT_OWN_SIZE},
    {"samples", YOURKIT_SAMPLES},
    {"sample", YOURKIT_SAMPLES},
    {"count", YOURKIT_CALLS},
    {"invocationcount", YOURKIT_CALLS},
};

/* "Own Time (ms)" and "own_time_ms" have the same letters. */
enum yourkit_column yourkit_column(struct slice title)
{
    char letters[24];
    size_t count = 0;
    for (size_t i = 0; i < title.length && count < sizeof letters; i++) {
        char lower = (char)(title.start[i] | 0x20);
        if (lower >= 'a' && lower <= 'z')
            letters[count++] = lower;
    }
    for (size_t i = 0; i < COUNT_OF(titles); i++)
        if (slice_is((struct slice){letters, count}, titles[i].letters))
            return titles[i].column;
    return YOURKIT_OTHER;
}

/* Kotlin's method names may hold spaces, so only the dot and the parentheses can be relied on. */
static bool is_method(struct slice text)
{
    struct slice name = slice_head(text, slice_find(text, "("));
    return slice_ends(text, ")") && slice_contains(name, ".") && !slice_ends(name, " ");
}

static void take_marks(struct slice *text, struct name_cell *cell)
{
    slice_take_prefix(text, "<...> ");
    cell->wall_time |= slice_take_prefix(text, "[Wall Time] ");
    slice_take_prefix(text, "<...> ");
}

/* Generated classes have a stand-in, such as LambdaForm$MH, that is no file. */
static void read_place(struct slice place, struct name_cell *cell)
{
    int64_t line = 0;
    struct slice file = {0};
    slice_take_field(&place, ':', &file);
    if (!slice_contains(file, "."))
        return;
    cell->file = file;
    if (parse_integer(place, &line))
        cell->line = line_number(line);
}

/* "<14 calls> ": the place that follows is in a frame that is not shown. */
static bool take_hidden_calls(struct slice *text)
{
    struct slice rest = *text;
    int64_t count;
    if (!slice_take_prefix(&rest, "<") || !take_integer(&rest, &count) ||
        !(slice_take_prefix(&rest, " calls> ") || slice_take_prefix(&rest, " call> ")))
        return false;
    *text = rest;
    return true;
}

/* [<N calls>] [FILE[:LINE] [(native)]] [<...>] [[Wall Time]] [METHOD] */
struct name_cell yourkit_tree_cell(struct slice text)
{
    struct name_cell cell = {0};
    bool hidden = take_hidden_calls(&text);
    take_marks(&text, &cell);
    struct slice rest = text, place = {0};
    slice_take_word(&rest, &place);
    rest = slice_trim_start(rest);
    if (slice_take_prefix(&rest, "(native)"))
        rest = slice_trim_start(rest);
    take_marks(&rest, &cell);
    if (slice_contains(place, "(") ||
        (!is_method(rest) && !slice_contains(place, ":") && is_method(text))) {
        cell.method = slice_ends(text, ")") ? text : SLICE("");
        return cell;
    }
    cell.method = slice_ends(rest, ")") ? rest : SLICE("");
    if (!hidden)
        read_place(place, &cell);
    return cell;
}

/* METHOD [FILE [(native)]] */
struct name_cell yourkit_list_cell(struct slice text)
{
    struct name_cell cell = {0};
    struct slice place;
    take_marks(&text, &cell);
    slice_take_suffix(&text, " (native)");
    size_t close = slice_find_last(text, ")");
    if (close == SLICE_NOT_FOUND) {
        if (slice_starts(text, "<") || slice_starts(text, "["))
            cell.method = text;
        return cell;
    }
    cell.method = slice_head(text, close + 1);
    text = slice_from(text, close + 1);
    if (slice_take_word(&text, &place))
        read_place(place, &cell);
    return cell;
}

bool yourkit_take_thread(struct slice *text)
{
    static const char *const marks[] = {" Group: '", " group: '", " Native ID: ", " native ID: "};
    size_t length = text->length;
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        *text = slice_head(*text, slice_find(*text, marks[i]));
    return text->length < length;
}

/* Takes a separator of thousands before three digits: `*separator`, if that is known. */
static bool take_group_separator(struct slice *text, const char **separator)
{
    static const char *const separators[] = {",", ".", " ", "'", "\u00a0", "\u202f", "\u2019"};
    for (size_t i = 0; i < COUNT_OF(separators); i++) {
        struct slice rest = *text;
        if ((!*separator || *separator == separators[i]) &&
            slice_take_prefix(&rest, separators[i]) && slice_digits(rest) == 3) {
            *separator = separators[i];
            *text = rest;
            return true;
        }
    }
    return false;
}

/* Copies a number without its grouping, and with a point. YourKit writes at most one decimal, so
 * three digits after any separator are thousands. False if they cannot be. */
static bool ungroup(struct slice cell, char *plain, size_t *length)
{
    const char *separator = NULL;
    size_t digits = slice_digits(cell);
    bool may_group = digits >= 1 && digits <= 3 && cell.start[0] != '0';
    do {
        digits = slice_digits(cell);
        memcpy(plain + *length, cell.start, digits);
        *length += digits;
        cell = slice_from(cell, digits);
    } while (may_group && take_group_separator(&cell, &separator));
    if (slice_take_prefix(&cell, ",") || slice_take_prefix(&cell, ".")) {
        if (!separator && cell.length == 3 && slice_digits(cell) == 3)
            return false;
        plain[(*length)++] = '.';
    }
    memcpy(plain + *length, cell.start, cell.length);
    *length += cell.length;
    return true;
}

const char *yourkit_number(struct slice cell, bool grouped_digits, int64_t factor, int64_t *value)
{
    char plain[48];
    struct slice share;
    struct decimal number;
    *value = 0;
    struct slice rest = cell;
    if (slice_take_suffix(&rest, "%") && slice_take_last_word(&rest, &share) &&
        slice_trim(rest).length)
        cell = rest;
    cell = slice_trim(cell);
    if (cell.length == 0 || slice_starts(cell, "<")) /* "< 0.1" */
        return NULL;
    if (grouped_digits && cell.length <= sizeof plain) {
        size_t length = 0;
        if (!ungroup(cell, plain, &length))
            return "has three decimals, which cannot be told from thousands; open the export as "
                   "YourKit wrote it";
        cell = (struct slice){plain, length};
    }
    if (slice_contains(cell, "E+"))
        return "was rounded by a spreadsheet; open the export as YourKit wrote it";
    if (!parse_decimal(cell, &number) || number.digits < 0)
        return "is not a number of zero or more";
    return decimal_times(number, factor, value) ? NULL : "overflows 64 bits";
}
