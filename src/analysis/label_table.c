#include "ncprof/analysis/label_table.h"

#include <math.h>

#include "ncprof/base/sort.h"

static void mark_batch(void *context, const struct batch *batch)
{
    bool *kept = context;
    const struct view *view = batch->view;
    for (size_t sample = batch->begin; sample < batch->end; sample++)
        kept[sample] = view->spec.steps.count ? view_stack(view, sample, batch->buffer).depth > 0
                                              : view->values[sample] != 0;
}

/* By size and then, keeping that order, by key. */
static void sort_rows(struct label_table *table, const struct view *view)
{
    struct label_row *rows = table->rows.items;
    struct ranked *ranks = reallocate(NULL, table->rows.count, sizeof *ranks);
    for (uint32_t i = 0; i < table->rows.count; i++)
        ranks[i] = (struct ranked){fabs((double)view_amount(view, rows[i].weight)), i};
    sort_ranked(ranks, table->rows.count);
    for (size_t i = 0; i < table->rows.count; i++)
        ranks[i].size = fabs((double)view_amount(view, rows[ranks[i].index].busy));
    if (metric_counts_waiting(view->metric))
        sort_ranked(ranks, table->rows.count);
    for (size_t i = 0; i < table->rows.count; i++)
        ranks[i].size = UINT32_MAX - rows[ranks[i].index].key_rank;
    sort_ranked(ranks, table->rows.count);
    reorder(rows, sizeof *rows, ranks, table->rows.count);
    free(ranks);
}

/* Sums into a row for each label set. */
static struct label_row *sum_sets(const struct view *view, const bool *kept)
{
    const struct profile *profile = view->profile;
    struct label_row *sets = allocate(profile->label_sets.count, sizeof *sets);
    for (size_t sample = 0; sample < view->samples->list.count; sample++) {
        const struct sample *seen = view_sample(view, sample);
        if (!kept[sample])
            continue;
        weight_add_sample(&sets[seen->label_set].weight, view, sample);
        if (seen->state == STATE_RUNNING)
            weight_add_sample(&sets[seen->label_set].busy, view, sample);
        if (seen->state == STATE_UNKNOWN)
            weight_add_sample(&sets[seen->label_set].unknown, view, sample);
    }
    return sets;
}

static void sum_values(struct label_table *table, const struct profile *profile,
                       const struct label_row *sets)
{
    struct label_numbers numbers = {.profile = profile};
    struct id_map ranks = {0};
    index_vec last_set = {0}; /* by row, since a set may hold a label twice */
    id_map_add(&ranks, profile_find_key(profile, SLICE(LABEL_THREAD)), 0);
    for (uint32_t i = 1; i < profile->label_sets.count; i++) {
        struct label_set set = profile->label_sets.items[i];
        bool counts = !weight_is_zero(sets[i].weight) || !weight_is_zero(sets[i].busy);
        for (uint32_t label = set.first; counts && label < set.first + set.count; label++) {
            string_id key = profile->labels.items[label].key;
            uint32_t row = label_number(&numbers, label);
            if (row == table->rows.count)
                VEC_PUSH(&table->rows, (struct label_row){.label = label,
                                                          .key_rank = id_map_add(
                                                              &ranks, key, (uint32_t)ranks.count)});
            VEC_PAD(&last_set, (size_t)row + 1);
            if (last_set.items[row] == i)
                continue;
            last_set.items[row] = i;
            weight_add(&table->rows.items[row].weight, sets[i].weight);
            weight_add(&table->rows.items[row].busy, sets[i].busy);
            weight_add(&table->rows.items[row].unknown, sets[i].unknown);
        }
    }
    label_numbers_free(&numbers);
    id_map_free(&ranks);
    VEC_FREE(&last_set);
}

bool label_table_build(struct label_table *table, const struct view *view)
{
    *table = (struct label_table){0};
    VEC_RESERVE(&table->rows, 1);
    bool *kept = allocate(view->samples->list.count, sizeof *kept);
    bool done = view_pass(view, mark_batch, kept);
    struct label_row *sets = sum_sets(view, kept);
    sum_values(table, view->profile, sets);
    sort_rows(table, view);
    free(sets);
    free(kept);
    return done;
}

void label_table_free(struct label_table *table)
{
    VEC_FREE(&table->rows);
}
