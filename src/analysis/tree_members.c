#include "tree_members.h"

#include "ncprof/base/sort.h"

#define WINDOW_LEVELS 16
#define BATCH_MEMBERS 8192

/* A loop over the members of one node. */
struct member_loop {
    struct tree *tree;
    const struct node *node;
    struct stack pivot;
    struct ranked *ranks;
};

static uint32_t *buffer_of(struct tree *tree, size_t worker)
{
    if (!tree->buffers[worker])
        tree->buffers[worker] = view_buffer(tree->view);
    return tree->buffers[worker];
}

static void set_window(const struct tree *tree, struct member *member, struct stack stack,
                       size_t depth)
{
    const uint32_t *groups = member->window = tree_level(tree, stack, depth);
    if (!tree->windows)
        return;
    uint32_t *copy = tree->windows + (size_t)member->sample * WINDOW_LEVELS;
    member->window = copy = tree->inverted ? copy : copy + WINDOW_LEVELS - 1;
    for (ptrdiff_t i = 0; i < (ptrdiff_t)MIN(stack.depth + 1 - depth, WINDOW_LEVELS); i++)
        copy[i * tree->step] = groups[i * tree->step];
}

static void list_batch(void *context, const struct batch *batch)
{
    struct tree *tree = context;
    for (size_t sample = batch->begin; sample < batch->end; sample++) {
        bool counts =
            batch->view->values[sample] || (batch->view->has_file_roots && !tree->inverted);
        struct stack stack = counts ? tree_stack(tree, sample, batch->buffer) : (struct stack){0};
        struct member *member = &tree->members.items[sample];
        *member = (struct member){.length = (uint32_t)stack.depth, .sample = (uint32_t)sample};
        if (stack.depth)
            set_window(tree, member, stack, 1);
    }
}

bool tree_list_members(struct tree *tree)
{
    size_t count = tree->view->samples->list.count;
    tree->step = tree->inverted ? 1 : -1;
    tree->window_levels = INT32_MAX;
    if (!view_has_kept_stacks(tree->view)) {
        tree->window_levels = WINDOW_LEVELS;
        tree->windows = reallocate(NULL, count, WINDOW_LEVELS * sizeof *tree->windows);
    }
    VEC_RESERVE(&tree->members, count);
    if (!view_pass(tree->view, list_batch, tree))
        return false;
    for (size_t sample = 0; sample < count; sample++)
        if (tree->members.items[sample].length)
            tree->members.items[tree->members.count++] = tree->members.items[sample];
    return true;
}

static void run_over_members(struct member_loop *loop, parallel_body *body)
{
    parallel_run(&(struct parallel_loop){
        .count = loop->node->member_count, .batch = BATCH_MEMBERS, .body = body, .context = loop});
}

static void move_batch(void *context, size_t worker, size_t begin, size_t end)
{
    const struct member_loop *loop = context;
    struct tree *tree = loop->tree;
    struct member *members = tree->members.items + loop->node->first_member;
    for (size_t i = begin; i < end; i++)
        if (members[i].length >= loop->node->window)
            set_window(tree, &members[i],
                       tree_stack(tree, members[i].sample, buffer_of(tree, worker)),
                       loop->node->window);
}

void tree_move_windows(struct tree *tree, struct node *node)
{
    if (node->window && node->depth + 1 < node->window + tree->window_levels)
        return;
    node->window = node->depth + 1;
    run_over_members(&(struct member_loop){.tree = tree, .node = node}, move_batch);
}

static void compare_batch(void *context, size_t worker, size_t begin, size_t end)
{
    const struct member_loop *loop = context;
    struct tree *tree = loop->tree;
    const struct member *members = tree->members.items + loop->node->first_member;
    for (size_t i = begin; i < end; i++) {
        struct stack stack = tree_stack(tree, members[i].sample, buffer_of(tree, worker));
        size_t depth = loop->node->depth, deepest = MIN(stack.depth, loop->pivot.depth);
        while (depth < deepest &&
               *tree_level(tree, stack, depth + 1) == *tree_level(tree, loop->pivot, depth + 1))
            depth++;
        loop->ranks[i] = (struct ranked){(double)depth, (uint32_t)i};
    }
}

/* Reading each stack once, from end to end, is far quicker than a visit at every level. */
void tree_align(struct tree *tree, struct node *node)
{
    struct member *members = tree->members.items + node->first_member;
    uint32_t *buffer = view_buffer(tree->view);
    struct member_loop loop = {tree, node,
                               tree_stack(tree, members[node->member_count / 2].sample, buffer),
                               reallocate(NULL, node->member_count, sizeof *loop.ranks)};
    run_over_members(&loop, compare_batch);
    sort_ranked(loop.ranks, node->member_count);
    reorder(members, sizeof *members, loop.ranks, node->member_count);
    if (!tree->common_prefix)
        tree->common_prefix = reallocate(NULL, tree->members.count, sizeof *tree->common_prefix);
    for (size_t i = 0; i < node->member_count; i++)
        tree->common_prefix[node->first_member + i] = (uint32_t)loop.ranks[i].size;
    node->aligned = true;
    free(loop.ranks);
    free(buffer);
}

/* A chain asks for the same member at each of its levels. */
uint32_t tree_read_group(struct tree *tree, const struct member *member, size_t depth)
{
    if (!tree->last_read.buffer || tree->last_read.sample != member->sample) {
        tree->last_read.buffer =
            tree->last_read.buffer ? tree->last_read.buffer : view_buffer(tree->view);
        tree->last_read.stack = tree_stack(tree, member->sample, tree->last_read.buffer);
        tree->last_read.sample = member->sample;
    }
    return *tree_level(tree, tree->last_read.stack, depth);
}
