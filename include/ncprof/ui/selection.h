/* Where the user is: the pane, the selected function, the place in the call tree, and the ways
 * back.
 */
#ifndef NCPROF_UI_SELECTION_H
#define NCPROF_UI_SELECTION_H

#include "ncprof/analysis/tree.h"
#include "ncprof/ui/list.h"
#include "ncprof/ui/pane.h"

/* Somewhere that Backspace returns to. */
struct place {
    enum pane_id pane;
    uint32_t group;
};

/* The place before a step, so that undo brings back even what the step removed. Its groups are
 * those of any view of the same profile with the same steps, metric and grouping. */
struct bookmark {
    unsigned generation; /* the session's */
    size_t step_count;
    uint32_t metric;
    enum grouping grouping;
    struct tree tree; /* only its nodes, its budget, and whether it is inverted */
    uint32_t places[2];
    uint32_t selected;
    uint32_t selected_after; /* the step; if that has changed, the user has moved on */
    enum pane_id pane;
    struct list list;
};

struct selection {
    enum pane_id pane;
    enum pane_id main_pane; /* the same, or the one under an overlay */
    /* The selected group, or NO_INDEX. Only the user's own moves change it, so it outlasts a metric
     * or a step under which it has no row. */
    uint32_t group;
    unsigned generation; /* changes when a pane must put its cursor on the group afresh */
    /* The tree and the flame graph share these. The tree's view is NULL until one of them shows. */
    struct tree tree;
    struct tree former_tree; /* the first that was dropped, until released */
    uint32_t node;
    bool among_others; /* it stands for a row of several siblings, and does not unfold that */
    uint32_t zoom;
    bool chosen; /* the group is the user's choice, and not just where the cursor arrived */
    VEC(struct place) trail;
    VEC(struct bookmark) bookmarks;
};

/* Carries everything over to another view. False, with nothing changed, if cancelled. */
bool selection_follow(struct selection *selection, const struct view *from, struct view *to);
/* Builds the tree if need be, and with `place` finds the group in it. False if cancelled. */
bool selection_need_tree(struct selection *selection, struct view *view, bool inverted,
                         enum sort_key sort, bool place);
void selection_drop_tree(struct selection *selection);
void selection_release_former(struct selection *selection);
void selection_set_node(struct selection *selection, uint32_t node);
/* The group, made the hottest one first if it is none or a thread. NO_INDEX in an empty view. */
uint32_t selection_need_function(struct selection *selection, const struct view *view);

static inline struct node *selected_node(const struct selection *selection)
{
    return tree_node(&selection->tree, selection->node);
}

/* Those taken in that generation of the session, or later. */
void selection_forget_bookmarks(struct selection *selection, unsigned generation);
void selection_free(struct selection *selection);

#endif
