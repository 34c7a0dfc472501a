/* The table that cProfile and pstats print. It has self, total and calls, and no arcs.
 *
 *          214 function calls (207 primitive calls) in 0.250 seconds
 *     ncalls  tottime  percall  cumtime  percall filename:lineno(function)
 *        3/1    0.010    0.003    0.120    0.120 app.py:12(walk)
 *         40    0.050    0.001    0.050    0.001 {built-in method builtins.len}
 */
#include "ncprof/base/date.h"
#include "ncprof/base/number.h"
#include "pstats.h"

/* Rounding to thousandths of a second often leaves a gap of this share of the whole. */
#define NOTABLE_GAP 0.01

#define SECOND_TABLE "this is from the table of another run; save each in a file of its own"

/* The line above the table, or the figures of a row. */
struct table_figures {
    int64_t calls;
    int64_t self;
    int64_t total;
};

struct pstats_row {
    struct table_figures figures;
    struct slice name;
    struct slice file;
    int64_t line;
    bool is_built_in;
};

struct pstats_table {
    struct loader *loader;
    struct table_figures stated; /* zeroed until it is read */
    int64_t calls;               /* of the rows so far */
    bool reduced;                /* to some of the functions, on purpose */
    bool stops_short;
};

static bool take_seconds(struct slice *line, int64_t *nanoseconds)
{
    struct slice word;
    struct decimal seconds;
    return slice_take_word(line, &word) && slice_contains(word, ".") &&
           parse_decimal(word, &seconds) &&
           decimal_times(seconds, NANOSECONDS_PER_SECOND, nanoseconds);
}

/* FILE:LINE(NAME), or {NAME}. Both a file and a name may hold colons and parentheses. */
static bool read_place(struct slice place, struct pstats_row *row)
{
    row->is_built_in = slice_starts(place, "{");
    row->name = slice_from(place, 1);
    if (row->is_built_in && slice_take_suffix(&row->name, "}"))
        return true;
    row->is_built_in = false;
    for (struct slice rest = place; (rest = slice_from(rest, slice_find(rest, ":"))).length;) {
        row->file = slice_head(place, place.length - rest.length);
        row->name = rest = slice_from(rest, 1);
        if (take_integer(&row->name, &row->line) && slice_take_prefix(&row->name, "("))
            return slice_take_suffix(&row->name, ")") && row->name.length;
    }
    return false;
}

/* A function that was never called has no times per call. */
static bool read_row(struct slice line, struct pstats_row *row)
{
    struct table_figures *figures = &row->figures;
    int64_t primitive = 0, per_call;
    *row = (struct pstats_row){0};
    if (!take_integer(&line, &figures->calls) || figures->calls < 0 ||
        (slice_take_prefix(&line, "/") && !take_integer(&line, &primitive)))
        return false;
    figures->calls = MAX(figures->calls, primitive); /* yappi swaps them */
    if (!take_seconds(&line, &figures->self) ||
        (figures->calls && !take_seconds(&line, &per_call)) ||
        !take_seconds(&line, &figures->total))
        return false;
    struct slice rest = line;
    return read_place(slice_trim(take_seconds(&rest, &per_call) ? rest : line), row);
}

static bool read_summary(struct slice line, struct table_figures *stated)
{
    if (!take_integer(&line, &stated->calls) || !slice_take_prefix(&line, " function calls "))
        return false;
    line = slice_from(line, slice_find(line, "in "));
    return slice_take_prefix(&line, "in ") && take_seconds(&line, &stated->total);
}

static bool is_heading(struct slice line)
{
    return slice_take_prefix(&line, "ncalls") && slice_starts(slice_trim_start(line), "tottime") &&
           slice_contains(line, "percall");
}

/* A table may be printed again in another order, so a function's second row adds nothing. */
static void add_row(struct pstats_table *reader, const struct pstats_row *row)
{
    struct builder *builder = reader->loader->builder;
    struct function function = {
        .name = row->is_built_in ? builder_format(builder, "<%.*s>", SLICE_ARGS(row->name))
                                 : builder_string(builder, row->name),
        .file = builder_string(builder, row->file),
        .start_line = line_number(row->line),
    };
    size_t fresh = builder->graph->nodes.count;
    uint32_t node =
        builder_node(builder, pstats_location(builder, function, function.start_line), SIDE_AFTER);
    struct graph_values *values = &builder->graph->values.items[PSTATS_TIME];
    if (node == fresh) {
        builder->graph->nodes.items[node].calls = row->figures.calls;
        values->self.items[node] = row->figures.self;
        values->total.items[node] = row->figures.total;
        builder_add(builder, &reader->calls, row->figures.calls);
    } else if (values->total.items[node] != row->figures.total) {
        loader_fail(reader->loader, SECOND_TABLE);
    }
}

static void read_line(struct pstats_table *reader, struct slice line)
{
    struct loader *loader = reader->loader;
    struct table_figures stated = {0};
    struct pstats_row row;
    if (read_row(line, &row)) {
        add_row(reader, &row);
    } else if (read_summary(line, &stated)) {
        if (reader->stated.calls && !slice_equal(BYTES_OF(stated), BYTES_OF(reader->stated)))
            loader_fail(loader, SECOND_TABLE);
        reader->stated = stated;
    } else if (slice_starts(line, "List reduced from ")) {
        reader->reduced = true;
    } else if (input_lacks_newline(loader->input) && reader->calls && line.length &&
               is_digit(line.start[0])) {
        reader->stops_short = true;
    } else if (reader->calls && !is_heading(line) && !slice_starts(line, "Ordered by: ")) {
        loader_skip_line(loader, line, "outside the table");
    }
}

/* The time of the functions that have no row gets one, so that shares are of the whole run. */
static void cover_gap(struct builder *builder, int64_t whole)
{
    struct graph_values *values = &builder->graph->values.items[PSTATS_TIME];
    int64_t listed = 0;
    for (size_t i = 0; i < values->self.count; i++) {
        builder_add(builder, &listed, (int64_t)magnitude(values->self.items[i]));
        whole = MAX(whole, values->total.items[i]);
    }
    if (whole <= listed || (double)(whole - listed) <= NOTABLE_GAP * (double)whole)
        return;
    uint32_t location = builder_site(builder, &(struct site){.name = SLICE("[not listed]")});
    uint32_t node = builder_node(builder, location, SIDE_AFTER);
    values->self.items[node] = values->total.items[node] = whole - listed;
    builder_note(
        builder,
        "[not listed] is the time of functions that the table leaves out, or rounds to zero");
}

static bool load(struct loader *loader)
{
    struct builder *builder = loader->builder;
    struct pstats_table reader = {.loader = loader};
    pstats_start(builder);
    builder->graph->kind = GRAPH_LIST;
    for (struct slice line; input_line(loader->input, &line);)
        read_line(&reader, slice_trim(line));
    if (!builder->graph->nodes.count)
        return error_set(loader->error, "this table of cProfile's has no rows");
    if (reader.stops_short)
        builder_cut_short(builder, "its last row stops short");
    else if (!reader.reduced && reader.calls < reader.stated.calls)
        builder_cut_short(builder, "its rows have fewer calls than its first line counts");
    cover_gap(builder, reader.stated.total);
    pstats_bound_totals(builder);
    return !loader->error->failed;
}

static enum match probe(struct slice head)
{
    struct pstats_row row;
    for (struct slice line; slice_take_line(&head, &line);) {
        line = slice_trim_start(line);
        if (is_heading(line) || (read_row(line, &row) && row.figures.calls))
            return MATCH_SURE;
    }
    return MATCH_NO;
}

const struct format pstats_table_format = {
    .name = "pstats-table",
    .title = "cProfile's printed table",
    .probe = probe,
    .load = load,
    .meaning = pstats_meaning,
};
