#include "ncprof/analysis/hot_lines.h"

#include "ncprof/base/number.h"
#include "ncprof/base/parallel.h"

/* A slot is one level of one query's path. They are numbered through all the queries. */
struct line_tally {
    uint32_t slot;
    uint32_t frame;
    uint64_t size;
};

struct line_tallies {
    struct id_map index; /* by slot and line */
    VEC(struct line_tally) list;
};

struct line_search {
    const struct line_query *queries;
    size_t count;
    struct line_tallies parts[MAX_WORKERS];
};

static void add_tally(struct line_tallies *tallies, const struct profile *profile,
                      struct line_tally tally)
{
    if (tally.frame >= profile->frames.count || !profile->frames.items[tally.frame].line)
        return;
    uint64_t key = id_pair(tally.slot, profile->frames.items[tally.frame].line);
    uint32_t index = id_map_add(&tallies->index, key, (uint32_t)tallies->list.count);
    if (index == tallies->list.count) {
        VEC_PUSH(&tallies->list, tally);
        return;
    }
    struct line_tally *known = &tallies->list.items[index];
    known->size += tally.size;
    known->frame = MIN(known->frame, tally.frame); /* whichever worker met it */
}

/* The frames of a stack that follow the query's path; none if it does not. */
static struct stack frames_on_path(const struct view *view, const struct line_query *query,
                                   struct stack frames)
{
    size_t depth = query->path.depth;
    if (frames.depth < depth)
        return (struct stack){0};
    size_t first = query->at_leaf ? 0 : frames.depth - depth;
    for (size_t i = 0; i < depth; i++)
        if (view->groups.of_frame.items[frames.items[first + i]] != query->path.items[i])
            return (struct stack){0};
    return (struct stack){frames.items + first, depth};
}

static void tally_batch(void *context, const struct batch *batch)
{
    struct line_search *search = context;
    const struct view *view = batch->view;
    for (size_t sample = batch->begin; sample < batch->end; sample++) {
        uint64_t size = magnitude(view->values[sample]);
        if (!size || view_sample(view, sample)->side != SIDE_AFTER)
            continue;
        struct stack stack = view_frames(view, sample, batch->buffer);
        uint32_t slot = 0;
        for (size_t i = 0; i < search->count; i++) {
            const struct line_query *query = &search->queries[i];
            struct stack frames = frames_on_path(view, query, stack);
            for (uint32_t level = 0; level < frames.depth; level++)
                add_tally(&search->parts[batch->worker], view->profile,
                          (struct line_tally){slot + level, frames.items[level], size});
            slot += (uint32_t)query->path.depth;
        }
    }
}

static void answer(const struct line_search *search, const struct line_tallies *all)
{
    size_t slots = 0;
    for (size_t i = 0; i < search->count; i++)
        slots += search->queries[i].path.depth;
    struct line_tally *best = allocate(slots, sizeof *best);
    for (size_t i = 0; i < all->list.count; i++) {
        struct line_tally tally = all->list.items[i], *rival = &best[tally.slot];
        if (tally.size > rival->size || (tally.size == rival->size && tally.frame < rival->frame))
            *rival = tally;
    }
    for (size_t i = 0, slot = 0; i < search->count; i++)
        for (size_t level = 0; level < search->queries[i].path.depth; level++, slot++)
            search->queries[i].frames[level] = best[slot].size ? best[slot].frame : NO_INDEX;
    free(best);
}

static void free_tallies(struct line_tallies *tallies)
{
    id_map_free(&tallies->index);
    VEC_FREE(&tallies->list);
}

static bool has_lines(const struct profile *profile)
{
    for (size_t i = 0; i < profile->frames.count; i++)
        if (profile->frames.items[i].line)
            return true;
    return false;
}

bool hot_lines_find(const struct view *view, const struct line_query *queries, size_t count)
{
    struct line_search search = {.queries = queries, .count = count};
    bool done = !count || !has_lines(view->profile) || view_pass(view, tally_batch, &search);
    struct line_tallies all = {0};
    for (size_t worker = 0; worker < MAX_WORKERS; worker++) {
        for (size_t i = 0; i < search.parts[worker].list.count; i++)
            add_tally(&all, view->profile, search.parts[worker].list.items[i]);
        free_tallies(&search.parts[worker]);
    }
    answer(&search, &all);
    free_tallies(&all);
    return done;
}
