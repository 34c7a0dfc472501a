/* The flame graph, hanging from the top. It is the call tree again: a row for each depth below the
 * node zoomed in on, and widths in proportion to total. */
#include <math.h>

#include "ncprof/analysis/own.h"
#include "ncprof/analysis/tree_search.h"
#include "ncprof/ui/table.h"

/* Frames narrower than this are gathered into one cell. */
#define LEAST_WIDTH 2.0
/* Zooming out goes on until the graph is of this much more. */
#define ZOOM_OUT_GAIN 1.2
/* Zooming in on a narrow frame gives it about this many columns. */
#define ZOOMED_WIDTH 8
#define OWN_STYLES (STYLE_FLAME_LIBRARY_1 - STYLE_FLAME_1)
#define LIBRARY_STYLES (STYLE_FLAME_GREW - STYLE_FLAME_LIBRARY_1)

struct cell {
    uint32_t node; /* in a gathering, the first of them */
    double left;
    double width;
    bool gathered;
    bool lit; /* a gathering that holds a match */
};

struct flame_state {
    VEC(struct cell) cells;
    index_vec levels; /* where each level's cells end; they are laid out as they come into sight */
    struct flame_layout {
        unsigned tree_generation;
        unsigned search_generation;
        uint32_t zoom;
        int width;
    } layout; /* what the cells are for */

    bool has_opened;
    uint32_t first_node; /* the cursor's when the pane first opened, until it moves */
    size_t top;
    struct area area;
};

static double size_of(const struct browser *browser, uint32_t node)
{
    struct weight total = tree_node(&browser->selection.tree, node)->row.total;
    return fabs((double)view_side_amount(browser->session.view, total, SIDE_AFTER)) +
           fabs((double)view_side_amount(browser->session.view, total, SIDE_BEFORE));
}

static bool holds_match(struct browser *browser, uint32_t node)
{
    const struct tree_search *search = search_in_tree(&browser->search, &browser->selection.tree);
    return search && (search->marks[tree_node(&browser->selection.tree, node)->row.group] ||
                      tree_search_hides(&browser->selection.tree, search, node));
}

static void lay_children(struct browser *browser, struct flame_state *state, struct cell parent)
{
    struct tree *tree = &browser->selection.tree;
    tree_expand(tree, parent.node);
    size_t count = tree_node(tree, parent.node)->child_count;
    double all = 0;
    for (size_t rank = 0; rank < count; rank++)
        all += size_of(browser, tree_child(tree, parent.node, rank));
    /* With values of both signs, children can outweigh their parent. */
    double scale = all > 0 ? parent.width / MAX(all, size_of(browser, parent.node)) : 0;
    struct cell rest = {.node = NO_INDEX, .left = parent.left, .gathered = true};
    for (size_t rank = 0; rank < count; rank++) {
        uint32_t child = tree_child(tree, parent.node, rank);
        double width = size_of(browser, child) * scale;
        if (width >= LEAST_WIDTH) {
            VEC_PUSH(&state->cells,
                     (struct cell){.node = child, .left = rest.left, .width = width});
            rest.left += width;
        } else {
            rest.node = rest.node == NO_INDEX ? child : rest.node;
            rest.width += width;
            rest.lit = rest.lit || holds_match(browser, child);
        }
    }
    if (rest.node == NO_INDEX)
        return;
    /* A gathering is never lost: it takes a column from its neighbour if it must. */
    rest.width = MAX(rest.width, 1);
    rest.left = MIN(rest.left, parent.left + parent.width - rest.width);
    if (tree_node(tree, VEC_LAST(&state->cells).node)->parent == parent.node &&
        !VEC_LAST(&state->cells).gathered)
        VEC_LAST(&state->cells).width = MAX(rest.left - VEC_LAST(&state->cells).left, 0);
    VEC_PUSH(&state->cells, rest);
}

static size_t level_start(const struct flame_state *state, size_t level)
{
    return level ? state->levels.items[level - 1] : 0;
}

static void lay_out(struct browser *browser, struct flame_state *state, size_t levels)
{
    struct flame_layout layout = {browser->selection.tree.generation, browser->search.generation,
                                  browser->selection.zoom, screen_size().width};
    if (!state->levels.count || !slice_equal(BYTES_OF(layout), BYTES_OF(state->layout))) {
        state->cells.count = state->levels.count = 0;
        state->layout = layout;
        VEC_PUSH(&state->cells,
                 (struct cell){.node = browser->selection.zoom, .width = layout.width});
        VEC_PUSH(&state->levels, 1);
    }
    while (state->levels.count < levels) {
        for (size_t i = level_start(state, state->levels.count - 1); i < VEC_LAST(&state->levels);
             i++)
            if (!state->cells.items[i].gathered)
                lay_children(browser, state, state->cells.items[i]);
        VEC_PUSH(&state->levels, (uint32_t)state->cells.count);
    }
}

static size_t level_of(const struct browser *browser, uint32_t node)
{
    return tree_node(&browser->selection.tree, node)->depth -
           tree_node(&browser->selection.tree, browser->selection.zoom)->depth;
}

static bool is_within(const struct tree *tree, uint32_t node, uint32_t ancestor)
{
    while (tree_node(tree, node)->depth > tree_node(tree, ancestor)->depth)
        node = tree_node(tree, node)->parent;
    return node == ancestor;
}

/* The cell that shows a node: its own, or the gathering that it is in. NULL if there is none. */
static const struct cell *cell_of(const struct browser *browser, const struct flame_state *state,
                                  uint32_t node)
{
    const struct tree *tree = &browser->selection.tree;
    size_t level = level_of(browser, node);
    const struct cell *found = NULL;
    for (size_t i = level_start(state, level); i < state->levels.items[level]; i++) {
        const struct cell *cell = &state->cells.items[i];
        if (cell->node == node)
            return cell;
        if (cell->gathered && tree_node(tree, cell->node)->parent == tree_node(tree, node)->parent)
            found = cell;
    }
    return found;
}

/* The cursor's node, or else its nearest ancestor that has a cell. */
static uint32_t shown_node(struct browser *browser, struct flame_state *state)
{
    uint32_t node = browser->selection.node;
    lay_out(browser, state, level_of(browser, node) + 1);
    while (!cell_of(browser, state, node))
        node = tree_node(&browser->selection.tree, node)->parent;
    return node;
}

/* Zooms out until the cursor is below the zoom, and then in until it has a cell. But the graph
 * first opens whole, however narrow the cursor's frame is. */
static bool prepare(struct browser *browser, bool place)
{
    struct flame_state *state = pane_state(browser);
    if (!browser_need_tree(browser, place))
        return false;
    const struct tree *tree = &browser->selection.tree;
    while (!is_within(tree, browser->selection.node, browser->selection.zoom))
        browser->selection.zoom = tree_node(tree, browser->selection.zoom)->parent;
    if (!state->has_opened)
        state->first_node = browser->selection.node;
    state->has_opened = true;
    if (state->first_node != browser->selection.node)
        state->first_node = NO_INDEX;
    while (shown_node(browser, state) != browser->selection.node && state->first_node == NO_INDEX) {
        uint32_t narrow = tree_node(tree, browser->selection.node)->parent;
        while (tree_node(tree, narrow)->parent != browser->selection.zoom &&
               size_of(browser, tree_node(tree, narrow)->parent) <
                   size_of(browser, browser->selection.node) * state->layout.width / ZOOMED_WIDTH)
            narrow = tree_node(tree, narrow)->parent;
        browser->selection.zoom = narrow;
    }
    return true;
}

static void forget(void *opaque)
{
    struct flame_state *state = opaque;
    VEC_FREE(&state->cells);
    VEC_FREE(&state->levels);
}

/* A package has the same colour in every run. Code in no package goes by its own name. */
static enum style package_style(const struct groups *groups, uint32_t group)
{
    struct text name = {0};
    if (!group_is_label(groups, group)) {
        struct code_names code = frame_code_names(groups->profile, groups->list.items[group].frame);
        code_package(&code, &name);
    }
    if (!name.length)
        group_name(groups, group, NAMES_RAW, &name);
    uint64_t hash = 0;
    for (size_t i = 0; i < name.length; i++)
        hash = hash_mix(hash, (unsigned char)text_slice(&name).start[i]);
    text_free(&name);
    return (enum style)(group_is_own(groups, group)
                            ? STYLE_FLAME_1 + hash % OWN_STYLES
                            : STYLE_FLAME_LIBRARY_1 + hash % LIBRARY_STYLES);
}

static enum style cell_style(struct browser *browser, const struct cell *cell)
{
    const struct view *view = browser->session.view;
    const struct node *node = tree_node(&browser->selection.tree, cell->node);
    if (cell->gathered)
        return cell->lit ? STYLE_FLAME_MATCH : STYLE_DIM;
    if (cell->node == TREE_ROOT)
        return STYLE_FLAME_QUIET;
    if (search_has_group(&browser->search, node->row.group))
        return STYLE_FLAME_MATCH;
    enum change change = figure_change(view, node->row.total);
    if (change == CHANGE_GREW || change == CHANGE_SHRANK)
        return change == CHANGE_GREW ? STYLE_FLAME_GREW : STYLE_FLAME_SHRANK;
    if (change != CHANGE_NONE ||
        (metric_counts_waiting(view->metric) && !node->busy && !node->unknown))
        return STYLE_FLAME_QUIET;
    return package_style(&view->groups, node->row.group);
}

static struct pen cell_pen(struct browser *browser, struct area area, int row,
                           const struct cell *cell)
{
    struct pen pen = pen_at(&browser->chrome.screen, area, row);
    pen_take(&pen, (int)lround(cell->left));
    return pen_take(&pen, (int)(lround(cell->left + cell->width) - lround(cell->left)));
}

/* Without colour a cell is a bracket, and a match or a change has a sign. */
static void draw_cell(struct browser *browser, struct pen pen, const struct cell *cell)
{
    enum style style = cell_style(browser, cell);
    bool colour = browser->chrome.screen.colour;
    if (cell->gathered) {
        while (pen_room(&pen) > 0)
            pen_words(&pen, style,
                      cell->lit ? "*" : screen_glyph(&browser->chrome.screen, GLYPH_NARROW));
        return;
    }
    pen_words(&pen, style, colour ? screen_glyph(&browser->chrome.screen, GLYPH_EDGE) : "[");
    if (!colour && pen_room(&pen) > 1)
        pen_text_right(&pen, style, SLICE("]"));
    if (style == STYLE_FLAME_GREW || style == STYLE_FLAME_SHRANK)
        pen_words(&pen, style, style == STYLE_FLAME_GREW ? "+" : "-");
    else if (style == STYLE_FLAME_MATCH && !colour)
        pen_words(&pen, style, "*");
    if (cell->node == TREE_ROOT)
        pen_words(&pen, style, "all");
    else if (pen_room(&pen) > 1)
        draw_name(browser, &pen, style, tree_node(&browser->selection.tree, cell->node)->row.group);
    pen_blanks(&pen, style, pen_room(&pen));
}

static void draw_figures(struct browser *browser, struct area area)
{
    struct selection *selection = &browser->selection;
    static const struct column_choice columns[] = {
        {COLUMN_TOTAL, 1},        {COLUMN_TOTAL_SHARE, 2},
        {COLUMN_TOTAL_BEFORE, 3}, {COLUMN_TOTAL_AFTER, 3},
        {COLUMN_SELF, 4},         {COLUMN_SELF_SHARE, 5},
        {COLUMN_CHANGE, 6},       {0}};
    struct table table;
    table_start(&table, browser, pane_figures(browser, selection->tree.certainty), columns,
                area.width);
    table.figures.sort = SORT_KEY_COUNT;
    table_draw_headings(&table, pen_at(&browser->chrome.screen, area, 0),
                        profile_compares(browser->session.profile) ? "width is before + after"
                                                                   : "");
    struct pen pen = pen_at(&browser->chrome.screen, area, 1);
    const struct node *node = selected_node(selection);
    table_draw_figures(&table, &pen, &node->row);
    struct text words = {0};
    text_format(&words, "depth %u", (unsigned)node->depth);
    if (selection->zoom != TREE_ROOT) {
        text_add_string(&words, ", zoomed to ");
        text_add_percent(&words,
                         weight_share(tree_node(&selection->tree, selection->zoom)->row.total,
                                      tree_node(&selection->tree, TREE_ROOT)->row.total));
    }
    pen_text(&pen, selection->zoom == TREE_ROOT ? STYLE_DIM : STYLE_ACCENT, text_slice(&words));
    text_free(&words);
}

static void draw(struct browser *browser, struct area area)
{
    struct flame_state *state = pane_state(browser);
    if (draw_if_empty(browser, area))
        return;
    if (area.height > 7)
        draw_figures(browser, area_take_bottom(&area, 2));
    uint32_t shown = shown_node(browser, state);
    size_t height = (size_t)MAX(area.height, 1), level = level_of(browser, shown);
    state->top = level < height - height / 8
                     ? 0
                     : MIN(MAX(state->top, level + 1 + height / 8 - height), level);
    state->area = area;
    lay_out(browser, state, state->top + height);
    const struct cell *cursor = cell_of(browser, state, shown);
    for (size_t row = 0; row < height; row++) {
        for (size_t i = level_start(state, state->top + row);
             i < state->levels.items[state->top + row]; i++) {
            struct pen pen = cell_pen(browser, area, (int)row, &state->cells.items[i]);
            pen.forced = &state->cells.items[i] == cursor ? STYLE_FLAME_CURSOR : STYLE_PLAIN;
            draw_cell(browser, pen, &state->cells.items[i]);
        }
    }
}

/* Sideways, the cursor goes through every sibling, narrow or not, and then on to the next cell. */
static uint32_t beside(const struct browser *browser, const struct flame_state *state,
                       int direction)
{
    const struct tree *tree = &browser->selection.tree;
    size_t level = level_of(browser, browser->selection.node);
    uint32_t sibling = level ? tree_sibling(tree, browser->selection.node, direction) : NO_INDEX;
    if (sibling != NO_INDEX)
        return sibling;
    size_t at = (size_t)(cell_of(browser, state, browser->selection.node) - state->cells.items);
    do
        at += (size_t)direction;
    while (at - level_start(state, level) <
               state->levels.items[level] - level_start(state, level) &&
           tree_node(tree, state->cells.items[at].node)->parent ==
               tree_node(tree, browser->selection.node)->parent);
    return at >= level_start(state, level) && at < state->levels.items[level]
               ? state->cells.items[at].node
               : browser->selection.node;
}

static bool move(struct browser *browser, enum motion motion)
{
    struct flame_state *state = pane_state(browser);
    struct tree *tree = &browser->selection.tree;
    uint32_t node = shown_node(browser, state);
    selection_set_node(&browser->selection, node);
    if (motion == MOTION_LEFT || motion == MOTION_RIGHT)
        node = beside(browser, state, motion == MOTION_LEFT ? -1 : 1);
    for (size_t left = motion_distance(motion, (size_t)MAX(state->area.height, 1), SIZE_MAX); left;
         left--) {
        if (motion_is_forward(motion)
                ? !tree_node(tree, node)->has_children
                : node == (motion == MOTION_FIRST ? browser->selection.zoom : TREE_ROOT))
            break;
        tree_expand(tree, node);
        node =
            motion_is_forward(motion) ? tree_child(tree, node, 0) : tree_node(tree, node)->parent;
    }
    selection_set_node(&browser->selection, node);
    return true;
}

static bool click(struct browser *browser, int row, int column)
{
    const struct flame_state *state = pane_state(browser);
    size_t level = state->top + (size_t)(row - state->area.top);
    if (!area_holds(state->area, row, column) || level >= state->levels.count)
        return false;
    for (size_t i = level_start(state, level); i < state->levels.items[level]; i++) {
        struct pen pen =
            cell_pen(browser, state->area, row - state->area.top, &state->cells.items[i]);
        if (column >= pen.column && column < pen.end)
            selection_set_node(&browser->selection, state->cells.items[i].node);
    }
    return true;
}

static void enter(struct browser *browser)
{
    browser->selection.zoom = browser->selection.node;
}

/* Goes out to the nearest ancestor that is wider, since one as wide would look the same. The cursor
 * climbs until it has a cell, or it would pull the zoom back in. */
void flame_zoom_out(struct browser *browser)
{
    struct selection *selection = &browser->selection;
    double size = size_of(browser, selection->zoom);
    while (selection->zoom != TREE_ROOT && size_of(browser, selection->zoom) < ZOOM_OUT_GAIN * size)
        selection->zoom = tree_node(&selection->tree, selection->zoom)->parent;
    selection_set_node(selection, shown_node(browser, pane_state(browser)));
}

const struct pane flame_pane = {
    .title = "Flame",
    .hints = "Enter zoom, Backspace out, / search, i invert, f focus, x explain, e hot "
             "path, m merge, d drop",
    .state_size = sizeof(struct flame_state),
    .usual_sort = SORT_TOTAL,
    .needs_callers = true,
    .prepare = prepare,
    .forget = forget,
    .draw = draw,
    .cursor = tree_cursor,
    .move = move,
    .click = click,
    .find = tree_find,
    .enter = enter,
};
