/* Keys and clicks that move about: each goes to the lists of neighbours, the pane or the pane's
 * list. */
#include "ncprof/ui/actions.h"

#define WHEEL_ROWS 3
#define TABS_ROW 1

void move_cursor(struct browser *browser, int motion)
{
    const struct pane *pane = current_pane(browser);
    if (neighbours_move(browser, (enum motion)motion) ||
        (pane->move && pane->move(browser, (enum motion)motion)) || !pane->has_list)
        return;
    list_move(pane_list(browser), (enum motion)motion);
    pane_moved(browser);
}

void go_in(struct browser *browser)
{
    const struct pane *pane = current_pane(browser);
    struct cursor cursor;
    if (pane->enter && !neighbours_have_focus(browser))
        pane->enter(browser);
    else if (browser_cursor(browser, &cursor))
        browser_visit(browser, cursor.row.group);
}

void toggle_row(struct browser *browser)
{
    if (!neighbours_have_focus(browser))
        current_pane(browser)->toggle(browser);
}

/* A pane with only one list leads on to the next pane. */
void next_list(struct browser *browser, int direction)
{
    int count = 1;
    while (!browser->panes[count].pane->is_overlay)
        count++;
    if (!neighbours_cycle(browser, direction))
        browser_switch_pane(
            browser, (enum pane_id)(((int)browser->selection.pane + count + direction) % count));
}

static bool click_tab(struct browser *browser, struct key key)
{
    for (enum pane_id id = 0;
         key.row == TABS_ROW && !current_pane(browser)->hides_view && id < PANE_COUNT; id++) {
        if (key.column < browser->chrome.tab_ends[id]) {
            browser_switch_pane(browser, id);
            return true;
        }
    }
    return false;
}

static bool click_in_pane(struct browser *browser, struct key key)
{
    const struct pane *pane = current_pane(browser);
    if (neighbours_click(browser, key.row, key.column) ||
        (pane->click && pane->click(browser, key.row, key.column)))
        return true;
    if (!pane->has_list || !list_click(pane_list(browser), key.row, key.column))
        return false;
    pane_moved(browser);
    return true;
}

/* A second click in the same place is Enter; in the tree, it opens or closes. */
void take_mouse(struct browser *browser, struct key key)
{
    browser->stalled = false;
    bool again =
        key.code == KEY_CODE_CLICK && memcmp(&key, &browser->chrome.last_key, sizeof key) == 0;
    if (key.code != KEY_CODE_CLICK) {
        for (int i = 0; i < WHEEL_ROWS && browser_prepare(browser); i++)
            move_cursor(browser, key.code == KEY_CODE_WHEEL_UP ? MOTION_UP : MOTION_DOWN);
    } else if (!click_tab(browser, key) && browser_prepare(browser) &&
               click_in_pane(browser, key) && again) {
        if (browser->selection.pane == PANE_TREE && !neighbours_have_focus(browser))
            toggle_row(browser);
        else
            go_in(browser);
    }
}
