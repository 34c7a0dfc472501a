/* Allocation that checks for overflow and never returns NULL. Release everything with free(). */
#ifndef NCPROF_BASE_ALLOC_H
#define NCPROF_BASE_ALLOC_H

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define HUGE_PAGE_BYTES ((size_t)2 << 20)

/* Until keep_freed_memory, a block of this size has a mapping of its own. Smaller ones share the
 * heap, and reuse it. */
#define OWN_MAPPING_BYTES (4000 << 10)

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

/* Each program defines this: it says that memory ran out, and exits. */
_Noreturn void out_of_memory(void);

/* Tunes the C library's allocator for a short, memory-hungry run. Call it first, if at all. */
void prepare_allocator(void);

/* Makes it keep freed memory for reuse, and stop asking for huge pages. For the browser, which
 * waits between keys. */
void keep_freed_memory(void);

/* Zeroed memory for `count` elements. */
__attribute__((returns_nonnull)) void *allocate(size_t count, size_t size);

/* Resizes `memory`, which may be NULL. New bytes are not zeroed. */
__attribute__((returns_nonnull)) void *reallocate(void *memory, size_t count, size_t size);

__attribute__((returns_nonnull)) char *copy_string(const char *string);

#endif
