#include "ncprof/analysis/flat.h"

#include "ncprof/analysis/growth.h"
#include "ncprof/base/parallel.h"

/* One worker's sums, by side and group. */
struct tallies {
    int64_t *totals[SIDE_COUNT];
    int64_t *selves[SIDE_COUNT];
    int64_t *sums; /* room for one for each frame of a stack */
};

/* All are read before any is written, so a group gains the value once however often it recurs. */
static void add_once(int64_t *totals, struct stack stack, int64_t value, int64_t *sums)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < stack.depth; i++)
        sums[i] = totals[stack.items[i]] + value;
#pragma GCC unroll 4
    for (size_t i = 0; i < stack.depth; i++)
        totals[stack.items[i]] = sums[i];
}

static void tally_batch(void *context, const struct batch *batch)
{
    const struct view *view = batch->view;
    struct tallies *tallies = (struct tallies *)context + batch->worker;
    if (!tallies->sums)
        tallies->sums = reallocate(NULL, view_depth_bound(view), sizeof *tallies->sums);
    for (size_t sample = batch->begin; sample < batch->end; sample++) {
        struct stack stack = view->values[sample] || view->has_file_roots
                                 ? view_stack(view, sample, batch->buffer)
                                 : (struct stack){0};
        if (!stack.depth)
            continue;
        enum side side = view_sample(view, sample)->side;
        if (!tallies->totals[side]) {
            tallies->totals[side] = allocate(view->groups.list.count, sizeof(int64_t));
            tallies->selves[side] = allocate(view->groups.list.count, sizeof(int64_t));
        }
        int64_t value = view->values[sample];
        tallies->selves[side][stack.items[0]] += value;
        uint32_t root = stack.items[stack.depth - 1];
        if (view->has_file_roots && group_is_label(&view->groups, root))
            tallies->totals[side][root] += view_own_value(view, sample) - value;
        add_once(tallies->totals[side], stack, value, tallies->sums);
    }
}

static bool count_samples(struct row *rows, const struct view *view)
{
    struct tallies parts[MAX_WORKERS] = {0};
    bool done = view_pass(view, tally_batch, parts);
    for (struct tallies *part = parts; part < parts + MAX_WORKERS; part++) {
        for (size_t side = 0; side < SIDE_COUNT; side++) {
            for (size_t group = 0; part->totals[side] && group < view->groups.list.count; group++) {
                rows[group].self.side[side] += part->selves[side][group];
                rows[group].total.side[side] += part->totals[side][group];
            }
            free(part->totals[side]);
            free(part->selves[side]);
        }
        free(part->sums);
    }
    return done;
}

bool flat_build(struct flat *flat, const struct view *view)
{
    size_t count = view->groups.list.count;
    *flat = (struct flat){.certainty = certainty_of_tables(view)};
    VEC_RESERVE(&flat->rows, count);
    struct row *rows = flat->rows.items;
    for (uint32_t group = 0; group < count; group++)
        rows[group] = (struct row){.group = group, .calls = CALLS_UNKNOWN};
    bool *listed = allocate(count, sizeof *listed);
    bool done = true;
    if (view_shows_graph(view))
        graph_count_rows(view, rows, listed);
    else
        done = count_samples(rows, view) && growth_measure(rows, view);
    if (flat->certainty.has_calls && !view_shows_graph(view))
        samples_count_calls(view, rows, listed);
    for (size_t group = 0; done && group < count; group++) {
        if (!listed[group] && weight_is_zero(rows[group].self) && weight_is_zero(rows[group].total))
            continue;
        rows[flat->rows.count++] = rows[group];
    }
    free(listed);
    return done;
}

void flat_sort(struct flat *flat, const struct view *view, enum sort_key key)
{
    struct row *rows = flat->rows.items;
    rows_sort(view, rows, flat->rows.count, key);
    amount above = 0;
    for (size_t i = 0; i < flat->rows.count; i++) {
        above += view_size(view, rows[i].self);
        rows[i].running = above;
    }
}

const struct row *flat_find(const struct flat *flat, uint32_t group)
{
    for (size_t i = 0; i < flat->rows.count; i++)
        if (flat->rows.items[i].group == group)
            return &flat->rows.items[i];
    return NULL;
}

void flat_free(struct flat *flat)
{
    VEC_FREE(&flat->rows);
}
