/* Rows from the figures of a profile that has a graph in place of stacks, and how certain a table's
 * figures therefore are. */
#ifndef NCPROF_ANALYSIS_GRAPH_ROWS_H
#define NCPROF_ANALYSIS_GRAPH_ROWS_H

#include "ncprof/analysis/rows.h"

/* Which figures of a table are estimates, and which it lacks. */
struct certainty {
    bool self_estimated;
    bool total_estimated;
    bool self_unknown;
    bool total_unknown;
    bool has_calls;
};

/* Whether the flat profile and the edges show a graph's own figures. */
bool view_shows_graph(const struct view *view);
/* For any table counted from the samples, for the flat profile, and for edges. */
struct certainty certainty_of_samples(const struct view *view);
struct certainty certainty_of_tables(const struct view *view);
struct certainty certainty_of_edges(const struct view *view);

uint32_t graph_node_group(const struct view *view, uint32_t node);
/* Adds the nodes that the steps leave to `rows`, and sets `listed` for them. Both are by group. */
void graph_count_rows(const struct view *view, struct row *rows, bool *listed);
/* The same for the calls alone, where there is no graph and the tables have calls. */
void samples_count_calls(const struct view *view, struct row *rows, bool *listed);
void graph_count_arc(const struct view *view, size_t arc, struct row *row);
/* How often each group called itself, for the caller to free. */
int64_t *graph_recursive_calls(const struct view *view);

#endif
