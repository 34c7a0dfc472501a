#include "ncprof/base/alloc.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#ifdef __GLIBC__
#include <malloc.h>
#include <unistd.h>
#endif

#define PAGE_BYTES ((uintptr_t)4096)
#define LARGE_BYTES (((size_t)2 << 20) - PAGE_BYTES)
#define SMALL_BYTES (120 << 10)
#define FIRST_HEAP_BYTES (6 << 20)

/* Touching a large array a small page at a time costs more than filling it does. */
static void *prefer_huge_pages(void *memory, size_t bytes)
{
#ifdef MADV_HUGEPAGE
    if (bytes >= LARGE_BYTES) {
        size_t lead = (uintptr_t)memory % PAGE_BYTES;
        madvise((char *)memory - lead, bytes + lead, MADV_HUGEPAGE);
    }
#else
    (void)bytes;
#endif
    return memory;
}

/* A profile of middling size is thousands of small pages, and a quarter of its load is faults. So
 * the heap starts large, in huge pages, and serves all but the largest blocks. */
void prepare_allocator(void)
{
#ifdef __GLIBC__
    char *start = sbrk(0);
    mallopt(M_MMAP_THRESHOLD, 4 * SMALL_BYTES);
    mallopt(M_TRIM_THRESHOLD, 4 * FIRST_HEAP_BYTES);
    mallopt(M_TOP_PAD, FIRST_HEAP_BYTES);
    /* Together these outgrow the heap that the C library has begun. */
    void *volatile first = malloc(SMALL_BYTES), *volatile second = malloc(SMALL_BYTES);
    /* A tiny profile stays within the first small pages. */
    start += 8 * SMALL_BYTES;
    if ((char *)sbrk(0) > start)
        prefer_huge_pages(start, (size_t)((char *)sbrk(0) - start));
    free(second);
    free(first);
#endif
}

void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size ? size : 1);
    if (!memory)
        out_of_memory();
    return prefer_huge_pages(memory, count * size);
}

void *reallocate(void *memory, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes))
        out_of_memory();
    void *moved = realloc(memory, bytes ? bytes : 1);
    if (!moved)
        out_of_memory();
    return prefer_huge_pages(moved, bytes);
}

char *copy_string(const char *string)
{
    size_t size = strlen(string) + 1;
    return memcpy(reallocate(NULL, size, 1), string, size);
}
