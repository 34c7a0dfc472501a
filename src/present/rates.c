#include "ncprof/present/rates.h"

#include <inttypes.h>

#include "ncprof/base/date.h"

bool describe_rate(const struct view *view, amount figure, int64_t duration, struct text *out)
{
    const struct metric *metric = view->metric;
    if (duration <= 0 || metric->kind != METRIC_AMOUNT)
        return false;
    if (view->unit.family == UNIT_TIME) {
        double busy = (double)(figure * (amount)view->unit.factor / (amount)duration);
        text_format(out, busy < 0.005 && busy > 0 ? "<0.01" : "%.2f", busy);
        text_add_string(out, metric->subject == SUBJECT_CPU ? " cores" : " threads");
        return true;
    }
    struct slice name = profile_string(view->profile, metric->name);
    if (metric_counts_waiting(metric) || slice_ends(name, "samples"))
        return false;
    text_add_amount(out, figure * NANOSECONDS_PER_SECOND / (amount)duration, view->unit);
    text_add_string(out, "/s");
    return true;
}

static void add_change(const struct view *view, enum basis basis, struct text *out)
{
    struct scale scale = spec_scale_on(&view->spec, view->profile, view->spec.metric, basis);
    amount before = scale_apply(&scale, view->metric->total[SIDE_BEFORE], SIDE_BEFORE);
    amount change = scale_apply(&scale, view->metric->total[SIDE_AFTER], SIDE_AFTER) - before;
    text_add_string(out, change > 0 ? "+" : "");
    text_add_percent(out, (double)(change / before));
}

/* The basis in use comes first, and the other follows where it gives another figure. */
static void describe_change(const struct view *view, struct text *out)
{
    enum basis basis = view->scale.basis, other = basis == BASIS_SECOND ? BASIS_RUN : BASIS_SECOND;
    struct scale plain = spec_scale_on(&view->spec, view->profile, view->spec.metric,
                                       basis == BASIS_TOTAL ? basis : BASIS_RUN);
    text_add_amount(out, scale_apply(&plain, view->metric->total[SIDE_BEFORE], SIDE_BEFORE),
                    view->unit);
    text_add_string(out, " -> ");
    text_add_amount(out, scale_apply(&plain, view->metric->total[SIDE_AFTER], SIDE_AFTER),
                    view->unit);
    if (view->spec.normalize)
        text_add_string(out, " (normalized)");
    if (view->spec.normalize || !view->metric->total[SIDE_BEFORE])
        return;
    struct text used = {0}, unused = {0};
    add_change(view, basis, &used);
    add_change(view, other, &unused);
    if (slice_equal(text_slice(&used), text_slice(&unused)))
        text_format(out, " (%s)", text_string(&used));
    else if (steps_have(&view->spec.steps, STEP_DIFF_TIME))
        text_format(out, ", %s per %s", text_string(&used), basis_names[basis]);
    else
        text_format(out, ", %s per %s (%s per %s)", text_string(&used), basis_names[basis],
                    text_string(&unused), basis_names[other]);
    text_free(&used);
    text_free(&unused);
}

static void describe_single(const struct view *view, struct text *out)
{
    const struct metric *metric = view->metric;
    int64_t samples = metric->samples[SIDE_AFTER],
            duration = view->profile->recording.timing->duration;
    if (samples && samples != metric->total[SIDE_AFTER] && metric->kind == METRIC_AMOUNT) {
        text_add_string(out, " in ");
        text_add_grouped(out, samples);
        text_add_string(out, samples == 1 ? " sample" : " samples");
    }
    struct slice interval = profile_detail(view->profile, "interval");
    if (interval.length && view->unit.family == UNIT_COUNT)
        text_format(out, " every %.*s", SLICE_EXCERPT(interval));
    if (duration <= 0 || metric->kind != METRIC_AMOUNT)
        return;
    text_add_string(out, ", ");
    text_add_string(out, describe_rate(view, view_total(view), duration, out) ? " for " : "over ");
    text_add_amount(out, (amount)duration, (struct unit){UNIT_TIME, 1, 0});
}

void describe_total(const struct view *view, struct text *out)
{
    const struct profile *profile = view->profile;
    const struct metric *metric = view->metric;
    uint32_t files = profile->recording.files[SIDE_AFTER];
    bool comparison = profile_compares(profile);
    if (comparison)
        describe_change(view, out);
    else
        text_add_amount(out, view_total(view), view->unit);
    if (view->unit.family == UNIT_OTHER && metric->unit != metric->name)
        text_format(out, " %s", profile_string(profile, metric->unit).start);
    if (view->spec.divide_by > 0)
        text_format(out, " (divided by %g)", view->spec.divide_by);
    if (!comparison)
        describe_single(view, out);
    if (profile_averages(profile, metric) && comparison)
        text_add_string(out, ", mean for each file");
    else if (profile_averages(profile, metric))
        text_format(out, ", mean of %" PRIu32 " files", files);
    else if (view->combines_files && comparison)
        text_add_string(out, ", the last snapshot of each");
    else if (view->combines_files && files > 1)
        text_format(out, ", the last of %" PRIu32 " snapshots", files);
    if (profile_detail(profile, DETAIL_CUT_SHORT).length)
        text_add_string(out, ", cut short");
}
