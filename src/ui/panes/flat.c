/* The flat profile. */
#include "ncprof/analysis/flat.h"
#include "ncprof/ui/table.h"

#define LEAST_POSITION_WIDTH 24

struct flat_state {
    struct list list;
    struct flat flat;
    enum sort_key sort;
};

static void moved(struct browser *browser)
{
    const struct flat_state *state = pane_state(browser);
    if (state->flat.rows.count)
        browser->selection.group = state->flat.rows.items[state->list.cursor].group;
}

static bool prepare(struct browser *browser, bool place)
{
    struct flat_state *state = pane_state(browser);
    enum sort_key *sort = &browser->panes[PANE_FLAT].sort;
    if (!state->flat.rows.items) {
        if (!flat_build(&state->flat, browser->session.view))
            return false;
        state->sort = SORT_KEY_COUNT;
        state->list.count = state->flat.rows.count;
    }
    if (state->flat.certainty.self_unknown && *sort == SORT_SELF)
        *sort = SORT_TOTAL;
    if (state->sort != *sort) {
        state->sort = *sort;
        flat_sort(&state->flat, browser->session.view, state->sort);
        place = true;
    }
    /* If a step took the selected row away, the cursor stays where it is, on the next; but in a
     * list that has shrunk to well short of it, the top says more than the end. */
    const struct row *row = place ? flat_find(&state->flat, browser->selection.group) : NULL;
    if (row)
        list_jump(&state->list, (size_t)(row - state->flat.rows.items));
    else if (state->list.cursor > state->list.count)
        list_jump(&state->list, 0);
    state->list.cursor = MIN(state->list.cursor, MAX(state->list.count, 1) - 1);
    if (browser->selection.group == NO_INDEX)
        moved(browser);
    return true;
}

static void forget(void *opaque)
{
    flat_free(&((struct flat_state *)opaque)->flat);
}

/* The selection may have brought the cursor far down the list, so this says where it is. */
static void draw_headings(const struct table *table, const struct list *list, struct area *area)
{
    struct pen pen = take_row(table->browser, area);
    struct text heading = {0};
    text_add_string(&heading, grouping_heading(table->figures.view->spec.grouping));
    if (list->count > (size_t)area->height && table->name_width > LEAST_POSITION_WIDTH) {
        text_add_char(&heading, ' ');
        text_add_grouped(&heading, (int64_t)list->cursor + 1);
        text_add_string(&heading, " of ");
        text_add_grouped(&heading, (int64_t)list->count);
    }
    table_draw_headings(table, pen, text_string(&heading));
    text_free(&heading);
}

static void draw(struct browser *browser, struct area area)
{
    static const struct column_choice columns[] = {{COLUMN_SELF, 6},
                                                   {COLUMN_SELF_SHARE, 14},
                                                   {COLUMN_SELF_BEFORE, 20},
                                                   {COLUMN_SELF_AFTER, 20},
                                                   {COLUMN_BAR, 38},
                                                   {COLUMN_RUNNING, 28},
                                                   {COLUMN_TOTAL, 15},
                                                   {COLUMN_TOTAL_SHARE, 27},
                                                   {COLUMN_TOTAL_BEFORE, 20},
                                                   {COLUMN_TOTAL_AFTER, 20},
                                                   {COLUMN_CALLS, 16},
                                                   {COLUMN_SELF_PER_CALL, 22},
                                                   {COLUMN_TOTAL_PER_CALL, 22},
                                                   {COLUMN_CHANGE, 26},
                                                   {COLUMN_GROWTH, 12},
                                                   {COLUMN_MODULE, 29},
                                                   {0}};
    struct flat_state *state = pane_state(browser);
    if (!state->flat.rows.count && draw_if_empty(browser, area))
        return;
    neighbours_draw_small(browser, &area, state->list.count + 1);
    struct table table;
    table_start(&table, browser, pane_figures(browser, state->flat.certainty), columns, area.width);
    if (state->flat.rows.count && (state->sort == SORT_SELF || state->sort == SORT_TOTAL))
        table.full_bar = row_figure(browser->session.view, state->flat.rows.items, state->sort);
    if (area.height > 2)
        draw_headings(&table, &state->list, &area);
    for (int i = 0, shown = list_fit(&state->list, area); i < shown; i++) {
        const struct row *row = &state->flat.rows.items[state->list.top + (size_t)i];
        struct pen pen = pane_pen(browser, i);
        table_draw_figures(&table, &pen, row);
        draw_name(browser, &pen, table_name_style(&table, row), row->group);
    }
}

static bool cursor(struct browser *browser, struct cursor *cursor)
{
    const struct flat_state *state = pane_state(browser);
    if (!state->flat.rows.count)
        return false;
    *cursor = (struct cursor){.kind = CURSOR_FUNCTION,
                              .row = state->flat.rows.items[state->list.cursor],
                              .certainty = state->flat.certainty,
                              .frame = NO_INDEX};
    return true;
}

static bool matches(struct browser *browser, size_t row)
{
    return search_has_group(&browser->search,
                            ((struct flat_state *)pane_state(browser))->flat.rows.items[row].group);
}

const struct pane flat_pane = {
    .title = "Flat",
    .hints = "g top, Enter callers, s sort, / search, x explain, f focus, m merge, d drop, v "
             "metric, b group, : command",
    .state_size = sizeof(struct flat_state),
    .usual_sort = SORT_SELF,
    .is_sortable = true,
    .shows_neighbours = true,
    .has_list = true,
    .prepare = prepare,
    .forget = forget,
    .draw = draw,
    .cursor = cursor,
    .moved = moved,
    .matches = matches,
};
