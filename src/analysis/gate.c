#include "ncprof/analysis/gate.h"

#include <math.h>

#include "ncprof/analysis/summary.h"
#include "ncprof/base/date.h"

/* So that growth of exactly the share allowed passes, however that share was rounded. */
#define ROUNDING 1e-12

/* How often chance alone may fail a gate: half of that by its total, and half by all of its rows.
 */
#define FALSE_ALARM_RATE 0.01
/* The standard errors in a sampling_margin. */
#define USUAL_ERRORS 2.0

/* Go preempts a goroutine by a signal. On a busy machine the profiler's signal waits along with
 * that one, and so finds the thread here: up to half of all samples, and more in one run than the
 * next. The time is that of the function that was interrupted. */
#define GO_PREEMPTION "runtime.asyncPreempt"

/* One run of a job in four that is shorter than this passes for a timed window. */
#define LEAST_SURE_WINDOW (5 * NANOSECONDS_PER_SECOND)

/* Per second, a job that went from 1.1 to 2.2 seconds has not grown at all. */
static bool may_be_runs(const struct view *view)
{
    const struct timing *timing = view->profile->recording.timing;
    return !view->spec.has_basis && view->metric->subject != SUBJECT_WALL &&
           !steps_have(&view->spec.steps, STEP_TIME) &&
           !steps_have(&view->spec.steps, STEP_DIFF_TIME) &&
           MIN(timing[SIDE_BEFORE].window, timing[SIDE_AFTER].window) < LEAST_SURE_WINDOW;
}

static struct view *open_judged(const struct view *view, struct error *error)
{
    struct view_spec spec = view->spec;
    steps_copy(&spec.steps, &view->spec.steps);
    if (interner_find(&view->profile->strings, SLICE(GO_PREEMPTION)) != NO_INDEX)
        steps_add(&spec.steps, STEP_HIDE, SLICE("=" GO_PREEMPTION));
    if (may_be_runs(view)) {
        spec.has_basis = true;
        spec.basis = BASIS_RUN;
    }
    struct view *judged = view_open(view->recorded, &spec, view->progress, error);
    steps_free(&spec.steps);
    return judged;
}

static amount limit_of(const struct gate *gate)
{
    return gate->old_total * (gate->allowed + ROUNDING);
}

static bool exceeds(const struct gate *gate, struct weight figure, double errors)
{
    amount growth = view_amount(gate->view, figure);
    return growth > limit_of(gate) &&
           (!view_is_sampled(gate->view) ||
            growth > sampling_margin(gate->view, figure) * errors / USUAL_ERRORS);
}

/* Among many figures, some lie outside the usual margin by chance. This is the margin, in standard
 * errors, after Bonferroni's correction. */
static double errors_for(size_t tests)
{
    double errors = USUAL_ERRORS;
    while ((double)tests * erfc(errors / sqrt(2)) / 2 > FALSE_ALARM_RATE / 2)
        errors += 0.01;
    return errors;
}

/* Only figures that are large enough to fail count, and a total that is all self counts once. */
static size_t count_tests(const struct gate *gate)
{
    size_t tests = 0;
    for (size_t i = 0; i < gate->grown.rows.count; i++) {
        const struct row *row = &gate->grown.rows.items[i];
        amount self = view_side_amount(gate->view, row->self, SIDE_AFTER);
        amount total = view_side_amount(gate->view, row->total, SIDE_AFTER);
        tests += self > limit_of(gate);
        tests += total > limit_of(gate) && total != self;
    }
    return tests;
}

static void keep_grown(struct gate *gate)
{
    row_list *rows = &gate->grown.rows;
    struct certainty certainty = gate->grown.certainty;
    double errors = errors_for(count_tests(gate));
    size_t kept = 0;
    for (size_t i = 0; i < rows->count; i++)
        if ((!certainty.self_unknown && exceeds(gate, rows->items[i].self, errors)) ||
            (!certainty.total_unknown && exceeds(gate, rows->items[i].total, errors)))
            rows->items[kept++] = rows->items[i];
    rows->count = kept;
    flat_sort(&gate->grown, gate->view, certainty.self_unknown ? SORT_TOTAL : SORT_SELF);
}

static bool check_evidence(const struct gate *gate, const struct view *view, struct error *error)
{
    if (profile_detail(view->profile, DETAIL_CUT_SHORT).length)
        return error_set(error, "--fail-over cannot pass a profile that is cut short");
    if (gate->left.side[SIDE_BEFORE] && gate->left.side[SIDE_AFTER])
        return true;
    const char *side = gate->left.side[SIDE_BEFORE] ? "the new side" : "the old side";
    return error_set(error, "--fail-over has nothing to compare: %s %s",
                     view->spec.steps.count ? "the steps leave nothing of" : "the metric is 0 on",
                     weight_is_zero(gate->left) ? "either side" : side);
}

bool gate_judge(struct gate *gate, const struct view *view, double allowed, bool relative,
                struct error *error)
{
    *gate = (struct gate){.allowed = allowed};
    if (!profile_compares(view->profile))
        return error_set(error, "--fail-over is for a comparison: add --diff=BASE");
    gate->view = open_judged(view, error);
    struct summary summary;
    if (!gate->view || !summary_build(&summary, gate->view) ||
        !flat_build(&gate->grown, gate->view))
        return error_set(error, "cancelled");
    gate->left = summary.left;
    gate->old_total = view_side_amount(view, relative ? summary.left : view->shared, SIDE_BEFORE);
    gate->total_grew = exceeds(gate, summary.left, errors_for(1));
    keep_grown(gate);
    return (gate_fails(gate) && gate->old_total > 0) || check_evidence(gate, view, error);
}

void gate_free(struct gate *gate)
{
    flat_free(&gate->grown);
    view_free(gate->view);
}
