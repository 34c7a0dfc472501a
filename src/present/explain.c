#include "ncprof/present/explain.h"

#include <inttypes.h>
#include <math.h>

#include "ncprof/formats/format.h"

static const struct {
    const char *verb; /* as in "3s spent in main" */
    const char *note; /* for a format that does not say what it measures */
} subjects[SUBJECT_COUNT] = {
    [SUBJECT_CPU] = {"spent", "This is time on a processor, added up over all threads. Waiting for "
                              "a lock, a disk or the network does not show."},
    [SUBJECT_WALL] =
        {"seen, working or waiting,",
         "This is time by the clock, added up over all threads, so it includes waiting."},
    [SUBJECT_THREADS] =
        {"seen, working or waiting,",
         "This counts the threads or goroutines that existed at one moment, by their stacks."},
    [SUBJECT_MEMORY] =
        {"still in use, and allocated",
         "Memory counts where it was allocated, not where it is held. Most heap profilers scale up "
         "from a sample of allocations, so small figures are rough."},
    [SUBJECT_ALLOCATION] =
        {"allocated",
         "This counts allocations, whether freed since or not: it shows churn, not leaks. Most "
         "heap profilers scale up from a sample of them, so small figures are rough."},
    [SUBJECT_BLOCKING] = {"of blocking",
                          "Blocking is added up over all threads, so its time can exceed the time "
                          "that passed. A thread that blocks may only be idle."},
};

static const char *verb_of(const struct view *view)
{
    if (view->metric->subject == SUBJECT_UNKNOWN)
        return view->unit.family == UNIT_TIME ? "spent" : "counted";
    return subjects[view->metric->subject].verb;
}

/* Whether less of the metric makes the program faster in proportion. */
static bool is_work(const struct view *view)
{
    return view->metric->subject == SUBJECT_CPU ||
           (view->metric->subject == SUBJECT_UNKNOWN &&
            (view->unit.family == UNIT_TIME || view_is_sampled(view)));
}

/* "3.10s (2.6%)" */
static void add_weight(const struct explainer *explainer, struct text *out, enum column column)
{
    const struct view *view = explainer->view;
    const struct row *row = &explainer->cursor.row;
    struct weight weight = column == COLUMN_SELF ? row->self : row->total;
    if (column_is_estimate(&explainer->figures, column, row))
        text_add_char(out, '~');
    add_figure(out, view, weight);
    struct slice counted = profile_string(view->profile, view->metric->name);
    bool is_noun = slice_take_suffix(&counted, "s") || slice_is(counted, "goroutine") ||
                   slice_is(counted, "thread");
    if (view->unit.family == UNIT_COUNT || view->unit.family == UNIT_OTHER)
        text_format(out, " %.*s%s", SLICE_ARGS(counted),
                    is_noun && view_size(view, weight) != 1 ? "s" : "");
    text_add_string(out, " (");
    if (profile_compares(view->profile)) {
        text_add_amount(out, view_side_amount(view, weight, SIDE_BEFORE), view->unit);
        text_add_string(out, " before, ");
        text_add_amount(out, view_side_amount(view, weight, SIDE_AFTER), view->unit);
        text_add_string(out, " after");
    } else {
        text_add_percent(out, figures_share(&explainer->figures, weight));
    }
    text_format(out, ") %s in ", verb_of(view));
}

static void add_name(const struct explainer *explainer, struct text *out, uint32_t group)
{
    group_name(&explainer->view->groups, group, NAMES_SHORT, out);
}

static const char *row_noun(const struct explainer *explainer)
{
    static const char *const nouns[GROUPING_COUNT] = {"function",    "line",    "file",    "module",
                                                      "instruction", "package", "function"};
    if (explainer->cursor.kind == CURSOR_INSTRUCTION)
        return "instruction";
    return explainer->cursor.kind == CURSOR_LINE ? "line" : nouns[explainer->view->spec.grouping];
}

static bool is_label(const struct explainer *explainer)
{
    return group_is_label(&explainer->view->groups, explainer->cursor.row.group);
}

static bool is_inverted(const struct explainer *explainer)
{
    return explainer->cursor.kind == CURSOR_NODE && explainer->tree->inverted;
}

static bool is_edge(const struct explainer *explainer)
{
    return explainer->cursor.kind == CURSOR_CALLER || explainer->cursor.kind == CURSOR_CALLEE;
}

/* The cursor's node, or its ancestor, at the tree's first level. */
static const struct node *outermost_node(const struct explainer *explainer)
{
    return tree_node(explainer->tree, tree_outermost(explainer->tree, explainer->node));
}

/* One end of the edge under the cursor. */
static uint32_t edge_end(const struct explainer *explainer, enum cursor_kind end)
{
    return explainer->cursor.kind == end ? explainer->cursor.row.group
                                         : explainer->neighbours->own.group;
}

static void add_edge_scope(const struct explainer *explainer, struct text *out)
{
    const struct row *own = &explainer->neighbours->own;
    add_name(explainer, out, edge_end(explainer, CURSOR_CALLEE));
    text_add_string(out, " and all that it calls, when called by ");
    add_name(explainer, out, edge_end(explainer, CURSOR_CALLER));
    text_add_char(out, '.');
    if (profile_compares(explainer->view->profile))
        return;
    text_add_string(out, " That is ");
    text_add_percent(out, weight_share(explainer->cursor.row.total, own->total));
    text_add_string(out, " of the total of ");
    add_name(explainer, out, own->group);
    text_add_char(out, '.');
}

static void add_inverted_scope(const struct explainer *explainer, struct text *out)
{
    text_add_string(out, "the own code of ");
    add_name(explainer, out, outermost_node(explainer)->row.group);
    text_add_string(out, tree_node(explainer->tree, explainer->node)->depth > 1
                             ? ", when reached from this row through the callers between them."
                             : ". The rows below it are its callers.");
}

static const char *reach_of(const struct explainer *explainer)
{
    if (explainer->cursor.kind == CURSOR_NODE)
        return "on this one path from the root.";
    if (explainer->cursor.kind == CURSOR_MOMENT)
        return "in the range of time under the cursor.";
    if (explainer->cursor.kind == CURSOR_LINE)
        return "from anywhere. A stack counts once for each line that it passes through, so the "
               "lines of a recursive function can add up to more than its total.";
    return view_shows_graph(explainer->view) ? "from anywhere."
                                             : "from anywhere. Recursion is not counted twice.";
}

static void add_total_scope(const struct explainer *explainer, struct text *out)
{
    enum cursor_kind kind = explainer->cursor.kind;
    if (is_edge(explainer))
        add_edge_scope(explainer, out);
    else if (is_inverted(explainer))
        add_inverted_scope(explainer, out);
    else if (kind == CURSOR_FRAME)
        text_add_string(out, "exactly this stack.");
    else if (is_label(explainer))
        text_add_string(out, view_is_thread(explainer->view, explainer->cursor.row.group)
                                 ? "this thread."
                                 : "the samples that their label puts under this row.");
    else
        text_format(out, "this %s and all that it calls, %s", row_noun(explainer),
                    reach_of(explainer));
}

static void explain_figures(const struct explainer *explainer)
{
    const struct cursor *cursor = &explainer->cursor;
    if (!cursor->certainty.total_unknown) {
        struct text *text = facts_add(explainer->page, "Total");
        add_weight(explainer, text, COLUMN_TOTAL);
        add_total_scope(explainer, text);
    }
    if (cursor->certainty.self_unknown || cursor->kind == CURSOR_FRAME || is_label(explainer) ||
        is_inverted(explainer))
        return;
    struct text *text = facts_add(explainer->page, "Self");
    add_weight(explainer, text, COLUMN_SELF);
    if (is_edge(explainer))
        add_name(explainer, text, edge_end(explainer, CURSOR_CALLEE));
    else
        text_format(text, "the %s", row_noun(explainer));
    text_add_string(text, " itself, and not in anything that it calls.");
}

/* What else stands between the file and the figures. */
static void explain_view(const struct explainer *explainer)
{
    const struct view *view = explainer->view;
    static const char *const scalings[] = {
        [BASIS_SECOND] =
            ", with after scaled to the duration of before, so that they compare per second",
        [BASIS_RUN] = "",
        [BASIS_TOTAL] = ", with after scaled to the same total"};
    if (view->combines_files && view->metric->kind == METRIC_COUNTER)
        text_add_string(facts_add(explainer->page, "Counter"),
                        "The files are snapshots of one process, each counting from its start, so "
                        "the figures are those of the last.");
    if (explainer->cursor.row.growth)
        text_add_string(facts_add(explainer->page, "Growth"),
                        "The least that its total is in the last quarter of the files, less the "
                        "most that it is in the first quarter.");
    if (profile_compares(view->profile))
        text_format(facts_add(explainer->page, "Change"), "A signed figure is after less before%s.",
                    scalings[view->scale.basis]);
    if (profile_averages(view->profile, view->metric))
        text_add_string(facts_add(explainer->page, "Mean"),
                        "Each file is one moment, so the figures are their mean, not their sum.");
    if (view->spec.steps.count)
        text_format(facts_add(explainer->page, "Steps"),
                    "Only what the steps leave is counted, and the self of a merged or collapsed "
                    "function goes to its caller. Shares are of %s; %% changes that.",
                    explainer->relative ? "what is left" : describe_shared(view));
}

static void explain_calls(const struct explainer *explainer)
{
    const struct row *row = &explainer->cursor.row;
    if (row->calls == CALLS_UNKNOWN)
        return;
    const struct neighbours *neighbours = is_edge(explainer) ? NULL : explainer->neighbours;
    struct text *text = facts_add(explainer->page, "Calls");
    text_add_grouped(text, row->calls);
    text_add_string(text, ", counted exactly and not sampled");
    if (neighbours && neighbours->recursive_calls) {
        text_add_string(text, "; and it called itself ");
        text_add_grouped(text, neighbours->recursive_calls);
        text_add_string(text, " times more");
    }
    text_add_char(text, '.');
}

/* The total, or the self in a list that has no totals. */
static struct weight main_weight(const struct cursor *cursor)
{
    return cursor->certainty.total_unknown ? cursor->row.self : cursor->row.total;
}

static void explain_noise(const struct view *view, struct weight weight, struct text *text)
{
    text_format(text, "Samples: %.0f before, %.0f after. Chance alone could make a change of ",
                sample_count(view, weight, SIDE_BEFORE), sample_count(view, weight, SIDE_AFTER));
    text_add_amount(text, sampling_margin(view, weight), view->unit);
    text_format(text,
                " either way, so this one is %s. A change is dimmed unless it is more than twice "
                "its standard error, which is the square root of the samples on both sides. That "
                "rule knows only of sampling, not of a busier machine or a different load, and "
                "about five unchanged rows in a hundred will pass it.",
                figure_change(view, weight) == CHANGE_NOISE ? "dimmed as noise"
                                                            : "more than noise");
}

static void explain_sampling(const struct explainer *explainer)
{
    const struct view *view = explainer->view;
    struct weight weight = main_weight(&explainer->cursor);
    if (!view_is_sampled(view) || weight_is_zero(weight))
        return;
    struct text *text = facts_add(explainer->page, "Error");
    if (profile_compares(view->profile)) {
        explain_noise(view, weight, text);
        return;
    }
    int64_t count = llround(MIN(sample_count(view, weight, SIDE_AFTER), 1e18));
    text_add_string(text, "This rests on ");
    text_add_grouped(text, count);
    text_format(text, " sample%s. 19 times in 20, sampling alone errs by less than ",
                count == 1 ? "" : "s");
    text_add_amount(text, sampling_margin(view, weight), view->unit);
    text_add_string(text,
                    count < 10 ? " either way; with so few, even that is rough." : " either way.");
}

static void explain_gain(const struct explainer *explainer)
{
    const struct view *view = explainer->view;
    double share =
        (double)(view_amount(view, main_weight(&explainer->cursor)) / MAX(view_total(view), 1e-9));
    if (profile_compares(view->profile) || share <= 0 || view->metric->subject == SUBJECT_THREADS ||
        explainer->cursor.kind == CURSOR_MOMENT)
        return;
    struct text *text = facts_add(explainer->page, "Gain");
    text_add_string(text, "The most that removing this could save is ");
    text_add_percent(text, MIN(share, 1));
    text_add_string(text, " of the profile");
    if (metric_counts_waiting(view->metric))
        text_add_string(text,
                        "; but that adds up all threads, blocked ones too, so it need not be a "
                        "share of the time that passed");
    else if (is_work(view) && share >= 0.005 && share < 0.995)
        text_format(text, ": at best, the work would go %.2f times as fast", 1 / (1 - share));
    text_add_char(text, '.');
}

static void explain_waiting(const struct explainer *explainer)
{
    if (explainer->cursor.kind != CURSOR_NODE || !metric_counts_waiting(explainer->view->metric))
        return;
    const struct node *node = tree_node(explainer->tree, explainer->node);
    if (tree_has_threads(explainer->tree) && node->depth > 1) {
        struct text *text = facts_add(explainer->page, "Thread");
        text_add_string(text, "This row is ");
        text_add_percent(text, weight_share(node->row.total, outermost_node(explainer)->row.total));
        text_add_string(text, " of its thread.");
    }
    struct text *text = facts_add(explainer->page, "Waiting");
    if (!busy_is_known((struct weight){{node->unknown}}, node->row.total)) {
        text_add_string(text, "Unknown: the profile does not show whether this row runs or waits.");
        return;
    }
    double waiting =
        1 - weight_share((struct weight){{node->busy + node->unknown}}, node->row.total);
    text_add_percent(text, waiting);
    text_format(text, " of this row ends in a call that is known to block%s.",
                waiting > 0 ? "; w hides that" : "");
}

/* The file's own line, where people misread it. */
static void explain_line(const struct explainer *explainer)
{
    const struct view *view = explainer->view;
    const struct profile *profile = view->profile;
    const struct cursor *cursor = &explainer->cursor;
    const struct format *format =
        format_named(profile_string(profile, profile->recording.format).start);
    if (!format || !format->explain_line || !group_function(&view->groups, cursor->row.group))
        return;
    uint32_t frame = cursor->frame;
    if (cursor->kind == CURSOR_NODE && !grouping_spans_functions(view->spec.grouping))
        frame = tree_heaviest_frame(explainer->tree, explainer->node);
    if (frame >= profile->frames.count)
        frame = view->groups.list.items[cursor->row.group].frame;
    facts_add_heading(explainer->page, "In the report");
    format->explain_line(profile, profile_location(profile, frame),
                         cursor->row.total.side[SIDE_AFTER], facts_add_paragraph(explainer->page));
}

static void explain_profiler(const struct explainer *explainer)
{
    const struct profile *profile = explainer->view->profile;
    struct slice meaning = profile_string(profile, profile->recording.meaning);
    if (!meaning.length && explainer->view->metric->subject != SUBJECT_UNKNOWN)
        meaning = slice_of(subjects[explainer->view->metric->subject].note);
    bool estimated = explainer->cursor.certainty.total_estimated;
    if (!estimated && !meaning.length)
        return;
    facts_add_heading(explainer->page, "What is measured");
    if (meaning.length)
        text_add(facts_add_paragraph(explainer->page), meaning);
    if (estimated)
        text_add_string(
            facts_add_paragraph(explainer->page),
            "~ marks an estimate. The profile has no whole stacks, so costs are shared among "
            "callers in proportion: one path can be charged far too much, and another too little.");
}

bool line_may_skid(const struct view *view, const struct row *row)
{
    const struct profile *profile = view->profile;
    if (view->metric->subject != SUBJECT_CPU || !view_is_sampled(view) || weight_is_zero(row->self))
        return false;
    for (size_t i = 0; i < profile->locations.count; i++)
        if (profile->locations.items[i].address)
            return true;
    return false;
}

static void explain_skid(const struct explainer *explainer)
{
    if (explainer->cursor.kind != CURSOR_INSTRUCTION &&
        !(explainer->cursor.kind == CURSOR_LINE &&
          line_may_skid(explainer->view, &explainer->cursor.row)))
        return;
    facts_add_heading(explainer->page, "Which instruction");
    text_add_string(facts_add_paragraph(explainer->page),
                    "A sample often lands just after the instruction that stalled, since the "
                    "interrupt is taken only once that one has finished. This is called skid. "
                    "Look just above for a load, a division or a locked operation or, at the "
                    "target of a jump, at that jump. A shows the instructions, whose self includes "
                    "code that was inlined.");
}

void explain(const struct explainer *explainer)
{
    struct text *title = facts_add(explainer->page, NULL);
    add_name(explainer, title, explainer->cursor.row.group);
    if (explainer->cursor.kind == CURSOR_LINE && explainer->cursor.line)
        text_format(title, ", line %" PRIu32, explainer->cursor.line);
    explain_figures(explainer);
    explain_skid(explainer);
    explain_calls(explainer);
    explain_waiting(explainer);
    explain_sampling(explainer);
    explain_gain(explainer);
    explain_view(explainer);
    explain_line(explainer);
    explain_profiler(explainer);
}
