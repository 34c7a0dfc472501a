#include "ncprof/analysis/tree.h"

#include <math.h>

#include "tree_members.h"

#include "ncprof/analysis/own.h"
#include "ncprof/base/number.h"
#include "ncprof/base/sort.h"

/* Each member's stack is elsewhere in memory, so ask for it this many members ahead. */
#define PREFETCH_AHEAD 16

/* A node is aligned if its members times its depth are this many, and it took nearly all the
 * members of the nodes above it. */
#define ALIGNED_FRAMES 8192
#define ALIGNED_CHAIN 3

bool tree_build(struct tree *tree, struct view *view, bool inverted, enum sort_key sort)
{
    view_need_stacks(view);
    *tree = (struct tree){
        .view = view, .inverted = inverted, .sort = sort, .certainty = certainty_of_samples(view)};
    if (!tree_list_members(tree))
        return false;
    size_t count = tree->members.count;
    struct node root = {.row = {.group = NO_INDEX, .calls = CALLS_UNKNOWN},
                        .parent = NO_INDEX,
                        .member_count = (uint32_t)count,
                        .window = 1,
                        .has_children = count > 0,
                        .open = true};
    tree->own_figures = view->has_file_roots && !inverted;
    for (size_t i = 0; i < count; i++)
        weight_add_sample(&root.row.total, view, tree->members.items[i].sample);
    VEC_PUSH(&tree->nodes, root);
    VEC_PUSH(&tree->order, TREE_ROOT);
    tree->moved = reallocate(NULL, count, sizeof *tree->moved);
    tree->children_of_members = reallocate(NULL, count, sizeof *tree->children_of_members);
    tree->child_of_group = allocate(view->groups.list.count, sizeof *tree->child_of_group);
    tree_expand(tree, TREE_ROOT);
    return true;
}

void tree_free(struct tree *tree)
{
    VEC_FREE(&tree->nodes);
    VEC_FREE(&tree->order);
    VEC_FREE(&tree->members);
    free(tree->common_prefix);
    free(tree->windows);
    for (size_t i = 0; i < MAX_WORKERS; i++)
        free(tree->buffers[i]);
    free(tree->last_read.buffer);
    free(tree->moved);
    free(tree->children_of_members);
    free(tree->child_of_group);
    *tree = (struct tree){0};
}

static inline void add_member(const struct tree *tree, struct node *node,
                              const struct member *member)
{
    const struct sample *sample = view_sample(tree->view, member->sample);
    int64_t value = tree->own_figures ? view_own_value(tree->view, member->sample)
                                      : tree->view->values[member->sample];
    node->member_count++;
    node->has_children |= member->length > node->depth;
    node->row.total.side[sample->side] += value;
    if (node->depth == (tree->inverted ? 1 : member->length))
        node->row.self.side[sample->side] += value;
    if (sample->state == STATE_RUNNING)
        node->busy += (int64_t)magnitude(value);
    else if (sample->state == STATE_UNKNOWN)
        node->unknown += (int64_t)magnitude(value);
}

/* The windows of an aligned node are left behind, since few of its members are looked at. */
static uint32_t child_for(struct tree *tree, uint32_t index, const struct node *parent,
                          const struct member *member)
{
    uint32_t depth = parent->depth + 1, level = depth - parent->window;
    uint32_t group = level < tree->window_levels ? member->window[(ptrdiff_t)level * tree->step]
                                                 : tree_read_group(tree, member, depth);
    if (!tree->child_of_group[group]) {
        tree->child_of_group[group] = (uint32_t)tree->nodes.count;
        static const struct node blank = {.row.calls = CALLS_UNKNOWN}; /* quicker than zeroing */
        VEC_PUSH(&tree->nodes, blank);
        struct node *child = &VEC_LAST(&tree->nodes);
        child->row.group = group;
        child->parent = index;
        child->depth = depth;
        child->window = parent->window;
    }
    return tree->child_of_group[group];
}

/* Gives the first child, unseen, the members of an aligned node that follow the pivot past that
 * child. Their weight is the node's less that of the others. Returns their count. */
static uint32_t pass_down(struct tree *tree, uint32_t index)
{
    struct node parent = *tree_node(tree, index), others = {0};
    const struct member *members = tree->members.items + parent.first_member;
    uint32_t count = parent.member_count;
    for (; count && tree->common_prefix[parent.first_member + count - 1] <= parent.depth + 1;
         count--)
        add_member(tree, &others, &members[count - 1]);
    if (!count)
        return 0;
    struct node *child = tree_node(tree, child_for(tree, index, &parent, members));
    for (size_t side = 0; side < SIDE_COUNT; side++)
        child->row.total.side[side] = parent.row.total.side[side] - others.row.total.side[side];
    child->busy = parent.busy - others.busy;
    child->unknown = parent.unknown - others.unknown;
    child->member_count = count;
    child->has_children = child->aligned = true;
    return count;
}

/* Makes the children, and notes each member's child; TREE_ROOT for one that ends at the parent. */
static void make_children(struct tree *tree, uint32_t index, uint32_t passed)
{
    struct node parent = *tree_node(tree, index);
    const struct member *members = tree->members.items + parent.first_member;
    ptrdiff_t offset =
        (ptrdiff_t)MIN(parent.depth + 1 - parent.window, tree->window_levels - 1) * tree->step;
    for (size_t i = passed; i < parent.member_count; i++) {
        if (i + PREFETCH_AHEAD < parent.member_count &&
            members[i + PREFETCH_AHEAD].length > parent.depth)
            __builtin_prefetch(members[i + PREFETCH_AHEAD].window + offset);
        tree->children_of_members[i] = TREE_ROOT;
        if (members[i].length == parent.depth)
            continue;
        tree->children_of_members[i] = child_for(tree, index, &parent, &members[i]);
        add_member(tree, tree_node(tree, tree->children_of_members[i]), &members[i]);
    }
}

/* Gives each child its part of the parent's range. The members that end at the parent follow. */
static void partition(struct tree *tree, const struct node *parent, uint32_t passed)
{
    struct node *children = tree_node(tree, parent->first_child);
    uint32_t next = parent->first_member;
    for (size_t i = 0; i < parent->child_count; i++) {
        children[i].first_member = next;
        next += children[i].member_count;
        tree->child_of_group[children[i].row.group] = 0;
    }
    if (children[0].member_count == parent->member_count)
        return;
    memcpy(tree->moved + passed, tree->members.items + parent->first_member + passed,
           (parent->member_count - passed) * sizeof *tree->moved);
    children[0].first_member += passed;
    for (size_t i = passed; i < parent->member_count; i++) {
        uint32_t child = tree->children_of_members[i];
        uint32_t place = child ? tree_node(tree, child)->first_member++ : next++;
        tree->members.items[place] = tree->moved[i];
    }
    for (size_t i = 0; i < parent->child_count; i++)
        children[i].first_member -= children[i].member_count;
}

uint32_t tree_outermost(const struct tree *tree, uint32_t node)
{
    while (tree_node(tree, node)->depth > 1)
        node = tree_node(tree, node)->parent;
    return node;
}

bool tree_has_threads(const struct tree *tree)
{
    return tree->nodes.count > 1 && !tree->inverted &&
           group_is_thread(&tree->view->groups, tree_node(tree, TREE_ROOT + 1)->row.group);
}

bool tree_is_own(const struct tree *tree, uint32_t node)
{
    return group_is_own(&tree->view->groups, tree_node(tree, node)->row.group);
}

bool tree_is_main_thread(const struct tree *tree, uint32_t node)
{
    if (tree_node(tree, node)->depth != 1 ||
        !group_is_thread(&tree->view->groups, tree_node(tree, node)->row.group))
        return false;
    const struct profile *profile = tree->view->profile;
    uint32_t label = tree->view->groups.list.items[tree_node(tree, node)->row.group].label;
    return label != NO_INDEX && profile->recording.main_thread &&
           profile->labels.items[label].text == profile->recording.main_thread;
}

/* Threads that are all sampled on every tick have equal totals: the main one leads, then the
 * busiest. */
static void order_threads(const struct tree *tree, uint32_t *order, uint32_t count)
{
    bool by_work = tree->sort != SORT_NAME && metric_counts_waiting(tree->view->metric);
    struct ranked *ranks = allocate(count, sizeof *ranks);
    for (uint32_t i = 0; i < count; i++) {
        double busy = by_work ? (double)tree_node(tree, order[i])->busy : 0;
        ranks[i] = (struct ranked){tree_is_main_thread(tree, order[i]) ? HUGE_VAL : busy, i};
    }
    sort_ranked(ranks, count);
    reorder(order, sizeof *order, ranks, count);
    free(ranks);
}

static void sort_children(struct tree *tree, const struct node *parent)
{
    uint32_t *order = tree->order.items + parent->first_child;
    rows_order(tree->view, tree->nodes.items, sizeof *tree->nodes.items, order, parent->child_count,
               tree->sort);
    if (parent->depth == 0 && tree_has_threads(tree))
        order_threads(tree, order, parent->child_count);
    for (uint32_t rank = 0; rank < parent->child_count; rank++)
        tree_node(tree, order[rank])->rank = rank;
}

static bool is_in_chain(const struct tree *tree, const struct node *node)
{
    if ((size_t)node->member_count * node->depth < ALIGNED_FRAMES || node->depth <= ALIGNED_CHAIN)
        return false;
    const struct node *above = node;
    for (int i = 0; i < ALIGNED_CHAIN; i++)
        above = tree_node(tree, above->parent);
    return node->member_count >= above->member_count - above->member_count / 4;
}

void tree_expand(struct tree *tree, uint32_t node)
{
    if (tree_node(tree, node)->first_child || !tree_node(tree, node)->has_children)
        return;
    uint32_t first = (uint32_t)tree->nodes.count;
    if (!tree_node(tree, node)->aligned && is_in_chain(tree, tree_node(tree, node)))
        tree_align(tree, tree_node(tree, node));
    if (!tree_node(tree, node)->aligned)
        tree_move_windows(tree, tree_node(tree, node));
    uint32_t passed = tree_node(tree, node)->aligned ? pass_down(tree, node) : 0;
    make_children(tree, node, passed);
    struct node *parent = tree_node(tree, node);
    parent->first_child = first;
    parent->child_count = (uint32_t)tree->nodes.count - first;
    for (uint32_t child = first; child < tree->nodes.count; child++)
        VEC_PUSH(&tree->order, child);
    partition(tree, parent, passed);
    sort_children(tree, parent);
}

void tree_open(struct tree *tree, uint32_t node)
{
    tree_expand(tree, node);
    tree_node(tree, node)->open = tree_node(tree, node)->has_children;
    tree->generation++;
}

void tree_close(struct tree *tree, uint32_t node)
{
    tree_node(tree, node)->open = node == TREE_ROOT;
    tree->generation++;
}

void tree_open_ancestors(struct tree *tree, uint32_t node)
{
    while ((node = tree_node(tree, node)->parent) != NO_INDEX)
        if (!tree_node(tree, node)->open)
            tree_open(tree, node);
}

uint32_t tree_heaviest_frame(const struct tree *tree, uint32_t node)
{
    const struct node *own = tree_node(tree, node);
    const int64_t *values = tree->view->values;
    uint32_t sample = tree->members.items[own->first_member].sample;
    for (size_t i = own->first_member; i < own->first_member + own->member_count; i++)
        if (magnitude(values[tree->members.items[i].sample]) > magnitude(values[sample]))
            sample = tree->members.items[i].sample;
    uint32_t *buffer = view_buffer(tree->view);
    struct stack frames = view_frames(tree->view, sample, buffer);
    frames.depth += tree->inverted ? 0 : tree->view->implied_roots;
    uint32_t frame = *tree_level(tree, frames, own->depth);
    free(buffer);
    return frame;
}

void tree_close_all(struct tree *tree, uint32_t node)
{
    index_vec pending = {0};
    VEC_PUSH(&pending, node);
    while (pending.count) {
        tree_close(tree, pending.items[--pending.count]);
        struct node *next = tree_node(tree, pending.items[pending.count]);
        next->folded = false;
        VEC_APPEND(&pending, tree->order.items + next->first_child, next->child_count);
    }
    VEC_FREE(&pending);
}

void tree_forget_children(struct tree *tree, uint32_t node)
{
    struct node *parent = tree_node(tree, node);
    if (parent->first_child)
        tree->nodes.count = tree->order.count = parent->first_child;
    parent->first_child = parent->child_count = parent->window = 0;
    parent->open = parent->aligned = false;
}

void tree_sort(struct tree *tree, enum sort_key sort)
{
    tree->sort = sort;
    tree->generation++;
    for (size_t i = 0; i < tree->nodes.count; i++)
        sort_children(tree, &tree->nodes.items[i]);
}

uint32_t tree_sibling(const struct tree *tree, uint32_t node, int direction)
{
    const struct node *own = tree_node(tree, node);
    uint32_t rank = own->rank + (uint32_t)direction;
    if (node == TREE_ROOT || rank >= tree_node(tree, own->parent)->child_count)
        return NO_INDEX;
    return tree_child(tree, own->parent, rank);
}

uint32_t tree_next_row(const struct tree *tree, uint32_t node)
{
    if (tree_node(tree, node)->open && tree_node(tree, node)->child_count)
        return tree_child(tree, node, 0);
    while (node != TREE_ROOT && tree_sibling(tree, node, 1) == NO_INDEX)
        node = tree_node(tree, node)->parent;
    return tree_sibling(tree, node, 1);
}
