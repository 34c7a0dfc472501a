#include "ncprof/analysis/view.h"

#include "ncprof/analysis/graph_rows.h"
#include "ncprof/analysis/own.h"
#include "ncprof/base/number.h"
#include "ncprof/base/parallel.h"
#include "ncprof/model/estimate/spread.h"

/* Frames in a batch of a pass: enough to be worth handing to a thread. */
#define BATCH_FRAMES 65536
/* Kept stacks may have this many locations more than the profile stores. */
#define MOST_UNSHARED 32000000

/* A location's frames as groups. Most have few, and are copied whole, without a branch. */
#define EXPANSION_ITEMS 3
struct expansion {
    uint32_t items[EXPANSION_ITEMS];
    uint32_t count;
};

struct kept_stacks {
    struct stack *stacks;
    struct arena arenas[MAX_WORKERS];
};

struct pass {
    const struct view *view;
    view_visitor *visit;
    void *context;
    uint32_t *buffers[MAX_WORKERS];
};

static void prepare_expansions(struct view *view)
{
    const struct profile *profile = view->profile;
    view->expansions = allocate(profile->locations.count, sizeof *view->expansions);
    for (size_t i = 0; i < profile->locations.count; i++) {
        const struct location *location = &profile->locations.items[i];
        view->expansions[i].count = location->frame_count;
        for (size_t at = 0; at < MIN(location->frame_count, EXPANSION_ITEMS); at++)
            view->expansions[i].items[at] = view->groups.of_frame.items[location->first_frame + at];
    }
}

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
    view->samples = samples;
    view->values = samples->values.items[view->spec.metric].items;
    view->own_values = view->excerpt && view->excerpt->every_snapshot
                           ? view->excerpt->every_snapshot
                           : view->values;
}

void view_need_stacks(struct view *view)
{
    use_samples(view, profile_with_stacks(view->profile));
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
    groups_build(&view->groups, recorded, spec->grouping);
    if (!compile_steps(view, error)) {
        view_free(view);
        return NULL;
    }
    use_samples(view, &profile->samples);
    if (!view_shows_graph(view))
        view_need_stacks(view);
    if (!view->filters.count)
        prepare_expansions(view);
    prepare_files(view);
    bool hides_waiting =
        metric_counts_waiting(view->metric) && steps_have(&spec->steps, STEP_NO_WAITING);
    view->shared = hides_waiting ? busy_part(view) : view_whole(view);
    return view;
}

static void free_kept(struct kept_stacks *kept)
{
    if (!kept)
        return;
    for (size_t i = 0; i < MAX_WORKERS; i++)
        arena_free(&kept->arenas[i]);
    free(kept->stacks);
    free(kept);
}

void view_free(struct view *view)
{
    if (!view)
        return;
    steps_free(&view->spec.steps);
    groups_free(&view->groups);
    filters_free(&view->filters);
    free(view->expansions);
    free_kept(view->kept);
    excerpt_free(view->excerpt);
    free(view);
}

size_t view_depth_bound(const struct view *view)
{
    return view->samples->depth_bound + view->filters.count;
}

/* Writing a location may run a whole expansion past its end. */
static size_t stack_room(const struct view *view)
{
    return view_depth_bound(view) + EXPANSION_ITEMS + 1;
}

/* A buffer holds a stack as it is shown, then as it is stored, and then the places of a cut. */
uint32_t *view_buffer(const struct view *view)
{
    bool needs_places = steps_have(&view->spec.steps, STEP_COLLAPSE_RECURSION);
    return allocate(2 * stack_room(view) + (needs_places ? view->groups.of_frame.count : 0),
                    sizeof(uint32_t));
}

static struct stack locations_of(const struct view *view, size_t sample, uint32_t *buffer)
{
    return stacks_read(view->samples->stacks, view_sample(view, sample)->stack,
                       buffer + stack_room(view));
}

static struct stack without_implied_roots(const struct view *view, struct stack stack)
{
    return (struct stack){stack.items, stack.depth - MIN(stack.depth, view->implied_roots)};
}

static struct stack cut_stack(const struct view *view, struct stack stack,
                              const struct sample *sample, uint32_t *buffer)
{
    const struct location *locations = view->profile->locations.items;
    uint32_t *out = buffer;
    for (size_t i = 0; i < stack.depth; i++) {
        uint32_t first = locations[stack.items[i]].first_frame,
                 count = locations[stack.items[i]].frame_count;
        for (uint32_t at = 0; at <= EXPANSION_ITEMS; at++)
            out[at] = first + at;
        for (uint32_t at = EXPANSION_ITEMS + 1; at < count; at++)
            out[at] = first + at;
        out += count;
    }
    struct cut cut = {buffer, (size_t)(out - buffer), sample, buffer + 2 * stack_room(view)};
    filters_apply(&view->filters, &cut);
    return (struct stack){cut.frames, cut.depth};
}

struct stack view_frames(const struct view *view, size_t sample, uint32_t *buffer)
{
    struct stack locations = locations_of(view, sample, buffer);
    return without_implied_roots(view,
                                 cut_stack(view, locations, view_sample(view, sample), buffer));
}

bool view_keeps_location(const struct view *view, uint32_t location, uint32_t *buffer)
{
    return cut_stack(view, (struct stack){&location, 1}, &(struct sample){0}, buffer).depth > 0;
}

static size_t expand_to_groups(const struct view *view, size_t sample, uint32_t *buffer)
{
    const struct profile *profile = view->profile;
    const struct expansion *expansions = view->expansions;
    struct stack stack = locations_of(view, sample, buffer);
    uint32_t *out = buffer;
    for (size_t i = 0; i < stack.depth; i++) {
        const struct expansion *expansion = &expansions[stack.items[i]];
        uint32_t count = expansion->count;
        memcpy(out, expansion, sizeof *expansion);
        if (count > EXPANSION_ITEMS)
            memcpy(out,
                   view->groups.of_frame.items +
                       profile->locations.items[stack.items[i]].first_frame,
                   count * sizeof *out);
        out += count;
    }
    return (size_t)(out - buffer);
}

static size_t cut_to_groups(const struct view *view, size_t sample, uint32_t *buffer)
{
    struct stack frames =
        cut_stack(view, locations_of(view, sample, buffer), view_sample(view, sample), buffer);
    const uint32_t *group_of = view->groups.of_frame.items;
    for (size_t i = 0; i < frames.depth; i++)
        buffer[i] = group_of[frames.items[i]];
    return frames.depth;
}

/* A call within one file or module is no step down their tree. */
static size_t merge_repeats(uint32_t *groups, size_t depth)
{
    size_t kept = 0;
    for (size_t i = 0; i < depth; i++)
        if (!kept || groups[i] != groups[kept - 1])
            groups[kept++] = groups[i];
    return kept;
}

struct stack view_rooted_stack(const struct view *view, size_t sample, uint32_t *buffer)
{
    if (view->kept)
        return view->kept->stacks[sample];
    if (!view->own_values[sample])
        return (struct stack){0};
    size_t depth = view->expansions ? expand_to_groups(view, sample, buffer)
                                    : cut_to_groups(view, sample, buffer);
    if (grouping_spans_functions(view->spec.grouping))
        depth = merge_repeats(buffer, depth);
    return (struct stack){buffer, depth};
}

struct stack view_stack(const struct view *view, size_t sample, uint32_t *buffer)
{
    return without_implied_roots(view, view_rooted_stack(view, sample, buffer));
}

void view_prefetch(const struct view *view, size_t sample, bool from_root)
{
    if (!view->kept) {
        stacks_prefetch(view->samples->stacks, view_sample(view, sample)->stack);
        return;
    }
    struct stack stack = view->kept->stacks[sample];
    if (stack.depth)
        __builtin_prefetch(stack.items + (from_root ? stack.depth - 1 : 0));
}

static void visit_batch(void *context, size_t worker, size_t begin, size_t end)
{
    struct pass *pass = context;
    if (!pass->buffers[worker])
        pass->buffers[worker] = view_buffer(pass->view);
    pass->visit(pass->context,
                &(struct batch){pass->view, worker, begin, end, pass->buffers[worker]});
}

bool view_pass(const struct view *view, view_visitor *visit, void *context)
{
    size_t count = view->samples->list.count, depth = view->samples->locations / MAX(count, 1) + 1;
    struct pass pass = {.view = view, .visit = visit, .context = context};
    bool done = parallel_run(&(struct parallel_loop){count, BATCH_FRAMES / depth + 1, visit_batch,
                                                     &pass, view->progress, "counting"});
    for (size_t i = 0; i < MAX_WORKERS; i++)
        free(pass.buffers[i]);
    return done;
}

static void keep_batch(void *context, const struct batch *batch)
{
    struct kept_stacks *kept = context;
    struct arena arena = kept->arenas[batch->worker];
    for (size_t sample = batch->begin; sample < batch->end; sample++) {
        struct stack stack = view_rooted_stack(batch->view, sample, batch->buffer);
        size_t size = stack.depth * sizeof *stack.items;
        if (size)
            kept->stacks[sample] = (struct stack){
                memcpy(arena_allocate(&arena, size), stack.items, size), stack.depth};
    }
    kept->arenas[batch->worker] = arena;
}

bool view_keep_stacks(struct view *view)
{
    view_need_stacks(view);
    if (view->kept ||
        view->samples->locations > stacks_stored(view->samples->stacks) + MOST_UNSHARED)
        return true;
    struct kept_stacks *kept = allocate(1, sizeof *kept);
    kept->stacks = allocate(view->samples->list.count, sizeof *kept->stacks);
    if (view_pass(view, keep_batch, kept))
        view->kept = kept;
    else
        free_kept(kept);
    return view->kept != NULL;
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
