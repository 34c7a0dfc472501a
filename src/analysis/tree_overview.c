#include "ncprof/analysis/tree_overview.h"

#include "ncprof/analysis/tree_paths.h"
#include "ncprof/analysis/tree_rows.h"
#include "ncprof/base/heap.h"

/* Shares of the whole. There is room for six places, the five branchings between them, and rests
 * for the tenth that they leave. */
#define PLACE_SHARE 0.15
#define REST_SHARE 0.03

/* A row is worth its node's weight if the node keeps or spreads this share of it, and less if more
 * goes on to one child. */
#define SPREAD_SHARE 0.3
#define LEAST_WORTH 0.05
#define LAST_OWN_WORTH 0.7

/* A row may cost several, so a few that do not fit are passed over before giving up. */
#define MOST_MISFITS 6

struct saved_node {
    uint32_t index;
    struct node node;
};

struct overview {
    struct tree *tree;
    enum heat heat;
    double whole;
    size_t budget;
    size_t used;
    tree_row_list rows;
    VEC(struct saved_node) saved; /* as they were before the row that is being tried */
};

static double heat_of(const struct overview *overview, uint32_t node)
{
    return tree_heat(overview->tree, node, overview->heat);
}

static double heat_of_children(const struct overview *overview, uint32_t node, bool only_folded)
{
    const struct tree *tree = overview->tree;
    double sum = 0;
    for (size_t rank = 0; rank < tree_node(tree, node)->child_count; rank++) {
        uint32_t child = tree_child(tree, node, rank);
        if (!only_folded || (tree_node(tree, child)->folded && !tree_node(tree, child)->open))
            sum += heat_of(overview, child);
    }
    return sum;
}

static void use_heat(struct overview *overview, enum heat heat)
{
    overview->heat = heat;
    overview->whole = heat_of_children(overview, TREE_ROOT, false);
}

static bool is_label(const struct tree *tree, uint32_t node)
{
    return group_is_label(&tree->view->groups, tree_node(tree, node)->row.group);
}

static void fold_children(struct tree *tree, uint32_t node)
{
    for (size_t rank = 0; rank < tree_node(tree, node)->child_count; rank++)
        tree_node(tree, tree_child(tree, node, rank))->folded = true;
}

static struct node *change_node(struct overview *overview, uint32_t node)
{
    VEC_PUSH(&overview->saved, (struct saved_node){node, *tree_node(overview->tree, node)});
    return tree_node(overview->tree, node);
}

/* A rest of one node is a row like any other, so one that is too small for that is not listed. */
static void open_path(struct overview *overview, uint32_t node)
{
    struct tree *tree = overview->tree;
    change_node(overview, node)->folded = false;
    for (bool was_open = false; !was_open && tree_node(tree, node)->depth > 1;) {
        node = tree_node(tree, node)->parent;
        struct node *parent = change_node(overview, node);
        was_open = parent->open;
        parent->open = true;
        parent->folded &= !is_label(tree, node);
        parent->lists_rest = heat_of_children(overview, node, true) >= REST_SHARE * overview->whole;
    }
}

static void undo_changes(struct overview *overview)
{
    while (overview->saved.count) {
        const struct saved_node *saved = &overview->saved.items[--overview->saved.count];
        *tree_node(overview->tree, saved->index) = saved->node;
    }
}

/* Keeps the changes if the rows then fit. */
static bool settle(struct overview *overview)
{
    tree_list_rows(overview->tree, NO_INDEX, &overview->rows);
    bool fits = overview->rows.count <= MAX(overview->budget, overview->used);
    if (fits)
        overview->used = overview->rows.count;
    else
        undo_changes(overview);
    overview->saved.count = 0;
    return fits;
}

static bool try_row(struct overview *overview, uint32_t node)
{
    open_path(overview, node);
    return settle(overview);
}

/* The children of a node that has not been opened wait folded. */
static void expand(struct tree *tree, uint32_t node)
{
    tree_expand(tree, node);
    if (!tree_node(tree, node)->open)
        fold_children(tree, node);
}

/* Threads that share a row are not opened for their own sake. */
static bool is_one_of_many(const struct tree *tree, uint32_t node)
{
    return tree_node(tree, node)->like && tree_node(tree, node)->folded;
}

/* A place is a node that has the share, not counting what goes on to children that have it too. */
static void show_places(struct overview *overview)
{
    struct tree *tree = overview->tree;
    double least = PLACE_SHARE * overview->whole;
    index_vec heavy = {0}, places = {0};
    VEC_PUSH(&heavy, TREE_ROOT);
    for (size_t next = 0; next < heavy.count; next++) {
        uint32_t node = heavy.items[next];
        double kept = heat_of(overview, node);
        expand(tree, node);
        for (size_t rank = 0; rank < tree_node(tree, node)->child_count; rank++) {
            uint32_t child = tree_child(tree, node, rank);
            double heat = heat_of(overview, child);
            if (heat > 0 && heat >= least && !is_one_of_many(tree, child)) {
                VEC_PUSH(&heavy, child);
                kept -= heat;
            }
        }
        if (node != TREE_ROOT && kept >= least)
            VEC_PUSH(&places, node);
    }
    /* Together they may need fewer rows than some of them would, since less is left to rests. */
    for (size_t i = 0; i < places.count; i++)
        open_path(overview, places.items[i]);
    if (!settle(overview))
        for (size_t i = 0; i < MIN(places.count, overview->budget); i++)
            try_row(overview, places.items[i]);
    VEC_FREE(&heavy);
    VEC_FREE(&places);
}

/* The node must be expanded. */
static double worth_of_row(const struct overview *overview, uint32_t node)
{
    const struct tree *tree = overview->tree;
    double heat = heat_of(overview, node), passed = 0;
    uint32_t heir = NO_INDEX;
    for (size_t rank = 0; rank < tree_node(tree, node)->child_count; rank++) {
        uint32_t child = tree_child(tree, node, rank);
        if (heat_of(overview, child) > passed) {
            passed = heat_of(overview, child);
            heir = child;
        }
    }
    if (heir == NO_INDEX || is_label(tree, node))
        return heat;
    bool last_own = tree_is_own(tree, node) && !tree_is_own(tree, heir);
    double least = heat * (last_own ? LAST_OWN_WORTH : LEAST_WORTH);
    return MAX(least, MIN(heat, (heat - passed) / SPREAD_SHARE));
}

static void push_children(const struct overview *overview, index_heap *unseen, uint32_t node)
{
    const struct tree *tree = overview->tree;
    for (size_t rank = 0; rank < tree_node(tree, node)->child_count; rank++) {
        uint32_t child = tree_child(tree, node, rank);
        if (heat_of(overview, child) > 0 && !is_one_of_many(tree, child))
            heap_push(unseen, heat_of(overview, child), child);
    }
}

/* No row is worth more than its node's weight, so a node is expanded only once that is more than
 * any known row is worth. */
static void spend_rows(struct overview *overview)
{
    index_heap unseen = {0}, offered = {0};
    push_children(overview, &unseen, TREE_ROOT);
    for (int misfits = 0; (unseen.count || offered.count) && misfits < MOST_MISFITS;) {
        if (offered.count && (!unseen.count || offered.items[0].weight >= unseen.items[0].weight)) {
            misfits += !try_row(overview, heap_pop(&offered));
            continue;
        }
        uint32_t node = heap_pop(&unseen);
        expand(overview->tree, node);
        heap_push(&offered, worth_of_row(overview, node), node);
        push_children(overview, &unseen, node);
    }
    VEC_FREE(&unseen);
    VEC_FREE(&offered);
}

/* With rows to spare, small siblings get theirs even if they weigh nothing. */
static void spend_spare_rows(struct overview *overview)
{
    struct tree *tree = overview->tree;
    for (uint32_t node = TREE_ROOT + 1, misfits = 0;
         node < tree->nodes.count && overview->used < overview->budget && misfits < MOST_MISFITS;
         node++) {
        const struct node *own = tree_node(tree, node);
        if (own->folded && !own->like && tree_node(tree, own->parent)->open)
            misfits += !try_row(overview, node);
    }
}

uint32_t tree_arrival(struct tree *tree)
{
    uint32_t end = tree_hot_path(tree, TREE_ROOT);
    for (uint32_t node = end; node != TREE_ROOT && !tree->inverted;
         node = tree_node(tree, node)->parent)
        if (tree_is_own(tree, node))
            return node;
    return end;
}

void tree_lay_out(struct tree *tree, uint32_t selected, size_t budget)
{
    struct overview overview = {.tree = tree, .budget = budget};
    enum heat heat = tree_leading_heat(tree);
    for (size_t node = TREE_ROOT + 1; node < tree->nodes.count; node++) {
        tree->nodes.items[node].folded = true;
        tree->nodes.items[node].open = false;
    }
    use_heat(&overview, heat);
    if (selected != TREE_ROOT)
        open_path(&overview, selected);
    overview.saved.count = 0;
    show_places(&overview);
    spend_rows(&overview);
    if (heat != HEAT_SIZE) {
        use_heat(&overview, HEAT_SIZE);
        spend_rows(&overview);
    }
    spend_spare_rows(&overview);
    /* What the user opens later shows whole. */
    for (size_t index = TREE_ROOT + 1; index < tree->nodes.count; index++) {
        struct node *node = &tree->nodes.items[index];
        node->folded &= tree_node(tree, node->parent)->open;
    }
    tree->generation++;
    VEC_FREE(&overview.rows);
    VEC_FREE(&overview.saved);
}
