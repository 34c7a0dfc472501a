#include "ncprof/base/sort.h"

#include <stdlib.h>
#include <string.h>

#include "ncprof/base/vec.h"

#define FEW_ITEMS 48
#define DIGITS 8

#define FEW_NAMES 8
/* With a count of them, this many bytes of a name fit in the digits of a double. */
#define KEY_BYTES 6
#define COUNT_BITS 3
#define LARGEST_KEY ((UINT64_C(1) << 53) - 1)
/* The search for a common prefix is wasted if the last name has none, so it is kept short. */
#define LONGEST_SKIP 256

/* Items whose names agree in their first `depth` bytes. */
struct run {
    struct named *items;
    size_t count;
    size_t depth;
};

struct name_sorter {
    VEC(struct run) pending;
    struct ranked *ranks;
    struct named *spare;
    size_t placed;
};

/* Doubles that are not negative order as their bits do. */
static uint64_t descending_key(const struct ranked *item)
{
    uint64_t bits;
    memcpy(&bits, &item->size, sizeof bits);
    return ~bits;
}

static void insertion_sort(struct ranked *items, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        struct ranked item = items[i];
        size_t at = i;
        for (; at && items[at - 1].size < item.size; at--)
            items[at] = items[at - 1];
        items[at] = item;
    }
}

static void radix_sort(struct ranked *items, size_t count)
{
    uint64_t differing = 0;
    for (size_t i = 1; i < count; i++)
        differing |= descending_key(&items[i]) ^ descending_key(items);
    struct ranked *spare = reallocate(NULL, count, sizeof *spare), *from = items, *to = spare;
    for (unsigned shift = 0; shift < 8 * DIGITS; shift += 8) {
        if (!(differing >> shift & 0xff))
            continue;
        size_t places[257] = {0};
        for (size_t i = 0; i < count; i++)
            places[(descending_key(&from[i]) >> shift & 0xff) + 1]++;
        for (size_t digit = 1; digit < 256; digit++)
            places[digit] += places[digit - 1];
        for (size_t i = 0; i < count; i++)
            to[places[descending_key(&from[i]) >> shift & 0xff]++] = from[i];
        struct ranked *sorted = to;
        to = from;
        from = sorted;
    }
    if (from != items)
        memcpy(items, from, count * sizeof *items);
    free(spare);
}

void sort_ranked(struct ranked *items, size_t count)
{
    (count <= FEW_ITEMS ? insertion_sort : radix_sort)(items, count);
}

/* Follows each cycle of the permutation, so that it needs no copy of the items. */
void reorder(void *items, size_t size, struct ranked *order, size_t count)
{
    char *bytes = items, *displaced = reallocate(NULL, 1, size);
    for (uint32_t start = 0; start < count; start++) {
        if (order[start].index == start)
            continue;
        memcpy(displaced, bytes + start * size, size);
        uint32_t at = start;
        while (order[at].index != start) {
            uint32_t from = order[at].index;
            memcpy(bytes + at * size, bytes + from * size, size);
            order[at].index = at;
            at = from;
        }
        memcpy(bytes + at * size, displaced, size);
        order[at].index = at;
    }
    free(displaced);
}

static bool comes_before(const struct named *a, const struct named *b, size_t depth)
{
    int order = slice_compare(slice_from(a->name, depth), slice_from(b->name, depth));
    return order ? order < 0 : a->tie < b->tie;
}

static void sort_few_names(struct run run)
{
    for (size_t i = 1; i < run.count; i++) {
        struct named item = run.items[i];
        size_t at = i;
        for (; at && comes_before(&item, &run.items[at - 1], run.depth); at--)
            run.items[at] = run.items[at - 1];
        run.items[at] = item;
    }
}

/* How many more bytes all the names of a run have in common, up to LONGEST_SKIP. */
static size_t common_prefix(struct run run)
{
    struct slice prefix = slice_head(slice_from(run.items->name, run.depth), LONGEST_SKIP);
    for (size_t i = 1; i < run.count && prefix.length; i++) {
        struct slice rest = slice_from(run.items[i].name, run.depth);
        prefix = slice_head(prefix, rest.length);
        while (!slice_equal(prefix, slice_head(rest, prefix.length)))
            prefix.length--;
    }
    return prefix.length;
}

/* A size that ranks by the next bytes of a name, and then by how many there are. Names that have
 * ended rank before all others, by their ties. */
static double rank_of_name(const struct named *item, size_t depth)
{
    struct slice head = slice_head(slice_from(item->name, depth), KEY_BYTES);
    if (!head.length)
        return 0x1p54 - 2.0 * item->tie - 2;
    uint64_t key = 0;
    for (size_t i = 0; i < KEY_BYTES; i++)
        key = key << 8 | (i < head.length ? (unsigned char)head.start[i] : 0);
    return (double)(LARGEST_KEY - (key << COUNT_BITS | head.length));
}

/* Sorts a run by the first bytes in which its names differ, and lists the runs that this leaves. */
static void split_run(struct name_sorter *sorter, struct run run)
{
    struct ranked *ranks = sorter->ranks;
    run.depth += common_prefix(run);
    for (uint32_t i = 0; i < run.count; i++)
        ranks[i] = (struct ranked){rank_of_name(&run.items[i], run.depth), i};
    sort_ranked(ranks, run.count);
    memcpy(sorter->spare, run.items, run.count * sizeof *run.items);
    for (size_t i = 0; i < run.count; i++)
        run.items[i] = sorter->spare[ranks[i].index];
    for (size_t first = 0, end; first < run.count; first = end) {
        end = ranked_equals_end(ranks, first, run.count);
        if (end - first > 1 && run.items[first].name.length > run.depth)
            VEC_PUSH(&sorter->pending,
                     (struct run){run.items + first, end - first, run.depth + KEY_BYTES});
        else
            sorter->placed += end - first;
    }
}

void sort_named(struct named *items, size_t count, struct progress *progress)
{
    struct run all = {items, count, 0};
    if (count <= FEW_NAMES) {
        sort_few_names(all);
        return;
    }
    struct name_sorter sorter = {.ranks = reallocate(NULL, count, sizeof *sorter.ranks),
                                 .spare = reallocate(NULL, count, sizeof *sorter.spare)};
    VEC_PUSH(&sorter.pending, all);
    while (sorter.pending.count && progress_tick(progress, "sorting", sorter.placed, count)) {
        struct run run = sorter.pending.items[--sorter.pending.count];
        if (run.count > FEW_NAMES) {
            split_run(&sorter, run);
        } else {
            sort_few_names(run);
            sorter.placed += run.count;
        }
    }
    VEC_FREE(&sorter.pending);
    free(sorter.ranks);
    free(sorter.spare);
}
