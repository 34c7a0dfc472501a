/* What the tree pane's keys and its drawing share. */
#ifndef NCPROF_UI_PANES_TREE_STATE_H
#define NCPROF_UI_PANES_TREE_STATE_H

#include "ncprof/analysis/threads.h"
#include "ncprof/analysis/tree_rows.h"
#include "ncprof/ui/sidebar.h"
#include "ncprof/ui/table.h"

struct tree_state {
    struct list list; /* its slide is the count of levels that are off to the left */
    tree_row_list rows;
    struct state_sums *label_states; /* by group; NULL unless the metric counts waiting */
    struct thread_table threads;     /* empty unless it does, and the tree starts at the roots */
    unsigned generation;             /* the tree's, that the rows are for */
    double busy;                     /* all the busy weight, if that leads; else 0 */
    bool modules_differ;             /* among the rows */
    int names_width; /* that the rows needed when the view was first drawn; 0 until then */
    unsigned names_generation; /* the session's, at that time */
    struct sidebar sidebar;
};

/* The rows of the tree that the screen has room for. */
size_t tree_pane_budget(struct browser *browser);
void tree_pane_draw(struct browser *browser, struct area area);

#endif
