#include "ncprof/analysis/summary.h"

#include <math.h>

#include "ncprof/base/number.h"
#include "ncprof/base/parallel.h"

struct summariser {
    bool any_unsymbolized;
    struct summary parts[MAX_WORKERS];
};

struct match_sums {
    const bool *marks;
    struct weight parts[MAX_WORKERS];
};

static void add_size(struct weight *weight, const struct view *view, size_t sample)
{
    weight->side[view_sample(view, sample)->side] += (int64_t)magnitude(view->values[sample]);
}

static void add_summary(struct summary *sum, const struct summary *part)
{
    weight_add(&sum->left, part->left);
    weight_add(&sum->waiting, part->waiting);
    weight_add(&sum->unknown, part->unknown);
    weight_add(&sum->unsymbolized, part->unsymbolized);
    weight_add(&sum->empty, part->empty);
}

static void summarise_batch(void *context, const struct batch *batch)
{
    struct summariser *summariser = context;
    const struct view *view = batch->view;
    const struct profile *profile = view->profile;
    struct summary part = {0};
    for (size_t sample = batch->begin; sample < batch->end; sample++) {
        const struct sample *seen = view_sample(view, sample);
        /* Each look at a stack misses the cache. */
        if (summariser->any_unsymbolized &&
            !(metric_counts_waiting(view->metric) && state_waits(seen->state)) &&
            profile->locations.items[stacks_leaf(view->samples->stacks, seen->stack)].unsymbolized)
            add_size(&part.unsymbolized, view, sample);
        if (seen->stack == NO_STACK)
            add_size(&part.empty, view, sample);
        if (!view_keeps_sample(view, sample, batch->buffer))
            continue;
        add_size(&part.left, view, sample);
        if (metric_counts_waiting(view->metric) && seen->state != STATE_RUNNING)
            add_size(state_waits(seen->state) ? &part.waiting : &part.unknown, view, sample);
    }
    add_summary(&summariser->parts[batch->worker], &part);
}

bool summary_build(struct summary *summary, const struct view *view)
{
    struct summariser summariser = {0};
    for (size_t i = 0; i < view->profile->locations.count; i++)
        summariser.any_unsymbolized |= view->profile->locations.items[i].unsymbolized;
    bool done = view_pass(view, summarise_batch, &summariser);
    *summary = (struct summary){0};
    for (size_t i = 0; i < MAX_WORKERS; i++)
        add_summary(summary, &summariser.parts[i]);
    return done;
}

static void match_batch(void *context, const struct batch *batch)
{
    struct match_sums *matcher = context;
    const struct view *view = batch->view;
    struct weight part = {0};
    for (size_t sample = batch->begin; sample < batch->end; sample++) {
        struct stack stack = view_rooted_stack(view, sample, batch->buffer);
        if (stack_find_marked(stack, 0, matcher->marks) < stack.depth)
            add_size(&part, view, sample);
    }
    weight_add(&matcher->parts[batch->worker], part);
}

bool summary_matched(struct weight *matched, const struct view *view, const bool *marks)
{
    struct match_sums matcher = {.marks = marks};
    bool done = view_pass(view, match_batch, &matcher);
    *matched = (struct weight){0};
    for (size_t i = 0; i < MAX_WORKERS; i++)
        weight_add(matched, matcher.parts[i]);
    return done;
}

double weight_share(struct weight part, struct weight whole)
{
    double all = (double)whole.side[SIDE_AFTER] + (double)whole.side[SIDE_BEFORE];
    return all != 0 ? ((double)part.side[SIDE_AFTER] + (double)part.side[SIDE_BEFORE]) / all : 0;
}

/* An allocator takes a sample in each period of bytes, whatever the sizes of the blocks. Its mean
 * sample says little of a row, since a block of many periods is recorded for certain. */
static double sampling_periods(const struct view *view, struct weight weight, enum side side)
{
    const struct metric *metric = view->metric;
    const struct recording *recording = &view->profile->recording;
    double size = fabs((double)weight.side[side]);
    if (view->unit.family == UNIT_BYTES && recording->period > 1 &&
        recording->period_unit == metric->unit)
        return size / (double)recording->period;
    return metric->total[side] ? size / (double)metric->total[side] * (double)metric->samples[side]
                               : 0;
}

double sample_count(const struct view *view, struct weight weight, enum side side)
{
    return MIN(sampling_periods(view, weight, side), (double)view->metric->samples[side]);
}

bool view_is_sampled(const struct view *view)
{
    for (enum side side = 0; side < SIDE_COUNT; side++)
        if (view->profile->recording.files[side] && view->metric->samples[side] <= 0)
            return false;
    return true;
}

/* Where one side's samples weigh far more, a row can miss them all by chance, and its own figures
 * then understate the error. So the variance is at least that of a row that did not change. */
amount sampling_margin(const struct view *view, struct weight weight)
{
    double variance = 0, counts = 0, sample_weights = 1;
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        double count = sampling_periods(view, weight, side);
        double figure = (double)view_side_amount(view, weight, side);
        variance += count > 0 ? figure * figure / count : 0;
        counts += count;
        double in_whole = sampling_periods(view, view_whole(view), side);
        sample_weights *=
            in_whole > 0 ? (double)view_side_amount(view, view_whole(view), side) / in_whole : 0;
    }
    return 2 * sqrt(MAX(variance, counts * sample_weights));
}

enum change figure_change(const struct view *view, struct weight figure)
{
    amount change = view_amount(view, figure);
    if (!profile_compares(view->profile))
        return CHANGE_NONE;
    if (view_is_sampled(view) && fabs(change) <= sampling_margin(view, figure) * (1 + 1e-9))
        return CHANGE_NOISE;
    if (change == 0)
        return CHANGE_SAME;
    return change > 0 ? CHANGE_GREW : CHANGE_SHRANK;
}

enum change row_change(const struct view *view, struct weight total, struct weight figure)
{
    enum change change = figure_change(view, figure);
    if (change != CHANGE_NONE && !total.side[SIDE_BEFORE] != !total.side[SIDE_AFTER] &&
        figure_change(view, total) != CHANGE_NOISE)
        return total.side[SIDE_AFTER] ? CHANGE_NEW : CHANGE_GONE;
    return change;
}
