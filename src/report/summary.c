/* --summary. Each section has a most that it prints, and together they stay within 50 lines. */
#include "printer.h"

#include "ncprof/analysis/flat.h"
#include "ncprof/analysis/hot_paths.h"
#include "ncprof/analysis/own.h"
#include "ncprof/base/printable.h"
#include "ncprof/present/facts.h"
#include "ncprof/present/rates.h"
#include "ncprof/present/threads.h"

#define LINE_WIDTH 160
#define NAME_WIDTH 64
#define THREAD_WIDTH 40
#define MOST_THREAD_ROWS 10
#define MOST_FUNCTIONS 8
#define OWN_FUNCTIONS 3
#define MOST_PATHS 5
#define MOST_BLOCKED_PATHS 3
#define PATH_LINES 2
#define MOST_NOTES 4
#define FEW_BUSY_SAMPLES 100
/* A path names this many frames from its end, and then only the program's own. */
#define INNER_FRAMES 3

struct summary_writer {
    struct printer *printer;
    struct summary summary;
    struct thread_table threads;
    struct view *busy; /* without what waits, if that leaves anything; else the printer's view */
    struct text line;
};

static void add_cut(struct text *out, struct slice raw, size_t width, bool ascii)
{
    struct text shown = {0};
    text_add_printable(&shown, raw, ascii);
    bool fits = printable_width(text_slice(&shown)) <= width;
    text_add(out, printable_head(text_slice(&shown), fits ? width : width - strlen("...")));
    text_add_string(out, fits ? "" : "...");
    text_free(&shown);
}

static void end_line(struct summary_writer *writer)
{
    struct printer *printer = writer->printer;
    add_cut(printer->out, slice_trim_end(text_slice(&writer->line)), LINE_WIDTH,
            printer->settings->ascii);
    text_clear(&writer->line);
    print_line_end(printer);
}

static void start_section(struct summary_writer *writer, const char *heading)
{
    end_line(writer);
    text_add_string(&writer->line, heading);
}

static enum name_style style_of(const struct summary_writer *writer)
{
    int names = writer->printer->settings->names;
    return names == UNCHOSEN ? NAMES_SHORT : (enum name_style)names;
}

static void add_weight(struct summary_writer *writer, const struct view *view, struct weight weight)
{
    struct figures figures = {.view = view, .denominator = view_denominator(view, view->shared)};
    struct row row = {.total = weight, .calls = CALLS_UNKNOWN};
    struct text size = {0}, share = {0};
    column_text(&figures, COLUMN_TOTAL, &row, &size);
    column_text(&figures, COLUMN_TOTAL_SHARE, &row, &share);
    text_format(&writer->line, "%9s %7s  ", text_string(&size), text_string(&share));
    text_free(&size);
    text_free(&share);
}

static void add_details(struct summary_writer *writer, const char *const *keys)
{
    for (; *keys; keys++) {
        struct slice value = profile_detail(writer->printer->view->profile, *keys);
        if (value.length)
            text_format(&writer->line, "%s%s: %.*s", writer->line.length ? "; " : "", *keys,
                        SLICE_ARGS(slice_head(value, 4 * (size_t)LINE_WIDTH)));
    }
    if (writer->line.length)
        end_line(writer);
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
    end_line(writer);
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
        end_line(writer);
}

/* Returns the columns that it fills. */
static size_t add_thread_name(struct summary_writer *writer, const struct thread_row *row,
                              struct text *out)
{
    struct text name = {0};
    size_t start = out->length;
    describe_thread_row(writer->printer->view, &writer->threads, row, &name);
    add_cut(out, text_slice(&name), THREAD_WIDTH, writer->printer->settings->ascii);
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
    start_section(writer, "");
    describe_thread_counts(view, table, &writer->line);
    end_line(writer);
    struct text name = {0};
    size_t count = MIN(table->rows.count, MOST_THREAD_ROWS), widest = 0;
    for (size_t i = 0; i < count; i++) {
        size_t width = add_thread_name(writer, &table->rows.items[i], &name);
        widest = MAX(widest, width);
    }
    for (size_t i = 0; i < count; i++) {
        const struct thread_row *row = &table->rows.items[i];
        add_weight(writer, view, row->weight);
        if (metric_counts_waiting(view->metric))
            text_format(&writer->line, "%-*s  ", STATE_WORD_WIDTH,
                        state_word(thread_row_leader(table, row)->usual.state));
        size_t width = add_thread_name(writer, row, &writer->line);
        text_add_repeated(&writer->line, ' ', widest - width + 2);
        describe_row_doing(view, table, row, style_of(writer), &writer->line);
        end_line(writer);
    }
    text_free(&name);
    if (table->rows.count > MOST_THREAD_ROWS) {
        text_format(&writer->line, "%19s--threads has %zu more", "",
                    table->rows.count - MOST_THREAD_ROWS);
        end_line(writer);
    }
}

static bool print_top(struct summary_writer *writer, const struct view *view, size_t most,
                      const char *remark)
{
    struct flat flat;
    bool done = flat_build(&flat, view);
    bool by_total = flat.certainty.self_unknown;
    flat_sort(&flat, view, by_total ? SORT_TOTAL : SORT_SELF);
    for (size_t i = 0; done && i < MIN(flat.rows.count, most); i++) {
        const struct row *row = &flat.rows.items[i];
        struct weight weight = by_total ? row->total : row->self;
        if (weight_is_zero(weight))
            break;
        if (!i) {
            start_section(writer, "Top ");
            text_format(&writer->line, "%s by %s%s, as shares of %s",
                        grouping_names[view->spec.grouping], by_total ? "total" : "self", remark,
                        describe_shared(view));
            end_line(writer);
        }
        add_weight(writer, view, weight);
        group_name(&view->groups, row->group, style_of(writer), &writer->line);
        struct slice module = group_module(&view->groups, row->group);
        if (module.length && modules_are_telling(view) &&
            !group_is_unsymbolized(&view->groups, row->group))
            text_format(&writer->line, "  (%.*s)", SLICE_EXCERPT(module));
        end_line(writer);
    }
    flat_free(&flat);
    return done;
}

static struct view *with_step(const struct view *view, enum step_kind kind, struct error *error)
{
    struct view_spec spec = view->spec;
    steps_copy(&spec.steps, &view->spec.steps);
    steps_add(&spec.steps, kind, SLICE(""));
    struct view *stepped = view_open(view->recorded, &spec, view->progress, error);
    steps_free(&spec.steps);
    return stepped;
}

/* At most MOST_FUNCTIONS + 4 lines. */
static bool print_functions(struct summary_writer *writer)
{
    const struct view *view = writer->busy;
    if (!groups_have_libraries(&view->groups) || view_shows_graph(view) ||
        steps_have(&view->spec.steps, STEP_MINE))
        return print_top(writer, view, MOST_FUNCTIONS, "");
    struct view *own = with_step(view, STEP_MINE, writer->printer->error);
    bool done = own && print_top(writer, view, MOST_FUNCTIONS - OWN_FUNCTIONS, "") &&
                (VEC_LAST(&own->filters).matches_nothing ||
                 print_top(writer, own, OWN_FUNCTIONS, " with libraries charged to own code"));
    view_free(own);
    return done;
}

static bool is_worth_naming(const struct view *view, uint32_t group, bool path_has_own)
{
    if (path_has_own)
        return group_is_own(&view->groups, group);
    return group_is_label(&view->groups, group) ||
           !is_thread_primitive(view->profile, view->groups.list.items[group].frame);
}

/* At most PATH_LINES lines. */
static void print_path(struct summary_writer *writer, const struct view *view, struct stack path)
{
    const size_t margin = strlen("    9,999   99.9%  ");
    bool has_own = false, after_gap = false;
    for (size_t i = INNER_FRAMES; i < path.depth; i++)
        has_own |= group_is_own(&view->groups, path.items[i]);
    struct text name = {0}, piece = {0};
    for (size_t i = 0, lines = 1; i < path.depth; i++) {
        if ((i >= INNER_FRAMES && !is_worth_naming(view, path.items[i], has_own)) ||
            (i && path.items[i] == path.items[i - 1])) {
            after_gap = true;
            continue;
        }
        text_clear(&name);
        text_clear(&piece);
        group_name(&view->groups, path.items[i], style_of(writer), &name);
        if (i)
            text_add_string(&piece, after_gap ? " << " : " < ");
        add_cut(&piece, text_slice(&name), NAME_WIDTH, writer->printer->settings->ascii);
        after_gap = false;
        if (i && writer->line.length + piece.length + strlen(" ...") > LINE_WIDTH) {
            if (lines++ == PATH_LINES) {
                text_add_string(&writer->line, " ...");
                break;
            }
            end_line(writer);
            text_add_repeated(&writer->line, ' ', margin);
        }
        text_add(&writer->line, text_slice(&piece));
    }
    end_line(writer);
    text_free(&name);
    text_free(&piece);
}

/* A thread of the kernel itself keeps all its frames. */
static struct stack from_system_call(const struct view *view, struct stack stack)
{
    for (size_t i = 0; i < stack.depth; i++) {
        uint32_t frame = view->groups.list.items[stack.items[i]].frame;
        if (frame == NO_INDEX || profile_location(view->profile, frame)->address <= INT64_MAX)
            return (struct stack){stack.items + i, stack.depth - i};
    }
    return stack;
}

static size_t print_blocked_paths(struct summary_writer *writer)
{
    const struct view *view = writer->printer->view;
    const struct thread_table *table = &writer->threads;
    uint32_t *buffer = view_buffer(view);
    size_t count = 0;
    for (size_t i = 0; i < table->rows.count && count < MOST_BLOCKED_PATHS; i++) {
        const struct thread *leader = thread_row_leader(table, &table->rows.items[i]);
        if (leader->usual.state != STATE_BLOCKED)
            continue;
        if (!count++) {
            start_section(writer,
                          "The commonest stack of each blocked row, leaf first (<< skips frames)");
            end_line(writer);
        }
        add_weight(writer, view, table->rows.items[i].weight);
        print_path(writer, view, from_system_call(view, view_stack(view, leader->sample, buffer)));
    }
    free(buffer);
    return count;
}

/* At most MOST_PATHS * PATH_LINES + 4 lines. */
static bool print_paths(struct summary_writer *writer)
{
    size_t blocked = print_blocked_paths(writer);
    if (why_no_callers(writer->busy->profile) || (blocked && writer->busy == writer->printer->view))
        return true;
    struct hot_paths paths;
    bool done = hot_paths_build(&paths, writer->busy, MOST_PATHS - blocked);
    if (paths.list.count) {
        bool all_wait = weight_share(writer->summary.waiting, writer->summary.left) >= 1;
        start_section(writer, all_wait ? "Waiting" : "Hot");
        text_add_string(&writer->line, " paths by total, innermost first (<< skips frames)");
        if (certainty_of_samples(writer->busy).total_estimated)
            text_add_string(&writer->line, "; estimated, since this profile holds no stacks");
        end_line(writer);
    }
    for (size_t i = 0; i < paths.list.count; i++) {
        const struct hot_path *path = &paths.list.items[i];
        add_weight(writer, writer->busy, path->weight);
        print_path(writer, writer->busy, (struct stack){path->groups.items, path->groups.count});
    }
    hot_paths_free(&paths);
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
    start_section(writer,
                  notes.count ? "Health of the profile" : "Health of the profile: nothing to note");
    end_line(writer);
    for (size_t i = 0; i < MIN(notes.count, MOST_NOTES + 1); i++) {
        if (i < MOST_NOTES)
            text_format(&writer->line, "  %s", text_string(&notes.items[i].value));
        else
            text_format(&writer->line, "  --info has %zu more", notes.count - i);
        end_line(writer);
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
    return with_step(view, STEP_NO_WAITING, writer->printer->error);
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
    going = writer.busy && print_functions(&writer) && print_paths(&writer);
    if (going)
        print_health(&writer);
    if (writer.busy != printer->view)
        view_free(writer.busy);
    thread_table_free(&writer.threads);
    text_free(&writer.line);
    return going && !printer->error->failed;
}

const struct report summary_report = {"summary", .print = print_summary};
