/* The callers and callees of the selected function. */
#include "ncprof/ui/table.h"

static bool prepare(struct browser *browser, bool place)
{
    (void)place;
    uint32_t group = selection_need_function(&browser->selection, browser->session.view);
    return group == NO_INDEX || neighbours_of(browser, group);
}

static void draw(struct browser *browser, struct area area)
{
    if (!draw_if_empty(browser, area) && browser->selection.group != NO_INDEX)
        neighbours_draw_large(browser, area);
}

static bool cursor(struct browser *browser, struct cursor *cursor)
{
    const struct neighbours *neighbours = browser->selection.group == NO_INDEX
                                              ? NULL
                                              : neighbours_of(browser, browser->selection.group);
    if (neighbours)
        *cursor = (struct cursor){.kind = CURSOR_FUNCTION,
                                  .row = neighbours->own,
                                  .certainty = certainty_of_tables(browser->session.view),
                                  .frame = NO_INDEX};
    return neighbours != NULL;
}

/* On the function itself, Enter moves to its first caller, so that a second one walks there. */
static void enter(struct browser *browser)
{
    neighbours_cycle(browser, 1);
}

const struct pane callers_pane = {
    .title = "Callers",
    .hints = "Enter walk, Backspace back, Tab list, s sort, f focus, x explain, / search, "
             "m merge, d drop",
    .usual_sort = SORT_TOTAL,
    .is_sortable = true,
    .needs_callers = true,
    .prepare = prepare,
    .draw = draw,
    .cursor = cursor,
    .find = neighbours_find,
    .enter = enter,
};
