/* A caller is recorded by its return address, which may belong to the next line or even the next
 * function. The byte before it is in the call. */
#include "ncprof/model/draft.h"
#include "resolution.h"

static bool *find_callers(const struct profile *profile)
{
    const struct sample_table *samples = &profile->samples;
    bool *calls = allocate(profile->locations.count, sizeof *calls);
    uint32_t *buffer = reallocate(NULL, stacks_deepest(samples->stacks), sizeof *buffer);
    for (size_t i = 0; i < samples->list.count; i++) {
        struct stack stack = stacks_read(samples->stacks, samples->list.items[i].stack, buffer);
        for (size_t depth = 1; depth < stack.depth; depth++)
            calls[stack.items[depth]] = true;
    }
    free(buffer);
    return calls;
}

static uint32_t copy_location(struct builder *builder, uint32_t index)
{
    const struct profile *profile = draft_profile(builder);
    struct location location = profile->locations.items[index];
    VEC(struct frame) frames = {0};
    VEC_APPEND(&frames, profile->frames.items + location.first_frame, location.frame_count);
    uint32_t copy = builder_append_location(builder, location.module, location.address,
                                            frames.items, frames.count);
    VEC_FREE(&frames);
    return copy;
}

void move_callers_back(struct builder *builder, const bool *modules)
{
    struct profile *profile = draft_profile(builder);
    struct sample_table *samples = &profile->samples;
    size_t count = profile->locations.count;
    bool *moves = find_callers(profile);
    for (size_t i = 0; i < count; i++)
        moves[i] &=
            modules[profile->locations.items[i].module] && profile->locations.items[i].address;

    /* A thread may also have been sampled at a return address. That leaf stays where it is. */
    uint32_t *leaves = allocate(count, sizeof *leaves);
    for (size_t i = 0; i < samples->list.count; i++) {
        stack_id *stack = &samples->list.items[i].stack;
        uint32_t leaf = stacks_leaf(samples->stacks, *stack);
        if (moves[leaf] && !leaves[leaf])
            leaves[leaf] = copy_location(builder, leaf);
        if (moves[leaf])
            *stack = stacks_cut(samples->stacks, *stack, 0, leaves[leaf]);
    }
    for (size_t i = 0; i < count; i++) {
        struct location *location = &profile->locations.items[i];
        if (moves[i])
            location->address--;
        if (moves[i] && location->symbol_offset)
            location->symbol_offset--;
    }
    free(leaves);
    free(moves);
}
