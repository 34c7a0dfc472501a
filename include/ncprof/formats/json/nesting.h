/* The frames of one thread, which open and close as time passes. Each distinct stack is a node
 * with one sample, which gets its stack at the end. */
#ifndef NCPROF_FORMATS_JSON_NESTING_H
#define NCPROF_FORMATS_JSON_NESTING_H

#include "ncprof/model/call_tree.h"

struct nesting {
    struct builder *builder;
    struct sample like; /* every sample, but for its stack */
    struct call_tree tree;
    VEC(struct nesting_node) nodes; /* beside tree.calls */
    struct id_map later_children;   /* by parent and location */
    uint32_t open;                  /* the innermost node, or NO_INDEX */
    int64_t now;                    /* in nanoseconds */
};

struct nesting nesting_start(struct builder *builder, struct sample like);

/* `location` is NO_INDEX for something that is no frame, and whose time is its parent's. */
void nesting_open(struct nesting *nesting, uint32_t location);

/* For these two, something must be open. */
void nesting_close(struct nesting *nesting);
uint32_t nesting_sample(struct nesting *nesting);

/* Gives the time until then to what is open, as an interval. With nothing open, it is not counted.
 */
void nesting_advance(struct nesting *nesting, uint32_t metric, int64_t until);

/* Gives the samples their stacks, and frees. */
void nesting_finish(struct nesting *nesting);

#endif
