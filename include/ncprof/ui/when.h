/* The view's timeline, which the Time pane and the sparkline under the other panes share. */
#ifndef NCPROF_UI_WHEN_H
#define NCPROF_UI_WHEN_H
#include "ncprof/analysis/timeline.h"
#include "ncprof/ui/session.h"

struct when {
    unsigned generation;      /* the session's */
    struct timeline timeline; /* its view is NULL until it is needed */
    uint32_t marked;          /* the group whose samples are marked in it, or NO_INDEX */
    chart sparkline;
    uint32_t sparkline_group; /* NO_INDEX while there is none */
    int sparkline_width;
};

/* Whether the view has a timeline at all. */
bool when_is_known(const struct session *session);
/* Brings the timeline up to date, with a group marked. False if cancelled. */
bool when_prepare(struct when *when, struct session *session, uint32_t group);
void when_free(struct when *when);

/* How many bins to cut all of it into, so that each has a few samples. */
size_t when_most_bins(const struct timeline *timeline, int width);
/* The bin that a column of a chart this wide shows. */
static inline size_t bin_of_column(const chart *bins, int column, int width)
{
    return (size_t)column * bins->count / (size_t)width;
}

#endif
