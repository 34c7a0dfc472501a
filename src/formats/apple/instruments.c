/* The text that Edit > Deep Copy makes of a call tree in Instruments: columns parted by tabs, with
 * one blank before the symbol for each level. */
#include "figure.h"
#include "ncprof/formats/locate.h"
#include "ncprof/formats/outline.h"
#include "paste.h"

#define SYMBOL_TITLE "Symbol Name"
#define NO_COLUMN SIZE_MAX
#define MOST_COLUMNS 16
#define OLD_SELF_STEP 1000000 /* old versions give self in whole milliseconds */

struct instruments_reader {
    struct builder *builder;
    struct outline outline;
    const struct instruments_metric *metric; /* NULL until the first row */
    size_t self_column;
    size_t count_column;
    size_t symbol_column;
    uint64_t line;
    uint64_t open_name_line; /* of the last row whose name could go on */
    amount root_tenths;      /* of a percent, less their rounding */
    int64_t self_rounding;
    bool lacks_symbols;
    struct label labels[2]; /* the process and the thread */
    size_t label_count;
    int64_t root_rounding; /* if the first frame of the stack is all self; else -1 */
};

/* The cells that hold something, apart from shares. Padding, and the number of tabs, vary with the
 * version and with the editors that the text has passed through. */
struct instruments_cells {
    struct slice items[MOST_COLUMNS];
    size_t count;
    struct slice share; /* the first, without its sign */
};

static void split_cells(struct slice row, struct instruments_cells *cells)
{
    cells->count = 0;
    cells->share = SLICE("");
    for (struct slice cell; cells->count < MOST_COLUMNS && slice_take_field(&row, '\t', &cell);) {
        struct slice share;
        if (take_share(&cell, &share) && !cells->share.length)
            cells->share = share;
        if (slice_trim(cell).length)
            cells->items[cells->count++] = slice_trim_end(cell);
    }
}

static bool is_header(const struct apple_line *line)
{
    struct slice text = line->text;
    size_t symbol = slice_find(text, SYMBOL_TITLE);
    struct slice after = slice_from(slice_from(text, symbol), strlen(SYMBOL_TITLE));
    slice_take_prefix(&after, "s");
    while (slice_take_prefix(&after, " "))
        continue;
    text = slice_head(text, symbol);
    return symbol != SLICE_NOT_FOUND && (!after.length || after.start[0] == '\t') &&
           (slice_starts(text, "Weight") || slice_starts(text, "Running Time") ||
            slice_starts(text, "Bytes Used") ||
            (slice_contains(text, "\t") && slice_contains(text, "Self")));
}

static bool read_header(struct instruments_reader *reader, struct slice text)
{
    reader->self_column = reader->count_column = NO_COLUMN;
    reader->self_rounding = slice_starts(text, "Running Time") ? OLD_SELF_STEP : 0;
    reader->symbol_column = 0;
    size_t column = 0;
    for (struct slice title; slice_take_field(&text, '\t', &title);) {
        title = slice_trim(title);
        if (!title.length || (column > 0 && slice_contains(title, "%")))
            continue;
        if (slice_starts(title, "Self") && reader->self_column == NO_COLUMN)
            reader->self_column = column;
        else if (slice_is(title, "Count") && column > 0)
            reader->count_column = column;
        else if (slice_contains(title, SYMBOL_TITLE))
            reader->symbol_column = column;
        column++;
    }
    if (reader->symbol_column == 0)
        return error_at(reader->builder->error, reader->line,
                        "the tabs of this Deep Copy from Instruments have become blanks, which "
                        "loses its indentation; paste it into an editor that keeps tabs");
    return true;
}

static void start_metrics(struct instruments_reader *reader,
                          const struct instruments_metric *metric)
{
    struct builder *builder = reader->builder;
    reader->metric = metric;
    builder->recording->default_metric =
        builder_metric(builder, slice_of(metric->name), slice_of(metric->unit));
    if (reader->count_column != NO_COLUMN)
        builder_metric(builder, SLICE("objects"), SLICE("count"));
    for (uint32_t i = 0; metric == &instruments_space && i < builder_metric_count(builder); i++)
        builder_metric_at(builder, i)->subject = SUBJECT_UNKNOWN; /* freed since, or not */
    outline_start(&reader->outline, builder, builder_metric_count(builder));
}

/* `name (40414)`. */
static bool is_process(struct slice symbol)
{
    struct slice word;
    int64_t pid = 0;
    return slice_take_last_word(&symbol, &word) && symbol.length && slice_take_prefix(&word, "(") &&
           slice_take_suffix(&word, ")") && parse_integer(word, &pid);
}

/* `Main Thread  0x1a2b`, perhaps before `(name, pid: 40414)`. */
static bool is_thread(struct slice symbol)
{
    struct slice word;
    uint64_t id = 0;
    if (slice_contains(symbol, ", pid: "))
        symbol = slice_head(symbol, slice_find_last(symbol, " ("));
    return slice_take_last_word(&symbol, &word) && symbol.length && parse_address_name(word, &id);
}

/* The rows above the first frame can be a process and a thread, which become labels. */
static void add_row(struct instruments_reader *reader, size_t depth, struct slice symbol,
                    const int64_t *totals)
{
    struct builder *builder = reader->builder;
    size_t above = outline_close(&reader->outline, depth);
    reader->label_count = MIN(reader->label_count, above);
    const char *key = NULL;
    if (above == 0 && is_process(symbol))
        key = LABEL_PROCESS;
    else if (above == reader->label_count && above < COUNT_OF(reader->labels) && is_thread(symbol))
        key = LABEL_THREAD;
    if (key) {
        reader->labels[reader->label_count++] = builder_text_label(builder, key, symbol);
        outline_add(&reader->outline, depth, OUTLINE_NO_FRAME, totals);
        outline_label(&reader->outline,
                      builder_labels(builder, reader->labels, reader->label_count));
        return;
    }
    struct site site = {0};
    if (!parse_address_name(symbol, &site.address))
        site.name = symbol;
    outline_add(&reader->outline, depth, builder_site(builder, &site), totals);
}

/* An inverted tree gives itself away by a first frame that is all self and still has children. */
static bool check_not_inverted(struct instruments_reader *reader, struct figure total,
                               struct figure self)
{
    size_t frames = reader->outline.tree.calls.count;
    if (frames <= 1) {
        bool all_self = frames == 1 && self.value == total.value;
        reader->root_rounding = all_self ? total.step : -1;
    } else if (reader->root_rounding >= 0 && total.value > reader->root_rounding) {
        return error_at(reader->builder->error, reader->line,
                        "this call tree is inverted; in Instruments, turn off Invert Call Tree and "
                        "copy it again");
    }
    return true;
}

/* Rows that are indented as Instruments wrote them never exceed their parent, or 100% at the top.
 */
static bool check_indentation(struct instruments_reader *reader, struct slice share, char point)
{
    int64_t tenths = 0;
    if (reader->outline.rows.count == 1 && parse_share(share, point, &tenths))
        reader->root_tenths += (amount)tenths - 1;
    if (reader->root_tenths <= 1000 &&
        outline_last_row_fits(&reader->outline, reader->self_rounding))
        return true;
    return error_at(
        reader->builder->error, reader->line,
        "this row is more than the rows above have left, so the blanks before the "
        "symbols were changed, or Top Functions was on; copy the plain call tree again, "
        "into an editor that keeps blanks");
}

/* A column that the copy lacks has 0. */
static bool parse_cell(const struct instruments_cells *cells, size_t column, char point,
                       struct slice implied, struct figure *figure)
{
    return column >= cells->count || parse_figure(cells->items[column], point, implied, figure);
}

/* `cells` are those before the symbol. */
static bool read_row(struct instruments_reader *reader, const struct instruments_cells *cells,
                     struct slice symbol, struct slice row)
{
    struct slice weight = cells->items[0];
    char point = decimal_point(cells->share, weight);
    struct figure total;
    struct figure self = {0};
    struct figure count = {0};
    if (!parse_figure(weight, point, SLICE(""), &total) ||
        !parse_cell(cells, reader->self_column, point,
                    total.metric == &instruments_time ? SLICE("ms") : SLICE(""), &self) ||
        !parse_cell(cells, reader->count_column, point, SLICE(""), &count))
        return error_at(reader->builder->error, reader->line, "cannot read the figures in \"%.*s\"",
                        SLICE_EXCERPT(row));
    if (!reader->metric)
        start_metrics(reader, total.metric);
    if (total.metric != reader->metric && total.value != 0)
        return error_at(reader->builder->error, reader->line,
                        "\"%.*s\" is not in the unit of the rows above", SLICE_EXCERPT(weight));
    struct slice name = slice_trim_start(symbol);
    add_row(reader, symbol.length - name.length, name, (int64_t[]){total.value, count.value});
    if (reader->builder->error->failed)
        return false;
    outline_round(&reader->outline, 0, total.step > 1 ? total.step : 0, self.value);
    return check_not_inverted(reader, total, self) &&
           check_indentation(reader, cells->share, point);
}

/* Empty if the row ends before its symbol. Takes it, and what follows it, from the cells. */
static struct slice take_symbol(const struct instruments_reader *reader,
                                struct instruments_cells *cells)
{
    if (cells->count < 2)
        return SLICE("");
    cells->count = MIN(reader->symbol_column, cells->count - 1);
    struct slice symbol = cells->items[cells->count];
    bool is_figure = cells->count < reader->symbol_column &&
                     (is_digit(slice_trim(symbol).start[0]) || slice_is(symbol, "-")) &&
                     !slice_starts(slice_trim(symbol), "0x");
    return is_figure ? SLICE("") : symbol;
}

static void read_line(struct instruments_reader *reader, struct slice text)
{
    struct instruments_cells cells;
    if (is_header(&(struct apple_line){.text = text})) {
        if (reader->metric)
            builder_note(reader->builder, "the file holds several call trees, which are added up");
        outline_close(&reader->outline, 0);
        reader->root_tenths = 0;
        read_header(reader, text);
        return;
    }
    if (!reader->symbol_column || !text.length || !is_digit(text.start[0])) {
        if (reader->symbol_column && slice_contains(text, "\t"))
            builder_skip_line(reader->builder, reader->line, "with no weight");
        return;
    }
    split_cells(text, &cells);
    struct slice symbol = take_symbol(reader, &cells);
    if (symbol.length) {
        read_row(reader, &cells, symbol, text);
        if (!slice_ends(symbol, ")") && !slice_ends(symbol, "]"))
            reader->open_name_line = reader->line;
    } else {
        builder_skip_line(reader->builder, reader->line, "with no symbol");
        reader->lacks_symbols = true;
    }
}

/* A copy that lacks its last rows may lack the end of its last name too. */
static void check_end(struct instruments_reader *reader, bool lacks_newline)
{
    if (reader->self_column == NO_COLUMN ||
        !outline_lacks_rows(&reader->outline, SIZE_MAX, reader->self_rounding))
        return;
    builder_cut_short(reader->builder,
                      "the weights of its last rows include rows that do not follow");
    if (lacks_newline && reader->open_name_line == reader->line)
        outline_move_frame(&reader->outline, OUTLINE_NO_FRAME);
}

static bool load_instruments(struct loader *loader)
{
    struct instruments_reader reader = {.builder = loader->builder, .count_column = NO_COLUMN};
    for (struct slice text; input_line(loader->input, &text);) {
        reader.line = input_line_number(loader->input);
        read_line(&reader, slice_trim(text));
    }
    if (!reader.symbol_column)
        error_record(loader->error, "no line heads the columns of a Deep Copy from Instruments");
    if (!reader.metric && reader.lacks_symbols)
        error_record(loader->error, "no row of this Deep Copy has a symbol under " SYMBOL_TITLE
                                    "; its tabs may have become blanks");
    if (!reader.metric)
        start_metrics(&reader, &instruments_time);
    check_end(&reader, input_lacks_newline(loader->input));
    outline_finish(&reader.outline);
    return !loader->error->failed;
}

static enum match probe_instruments(struct slice head)
{
    return paste_has_line(head, SYMBOL_TITLE, is_header) ? MATCH_SURE : MATCH_NO;
}

const struct format instruments_format = {
    .name = "instruments",
    .title = "Instruments Deep Copy",
    .probe = probe_instruments,
    .load = load_instruments,
    .meaning = "This is a call tree copied from Instruments. Its time and cycles come from samples "
               "of running threads, and its space from every allocation that was recorded. "
               "Instruments rounds each row, so totals can differ from its own in the last digit.",
};
