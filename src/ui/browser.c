#include "ncprof/ui/browser.h"

#include "ncprof/analysis/flat.h"
#include "ncprof/analysis/growth.h"
#include "ncprof/analysis/tree_names.h"
#include "ncprof/analysis/tree_search.h"

#define LEAST_LEAK 0.05 /* of the mean level */

void pane_slot_fill(struct pane_slot *slot, const struct pane *pane)
{
    if (slot->pane && slot->pane->forget)
        slot->pane->forget(slot->state);
    if (slot->pane && slot->pane->close)
        slot->pane->close(slot->state);
    free(slot->state);
    slot->pane = pane;
    slot->state = pane ? allocate(1, pane->state_size) : NULL;
}

bool browser_change(struct browser *browser, struct profile *profile, const struct view_spec *spec,
                    struct error *error)
{
    struct session *session = &browser->session;
    struct successor next = {.profile = profile};
    if (!session_prepare(session, &next, spec, error) ||
        (session->view && !selection_follow(&browser->selection, session->view, next.view))) {
        successor_discard(&next);
        return false;
    }
    when_free(&browser->when);
    if (profile)
        selection_forget_bookmarks(&browser->selection, 0);
    session_commit(session, &next);
    return true;
}

bool browser_set_spec(struct browser *browser, const struct view_spec *spec)
{
    struct error error = {0};
    if (browser_change(browser, NULL, spec, &error))
        return true;
    session_fail(&browser->session, &error);
    return false;
}

bool browser_adopt(struct browser *browser, struct profile *profile, const struct view_spec *spec,
                   struct error *error)
{
    if (!profile || !browser_change(browser, profile, spec, error)) {
        session_fail(&browser->session, error);
        return false;
    }
    if (!pane_can_show(browser, browser->selection.main_pane))
        browser->selection.pane = browser->selection.main_pane = PANE_FLAT;
    return true;
}

bool browser_load(struct browser *browser, const struct sources *sources)
{
    struct error error = {0};
    struct profile *profile = sources_open(sources, &browser->session.progress, &error);
    struct view_spec spec =
        profile ? session_spec_for(&browser->session, profile) : (struct view_spec){0};
    return browser_adopt(browser, profile, &spec, &error);
}

void browser_point_to_leak(struct browser *browser)
{
    const struct view *view = browser->session.view;
    struct flat flat = {0};
    if (view && view_has_growth(view) && flat_build(&flat, view) && flat.rows.count) {
        flat_sort(&flat, view, SORT_GROWTH);
        amount growth = growth_amount(view, flat.rows.items);
        struct text words = {0};
        group_name(&view->groups, flat.rows.items->group, NAMES_SHORT, &words);
        text_add_string(&words, " grows steadily, by at least ");
        text_add_amount(&words, growth, view->unit);
        if (growth > LEAST_LEAK * view_total(view))
            session_say(&browser->session, "%s.  7 see it grow  q quit", text_string(&words));
        text_free(&words);
    }
    flat_free(&flat);
}

void browser_start_afresh(struct browser *browser)
{
    selection_drop_tree(&browser->selection);
    browser->selection.group = NO_INDEX;
    browser->selection.chosen = false;
    browser->selection.trail.count = 0;
    browser->selection.generation++;
    search_clear(&browser->search);
    browser_show_pane(browser, browser->selection.main_pane);
    browser_point_to_leak(browser);
}

void browser_invert(struct browser *browser)
{
    browser->session.settings->invert = !browser->session.settings->invert;
    selection_drop_tree(&browser->selection);
    unsigned former = browser->session.generation++;
    /* Edges and matches are the same either way up. */
    if (browser->lists.generation == former)
        browser->lists.generation = browser->session.generation;
    if (browser->search.view_generation == former)
        browser->search.view_generation = browser->session.generation;
    neighbours_leave(&browser->lists);
    tree_search_free(&browser->search.in_tree);
    browser->selection.generation++;
}

void browser_show_pane(struct browser *browser, enum pane_id pane)
{
    struct selection *selection = &browser->selection;
    if (!browser->session.view && pane != PANE_PAGE)
        pane = PANE_CHOOSER;
    if (!pane_can_show(browser, pane)) {
        session_say(&browser->session, "No %s pane: %s", browser->panes[pane].pane->title,
                    why_no_callers(browser->session.profile));
        pane = PANE_FLAT;
    }
    bool returning = pane == selection->main_pane && current_pane(browser)->is_overlay;
    if (!browser->panes[pane].pane->is_overlay && !returning) {
        selection->main_pane = pane;
        selection->generation++;
        neighbours_leave(&browser->lists);
    }
    selection->pane = pane;
    browser->stalled = false;
}

/* A thread has a row only in the tree, and stays selected for the return there. */
void browser_switch_pane(struct browser *browser, enum pane_id pane)
{
    struct selection *selection = &browser->selection;
    struct cursor cursor;
    bool between_main = !current_pane(browser)->is_overlay &&
                        !browser->panes[pane].pane->is_overlay && pane != selection->pane;
    if (between_main && browser_prepare(browser) && browser_cursor(browser, &cursor) &&
        !(selection->group != NO_INDEX && view_is_thread(browser->session.view, selection->group)))
        selection->group = cursor.row.group;
    /* The flat profile first opens at its top, unless the user has picked a function to see in it.
     */
    if (between_main && pane == PANE_FLAT && selection->pane == PANE_TREE && !selection->chosen &&
        !browser->panes[PANE_FLAT].selection_generation)
        selection->group = NO_INDEX;
    if (between_main && pane == PANE_CALLERS && !selection->trail.count)
        VEC_PUSH(&selection->trail, (struct place){selection->pane, selection->group});
    browser_show_pane(browser, pane);
}

void browser_visit(struct browser *browser, uint32_t group)
{
    struct selection *selection = &browser->selection;
    if (pane_can_show(browser, PANE_CALLERS)) {
        VEC_PUSH(&selection->trail, (struct place){selection->pane, selection->group});
        selection->group = group;
        selection->chosen = true;
    }
    browser_show_pane(browser, PANE_CALLERS);
}

void browser_go_back(struct browser *browser)
{
    struct selection *selection = &browser->selection;
    if (current_pane(browser)->is_overlay) {
        browser_show_pane(browser, selection->main_pane);
    } else if (selection->pane == PANE_CALLERS && selection->trail.count) {
        struct place place = selection->trail.items[--selection->trail.count];
        uint32_t left = selection->group;
        selection->group = place.group;
        browser_show_pane(browser, place.pane);
        if (place.pane == PANE_CALLERS)
            neighbours_return_to(browser, left);
    } else if (selection->pane == PANE_TREE && selected_node(selection)->depth > 1) {
        selection_set_node(selection, selected_node(selection)->parent);
    }
}

static uint32_t node_asked_for(struct browser *browser, const char *option, const char *name)
{
    uint32_t node = name ? tree_node_named(&browser->selection.tree, slice_of(name)) : NO_INDEX;
    if (name && node == NO_INDEX)
        session_say(&browser->session, "--%s names no place in this tree", option);
    return node;
}

/* --cursor and --zoom hold for the first pane that shows a view. */
static void go_to_place_asked_for(struct browser *browser)
{
    struct settings *settings = browser->session.settings;
    struct selection *selection = &browser->selection;
    if ((!settings->cursor && !settings->zoom) || current_pane(browser)->is_overlay)
        return;
    if (selection->pane != PANE_TREE && selection->pane != PANE_FLAME && settings->cursor) {
        selection->group = group_named(&browser->session.view->groups, slice_of(settings->cursor));
        if (selection->group == NO_INDEX)
            session_say(&browser->session, "--cursor names nothing in this view");
    } else if (pane_can_show(browser, PANE_TREE) && browser_need_tree(browser, false)) {
        uint32_t zoom = node_asked_for(browser, "zoom", settings->zoom);
        uint32_t node = node_asked_for(browser, "cursor", settings->cursor);
        selection->zoom = zoom == NO_INDEX ? TREE_ROOT : zoom;
        if (node != NO_INDEX || zoom != NO_INDEX)
            selection_set_node(selection, node == NO_INDEX ? zoom : node);
    }
    settings->cursor = settings->zoom = NULL;
}

bool browser_prepare(struct browser *browser)
{
    struct pane_slot *slot = &browser->panes[browser->selection.pane];
    unsigned generation = browser->session.generation;
    neighbours_follow_view(&browser->lists, generation);
    search_follow_view(&browser->search, generation);
    if (slot->view_generation != generation && slot->pane->forget)
        slot->pane->forget(slot->state);
    if (browser->stalled || progress_cancelled(&browser->session.progress))
        return false;
    go_to_place_asked_for(browser);
    bool place = slot->selection_generation != browser->selection.generation;
    if (!slot->pane->prepare(browser, place) || progress_cancelled(&browser->session.progress)) {
        slot->view_generation = generation - 1; /* what was half built is of no use */
        return false;
    }
    slot->view_generation = generation;
    slot->selection_generation = browser->selection.generation;
    return true;
}

void browser_stall(struct browser *browser)
{
    browser->stalled = true;
    browser->selection.tree.sort = SORT_KEY_COUNT;
    search_clear(&browser->search);
}

bool browser_need_tree(struct browser *browser, bool place)
{
    return selection_need_tree(&browser->selection, browser->session.view,
                               browser->session.settings->invert,
                               browser->panes[browser->selection.pane].sort, place);
}

bool browser_cursor(struct browser *browser, struct cursor *cursor)
{
    const struct pane *pane = current_pane(browser);
    *cursor = (struct cursor){.frame = NO_INDEX};
    return !browser->stalled && !progress_cancelled(&browser->session.progress) &&
           (neighbours_cursor(browser, cursor) || (pane->cursor && pane->cursor(browser, cursor)));
}

void browser_free(struct browser *browser)
{
    for (size_t i = 0; i < PANE_COUNT; i++)
        pane_slot_fill(&browser->panes[i], NULL);
    edges_free(&browser->lists.edges);
    search_free(&browser->search);
    when_free(&browser->when);
    selection_free(&browser->selection);
    session_free(&browser->session);
    text_free(&browser->overwrite);
    distinct_names_free(&browser->names);
}
