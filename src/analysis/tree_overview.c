#include "ncprof/analysis/tree_overview.h"

#include "ncprof/analysis/tree_search.h"
#include "ncprof/base/heap.h"
#include "overview.h"

/* A share of the whole. There is room for six places, the five branchings between them, and rests
 * for the tenth that they leave. */
#define PLACE_SHARE 0.15

/* A row is worth its node's weight if the node keeps or spreads this share of it, and less if more
 * goes on to one child. */
#define SPREAD_SHARE 0.3
#define LAST_OWN_WORTH 0.7
#define CALLER_WORTH 0.25

/* Of equal siblings the first is taken first. */
#define RANK_DISCOUNT 1e-12

/* A row that is worth less than this share of the whole is not looked for. */
#define NOTABLE_SHARE 0.005

/* A row may cost several, so a few that do not fit are passed over before giving up. */
#define MOST_MISFITS 3

static void use_heat(struct overview *overview, enum heat heat)
{
    overview->heat = heat;
    overview->whole = tree_whole_heat(overview->tree, heat);
}

/* Expands a node and counts its children, unless the user has closed it. */
static size_t look_below(struct tree *tree, uint32_t node)
{
    if (tree_node(tree, node)->edit == EDIT_CLOSED)
        return 0;
    tree_expand(tree, node);
    return tree_node(tree, node)->child_count;
}

/* The row of an idle thread, or of many alike, says enough, unless it is work that is looked for.
 */
static bool stays_closed(const struct overview *overview, uint32_t node)
{
    const struct thread *thread = tree_thread(overview->tree, overview->threads, node);
    const struct node *own = tree_node(overview->tree, node);
    if (!thread || overview->heat == HEAT_BUSY || own->open)
        return false;
    bool one_of_many = overview->threads->rows.items[thread->row].members > 1;
    return one_of_many || (thread->usual.state == STATE_IDLE && !overview->opens_idle);
}

static void open_thread_row(struct overview *overview, uint32_t row)
{
    struct tree *tree = overview->tree;
    const struct thread_row *threads = &overview->threads->rows.items[row];
    const struct thread *leader = thread_row_leader(overview->threads, threads);
    if (leader->entry != NO_INDEX) {
        uint32_t group = thread_row_group(overview->threads, threads);
        uint32_t node = tree_place_in_sample(tree, leader->sample, group);
        if (node != NO_INDEX)
            overview_open_path(overview, node);
        return;
    }
    for (size_t rank = 0; rank < tree_node(tree, TREE_ROOT)->child_count; rank++) {
        uint32_t node = tree_child(tree, TREE_ROOT, rank);
        const struct thread *thread = tree_thread(overview->tree, overview->threads, node);
        if (thread && thread->row == row && threads->members > 1)
            overview_change(overview, node)->like = row + 1;
        else if (thread && thread->row == row)
            overview_open_path(overview, node);
    }
}

static void show_suspects(struct overview *overview)
{
    const index_vec *suspects = &overview->threads->suspects;
    for (size_t i = 0; i < MIN(suspects->count, overview->budget); i++) {
        open_thread_row(overview, suspects->items[i]);
        if (!overview_settle(overview))
            break;
    }
    for (size_t i = 0; i < MIN(suspects->count, overview->budget); i++) {
        const struct thread *thread = thread_row_leader(
            overview->threads, &overview->threads->rows.items[suspects->items[i]]);
        uint32_t waiter =
            tree_place_in_sample(overview->tree, thread->sample, thread->usual.function);
        if (waiter != NO_INDEX && !overview_try_row(overview, waiter))
            break;
    }
}

/* Threads come in the order of their table. Where there is work to see, they leave it half of the
 * rows that remain. */
static void show_threads(struct overview *overview)
{
    size_t budget = overview->budget;
    if (overview->heat == HEAT_BUSY && overview->used < budget)
        overview->budget -= (budget - overview->used) / 2;
    for (uint32_t row = 0; row < MIN(overview->threads->rows.count, budget); row++) {
        open_thread_row(overview, row);
        if (!overview_settle(overview))
            break;
    }
    overview->budget = budget;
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
        double kept = overview_heat(overview, node);
        if (tree->inverted && node != TREE_ROOT) {
            VEC_PUSH(&places, node);
            continue;
        }
        for (size_t rank = 0, count = look_below(tree, node); rank < count; rank++) {
            uint32_t child = tree_child(tree, node, rank);
            double heat = overview_heat(overview, child);
            if (heat > 0 && heat >= least && !stays_closed(overview, child)) {
                VEC_PUSH(&heavy, child);
                kept -= heat;
            }
        }
        if (node != TREE_ROOT && kept >= least)
            VEC_PUSH(&places, node);
    }
    /* Together they may need fewer rows than some of them would, since less is left to rests. */
    for (size_t i = 0; i < places.count; i++)
        overview_open_path(overview, places.items[i]);
    if (!overview_settle(overview))
        for (size_t i = 0; i < MIN(places.count, overview->budget); i++)
            overview_try_row(overview, places.items[i]);
    VEC_FREE(&heavy);
    VEC_FREE(&places);
}

static double worth_of_row(const struct overview *overview, uint32_t node)
{
    struct tree *tree = overview->tree;
    double heat = overview_heat(overview, node), passed = 0;
    uint32_t heaviest = NO_INDEX;
    for (size_t rank = 0, count = look_below(tree, node); rank < count; rank++) {
        uint32_t child = tree_child(tree, node, rank);
        if (overview_heat(overview, child) > passed) {
            passed = overview_heat(overview, child);
            heaviest = child;
        }
    }
    if (node_keeps_its_row(tree, node))
        return heat;
    if (tree->inverted)
        return MIN(heat * CALLER_WORTH, heat - passed);
    if (heaviest == NO_INDEX)
        return heat;
    double worth = MIN(heat, (heat - passed) / SPREAD_SHARE);
    if (worth < heat * LAST_OWN_WORTH && tree_is_own(tree, node) && !tree_is_own(tree, heaviest))
        return heat * LAST_OWN_WORTH;
    return worth;
}

static void offer(index_heap *heap, const struct tree *tree, uint32_t node, double worth)
{
    heap_push(heap, worth * (1 - RANK_DISCOUNT * tree_node(tree, node)->rank), node);
}

static void push_children(const struct overview *overview, index_heap *unseen, uint32_t node)
{
    struct tree *tree = overview->tree;
    for (size_t rank = 0, count = look_below(tree, node); rank < count; rank++) {
        uint32_t child = tree_child(tree, node, rank);
        double heat = overview_heat(overview, child);
        if (heat > NOTABLE_SHARE * overview->whole && !stays_closed(overview, child))
            offer(unseen, tree, child, heat);
    }
}

/* No row is worth more than its node's weight, so a node is expanded only once that is more than
 * any known row is worth. */
static void spend_rows(struct overview *overview)
{
    double least = NOTABLE_SHARE * overview->whole;
    index_heap unseen = {0}, offered = {0};
    push_children(overview, &unseen, TREE_ROOT);
    int misfits = 0;
    while ((unseen.count || offered.count) && overview->used < overview->budget &&
           misfits < MOST_MISFITS) {
        if (offered.count && (!unseen.count || offered.items[0].weight >= unseen.items[0].weight)) {
            uint32_t node = heap_pop(&offered);
            overview_fold_new_nodes(overview);
            if (tree_node(overview->tree, node)->folded)
                misfits += !overview_try_row(overview, node);
            continue;
        }
        uint32_t node = heap_pop(&unseen);
        double worth = worth_of_row(overview, node);
        if (worth > least)
            offer(&offered, overview->tree, node, worth);
        push_children(overview, &unseen, node);
    }
    VEC_FREE(&unseen);
    VEC_FREE(&offered);
}

/* A chain that is too long to unfold shows its first link, if that has notably more weight. */
static void unfold_chains(struct overview *overview)
{
    struct tree *tree = overview->tree;
    tree_row_list rows = {0};
    if (overview->used >= overview->budget)
        return;
    tree_list_rows(tree, NO_INDEX, &rows);
    for (size_t i = 0; i < rows.count; i++) {
        uint32_t node = rows.items[i].node, links = rows.items[i].chain;
        if (!links || overview->used >= overview->budget)
            continue;
        bool fits = overview->used + links <= overview->budget;
        for (; links; links--) {
            node = tree_node(tree, node)->parent;
            if (fits)
                overview_open_path(overview, node);
        }
        double lost = overview_heat(overview, node) - overview_heat(overview, rows.items[i].node);
        if (!fits && lost >= REST_SHARE * overview->whole)
            overview_open_path(overview, node);
        overview_settle(overview);
    }
    VEC_FREE(&rows);
}

/* With rows to spare, small siblings get theirs even if they weigh nothing. */
static void spend_spare_rows(struct overview *overview)
{
    struct tree *tree = overview->tree;
    if (overview->used >= overview->budget)
        return;
    /* A folded node that branches has a row too. */
    tree_row_list rows = {0};
    tree_list_rows(tree, NO_INDEX, &rows);
    for (size_t i = 0; i < rows.count; i++)
        if (rows.items[i].kind == TREE_ROW_NODE && tree_node(tree, rows.items[i].node)->open)
            tree_node(tree, rows.items[i].node)->folded = false;
    VEC_FREE(&rows);
    for (uint32_t node = TREE_ROOT + 1, misfits = 0;
         node < tree->nodes.count && overview->used < overview->budget && misfits < MOST_MISFITS;
         node++) {
        const struct node *own = tree_node(tree, node);
        const struct node *parent = tree_node(tree, own->parent);
        if (own->folded && !own->open && !own->like && parent->open && !parent->folded)
            misfits += !overview_try_row(overview, node);
    }
}

/* Rows that are still spare go to the nearest callers of the selection. */
static void show_callers(struct overview *overview, uint32_t node)
{
    const struct tree *tree = overview->tree;
    while (overview->used < overview->budget && tree_node(tree, node)->depth > 1) {
        node = tree_node(tree, node)->parent;
        if (tree_node(tree, node)->folded && !overview_try_row(overview, node))
            break;
    }
}

static void show_selection(struct overview *overview, uint32_t selected)
{
    struct tree *tree = overview->tree;
    if (selected == TREE_ROOT)
        return;
    for (uint32_t node = selected; (node = tree_node(tree, node)->parent) != TREE_ROOT;)
        if (tree_node(tree, node)->edit == EDIT_CLOSED)
            tree_node(tree, node)->edit = EDIT_SHOWN;
    overview_open_path(overview, selected);
    overview->saved.count = 0;
}

static void open_edits(struct overview *overview)
{
    struct tree *tree = overview->tree;
    for (uint32_t node = TREE_ROOT + 1; node < tree->nodes.count; node++) {
        if (tree_node(tree, node)->edit == EDIT_NONE)
            continue;
        if (tree_node(tree, node)->edit == EDIT_OPENED)
            tree_expand(tree, node);
        overview_fold_new_nodes(overview);
        if (!tree_node(tree, tree_node(tree, node)->parent)->open)
            overview_open_path(overview, node);
        struct node *own = overview_change(overview, node);
        own->folded = false;
        if (own->edit == EDIT_OPENED)
            own->open = own->lists_rest = own->has_children;
    }
}

void tree_lay_out(struct tree *tree, const struct thread_table *threads, uint32_t selected,
                  size_t budget)
{
    struct overview overview = {
        .tree = tree, .threads = threads, .budget = budget, .known = TREE_ROOT + 1};
    enum heat heat = tree_leading_heat(tree);
    overview_fold_new_nodes(&overview);
    use_heat(&overview, heat);
    show_selection(&overview, selected);
    show_places(&overview);
    show_suspects(&overview);
    show_threads(&overview);
    open_edits(&overview);
    bool edits_fit = overview_settle(&overview);
    spend_rows(&overview);
    if (heat != HEAT_SIZE) {
        show_threads(&overview);
        use_heat(&overview, HEAT_SIZE);
        spend_rows(&overview);
    }
    unfold_chains(&overview);
    overview.opens_idle = true;
    spend_rows(&overview);
    unfold_chains(&overview);
    spend_spare_rows(&overview);
    show_callers(&overview, selected);
    /* The tree must scroll in any case, so the rest of it need not give way. */
    if (!edits_fit)
        open_edits(&overview);
    /* What the user opens later shows whole. */
    for (size_t index = TREE_ROOT + 1; index < tree->nodes.count; index++) {
        struct node *node = &tree->nodes.items[index];
        node->folded &= tree_node(tree, node->parent)->open;
    }
    tree->generation++;
    VEC_FREE(&overview.saved);
    VEC_FREE(&overview.ranks);
    id_map_free(&overview.known_ranks);
}
