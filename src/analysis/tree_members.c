#include "tree_members.h"

#define BATCH_MEMBERS 4096
#define PIVOTS_TRIED 12
/* Each member's stack is elsewhere in memory. Fetched together, the waits overlap. */
#define FETCHED_TOGETHER 32

struct alignment {
    struct tree *tree;
    struct member *members;
    size_t count;
    uint32_t depth; /* down to which all the members agree */
    struct stack pivot;
};

static uint32_t *buffer_of(struct tree *tree, size_t worker)
{
    if (!tree->buffers[worker])
        tree->buffers[worker] = view_buffer(tree->view);
    return tree->buffers[worker];
}

/* The nodes of a path ask for the same member, one after another. */
static struct stack read_stack(struct tree *tree, uint32_t sample)
{
    if (!tree->last_read.buffer || tree->last_read.sample != sample) {
        if (!tree->last_read.buffer)
            tree->last_read.buffer = view_buffer(tree->view);
        tree->last_read.stack = tree_stack(tree, sample, tree->last_read.buffer);
        tree->last_read.sample = sample;
    }
    return tree->last_read.stack;
}

uint32_t tree_read_group(struct tree *tree, const struct member *member, size_t depth)
{
    return *tree_level(tree, read_stack(tree, member->sample), depth);
}

static void compare_with_pivot(const struct alignment *alignment, struct member *member,
                               struct stack stack)
{
    const struct tree *tree = alignment->tree;
    struct stack pivot = alignment->pivot;
    size_t shared = alignment->depth, most = MIN(stack.depth, pivot.depth);
    while (shared < most &&
           *tree_level(tree, stack, shared + 1) == *tree_level(tree, pivot, shared + 1))
        shared++;
    member->length = (uint32_t)stack.depth;
    member->shared = (uint32_t)shared;
    member->next = shared < stack.depth ? *tree_level(tree, stack, shared + 1) : NO_INDEX;
}

static void prefetch_members(const struct tree *tree, const struct member *members, size_t count)
{
    uint32_t samples[FETCHED_TOGETHER];
    for (size_t i = 0; i < count; i++)
        samples[i] = members[i].sample;
    view_prefetch(tree->view, samples, count);
}

static void compare_batch(void *context, size_t worker, size_t begin, size_t end)
{
    const struct alignment *alignment = context;
    struct tree *tree = alignment->tree;
    struct member *members = alignment->members;
    uint32_t *buffer = buffer_of(tree, worker);
    for (size_t i = begin; i < end; i++) {
        if ((i - begin) % FETCHED_TOGETHER == 0)
            prefetch_members(tree, members + i, MIN(end - i, FETCHED_TOGETHER));
        compare_with_pivot(alignment, &members[i], tree_stack(tree, members[i].sample, buffer));
    }
}

/* A counting sort. */
static void sort_by_shared(const struct alignment *alignment)
{
    struct member *members = alignment->members, *moved = alignment->tree->moved;
    uint32_t *starts = alignment->tree->starts_by_depth;
    size_t deepest = alignment->pivot.depth;
    memset(starts + alignment->depth, 0, (deepest + 1 - alignment->depth) * sizeof *starts);
    for (size_t i = 0; i < alignment->count; i++)
        starts[members[i].shared]++;
    uint32_t start = 0;
    for (size_t depth = deepest + 1; depth-- > alignment->depth;) {
        uint32_t count = starts[depth];
        starts[depth] = start;
        start += count;
    }
    memcpy(moved, members, alignment->count * sizeof *members);
    for (size_t i = 0; i < alignment->count; i++)
        members[starts[moved[i].shared]++] = moved[i];
}

static struct member random_member(const struct alignment *alignment, size_t draw)
{
    return alignment->members[hash_mix(alignment->count, draw) % alignment->count];
}

/* The longer the prefixes that are shared with it, the fewer members are ever read again. A large
 * node tries a few at random, each on the others. */
static uint32_t choose_pivot(struct alignment *alignment)
{
    struct tree *tree = alignment->tree;
    size_t best = 0, most = 0;
    for (size_t draw = 0; alignment->count > BATCH_MEMBERS && draw < PIVOTS_TRIED; draw++) {
        alignment->pivot = read_stack(tree, random_member(alignment, draw).sample);
        size_t shared = 0;
        for (size_t other = 0; other < PIVOTS_TRIED; other++) {
            struct member member = random_member(alignment, other);
            compare_with_pivot(alignment, &member,
                               tree_stack(tree, member.sample, buffer_of(tree, 0)));
            shared += other == draw ? 0 : member.shared;
        }
        best = shared > most ? draw : best;
        most = MAX(most, shared);
    }
    return random_member(alignment, best).sample;
}

static bool compare_members(struct alignment *alignment, struct progress *progress)
{
    if (alignment->count <= FETCHED_TOGETHER)
        prefetch_members(alignment->tree, alignment->members, alignment->count);
    alignment->pivot = read_stack(alignment->tree, choose_pivot(alignment));
    return parallel_run(&(struct parallel_loop){alignment->count, BATCH_MEMBERS, compare_batch,
                                                alignment, progress, "counting"});
}

void tree_align(struct tree *tree, struct node *node)
{
    struct alignment alignment = {tree, tree->members.items + node->first_member,
                                  node->member_count, .depth = node->depth};
    node->aligned = true;
    if (alignment.count == 1) {
        alignment.members->shared = alignment.members->length;
        alignment.members->next = NO_INDEX;
        return;
    }
    compare_members(&alignment, NULL);
    sort_by_shared(&alignment);
}

bool tree_list_members(struct tree *tree)
{
    const struct view *view = tree->view;
    VEC_RESERVE(&tree->members, view->samples->list.count);
    struct alignment alignment = {tree, .members = tree->members.items};
    for (uint32_t sample = 0; sample < view->samples->list.count; sample++)
        if (view->values[sample] || tree->own_figures)
            alignment.members[alignment.count++].sample = sample;
    if (!alignment.count || !compare_members(&alignment, view->progress))
        return !alignment.count;
    for (size_t i = 0; i < alignment.count; i++)
        if (alignment.members[i].length)
            alignment.members[tree->members.count++] = alignment.members[i];
    alignment.count = tree->members.count;
    tree->moved = reallocate(NULL, alignment.count, sizeof *tree->moved);
    tree->starts_by_depth = reallocate(NULL, view_depth_bound(view) + 1, sizeof(uint32_t));
    sort_by_shared(&alignment);
    return true;
}
