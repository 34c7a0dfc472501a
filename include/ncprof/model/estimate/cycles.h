/* The shape of a call graph: each node's arcs, and the cycles of functions that call each other. */
#ifndef NCPROF_MODEL_ESTIMATE_CYCLES_H
#define NCPROF_MODEL_ESTIMATE_CYCLES_H

#include "ncprof/model/profile.h"

/* The list of key K is items[first[K]] up to items[first[K + 1]]. */
struct lists {
    uint32_t *first;
    uint32_t *items;
};

/* Lists the indexes of `keys` under the key that each holds. Free both members. */
struct lists list_by_key(const uint32_t *keys, size_t count, size_t key_count);

/* A node outside any cycle counts as a cycle of one. A cycle's number is higher than that of every
 * other cycle it calls. */
struct cycles {
    struct lists arcs_out; /* by node */
    struct lists arcs_in;
    struct lists members; /* by cycle */
    uint32_t *cycle_of;   /* by node */
    uint32_t count;
};

void cycles_find(struct cycles *cycles, const struct graph *graph);
void cycles_free(struct cycles *cycles);

static inline bool cycles_hold(const struct cycles *cycles, const struct arc *arc)
{
    return cycles->cycle_of[arc->caller] == cycles->cycle_of[arc->callee];
}

/* The clauses of a `for` in which `item` points to each index in a list. */
#define EACH_IN_LIST(item, lists, key)                           \
    const uint32_t *(item) = (lists).items + (lists).first[key]; \
    (item) < (lists).items + (lists).first[(key) + 1];           \
    (item)++

#endif
