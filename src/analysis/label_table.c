#include "ncprof/analysis/label_table.h"

#include "ncprof/base/number.h"
#include "ncprof/base/sort.h"

void state_sums_add(struct state_sums *sum, const struct state_sums *part)
{
    for (int state = 0; state < STATE_COUNT; state++)
        sum->of[state] += part->of[state];
}

double state_share(const struct state_sums *sums, enum state part)
{
    double all = 0;
    for (int state = 0; state < STATE_COUNT; state++)
        all += (double)sums->of[state];
    return all > 0 ? (double)sums->of[part] / all : part == STATE_UNKNOWN;
}

double busy_share(const struct state_sums *sums)
{
    return state_share(sums, STATE_UNKNOWN) < 0.5 ? state_share(sums, STATE_RUNNING) : -1;
}

static struct state_sums *states_by_label_set(const struct view *view)
{
    struct state_sums *sums = allocate(view->profile->label_sets.count, sizeof *sums);
    for (size_t i = 0; metric_counts_waiting(view->metric) && i < view->samples->list.count; i++)
        sums[view_sample(view, i)->label_set].of[view_sample(view, i)->state] +=
            (int64_t)magnitude(view->values[i]);
    return sums;
}

static void mark_batch(void *context, const struct batch *batch)
{
    bool *kept = context;
    const struct view *view = batch->view;
    for (size_t sample = batch->begin; sample < batch->end; sample++)
        kept[sample] = view->spec.steps.count ? view_stack(view, sample, batch->buffer).depth > 0
                                              : view->own_values[sample] != 0;
}

bool mark_kept_samples(const struct view *view, bool *kept)
{
    return view_pass(view, mark_batch, kept);
}

/* By size and then, keeping that order, by key. */
static void sort_rows(struct label_table *table, const struct view *view)
{
    struct label_row *rows = table->rows.items;
    struct ranked *ranks = reallocate(NULL, table->rows.count, sizeof *ranks);
    for (uint32_t i = 0; i < table->rows.count; i++)
        ranks[i] = (struct ranked){view_size(view, rows[i].weight), i};
    sort_ranked(ranks, table->rows.count);
    for (size_t i = 0; i < table->rows.count; i++)
        ranks[i].size = view_size(view, rows[ranks[i].index].busy);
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
        sets[seen->label_set].own.side[seen->side] += view_own_value(view, sample);
    }
    return sets;
}

/* A set may hold a key twice, and is counted once. */
static void add_to_key(struct label_table *table, index_vec *last_set, uint32_t key_rank,
                       uint32_t set, struct weight weight)
{
    VEC_PAD(&table->with_key, (size_t)key_rank + 1);
    VEC_PAD(last_set, (size_t)key_rank + 1);
    if (last_set->items[key_rank] != set)
        weight_add(&table->with_key.items[key_rank], weight);
    last_set->items[key_rank] = set;
}

static void sum_values(struct label_table *table, const struct view *view,
                       const struct label_row *sets)
{
    const struct profile *profile = view->profile;
    struct state_sums *states = states_by_label_set(view);
    struct label_numbers numbers = {.profile = profile};
    struct id_map ranks = {0};
    index_vec last_set = {0}; /* by row, since a set may hold a label twice */
    index_vec last_set_of_key = {0};
    id_map_add(&ranks, profile_find_key(profile, SLICE(LABEL_THREAD)), 0);
    for (uint32_t i = 1; i < profile->label_sets.count; i++) {
        struct label_set set = profile->label_sets.items[i];
        bool counts = !weight_is_zero(sets[i].own) || !weight_is_zero(sets[i].busy) ||
                      metric_counts_waiting(view->metric);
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
            add_to_key(table, &last_set_of_key, table->rows.items[row].key_rank, i, sets[i].weight);
            bool is_file = set.file && label + 1 == set.first + set.count;
            weight_add(&table->rows.items[row].weight, is_file ? sets[i].own : sets[i].weight);
            weight_add(&table->rows.items[row].busy, sets[i].busy);
            state_sums_add(&table->rows.items[row].states, &states[i]);
        }
    }
    size_t kept = 0;
    for (size_t row = 0; row < table->rows.count; row++)
        if (!weight_is_zero(table->rows.items[row].weight) ||
            !weight_is_zero(table->rows.items[row].busy))
            table->rows.items[kept++] = table->rows.items[row];
    table->rows.count = kept;
    free(states);
    label_numbers_free(&numbers);
    id_map_free(&ranks);
    VEC_FREE(&last_set);
    VEC_FREE(&last_set_of_key);
}

bool label_table_build(struct label_table *table, const struct view *view)
{
    *table = (struct label_table){0};
    VEC_RESERVE(&table->rows, 1);
    bool *kept = allocate(view->samples->list.count, sizeof *kept);
    bool done = mark_kept_samples(view, kept);
    struct label_row *sets = sum_sets(view, kept);
    sum_values(table, view, sets);
    for (size_t i = 0; i < view->profile->label_sets.count; i++)
        weight_add(&table->all, sets[i].weight);
    sort_rows(table, view);
    free(sets);
    free(kept);
    return done;
}

struct weight label_table_remainder(const struct label_table *table, uint32_t key_rank)
{
    struct weight rest = table->all;
    for (int side = 0; side < SIDE_COUNT; side++)
        rest.side[side] -= table->with_key.items[key_rank].side[side];
    return rest;
}

void label_table_free(struct label_table *table)
{
    VEC_FREE(&table->with_key);
    VEC_FREE(&table->rows);
}

struct state_sums *states_by_label_group(const struct view *view)
{
    struct state_sums *sets = states_by_label_set(view);
    struct state_sums *groups = allocate(view->groups.list.count, sizeof *groups);
    for (size_t i = 0; i < view->filters.count; i++) {
        const struct filter *filter = &view->filters.items[i];
        for (size_t set = 0; filter->kind == STEP_TAGROOT && set < view->profile->label_sets.count;
             set++)
            state_sums_add(&groups[view->groups.of_frame.items[filter->numbers[set]]], &sets[set]);
    }
    free(sets);
    return groups;
}
