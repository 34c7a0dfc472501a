#include "ncprof/analysis/tree_paths.h"

#include <math.h>

#include "ncprof/analysis/summary.h"
#include "ncprof/base/heap.h"
#include "ncprof/base/number.h"
#include "tree_members.h"

/* The hot path stops before a child with less than this share of the weight where it started. */
#define HOT_SHARE 0.1

/* Busy work below this share of the largest branch is not where a reader should start. */
#define BUSY_SHARE 0.01

/* Nor is growth below this share of the whole. */
#define LEAST_GROWTH 0.005

/* A node with this share of the weight of the one being opened will soon be opened too. */
#define SOON_SHARE 0.7

double tree_heat(const struct tree *tree, uint32_t node, enum heat heat)
{
    if (heat == HEAT_BUSY)
        return (double)tree_node(tree, node)->busy;
    double total = (double)view_amount(tree->view, tree_node(tree, node)->row.total);
    return heat == HEAT_GROWTH ? total : fabs(total);
}

double tree_whole_heat(const struct tree *tree, enum heat heat)
{
    double sum = 0;
    for (size_t rank = 0; rank < tree_node(tree, TREE_ROOT)->child_count; rank++)
        sum += tree_heat(tree, tree_child(tree, TREE_ROOT, rank), heat);
    return sum;
}

/* Also gives the heat of all the children together. */
static uint32_t hottest_child(struct tree *tree, uint32_t node, enum heat heat, double *all)
{
    tree_expand(tree, node);
    uint32_t best = NO_INDEX;
    *all = 0;
    for (size_t rank = 0; rank < tree_node(tree, node)->child_count; rank++) {
        uint32_t child = tree_child(tree, node, rank);
        *all += tree_heat(tree, child, heat);
        if (best == NO_INDEX || tree_heat(tree, child, heat) > tree_heat(tree, best, heat))
            best = child;
    }
    return best;
}

static enum heat choose_heat(struct tree *tree, uint32_t node)
{
    double all;
    if (!metric_counts_waiting(tree->view->metric))
        return HEAT_SIZE;
    double busy;
    hottest_child(tree, node, HEAT_BUSY, &busy);
    const struct node *largest = tree_node(tree, hottest_child(tree, node, HEAT_SIZE, &all));
    double bar = BUSY_SHARE * fabs((double)largest->row.total.side[SIDE_AFTER]);
    return busy > bar ? HEAT_BUSY : HEAT_SIZE;
}

enum heat tree_leading_heat(struct tree *tree)
{
    if (!tree_node(tree, TREE_ROOT)->has_children || profile_compares(tree->view->profile))
        return HEAT_SIZE;
    return choose_heat(tree, TREE_ROOT);
}

static bool is_noise(const struct tree *tree, uint32_t node)
{
    return figure_change(tree->view, tree_node(tree, node)->row.total) == CHANGE_NOISE;
}

static double after_of(const struct tree *tree, uint32_t node)
{
    return (double)view_side_amount(tree->view, tree_node(tree, node)->row.total, SIDE_AFTER);
}

/* The node below `top` that grew most beyond noise, even inside one that shrank; or NO_INDEX.
 * Nothing can have grown by more than its "after", which bounds the search. */
static uint32_t most_grown(struct tree *tree, uint32_t top)
{
    uint32_t best = NO_INDEX;
    double growth = LEAST_GROWTH * after_of(tree, top);
    index_vec pending = {0};
    VEC_PUSH(&pending, top);
    for (size_t next = 0; next < pending.count; next++) {
        uint32_t node = pending.items[next];
        if (after_of(tree, node) <= growth)
            continue;
        if (node != top && tree_heat(tree, node, HEAT_GROWTH) > growth && !is_noise(tree, node)) {
            best = node;
            growth = tree_heat(tree, node, HEAT_GROWTH);
        }
        tree_expand(tree, node);
        for (size_t rank = 0; rank < tree_node(tree, node)->child_count; rank++)
            VEC_PUSH(&pending, tree_child(tree, node, rank));
    }
    VEC_FREE(&pending);
    return best;
}

/* `all` is the heat of the node and its siblings. */
static uint32_t follow_heat(struct tree *tree, uint32_t node, enum heat heat, double all)
{
    double least = HOT_SHARE * tree_heat(tree, node, heat);
    /* Work that is spread over many threads is judged as a whole. */
    if (heat == HEAT_BUSY)
        least = MAX(least, MIN(HOT_SHARE * all, tree_heat(tree, node, heat) / 2));
    while (tree_node(tree, node)->has_children) {
        uint32_t child = hottest_child(tree, node, heat, &all);
        double own = tree_heat(tree, node, heat) - all;
        if (tree_heat(tree, child, heat) <= MAX(least, 0) || tree_heat(tree, child, heat) < own ||
            is_noise(tree, child))
            break;
        node = child;
    }
    return node;
}

uint32_t tree_hot_path(struct tree *tree, uint32_t node)
{
    if (!tree_node(tree, node)->has_children)
        return node;
    enum heat heat = HEAT_SIZE;
    uint32_t first = NO_INDEX;
    double all = 0;
    if (!profile_compares(tree->view->profile))
        heat = choose_heat(tree, node);
    else if ((first = most_grown(tree, node)) != NO_INDEX)
        heat = HEAT_GROWTH;
    if (first == NO_INDEX)
        first = hottest_child(tree, node, heat, &all);
    if (heat == HEAT_SIZE && tree_is_main_thread(tree, tree_child(tree, node, 0)))
        first = tree_child(tree, node, 0);
    return follow_heat(tree, first, heat, all);
}

uint32_t tree_hot_path_in_thread(struct tree *tree, uint32_t thread)
{
    return follow_heat(tree, thread, HEAT_BUSY, tree_whole_heat(tree, HEAT_BUSY));
}

static void push_children(index_heap *heap, struct tree *tree, uint32_t node)
{
    tree_expand(tree, node);
    for (size_t rank = 0; rank < tree_node(tree, node)->child_count; rank++) {
        uint32_t child = tree_child(tree, node, rank);
        heap_push(heap, tree_heat(tree, child, HEAT_SIZE), child);
    }
}

bool tree_heaviest(struct tree *tree, uint32_t node, size_t most, index_vec *heaviest)
{
    index_heap heap = {0};
    push_children(&heap, tree, node);
    double aligned = HUGE_VAL;
    while (heap.count && heaviest->count < most &&
           progress_step(tree->view->progress, "opening", heaviest->count, most)) {
        if (heap.items[0].weight < aligned) {
            aligned = heap.items[0].weight * SOON_SHARE;
            tree_align_together(tree, &heap, aligned);
        }
        VEC_PUSH(heaviest, heap_pop(&heap));
        push_children(&heap, tree, VEC_LAST(heaviest));
    }
    bool all = !heap.count;
    VEC_FREE(&heap);
    return all;
}
