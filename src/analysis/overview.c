#include "overview.h"

double overview_heat(const struct overview *overview, uint32_t node)
{
    return tree_heat(overview->tree, node, overview->heat);
}

static bool has_notable_rest(const struct overview *overview, uint32_t node)
{
    const struct tree *tree = overview->tree;
    double sum = 0, least = REST_SHARE * overview->whole;
    for (size_t rank = 0; rank < tree_node(tree, node)->child_count && sum < least; rank++) {
        uint32_t child = tree_child(tree, node, rank);
        if (tree_node(tree, child)->folded && !tree_node(tree, child)->open)
            sum += overview_heat(overview, child);
    }
    return sum >= least;
}

bool node_is_label(const struct tree *tree, uint32_t node)
{
    return group_is_label(&tree->view->groups, tree_node(tree, node)->row.group);
}

bool node_keeps_its_row(const struct tree *tree, uint32_t node)
{
    return node_is_label(tree, node) || (tree->inverted && tree_node(tree, node)->depth == 1);
}

struct node *overview_change(struct overview *overview, uint32_t node)
{
    VEC_PUSH(&overview->saved, (struct saved_node){node, *tree_node(overview->tree, node)});
    overview->last_rank = MAX(overview->last_rank, tree_node(overview->tree, node)->rank);
    return tree_node(overview->tree, node);
}

void overview_fold_new_nodes(struct overview *overview)
{
    for (; overview->known < overview->tree->nodes.count; overview->known++) {
        struct node *node = &overview->tree->nodes.items[overview->known];
        node->folded = true;
        node->open = node->lists_rest = false;
        node->like = 0;
    }
}

void overview_open_path(struct overview *overview, uint32_t node)
{
    struct tree *tree = overview->tree;
    overview_fold_new_nodes(overview);
    overview_change(overview, node)->folded = false;
    for (bool was_open = false; !was_open && tree_node(tree, node)->depth > 1;) {
        node = tree_node(tree, node)->parent;
        if (tree_node(tree, node)->edit == EDIT_CLOSED)
            return;
        struct node *parent = overview_change(overview, node);
        was_open = parent->open;
        parent->open = true;
        parent->folded &= !node_keeps_its_row(tree, node);
        parent->lists_rest = has_notable_rest(overview, node);
    }
}

static void undo_changes(struct overview *overview)
{
    while (overview->saved.count) {
        const struct saved_node *saved = &overview->saved.items[--overview->saved.count];
        *tree_node(overview->tree, saved->index) = saved->node;
    }
}

bool overview_settle(struct overview *overview)
{
    size_t count = tree_count_rows(overview->tree, overview->last_rank);
    bool fits = count <= MAX(overview->budget, overview->used);
    if (fits)
        overview->used = count;
    else
        undo_changes(overview);
    overview->saved.count = 0;
    return fits;
}

bool overview_try_row(struct overview *overview, uint32_t node)
{
    overview_open_path(overview, node);
    return overview_settle(overview);
}
