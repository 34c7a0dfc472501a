/* The call tree's rows and keys. */
#include "ncprof/analysis/tree_edits.h"
#include "ncprof/analysis/tree_overview.h"
#include "ncprof/analysis/tree_paths.h"
#include "ncprof/present/threads.h"
#include "tree_state.h"

#define MOST_OPENED 20000

static size_t row_of(const struct tree_state *state, uint32_t node)
{
    size_t row = state->rows.count;
    while (row && state->rows.items[row - 1].node != node)
        row--;
    return row ? row - 1 : 0;
}

/* NULL unless the cursor's row is the selected node's. */
static const struct tree_row *selected_row(const struct browser *browser)
{
    const struct tree_state *state = pane_state(browser);
    if (state->list.cursor >= state->rows.count)
        return NULL;
    const struct tree_row *row = &state->rows.items[state->list.cursor];
    return row->node == browser->selection.node ? row : NULL;
}

static bool count_states(struct tree_state *state, const struct tree *tree)
{
    if (state->label_states || !metric_counts_waiting(tree->view->metric))
        return true;
    state->label_states = states_by_label_group(tree->view);
    return tree->inverted || profile_compares(tree->view->profile) ||
           thread_table_build(&state->threads, tree->view);
}

static bool modules_differ(const struct tree *tree, const struct tree_state *state)
{
    if (tree->view->profile->modules.count <= 2) /* the first stands for none */
        return false;
    struct slice first = {0};
    for (size_t i = 0; i < state->rows.count; i++) {
        struct slice module = group_module(&tree->view->groups, state->rows.items[i].figures.group);
        if (first.length && module.length && !slice_equal(first, module))
            return true;
        first = first.length ? first : module;
    }
    return false;
}

static void lay_out(struct browser *browser, bool arriving)
{
    struct tree_state *state = pane_state(browser);
    struct selection *selection = &browser->selection;
    uint32_t lead =
        arriving ? tree_arrival_among_threads(&selection->tree, &state->threads) : NO_INDEX;
    if (lead != NO_INDEX) {
        selection->node = lead;
        selection->group = selected_node(selection)->row.group;
    }
    if (arriving && state->threads.suspects.count && !browser->session.message.length) {
        struct text words = {0};
        describe_suspects(&state->threads, &words);
        session_say(&browser->session, "%s.  t threads  q quit", text_string(&words));
        text_free(&words);
    }
    /* A long name under the cursor takes rows, but moving the cursor lays nothing out again. */
    struct text name = {0};
    if (selection->node != TREE_ROOT)
        add_whole_name(browser, selected_node(selection)->row.group, &name);
    size_t budget = tree_pane_budget(browser);
    tree_lay_out(&selection->tree, &state->threads, selection->node,
                 budget - (size_t)(rows_for_whole_name(text_slice(&name)) - 1));
    selection->tree.budget = budget;
    text_free(&name);
    state->names_width = 0;
}

static bool prepare(struct browser *browser, bool place)
{
    struct tree_state *state = pane_state(browser);
    struct selection *selection = &browser->selection;
    struct tree *tree = &selection->tree;
    bool arriving = !tree->view && selection->group == NO_INDEX;
    if (!browser_need_tree(browser, place) || !count_states(state, tree))
        return false;
    if (tree->budget != tree_pane_budget(browser))
        lay_out(browser, arriving);
    if (place)
        selection->among_others = false;
    if (place || !selected_row(browser) || state->generation != tree->generation) {
        tree_list_rows(tree, selection->among_others ? NO_INDEX : selection->node, &state->rows);
        if (selection->among_others && state->rows.count &&
            state->rows.items[row_of(state, selection->node)].node != selection->node)
            tree_list_rows(tree, selection->node, &state->rows);
        state->list.count = state->rows.count;
        state->modules_differ = modules_differ(tree, state);
        state->generation = tree->generation;
        state->busy = tree_leading_heat(tree) == HEAT_BUSY ? tree_whole_heat(tree, HEAT_BUSY) : 0;
    }
    if (!selected_row(browser))
        list_jump(&state->list, row_of(state, selection->node));
    return true;
}

static void forget(void *opaque)
{
    struct tree_state *state = opaque;
    VEC_FREE(&state->rows);
    free(state->label_states);
    state->label_states = NULL;
    thread_table_free(&state->threads);
    sidebar_free(&state->sidebar);
}

static bool idle(struct browser *browser)
{
    return sidebar_catch_up(&((struct tree_state *)pane_state(browser))->sidebar, browser);
}

bool tree_cursor(struct browser *browser, struct cursor *cursor)
{
    if (browser->selection.node == TREE_ROOT)
        return false;
    *cursor = (struct cursor){.kind = CURSOR_NODE,
                              .row = selected_node(&browser->selection)->row,
                              .certainty = browser->selection.tree.certainty,
                              .frame = NO_INDEX};
    return true;
}

/* A folded node has a row while it is selected. It keeps that once the user moves on by a row, so
 * that the others stay where they are. */
static void keep_selected_row(struct browser *browser)
{
    const struct tree_state *state = pane_state(browser);
    const struct tree_row *row = &state->rows.items[row_of(state, browser->selection.node)];
    if (row->kind == TREE_ROW_NODE)
        selected_node(&browser->selection)->folded = false;
}

static void moved(struct browser *browser)
{
    const struct tree_state *state = pane_state(browser);
    if (!state->rows.count)
        return;
    keep_selected_row(browser);
    const struct tree_row *row = &state->rows.items[state->list.cursor];
    selection_set_node(&browser->selection, row->node);
    browser->selection.among_others = row->kind != TREE_ROW_NODE;
}

static void open_or_close(struct browser *browser)
{
    keep_selected_row(browser);
    if (selected_node(&browser->selection)->open)
        tree_close_by_hand(&browser->selection.tree, browser->selection.node);
    else
        tree_open_by_hand(&browser->selection.tree, browser->selection.node);
}

/* False if the cursor's row folds nothing away. */
static bool unfold(struct browser *browser)
{
    const struct tree_row *row = selected_row(browser);
    if (!row || !tree_row_is_folded(row))
        return false;
    tree_unfold_row(&browser->selection.tree, row);
    return true;
}

static void toggle(struct browser *browser)
{
    if (browser->selection.node != TREE_ROOT && !unfold(browser))
        open_or_close(browser);
}

static bool move(struct browser *browser, enum motion motion)
{
    struct tree_state *state = pane_state(browser);
    const struct node *node = selected_node(&browser->selection);
    if ((motion != MOTION_LEFT && motion != MOTION_RIGHT) || browser->selection.node == TREE_ROOT)
        return false;
    if (motion == MOTION_RIGHT && unfold(browser))
        return true;
    if (node->open == (motion == MOTION_LEFT)) {
        open_or_close(browser);
    } else if (motion == MOTION_RIGHT) {
        list_jump(&state->list, MIN(state->list.cursor + 1, state->list.count - 1));
        moved(browser);
    } else if (node->depth > 1) {
        keep_selected_row(browser);
        selection_set_node(&browser->selection, node->parent);
    }
    return true;
}

static void enter(struct browser *browser)
{
    const struct node *node = selected_node(&browser->selection);
    const struct tree_row *row = selected_row(browser);
    if (!row)
        return;
    if (row->kind != TREE_ROW_NODE)
        unfold(browser);
    else if ((node->has_children && !node->open) ||
             view_is_thread(browser->session.view, node->row.group))
        open_or_close(browser);
    else
        browser_visit(browser, node->row.group);
}

bool tree_find(struct browser *browser, int direction)
{
    struct tree *tree = &browser->selection.tree;
    const struct tree_search *search = search_in_tree(&browser->search, &browser->selection.tree);
    if (!search)
        return false;
    uint32_t found = direction ? tree_search_next(tree, search, browser->selection.node, direction)
                               : tree_search_heaviest(tree, search);
    if (found == NO_INDEX)
        return false;
    for (uint32_t node = found; !direction && (node = tree_node(tree, node)->parent) != NO_INDEX;)
        if (!tree_node(tree, node)->open)
            VEC_PUSH(&browser->search.opened, node);
    selection_set_node(&browser->selection, found);
    /* The match may be the first of a folded row that the cursor is on. */
    if (browser->selection.pane == PANE_TREE)
        browser->selection.generation++;
    return true;
}

/* Lists none unless the row has only threads with labels. */
static void list_thread_labels(const struct tree *tree, const struct tree_row *row,
                               index_vec *labels)
{
    index_vec nodes = {0};
    tree_row_siblings(tree, row, &nodes);
    for (size_t i = 0; i < nodes.count; i++) {
        uint32_t group = tree_node(tree, nodes.items[i])->row.group;
        uint32_t label = tree->view->groups.list.items[group].label;
        if (view_is_thread(tree->view, group) && label != NO_INDEX)
            VEC_PUSH(labels, label);
    }
    if (labels->count < nodes.count)
        labels->count = 0;
    VEC_FREE(&nodes);
}

/* A step on a function acts on all its calls, so one on many unseen functions could take any part
 * of the profile with it. Threads are only where their row is. */
bool tree_choose_several(struct browser *browser, bool by_label, index_vec *labels)
{
    bool in_tree = browser->selection.pane == PANE_TREE && !neighbours_have_focus(browser);
    const struct tree_row *row = in_tree ? selected_row(browser) : NULL;
    if (!row || row->kind == TREE_ROW_NODE ||
        (!by_label && view_is_thread(browser->session.view, row->figures.group)))
        return false;
    list_thread_labels(&browser->selection.tree, row, labels);
    if (!labels->count) {
        unfold(browser);
        session_say(&browser->session,
                    "That was %u rows in one. Choose one, and press the key again",
                    (unsigned)row->count);
    }
    return true;
}

void tree_open_hot_path(struct browser *browser)
{
    struct selection *selection = &browser->selection;
    uint32_t top = selection->node;
    if (top == TREE_ROOT && selection->pane != PANE_FLAME)
        return;
    selection_set_node(selection, tree_hot_path(&selection->tree, top));
    tree_unfold_path(&selection->tree, top, selection->node);
}

void tree_open_everything(struct browser *browser)
{
    struct tree *tree = &browser->selection.tree;
    uint32_t top = browser->selection.node;
    index_vec heaviest = {0};
    if (!tree_heaviest(tree, top, MOST_OPENED, &heaviest))
        session_say(&browser->session, "Opened the %zu heaviest nodes; there are more below them",
                    heaviest.count);
    if (!progress_cancelled(&browser->session.progress)) {
        tree_close_all(tree, top);
        tree_open_by_hand(tree, top);
        for (size_t i = 0; i < heaviest.count; i++)
            tree_open_by_hand(tree, heaviest.items[i]);
    }
    VEC_FREE(&heaviest);
}

void tree_close_everything(struct browser *browser)
{
    struct tree *tree = &browser->selection.tree;
    tree_close_all(tree, TREE_ROOT);
    for (size_t rank = 0; rank < tree_node(tree, TREE_ROOT)->child_count; rank++)
        tree_close_by_hand(tree, tree_child(tree, TREE_ROOT, rank));
    selection_set_node(&browser->selection, tree_outermost(tree, browser->selection.node));
}

const struct pane tree_pane = {
    .title = "Tree",
    .hints = "s sort, / search, f focus, m merge, d drop, x explain, v metric, i invert, t "
             "threads, e hot path, : command",
    .state_size = sizeof(struct tree_state),
    .usual_sort = SORT_TOTAL,
    .needs_callers = true,
    .is_sortable = true,
    .shows_neighbours = true,
    .has_list = true,
    .prepare = prepare,
    .forget = forget,
    .draw = tree_pane_draw,
    .cursor = tree_cursor,
    .moved = moved,
    .move = move,
    .find = tree_find,
    .enter = enter,
    .toggle = toggle,
    .idle = idle,
};
