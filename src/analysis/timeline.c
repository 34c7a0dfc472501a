#include "timed_sample.h"

#include "ncprof/analysis/excerpt.h"
#include "ncprof/base/date.h"
#include "ncprof/base/number.h"
#include "ncprof/base/sort.h"

/* A thread with less of the busy weight than this has no lane. */
#define LEAST_LANE_SHARE 0.01

struct timeline_pass {
    struct timeline *timeline;
    uint32_t *leaves;
    uint32_t group;
};

static struct view *without_timed_steps(struct view *view)
{
    struct view_spec spec = view->spec;
    steps_copy(&spec.steps, &view->spec.steps);
    steps_replace_timed(&spec.steps, &(step_list){0});
    struct error error = {0};
    if (spec.steps.count < view->spec.steps.count)
        view = view_open(view->recorded, &spec, view->progress, &error);
    error_clear(&error);
    steps_free(&spec.steps);
    return view;
}

static void find_leaves(void *context, const struct batch *batch)
{
    const struct timeline_pass *pass = context;
    for (size_t sample = batch->begin; sample < batch->end; sample++) {
        struct stack stack = view_stack(batch->view, sample, batch->buffer);
        bool is_shown = stack.depth && view_sample(batch->view, sample)->side == SIDE_AFTER;
        pass->leaves[sample] = is_shown ? stack.items[0] : NO_INDEX;
    }
}

/* The rank of each class by its weight, up to `most`, for the caller to free. A sample of the class
 * NO_INDEX does not count. Lists the classes that have a rank below `most`. */
static uint8_t *rank_classes(const struct view *view, const uint32_t *classes, size_t count,
                             uint8_t most, double least_share, index_vec *ranked)
{
    struct ranked *sums = allocate(count, sizeof *sums);
    double all = 0;
    for (size_t i = 0; i < view->samples->list.count; i++)
        if (classes[i] != NO_INDEX)
            sums[classes[i]].size += (double)magnitude(view->own_values[i]);
    for (uint32_t i = 0; i < count; i++) {
        sums[i].index = i;
        all += sums[i].size;
    }
    sort_ranked(sums, count);
    uint8_t *ranks = memset(allocate(count, 1), most, count);
    for (uint8_t i = 0; i < MIN(count, most) && sums[i].size > least_share * all; i++) {
        ranks[sums[i].index] = i;
        VEC_PUSH(ranked, sums[i].index);
    }
    free(sums);
    return ranks;
}

/* Turns each kept sample's class from its leaf into its thread. */
static void find_lanes(struct timeline *timeline, uint32_t *classes)
{
    const struct view *view = timeline->view;
    const struct profile *profile = view->profile;
    string_id key = profile_find_key(profile, SLICE(LABEL_THREAD));
    struct label_numbers threads = {.profile = profile};
    for (size_t i = 0; i < view->samples->list.count; i++) {
        const struct sample *sample = view_sample(view, i);
        bool is_busy = classes[i] != NO_INDEX &&
                       !(metric_counts_waiting(view->metric) && state_waits(sample->state));
        uint32_t label =
            key && is_busy ? profile_find_label(profile, sample->label_set, key) : NO_INDEX;
        classes[i] = label == NO_INDEX ? NO_INDEX : label_number(&threads, label);
    }
    uint8_t *ranks = rank_classes(view, classes, threads.labels.count, MOST_LANES, LEAST_LANE_SHARE,
                                  &timeline->lanes);
    for (size_t i = 0; i < view->samples->list.count; i++)
        timeline->samples[i].lane = classes[i] == NO_INDEX ? MOST_LANES : ranks[classes[i]];
    for (size_t i = 0; threads.labels.count && i < timeline->lanes.count; i++)
        timeline->lanes.items[i] = threads.labels.items[timeline->lanes.items[i]];
    if (threads.labels.count <= 1)
        timeline->lanes.count = 0;
    label_numbers_free(&threads);
    free(ranks);
}

bool timeline_build(struct timeline *timeline, struct view *shown)
{
    struct view *view = without_timed_steps(shown);
    const struct profile *profile = shown->recorded;
    *timeline =
        (struct timeline){view, view != shown, .length = profile_length(profile, SIDE_AFTER)};
    if (!view)
        return false;
    for (size_t i = 0;
         !event_count(&profile->events, view->spec.metric) && i < profile->series.count; i++) {
        int64_t time = profile->series.items[i].time - profile->recording.timing->span.from;
        if (profile->series.items[i].side == SIDE_AFTER &&
            (!timeline->file_times.count || time > VEC_LAST(&timeline->file_times)))
            VEC_PUSH(&timeline->file_times, time);
    }
    size_t count = view->samples->list.count;
    timeline->samples = allocate(count, sizeof *timeline->samples);
    struct timeline_pass pass = {.leaves = allocate(count, sizeof *pass.leaves)};
    bool done = view_pass(view, find_leaves, &pass);
    if (done) {
        index_vec watched = {0};
        uint8_t *ranks =
            rank_classes(view, pass.leaves, view->groups.list.count, WATCHED, 0, &watched);
        for (size_t i = 0; i < count; i++)
            timeline->samples[i].watched =
                pass.leaves[i] == NO_INDEX ? DROPPED : ranks[pass.leaves[i]];
        find_lanes(timeline, pass.leaves);
        VEC_FREE(&watched);
        free(ranks);
    }
    free(pass.leaves);
    return done;
}

static void mark_batch(void *context, const struct batch *batch)
{
    const struct timeline_pass *pass = context;
    for (size_t sample = batch->begin; sample < batch->end; sample++) {
        struct stack stack = view_rooted_stack(batch->view, sample, batch->buffer);
        bool marked = false;
        for (size_t i = 0; i < stack.depth; i++)
            marked |= stack.items[i] == pass->group;
        pass->timeline->samples[sample].marked = marked;
    }
}

bool timeline_mark(struct timeline *timeline, uint32_t group)
{
    return view_pass(timeline->view, mark_batch, &(struct timeline_pass){timeline, .group = group});
}

void timeline_free(struct timeline *timeline)
{
    if (timeline->owns_view)
        view_free(timeline->view);
    VEC_FREE(&timeline->file_times);
    VEC_FREE(&timeline->lanes);
    free(timeline->samples);
    *timeline = (struct timeline){0};
}

bool timeline_is_by_duration(const struct timeline *timeline)
{
    const struct view *view = timeline->view;
    return !timeline->file_times.count ||
           (view->metric->kind == METRIC_AMOUNT && view->recorded->recording.timing->duration);
}

bool moment_build(struct moment *moment, const struct timeline *timeline, struct interval span,
                  uint32_t files)
{
    struct view *view = &moment->view;
    *moment = (struct moment){*timeline->view, .metric = *timeline->view->metric};
    int64_t *own = allocate(view->samples->list.count, sizeof *own);
    profile_weigh_interval(view->recorded, view->spec.metric, span, own);
    for (size_t i = 0; i < view->samples->list.count; i++) {
        own[i] = timeline->samples[i].watched == DROPPED ? 0 : own[i];
        moment->weight.side[SIDE_AFTER] += own[i];
    }
    bool is_mean = view->metric->kind == METRIC_LEVEL || view->combines_files;
    view->scale =
        (struct scale){BASIS_RUN, {1, 1}, {view_divisor(view) * (is_mean ? MAX(files, 1) : 1), 1}};
    moment->metric.kind = METRIC_AMOUNT;
    view->metric = &moment->metric;
    view->values = own;
    view->has_file_roots = false;
    bool done = flat_build(&moment->flat, view);
    view->values = NULL;
    free(own);
    return done;
}

int64_t round_time_between(int64_t earlier, int64_t time)
{
    int64_t unit = 60 * NANOSECONDS_PER_SECOND;
    while (unit > 1 && time - time % unit <= earlier)
        unit = unit > NANOSECONDS_PER_SECOND ? NANOSECONDS_PER_SECOND : unit / 10;
    return time - time % unit;
}
