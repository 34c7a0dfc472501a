/* Counts of calls, and the totals that gprof estimates from them. */
#ifndef NCPROF_MODEL_ESTIMATE_PROPAGATE_H
#define NCPROF_MODEL_ESTIMATE_PROPAGATE_H

#include "ncprof/model/builder.h"

/* Adds calls to an arc and its callee. With NO_INDEX for the arc, the callee called itself. */
void graph_count_calls(struct builder *builder, uint32_t callee, uint32_t arc, int64_t calls);

/* Replaces the totals of the nodes and the values of the arcs. A function's total is shared among
 * its callers by count of calls. Functions that call each other in a cycle are shared out as one,
 * and the arcs between them carry nothing. It does so for each metric from `first` on. */
void graph_propagate(struct builder *builder, size_t first);

#endif
