#include "printer.h"

#include "ncprof/analysis/match.h"
#include "ncprof/base/parallel.h"
#include "ncprof/base/printable.h"
#include "ncprof/present/facts.h"
#include "ncprof/present/fit.h"
#include "ncprof/symbols/distinct.h"

#define BATCH_ROWS ((size_t)512)
#define ROUND_BATCHES 16
#define LEAST_NAME_ROOM 16

/* Rows are written a round at a time, each batch into a text of its own. */
struct round {
    const struct printer *printer;
    row_printer *print_row;
    const void *table;
    size_t first;
    struct text batches[ROUND_BATCHES];
};

/* The first pass finds the rows that would look alike, and the second tells them apart. */
static void shorten_names(struct printer *printer)
{
    const struct groups *groups = &printer->view->groups;
    struct distinct_names distinct = {0};
    struct text *name = &printer->scratch;
    struct slice *fulls = allocate(groups->list.count, sizeof *fulls);
    printer->short_names = allocate(groups->list.count, sizeof *printer->short_names);
    for (uint32_t group = 0; group < groups->list.count; group++) {
        text_clear(name);
        group_name(groups, group, NAMES_FULL, name);
        fulls[group] = arena_copy(&printer->name_arena, text_slice(name));
        text_clear(name);
        group_name(groups, group, NAMES_SHORT, name);
        printer->short_names[group] = arena_copy(&printer->name_arena, text_slice(name));
        name_distinguish(&distinct, fulls[group], name);
    }
    for (uint32_t group = 0; group < groups->list.count; group++) {
        text_clear(name);
        text_add(name, printer->short_names[group]);
        if (name_distinguish(&distinct, fulls[group], name))
            printer->short_names[group] = arena_copy(&printer->name_arena, text_slice(name));
    }
    distinct_names_free(&distinct);
    free(fulls);
}

void printer_start(struct printer *printer, struct view *view, const struct settings *settings,
                   struct output *output)
{
    *printer = (struct printer){.view = view,
                                .settings = settings,
                                .output = output,
                                .out = &output->buffer,
                                .error = output->error,
                                .form = settings->tsv ? &tsv_form : &text_form};
    printer->figures =
        (struct figures){.view = view, .denominator = view_denominator(view, view->shared)};
    if (printer->form->for_people && settings->names == UNCHOSEN)
        printer->line_width = output_columns(output);
    if (settings->names == NAMES_SHORT)
        shorten_names(printer);
    struct summary summary;
    if (settings->relative && summary_build(&summary, view))
        printer->figures.denominator = view_denominator(view, summary.left);
}

bool printer_finish(struct printer *printer)
{
    text_free(&printer->scratch);
    free(printer->names);
    free(printer->short_names);
    arena_free(&printer->name_arena);
    return !printer->error->failed;
}

bool report_print(struct view *view, const struct settings *settings, struct output *output)
{
    struct printer printer;
    printer_start(&printer, view, settings, output);
    if (settings->report->needs_callers && why_no_callers(view->profile))
        error_record(printer.error, "%s", why_no_callers(view->profile));
    else if (!settings->report->print(&printer))
        error_record(printer.error, "cancelled");
    return printer_finish(&printer);
}

bool printer_flat(struct printer *printer, struct flat *flat)
{
    bool done = flat_build(flat, printer->view);
    if (!settings_drop_rows(printer->settings))
        return done;
    size_t kept = 0;
    for (size_t i = 0; i < flat->rows.count; i++)
        if (!settings_drop_row(printer->settings, printer->view, &flat->rows.items[i]))
            flat->rows.items[kept++] = flat->rows.items[i];
    flat->rows.count = kept;
    return done;
}

void printer_choose(struct printer *printer, struct certainty certainty, enum sort_key usual_sort,
                    const enum column *columns)
{
    struct figures *figures = &printer->figures;
    figures->certainty = certainty;
    figures->sort =
        printer->settings->sort == UNCHOSEN ? usual_sort : (enum sort_key)printer->settings->sort;
    for (printer->column_count = 0; *columns != COLUMN_COUNT; columns++)
        if (printer->form->shows(figures, *columns))
            printer->columns[printer->column_count++] = *columns;
}

void printer_choose_weights(struct printer *printer)
{
    static const enum column columns[] = {COLUMN_TOTAL,        COLUMN_TOTAL_SHARE,
                                          COLUMN_TOTAL_BEFORE, COLUMN_TOTAL_AFTER,
                                          COLUMN_CHANGE,       COLUMN_COUNT};
    struct certainty certainty = certainty_of_samples(printer->view);
    certainty.total_unknown = false;
    printer_choose(printer, certainty, SORT_TOTAL, columns);
    printer->figures.sort = SORT_TOTAL;
}

bool print_head(struct printer *printer, const struct headings *headings)
{
    printer->form->head(printer, headings);
    return print_line_end(printer);
}

void print_remark(struct printer *printer, const char *format, ...)
{
    if (!printer->form->for_people)
        return;
    struct text remark = {0};
    TEXT_FORMAT_REST(&remark, format);
    text_add_printable(printer->out, text_slice(&remark), printer->settings->ascii);
    text_add_char(printer->out, '\n');
    text_free(&remark);
}

void print_break(struct printer *printer)
{
    if (printer->form->for_people)
        print_line_end(printer);
}

size_t print_separator(struct printer *printer)
{
    if (printer->line_started)
        text_add(printer->out, printer->form->separator);
    printer->line_started = true;
    return printer->out->length;
}

void print_figures(struct printer *printer, const struct row *row)
{
    printer->form->figures(printer, row);
}

void printer_guard(struct printer *printer, size_t start)
{
    if (printer->form->guard)
        printer->form->guard(printer->out, start);
}

void print_text(struct printer *printer, struct slice raw)
{
    size_t start = print_separator(printer);
    text_add_printable(printer->out, raw, printer->settings->ascii);
    printer_guard(printer, start);
}

void print_field(struct printer *printer, struct slice raw)
{
    if (!printer->form->for_people)
        print_text(printer, raw);
}

void print_aside(struct printer *printer, struct slice raw)
{
    if (printer->form->for_people)
        print_text(printer, raw);
}

struct slice printer_raw_name(struct printer *printer, uint32_t group)
{
    if (printer->short_names)
        return printer->short_names[group];
    int style = printer->settings->names;
    text_clear(&printer->scratch);
    group_name(&printer->view->groups, group,
               style == UNCHOSEN ? NAMES_FULL : (enum name_style)style, &printer->scratch);
    return text_slice(&printer->scratch);
}

static size_t line_length(const struct printer *printer)
{
    struct slice written = text_slice(printer->out);
    size_t start = written.length;
    while (start && written.start[start - 1] != '\n')
        start--;
    return printable_width(slice_from(written, start));
}

/* A name has a few columns even where the figures have taken them all. */
static void add_fitted_name(struct printer *printer, uint32_t group)
{
    size_t used = line_length(printer);
    size_t columns = MAX(printer->line_width, used + LEAST_NAME_ROOM) - used;
    fit_group_name(&printer->view->groups, group,
                   (struct name_room){columns, NAMES_FULL, printer->settings->ascii}, printer->out);
}

void print_name(struct printer *printer, uint32_t group)
{
    if (printer->line_width)
        add_fitted_name(printer, group);
    else
        text_add(printer->out, printer_name(printer, group));
}

/* On a terminal the name comes first, and its module follows if there is room. */
void print_name_and_module(struct printer *printer, uint32_t group)
{
    const struct groups *groups = &printer->view->groups;
    struct slice module = group_module(groups, group);
    if (printer->line_width) {
        print_separator(printer);
        add_fitted_name(printer, group);
    } else {
        print_text(printer, printer_raw_name(printer, group));
    }
    print_field(printer, module);
    if (module.length && modules_are_telling(printer->view) &&
        !group_is_unsymbolized(groups, group)) {
        text_clear(&printer->scratch);
        text_add_char(&printer->scratch, '(');
        text_add(&printer->scratch, module);
        text_add_char(&printer->scratch, ')');
        size_t end = printer->out->length;
        print_aside(printer, text_slice(&printer->scratch));
        if (printer->line_width && line_length(printer) > printer->line_width)
            printer->out->length = end;
    }
}

struct slice printer_name(struct printer *printer, uint32_t group)
{
    if (!printer->names)
        printer->names = allocate(printer->view->groups.list.count, sizeof *printer->names);
    if (!printer->names[group].start) {
        struct text name = {0};
        text_add_printable(&name, printer_raw_name(printer, group), printer->settings->ascii);
        printer->names[group] = arena_copy(&printer->name_arena, text_slice(&name));
        text_free(&name);
    }
    return printer->names[group];
}

bool print_line_end(struct printer *printer)
{
    struct text *out = printer->out;
    while (printer->form->for_people && printer->line_started && out->length &&
           out->bytes[out->length - 1] == ' ')
        out->length--;
    text_add_char(out, '\n');
    printer->line_started = false;
    return output_drain(printer->output);
}

static void print_batch(void *context, size_t worker, size_t begin, size_t end)
{
    (void)worker;
    struct round *round = context;
    struct output output;
    output_collect(&output, round->printer->error);
    output.buffer = round->batches[begin / BATCH_ROWS];
    struct printer printer = *round->printer;
    printer.output = &output;
    printer.out = &output.buffer;
    printer.scratch = (struct text){0};
    for (size_t row = begin; row < end; row++)
        round->print_row(&printer, round->table, round->first + row);
    round->batches[begin / BATCH_ROWS] = output.buffer;
    text_free(&printer.scratch);
}

bool print_rows(struct printer *printer, size_t count, row_printer *print_row, const void *table)
{
    struct round round = {.printer = printer, .print_row = print_row, .table = table};
    for (; round.first < count && !printer->error->failed;
         round.first += ROUND_BATCHES * BATCH_ROWS) {
        parallel_run(
            &(struct parallel_loop){.count = MIN(count - round.first, ROUND_BATCHES * BATCH_ROWS),
                                    .batch = BATCH_ROWS,
                                    .body = print_batch,
                                    .context = &round});
        for (size_t i = 0; i < ROUND_BATCHES; i++) {
            text_add(printer->out, text_slice(&round.batches[i]));
            text_clear(&round.batches[i]);
            output_drain(printer->output);
        }
    }
    for (size_t i = 0; i < ROUND_BATCHES; i++)
        text_free(&round.batches[i]);
    return !printer->error->failed;
}

bool *printer_match(struct printer *printer)
{
    return match_groups(&printer->view->groups, slice_of(printer->settings->report_pattern),
                        printer->error);
}
