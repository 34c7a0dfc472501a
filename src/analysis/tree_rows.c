#include "ncprof/analysis/tree_rows.h"

#include "ncprof/analysis/tree_edits.h"

#define PREFETCH_AHEAD 8

/* A row that is yet to be listed, for each level on the way down. */
struct row_lister {
    const struct tree *tree;
    uint32_t selected;
    const index_vec *ranks; /* of the children to look at, in any order; NULL for all */
    struct progress *progress;
    tree_row_list pending;
};

static size_t children_to_see(const struct row_lister *lister, const struct node *node)
{
    return lister->ranks ? lister->ranks->count : node->child_count;
}

/* NO_INDEX if the node has no child of that rank. */
static uint32_t child_to_see(const struct row_lister *lister, uint32_t node, size_t index)
{
    size_t rank = lister->ranks ? lister->ranks->items[index] : index;
    return rank < tree_node(lister->tree, node)->child_count ? tree_child(lister->tree, node, rank)
                                                             : NO_INDEX;
}

static bool is_in_sight(const struct row_lister *lister, uint32_t node)
{
    const struct node *own = tree_node(lister->tree, node);
    return !own->folded || own->open || node == lister->selected;
}

/* The child that a link of a chain leads to; NO_INDEX if the node is no such link. */
static uint32_t next_link(const struct row_lister *lister, uint32_t node)
{
    const struct node *own = tree_node(lister->tree, node);
    uint32_t next = NO_INDEX;
    if (!own->folded || !own->open || node == lister->selected)
        return NO_INDEX;
    for (size_t i = 0; i < children_to_see(lister, own); i++) {
        uint32_t child = child_to_see(lister, node, i);
        if (child == NO_INDEX || !is_in_sight(lister, child))
            continue;
        if (next != NO_INDEX)
            return NO_INDEX;
        next = child;
    }
    return next;
}

static void add_to_row(struct tree_row *row, const struct tree *tree, uint32_t node)
{
    const struct node *own = tree_node(tree, node);
    if (row->count++) {
        weight_add(&row->figures.total, own->row.total);
        weight_add(&row->figures.self, own->row.self);
    } else {
        row->node = node;
        row->figures = own->row;
    }
    row->busy += own->busy;
}

static struct tree_row row_through_chain(const struct row_lister *lister, uint32_t node)
{
    struct tree_row row = {0};
    for (uint32_t next; (next = next_link(lister, node)) != NO_INDEX; node = next)
        row.chain++;
    add_to_row(&row, lister->tree, node);
    return row;
}

/* Adds the rows directly below a node to those pending, the first one last. Returns the count of
 * folded children that have none. */
static uint32_t push_children(struct row_lister *lister, uint32_t node, uint32_t parent_row)
{
    const struct tree *tree = lister->tree;
    const struct node *own = tree_node(tree, node);
    tree_row_list *pending = &lister->pending;
    size_t start = pending->count;
    struct tree_row rest = {.kind = TREE_ROW_REST};
    struct id_map alike_rows = {0};
    for (size_t i = 0; own->open && i < children_to_see(lister, own); i++) {
        if (!progress_step(lister->progress, "listing", i + 1, own->child_count))
            break;
        uint32_t child = child_to_see(lister, node, i);
        uint32_t later = lister->ranks ? NO_INDEX : child_to_see(lister, node, i + PREFETCH_AHEAD);
        if (later != NO_INDEX) {
            __builtin_prefetch(&tree_node(tree, later)->row);
            __builtin_prefetch(&tree_node(tree, later)->folded);
        }
        if (child == NO_INDEX)
            continue;
        uint32_t like = tree_node(tree, child)->like;
        if (is_in_sight(lister, child)) {
            VEC_PUSH(pending, row_through_chain(lister, child));
        } else if (like) {
            uint32_t index = id_map_add(&alike_rows, like, (uint32_t)pending->count);
            if (!pending->items || index == pending->count)
                VEC_PUSH(pending, (struct tree_row){.kind = TREE_ROW_ALIKE});
            add_to_row(&pending->items[index], tree, child);
        } else {
            add_to_row(&rest, tree, child);
        }
    }
    id_map_free(&alike_rows);
    bool lists_rest = rest.count && (own->lists_rest || node == TREE_ROOT);
    if (lists_rest)
        VEC_PUSH(pending, rest);
    for (size_t i = start; i < pending->count; i++) {
        struct tree_row *row = &pending->items[i];
        row->kind = row->count == 1 ? TREE_ROW_NODE : row->kind;
        row->parent = parent_row;
        row->is_last = i + 1 == pending->count;
        row->level = pending->count - start > 1;
    }
    for (size_t low = start, high = pending->count; low + 1 < high; low++, high--) {
        struct tree_row swapped = pending->items[low];
        pending->items[low] = pending->items[high - 1];
        pending->items[high - 1] = swapped;
    }
    return lists_rest ? 0 : rest.count;
}

static void list_rows(struct row_lister lister, tree_row_list *rows)
{
    rows->count = 0;
    push_children(&lister, TREE_ROOT, NO_INDEX);
    while (lister.pending.count && progress_step(lister.progress, "listing", rows->count,
                                                 rows->count + lister.pending.count)) {
        struct tree_row row = lister.pending.items[--lister.pending.count];
        uint32_t index = (uint32_t)rows->count;
        struct tree_row above = {.first = index, .branch = NO_INDEX};
        if (row.parent != NO_INDEX)
            above = rows->items[row.parent];
        row.first = above.first;
        row.outer = above.branch;
        row.branch = row.level ? index : above.branch;
        row.level += above.level;
        row.unseen = push_children(&lister, row.node, index);
        VEC_PUSH(rows, row);
    }
    VEC_FREE(&lister.pending);
}

void tree_list_rows(const struct tree *tree, uint32_t selected, tree_row_list *rows)
{
    list_rows((struct row_lister){tree, selected, .progress = tree->view->progress}, rows);
}

size_t tree_count_rows(const struct tree *tree, const index_vec *ranks)
{
    tree_row_list rows = {0};
    list_rows((struct row_lister){tree, NO_INDEX, .ranks = ranks}, &rows);
    size_t count = rows.count;
    VEC_FREE(&rows);
    return count;
}

void tree_row_siblings(const struct tree *tree, const struct tree_row *row, index_vec *nodes)
{
    const struct node *first = tree_node(tree, row->node);
    for (size_t rank = first->rank; rank < tree_node(tree, first->parent)->child_count; rank++) {
        uint32_t node = tree_child(tree, first->parent, rank);
        const struct node *own = tree_node(tree, node);
        if (own->folded && !own->open && own->like == first->like)
            VEC_PUSH(nodes, node);
    }
}

/* Those that are like `like`; all if that is NO_INDEX. */
static void unfold_children(struct tree *tree, uint32_t node, uint32_t like)
{
    for (size_t rank = 0; rank < tree_node(tree, node)->child_count; rank++) {
        uint32_t child = tree_child(tree, node, rank);
        const struct node *own = tree_node(tree, child);
        if (!own->open && (like == NO_INDEX || own->like == like))
            tree_show_by_hand(tree, child);
    }
}

void tree_unfold_row(struct tree *tree, const struct tree_row *row)
{
    const struct node *node = tree_node(tree, row->node);
    if (row->kind != TREE_ROW_NODE)
        unfold_children(tree, node->parent, node->like);
    else if (row->unseen)
        unfold_children(tree, row->node, NO_INDEX);
    for (uint32_t link = 0, at = node->parent; link < row->chain; link++) {
        tree_show_by_hand(tree, at);
        tree_node(tree, at)->lists_rest = true;
        at = tree_node(tree, at)->parent;
    }
}

void tree_unfold_path(struct tree *tree, uint32_t top, uint32_t node)
{
    for (; node != top; node = tree_node(tree, node)->parent)
        tree_show_by_hand(tree, node);
}

uint32_t tree_chain_name(const struct tree *tree, const struct tree_row *row)
{
    uint32_t node = row->node;
    for (uint32_t link = 0; link < row->chain; link++) {
        node = tree_node(tree, node)->parent;
        if (tree_is_own(tree, node))
            break;
    }
    return node;
}
