/* The callers and callees of chosen groups. An edge counts once a sample, and a group is not its
 * own caller. */
#ifndef NCPROF_ANALYSIS_EDGES_H
#define NCPROF_ANALYSIS_EDGES_H

#include "ncprof/analysis/rows.h"

enum relation {
    RELATION_CALLER,
    RELATION_CALLEE,
    RELATION_COUNT
};

/* In an edge's row, `group` is the other end, `total` is the edge's weight, and `self` is the part
 * of that which the edge's callee spent in itself. */
struct neighbours {
    struct row own;
    row_list edges[RELATION_COUNT];
    struct weight recurring; /* samples that hold the group more than once */
    int64_t recursive_calls; /* in a graph */
};

struct edges {
    VEC(struct neighbours) chosen; /* in the order of their groups */
};

/* `marks` has an entry for each group. False if cancelled; free the table either way. */
bool edges_build(struct edges *edges, const struct view *view, const bool *marks);
bool edges_build_one(struct edges *edges, const struct view *view, uint32_t group);
void neighbours_sort(struct neighbours *neighbours, const struct view *view, enum sort_key key);

bool neighbours_recur(const struct neighbours *neighbours);

/* Whether the other end of an edge both calls the group and is called by it. */
bool neighbours_mutual(const struct neighbours *neighbours, uint32_t other);
void edges_free(struct edges *edges);

#endif
