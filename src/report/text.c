/* The form for people: a title, and aligned columns. */
#include "printer.h"

#include "ncprof/present/facts.h"
#include "ncprof/present/rates.h"

static void print_steps(struct printer *printer, const struct view *view,
                        const struct summary *summary)
{
    struct text line = {0};
    for (size_t i = 0; i < view->spec.steps.count; i++) {
        describe_step(&view->spec.steps.items[i], &line);
        text_add_string(&line, "; ");
    }
    const char *shared = describe_shared(view);
    shared = printer->settings->relative || strcmp(shared, WHOLE_PROFILE) == 0 ? "" : shared;
    describe_share_left(view, summary, &line);
    if (view->spec.steps.count)
        print_remark(printer, "Steps: %s is left%s%s", text_string(&line),
                     *shared ? ", and shares are of " : "", shared);
    text_free(&line);
}

static void print_title_of(struct printer *printer, const struct view *view)
{
    struct summary summary;
    if (!summary_build(&summary, view))
        return;
    struct text line = {0};
    describe_total(view, &line);
    describe_waiting(&summary, "; ", &line);
    print_remark(printer, "%s: %s: %s",
                 profile_string(view->profile, view->profile->recording.title).start,
                 profile_string(view->profile, view->metric->name).start, text_string(&line));
    text_free(&line);
    print_steps(printer, view, &summary);
    fact_list notes = {0};
    facts_add_notes(&notes, view, &summary);
    for (size_t i = 0; i < notes.count; i++)
        print_remark(printer, "Note: %s", text_string(&notes.items[i].value));
    facts_free(&notes);
    if (printer->figures.certainty.total_estimated)
        print_remark(printer, "Figures with ~ are estimates: this profile holds no stacks");
}

/* Totals, rates and notes are about sums, even above a table of means. */
static void print_title_of_means(struct printer *printer)
{
    const struct view *view = printer->view;
    struct view_spec spec = view->spec;
    spec.mean = false;
    struct view *sums = view_open(view->recorded, &spec, NULL, printer->error);
    if (sums)
        print_title_of(printer, sums);
    bool compares = sums && profile_compares(sums->profile);
    view_free(sums);
    struct text mean = {0};
    text_add_amount(&mean, printer->figures.denominator, view->unit);
    print_remark(printer,
                 compares
                     ? "Figures are changes divided by the change in %s, and shares are of the "
                       "mean before, %s"
                     : "Figures are means over %s, and shares are of the mean of all, %s",
                 profile_string(view->profile, view->profile->metrics.items[0].name).start,
                 text_string(&mean));
    text_free(&mean);
}

void print_title(struct printer *printer)
{
    if (printer->view->spec.mean)
        print_title_of_means(printer);
    else
        print_title_of(printer, printer->view);
}

static void print_aligned(struct printer *printer, size_t place, struct slice cell)
{
    size_t width = printer->widths[place];
    text_add_repeated(printer->out, ' ', width > cell.length ? width - cell.length : 1);
    text_add(printer->out, cell);
    printer->line_started = true;
}

static void head(struct printer *printer, const struct headings *headings)
{
    print_title(printer);
    for (size_t i = 0; i < printer->column_count; i++) {
        printer->widths[i] = column_width(&printer->figures, printer->columns[i]) + 1;
        print_aligned(printer, i, slice_of(column_heading(printer->view, printer->columns[i])));
    }
    print_text(printer, slice_of(headings->text ? headings->text
                                                : grouping_heading(printer->view->spec.grouping)));
}

static void figures(struct printer *printer, const struct row *row)
{
    for (size_t i = 0; i < printer->column_count; i++) {
        text_clear(&printer->scratch);
        if (row)
            column_text(&printer->figures, printer->columns[i], row, &printer->scratch);
        print_aligned(printer, i, text_slice(&printer->scratch));
    }
}

const struct form text_form = {true, {"  ", 2}, column_applies, head, figures, NULL};
