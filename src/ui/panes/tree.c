/* The call tree. A chain of only children does not indent, and the indentation slides, so that a
 * stack hundreds deep stays readable. */
#include "ncprof/ui/table.h"

#define MOST_OPENED 20000
#define LEAST_NAME_WIDTH 30

struct tree_row {
    uint32_t node;
    uint32_t first;  /* the row of its ancestor at the first level */
    uint32_t level;  /* the count of branchings above it, its own included */
    uint32_t branch; /* the row of the nearest of those, or NO_INDEX */
    uint32_t outer;  /* in a row that is a branching: the row of the next one above */
};

struct tree_state {
    struct list list; /* its slide is the count of levels that are off to the left */
    VEC(struct tree_row) rows;
    struct state_sums *label_states; /* by group; NULL unless the metric counts waiting */
    unsigned generation;             /* the tree's, that the rows are for */
};

static void list_rows(struct tree_state *state, const struct tree *tree)
{
    index_vec path = {0}; /* the latest row at each depth */
    state->rows.count = 0;
    for (uint32_t node = tree_next_row(tree, TREE_ROOT); node != NO_INDEX;
         node = tree_next_row(tree, node)) {
        const struct node *own = tree_node(tree, node);
        uint32_t index = (uint32_t)state->rows.count;
        VEC_PAD(&path, (size_t)own->depth + 1);
        struct tree_row row = own->depth > 1
                                  ? state->rows.items[path.items[own->depth - 1]]
                                  : (struct tree_row){.first = index, .branch = NO_INDEX};
        row.node = node;
        if (tree_node(tree, own->parent)->child_count > 1)
            row = (struct tree_row){node, row.first, row.level + 1, index, row.branch};
        path.items[own->depth] = index;
        VEC_PUSH(&state->rows, row);
    }
    state->list.count = state->rows.count;
    VEC_FREE(&path);
}

static size_t row_of(const struct tree_state *state, uint32_t node)
{
    size_t row = state->rows.count;
    while (row && state->rows.items[row - 1].node != node)
        row--;
    return row ? row - 1 : 0;
}

static bool prepare(struct browser *browser, bool place)
{
    struct tree_state *state = pane_state(browser);
    if (!browser_need_tree(browser, place))
        return false;
    if (place || state->generation != browser->selection.tree.generation)
        list_rows(state, &browser->selection.tree);
    if (!state->label_states && metric_counts_waiting(browser->session.view->metric))
        state->label_states = states_by_label_group(browser->session.view);
    state->generation = browser->selection.tree.generation;
    if (state->list.cursor >= state->rows.count ||
        state->rows.items[state->list.cursor].node != browser->selection.node)
        list_jump(&state->list, row_of(state, browser->selection.node));
    return true;
}

static void forget(void *opaque)
{
    struct tree_state *state = opaque;
    VEC_FREE(&state->rows);
    free(state->label_states);
    state->label_states = NULL;
}

/* The slide changes only when it must, since that redraws every row. */
static void adjust_slide(struct tree_state *state, int shown, uint32_t levels)
{
    uint32_t cursor = state->rows.items[state->list.cursor].level;
    uint32_t least = cursor, most = cursor;
    for (int i = 0; i < shown; i++) {
        least = MIN(least, state->rows.items[state->list.top + (size_t)i].level);
        most = MAX(most, state->rows.items[state->list.top + (size_t)i].level);
    }
    if (most <= levels)
        state->list.slide = 0;
    else if (cursor <= state->list.slide || cursor > state->list.slide + levels)
        state->list.slide = MAX(least ? least - 1 : 0, cursor - MIN(cursor, levels - levels / 6));
}

static void draw_guides(const struct browser *browser, const struct tree_state *state,
                        struct pen *pen, size_t index, uint32_t levels, int unit)
{
    const struct tree_row *row = &state->rows.items[index];
    if (state->list.slide && row->level <= state->list.slide) {
        pen_glyph(pen, STYLE_DIM, GLYPH_LEFT);
        return;
    }
    uint32_t count = row->level - state->list.slide;
    bool beyond = count > levels + levels / 2;
    count = beyond ? levels + levels / 2 : count;
    struct pen guides = pen_take(pen, (int)count * unit);
    uint32_t branch = row->branch;
    for (uint32_t level = count; level-- > 0; branch = state->rows.items[branch].outer) {
        struct pen cell = guides;
        pen_take(&cell, (int)level * unit);
        bool more =
            tree_sibling(&browser->selection.tree, state->rows.items[branch].node, 1) != NO_INDEX;
        if (beyond) {
            pen_glyph(&cell, STYLE_DIM, GLYPH_RIGHT);
            break;
        }
        if (branch == index)
            pen_glyph(&cell, STYLE_DIM, more ? GLYPH_BRANCH : GLYPH_LAST_BRANCH);
        else if (more)
            pen_glyph(&cell, STYLE_DIM, GLYPH_TRUNK);
    }
}

static void draw_node(const struct table *table, struct pen *pen, const struct node *node)
{
    const struct view *view = table->browser->session.view;
    pen_glyph(pen, node->has_children ? STYLE_PLAIN : STYLE_DIM,
              !node->has_children ? GLYPH_LEAF
              : node->open        ? GLYPH_OPEN
                                  : GLYPH_CLOSED);
    pen_take(pen, 1);
    const struct tree_state *state = pane_state(table->browser);
    if (state->label_states && group_is_label(&view->groups, node->row.group))
        draw_busy_share(pen, &state->label_states[node->row.group]);
    draw_name(table->browser, pen, table_name_style(table, &node->row), node->row.group);
}

static void draw(struct browser *browser, struct area area)
{
    static const struct column_choice columns[] = {{COLUMN_TOTAL, 6},
                                                   {COLUMN_TOTAL_SHARE, 22},
                                                   {COLUMN_THREAD_SHARE, 34},
                                                   {COLUMN_TOTAL_BEFORE, 28},
                                                   {COLUMN_TOTAL_AFTER, 28},
                                                   {COLUMN_BAR, 42},
                                                   {COLUMN_SELF, 20},
                                                   {COLUMN_SELF_SHARE, 44},
                                                   {COLUMN_SELF_BEFORE, 28},
                                                   {COLUMN_SELF_AFTER, 28},
                                                   {COLUMN_CHANGE, 30},
                                                   {COLUMN_MODULE, 66},
                                                   {0}};
    struct tree_state *state = pane_state(browser);
    if (draw_if_empty(browser, area))
        return;
    neighbours_draw_small(browser, &area);
    struct table table;
    table_start(&table, browser, pane_figures(browser, browser->selection.tree.certainty), columns,
                area.width);
    if (area.height > 2)
        table_draw_headings(&table, take_row(browser, &area),
                            grouping_heading(browser->session.view->spec.grouping));
    int shown = list_fit(&state->list, area);
    int unit = table.name_width >= 2 * LEAST_NAME_WIDTH + 10 ? 2 : 1;
    uint32_t levels = (uint32_t)MAX(
        MAX(table.name_width - LEAST_NAME_WIDTH * unit / 2 - 15, table.name_width / 5) / unit, 1);
    adjust_slide(state, shown, levels);
    for (int i = 0; i < shown; i++) {
        size_t index = state->list.top + (size_t)i;
        size_t first = state->rows.items[index].first;
        const struct row *outermost =
            &tree_node(&browser->selection.tree, state->rows.items[first].node)->row;
        /* The top row names the thread or label, however far down in it we are. */
        if (i == 0 && shown > 4 &&
            group_is_label(&browser->session.view->groups, outermost->group) &&
            !browser->selection.tree.inverted)
            index = first;
        if (tree_has_threads(&browser->selection.tree))
            table.full_bar = view_amount(browser->session.view, outermost->total);
        const struct node *node =
            tree_node(&browser->selection.tree, state->rows.items[index].node);
        struct pen pen = pane_pen(browser, i);
        table_draw_figures(&table, &pen, &node->row);
        draw_guides(browser, state, &pen, index, levels, unit);
        draw_node(&table, &pen, node);
    }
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

static void moved(struct browser *browser)
{
    const struct tree_state *state = pane_state(browser);
    if (state->rows.count)
        selection_set_node(&browser->selection, state->rows.items[state->list.cursor].node);
}

static void toggle(struct browser *browser)
{
    if (selected_node(&browser->selection)->open)
        tree_close(&browser->selection.tree, browser->selection.node);
    else
        tree_open(&browser->selection.tree, browser->selection.node);
}

static bool move(struct browser *browser, enum motion motion)
{
    const struct node *node = selected_node(&browser->selection);
    if ((motion != MOTION_LEFT && motion != MOTION_RIGHT) || browser->selection.node == TREE_ROOT)
        return false;
    if (node->open == (motion == MOTION_LEFT))
        toggle(browser);
    else if (motion == MOTION_RIGHT)
        selection_set_node(&browser->selection,
                           tree_child(&browser->selection.tree, browser->selection.node, 0));
    else if (node->depth > 1)
        selection_set_node(&browser->selection, node->parent);
    return true;
}

static void enter(struct browser *browser)
{
    const struct node *node = selected_node(&browser->selection);
    if (browser->selection.node == TREE_ROOT)
        return;
    if ((node->has_children && !node->open) ||
        view_is_thread(browser->session.view, node->row.group))
        toggle(browser);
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
    return true;
}

void tree_open_hot_path(struct browser *browser)
{
    if (browser->selection.node != TREE_ROOT || browser->selection.pane == PANE_FLAME)
        selection_set_node(&browser->selection,
                           tree_hot_path(&browser->selection.tree, browser->selection.node));
}

void tree_open_everything(struct browser *browser)
{
    index_vec heaviest = {0};
    if (!tree_heaviest(&browser->selection.tree, browser->selection.node, MOST_OPENED, &heaviest))
        session_say(&browser->session, "Opened the %zu heaviest nodes; there are more below them",
                    heaviest.count);
    tree_open(&browser->selection.tree, browser->selection.node);
    for (size_t i = 0; i < heaviest.count; i++)
        tree_open(&browser->selection.tree, heaviest.items[i]);
    VEC_FREE(&heaviest);
}

void tree_close_everything(struct browser *browser)
{
    tree_close_all(&browser->selection.tree, TREE_ROOT);
    selection_set_node(&browser->selection,
                       tree_outermost(&browser->selection.tree, browser->selection.node));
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
    .draw = draw,
    .cursor = tree_cursor,
    .moved = moved,
    .move = move,
    .find = tree_find,
    .enter = enter,
    .toggle = toggle,
};
