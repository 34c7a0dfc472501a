#include "view_stacks.h"

#include <math.h>

#include "ncprof/analysis/graph_rows.h"
#include "ncprof/analysis/own.h"
#include "ncprof/base/number.h"
#include "ncprof/model/estimate/spread.h"

struct scale spec_scale_on(const struct view_spec *spec, const struct profile *profile,
                           uint32_t metric, enum basis basis)
{
    struct scale scale =
        spec->mean ? scale_of_means(profile, metric) : scale_of(profile, metric, basis);
    if (spec->divide_by > 0) {
        scale.divisor[SIDE_AFTER] *= spec->divide_by;
        scale.divisor[SIDE_BEFORE] *= spec->mean ? 1 : spec->divide_by;
    }
    return scale;
}

struct scale spec_scale(const struct view_spec *spec, const struct profile *profile,
                        uint32_t metric)
{
    enum basis basis = spec->has_basis ? spec->basis : usual_basis(profile, metric);
    return spec_scale_on(spec, profile, metric, spec->normalize ? BASIS_TOTAL : basis);
}

static void prepare_files(struct view *view)
{
    const struct profile *profile = view->profile;
    const struct metric *metric = view->metric;
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        int64_t files = MAX(profile->recording.files[side], 1);
        bool is_mean = profile->series.count && metric->kind == METRIC_LEVEL;
        view->own_factor[side] = is_mean && metric->total[side] < INT64_MAX / 2 / files ? files : 1;
        view->combines_files |=
            view->own_factor[side] > 1 ||
            (metric->kind == METRIC_COUNTER && profile->recording.timing[side].is_one_process);
    }
    for (size_t i = 0; i < view->filters.count; i++)
        if (view->filters.items[i].kind == STEP_TAGROOT)
            view->has_file_roots =
                view->combines_files &&
                slice_is(profile_string(profile, view->filters.items[i].key), LABEL_FILE);
}

static struct weight busy_part(const struct view *view)
{
    struct weight busy = {0};
    for (size_t i = 0; i < view->samples->list.count; i++)
        if (!state_waits(view_sample(view, i)->state))
            busy.side[view_sample(view, i)->side] += (int64_t)magnitude(view->values[i]);
    return busy;
}

/* A tagroot step of the user's chooses another first level. */
static bool compile_steps(struct view *view, struct error *error)
{
    const struct profile *profile = view->profile;
    if (!groups_choose_own(&view->groups, view->spec.own, error) ||
        !filters_compile(&view->filters, &view->groups, &view->spec.steps, error))
        return false;
    if (profile->recording.thread_key && !steps_have(&view->spec.steps, STEP_TAGROOT)) {
        view->first_thread = view->groups.list.count;
        filters_add_root(&view->filters, &view->groups, profile->recording.thread_key);
        view->implied_roots = 1;
    }
    return true;
}

static void use_samples(struct view *view, const struct sample_table *samples)
{
    if (view->samples != samples && view->spec.steps.count) {
        free(view->fates);
        view->fates = allocate(samples->list.count, sizeof *view->fates);
    }
    view->samples = samples;
    view->values = samples->values.items[view->spec.metric].items;
    view->own_values = view->excerpt && view->excerpt->every_snapshot
                           ? view->excerpt->every_snapshot
                           : view->values;
}

void view_need_stacks(struct view *view)
{
    use_samples(view, profile_with_stacks(view->profile, view->progress));
}

struct view *view_open(const struct profile *recorded, const struct view_spec *spec,
                       struct progress *progress, struct error *error)
{
    struct excerpt *excerpt = excerpt_open(recorded, &spec->steps, spec->metric, error);
    if (spec->mean && !error->failed)
        excerpt = excerpt_with_counts(recorded, excerpt, spec->metric, error);
    if (error->failed)
        return NULL;
    const struct profile *profile = excerpt ? &excerpt->profile : recorded;
    struct view *view = allocate(1, sizeof *view);
    *view = (struct view){.recorded = recorded,
                          .profile = profile,
                          .excerpt = excerpt,
                          .scale = spec_scale(spec, profile, spec->metric),
                          .spec = *spec,
                          .metric = &profile->metrics.items[spec->metric],
                          .unit = profile_metric_unit(profile, spec->metric),
                          .progress = progress};
    if (spec->unit.family == view->unit.family &&
        (spec->unit.family == UNIT_TIME || spec->unit.family == UNIT_BYTES))
        view->unit.shown = spec->unit.factor;
    steps_copy(&view->spec.steps, &spec->steps);
    groups_build(&view->groups, recorded, spec->grouping, progress);
    if (!compile_steps(view, error)) {
        view_free(view);
        return NULL;
    }
    use_samples(view, &profile->samples);
    if (!view_shows_graph(view))
        view_need_stacks(view);
    view_prepare_expansions(view);
    prepare_files(view);
    bool hides_waiting =
        metric_counts_waiting(view->metric) && steps_have(&spec->steps, STEP_NO_WAITING);
    view->shared = hides_waiting ? busy_part(view) : view_whole(view);
    return view;
}

struct view *view_with_step(const struct view *view, enum step_kind kind, const char *argument,
                            struct error *error)
{
    struct view_spec spec = view->spec;
    steps_copy(&spec.steps, &view->spec.steps);
    steps_add(&spec.steps, kind, slice_of(argument));
    struct view *stepped = view_open(view->recorded, &spec, view->progress, error);
    steps_free(&spec.steps);
    return stepped;
}

void view_free(struct view *view)
{
    if (!view)
        return;
    steps_free(&view->spec.steps);
    groups_free(&view->groups);
    filters_free(&view->filters);
    view_free_stacks(view);
    excerpt_free(view->excerpt);
    free(view);
}

amount view_divisor(const struct view *view)
{
    amount decimals = (amount)power_of_ten(view->metric->decimals);
    return view->spec.divide_by > 0 ? decimals * view->spec.divide_by : decimals;
}

amount view_side_amount(const struct view *view, struct weight weight, enum side side)
{
    return scale_apply(&view->scale, weight.side[side], side);
}

/* False if the figure is not simply a difference of stored values. */
static bool whole_figure(const struct view *view, struct weight weight, int64_t *figure)
{
    return !view->spec.mean && scale_is_plain(&view->scale, SIDE_AFTER) &&
           scale_is_plain(&view->scale, SIDE_BEFORE) &&
           !__builtin_sub_overflow(weight.side[SIDE_AFTER], weight.side[SIDE_BEFORE], figure);
}

amount view_amount(const struct view *view, struct weight weight)
{
    amount after = view_side_amount(view, weight, SIDE_AFTER);
    if (!weight.side[SIDE_BEFORE])
        return after;
    int64_t figure;
    if (whole_figure(view, weight, &figure))
        return (amount)figure;
    amount before = view_side_amount(view, weight, SIDE_BEFORE);
    return view->spec.mean ? after / before : after - before;
}

amount view_size(const struct view *view, struct weight weight)
{
    return fabs(view_amount(view, weight));
}

void view_side_exact(const struct view *view, struct weight weight, enum side side,
                     struct text *out)
{
    if (scale_is_plain(&view->scale, side))
        text_add_integer(out, weight.side[side]);
    else
        text_add_exact(out, view_side_amount(view, weight, side));
}

void view_exact(const struct view *view, struct weight weight, struct text *out)
{
    int64_t figure;
    if (whole_figure(view, weight, &figure))
        text_add_integer(out, figure);
    else
        text_add_exact(out, view_amount(view, weight));
}

amount view_denominator(const struct view *view, struct weight whole)
{
    if (view->spec.mean)
        return view_amount(view, whole);
    return view_side_amount(view, whole, denominator_side(whole));
}

struct weight view_whole(const struct view *view)
{
    return (struct weight){{view->metric->total[SIDE_AFTER], view->metric->total[SIDE_BEFORE]}};
}

amount view_total(const struct view *view)
{
    return view_denominator(view, view_whole(view));
}
