/* --summary. Each section has a most that it prints, and together they stay within 50 lines. */
#include "summary.h"

#include "ncprof/analysis/hot_lines.h"
#include "ncprof/analysis/own.h"
#include "ncprof/base/printable.h"
#include "ncprof/present/facts.h"
#include "ncprof/present/rates.h"
#include "ncprof/present/threads.h"

#define TOP_NAME_WIDTH 96
#define THREAD_WIDTH 40
#define MOST_THREAD_ROWS 10
#define MOST_FUNCTIONS 8
#define OWN_FUNCTIONS 3
#define MOST_NOTES 4
#define FEW_BUSY_SAMPLES 100

static void add_details(struct summary_writer *writer, const char *const *keys)
{
    for (; *keys; keys++) {
        struct slice value = profile_detail(writer->printer->view->profile, *keys);
        if (value.length)
            text_format(&writer->line, "%s%s: %.*s", writer->line.length ? "; " : "", *keys,
                        SLICE_ARGS(slice_head(value, 4 * (size_t)LINE_WIDTH)));
    }
    if (writer->line.length)
        summary_end_line(writer);
}

/* At most 4 lines. */
static void print_identity(struct summary_writer *writer)
{
    const struct view *view = writer->printer->view;
    const struct profile *profile = view->profile;
    struct text *line = &writer->line;
    describe_title(profile, line);
    text_format(line, ": %s: ", profile_string(profile, view->metric->name).start);
    describe_total(view, line);
    describe_waiting(&writer->summary, "; ", line);
    summary_end_line(writer);
    text_format(line, "format: %s", profile_string(profile, profile->recording.format).start);
    if (profile->recording.time) {
        text_add_string(line, "; time: ");
        text_add_time(line, profile->recording.time);
    }
    add_details(writer, (const char *const[]){"interval", "event", "cause", NULL});
    add_details(writer, (const char *const[]){"process", "command", "version", "os version",
                                              "architecture", "code type", NULL});
    for (size_t i = 0; i < view->spec.steps.count; i++) {
        text_add_string(line, i ? "; " : "steps: ");
        describe_step(&view->spec.steps.items[i], line);
    }
    if (line->length)
        summary_end_line(writer);
}

/* Returns the columns that it fills. */
static size_t add_thread_name(struct summary_writer *writer, const struct thread_row *row,
                              struct text *out)
{
    struct text name = {0};
    size_t start = out->length;
    describe_thread_row(writer->printer->view, &writer->threads, row, &name);
    summary_add_cut(out, text_slice(&name), THREAD_WIDTH, writer->printer->settings->ascii);
    text_free(&name);
    return printable_width(slice_from(text_slice(out), start));
}

/* At most MOST_THREAD_ROWS + 3 lines. */
static void print_threads(struct summary_writer *writer)
{
    const struct view *view = writer->printer->view;
    const struct thread_table *table = &writer->threads;
    if (!table->rows.count)
        return;
    summary_start_section(writer, "");
    describe_thread_counts(view, table, &writer->line);
    summary_end_line(writer);
    struct text name = {0};
    size_t count = MIN(table->rows.count, MOST_THREAD_ROWS), widest = 0;
    for (size_t i = 0; i < count; i++) {
        size_t width = add_thread_name(writer, &table->rows.items[i], &name);
        widest = MAX(widest, width);
    }
    for (size_t i = 0; i < count; i++) {
        const struct thread_row *row = &table->rows.items[i];
        summary_add_weight(writer, view, row->weight);
        if (metric_counts_waiting(view->metric))
            text_format(&writer->line, "%-*s  ", STATE_WORD_WIDTH,
                        state_word(thread_row_leader(table, row)->usual.state));
        size_t width = add_thread_name(writer, row, &writer->line);
        text_add_repeated(&writer->line, ' ', widest - width + 2);
        describe_row_doing(view, table, row, summary_style(writer), &writer->line);
        summary_end_line(writer);
    }
    text_free(&name);
    if (table->rows.count > MOST_THREAD_ROWS) {
        text_format(&writer->line, "%19s--threads has %zu more", "",
                    table->rows.count - MOST_THREAD_ROWS);
        summary_end_line(writer);
    }
}

static void print_top_row(struct summary_writer *writer, const struct view *view, uint32_t group,
                          struct weight weight, uint32_t hottest)
{
    struct text name = {0};
    group_name(&view->groups, group, summary_style(writer), &name);
    summary_add_weight(writer, view, weight);
    summary_add_cut(&writer->line, text_slice(&name),
                    hottest == NO_INDEX ? LINE_WIDTH : TOP_NAME_WIDTH,
                    writer->printer->settings->ascii);
    text_free(&name);
    summary_add_place(writer, hottest, &writer->line);
    struct slice module = group_module(&view->groups, group);
    if (module.length && modules_are_telling(view) && !group_is_unsymbolized(&view->groups, group))
        text_format(&writer->line, "  (%.*s)", SLICE_EXCERPT(module));
    summary_end_line(writer);
}

/* `most` is at most MOST_FUNCTIONS. */
static bool print_top(struct summary_writer *writer, struct view *view, size_t most,
                      const char *remark)
{
    struct flat flat;
    bool done = flat_build(&flat, view);
    bool by_total = flat.certainty.self_unknown;
    flat_sort(&flat, view, by_total ? SORT_TOTAL : SORT_SELF);
    struct weight weights[MOST_FUNCTIONS];
    struct line_query queries[MOST_FUNCTIONS];
    uint32_t hottest[MOST_FUNCTIONS];
    size_t count = 0;
    for (size_t i = 0; i < flat.rows.count && count < most; i++) {
        const struct row *row = &flat.rows.items[i];
        weights[count] = by_total ? row->total : row->self;
        hottest[count] = NO_INDEX;
        queries[count] = (struct line_query){{&row->group, 1}, true, &hottest[count]};
        count += !weight_is_zero(weights[count]) &&
                 !settings_drop_row(writer->printer->settings, view, row);
    }
    view_need_stacks(view); /* only those have the lines of a call graph */
    done = done && (!summary_wants_lines(view) || hot_lines_find(view, queries, count));
    if (done && count) {
        summary_start_section(writer, "Top ");
        text_format(&writer->line, "%s by %s%s, as shares of %s",
                    grouping_names[view->spec.grouping], by_total ? "total" : "self", remark,
                    describe_shared(view));
        summary_end_line(writer);
    }
    for (size_t i = 0; done && i < count; i++)
        print_top_row(writer, view, queries[i].path.items[0], weights[i], hottest[i]);
    flat_free(&flat);
    return done;
}

/* At most MOST_FUNCTIONS + 4 lines. */
static bool print_functions(struct summary_writer *writer)
{
    struct view *view = writer->busy;
    if (!groups_have_libraries(&view->groups) || view_shows_graph(view) ||
        steps_have(&view->spec.steps, STEP_MINE))
        return print_top(writer, view, MOST_FUNCTIONS, "");
    struct view *own = view_with_step(view, STEP_MINE, "", writer->printer->error);
    bool done = own && print_top(writer, view, MOST_FUNCTIONS - OWN_FUNCTIONS, "") &&
                (VEC_LAST(&own->filters).matches_nothing ||
                 print_top(writer, own, OWN_FUNCTIONS, " with libraries charged to own code"));
    view_free(own);
    return done;
}

/* At most MOST_NOTES + 3 lines. */
static void print_health(struct summary_writer *writer)
{
    fact_list notes = {0};
    facts_add_notes(&notes, writer->printer->view, &writer->summary);
    if (!weight_is_zero(writer->summary.unknown)) {
        struct text *note = facts_add(&notes, "note");
        text_add_string(note, "whether the thread runs or waits is unknown for ");
        text_add_percent(note, weight_share(writer->summary.unknown, writer->summary.left));
    }
    double busy = sample_count(writer->busy, writer->busy->shared, SIDE_AFTER);
    if (writer->busy != writer->printer->view && busy > 0 && busy < FEW_BUSY_SAMPLES)
        text_format(facts_add(&notes, "note"),
                    "too few busy samples (%.0f) for the top functions to say much", busy);
    summary_start_section(writer, notes.count ? "Health of the profile"
                                              : "Health of the profile: nothing to note");
    summary_end_line(writer);
    for (size_t i = 0; i < MIN(notes.count, MOST_NOTES + 1); i++) {
        if (i < MOST_NOTES)
            text_format(&writer->line, "  %s", text_string(&notes.items[i].value));
        else
            text_format(&writer->line, "  --info has %zu more", notes.count - i);
        summary_end_line(writer);
    }
    facts_free(&notes);
}

/* A dump of goroutines has no time to be busy in. */
static struct view *open_busy_view(struct summary_writer *writer)
{
    struct view *view = writer->printer->view;
    double waiting = weight_share(writer->summary.waiting, writer->summary.left);
    if (waiting <= 0 || waiting >= 1 || view->metric->subject == SUBJECT_THREADS)
        return view;
    return view_with_step(view, STEP_NO_WAITING, "", writer->printer->error);
}

static bool print_summary(struct printer *printer)
{
    struct summary_writer writer = {.printer = printer};
    if (!printer->form->for_people)
        return error_set(printer->error, "--summary is only text; --info, --threads and --top "
                                         "have its figures as TSV");
    bool going = summary_build(&writer.summary, printer->view) &&
                 thread_table_build(&writer.threads, printer->view);
    writer.busy = going ? open_busy_view(&writer) : NULL;
    if (writer.busy) {
        print_identity(&writer);
        print_threads(&writer);
    }
    going = writer.busy && print_functions(&writer) && summary_print_paths(&writer);
    if (going)
        print_health(&writer);
    if (writer.busy != printer->view)
        view_free(writer.busy);
    thread_table_free(&writer.threads);
    text_free(&writer.line);
    return going && !printer->error->failed;
}

const struct report summary_report = {"summary", .print = print_summary, .drops_negative = true};
