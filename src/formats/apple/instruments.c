/* The text that Edit > Deep Copy makes of a call tree in Instruments: columns parted by tabs, with
 * one blank before the symbol for each level. */
#include "ncprof/base/number.h"
#include "ncprof/formats/outline.h"
#include "paste.h"

#define SYMBOL_TITLE "Symbol Name"
#define NO_COLUMN SIZE_MAX

struct instruments_metric {
    const char *metric;
    const char *unit;
};

static const struct instruments_metric time_measure = {"cpu", "nanoseconds"};
static const struct instruments_metric cycle_measure = {"cycles", "count"};
static const struct instruments_metric space_measure = {"space", "bytes"};
static const struct instruments_metric plain_measure = {"weight", "count"};

/* A rounded figure. */
struct figure {
    const struct instruments_metric *measure;
    int64_t value;
    int64_t step; /* of its last digit */
};

struct instruments_reader {
    struct builder *builder;
    struct outline outline;
    const struct instruments_metric *measure; /* NULL until the first row */
    size_t self_column;
    size_t count_column;
    size_t symbol_column;
    uint64_t line;
    bool lacks_symbols;
    struct label labels[2]; /* the process and the thread */
    size_t label_count;
    int64_t root_rounding; /* if the first frame of the stack is all self; else -1 */
};

static bool is_header(const struct apple_line *line)
{
    struct slice text = line->text;
    size_t symbol = slice_find(text, SYMBOL_TITLE);
    struct slice after = slice_from(slice_from(text, symbol), strlen(SYMBOL_TITLE));
    slice_take_prefix(&after, "s");
    text = slice_head(text, symbol);
    return symbol != SLICE_NOT_FOUND && (!after.length || after.start[0] == '\t') &&
           (slice_starts(text, "Weight") || slice_starts(text, "Running Time") ||
            slice_starts(text, "Bytes Used") ||
            (slice_ends(text, "\t") && slice_contains(text, "\tSelf")));
}

static bool read_header(struct instruments_reader *reader, struct slice text)
{
    reader->self_column = reader->count_column = NO_COLUMN;
    struct slice title;
    for (size_t column = 0; slice_take_field(&text, '\t', &title); column++) {
        if (slice_starts(title, "Self") && !slice_contains(title, "%") &&
            reader->self_column == NO_COLUMN)
            reader->self_column = column;
        else if (slice_is(title, "Count") && column > 0)
            reader->count_column = column;
        else if (slice_contains(title, SYMBOL_TITLE))
            reader->symbol_column = column;
    }
    if (reader->symbol_column == 0)
        return error_at(reader->builder->error, reader->line,
                        "the tabs of this Deep Copy from Instruments have become blanks, which "
                        "loses its indentation; paste it into an editor that keeps tabs");
    return true;
}

static bool find_unit(struct slice word, struct figure *figure)
{
    static const char *const cycles[] = {"cycle", "Kc", "Mc", "Gc", "Tc"};
    for (unsigned i = 0; i < COUNT_OF(cycles); i++) {
        if (slice_starts(word, cycles[i])) {
            *figure = (struct figure){.measure = &cycle_measure, .step = power_of_ten(3 * i)};
            return true;
        }
    }
    struct unit unit = unit_named(word);
    *figure = (struct figure){.measure = &plain_measure, .step = unit.factor};
    if (unit.family == UNIT_TIME)
        figure->measure = &time_measure;
    else if (unit.family == UNIT_BYTES)
        figure->measure = &space_measure;
    return figure->measure != &plain_measure || !word.length;
}

/* Takes a number whose decimal mark is `point`. The other mark parts thousands. */
static bool take_local_number(struct slice *text, char point, struct decimal *number)
{
    char plain[32];
    size_t length = 0;
    for (; text->length && length < sizeof plain; *text = slice_from(*text, 1)) {
        char c = text->start[0];
        if (c == point)
            plain[length++] = '.';
        else if (is_digit(c))
            plain[length++] = c;
        else if (c != '.' && c != ',')
            break;
    }
    return parse_decimal((struct slice){plain, length}, number);
}

/* `4.93 s  100.0%`, `4273.0ms`, `-`. A number with no unit takes `implied`. */
static bool parse_figure(struct slice cell, char point, struct slice implied, struct figure *figure)
{
    struct slice word = {0};
    struct decimal number = {0};
    cell = slice_trim(cell);
    if (!slice_is(cell, "-") && !take_local_number(&cell, point, &number))
        return false;
    if (!slice_take_word(&cell, &word) || is_digit(word.start[0]) || slice_is(word, "-"))
        word = implied;
    return find_unit(word, figure) && decimal_times(number, figure->step, &figure->value) &&
           decimal_times((struct decimal){1, number.places}, figure->step, &figure->step);
}

/* The percentage always has a fraction, and so shows how the Mac's region writes one. */
static char decimal_point(struct slice weight)
{
    weight = slice_trim_end(weight);
    slice_take_suffix(&weight, "%");
    weight = slice_trim_end(weight);
    return weight.length > 2 && weight.start[weight.length - 2] == ',' ? ',' : '.';
}

static struct slice cell_at(struct slice row, size_t column)
{
    struct slice cell = {0};
    for (size_t i = 0; i <= column; i++)
        if (!slice_take_field(&row, '\t', &cell))
            return (struct slice){0};
    return cell;
}

static void start_metrics(struct instruments_reader *reader,
                          const struct instruments_metric *measure)
{
    struct builder *builder = reader->builder;
    reader->measure = measure;
    builder->recording->default_metric =
        builder_metric(builder, slice_of(measure->metric), slice_of(measure->unit));
    if (reader->count_column != NO_COLUMN)
        builder_metric(builder, SLICE("objects"), SLICE("count"));
    for (uint32_t i = 0; measure == &space_measure && i < builder_metric_count(builder); i++)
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
    return slice_take_last_word(&symbol, &word) && symbol.length && slice_starts(word, "0x") &&
           parse_hex(word, &id);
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
    if (!slice_starts(symbol, "0x") || !parse_hex(symbol, &site.address))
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

static bool read_row(struct instruments_reader *reader, struct slice row)
{
    struct slice weight = cell_at(row, 0);
    struct slice symbol = slice_trim_end(cell_at(row, reader->symbol_column));
    char point = decimal_point(weight);
    struct figure total;
    struct figure self = {0};
    struct figure count = {0};
    if (!parse_figure(weight, point, SLICE(""), &total) ||
        (reader->self_column != NO_COLUMN &&
         !parse_figure(cell_at(row, reader->self_column), point,
                       total.measure == &time_measure ? SLICE("ms") : SLICE(""), &self)) ||
        (reader->count_column != NO_COLUMN &&
         !parse_figure(cell_at(row, reader->count_column), point, SLICE(""), &count)))
        return error_at(reader->builder->error, reader->line, "cannot read the figures in \"%.*s\"",
                        SLICE_EXCERPT(row));
    if (!reader->measure)
        start_metrics(reader, total.measure);
    if (total.measure != reader->measure && total.value != 0)
        return error_at(reader->builder->error, reader->line,
                        "\"%.*s\" is not in the unit of the rows above", SLICE_EXCERPT(weight));
    struct slice name = slice_trim_start(symbol);
    add_row(reader, symbol.length - name.length, name, (int64_t[]){total.value, count.value});
    if (reader->builder->error->failed)
        return false;
    outline_round(&reader->outline, 0, total.step > 1 ? total.step : 0, self.value);
    return check_not_inverted(reader, total, self);
}

static void read_line(struct instruments_reader *reader, struct slice text)
{
    if (is_header(&(struct apple_line){.text = text})) {
        if (reader->measure)
            error_record_at(reader->builder->error, "line", reader->line,
                            "a second call tree starts here; save concatenated copies as separate "
                            "files, and name them all to add them up");
        else
            read_header(reader, text);
    } else if (!reader->symbol_column || !text.length || !is_digit(text.start[0])) {
        if (reader->symbol_column && slice_contains(text, "\t"))
            builder_skip_line(reader->builder, reader->line, "with no weight");
    } else if (!cell_at(text, reader->symbol_column).length) {
        builder_skip_line(reader->builder, reader->line, "with no symbol");
        reader->lacks_symbols = true;
    } else {
        read_row(reader, text);
    }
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
    if (!reader.measure && reader.lacks_symbols)
        error_record(loader->error, "no row of this Deep Copy has a symbol under " SYMBOL_TITLE
                                    "; its tabs may have become blanks");
    if (!reader.measure)
        start_metrics(&reader, &time_measure);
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
