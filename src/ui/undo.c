/* Adding and removing steps, with the bookmarks that undo returns to. */
#include "ncprof/analysis/tree_edits.h"
#include "ncprof/ui/actions.h"

static struct bookmark bookmark_take(const struct browser *browser)
{
    const struct view_spec *spec = &browser->session.view->spec;
    const struct list *list = pane_list(browser);
    struct bookmark bookmark = {.step_count = spec->steps.count,
                                .metric = spec->metric,
                                .grouping = spec->grouping,
                                .tree.inverted = browser->selection.tree.inverted,
                                .tree.budget = browser->selection.tree.budget,
                                .places = {browser->selection.node, browser->selection.zoom},
                                .selected = browser->selection.group,
                                .pane = browser->selection.pane,
                                .list = list ? *list : (struct list){0}};
    VEC_APPEND(&bookmark.tree.nodes, browser->selection.tree.nodes.items,
               browser->selection.tree.nodes.count);
    return bookmark;
}

static void restore(struct browser *browser, struct bookmark *bookmark)
{
    browser->selection.group = bookmark->selected;
    if (bookmark->tree.nodes.count && browser->selection.tree.view &&
        bookmark->tree.inverted == browser->selection.tree.inverted) {
        tree_restore(&bookmark->tree, &browser->selection.tree, bookmark->places,
                     COUNT_OF(bookmark->places));
        browser->selection.node = bookmark->places[0];
        browser->selection.zoom = bookmark->places[1];
    }
    struct list *list = pane_list(browser);
    /* A pane that follows the selection has put its cursor, which a new sort may have moved. */
    if (list && browser->selection.pane == bookmark->pane && browser_prepare(browser) &&
        list->count == bookmark->list.count &&
        (!current_pane(browser)->moved || list->cursor == bookmark->list.cursor))
        *list = bookmark->list;
}

/* For when the step at `index` is gone. `selected` is what was selected until then. */
static void bookmark_return(struct browser *browser, size_t index, uint32_t selected)
{
    struct selection *selection = &browser->selection;
    const struct view_spec *spec = &browser->session.view->spec;
    while (selection->bookmarks.count && VEC_LAST(&selection->bookmarks).step_count >= index) {
        struct bookmark *bookmark = &selection->bookmarks.items[--selection->bookmarks.count];
        if (index == spec->steps.count && bookmark->step_count == index &&
            bookmark->selected_after == selected && bookmark->metric == spec->metric &&
            bookmark->grouping == spec->grouping)
            restore(browser, bookmark);
        tree_free(&bookmark->tree);
    }
}

bool add_steps(struct browser *browser, const step_list *steps)
{
    struct view_spec spec = browser->session.view->spec;
    steps_copy(&spec.steps, &browser->session.view->spec.steps);
    for (size_t i = 0; i < steps->count; i++)
        steps_add(&spec.steps, steps->items[i].kind, slice_of(steps->items[i].argument));
    struct bookmark bookmark = bookmark_take(browser);
    bool added = browser_set_spec(browser, &spec);
    if (added) {
        steps_free(&browser->session.undone);
        bookmark.selected_after = browser->selection.group;
        VEC_PUSH(&browser->selection.bookmarks, bookmark);
    } else {
        tree_free(&bookmark.tree);
    }
    steps_free(&spec.steps);
    return added;
}

bool set_timed_steps(struct browser *browser, const step_list *steps)
{
    struct view_spec spec = browser->session.view->spec;
    if (!steps_have(&spec.steps, STEP_TIME) && !steps_have(&spec.steps, STEP_DIFF_TIME))
        return add_steps(browser, steps);
    steps_copy(&spec.steps, &browser->session.view->spec.steps);
    steps_replace_timed(&spec.steps, steps);
    bool set = browser_set_spec(browser, &spec);
    if (set)
        selection_forget_bookmarks(&browser->selection);
    steps_free(&spec.steps);
    return set;
}

bool add_step(struct browser *browser, enum step_kind kind, struct slice argument)
{
    step_list steps = {0};
    steps_add(&steps, kind, argument);
    bool added = add_steps(browser, &steps);
    steps_free(&steps);
    return added;
}

/* The steps left are borrowed from the view, which copies them before it goes. */
static bool remove_step(struct browser *browser, size_t index)
{
    const step_list *steps = &browser->session.view->spec.steps;
    struct view_spec spec = browser->session.view->spec;
    spec.steps = (step_list){0};
    for (size_t i = 0; i < steps->count; i++)
        if (i != index)
            VEC_PUSH(&spec.steps, steps->items[i]);
    steps_add(&browser->session.undone, steps->items[index].kind,
              slice_of(steps->items[index].argument));
    uint32_t selected = browser->selection.group;
    bool removed = browser_set_spec(browser, &spec);
    if (removed)
        bookmark_return(browser, index, selected);
    else
        free(browser->session.undone.items[--browser->session.undone.count].argument);
    VEC_FREE(&spec.steps);
    return removed;
}

void toggle_step(struct browser *browser, int kind)
{
    const step_list *steps = &browser->session.view->spec.steps;
    for (size_t i = steps->count; i-- > 0;) {
        if ((int)steps->items[i].kind == kind) {
            remove_step(browser, i);
            return;
        }
    }
    if (add_step(browser, (enum step_kind)kind, SLICE("")) && kind == STEP_NO_WAITING &&
        !metric_counts_waiting(browser->session.view->metric))
        session_say(
            &browser->session,
            "This metric is not known to count blocked threads: what is hidden may be real work");
}

void undo_step(struct browser *browser)
{
    struct session *session = &browser->session;
    if (!session->view->spec.steps.count) {
        session_say(session, "No step to undo");
    } else if (remove_step(browser, session->view->spec.steps.count - 1)) {
        session_say(session, "Undone: ");
        describe_step_briefly(&VEC_LAST(&session->undone), &session->message);
    }
}

void redo_step(struct browser *browser)
{
    step_list undone = browser->session.undone;
    if (!undone.count) {
        session_say(&browser->session, "No step to redo");
        return;
    }
    /* Adding a step clears what can be redone, so that is set aside. */
    browser->session.undone = (step_list){0};
    if (add_step(browser, VEC_LAST(&undone).kind, slice_of(VEC_LAST(&undone).argument)))
        free(undone.items[--undone.count].argument);
    browser->session.undone = undone;
}
