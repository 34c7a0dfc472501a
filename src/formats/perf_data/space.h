/* What is mapped where in a process. A later mapping hides what it overlaps. A zeroed space is
 * empty. */
#ifndef NCPROF_FORMATS_PERF_DATA_SPACE_H
#define NCPROF_FORMATS_PERF_DATA_SPACE_H

#include "ncprof/base/hash.h"

struct address_space {
    struct boundary *root;
    uint32_t owner;   /* the nodes that have this are its own, and the rest are shared */
    uint32_t version; /* two spaces with the same version are equal */
};

/* The memory of all spaces. Start it zeroed, and free its arena. */
struct space_pool {
    struct arena arena;
    uint32_t serial;
    size_t nodes;
};

void space_map(struct space_pool *pool, struct address_space *space, uint64_t start, uint64_t limit,
               uint32_t mapping);

/* NO_INDEX if nothing is mapped there. */
uint32_t space_find(const struct address_space *space, uint64_t address);

/* A copy, in constant time. */
struct address_space space_fork(struct address_space *space);

#endif
