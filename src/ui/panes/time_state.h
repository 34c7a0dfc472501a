/* What the two files of the Time pane share. */
#ifndef NCPROF_UI_PANES_TIME_STATE_H
#define NCPROF_UI_PANES_TIME_STATE_H
#include "ncprof/analysis/timeline.h"
#include "ncprof/ui/table.h"

/* These are in time, and so outlast a change of view or of zoom. */
struct time_place {
    struct interval zoom; /* empty for all of it */
    int64_t cursor;
    int64_t anchor; /* the range's other end, if `is_marking` */
    bool is_marking;
    bool is_started;
    bool is_new;   /* it was just found for the user, so the list starts afresh */
    bool is_spike; /* the range was found as one, and has not moved since */
};

struct time_state {
    struct list list; /* of the functions in the range */
    struct time_place place;
    struct time_place drawn; /* the same, when the screen last showed it */

    chart bins;
    int width;  /* that they are for */
    int gutter; /* the columns left of them, for the scale and the names of threads */
    uint32_t marked;
    struct moment whole;
    struct moment moment;
    struct figures figures;  /* of the moment */
    struct interval counted; /* the moment's */
    bool counted_spike;
    bool grows; /* something does, steadily */
    enum sort_key sort;
    struct area area; /* of the chart's columns, as last drawn */
};

/* The bins from `first` to `last` that the cursor and the anchor take in. */
struct range {
    size_t first;
    size_t last;
    struct interval span;
    struct bin sum;
};

size_t time_bin_at(const struct time_state *state, int64_t time);
struct range time_range(const struct time_state *state);
int time_gutter(const struct timeline *timeline);
int time_chart_width(int gutter);
void time_draw(struct browser *browser, struct area area);

#endif
