#include "ncprof/base/alloc.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#ifdef __GLIBC__
#include <malloc.h>
#include <unistd.h>
#endif

#define PAGE_BYTES ((uintptr_t)4096)
#define LARGE_BYTES (512 << 10)
#define HEAP_STEP_BYTES (12 << 20)
#define LARGEST_REUSED_BYTES (32 << 20)
#define MOST_KEPT_BYTES (128 << 20)

static atomic_bool keeps_freed_memory;

/* Where a block ends; or the heap, if the block is in the part that was last added to it. */
static uintptr_t end_of_region(uintptr_t end)
{
#ifdef __GLIBC__
    uintptr_t heap_end = (uintptr_t)sbrk(0);
    if (heap_end > end && heap_end - end <= HEAP_STEP_BYTES + LARGE_BYTES)
        return heap_end;
#endif
    return end;
}

/* Touching memory a small page at a time costs more than filling it does: it is a quarter of the
 * load of a middling profile. */
static void *prefer_huge_pages(void *memory, size_t bytes)
{
#ifdef MADV_HUGEPAGE
    if (bytes >= LARGE_BYTES && !keeps_freed_memory) {
        char *start = (char *)memory - (uintptr_t)memory % PAGE_BYTES;
        madvise(start, end_of_region((uintptr_t)memory + bytes) - (uintptr_t)start, MADV_HUGEPAGE);
    }
#else
    (void)end_of_region;
    (void)bytes;
#endif
    return memory;
}

void prepare_allocator(void)
{
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, OWN_MAPPING_BYTES);
    mallopt(M_TRIM_THRESHOLD, 3 * HEAP_STEP_BYTES);
    mallopt(M_TOP_PAD, HEAP_STEP_BYTES);
    /* The heap starts between two huge pages. A block that is never used takes it to the next. */
    static char *volatile lead_in;
    lead_in = malloc(1);
    size_t length = HUGE_PAGE_BYTES - (uintptr_t)lead_in % HUGE_PAGE_BYTES;
    prefer_huge_pages(lead_in + length, LARGE_BYTES);
    lead_in = realloc(lead_in, length);
#endif
}

/* The host of a virtual machine may take back the huge pages that lie free for a second or two, and
 * a fresh one then costs six times what small pages do. */
void keep_freed_memory(void)
{
    if (atomic_exchange(&keeps_freed_memory, true))
        return;
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, LARGEST_REUSED_BYTES);
    mallopt(M_TRIM_THRESHOLD, MOST_KEPT_BYTES);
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
