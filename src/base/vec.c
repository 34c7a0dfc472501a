#include "ncprof/base/vec.h"

#define ALLOCATOR_OVERHEAD 64

/* Linux starts a mapping on a huge page if it is a whole number of them, and then all of it can be
 * in huge pages. */
static size_t fill_huge_pages(size_t count, size_t size)
{
    if (count > SIZE_MAX / 2 / size || count * size < OWN_MAPPING_BYTES)
        return count;
    size_t pages = (count * size + ALLOCATOR_OVERHEAD - 1) / HUGE_PAGE_BYTES + 1;
    return (pages * HUGE_PAGE_BYTES - ALLOCATOR_OVERHEAD) / size;
}

void *vec_grow(void *items, size_t *capacity, size_t needed, size_t size)
{
    size_t old_bytes = *capacity * size;
    *capacity = fill_huge_pages(MAX(MAX(needed, 8), *capacity * 2), size);
    if (!items || old_bytes >= OWN_MAPPING_BYTES || *capacity < OWN_MAPPING_BYTES / size)
        return reallocate(items, *capacity, size);
    /* realloc would copy into the new mapping before that has huge pages. */
    void *moved = memcpy(reallocate(NULL, *capacity, size), items, old_bytes);
    free(items);
    return moved;
}
