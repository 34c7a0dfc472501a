#include "ncprof/analysis/flat.h"

#include <math.h>

#include "ncprof/analysis/growth.h"
#include "ncprof/base/parallel.h"

/* Kept small, since the pass jumps about among these. */
struct tally {
    int64_t total;
    uint32_t last_sample; /* plus one */
} __attribute__((packed));

/* For each worker and side, by group. */
struct tallies {
    struct tally *of[MAX_WORKERS][SIDE_COUNT];
    int64_t *selves[MAX_WORKERS][SIDE_COUNT];
};

/* Adds each sample once to every group on its stack, however often it recurs. */
static void tally_batch(void *context, const struct batch *batch)
{
    const struct view *view = batch->view;
    struct tally **sides = ((struct tallies *)context)->of[batch->worker];
    int64_t **selves = ((struct tallies *)context)->selves[batch->worker];
    for (size_t sample = batch->begin; sample < batch->end; sample++) {
        struct stack stack = view->values[sample] || view->has_file_roots
                                 ? view_stack(view, sample, batch->buffer)
                                 : (struct stack){0};
        if (!stack.depth)
            continue;
        enum side side = view_sample(view, sample)->side;
        if (!sides[side]) {
            sides[side] = allocate(view->groups.list.count, sizeof **sides);
            selves[side] = allocate(view->groups.list.count, sizeof **selves);
        }
        struct tally *tallies = sides[side];
        int64_t value = view->values[sample];
        uint32_t stamp = (uint32_t)sample + 1;
        selves[side][stack.items[0]] += value;
        uint32_t root = stack.items[stack.depth - 1];
        if (view->has_file_roots && group_is_label(&view->groups, root))
            tallies[root].total += view_own_value(view, sample) - value;
        for (size_t i = 0; i < stack.depth; i++) {
            struct tally *tally = &tallies[stack.items[i]];
            tally->total += value & -(int64_t)(tally->last_sample != stamp);
            tally->last_sample = stamp;
        }
    }
}

static bool count_samples(struct row *rows, const struct view *view)
{
    struct tallies tallies = {0};
    bool done = view_pass(view, tally_batch, &tallies);
    for (size_t worker = 0; worker < MAX_WORKERS; worker++) {
        for (size_t side = 0; side < SIDE_COUNT; side++) {
            struct tally *part = tallies.of[worker][side];
            for (size_t group = 0; part && group < view->groups.list.count; group++) {
                rows[group].self.side[side] += tallies.selves[worker][side][group];
                rows[group].total.side[side] += part[group].total;
            }
            free(part);
            free(tallies.selves[worker][side]);
        }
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
        above += fabs(view_amount(view, rows[i].self));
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
