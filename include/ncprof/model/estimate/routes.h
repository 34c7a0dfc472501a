/* A call graph made acyclic for one metric: the ways by which a function's cost goes to the roots.
 */
#ifndef NCPROF_MODEL_ESTIMATE_ROUTES_H
#define NCPROF_MODEL_ESTIMATE_ROUTES_H

#include "ncprof/model/estimate/cycles.h"

struct route {
    uint32_t caller;   /* NO_INDEX if the stack ends here */
    uint32_t location; /* of the call */
    double share;      /* above 0; the shares of a node add up to 1 */
};

typedef VEC(struct route) route_vec;

struct routes {
    const struct graph *graph;
    const struct cycles *cycles;
    const struct graph_values *values;
    struct lists lines; /* by arc; those of self come after the last arc's */
    index_vec order;    /* of the nodes: a route leads to an earlier one */
    uint32_t *place;    /* by node, in `order` */
};

/* The arguments must outlive the routes. */
void routes_start(struct routes *routes, const struct graph *graph, const struct cycles *cycles,
                  const struct graph_values *values);

/* Replaces `out` with the routes, at least one and largest first, for `flow`: the node's self and
 * all that its callees pass to it. */
void routes_of_node(const struct routes *routes, uint32_t node, double flow, route_vec *out);
void routes_free(struct routes *routes);

#endif
