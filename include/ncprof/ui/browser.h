/* The browser joins a session, a selection and the chrome around the panes. The functions here keep
 * them in step, and reach the panes only through their operations. */
#ifndef NCPROF_UI_BROWSER_H
#define NCPROF_UI_BROWSER_H

#include "ncprof/symbols/distinct.h"
#include "ncprof/ui/neighbours.h"
#include "ncprof/ui/prompt.h"
#include "ncprof/ui/search.h"
#include "ncprof/ui/selection.h"
#include "ncprof/ui/session.h"
#include "ncprof/ui/when.h"

/* The terminal, and what is drawn around the pane. */
struct chrome {
    struct terminal *terminal;
    struct screen screen;
    struct prompt prompt;
    struct key last_key;
    int tab_ends[PANE_COUNT];
    int name_rows; /* that the cursor's full name takes */
};

struct pane_slot {
    const struct pane *pane;
    void *state;
    enum sort_key sort;
    unsigned view_generation; /* the session's and the selection's, when it was last prepared */
    unsigned selection_generation;
};

struct browser {
    struct session session;
    struct selection selection;
    struct chrome chrome;
    struct pane_slot panes[PANE_COUNT];
    struct neighbour_lists lists;
    struct search search;
    struct when when;
    struct distinct_names names; /* that have been drawn */

    const struct option_table *options;
    const struct action *actions;
    const char *folder;    /* that the browser was started on, or NULL */
    unsigned turn;         /* counts keys; a line at the prompt is one */
    struct text overwrite; /* the export that may replace its file, and in which turn */
    bool stalled;          /* work was cancelled with no way back, so the pane waits for a key */
    bool quitting;
};

/* Of the pane that shows. */
static inline const struct pane *current_pane(const struct browser *browser)
{
    return browser->panes[browser->selection.pane].pane;
}

static inline void *pane_state(const struct browser *browser)
{
    return browser->panes[browser->selection.pane].state;
}

/* NULL if it has none. */
static inline struct list *pane_list(const struct browser *browser)
{
    return current_pane(browser)->has_list ? pane_state(browser) : NULL;
}

static inline struct figures pane_figures(const struct browser *browser, struct certainty certainty)
{
    return session_figures(&browser->session, certainty,
                           browser->panes[browser->selection.pane].sort);
}

static inline bool pane_can_show(const struct browser *browser, enum pane_id pane)
{
    return !browser->panes[pane].pane->needs_callers || !why_no_callers(browser->session.profile);
}

/* Tells the pane that its list's cursor has moved. */
static inline void pane_moved(struct browser *browser)
{
    if (current_pane(browser)->moved)
        current_pane(browser)->moved(browser);
}

/* Takes the top row of an area, and returns a pen for it. */
static inline struct pen take_row(struct browser *browser, struct area *area)
{
    return pen_at(&browser->chrome.screen, area_take_top(area, 1), 0);
}

/* A pen for one of the rows of the pane's list that show. */
static inline struct pen pane_pen(struct browser *browser, int row)
{
    return list_pen(pane_list(browser), &browser->chrome.screen, row,
                    !neighbours_have_focus(browser));
}

/* Frees the state that a slot has, and gives it a new one for this pane, if that is not NULL. */
void pane_slot_fill(struct pane_slot *slot, const struct pane *pane);

/* Makes a new view and carries the selection over to it. With a profile, which it takes, that
 * replaces the old one. On failure nothing changes. */
bool browser_change(struct browser *browser, struct profile *profile, const struct view_spec *spec,
                    struct error *error);
/* The same for the profile at hand, saying why if it fails. */
bool browser_set_spec(struct browser *browser, const struct view_spec *spec);
/* Loads these sources in place of the profile, keeping the steps. Says why if it fails. */
bool browser_load(struct browser *browser, const struct sources *sources);
/* The same for a profile that is loaded already, which it takes. NULL is a failure, with `error`.
 */
bool browser_adopt(struct browser *browser, struct profile *profile, const struct view_spec *spec,
                   struct error *error);
/* Forgets the place, for a profile that has nothing to do with the last. */
void browser_start_afresh(struct browser *browser);
/* In a series of levels, says what grows most, since the tree shows only the mean. */
void browser_point_to_leak(struct browser *browser);
void browser_invert(struct browser *browser);

void browser_show_pane(struct browser *browser, enum pane_id pane);
/* The same at the user's wish: the function under the cursor becomes the selection. */
void browser_switch_pane(struct browser *browser, enum pane_id pane);
/* Opens the callers of a group, and remembers the way back. */
void browser_visit(struct browser *browser, uint32_t group);
void browser_go_back(struct browser *browser);

/* Brings the pane's table and its cursor up to date. False if there is no table. */
bool browser_prepare(struct browser *browser);
/* Gives up the pane's table and the search, after work that was cancelled with no way back. */
void browser_stall(struct browser *browser);
bool browser_need_tree(struct browser *browser, bool place);
/* False if the cursor is on no row of figures. */
bool browser_cursor(struct browser *browser, struct cursor *cursor);
void browser_free(struct browser *browser);

#endif
