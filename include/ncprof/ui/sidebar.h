/* What a wide screen shows beside the tree: the top functions, and the callers, callees and hot
 * source lines of the cursor's function. */
#ifndef NCPROF_UI_SIDEBAR_H
#define NCPROF_UI_SIDEBAR_H

#include "ncprof/analysis/flat.h"
#include "ncprof/present/source.h"
#include "ncprof/ui/browser.h"

/* A zeroed one is empty. It is of one view. */
struct sidebar {
    struct flat flat;
    bool has_flat;
    struct lines lines;
    struct source source;
    index_vec hottest; /* rows of the source */
    uint32_t group;    /* that the lines are of */
    bool has_lines;
};

bool sidebar_fits(void);

/* Counts one thing that is missing, which can wait until the screen is up. True if it did. */
bool sidebar_catch_up(struct sidebar *sidebar, struct browser *browser);

/* Takes its columns off the right of the area. */
void sidebar_draw(const struct sidebar *sidebar, struct browser *browser, struct area *area);
void sidebar_free(struct sidebar *sidebar);

#endif
