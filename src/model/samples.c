#include "ncprof/model/samples.h"

#include "ncprof/model/profile.h"

/* The index grows by this many, to spare a call for each new stack. */
#define STACKS_AHEAD 256

void samples_start(struct sample_table *table, size_t metrics)
{
    *table = (struct sample_table){.stacks = stacks_new()};
    stacks_intern(table->stacks, (struct stack){&(uint32_t){NO_STACK}, 1});
    VEC_PAD(&table->values, metrics);
}

uint32_t samples_append(struct sample_table *table, struct sample sample)
{
    VEC_PUSH(&table->list, sample);
    for (size_t metric = 0; metric < table->values.count; metric++)
        VEC_PUSH(&table->values.items[metric], 0);
    return (uint32_t)table->list.count - 1;
}

static uint32_t tags_of(struct sample sample)
{
    return (sample.label_set * SIDE_COUNT + sample.side) * STATE_COUNT + sample.state;
}

uint32_t samples_find(struct sample_table *table, struct sample sample)
{
    uint32_t fresh = (uint32_t)table->list.count;
    if (sample.stack >= table->first_of_stack.count)
        VEC_PAD(&table->first_of_stack, (size_t)sample.stack + STACKS_AHEAD);
    uint32_t *first = &table->first_of_stack.items[sample.stack];
    if (!*first)
        *first = fresh + 1;
    uint32_t index = *first - 1;
    if (index != fresh && tags_of(table->list.items[index]) != tags_of(sample))
        index = id_map_add(&table->others, id_pair(sample.stack, tags_of(sample)), fresh);
    return index == fresh ? samples_append(table, sample) : index;
}

void samples_drop_index(struct sample_table *table)
{
    VEC_FREE(&table->first_of_stack);
    id_map_free(&table->others);
}

void samples_free(struct sample_table *table)
{
    for (size_t metric = 0; metric < table->values.count; metric++)
        VEC_FREE(&table->values.items[metric]);
    VEC_FREE(&table->values);
    VEC_FREE(&table->list);
    stacks_free(table->stacks);
    samples_drop_index(table);
    *table = (struct sample_table){0};
}
