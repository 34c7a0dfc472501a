#include "ncprof/analysis/tree_edits.h"

void tree_show_by_hand(struct tree *tree, uint32_t node)
{
    struct node *own = tree_node(tree, node);
    own->folded = false;
    own->edit = own->edit == EDIT_NONE ? EDIT_SHOWN : own->edit;
    tree->generation++;
}

void tree_open_by_hand(struct tree *tree, uint32_t node)
{
    tree_open(tree, node);
    tree_node(tree, node)->edit = EDIT_OPENED;
    for (size_t rank = 0; rank < tree_node(tree, node)->child_count; rank++)
        if (!tree_node(tree, tree_child(tree, node, rank))->folded)
            tree_show_by_hand(tree, tree_child(tree, node, rank));
}

void tree_close_by_hand(struct tree *tree, uint32_t node)
{
    tree_close(tree, node);
    tree_node(tree, node)->edit = EDIT_CLOSED;
}

/* Looks children up by parent and group, since a node may have very many. */
static uint32_t find_child(struct tree *tree, struct id_map *children, uint32_t node,
                           uint32_t group)
{
    if (id_map_get(children, id_pair(node, NO_INDEX)) == NO_INDEX) {
        id_map_add(children, id_pair(node, NO_INDEX), 0);
        tree_expand(tree, node);
        for (size_t rank = 0; rank < tree_node(tree, node)->child_count; rank++) {
            uint32_t child = tree_child(tree, node, rank);
            id_map_add(children, id_pair(node, tree_node(tree, child)->row.group), child);
        }
    }
    return group == NO_INDEX ? NO_INDEX : id_map_get(children, id_pair(node, group));
}

/* Marks the places, the edited nodes, with `whole` all that are in sight, and their ancestors. */
static bool *mark_needed(const struct tree *tree, const uint32_t *places, size_t count, bool whole)
{
    bool *needed = allocate(tree->nodes.count, sizeof *needed);
    for (size_t i = 0; i < count; i++)
        needed[places[i]] = true;
    for (uint32_t node = (uint32_t)tree->nodes.count; node-- > TREE_ROOT + 1;) {
        const struct node *own = tree_node(tree, node);
        needed[node] |= own->edit != EDIT_NONE || (whole && tree_node(tree, own->parent)->open);
        needed[own->parent] |= needed[node];
    }
    return needed;
}

static void copy_layout(const struct node *from, struct tree *to, uint32_t node)
{
    if (from->open)
        tree_open(to, node);
    tree_node(to, node)->folded = from->folded;
    tree_node(to, node)->lists_rest = from->lists_rest;
    tree_node(to, node)->like = from->like;
}

/* A parent is made before its children, so one pass in order meets every parent first. */
static void carry(const struct tree *from, struct tree *to, const uint32_t *groups,
                  uint32_t *places, size_t count, bool whole)
{
    bool *needed = mark_needed(from, places, count, whole);
    struct id_map children = {0};
    uint32_t *counterparts = allocate(from->nodes.count, sizeof *counterparts);
    for (uint32_t node = TREE_ROOT + 1; node < from->nodes.count; node++) {
        if (!needed[node])
            continue;
        const struct node *old = tree_node(from, node);
        uint32_t above = counterparts[old->parent];
        uint32_t found = find_child(to, &children, above, groups[old->row.group]);
        counterparts[node] = found == NO_INDEX ? above : found;
        if (found == NO_INDEX)
            continue;
        tree_node(to, found)->edit = MAX(tree_node(to, found)->edit, old->edit);
        if (whole)
            copy_layout(old, to, found);
    }
    for (size_t i = 0; i < count; i++)
        places[i] = counterparts[places[i]];
    id_map_free(&children);
    free(needed);
    free(counterparts);
}

void tree_carry_over(const struct tree *from, struct tree *to, const uint32_t *groups,
                     uint32_t *places, size_t count)
{
    carry(from, to, groups, places, count, false);
}

void tree_restore(const struct tree *from, struct tree *to, uint32_t *places, size_t count)
{
    uint32_t *groups = identity_order(to->view->groups.list.count);
    tree_close_all(to, TREE_ROOT);
    carry(from, to, groups, places, count, true);
    to->budget = from->budget;
    free(groups);
}

void tree_save_layout(const struct tree *tree, tree_layout *layout)
{
    layout->count = 0;
    VEC_RESERVE(layout, tree->nodes.count);
    for (uint32_t index = 0; index < tree->nodes.count; index++) {
        const struct node *node = tree_node(tree, index);
        VEC_PUSH(layout, (struct node_layout){node->like, node->edit, node->open, node->folded,
                                              node->lists_rest});
    }
}

void tree_restore_layout(struct tree *tree, const tree_layout *layout)
{
    for (uint32_t index = 0; index < tree->nodes.count; index++) {
        struct node_layout saved =
            index < layout->count ? layout->items[index] : (struct node_layout){0};
        struct node *node = tree_node(tree, index);
        node->like = saved.like;
        node->edit = saved.edit;
        node->open = saved.open;
        node->folded = saved.folded;
        node->lists_rest = saved.lists_rest;
    }
    tree->generation++;
}
