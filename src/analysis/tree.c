#include "ncprof/analysis/tree.h"

#include <math.h>

#include "tree_members.h"

#include "ncprof/analysis/own.h"
#include "ncprof/base/number.h"
#include "ncprof/base/sort.h"

#define TICK_NODES 16384

bool tree_build(struct tree *tree, struct view *view, bool inverted, enum sort_key sort)
{
    view_need_stacks(view);
    *tree = (struct tree){
        .view = view, .inverted = inverted, .sort = sort, .certainty = certainty_of_samples(view)};
    tree->own_figures = view->has_file_roots && !inverted;
    if (!tree_list_members(tree))
        return false;
    size_t count = tree->members.count;
    struct node root = {.row = {.group = NO_INDEX, .calls = CALLS_UNKNOWN},
                        .parent = NO_INDEX,
                        .member_count = (uint32_t)count,
                        .aligned = true,
                        .has_children = count > 0,
                        .open = true};
    for (size_t i = 0; i < count; i++)
        weight_add_sample(&root.row.total, view, tree->members.items[i].sample);
    VEC_PUSH(&tree->nodes, root);
    VEC_PUSH(&tree->order, TREE_ROOT);
    tree->child_of_group = allocate(view->groups.list.count, sizeof *tree->child_of_group);
    tree_expand(tree, TREE_ROOT);
    return true;
}

void tree_free(struct tree *tree)
{
    VEC_FREE(&tree->nodes);
    VEC_FREE(&tree->order);
    VEC_FREE(&tree->members);
    for (struct tree_scratch *scratch = tree->scratches; scratch < tree->scratches + MAX_WORKERS;
         scratch++) {
        free(scratch->buffer);
        free(scratch->kept_buffer);
        free(scratch->starts);
        VEC_FREE(&scratch->copies);
    }
    free(tree->child_of_group);
    *tree = (struct tree){0};
}

static inline void add_member(const struct tree *tree, struct node *node,
                              const struct member *member)
{
    int64_t value = member->value;
    node->member_count++;
    node->has_children |= member->length > node->depth;
    node->row.total.side[member->side] += value;
    if (node->depth == (tree->inverted ? 1 : member->length))
        node->row.self.side[member->side] += value;
    if (member->state == STATE_RUNNING)
        node->busy += (int64_t)magnitude(value);
    else if (member->state == STATE_UNKNOWN)
        node->unknown += (int64_t)magnitude(value);
}

/* Copying this is quicker than zeroing. */
static const struct node blank = {.row.calls = CALLS_UNKNOWN};

static struct node *add_child(struct tree *tree, uint32_t parent, uint32_t group)
{
    /* A node is expanded whole even once the work is cancelled. */
    if (tree->nodes.count % TICK_NODES == 0)
        progress_repeat(tree->view->progress);
    VEC_PUSH(&tree->nodes, blank);
    struct node *child = &VEC_LAST(&tree->nodes);
    child->row.group = group;
    child->parent = parent;
    child->depth = tree_node(tree, parent)->depth + 1;
    return child;
}

/* How many of an aligned node's members follow the pivot below a depth. */
static uint32_t count_following(const struct tree *tree, const struct node *node, uint32_t depth)
{
    const struct member *members = tree->members.items + node->first_member;
    uint32_t count = node->member_count;
    while (count && members[count - 1].shared <= depth)
        count--;
    return count;
}

static void add_members(const struct tree *tree, struct node *node, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++)
        add_member(tree, node, &tree->members.items[i]);
}

/* Makes the child on the pivot's path. Most of its members go on past it, and are not looked at:
 * their weight is the parent's less that of the others. The root's weight is no such sum. */
static void add_pivot_child(struct tree *tree, uint32_t index, uint32_t member_count)
{
    size_t first = tree_node(tree, index)->first_member;
    struct node *child = add_child(tree, index, NO_INDEX);
    const struct node *parent = tree_node(tree, index);
    uint32_t depth = child->depth;
    tree_name_pivot_child(tree, parent, child);
    child->first_member = parent->first_member;
    child->aligned = true;
    uint32_t unseen = index == TREE_ROOT ? 0 : count_following(tree, parent, depth);
    if (unseen) {
        struct node others = blank;
        others.depth = depth;
        add_members(tree, &others, first + unseen, first + parent->member_count);
        for (size_t side = 0; side < SIDE_COUNT; side++)
            child->row.total.side[side] =
                parent->row.total.side[side] - others.row.total.side[side];
        child->busy = parent->busy - others.busy;
        child->unknown = parent->unknown - others.unknown;
        child->member_count = unseen;
        child->has_children = true;
    }
    add_members(tree, child, first + unseen, first + member_count);
}

/* Makes the children for the members that leave the pivot's path, and gives each child its part of
 * their range. Those that end at the parent come last. */
static void add_branches(struct tree *tree, uint32_t index, uint32_t first, uint32_t end)
{
    struct member *members = tree->members.items;
    uint32_t *child_of_group = tree->child_of_group;
    size_t first_child = tree->nodes.count;
    for (size_t i = first; i < end; i++) {
        uint32_t group = members[i].next;
        if (group == NO_INDEX)
            continue;
        if (!child_of_group[group]) {
            child_of_group[group] = (uint32_t)tree->nodes.count;
            add_child(tree, index, group);
        }
        add_member(tree, tree_node(tree, child_of_group[group]), &members[i]);
    }
    /* From here on, the table gives the place of each group's next member. */
    uint32_t place = first;
    for (size_t i = first_child; i < tree->nodes.count; i++) {
        struct node *child = &tree->nodes.items[i];
        child->first_member = child_of_group[child->row.group] = place;
        place += child->member_count;
    }
    const struct member *copies = tree_copy_members(tree->scratches, members + first, end - first);
    for (const struct member *member = copies; member < copies + (end - first); member++)
        members[member->next == NO_INDEX ? place++ : child_of_group[member->next]++] = *member;
    for (size_t i = first_child; i < tree->nodes.count; i++)
        child_of_group[tree->nodes.items[i].row.group] = 0;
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

void tree_expand(struct tree *tree, uint32_t node)
{
    if (tree_node(tree, node)->first_child || !tree_node(tree, node)->has_children)
        return;
    uint32_t first = (uint32_t)tree->nodes.count;
    struct node *parent = tree_node(tree, node);
    if (!parent->aligned)
        tree_align(tree, parent);
    uint32_t following = count_following(tree, parent, parent->depth);
    uint32_t leaving = parent->first_member + following;
    uint32_t end = parent->first_member + parent->member_count;
    if (following)
        add_pivot_child(tree, node, following);
    if (leaving < end)
        add_branches(tree, node, leaving, end);
    parent = tree_node(tree, node);
    parent->first_child = first;
    parent->child_count = (uint32_t)tree->nodes.count - first;
    for (uint32_t child = first; child < tree->nodes.count; child++)
        VEC_PUSH(&tree->order, child);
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

static void reset_node(struct tree *tree, uint32_t node, index_vec *expanded)
{
    struct node *own = tree_node(tree, node);
    own->open = node == TREE_ROOT;
    own->folded = false;
    own->edit = EDIT_NONE;
    if (own->first_child)
        VEC_PUSH(expanded, node);
}

/* Children lie together among the nodes, in the places that they have in the order. */
void tree_close_all(struct tree *tree, uint32_t node)
{
    index_vec expanded = {0};
    reset_node(tree, node, &expanded);
    while (expanded.count) {
        const struct node *parent = tree_node(tree, expanded.items[--expanded.count]);
        for (uint32_t i = 0; i < parent->child_count; i++)
            reset_node(tree, parent->first_child + i, &expanded);
    }
    VEC_FREE(&expanded);
    tree->generation++;
}

void tree_forget_children(struct tree *tree, uint32_t node)
{
    struct node *parent = tree_node(tree, node);
    if (parent->first_child)
        tree->nodes.count = tree->order.count = parent->first_child;
    parent->first_child = parent->child_count = 0;
    parent->open = parent->aligned = false;
    memset(parent->ahead, 0, sizeof parent->ahead);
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
