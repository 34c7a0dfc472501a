/* Radix sorts, by figure and by name: comparing is most of the cost of a large table otherwise. */
#ifndef NCPROF_BASE_SORT_H
#define NCPROF_BASE_SORT_H

#include <stddef.h>
#include <stdint.h>

#include "ncprof/base/progress.h"
#include "ncprof/base/slice.h"

struct ranked {
    double size; /* not negative */
    uint32_t index;
};

/* Puts the largest first. Equal ones keep their order. */
void sort_ranked(struct ranked *items, size_t count);

/* Where the run of equal sizes that starts at `first` ends. */
static inline size_t ranked_equals_end(const struct ranked *items, size_t first, size_t count)
{
    size_t end = first + 1;
    while (end < count && items[end].size == items[first].size)
        end++;
    return end;
}

/* Reorders an array so that place i gets the item that was at order[i].index. That uses up the
 * indexes. */
void reorder(void *items, size_t size, struct ranked *order, size_t count);

struct named {
    struct slice name;
    uint32_t tie; /* among equal names, the least comes first */
    uint32_t index;
};

/* In the order of slice_compare; in any order, if cancelled. */
void sort_named(struct named *items, size_t count, struct progress *progress);

#endif
