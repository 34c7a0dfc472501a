/* Takes the cursor to the matches of the search. */
#include "ncprof/ui/actions.h"

void search_begin(struct browser *browser)
{
    struct search *search = &browser->search;
    search_clear(search);
    search->origin_group = browser->selection.group;
    search->origin_node = browser->selection.node;
    search->origin_row = pane_list(browser) ? pane_list(browser)->cursor : 0;
    search->opened.count = 0;
    neighbours_leave(&browser->lists);
}

static void return_to_origin(struct browser *browser)
{
    struct search *search = &browser->search;
    while (search->opened.count)
        tree_close(&browser->selection.tree, search->opened.items[--search->opened.count]);
    if (pane_list(browser))
        list_jump(pane_list(browser), search->origin_row);
    browser->selection.group = search->origin_group;
    browser->selection.node = search->origin_node;
    neighbours_leave(&browser->lists);
}

void search_give_up(struct browser *browser)
{
    search_clear(&browser->search);
    return_to_origin(browser);
}

static bool find_in_list(struct browser *browser, int direction)
{
    const struct pane *pane = current_pane(browser);
    struct list *list = pane_list(browser);
    size_t count = list && pane->matches ? list->count : 0;
    size_t row = direction && count ? list->cursor : count - 1;
    for (size_t tried = 0;
         tried < count && progress_step(&browser->session.progress, "searching", tried, count);
         tried++) {
        row = (row + (direction < 0 ? count - 1 : 1)) % count;
        if (pane->matches(browser, row)) {
            list_jump(list, row);
            pane_moved(browser);
            return true;
        }
    }
    return false;
}

static void find(struct browser *browser, int direction)
{
    const struct pane *pane = current_pane(browser);
    browser->search.missed =
        !(pane->find ? pane->find(browser, direction) : find_in_list(browser, direction));
    if (browser->search.missed)
        session_say(&browser->session, "No match in this pane");
}

void search_catch_up(struct browser *browser)
{
    struct search *search = &browser->search;
    search_match(search, &browser->session);
    if (!search->typed)
        return;
    search->typed = false;
    return_to_origin(browser);
    if (search->text.length)
        find(browser, 0);
    browser_prepare(browser);
}

void search_confirm(struct browser *browser)
{
    search_catch_up(browser);
    if (browser->search.missed && browser->search.text.length)
        session_say(&browser->session, "No match in this pane");
}

void search_again(struct browser *browser, int direction)
{
    search_catch_up(browser);
    if (browser->selection.pane != PANE_CALLERS)
        neighbours_leave(&browser->lists);
    if (browser->search.text.length)
        find(browser, direction);
    else
        session_say(&browser->session, "Nothing to look for: press / to search");
}
