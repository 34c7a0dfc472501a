#include "ncprof/model/stacks.h"

#include "ncprof/base/hash.h"

/* An interned stack is cut into runs of this length, counted from its root, and stacks that start
 * alike share those runs. So a tree takes memory in proportion to its nodes, however deep it is,
 * while a stack of ordinary depth is one flat array. */
#define SHARED_RUN 64
/* A stack deeper than this is interned even when it is appended. */
#define DEEPEST_APPENDED 1024
#define NO_CALLERS NO_INDEX

/* The innermost items of a stack. Its callers have a lower id. */
struct run {
    uint32_t first;
    uint32_t length;
    stack_id callers;
};

struct stacks {
    index_vec items;
    VEC(struct run) runs; /* by id */
    struct hash_index index;
    size_t deepest;
};

struct wanted_run {
    const struct stacks *stacks;
    struct stack items;
    stack_id callers;
};

struct stacks *stacks_new(void)
{
    return allocate(1, sizeof(struct stacks));
}

void stacks_free(struct stacks *stacks)
{
    if (!stacks)
        return;
    VEC_FREE(&stacks->items);
    VEC_FREE(&stacks->runs);
    hash_index_free(&stacks->index);
    free(stacks);
}

static stack_id add_run(struct stacks *stacks, struct stack items, stack_id callers)
{
    VEC_PUSH(&stacks->runs,
             (struct run){(uint32_t)stacks->items.count, (uint32_t)items.depth, callers});
    VEC_APPEND(&stacks->items, items.items, items.depth);
    return (stack_id)stacks->runs.count - 1;
}

static bool is_wanted_run(const void *context, stack_id id)
{
    const struct wanted_run *wanted = context;
    struct run run = wanted->stacks->runs.items[id];
    return run.length == wanted->items.depth && run.callers == wanted->callers &&
           memcmp(wanted->stacks->items.items + run.first, wanted->items.items,
                  run.length * sizeof(uint32_t)) == 0;
}

stack_id stacks_intern(struct stacks *stacks, struct stack stack)
{
    stack_id id = NO_CALLERS;
    stacks->deepest = MAX(stacks->deepest, stack.depth);
    while (stack.depth) {
        size_t length = MIN(stack.depth, SHARED_RUN);
        stack.depth -= length;
        struct wanted_run wanted = {stacks, {stack.items + stack.depth, length}, id};
        uint64_t hash = hash_mix(hash_bytes(wanted.items.items, length * sizeof(uint32_t)), id);
        id = hash_index_find(&stacks->index, hash, is_wanted_run, &wanted,
                             (stack_id)stacks->runs.count);
        if (id == stacks->runs.count)
            add_run(stacks, wanted.items, wanted.callers);
    }
    return id;
}

stack_id stacks_append(struct stacks *stacks, struct stack stack)
{
    if (stack.depth > DEEPEST_APPENDED)
        return stacks_intern(stacks, stack);
    stacks->deepest = MAX(stacks->deepest, stack.depth);
    return add_run(stacks, stack, NO_CALLERS);
}

static stack_id drop_innermost(struct stacks *stacks, stack_id id, size_t count)
{
    for (; id != NO_CALLERS && count >= stacks->runs.items[id].length;
         id = stacks->runs.items[id].callers)
        count -= stacks->runs.items[id].length;
    if (!count)
        return id;
    struct run run = stacks->runs.items[id];
    VEC_PUSH(&stacks->runs,
             (struct run){run.first + (uint32_t)count, run.length - (uint32_t)count, run.callers});
    return (stack_id)stacks->runs.count - 1;
}

stack_id stacks_cut(struct stacks *stacks, stack_id id, size_t count, uint32_t leaf)
{
    id = drop_innermost(stacks, id, count);
    if (stacks_leaf(stacks, id) == leaf)
        return id;
    return add_run(stacks, (struct stack){&leaf, 1}, drop_innermost(stacks, id, 1));
}

struct stack stacks_read(const struct stacks *stacks, stack_id id, uint32_t *buffer)
{
    struct run run = stacks->runs.items[id];
    if (run.callers == NO_CALLERS)
        return (struct stack){stacks->items.items + run.first, run.length};
    size_t depth = 0;
    for (; id != NO_CALLERS; id = run.callers) {
        run = stacks->runs.items[id];
        memcpy(buffer + depth, stacks->items.items + run.first, run.length * sizeof *buffer);
        depth += run.length;
    }
    return (struct stack){buffer, depth};
}

uint32_t stacks_leaf(const struct stacks *stacks, stack_id id)
{
    return stacks->items.items[stacks->runs.items[id].first];
}

size_t stacks_deepest(const struct stacks *stacks)
{
    return stacks->deepest;
}

size_t stacks_stored(const struct stacks *stacks)
{
    return stacks->items.count;
}

size_t stacks_depth(const struct stacks *stacks, stack_id id)
{
    size_t depth = 0;
    for (; id != NO_CALLERS; id = stacks->runs.items[id].callers)
        depth += stacks->runs.items[id].length;
    return depth;
}
