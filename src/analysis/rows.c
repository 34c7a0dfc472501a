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
    struct sorter *sorter = context;
    const struct view *view = sorter->view;
    struct arena arena = sorter->names[worker];
    struct text name = {0};
    for (size_t i = begin; i < end; i++) {
        struct named *named = &sorter->named.items[i];
        const struct function *function = group_function(&view->groups, named->tie);
        if (function && sorter->key != SORT_NAME) {
            named->name = profile_string(view->profile, function->name);
            continue;
        }
        if (!progress_step(view->progress, "reading names", i, sorter->named.count))
            break;
        text_clear(&name);
        group_name(&view->groups, named->tie, NAMES_FULL, &name);
        named->name = arena_copy(&arena, text_slice(&name));
    }
    sorter->names[worker] = arena;
    text_free(&name);
}

static const struct row *row_at(const struct sorter *sorter, uint32_t index)
{
    return (const struct row *)(sorter->rows + index * sorter->stride);
}

static void order_by_name(struct sorter *sorter, struct ranked *ranks, size_t count)
{
    struct progress *progress = sorter->view->progress;
    sorter->named.count = 0;
    VEC_RESERVE(&sorter->named, count);
    sorter->named.count = count;
    struct named *named = sorter->named.items;
    for (size_t i = 0; i < count; i++)
        named[i] = (struct named){{0}, row_at(sorter, ranks[i].index)->group, ranks[i].index};
    if (!parallel_run(&(struct parallel_loop){count, BATCH_NAMES, fetch_names, sorter, progress,
                                              "reading names"}))
        return;
    sort_named(named, count, progress);
    for (size_t i = 0; i < count; i++)
        ranks[i].index = named[i].index;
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

/* Orders by the first key, and each run of equals by the keys after it. SORT_NAME is the last. */
static void order_by(struct sorter *sorter, const enum sort_key *keys, struct ranked *ranks,
                     size_t count)
{
    if (*keys == SORT_NAME) {
        order_by_name(sorter, ranks, count);
        return;
    }
    for (size_t i = 0; i < count; i++)
        ranks[i].size =
            fabs((double)row_figure(sorter->view, row_at(sorter, ranks[i].index), *keys));
    sort_ranked(ranks, count);
    for (size_t first = 0; *keys == SORT_GROWTH && first < count && ranks[first].size > 0;)
        first += order_like_growth(sorter, ranks + first, count - first);
    for (size_t first = 0, end; first < count && !progress_cancelled(sorter->view->progress);
         first = end) {
        end = ranked_equals_end(ranks, first, count);
        if (end - first > 1)
            order_by(sorter, keys + 1, ranks + first, end - first);
    }
}

void rows_order(const struct view *view, const void *rows, size_t stride, uint32_t *order,
                size_t count, enum sort_key key)
{
    if (count < 2)
        return;
    struct sorter sorter = {.view = view, .rows = rows, .stride = stride, .key = key};
    struct ranked *ranks = reallocate(NULL, count, sizeof *ranks);
    for (size_t i = 0; i < count; i++)
        ranks[i].index = order[i];
    order_by(&sorter,
             (enum sort_key[]){
                 key, key == SORT_TOTAL || key == SORT_GROWTH ? SORT_SELF : SORT_TOTAL, SORT_NAME},
             ranks, count);
    for (size_t i = 0; i < count; i++)
        order[i] = ranks[i].index;
    free(ranks);
    for (size_t i = 0; sorter.named.items && i < MAX_WORKERS; i++)
        arena_free(&sorter.names[i]);
    VEC_FREE(&sorter.named);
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
    uint32_t *order = identity_order(count);
    rows_order(view, rows, sizeof *rows, order, count, key);
    /* Follows each cycle of the permutation, to move the rows in place. */
    for (uint32_t start = 0; start < count; start++) {
        struct row displaced = rows[start];
        for (uint32_t at = start, from; (from = order[at]) != at; at = from) {
            rows[at] = from == start ? displaced : rows[from];
            order[at] = at;
        }
    }
    free(order);
}
