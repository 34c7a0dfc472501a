#include "ncprof/analysis/rows.h"

#include <math.h>

#include "ncprof/analysis/growth.h"
#include "ncprof/analysis/own.h"
#include "ncprof/base/parallel.h"
#include "ncprof/base/sort.h"

#define LIKE_GROWTH 0.8
#define BATCH_NAMES 4096

const char *const sort_key_names[] = {"self",          "total",          "name",   "calls",
                                      "self-per-call", "total-per-call", "growth", NULL};

struct sorter {
    const struct view *view;
    const char *rows;
    size_t stride;
    enum sort_key key;
    struct ranked *ranks;
    size_t count;
};

/* Rows that only their names tell apart. */
struct tie {
    const struct sorter *sorter;
    VEC(struct named) named;
    struct arena names[MAX_WORKERS];
};

amount row_figure(const struct view *view, const struct row *row, enum sort_key key)
{
    if (key == SORT_SELF || key == SORT_TOTAL)
        return view_amount(view, key == SORT_SELF ? row->self : row->total);
    if (key == SORT_GROWTH)
        return growth_rank(view, row);
    if (key == SORT_NAME || row->calls <= 0)
        return 0;
    if (key == SORT_CALLS)
        return (amount)row->calls;
    /* Calls are those of the "after" side, and are never averaged or normalised. */
    struct weight weight = key == SORT_SELF_PER_CALL ? row->self : row->total;
    return view_side_amount(view, weight, SIDE_AFTER) / (amount)row->calls;
}

/* A raw function name serves to break ties, and costs nothing to fetch. */
static void fetch_names(void *context, size_t worker, size_t begin, size_t end)
{
    struct tie *tie = context;
    const struct view *view = tie->sorter->view;
    struct arena arena = tie->names[worker];
    struct text name = {0};
    for (size_t i = begin; i < end; i++) {
        struct named *named = &tie->named.items[i];
        const struct function *function = group_function(&view->groups, named->tie);
        if (function && tie->sorter->key != SORT_NAME) {
            named->name = profile_string(view->profile, function->name);
            __builtin_prefetch(named->name.start);
            continue;
        }
        if (!progress_step(view->progress, "reading names", i, tie->named.count))
            break;
        text_clear(&name);
        group_name(&view->groups, named->tie, NAMES_FULL, &name);
        named->name = arena_copy(&arena, text_slice(&name));
    }
    tie->names[worker] = arena;
    text_free(&name);
}

static const struct row *row_at(const struct sorter *sorter, uint32_t index)
{
    return (const struct row *)(sorter->rows + index * sorter->stride);
}

static void order_by_name(struct tie *tie, struct ranked *ranks, size_t count)
{
    struct progress *progress = tie->sorter->view->progress;
    tie->named.count = 0;
    VEC_RESERVE(&tie->named, count);
    tie->named.count = count;
    struct named *named = tie->named.items;
    for (size_t i = 0; i < count; i++)
        named[i] = (struct named){{0}, row_at(tie->sorter, ranks[i].index)->group, ranks[i].index};
    if (tie->sorter->key != SORT_NAME)
        fetch_names(tie, 0, 0, count);
    else
        parallel_run(&(struct parallel_loop){count, BATCH_NAMES, fetch_names, tie, progress,
                                             .activity = "reading names"});
    sort_named(named, count, progress);
    for (size_t i = 0; i < count; i++)
        ranks[i].index = named[i].index;
}

/* Orders each run of equal sizes that starts among these places. A run may reach into another
 * batch, so a worker reads only the sizes of the others and writes only the indexes of its own. */
static void break_ties(void *context, size_t worker, size_t begin, size_t end)
{
    (void)worker;
    const struct sorter *sorter = context;
    struct ranked *ranks = sorter->ranks;
    struct tie tie = {.sorter = sorter};
    while (begin && begin < end && ranks[begin].size == ranks[begin - 1].size)
        begin++;
    for (size_t next; begin < end; begin = next) {
        next = ranked_equals_end(ranks, begin, sorter->count);
        if (next - begin > 1)
            order_by_name(&tie, ranks + begin, next - begin);
    }
    for (size_t i = 0; tie.named.items && i < MAX_WORKERS; i++)
        arena_free(&tie.names[i]);
    VEC_FREE(&tie.named);
}

/* A whole stack grows alike, give or take what else its frames hold. The program's own innermost
 * function explains why, and that has the least total. Returns how many rows it ordered. */
static size_t order_like_growth(const struct sorter *sorter, struct ranked *ranks, size_t count)
{
    size_t end = 0;
    for (double least = ranks->size * LIKE_GROWTH; end < count && ranks[end].size > least; end++) {
        const struct row *row = row_at(sorter, ranks[end].index);
        double total = fabs((double)row->total.side[SIDE_AFTER]);
        ranks[end].size =
            (group_is_own(&sorter->view->groups, row->group) ? 0x1p64 : 1) / (1 + total);
    }
    sort_ranked(ranks, end);
    return end;
}

static void order_by(const struct sorter *sorter, enum sort_key key, struct ranked *ranks,
                     size_t count)
{
    for (size_t i = 0; i < count; i++)
        ranks[i].size = fabs((double)row_figure(sorter->view, row_at(sorter, ranks[i].index), key));
    sort_ranked(ranks, count);
    for (size_t first = 0; key == SORT_GROWTH && first < count && ranks[first].size > 0;)
        first += order_like_growth(sorter, ranks + first, count - first);
}

/* Gives each run of equal sizes its place as its size, which no other run has. */
static void number_runs(struct ranked *ranks, size_t first, size_t end)
{
    for (size_t next; first < end; first = next) {
        next = ranked_equals_end(ranks, first, end);
        for (size_t i = first; i < next; i++)
            ranks[i].size = (double)first;
    }
}

/* Orders by the key, and equals by a second. Rows that are still equal are left with equal sizes.
 */
static void order_by_figures(const struct sorter *sorter)
{
    struct ranked *ranks = sorter->ranks;
    enum sort_key key = sorter->key;
    order_by(sorter, key, ranks, sorter->count);
    for (size_t first = 0, end; key != SORT_NAME && first < sorter->count; first = end) {
        end = ranked_equals_end(ranks, first, sorter->count);
        if (end - first > 1)
            order_by(sorter, key == SORT_TOTAL || key == SORT_GROWTH ? SORT_SELF : SORT_TOTAL,
                     ranks + first, end - first);
        number_runs(ranks, first, end);
    }
}

static void rank_rows(struct sorter *sorter)
{
    struct progress *progress = sorter->view->progress;
    if (!progress_tick(progress, "sorting", 0, sorter->count))
        return;
    order_by_figures(sorter);
    if (sorter->key == SORT_NAME || sorter->count <= BATCH_NAMES)
        break_ties(sorter, 0, 0, sorter->count);
    else
        parallel_run(&(struct parallel_loop){sorter->count, BATCH_NAMES, break_ties, sorter,
                                             progress, .activity = "sorting"});
}

void rows_order(const struct view *view, const void *rows, size_t stride, uint32_t *order,
                size_t count, enum sort_key key)
{
    if (count < 2)
        return;
    struct ranked *ranks = reallocate(NULL, count, sizeof *ranks);
    for (size_t i = 0; i < count; i++)
        ranks[i].index = order[i];
    rank_rows(&(struct sorter){view, rows, stride, key, ranks, count});
    for (size_t i = 0; i < count; i++)
        order[i] = ranks[i].index;
    free(ranks);
}

uint32_t *identity_order(size_t count)
{
    uint32_t *order = allocate(count, sizeof *order);
    for (uint32_t i = 0; i < count; i++)
        order[i] = i;
    return order;
}

void rows_sort(const struct view *view, struct row *rows, size_t count, enum sort_key key)
{
    struct ranked *ranks = reallocate(NULL, count, sizeof *ranks);
    for (uint32_t i = 0; i < count; i++)
        ranks[i].index = i;
    rank_rows(&(struct sorter){view, (const char *)rows, sizeof *rows, key, ranks, count});
    reorder(rows, sizeof *rows, ranks, count);
    free(ranks);
}
