#include "ncprof/ui/neighbours.h"

#include "ncprof/ui/table.h"

/* With more stack entries than this, counting edges would be felt in each move of the cursor. */
#define QUICK_FRAMES 2000000

/* Any group may be a neighbour, and then costs as much to list and sort as this many entries. */
#define GROUP_FRAMES 100
/* Of a screen that has room for the small lists. */
#define LEAST_HEIGHT 16
/* Of the small lists, with their titles. */
#define LEAST_ROWS 3
#define MOST_ROWS 10

static void forget_edges(struct neighbour_lists *lists)
{
    edges_free(&lists->edges);
    *lists = (struct neighbour_lists){lists->generation, .focus = NO_FOCUS};
}

void neighbours_follow_view(struct neighbour_lists *lists, unsigned generation)
{
    if (lists->generation != generation)
        forget_edges(lists);
    lists->generation = generation;
}

static struct neighbours *at_hand(const struct neighbour_lists *lists, uint32_t group)
{
    return lists->edges.chosen.count && lists->edges.chosen.items[0].own.group == group
               ? lists->edges.chosen.items
               : NULL;
}

static bool count_edges(struct neighbour_lists *lists, const struct view *view, uint32_t group)
{
    forget_edges(lists);
    if (!edges_build_one(&lists->edges, view, group))
        return false;
    for (size_t relation = 0; relation < RELATION_COUNT; relation++)
        lists->lists[relation].count = lists->edges.chosen.items[0].edges[relation].count;
    return true;
}

const struct neighbours *neighbours_of(struct browser *browser, uint32_t group)
{
    struct neighbour_lists *lists = &browser->lists;
    enum sort_key sort =
        browser->selection.pane == PANE_CALLERS ? browser->panes[PANE_CALLERS].sort : SORT_TOTAL;
    if (at_hand(lists, group) && lists->sort == sort)
        return lists->edges.chosen.items;
    if (at_hand(lists, group) || count_edges(lists, browser->session.view, group))
        neighbours_sort(lists->edges.chosen.items, browser->session.view, sort);
    lists->sort = sort;
    if (!progress_cancelled(&browser->session.progress))
        return lists->edges.chosen.items;
    forget_edges(lists);
    return NULL;
}

/* The group whose neighbours the small lists show, or NO_INDEX. */
static uint32_t followed_group(struct browser *browser)
{
    const struct pane *pane = current_pane(browser);
    struct cursor cursor;
    if (!pane->shows_neighbours || why_no_callers(browser->session.profile) ||
        !pane->cursor(browser, &cursor))
        return NO_INDEX;
    return view_is_thread(browser->session.view, cursor.row.group) ? NO_INDEX : cursor.row.group;
}

bool neighbours_catch_up(struct browser *browser, bool idle)
{
    struct neighbour_lists *lists = &browser->lists;
    uint32_t group = followed_group(browser);
    if (group == NO_INDEX)
        return false;
    bool missing = !at_hand(lists, group);
    size_t cost = browser->session.view->samples->locations +
                  GROUP_FRAMES * browser->session.view->groups.list.count;
    if (missing && !idle && cost > QUICK_FRAMES)
        return false;
    return neighbours_of(browser, group) && missing;
}

static void draw_list_title(struct pen pen, const struct neighbours *neighbours,
                            enum relation relation, const struct list *list)
{
    struct text title = {0};
    text_add_string(&title, relation == RELATION_CALLER ? " called by " : " calls ");
    if (neighbours && list->count > (size_t)MAX(list->area.height, 0))
        text_format(&title, "(%zu) ", list->count);
    if (neighbours && !list->count)
        text_add_string(&title, "nothing ");
    pen_title(&pen, text_slice(&title));
    if (neighbours && neighbours_recur(neighbours) && relation == RELATION_CALLER &&
        pen_room(&pen) > 14) {
        pen_glyph(&pen, STYLE_ACCENT, GLYPH_RECURSION);
        pen_words(&pen, STYLE_ACCENT, " recursive ");
    }
    pen_rule(&pen, STYLE_DIM);
    text_free(&title);
}

static void draw_list(struct browser *browser, const struct neighbours *neighbours,
                      enum relation relation, const struct table *table, struct area area)
{
    struct list *list = &browser->lists.lists[relation];
    struct pen title = take_row(browser, &area);
    int shown = neighbours ? list_fit(list, area) : 0;
    draw_list_title(title, neighbours, relation, list);
    for (int i = 0; i < shown; i++) {
        const struct row *row = &neighbours->edges[relation].items[list->top + (size_t)i];
        struct pen pen =
            list_pen(list, &browser->chrome.screen, i, browser->lists.focus == (int)relation);
        table_draw_figures(table, &pen, row);
        if (neighbours_mutual(neighbours, row->group)) {
            pen_glyph(&pen, STYLE_ACCENT, GLYPH_RECURSION);
            pen_take(&pen, 1);
        }
        draw_name(browser, &pen, table_name_style(table, row), row->group);
    }
}

/* An edge's share is of the function's own total. */
static struct figures edge_figures(const struct browser *browser,
                                   const struct neighbours *neighbours)
{
    amount denominator =
        neighbours ? view_denominator(browser->session.view, neighbours->own.total) : 0;
    return (struct figures){browser->session.view, certainty_of_edges(browser->session.view),
                            denominator, browser->lists.sort % SORT_KEY_COUNT};
}

static const struct column_choice small_columns[] = {
    {COLUMN_TOTAL, 8},        {COLUMN_TOTAL_SHARE, 16}, {COLUMN_TOTAL_BEFORE, 36},
    {COLUMN_TOTAL_AFTER, 36}, {COLUMN_CALLS, 28},       {0}};

/* With its title. */
static int rows_of_list(const struct neighbours *neighbours, enum relation relation)
{
    return neighbours ? (int)MIN(neighbours->edges[relation].count, INT16_MAX) + 1 : 1;
}

int neighbours_least_rows(const struct browser *browser)
{
    bool shown = screen_size().height >= LEAST_HEIGHT && !why_no_callers(browser->session.profile);
    return shown ? LEAST_ROWS : 0;
}

void neighbours_draw_small(struct browser *browser, struct area *area, size_t wanted)
{
    uint32_t group = followed_group(browser);
    if (!neighbours_least_rows(browser) || group == NO_INDEX)
        return;
    const struct neighbours *neighbours = at_hand(&browser->lists, group);
    int most = MIN(screen_size().height / 5 + 1, MOST_ROWS);
    int spare = area->height - (int)MIN(wanted, INT16_MAX);
    if (spare >= LEAST_ROWS - 1 && !neighbours_have_focus(browser))
        most = MIN(most, spare);
    int needed =
        MAX(rows_of_list(neighbours, RELATION_CALLER), rows_of_list(neighbours, RELATION_CALLEE));
    struct area left = area_take_bottom(area, neighbours ? MIN(needed, most) : LEAST_ROWS - 1);
    struct area right = left;
    left.width /= 2;
    right.left += left.width;
    right.width -= left.width;
    struct table table;
    table_start(&table, browser, edge_figures(browser, neighbours), small_columns, left.width);
    draw_list(browser, neighbours, RELATION_CALLER, &table, left);
    draw_list(browser, neighbours, RELATION_CALLEE, &table, right);
}

static void draw_one_above_other(struct browser *browser, const struct neighbours *neighbours,
                                 const struct table *table, struct area area)
{
    int callers = rows_of_list(neighbours, RELATION_CALLER);
    int callees = rows_of_list(neighbours, RELATION_CALLEE);
    struct area top =
        area_take_top(&area, MIN(callers, MAX((area.height + 1) / 2, area.height - callees)));
    draw_list(browser, neighbours, RELATION_CALLER, table, top);
    draw_list(browser, neighbours, RELATION_CALLEE, table, area);
}

void neighbours_draw_stacked(struct browser *browser, struct area *area, int most)
{
    uint32_t group = followed_group(browser);
    if (!neighbours_least_rows(browser) || group == NO_INDEX)
        return;
    const struct neighbours *neighbours = at_hand(&browser->lists, group);
    int needed =
        rows_of_list(neighbours, RELATION_CALLER) + rows_of_list(neighbours, RELATION_CALLEE);
    struct table table;
    table_start(&table, browser, edge_figures(browser, neighbours), small_columns, area->width);
    draw_one_above_other(browser, neighbours, &table, area_take_top(area, MIN(needed, most)));
}

void neighbours_draw_large(struct browser *browser, struct area area)
{
    static const struct column_choice columns[] = {
        {COLUMN_TOTAL, 6},        {COLUMN_TOTAL_SHARE, 14},   {COLUMN_TOTAL_BEFORE, 20},
        {COLUMN_TOTAL_AFTER, 20}, {COLUMN_BAR, 40},           {COLUMN_SELF, 16},
        {COLUMN_SELF_SHARE, 34},  {COLUMN_SELF_BEFORE, 20},   {COLUMN_SELF_AFTER, 20},
        {COLUMN_CALLS, 15},       {COLUMN_SELF_PER_CALL, 22}, {COLUMN_TOTAL_PER_CALL, 22},
        {COLUMN_CHANGE, 26},      {COLUMN_MODULE, 42},        {0}};
    const struct neighbours *neighbours = browser->lists.edges.chosen.items;
    struct table table;
    table_start(&table, browser, edge_figures(browser, neighbours), columns, area.width);
    struct table own = table;
    own.figures = pane_figures(browser, certainty_of_tables(browser->session.view));
    if (area.height > 5)
        table_draw_headings(&table, take_row(browser, &area),
                            grouping_heading(browser->session.view->spec.grouping));
    struct list one = {.count = 1, .area = area_take_top(&area, 1)};
    struct pen pen = list_pen(&one, &browser->chrome.screen, 0, browser->lists.focus == NO_FOCUS);
    table_draw_figures(&own, &pen, &neighbours->own);
    draw_name(browser, &pen, STYLE_BOLD, neighbours->own.group);
    draw_one_above_other(browser, neighbours, &table, area);
}

bool neighbours_have_focus(const struct browser *browser)
{
    return browser->lists.focus != NO_FOCUS && !current_pane(browser)->is_overlay;
}

void neighbours_leave(struct neighbour_lists *lists)
{
    lists->focus = NO_FOCUS;
}

/* The lists that are on the screen, brought up to date; NULL if there are none. */
static const struct neighbours *lists_on_screen(struct browser *browser)
{
    uint32_t group = browser->selection.group;
    if (browser->selection.pane != PANE_CALLERS)
        group = screen_size().height < LEAST_HEIGHT ? NO_INDEX : followed_group(browser);
    return group == NO_INDEX ? NULL : neighbours_of(browser, group);
}

void neighbours_restore(struct browser *browser, const struct neighbour_lists *saved)
{
    struct neighbour_lists *lists = &browser->lists;
    lists->focus = NO_FOCUS;
    if (saved->focus == NO_FOCUS || !lists_on_screen(browser) ||
        lists->lists[saved->focus].count != saved->lists[saved->focus].count)
        return;
    lists->focus = saved->focus;
    lists->lists[saved->focus] = saved->lists[saved->focus];
}

bool neighbours_cycle(struct browser *browser, int direction)
{
    struct neighbour_lists *lists = &browser->lists;
    if (!lists_on_screen(browser))
        return browser->selection.pane == PANE_TREE && tree_has_threads(&browser->selection.tree);
    do
        lists->focus = (lists->focus + NO_FOCUS + 1 + direction) % (NO_FOCUS + 1);
    while (lists->focus != NO_FOCUS && !lists->lists[lists->focus].count);
    return true;
}

/* The rows of both lists are counted end to end, callers first. */
static void put_cursor(struct neighbour_lists *lists, size_t position)
{
    size_t callers = lists->lists[RELATION_CALLER].count;
    lists->focus = position < callers ? RELATION_CALLER : RELATION_CALLEE;
    list_jump(&lists->lists[lists->focus], position < callers ? position : position - callers);
}

static uint32_t group_at(const struct neighbours *neighbours, size_t position)
{
    size_t callers = neighbours->edges[RELATION_CALLER].count;
    return position < callers ? neighbours->edges[RELATION_CALLER].items[position].group
                              : neighbours->edges[RELATION_CALLEE].items[position - callers].group;
}

static size_t count_of(const struct neighbours *neighbours)
{
    return neighbours
               ? neighbours->edges[RELATION_CALLER].count + neighbours->edges[RELATION_CALLEE].count
               : 0;
}

void neighbours_return_to(struct browser *browser, uint32_t group)
{
    const struct neighbours *neighbours = lists_on_screen(browser);
    for (size_t position = count_of(neighbours); position-- > 0;)
        if (group_at(neighbours, position) == group)
            put_cursor(&browser->lists, position);
}

bool neighbours_cursor(struct browser *browser, struct cursor *cursor)
{
    const struct neighbour_lists *lists = &browser->lists;
    if (!neighbours_have_focus(browser))
        return false;
    cursor->kind = lists->focus == RELATION_CALLER ? CURSOR_CALLER : CURSOR_CALLEE;
    cursor->row =
        lists->edges.chosen.items[0].edges[lists->focus].items[lists->lists[lists->focus].cursor];
    cursor->certainty = certainty_of_edges(browser->session.view);
    return true;
}

/* In the callers pane the function and its two lists read as one column. */
static bool crosses_lists(struct browser *browser, enum motion motion)
{
    struct neighbour_lists *lists = &browser->lists;
    const struct list *list = lists->focus == NO_FOCUS ? NULL : &lists->lists[lists->focus];
    bool more_below =
        lists->focus != RELATION_CALLEE && (!list || lists->lists[RELATION_CALLEE].count);
    bool down = motion_is_forward(motion) && motion != MOTION_RIGHT && more_below &&
                (!list || motion == MOTION_LAST ||
                 (motion == MOTION_DOWN && list->cursor + 1 == list->count));
    bool up = list && (motion == MOTION_FIRST || (motion == MOTION_UP && list->cursor == 0));
    if (browser->selection.pane != PANE_CALLERS || !(up || down) ||
        !neighbours_cycle(browser, up ? -1 : 1))
        return false;
    if (lists->focus != NO_FOCUS)
        list_move(&lists->lists[lists->focus], up ? MOTION_LAST : MOTION_FIRST);
    return true;
}

bool neighbours_move(struct browser *browser, enum motion motion)
{
    struct neighbour_lists *lists = &browser->lists;
    while (crosses_lists(browser, motion))
        if ((motion != MOTION_FIRST && motion != MOTION_LAST) || lists->focus == NO_FOCUS)
            return true;
    if (!neighbours_have_focus(browser))
        return false;
    int side = motion == MOTION_LEFT ? RELATION_CALLER : RELATION_CALLEE;
    if (motion != MOTION_LEFT && motion != MOTION_RIGHT)
        list_move(&lists->lists[lists->focus], motion);
    else if (lists->lists[side].count)
        lists->focus = side;
    return true;
}

bool neighbours_click(struct browser *browser, int row, int column)
{
    struct neighbour_lists *lists = &browser->lists;
    bool shown = lists_on_screen(browser) != NULL;
    lists->focus = 0;
    while (lists->focus != NO_FOCUS &&
           !(shown && list_click(&lists->lists[lists->focus], row, column)))
        lists->focus++;
    return lists->focus != NO_FOCUS;
}

bool neighbours_find(struct browser *browser, int direction)
{
    struct neighbour_lists *lists = &browser->lists;
    const struct neighbours *neighbours = lists_on_screen(browser);
    size_t count = count_of(neighbours);
    size_t position = count - 1;
    if (direction && lists->focus != NO_FOCUS)
        position = lists->lists[lists->focus].cursor +
                   (lists->focus == RELATION_CALLEE ? lists->lists[RELATION_CALLER].count : 0);
    for (size_t tried = 0; tried < count; tried++) {
        position = (position + (direction < 0 ? count - 1 : 1)) % count;
        if (search_has_group(&browser->search, group_at(neighbours, position))) {
            put_cursor(lists, position);
            return true;
        }
    }
    return false;
}
