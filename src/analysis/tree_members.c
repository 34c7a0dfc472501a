#include "tree_members.h"

#define BATCH_MEMBERS 512
/* Fewer members are not worth starting threads for. */
#define LEAST_SHARED_OUT 4096
#define PIVOTS_TRIED 12
#define LEAST_TO_TRY_PIVOTS 512
/* Each member's stack is elsewhere in memory. Fetched together, the waits overlap. */
#define FETCHED_TOGETHER 32

#define LENGTH_MASK 0xffffffU
#define TAG_MASK 0xfU

struct alignment {
    struct tree *tree;
    size_t worker;
    struct member *members;
    size_t count;
    uint32_t depth; /* down to which all the members agree */
    struct stack pivot;
};

struct alignments {
    struct tree *tree;
    const uint32_t *nodes;
};

static struct tree_scratch *scratch_of(struct tree *tree, size_t worker)
{
    struct tree_scratch *scratch = &tree->scratches[worker];
    if (!scratch->buffer) {
        scratch->buffer = view_buffer(tree->view);
        scratch->kept_buffer = view_buffer(tree->view);
        scratch->kept_sample = NO_INDEX;
        scratch->starts =
            reallocate(NULL, view_depth_bound(tree->view) + 1, sizeof *scratch->starts);
    }
    return scratch;
}

/* The nodes of a path ask for the same member, one after another. */
static struct stack keep_stack(struct tree *tree, size_t worker, uint32_t sample)
{
    struct tree_scratch *scratch = scratch_of(tree, worker);
    if (scratch->kept_sample != sample)
        scratch->kept = tree_stack(tree, sample, scratch->kept_buffer);
    scratch->kept_sample = sample;
    return scratch->kept;
}

static void look_ahead(const struct tree *tree, struct node *node, struct stack pivot)
{
    for (size_t i = 0; i < TREE_AHEAD; i++)
        node->ahead[i] =
            node->depth + i < pivot.depth ? *tree_level(tree, pivot, node->depth + i + 1) + 1 : 0;
}

/* Reading a stack waits for memory, so one reading serves a few nodes. */
void tree_name_pivot_child(struct tree *tree, const struct node *parent, struct node *child)
{
    if (parent->ahead[0]) {
        child->row.group = parent->ahead[0] - 1;
        memcpy(child->ahead, parent->ahead + 1, sizeof child->ahead - sizeof *child->ahead);
        return;
    }
    struct stack pivot = keep_stack(tree, 0, tree->members.items[parent->first_member].sample);
    child->row.group = *tree_level(tree, pivot, child->depth);
    look_ahead(tree, child, pivot);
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
    member->length = stack.depth & LENGTH_MASK;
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
    uint32_t *buffer = scratch_of(tree, worker)->buffer;
    for (size_t i = begin; i < end; i++) {
        if ((i - begin) % FETCHED_TOGETHER == 0)
            prefetch_members(tree, members + i, MIN(end - i, FETCHED_TOGETHER));
        compare_with_pivot(alignment, &members[i], tree_stack(tree, members[i].sample, buffer));
    }
}

const struct member *tree_copy_members(struct tree_scratch *scratch, const struct member *members,
                                       size_t count)
{
    scratch->copies.count = 0;
    VEC_APPEND(&scratch->copies, members, count);
    return scratch->copies.items;
}

/* A counting sort. */
static void sort_by_shared(const struct alignment *alignment)
{
    struct tree *tree = alignment->tree;
    struct member *members = alignment->members;
    struct tree_scratch *scratch = scratch_of(tree, alignment->worker);
    uint32_t *starts = scratch->starts;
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
    const struct member *moved = tree_copy_members(scratch, members, alignment->count);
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
    for (size_t draw = 0; alignment->count > LEAST_TO_TRY_PIVOTS && draw < PIVOTS_TRIED; draw++) {
        alignment->pivot =
            keep_stack(tree, alignment->worker, random_member(alignment, draw).sample);
        size_t shared = 0;
        for (size_t other = 0; other < PIVOTS_TRIED; other++) {
            struct member member = random_member(alignment, other);
            compare_with_pivot(
                alignment, &member,
                tree_stack(tree, member.sample, scratch_of(tree, alignment->worker)->buffer));
            shared += other == draw ? 0 : member.shared;
        }
        best = shared > most ? draw : best;
        most = MAX(most, shared);
    }
    return random_member(alignment, best).sample;
}

/* Only worker 0 may have more than LEAST_SHARED_OUT members, since that loop uses the buffers of
 * every worker. */
static bool compare_members(struct alignment *alignment, struct progress *progress)
{
    alignment->pivot = keep_stack(alignment->tree, alignment->worker, choose_pivot(alignment));
    if (alignment->count > LEAST_SHARED_OUT)
        return parallel_run(&(struct parallel_loop){alignment->count, BATCH_MEMBERS, compare_batch,
                                                    alignment, progress, .activity = "counting"});
    compare_batch(alignment, alignment->worker, 0, alignment->count);
    return progress_repeat(progress);
}

static void align(struct tree *tree, size_t worker, struct node *node)
{
    struct alignment alignment = {tree, worker, tree->members.items + node->first_member,
                                  node->member_count, .depth = node->depth};
    node->aligned = true;
    if (alignment.count == 1) {
        alignment.members->shared = alignment.members->length;
        alignment.members->next = NO_INDEX;
        return;
    }
    compare_members(&alignment, NULL);
    look_ahead(tree, node, alignment.pivot);
    sort_by_shared(&alignment);
}

void tree_align(struct tree *tree, struct node *node)
{
    align(tree, 0, node);
}

static void align_batch(void *context, size_t worker, size_t begin, size_t end)
{
    const struct alignments *alignments = context;
    for (size_t i = begin; i < end; i++)
        align(alignments->tree, worker, tree_node(alignments->tree, alignments->nodes[i]));
}

void tree_align_together(struct tree *tree, const index_heap *soon, double least)
{
    index_vec nodes = {0};
    size_t members = 0;
    for (size_t i = 0; i < soon->count; i++) {
        const struct node *node = tree_node(tree, soon->items[i].index);
        if (soon->items[i].weight >= least && !node->aligned && node->has_children &&
            node->member_count <= LEAST_SHARED_OUT) {
            VEC_PUSH(&nodes, soon->items[i].index);
            members += node->member_count;
        }
    }
    if (members > LEAST_SHARED_OUT) {
        size_t batch_nodes = nodes.count * BATCH_MEMBERS / members + 1;
        parallel_run(&(struct parallel_loop){nodes.count, batch_nodes, align_batch,
                                             &(struct alignments){tree, nodes.items},
                                             tree->view->progress, .activity = "opening"});
    }
    VEC_FREE(&nodes);
}

static struct member member_of(const struct tree *tree, uint32_t sample)
{
    const struct view *view = tree->view;
    return (struct member){.value = tree->own_figures ? view_own_value(view, sample)
                                                      : view->values[sample],
                           .sample = sample,
                           .side = view_sample(view, sample)->side & TAG_MASK,
                           .state = view_sample(view, sample)->state & TAG_MASK};
}

bool tree_list_members(struct tree *tree)
{
    const struct view *view = tree->view;
    VEC_RESERVE(&tree->members, view->samples->list.count);
    struct alignment alignment = {tree, .members = tree->members.items};
    for (uint32_t sample = 0; sample < view->samples->list.count; sample++)
        if (view->values[sample] || tree->own_figures)
            alignment.members[alignment.count++] = member_of(tree, sample);
    if (!alignment.count || !compare_members(&alignment, view->progress))
        return !alignment.count;
    for (size_t i = 0; i < alignment.count; i++)
        if (alignment.members[i].length)
            alignment.members[tree->members.count++] = alignment.members[i];
    alignment.count = tree->members.count;
    sort_by_shared(&alignment);
    return true;
}
