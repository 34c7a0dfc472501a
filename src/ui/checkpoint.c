#include "ncprof/ui/checkpoint.h"

/* A tree can have millions of nodes, so they are looked at only when it has changed. */
static void save_layout(struct checkpoint *checkpoint, const struct browser *browser)
{
    const struct tree *tree = &browser->selection.tree, *saved = &checkpoint->selection.tree;
    if (checkpoint->generation == browser->session.generation && saved->view == tree->view &&
        saved->generation == tree->generation)
        return;
    tree_save_layout(tree, &checkpoint->layout);
}

void checkpoint_set(struct checkpoint *checkpoint, struct browser *browser)
{
    struct session *session = &browser->session;
    session_release_former(session);
    selection_release_former(&browser->selection);
    save_layout(checkpoint, browser);
    checkpoint->is_set = true;
    checkpoint->generation = session->generation;
    checkpoint->profile_generation = session->profile_generation;
    checkpoint->settings = *session->settings;
    checkpoint->selection = browser->selection;
    checkpoint->trail.count = 0;
    VEC_APPEND(&checkpoint->trail, browser->selection.trail.items, browser->selection.trail.count);
    steps_free(&checkpoint->undone);
    steps_copy(&checkpoint->undone, &session->undone);
    text_clear(&checkpoint->search);
    text_add(&checkpoint->search, text_slice(&browser->search.text));
    checkpoint->is_searching = browser->chrome.prompt.kind == PROMPT_SEARCH;
    memcpy(checkpoint->panes, browser->panes, sizeof browser->panes);
    checkpoint->list = pane_list(browser) ? *pane_list(browser) : (struct list){0};
    checkpoint->lists = browser->lists;
    checkpoint->stalled = browser->stalled;
}

static void restore_session(const struct checkpoint *checkpoint, struct session *session)
{
    session_restore_former(session);
    if (session->generation != checkpoint->generation)
        session->generation++;
    session->settings->invert = checkpoint->settings.invert;
    session->settings->relative = checkpoint->settings.relative;
    session->settings->names = checkpoint->settings.names;
    session->settings->source_paths.count = checkpoint->settings.source_paths.count;
    steps_free(&session->undone);
    steps_copy(&session->undone, &checkpoint->undone);
}

static void restore_tree(const struct checkpoint *checkpoint, struct selection *selection)
{
    const struct tree *saved = &checkpoint->selection.tree;
    struct tree *tree = &selection->tree;
    if (selection->former_tree.view) {
        tree_free(tree);
        *tree = selection->former_tree;
        selection->former_tree = (struct tree){0};
    }
    if (!saved->view) {
        tree_free(tree);
        return;
    }
    if (tree->nodes.count != saved->nodes.count || tree->sort != saved->sort)
        tree->sort = SORT_KEY_COUNT; /* what was sorted since may be in any order */
    if (tree->generation != saved->generation)
        tree_restore_layout(tree, &checkpoint->layout);
    tree->budget = saved->budget;
}

static void restore_selection(const struct checkpoint *checkpoint, struct selection *selection)
{
    const struct selection *saved = &checkpoint->selection;
    restore_tree(checkpoint, selection);
    selection->pane = saved->pane;
    selection->main_pane = saved->main_pane;
    selection->group = saved->group;
    selection->generation = saved->generation;
    selection->node = saved->node;
    selection->among_others = saved->among_others;
    selection->zoom = saved->zoom;
    selection->chosen = saved->chosen;
    selection->trail.count = 0;
    VEC_APPEND(&selection->trail, checkpoint->trail.items, checkpoint->trail.count);
    selection_forget_bookmarks(selection, checkpoint->generation);
}

static void restore_pane(struct pane_slot *slot, const struct pane_slot *saved)
{
    if (slot->pane != saved->pane)
        pane_slot_fill(slot, saved->pane);
    slot->sort = saved->sort;
    slot->selection_generation = saved->selection_generation;
    if (slot->pane->revert)
        slot->pane->revert(slot->state);
}

bool checkpoint_restore(struct checkpoint *checkpoint, struct browser *browser)
{
    if (!checkpoint->is_set ||
        checkpoint->profile_generation != browser->session.profile_generation)
        return false;
    checkpoint->is_set = false;
    restore_session(checkpoint, &browser->session);
    restore_selection(checkpoint, &browser->selection);
    for (size_t i = 0; i < PANE_COUNT; i++)
        restore_pane(&browser->panes[i], &checkpoint->panes[i]);
    search_set_text(&browser->search, text_slice(&checkpoint->search));
    browser->search.typed = false;
    browser->stalled = checkpoint->stalled;
    return true;
}

void checkpoint_restore_lists(const struct checkpoint *checkpoint, struct browser *browser)
{
    struct list *list = pane_list(browser);
    if (list && list->count == checkpoint->list.count)
        *list = checkpoint->list;
    neighbours_restore(browser, &checkpoint->lists);
}

void checkpoint_free(struct checkpoint *checkpoint)
{
    VEC_FREE(&checkpoint->trail);
    VEC_FREE(&checkpoint->layout);
    steps_free(&checkpoint->undone);
    text_free(&checkpoint->search);
}
