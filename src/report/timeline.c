/* --timeline. */
#include <inttypes.h>

#include "printer.h"

#include "ncprof/analysis/excerpt.h"
#include "ncprof/analysis/timeline.h"
#include "ncprof/base/date.h"

#define USUAL_ROWS 50
#define MOST_ROWS 100000
#define BAR_WIDTH 30
#define TIME_WIDTH 12

struct timeline_row {
    struct interval span;
    struct slice file;
    amount figure;
    double height;
    bool is_spike;
};

typedef VEC(struct timeline_row) timeline_rows;

static struct interval chosen_span(const struct view *view)
{
    struct interval all = {0, INT64_MAX}, span;
    for (size_t i = 0; i < view->spec.steps.count; i++)
        if (view->spec.steps.items[i].kind == STEP_TIME &&
            parse_interval(slice_of(view->spec.steps.items[i].argument), &span, &(struct error){0}))
            all = interval_overlap(all, span);
    return all;
}

static void list_files(timeline_rows *rows, const struct view *view)
{
    const struct profile *profile = view->profile;
    int64_t *sums = allocate(profile->series.count, sizeof *sums);
    uint32_t *buffer = view_buffer(view);
    for (size_t i = 0; i < view->samples->list.count; i++)
        if (profile_file_of(profile, i) && view_stack(view, i, buffer).depth)
            sums[profile_file_of(profile, i) - profile->series.items] += view->own_values[i];
    for (size_t i = 0; i < profile->series.count; i++) {
        const struct series_file *file = &profile->series.items[i];
        int64_t start = file->time - profile->recording.timing[file->side].span.from;
        amount figure = (amount)sums[i] / view_divisor(view) /
                        (view->metric->kind == METRIC_LEVEL ? file->count : 1);
        if (sums[i] || interval_holds(chosen_span(view), start))
            VEC_PUSH(rows,
                     (struct timeline_row){{start, start + MIN(file->duration, INT64_MAX / 4)},
                                           profile_string(profile, file->name),
                                           figure,
                                           .height = (double)figure});
    }
    free(buffer);
    free(sums);
}

static bool list_bins(timeline_rows *rows, struct view *view, size_t most)
{
    struct timeline timeline;
    chart bins = {0};
    struct interval span = chosen_span(view);
    bool done = timeline_build(&timeline, view) && chart_build(&bins, &timeline, span, most);
    for (size_t i = 0; done && i < bins.count; i++) {
        const struct bin *bin = &bins.items[i];
        amount figure = (amount)bin->weight.all / view_divisor(view);
        VEC_PUSH(rows, (struct timeline_row){bin->span, SLICE(""), figure,
                                             (double)figure / bin->extent, bin->surprise > 0});
    }
    VEC_FREE(&bins);
    timeline_free(&timeline);
    return done;
}

static void print_for_people(struct printer *printer, const struct timeline_row *row,
                             double highest)
{
    struct text start = {0}, figure = {0};
    int64_t precision = row->file.length ? NANOSECONDS_PER_SECOND / 1000 : 1;
    text_add_duration(&start, row->span.from - row->span.from % precision);
    text_add_amount(&figure, row->figure, printer->view->unit);
    text_format(printer->out, "%*s %8s  ", TIME_WIDTH, text_string(&start), text_string(&figure));
    size_t filled = row->height > 0 ? (size_t)(row->height / highest * BAR_WIDTH + 0.5) : 0;
    text_add_repeated(printer->out, '#', filled);
    text_add_repeated(printer->out, ' ', BAR_WIDTH - filled);
    printer->line_started = true;
    print_text(printer, row->is_spike ? SLICE("spike") : row->file);
    text_free(&start);
    text_free(&figure);
}

static void print_for_scripts(struct printer *printer, const struct timeline_row *row)
{
    print_separator(printer);
    text_format(printer->out, "%" PRId64 "\t%" PRId64 "\t", row->span.from, row->span.to);
    text_add_exact(printer->out, row->figure);
    if (row->file.length)
        print_text(printer, row->file);
}

static bool print_timeline(struct printer *printer)
{
    struct view *view = printer->view;
    size_t limit = printer->settings->limit;
    if (why_no_times(view->recorded, view->spec.metric))
        return error_set(printer->error, "%s", why_no_times(view->recorded, view->spec.metric));
    if (profile_compares(view->profile))
        return error_set(printer->error, "a comparison has no timeline; open either side alone");
    timeline_rows rows = {0};
    bool by_file = view->profile->series.count && view->profile->series.items[0].time;
    bool going = true;
    if (by_file)
        list_files(&rows, view);
    else
        going = list_bins(&rows, view, limit == SIZE_MAX ? USUAL_ROWS : MIN(limit, MOST_ROWS));
    double highest = 0;
    for (size_t i = 0; i < rows.count; i++)
        highest = MAX(highest, rows.items[i].height);
    going = going && print_head(printer, &(struct headings){by_file ? "start\tend\tweight\tfile"
                                                                    : "start\tend\tweight",
                                                            .text = "       START   WEIGHT"});
    for (size_t i = 0; going && i < MIN(rows.count, limit); i++) {
        if (printer->form->for_people)
            print_for_people(printer, &rows.items[i], highest);
        else
            print_for_scripts(printer, &rows.items[i]);
        going = print_line_end(printer);
    }
    VEC_FREE(&rows);
    return going;
}

const struct report timeline_report = {"timeline", .print = print_timeline};
