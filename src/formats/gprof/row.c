#include "row.h"

#include "ncprof/formats/locate.h"

/* A word that is a number with a fraction. sprof writes its locale's decimal comma. */
static bool take_figure(struct slice *line, struct decimal *figure)
{
    struct slice rest = *line;
    struct slice word;
    char copy[32];
    if (!slice_take_word(&rest, &word) || !is_digit(word.start[0]) || word.length > sizeof copy)
        return false;
    for (size_t i = 0; i < word.length; i++)
        copy[i] = word.start[i] == ',' ? '.' : word.start[i];
    if (!memchr(copy, '.', word.length) ||
        !parse_decimal((struct slice){copy, word.length}, figure))
        return false;
    *line = rest;
    return true;
}

/* Some versions divide by a total of zero. */
static bool take_percent(struct slice *line, struct decimal *percent)
{
    *line = slice_trim_start(*line);
    return take_figure(line, percent) || slice_take_prefix(line, "nan ") ||
           slice_take_prefix(line, "-nan ") || slice_take_prefix(line, "NaN ") ||
           slice_take_prefix(line, "inf ");
}

/* "COUNT", or two counts with `joint` between them. */
static bool take_calls(struct slice *line, const char *joint, struct gprof_row *row)
{
    struct slice rest = slice_trim_start(*line);
    int64_t calls;
    int64_t other = 0;
    if (!take_integer(&rest, &calls) ||
        (slice_take_prefix(&rest, joint) && !take_integer(&rest, &other)) || calls < 0 ||
        other < 0 || !rest.length || !is_blank(rest.start[0]))
        return false;
    row->calls = calls;
    row->other_calls = other;
    *line = rest;
    return true;
}

/* "[12]", or "(12)" for a function with no entry of its own. */
static bool take_index(struct slice *name, struct gprof_row *row)
{
    struct slice rest = *name;
    struct slice word;
    if (!slice_take_last_word(&rest, &word))
        return false;
    bool square = slice_take_prefix(&word, "[");
    if ((!square && !slice_take_prefix(&word, "(")) ||
        !slice_take_suffix(&word, square ? "]" : ")") || !parse_integer(word, &row->index))
        return false;
    row->has_entry = square;
    *name = slice_trim(rest);
    return true;
}

/* "<cycle 1>" in any language: words and a number, as a word of its own at the end. */
static bool take_cycle_mark(struct slice *name)
{
    size_t open = slice_ends(*name, ">") ? slice_find_last(*name, "<") : SLICE_NOT_FOUND;
    if (open == SLICE_NOT_FOUND || (open && !is_blank(name->start[open - 1])))
        return false;
    struct slice mark = slice_from(*name, open);
    bool has_digit = false;
    for (size_t i = 0; i < mark.length; i++)
        has_digit |= is_digit(mark.start[i]);
    if (!has_digit || !slice_contains(mark, " ") || slice_find(mark, ">") != mark.length - 1)
        return false;
    *name = slice_trim_end(slice_head(*name, open));
    return true;
}

/* " (file.c:4)" from --inline-file-names, or " (file.c:4 @ 11cb)" from -l. */
static void take_place(struct slice *name, struct gprof_row *row)
{
    struct slice rest = *name;
    if (!slice_take_suffix(&rest, ")"))
        return;
    uint64_t address;
    size_t at = slice_find_last(rest, " @ ");
    bool by_line = at != SLICE_NOT_FOUND && parse_hex(slice_from(rest, at + 3), &address);
    rest = by_line ? slice_head(rest, at) : rest;
    size_t open = slice_find_last(rest, " (");
    struct site site;
    if (open == SLICE_NOT_FOUND || !parse_file_and_line(slice_from(rest, open + 2), &site))
        return;
    row->file = site.file;
    row->line = site.line;
    row->by_line = by_line;
    *name = slice_head(rest, open);
}

/* The end of any row. A name that starts with a digit is a column that we did not expect. */
static enum gprof_row_kind finish_row(struct slice rest, enum gprof_row_kind kind,
                                      struct gprof_row *row)
{
    row->name = slice_trim(rest);
    if (!take_index(&row->name, row) && kind != ROW_FLAT)
        return ROW_BROKEN;
    if (take_cycle_mark(&row->name) && !row->name.length && kind == ROW_PRIMARY)
        return ROW_CYCLE;
    take_place(&row->name, row);
    return row->name.length && !is_digit(row->name.start[0]) ? kind : ROW_BROKEN;
}

/* An index of five digits loses its closing bracket to the column's width. */
static enum gprof_row_kind parse_primary(struct slice line, struct gprof_row *row)
{
    struct slice index;
    if (!slice_take_word(&line, &index) || index.length < 2 || !is_digit(index.start[1]) ||
        !take_percent(&line, &row->percent))
        return ROW_TEXT;
    if (!take_figure(&line, &row->self) || !take_figure(&line, &row->children))
        return ROW_BROKEN;
    take_calls(&line, "+", row);
    return finish_row(line, ROW_PRIMARY, row);
}

static enum gprof_row_kind parse_flat(struct slice line, struct gprof_row *row)
{
    if (take_calls(&line, "+", row) &&
        (!take_figure(&line, &row->self_per_call) || !take_figure(&line, &row->total_per_call)))
        return ROW_BROKEN;
    return finish_row(line, ROW_FLAT, row);
}

/* The members of a cycle, listed under it, may have "calls+recursive". */
static enum gprof_row_kind parse_relative(struct slice line, struct gprof_row *row)
{
    if (!take_calls(&line, "/", row) && !take_calls(&line, "+", row))
        return ROW_BROKEN;
    return finish_row(line, ROW_RELATIVE, row);
}

enum gprof_row_kind row_parse(struct slice line, struct gprof_row *row)
{
    line = slice_trim(line);
    if (slice_starts(line, "---") || slice_starts(line, "\xe2\x80\x94"))
        return ROW_SEPARATOR;
    *row = (struct gprof_row){.calls = CALLS_UNKNOWN};
    if (slice_starts(line, "[") || slice_starts(line, "("))
        return parse_primary(line, row);
    struct slice rest = line;
    if (take_percent(&rest, &row->percent) && take_figure(&rest, &row->cumulative) &&
        take_figure(&rest, &row->self))
        return parse_flat(rest, row);
    if (take_figure(&line, &row->self))
        return take_figure(&line, &row->children) ? parse_relative(line, row) : ROW_BROKEN;
    return parse_relative(line, row) == ROW_RELATIVE ? ROW_RELATIVE : ROW_TEXT;
}
