/* A pane is a set of operations on a state of its own. run.c has the table of them. */
#ifndef NCPROF_UI_PANE_H
#define NCPROF_UI_PANE_H

#include "ncprof/present/explain.h"
#include "ncprof/ui/list.h"

struct browser;

/* The main panes come first, in the order of their tabs. */
enum pane_id {
    PANE_TREE,
    PANE_FLAT,
    PANE_CALLERS,
    PANE_FLAME,
    PANE_SOURCE,
    PANE_STACKS,
    PANE_TIME,
    PANE_LABELS,
    PANE_CHOOSER,
    PANE_PAGE,
    PANE_COUNT
};

/* Any operation but `prepare` and `draw` may be NULL. Those that take the browser are called only
 * for the pane that shows, and all but `prepare` find it prepared. */
struct pane {
    const char *title;
    const char *hints; /* "KEY words, KEY words", the most useful first */
    size_t state_size;
    enum sort_key usual_sort; /* SORT_KEY_COUNT for rows in an order of their own */
    bool is_sortable;
    bool is_overlay; /* it opens over a main pane, and closes again */
    bool hides_view; /* it is not about the view, so the tabs and steps do not show */
    bool needs_callers;
    bool shows_neighbours; /* the callers and callees of the cursor's group follow it */
    /* Its state starts with a struct list, which gives it motion, clicks and search. */
    bool has_list;

    /* Builds what is missing, and with `place` puts the cursor on the selection. False if
     * cancelled. */
    bool (*prepare)(struct browser *browser, bool place);
    /* Frees what is derived from the view, and at the end all the rest. */
    void (*forget)(void *state);
    void (*close)(void *state);
    void (*draw)(struct browser *browser, struct area area);
    bool (*cursor)(struct browser *browser, struct cursor *cursor);
    /* For a list: its cursor has moved; whether a row matches the search. */
    void (*moved)(struct browser *browser);
    bool (*matches)(struct browser *browser, size_t row);
    /* These come before the list's own; the first two return false to leave it to the list.
     * `direction` is 1 or -1, or 0 for the best match. */
    bool (*move)(struct browser *browser, enum motion motion);
    bool (*click)(struct browser *browser, int row, int column);
    bool (*find)(struct browser *browser, int direction);
    void (*enter)(struct browser *browser);
    void (*toggle)(struct browser *browser);
    /* Does a little work while no key waits. True if the screen should be drawn again. */
    bool (*idle)(struct browser *browser);
};

extern const struct pane tree_pane, flat_pane, callers_pane, flame_pane, source_pane, stacks_pane,
    time_pane, labels_pane, chooser_pane, page_pane;

/* Actions that belong to one pane, or to the two that show the tree. */
void tree_open_hot_path(struct browser *browser);
void tree_open_everything(struct browser *browser);
void tree_close_everything(struct browser *browser);
/* For a step on a row of several siblings: lists the labels of threads, if the step is `by_label`,
 * or opens a row of functions to choose from. False if it did neither. */
bool tree_choose_several(struct browser *browser, bool by_label, index_vec *labels);
bool tree_cursor(struct browser *browser, struct cursor *cursor);
bool tree_find(struct browser *browser, int direction);
void flame_zoom_out(struct browser *browser);
void source_toggle_assembly(struct browser *browser);
void assembly_go_back(struct browser *browser);
void listing_slide(struct browser *browser, int direction);
void stacks_draw_at_random(struct browser *browser, int random);
void time_leap(struct browser *browser, int direction);
void time_zoom(struct browser *browser, int direction);
void time_next_spike(struct browser *browser);
void time_choose(struct browser *browser, int step_kind);
void time_unmark(struct browser *browser);
void labels_choose(struct browser *browser, int step_kind);
void labels_make_first_level(struct browser *browser);
void chooser_mark_base(struct browser *browser);
/* Shows an empty page, and returns its blocks for the caller to add to. */
fact_list *page_open(struct browser *browser);

#define PAGE_WIDTH 100 /* at most */

#endif
