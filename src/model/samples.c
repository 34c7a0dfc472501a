#include "ncprof/model/samples.h"

#include "ncprof/model/profile.h"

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

uint32_t samples_find(struct sample_table *table, struct sample sample)
{
    uint32_t tags = (sample.label_set * SIDE_COUNT + sample.side) * STATE_COUNT + sample.state;
    uint32_t index =
        id_map_add(&table->index, id_pair(sample.stack, tags), (uint32_t)table->list.count);
    return index == table->list.count ? samples_append(table, sample) : index;
}

void samples_free(struct sample_table *table)
{
    for (size_t metric = 0; metric < table->values.count; metric++)
        VEC_FREE(&table->values.items[metric]);
    VEC_FREE(&table->values);
    VEC_FREE(&table->list);
    stacks_free(table->stacks);
    id_map_free(&table->index);
    *table = (struct sample_table){0};
}
