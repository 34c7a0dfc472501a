#include "ncprof/analysis/hot_paths.h"

#include <math.h>

#include "ncprof/analysis/summary.h"
#include "ncprof/analysis/tree_paths.h"
#include "ncprof/base/sort.h"

/* Fewer samples than this make no path hot, whatever their share. */
#define LEAST_SAMPLES 3

/* A path ends where no callee has this share. The finer share only adds paths that are apart from
 * those of the coarser. */
static const double least_shares[] = {0.15, 0.05};

static bool is_hot(const struct tree *tree, uint32_t node, double least)
{
    struct weight total = tree_node(tree, node)->row.total;
    double samples =
        sample_count(tree->view, total, SIDE_AFTER) + sample_count(tree->view, total, SIDE_BEFORE);
    return tree_heat(tree, node, HEAT_SIZE) >= least &&
           (!view_is_sampled(tree->view) || round(samples) >= LEAST_SAMPLES);
}

static bool is_listed(const index_vec *nodes, uint32_t node)
{
    for (size_t i = 0; i < nodes->count; i++)
        if (nodes->items[i] == node)
            return true;
    return false;
}

/* A node that leads to an earlier end has a child of `least` too, and so is no end itself. */
static void add_ends(struct tree *tree, double least, index_vec *ends)
{
    index_vec pending = {0};
    VEC_PUSH(&pending, TREE_ROOT);
    while (pending.count) {
        uint32_t node = pending.items[--pending.count];
        size_t before = pending.count;
        if (is_listed(ends, node))
            continue;
        tree_expand(tree, node);
        for (size_t rank = 0; rank < tree_node(tree, node)->child_count; rank++)
            if (is_hot(tree, tree_child(tree, node, rank), least))
                VEC_PUSH(&pending, tree_child(tree, node, rank));
        if (pending.count == before && node != TREE_ROOT)
            VEC_PUSH(ends, node);
    }
    VEC_FREE(&pending);
}

static void list_paths(struct hot_paths *paths, struct tree *tree, size_t most)
{
    double all = tree_whole_heat(tree, HEAT_SIZE);
    index_vec ends = {0};
    for (size_t i = 0; all > 0 && i < COUNT_OF(least_shares); i++)
        add_ends(tree, least_shares[i] * all, &ends);
    struct ranked *ranks = allocate(ends.count, sizeof *ranks);
    for (size_t i = 0; i < ends.count; i++)
        ranks[i] = (struct ranked){tree_heat(tree, ends.items[i], HEAT_SIZE), ends.items[i]};
    sort_ranked(ranks, ends.count);
    for (size_t i = 0; i < MIN(ends.count, most); i++) {
        struct hot_path path = {.weight = tree_node(tree, ranks[i].index)->row.total};
        for (uint32_t node = ranks[i].index; node != TREE_ROOT;
             node = tree_node(tree, node)->parent)
            VEC_PUSH(&path.groups, tree_node(tree, node)->row.group);
        VEC_PUSH(&paths->list, path);
    }
    free(ranks);
    VEC_FREE(&ends);
}

bool hot_paths_build(struct hot_paths *paths, struct view *view, size_t most)
{
    *paths = (struct hot_paths){0};
    struct view *merged =
        view->implied_roots ? view_with_step(view, STEP_TAGROOT, "", &(struct error){0}) : view;
    struct tree tree = {0};
    bool done = merged && tree_build(&tree, merged, false, SORT_TOTAL);
    if (done)
        list_paths(paths, &tree, most);
    tree_free(&tree);
    if (merged != view)
        view_free(merged);
    return done;
}

void hot_paths_free(struct hot_paths *paths)
{
    for (size_t i = 0; i < paths->list.count; i++)
        VEC_FREE(&paths->list.items[i].groups);
    VEC_FREE(&paths->list);
}
