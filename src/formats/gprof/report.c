/* The text that gprof prints: a flat table, a call graph, or both in either order. */
#include "report.h"

#include <math.h>

#include "metrics.h"
#include "ncprof/base/limits.h"
#include "ncprof/formats/format.h"
#include "ncprof/formats/locate.h"
#include "ncprof/io/clean.h"
#include "row.h"

#define MOST_PIECES 64         /* of a wrapped row */
#define LEAST_WHOLE_PERCENT 99 /* the sum of the rounded column in a whole table */
#define SUM_ROUNDING 0.021     /* seconds by which two rounded figures may miss their rounded sum */

enum entry_part {
    ABOVE_PRIMARY,
    BELOW_PRIMARY,
    BELOW_CYCLE
};

struct gprof_reader {
    struct builder *builder;
    struct gprof_report report;
    struct interner names; /* numbers the functions */

    /* From the headings. */
    struct slice dimension;
    struct decimal period;
    int64_t scale;         /* of the columns of self */
    double per_call_scale; /* 0 if unknown */
    int64_t factor;        /* 0 until the first row has made the metric */

    enum entry_part part;
    size_t first_caller; /* in report.arcs */
    uint32_t primary;
    bool has_flat_rows;
    enum gprof_row_kind last_kind;
    int64_t last_entry;    /* by index, which is the order of printing */
    int64_t last_promised; /* the highest index that is said to have an entry */

    /* A row whose end may be on the next line, where mail has wrapped it. */
    struct text held;
    size_t held_pieces;
    uint64_t line; /* where the row starts */
};

static double as_double(struct decimal figure)
{
    return (double)figure.digits / (double)power_of_ten(figure.places);
}

/* 1000 for K, 0.001 for m; 0 if the letter is no prefix. */
static double prefix_scale(char letter)
{
    static const char prefixes[] = "afpnum KMGT";
    const char *found = letter ? strchr(prefixes, letter) : NULL;
    return found ? pow(1000, (double)(found - strchr(prefixes, ' '))) : 0;
}

/* "ms/call", in any language; "(K)" under a column of cycles, as Xtensa's gprof has it. */
static void read_heading_word(struct gprof_reader *reader, struct slice word, bool first)
{
    if (slice_starts(word, "s/"))
        reader->per_call_scale = 1;
    else if (slice_starts(slice_from(word, 1), "s/"))
        reader->per_call_scale = prefix_scale(word.start[0]);
    if (word.length != 3 || word.start[0] != '(' || word.start[2] != ')' ||
        prefix_scale(word.start[1]) < 1)
        return;
    reader->per_call_scale = prefix_scale(word.start[1]);
    if (first)
        reader->scale = (int64_t)reader->per_call_scale;
    reader->dimension = SLICE("cycles");
}

/* "Each sample counts as 0.01 seconds." Translations keep the number and the unit together. */
static void read_period(struct gprof_reader *reader, struct slice line)
{
    bool english = slice_contains(line, "Each sample counts as");
    size_t numbers = 0;
    struct decimal period = {0};
    struct slice unit = {0};
    for (struct slice word; slice_take_word(&line, &word);)
        if (parse_decimal(word, &period) && !numbers++)
            unit = slice_trim(line);
    slice_take_suffix(&unit, ".");
    if (numbers != 1 || !unit.length || !(english || slice_starts(unit, "seconds")) ||
        (!english && as_double(period) >= 1))
        return;
    reader->period = period;
    reader->dimension = english
                            ? builder_text(reader->builder, builder_string(reader->builder, unit))
                            : SLICE("seconds");
}

static void read_heading(struct gprof_reader *reader, struct slice line)
{
    if (!reader->factor)
        read_period(reader, line);
    /* The explanations speak of "ms/call" whatever the unit is, but once to a line. */
    bool has_units = slice_find(line, "s/") != slice_find_last(line, "s/") ||
                     slice_starts(slice_trim_start(line), "(");
    struct slice word;
    for (bool first = true; has_units && slice_take_word(&line, &word); first = false)
        read_heading_word(reader, word, first);
    if (!reader->factor && slice_contains(line, "cycles") && slice_contains(line, "/call")) {
        reader->dimension = SLICE("cycles");
        reader->per_call_scale = 1;
    }
}

static int64_t value_of(struct gprof_reader *reader, amount figure)
{
    int64_t value = 0;
    if (!round_to_integer(figure * (amount)reader->factor, &value))
        error_record_at(reader->builder->error, "line", reader->line,
                        "a figure does not fit in 64 bits");
    return value;
}

static int64_t column_value(struct gprof_reader *reader, struct decimal figure)
{
    return value_of(reader, (amount)figure.digits * (amount)reader->scale /
                                (amount)power_of_ten(figure.places));
}

static uint32_t function_of(struct gprof_reader *reader, const struct gprof_row *row)
{
    struct builder *builder = reader->builder;
    if (!reader->factor)
        reader->factor = gprof_sampled_metric(builder, reader->dimension);
    reader->report.by_line |= row->by_line;
    uint32_t index = interner_add(&reader->names, row->name);
    if (index < reader->report.functions.count)
        return index;
    struct function function = {.name = builder_string(builder, row->name),
                                .file = builder_string(builder, row->file),
                                .start_line = row->by_line ? 0 : line_number(row->line)};
    struct gprof_figures none = {.calls = CALLS_UNKNOWN};
    VEC_PUSH(&reader->report.functions,
             (struct report_function){.location = locate_function(builder, 0, 0, function, 0),
                                      .flat = none,
                                      .entry = none,
                                      .as_callee = none});
    return index;
}

static void add_figures(struct gprof_reader *reader, struct gprof_figures *figures,
                        const struct gprof_row *row, int64_t children)
{
    struct builder *builder = reader->builder;
    figures->present = true;
    builder_add(builder, &figures->self, column_value(reader, row->self));
    builder_add(builder, &figures->children, children);
    builder_add_calls(builder, &figures->calls, row->calls);
}

static void refuse_second_report(struct gprof_reader *reader)
{
    error_record_at(reader->builder->error, "line", reader->line,
                    "this belongs to a second report; save concatenated reports as separate "
                    "files, and name them all to add them up");
}

/* Only in a table's first row is the running sum the row's own time, unless there is no time. */
static bool starts_second_table(const struct gprof_reader *reader, const struct gprof_row *row,
                                uint32_t function)
{
    return reader->has_flat_rows && reader->last_kind == ROW_TEXT &&
           row->cumulative.digits == row->self.digits &&
           (row->self.digits || reader->report.functions.items[function].flat.present);
}

static void read_flat(struct gprof_reader *reader, const struct gprof_row *row)
{
    uint32_t function = function_of(reader, row);
    if (starts_second_table(reader, row, function))
        refuse_second_report(reader);
    reader->has_flat_rows = true;
    double per_call = as_double(row->total_per_call) - as_double(row->self_per_call);
    double children = MAX(per_call, 0) * reader->per_call_scale * (double)MAX(row->calls, 0);
    add_figures(reader, &reader->report.functions.items[function].flat, row,
                value_of(reader, children));
    reader->report.flat_percent += as_double(row->percent);
    reader->report.functions.items[function].percent += as_double(row->percent);
    if (reader->period.digits &&
        as_double(reader->period) * (double)power_of_ten(row->self.places) <
            0.999 * (double)reader->scale)
        reader->report.flat_time = column_value(reader, row->cumulative);
    reader->report.has_totals |= reader->per_call_scale > 0 && row->calls > 0 && !row->by_line;
}

static void read_primary(struct gprof_reader *reader, const struct gprof_row *row)
{
    struct gprof_report *report = &reader->report;
    reader->primary = function_of(reader, row);
    struct report_function *function = &report->functions.items[reader->primary];
    add_figures(reader, &function->entry, row, column_value(reader, row->children));
    builder_add(reader->builder, &function->recursive_calls, row->other_calls);
    uint32_t fresh = (uint32_t)report->entries.count;
    if (id_map_add(&report->entries, (uint64_t)row->index, fresh) != fresh)
        refuse_second_report(reader);
    for (size_t i = reader->first_caller; i < report->arcs.count; i++)
        report->arcs.items[i].callee = reader->primary;
}

static void read_relative(struct gprof_reader *reader, const struct gprof_row *row)
{
    uint32_t other = function_of(reader, row);
    bool below = reader->part == BELOW_PRIMARY;
    struct report_arc arc = {.caller = below ? reader->primary : other,
                             .callee = other,
                             .callee_index = row->index,
                             .from_callers_entry = below,
                             .self = column_value(reader, row->self),
                             .children = column_value(reader, row->children),
                             .calls = row->calls,
                             .callee_calls = row->other_calls};
    if (builder_within(reader->builder, reader->report.arcs.count, LIMIT_ITEMS, "arcs"))
        VEC_PUSH(&reader->report.arcs, arc);
}

static void end_entry(struct gprof_reader *reader)
{
    struct gprof_report *report = &reader->report;
    if (reader->part == ABOVE_PRIMARY) {
        for (; report->arcs.count > reader->first_caller; report->arcs.count--)
            builder_skip_line(reader->builder, reader->line, "of an entry that is cut short");
    }
    reader->part = ABOVE_PRIMARY;
    reader->first_caller = report->arcs.count;
}

static void start_entry(struct gprof_reader *reader, enum gprof_row_kind kind,
                        const struct gprof_row *row)
{
    if (reader->part != ABOVE_PRIMARY)
        error_record_at(reader->builder->error, "line", reader->line,
                        "no line of dashes parts this entry from the one before, so its callers "
                        "cannot be told from that one's callees");
    if (kind == ROW_PRIMARY)
        read_primary(reader, row);
    else /* the members' own entries repeat all of it */
        reader->report.arcs.count = reader->first_caller;
    reader->part = kind == ROW_PRIMARY ? BELOW_PRIMARY : BELOW_CYCLE;
}

static void read_row(struct gprof_reader *reader, struct slice line, enum gprof_row_kind kind,
                     const struct gprof_row *row)
{
    if (kind == ROW_TEXT)
        read_heading(reader, line);
    else if (kind == ROW_BROKEN)
        builder_skip_line(reader->builder, reader->line,
                          "with figures in no form that gprof prints");
    else if (kind == ROW_SEPARATOR)
        end_entry(reader);
    else if (kind == ROW_FLAT)
        read_flat(reader, row);
    else if (kind != ROW_RELATIVE)
        start_entry(reader, kind, row);
    else if (reader->part != BELOW_CYCLE)
        read_relative(reader, row);
    if (kind == ROW_PRIMARY || kind == ROW_CYCLE)
        reader->last_entry = MAX(reader->last_entry, row->index);
    if (kind == ROW_RELATIVE && row->has_entry)
        reader->last_promised = MAX(reader->last_promised, row->index);
    reader->last_kind = kind;
}

static bool is_unfinished(enum gprof_row_kind kind, const struct gprof_row *row)
{
    if (kind != ROW_FLAT)
        return kind == ROW_BROKEN;
    ptrdiff_t open = 0;
    for (size_t i = 0; i < row->name.length; i++)
        open += (row->name.start[i] == '(') - (row->name.start[i] == ')');
    return open > 0;
}

/* Reads the held row if it is whole now, or if no more of it is to come. */
static void release_row(struct gprof_reader *reader, bool has_ended)
{
    if (!reader->held_pieces)
        return;
    struct gprof_row row;
    enum gprof_row_kind kind = row_parse(text_slice(&reader->held), &row);
    if (!has_ended && reader->held_pieces < MOST_PIECES && is_unfinished(kind, &row))
        return;
    if (reader->held_pieces > 1)
        builder_note(reader->builder, "some rows are wrapped, and were joined again");
    read_row(reader, text_slice(&reader->held), kind, &row);
    text_clear(&reader->held);
    reader->held_pieces = 0;
}

static void read_line(struct gprof_reader *reader, struct slice line, uint64_t number)
{
    struct gprof_row row;
    line = slice_trim(line);
    enum gprof_row_kind kind = row_parse(line, &row);
    if (reader->held_pieces && kind == ROW_TEXT && line.length && !is_fence(line) &&
        !slice_starts(line, "...")) {
        text_add_char(&reader->held, ' ');
        text_add(&reader->held, line);
        reader->held_pieces++;
        release_row(reader, false);
        return;
    }
    release_row(reader, true);
    reader->line = number;
    reader->held_pieces = is_unfinished(kind, &row);
    if (reader->held_pieces)
        text_add(&reader->held, line);
    else if (line.length)
        read_row(reader, line, kind, &row);
}

static bool lacks_rows(double percent)
{
    return percent > 0 && percent < LEAST_WHOLE_PERCENT;
}

/* A name may stop anywhere, so in a table that lacks rows, a row with no newline cannot be trusted.
 */
static bool is_half_row(const struct gprof_reader *reader, struct slice line)
{
    struct gprof_row row;
    enum gprof_row_kind kind = row_parse(line, &row);
    if (kind == ROW_FLAT && lacks_rows(reader->report.flat_percent + as_double(row.percent)))
        return reader->has_flat_rows;
    return is_unfinished(kind, &row);
}

static void read_lines(struct gprof_reader *reader, struct input *input)
{
    bool half = false;
    for (struct slice line; !half && input_line(input, &line);) {
        half = input_lacks_newline(input) && is_half_row(reader, line);
        if (!half)
            read_line(reader, line, input_line_number(input));
    }
    release_row(reader, true);
    if (half)
        builder_cut_short(reader->builder, "its last row stops short");
    else if (reader->last_kind == ROW_FLAT && lacks_rows(reader->report.flat_percent))
        builder_cut_short(reader->builder, "its table ends before the percentages reach 100");
    else if (reader->part != ABOVE_PRIMARY || reader->report.arcs.count > reader->first_caller)
        builder_cut_short(reader->builder, "its call graph ends inside an entry");
    else if (reader->last_kind == ROW_SEPARATOR && !reader->report.by_line &&
             reader->last_promised > reader->last_entry)
        builder_cut_short(reader->builder, "its call graph refers to entries past its last");
    end_entry(reader);
}

static bool load(struct loader *loader)
{
    struct gprof_reader reader = {
        .builder = loader->builder, .dimension = SLICE("seconds"), .scale = 1};
    read_lines(&reader, loader->input);
    if (!reader.report.functions.count)
        error_record(loader->error, "this gprof report lists no functions: no time accumulated and "
                                    "no calls were counted, or gprof was given the wrong program");
    if (!loader->error->failed)
        report_build_graph(&reader.report, loader->builder);
    if (!loader->error->failed)
        gprof_finish(loader->builder, value_of(&reader, as_double(reader.period)));
    VEC_FREE(&reader.report.functions);
    VEC_FREE(&reader.report.arcs);
    id_map_free(&reader.report.entries);
    interner_free(&reader.names);
    text_free(&reader.held);
    return !loader->error->failed;
}

/* Other tools print tables of numbers too, but in gprof's the second column sums the third. */
static enum match probe(struct slice head)
{
    enum match match = MATCH_NO;
    double sum = 0;
    for (struct slice line; match != MATCH_SURE && slice_take_line(&head, &line);) {
        struct gprof_row row;
        enum gprof_row_kind kind = line.length ? row_parse(line, &row) : ROW_TEXT;
        if (kind == ROW_PRIMARY || kind == ROW_CYCLE ||
            (kind == ROW_TEXT && slice_starts(slice_trim_start(line), "Each sample counts as ")))
            match = MATCH_SURE;
        if (kind != ROW_FLAT)
            continue;
        if (fabs(sum + as_double(row.self) - as_double(row.cumulative)) < SUM_ROUNDING)
            match = match == MATCH_NO && row.calls == CALLS_UNKNOWN ? MATCH_POSSIBLE : MATCH_SURE;
        sum = as_double(row.cumulative);
    }
    return match;
}

const struct format gprof_format = {
    .name = "gprof",
    .title = "gprof reports",
    .probe = probe,
    .load = load,
    .meaning = gprof_meaning,
};
