/* The flat profile: self and total for each group. */
#ifndef NCPROF_ANALYSIS_FLAT_H
#define NCPROF_ANALYSIS_FLAT_H

#include "ncprof/analysis/graph_rows.h"
#include "ncprof/analysis/rows.h"

struct flat {
    row_list rows; /* a group with nothing to show has none */
    struct certainty certainty;
};

/* The rows are in the order of their groups. False if cancelled; free the table either way. */
bool flat_build(struct flat *flat, const struct view *view);

/* Also sets each row's running sum. */
void flat_sort(struct flat *flat, const struct view *view, enum sort_key key);

/* NULL if the group has no row. */
const struct row *flat_find(const struct flat *flat, uint32_t group);
void flat_free(struct flat *flat);

#endif
