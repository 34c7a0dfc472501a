#include "ncprof/analysis/gate.h"

#include <math.h>

#include "ncprof/analysis/summary.h"

/* So that growth of exactly the share allowed passes, however that share was rounded. */
#define ROUNDING 1e-12

/* How often chance alone may fail a gate, over all of its rows together. */
#define FALSE_ALARM_RATE 0.01
/* The standard errors in a sampling_margin. */
#define USUAL_ERRORS 2.0

static amount limit_of(const struct gate *gate)
{
    return gate->old_total * (gate->allowed + ROUNDING);
}

static bool exceeds(const struct gate *gate, const struct view *view, struct weight figure,
                    double errors)
{
    amount growth = view_amount(view, figure);
    return growth > limit_of(gate) &&
           (!view_is_sampled(view) ||
            growth > sampling_margin(view, figure) * (errors / USUAL_ERRORS + ROUNDING));
}

/* Among many rows, some lie outside the usual margin by chance. This is Bonferroni's correction,
 * for the rows that are large enough to fail. */
static double errors_for_rows(const struct gate *gate, const struct view *view)
{
    double tests = 0, errors = USUAL_ERRORS;
    for (size_t i = 0; i < gate->grown.rows.count; i++) {
        const struct row *row = &gate->grown.rows.items[i];
        tests += MAX(view_side_amount(view, row->total, SIDE_AFTER),
                     view_side_amount(view, row->self, SIDE_AFTER)) > limit_of(gate);
    }
    while (tests * erfc(errors / sqrt(2)) / 2 > FALSE_ALARM_RATE)
        errors += 0.01;
    return errors;
}

static void keep_grown(struct gate *gate, const struct view *view)
{
    row_list *rows = &gate->grown.rows;
    struct certainty certainty = gate->grown.certainty;
    double errors = errors_for_rows(gate, view);
    size_t kept = 0;
    for (size_t i = 0; i < rows->count; i++)
        if ((!certainty.self_unknown && exceeds(gate, view, rows->items[i].self, errors)) ||
            (!certainty.total_unknown && exceeds(gate, view, rows->items[i].total, errors)))
            rows->items[kept++] = rows->items[i];
    rows->count = kept;
    flat_sort(&gate->grown, view, certainty.self_unknown ? SORT_TOTAL : SORT_SELF);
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
    struct summary summary;
    if (!summary_build(&summary, view) || !flat_build(&gate->grown, view))
        return error_set(error, "cancelled");
    gate->left = summary.left;
    gate->old_total = view_side_amount(view, relative ? summary.left : view->shared, SIDE_BEFORE);
    gate->total_grew = exceeds(gate, view, summary.left, USUAL_ERRORS);
    keep_grown(gate, view);
    return (gate_fails(gate) && gate->old_total > 0) || check_evidence(gate, view, error);
}

void gate_free(struct gate *gate)
{
    flat_free(&gate->grown);
}
