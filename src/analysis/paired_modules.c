#include "paired_modules.h"

#define BOTH_SIDES ((1U << SIDE_COUNT) - 1)

/* A bit for each side that has the location. */
static uint8_t *sides_of_locations(const struct profile *profile, struct progress *progress)
{
    const struct sample_table *table = &profile->samples;
    uint8_t *sides = allocate(profile->locations.count, sizeof *sides);
    uint32_t *buffer = allocate(stacks_deepest(table->stacks), sizeof *buffer);
    size_t count = table->list.count;
    for (size_t i = 0; i < count && progress_step(progress, "grouping", i, count); i++) {
        struct sample sample = table->list.items[i];
        struct stack stack = stacks_read(table->stacks, sample.stack, buffer);
        for (size_t at = 0; at < stack.depth; at++)
            sides[stack.items[at]] |= (uint8_t)(1U << sample.side);
    }
    for (size_t i = 0; i < profile->graph.nodes.count; i++) {
        const struct graph_node *node = &profile->graph.nodes.items[i];
        sides[node->location] |= (uint8_t)(1U << node->side);
    }
    free(buffer);
    return sides;
}

bool *find_paired_modules(const struct profile *profile, const uint32_t *name_of_module,
                          struct progress *progress)
{
    uint8_t *of_location = sides_of_locations(profile, progress);
    uint8_t *of_name = allocate(profile->modules.count, sizeof *of_name);
    for (size_t i = 0; i < profile->locations.count; i++)
        of_name[name_of_module[profile->locations.items[i].module]] |= of_location[i];
    bool *paired = allocate(profile->modules.count, sizeof *paired);
    for (uint32_t module = 0; module < profile->modules.count; module++)
        paired[module] = profile_module_name(profile, module).length &&
                         of_name[name_of_module[module]] == BOTH_SIDES;
    free(of_location);
    free(of_name);
    return paired;
}
