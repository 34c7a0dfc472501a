#include "view_stacks.h"

#include "ncprof/base/parallel.h"

/* Frames in a batch of a pass: enough to be worth handing to a thread. */
#define BATCH_FRAMES 65536
/* Kept stacks may have this many locations more than the profile stores. */
#define MOST_UNSHARED 32000000

/* What the steps leave of a location, as groups. Most have few, and are copied whole, without a
 * branch. The first item of any other is its place in view.long_expansions. */
#define EXPANSION_ITEMS 3
struct expansion {
    uint32_t items[EXPANSION_ITEMS];
    uint32_t count;
};

/* Whether the steps leave anything of a sample, once it has been read. */
enum fate {
    FATE_UNREAD,
    FATE_KEPT,
    FATE_DROPPED
};

/* Each worker adds to a store of its own. */
struct kept_stack {
    stack_id id; /* NO_INDEX for none */
    uint32_t worker;
};

struct kept_stacks {
    struct kept_stack *of_sample;
    struct stacks *stores[MAX_WORKERS];
};

struct pass {
    const struct view *view;
    view_visitor *visit;
    void *context;
    uint32_t *buffers[MAX_WORKERS];
};

static void free_kept(struct kept_stacks *kept)
{
    if (!kept)
        return;
    for (size_t i = 0; i < MAX_WORKERS; i++)
        stacks_free(kept->stores[i]);
    free(kept->of_sample);
    free(kept);
}

void view_free_stacks(struct view *view)
{
    free(view->expansions);
    VEC_FREE(&view->long_expansions);
    free(view->fates);
    free_kept(view->kept);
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

static size_t cut_to_groups(const struct view *view, struct stack locations,
                            const struct sample *sample, uint32_t *buffer)
{
    struct stack frames = cut_stack(view, locations, sample, buffer);
    const uint32_t *group_of = view->groups.of_frame.items;
    for (size_t i = 0; i < frames.depth; i++)
        buffer[i] = group_of[frames.items[i]];
    return frames.depth;
}

void view_prepare_expansions(struct view *view)
{
    if (!filters_go_by_frame(&view->filters))
        return;
    size_t count = view->profile->locations.count, most = 0;
    for (size_t i = 0; i < count; i++)
        most = MAX(most, view->profile->locations.items[i].frame_count);
    uint32_t *groups = allocate(most + EXPANSION_ITEMS + 1, sizeof *groups);
    view->expansions = reallocate(NULL, count, sizeof *view->expansions);
    for (uint32_t location = 0; location < count; location++) {
        struct expansion *expansion = &view->expansions[location];
        size_t depth = cut_to_groups(view, (struct stack){&location, 1}, NULL, groups);
        memcpy(expansion->items, groups, sizeof expansion->items);
        expansion->count = (uint32_t)depth;
        if (depth > EXPANSION_ITEMS) {
            expansion->items[0] = (uint32_t)view->long_expansions.count;
            VEC_APPEND(&view->long_expansions, groups, depth);
        }
    }
    free(groups);
}

static size_t expand_to_groups(const struct view *view, struct stack locations, uint32_t *buffer)
{
    const struct expansion *expansions = view->expansions;
    uint32_t *out = buffer;
    for (size_t i = 0; i < locations.depth; i++) {
        const struct expansion *expansion = &expansions[locations.items[i]];
        uint32_t count = expansion->count;
        memcpy(out, expansion, sizeof *expansion);
        if (count > EXPANSION_ITEMS)
            memcpy(out, view->long_expansions.items + expansion->items[0], count * sizeof *out);
        out += count;
    }
    return (size_t)(out - buffer);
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
    if (view->kept) {
        struct kept_stack kept = view->kept->of_sample[sample];
        return kept.id == NO_INDEX ? (struct stack){0}
                                   : stacks_read(view->kept->stores[kept.worker], kept.id, buffer);
    }
    if (!view->own_values[sample] || (view->fates && view->fates[sample] == FATE_DROPPED))
        return (struct stack){0};
    struct stack locations = locations_of(view, sample, buffer);
    size_t depth = view->expansions
                       ? expand_to_groups(view, locations, buffer)
                       : cut_to_groups(view, locations, view_sample(view, sample), buffer);
    if (view->fates)
        view->fates[sample] = depth ? FATE_KEPT : FATE_DROPPED;
    if (grouping_spans_functions(view->spec.grouping))
        depth = merge_repeats(buffer, depth);
    return (struct stack){buffer, depth};
}

struct stack view_stack(const struct view *view, size_t sample, uint32_t *buffer)
{
    return without_implied_roots(view, view_rooted_stack(view, sample, buffer));
}

bool view_keeps_sample(const struct view *view, size_t sample, uint32_t *buffer)
{
    return !view->fates || view->fates[sample] == FATE_KEPT ||
           view_stack(view, sample, buffer).depth;
}

/* A stack is found in two steps, and each waits for memory. So all take each step at once. */
void view_prefetch(const struct view *view, const uint32_t *samples, size_t count)
{
    const struct kept_stacks *kept = view->kept;
    for (size_t i = 0; i < count; i++) {
        if (kept) {
            __builtin_prefetch(&kept->of_sample[samples[i]]);
        } else {
            __builtin_prefetch(view_sample(view, samples[i]));
            __builtin_prefetch(&view->values[samples[i]]);
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (!kept)
            stacks_prefetch(view->samples->stacks, view_sample(view, samples[i])->stack);
        else if (kept->of_sample[samples[i]].id != NO_INDEX)
            stacks_prefetch(kept->stores[kept->of_sample[samples[i]].worker],
                            kept->of_sample[samples[i]].id);
    }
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
    bool done =
        parallel_run(&(struct parallel_loop){count, BATCH_FRAMES / depth + 1, visit_batch, &pass,
                                             view->progress, .activity = "counting"});
    for (size_t i = 0; i < MAX_WORKERS; i++)
        free(pass.buffers[i]);
    return done;
}

static void keep_batch(void *context, const struct batch *batch)
{
    struct kept_stacks *kept = context;
    if (!kept->stores[batch->worker])
        kept->stores[batch->worker] = stacks_new();
    for (size_t sample = batch->begin; sample < batch->end; sample++) {
        struct stack stack = view_rooted_stack(batch->view, sample, batch->buffer);
        stack_id id = stack.depth ? stacks_append(kept->stores[batch->worker], stack) : NO_INDEX;
        kept->of_sample[sample] = (struct kept_stack){id, (uint32_t)batch->worker};
    }
}

bool view_keep_stacks(struct view *view)
{
    view_need_stacks(view);
    if (view->kept ||
        view->samples->locations > stacks_stored(view->samples->stacks) + MOST_UNSHARED)
        return true;
    struct kept_stacks *kept = allocate(1, sizeof *kept);
    kept->of_sample = allocate(view->samples->list.count, sizeof *kept->of_sample);
    if (view_pass(view, keep_batch, kept))
        view->kept = kept;
    else
        free_kept(kept);
    return view->kept != NULL;
}
