/* The view's timeline, which the Time pane and the sparkline under the other panes share. */
#ifndef NCPROF_UI_WHEN_H
#define NCPROF_UI_WHEN_H
#include "ncprof/analysis/timeline.h"
#include "ncprof/ui/screen.h"

struct browser;

struct when {
    unsigned generation;      /* the session's */
    struct timeline timeline; /* its view is NULL until it is needed */
    uint32_t marked;          /* the group whose samples are marked in it, or NO_INDEX */
    chart sparkline;
    uint32_t sparkline_group; /* NO_INDEX while there is none */
    int sparkline_width;
};

/* Whether the view has a timeline at all. */
bool when_is_known(const struct browser *browser);
/* Brings the timeline up to date, with a group marked. False if cancelled. */
bool when_prepare(struct browser *browser, uint32_t group);
void when_free(struct when *when);

/* How many bins to cut all of it into, so that each has a few samples. */
size_t when_most_bins(const struct timeline *timeline, int width);
/* The bin that a column of a chart this wide shows. */
static inline size_t bin_of_column(const chart *bins, int column, int width)
{
    return (size_t)column * bins->count / (size_t)width;
}

/* Counts the sparkline of the cursor's row, unless that is slow and keys may be waiting. True if it
 * is new. */
bool sparkline_catch_up(struct browser *browser, bool idle);
/* Takes the area's last row, if the profile has times and there is room. */
void sparkline_draw(struct browser *browser, struct area *area);

#endif
