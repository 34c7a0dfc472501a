/* The browser as the screen last showed it, to go back to if the user cancels what follows. Only
 * what the user chose is saved. Tables are derived from that, and are built again if need be. */
#ifndef NCPROF_UI_CHECKPOINT_H
#define NCPROF_UI_CHECKPOINT_H

#include "ncprof/analysis/tree_edits.h"
#include "ncprof/ui/browser.h"

/* A zeroed one has nothing to go back to. */
struct checkpoint {
    bool is_set;
    unsigned generation; /* the session's */
    unsigned profile_generation;
    struct settings settings; /* borrows all that it points to, as does `selection` */
    struct selection selection;
    VEC(struct place) trail;
    tree_layout layout;
    step_list undone;
    struct text search;
    bool is_searching; /* its text was being typed */
    struct pane_slot panes[PANE_COUNT];
    struct list list;
    struct neighbour_lists lists;
    bool stalled;
};

/* Also frees the view and the tree that were kept for the last one. */
void checkpoint_set(struct checkpoint *checkpoint, struct browser *browser);

/* Goes back to it, once. False if it is not set, or another profile has been loaded since. */
bool checkpoint_restore(struct checkpoint *checkpoint, struct browser *browser);

/* After that, puts the lists back where they were scrolled to. The pane must be prepared. */
void checkpoint_restore_lists(const struct checkpoint *checkpoint, struct browser *browser);
void checkpoint_free(struct checkpoint *checkpoint);

#endif
