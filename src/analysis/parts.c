#include "ncprof/analysis/parts.h"

#include "ncprof/base/parallel.h"

struct part_tally {
    struct weight self, total;
    uint32_t last_self, last_total; /* samples, plus one */
};

struct part_counter {
    const bool *marks;
    const struct frame_rows *of_frame;
    size_t count;
    enum self_rule rule;
    struct part_tally *tallies[MAX_WORKERS];
};

static void add_to(struct part_tally *tally, const struct view *view, size_t sample, bool leaf)
{
    weight_add_once(&tally->total, &tally->last_total, view, sample);
    if (leaf)
        weight_add_once(&tally->self, &tally->last_self, view, sample);
}

static void tally_batch(void *context, const struct batch *batch)
{
    struct part_counter *counter = context;
    const struct view *view = batch->view;
    if (!counter->tallies[batch->worker])
        counter->tallies[batch->worker] = allocate(counter->count, sizeof(struct part_tally));
    struct part_tally *tallies = counter->tallies[batch->worker];
    for (size_t sample = batch->begin; sample < batch->end; sample++) {
        struct stack stack = view_stack(view, sample, batch->buffer);
        if (stack_find_marked(stack, 0, counter->marks) == stack.depth)
            continue;
        stack = view_frames(view, sample, batch->buffer);
        for (size_t i = 0; i < stack.depth; i++) {
            uint32_t frame = stack.items[i];
            if (frame >= view->profile->frames.count ||
                !counter->marks[view->groups.of_frame.items[frame]])
                continue;
            const struct frame *frames = view->profile->frames.items;
            bool leaf = i == 0 || (counter->rule == SELF_OF_LOCATION &&
                                   frames[frame].location == frames[stack.items[0]].location);
            const struct frame_rows *rows = &counter->of_frame[frame];
            add_to(&tallies[rows->part[view_sample(view, sample)->side]], view, sample, leaf);
            add_to(&tallies[rows->whole], view, sample, leaf);
        }
    }
}

struct row *parts_count(const struct view *view, const bool *marks,
                        const struct frame_rows *of_frame, size_t count, enum self_rule rule)
{
    struct part_counter counter = {marks, of_frame, count, rule, {0}};
    struct row *rows =
        view_pass(view, tally_batch, &counter) ? allocate(count, sizeof *rows) : NULL;
    for (size_t i = 0; rows && i < count; i++) {
        rows[i].calls = CALLS_UNKNOWN;
        for (size_t worker = 0; worker < MAX_WORKERS; worker++) {
            if (counter.tallies[worker]) {
                weight_add(&rows[i].self, counter.tallies[worker][i].self);
                weight_add(&rows[i].total, counter.tallies[worker][i].total);
            }
        }
    }
    for (size_t worker = 0; worker < MAX_WORKERS; worker++)
        free(counter.tallies[worker]);
    return rows;
}

bool part_is_hotter(const struct view *view, const struct row *a, const struct row *b)
{
    amount left = view_size(view, a->total), right = view_size(view, b->total);
    if (left != right)
        return left > right;
    return view_size(view, a->self) > view_size(view, b->self);
}
