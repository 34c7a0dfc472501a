/* What the flat profile, the edges and the tree have in common: rows, and their order. */
#ifndef NCPROF_ANALYSIS_ROWS_H
#define NCPROF_ANALYSIS_ROWS_H

#include "ncprof/analysis/view.h"

struct row {
    struct weight self;
    struct weight total;
    int64_t calls;  /* or CALLS_UNKNOWN */
    double running; /* in a sorted flat profile: the size of self in this row and those above */
    int64_t growth; /* in a flat profile: see growth.h */
    uint32_t group;
};

typedef VEC(struct row) row_list;

enum sort_key {
    SORT_SELF,
    SORT_TOTAL,
    SORT_NAME,
    SORT_CALLS,
    SORT_SELF_PER_CALL,
    SORT_TOTAL_PER_CALL,
    SORT_GROWTH,
    SORT_KEY_COUNT
};

/* Ends in NULL. */
extern const char *const sort_key_names[];

/* The figure that a key sorts by; 0 for SORT_NAME, and per call where calls are unknown. */
amount row_figure(const struct view *view, const struct row *row, enum sort_key key);

/* Sorts `order`, which holds indexes into an array of things that start with a row and are `stride`
 * bytes apart. The largest figure, of either sign, comes first; then the other of self and total
 * decides; then the name. If the view's work is cancelled, the order may be any. */
void rows_order(const struct view *view, const void *rows, size_t stride, uint32_t *order,
                size_t count, enum sort_key key);
void rows_sort(const struct view *view, struct row *rows, size_t count, enum sort_key key);

/* 0, 1, 2..., for the caller to free. */
uint32_t *identity_order(size_t count);

#endif
