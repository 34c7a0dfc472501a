#include "ncprof/model/stacks.h"

#include "ncprof/base/hash.h"

/* An interned stack is cut into runs of this length, counted from its root, and stacks that start
 * alike share those runs. So a tree takes memory in proportion to its nodes, however deep it is,
 * while a stack of ordinary depth is one flat array. */
#define SHARED_RUN 64
/* A stack deeper than this is interned even when it is appended. */
#define DEEPEST_APPENDED 1024
#define NO_CALLERS NO_INDEX
/* Items are widened this many at a time, which compilers do with vector instructions. */
#define LANES 8
#define ITEMS_AHEAD 512
/* A run of ordinary length lies on this many cache lines, or one more. */
#define PREFETCHED_PARTS 3

/* The innermost items of a stack. Its callers have a lower id. */
struct run {
    uint32_t first;
    uint32_t length;
    stack_id callers;
};

/* Items are nearly all of a profile's memory, so they take two bytes until one needs more. */
struct stacks {
    VEC(uint16_t) narrow;
    index_vec wide;
    bool is_wide;
    VEC(struct run) runs; /* by id */
    struct hash_index index;
    size_t deepest;
    char apart[64]; /* keeps the stores of two threads off each other's cache lines */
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
    VEC_FREE(&stacks->narrow);
    VEC_FREE(&stacks->wide);
    VEC_FREE(&stacks->runs);
    hash_index_free(&stacks->index);
    free(stacks);
}

static inline void widen_lanes(uint32_t *restrict to, const uint16_t *restrict from)
{
    for (size_t i = 0; i < LANES; i++)
        to[i] = from[i];
}

static inline void widen(uint32_t *to, const uint16_t *from, size_t count)
{
    if (count < LANES) {
        for (size_t i = 0; i < count; i++)
            to[i] = from[i];
        return;
    }
    for (size_t i = 0; i < count - LANES; i += LANES)
        widen_lanes(to + i, from + i);
    widen_lanes(to + count - LANES, from + count - LANES);
}

/* Returns the items' bits together. */
static inline uint64_t narrow_four(uint16_t *to, const uint32_t *from)
{
    uint64_t pairs[2];
    memcpy(pairs, from, sizeof pairs);
    for (size_t i = 0; i < 2; i++)
        memcpy(to + 2 * i, &(uint32_t){(uint32_t)(pairs[i] | pairs[i] >> 16)}, sizeof(uint32_t));
    return pairs[0] | pairs[1];
}

/* False if an item does not fit. */
static inline bool narrow(uint16_t *to, const uint32_t *from, size_t count)
{
    uint64_t bits = 0;
    if (count < 4) {
        for (size_t i = 0; i < count; i++) {
            to[i] = (uint16_t)from[i];
            bits |= from[i];
        }
    } else {
        for (size_t i = 0; i < count - 4; i += 4)
            bits |= narrow_four(to + i, from + i);
        bits |= narrow_four(to + count - 4, from + count - 4);
    }
    return (uint32_t)(bits | bits >> 32) <= UINT16_MAX;
}

__attribute__((noinline)) static void widen_all(struct stacks *stacks)
{
    VEC_RESERVE(&stacks->wide, stacks->narrow.capacity);
    widen(stacks->wide.items, stacks->narrow.items, stacks->narrow.count);
    stacks->wide.count = stacks->narrow.count;
    VEC_FREE(&stacks->narrow);
    stacks->is_wide = true;
}

static stack_id add_run(struct stacks *stacks, struct stack items, stack_id callers)
{
    uint32_t first = (uint32_t)stacks_stored(stacks);
    VEC_PUSH(&stacks->runs, (struct run){first, (uint32_t)items.depth, callers});
    if (!stacks->is_wide) {
        VEC_RESERVE(&stacks->narrow, items.depth);
        if (narrow(stacks->narrow.items + first, items.items, items.depth))
            stacks->narrow.count += items.depth;
        else
            widen_all(stacks);
    }
    if (stacks->is_wide)
        VEC_APPEND(&stacks->wide, items.items, items.depth);
    return (stack_id)stacks->runs.count - 1;
}

/* They are in `buffer` unless they can be read in place. */
static inline const uint32_t *items_of(const struct stacks *stacks, struct run run,
                                       uint32_t *buffer)
{
    if (stacks->is_wide)
        return stacks->wide.items + run.first;
    /* Most readers go on in order. */
    if (run.first + ITEMS_AHEAD < stacks->narrow.count)
        __builtin_prefetch(stacks->narrow.items + run.first + ITEMS_AHEAD);
    widen(buffer, stacks->narrow.items + run.first, run.length);
    return buffer;
}

static bool is_wanted_run(const void *context, stack_id id)
{
    const struct wanted_run *wanted = context;
    struct run run = wanted->stacks->runs.items[id];
    uint32_t buffer[SHARED_RUN];
    return run.length == wanted->items.depth && run.callers == wanted->callers &&
           memcmp(items_of(wanted->stacks, run, buffer), wanted->items.items,
                  run.length * sizeof *buffer) == 0;
}

static struct stack outermost_run(struct stack stack)
{
    size_t length = MIN(stack.depth, SHARED_RUN);
    return (struct stack){stack.items + stack.depth - length, length};
}

static uint64_t hash_run(struct stack items, stack_id callers)
{
    return hash_mix(hash_bytes(items.items, items.depth * sizeof *items.items), callers);
}

/* `hash` is that of the outermost run. */
static stack_id intern_hashed(struct stacks *stacks, struct stack stack, uint64_t hash)
{
    stacks->deepest = MAX(stacks->deepest, stack.depth);
    for (stack_id id = NO_CALLERS;; hash = hash_run(outermost_run(stack), id)) {
        struct wanted_run wanted = {stacks, outermost_run(stack), id};
        id = hash_index_find(&stacks->index, hash, is_wanted_run, &wanted,
                             (stack_id)stacks->runs.count);
        if (id == stacks->runs.count)
            add_run(stacks, wanted.items, wanted.callers);
        stack.depth -= wanted.items.depth;
        if (!stack.depth)
            return id;
    }
}

stack_id stacks_intern(struct stacks *stacks, struct stack stack)
{
    return intern_hashed(stacks, stack, hash_run(outermost_run(stack), NO_CALLERS));
}

/* It must be inlined: gcc drops a call to a function that only prefetches. */
__attribute__((always_inline)) static inline void prefetch_items(const struct stacks *stacks,
                                                                 stack_id id)
{
    struct run run = stacks->runs.items[id];
    size_t size = stacks->is_wide ? sizeof(uint32_t) : sizeof(uint16_t);
    const char *items =
        stacks->is_wide ? (const char *)stacks->wide.items : (const char *)stacks->narrow.items;
    for (size_t part = 0; part <= PREFETCHED_PARTS; part++)
        __builtin_prefetch(items + (run.first + (run.length - 1) * part / PREFETCHED_PARTS) * size);
}

void stacks_prefetch(const struct stacks *stacks, stack_id id)
{
    prefetch_items(stacks, id);
}

/* Finding a stack waits for memory three times over, so the whole batch takes each step at once. */
void stacks_intern_batch(struct stacks *stacks, const struct stack *batch, size_t count,
                         stack_id *ids)
{
    uint64_t hashes[STACK_BATCH];
    for (size_t i = 0; i < count; i++) {
        hashes[i] = hash_run(outermost_run(batch[i]), NO_CALLERS);
        hash_index_prefetch(&stacks->index, hashes[i]);
    }
    for (size_t i = 0; i < count; i++) {
        ids[i] = hash_index_guess(&stacks->index, hashes[i]);
        if (ids[i] != NO_INDEX)
            __builtin_prefetch(&stacks->runs.items[ids[i]]);
    }
    for (size_t i = 0; i < count; i++)
        if (ids[i] != NO_INDEX)
            prefetch_items(stacks, ids[i]);
    for (size_t i = 0; i < count; i++)
        ids[i] = intern_hashed(stacks, batch[i], hashes[i]);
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
        return (struct stack){items_of(stacks, run, buffer), run.length};
    size_t depth = 0;
    for (; id != NO_CALLERS; id = run.callers) {
        run = stacks->runs.items[id];
        const uint32_t *items = items_of(stacks, run, buffer + depth);
        if (items != buffer + depth)
            memcpy(buffer + depth, items, run.length * sizeof *buffer);
        depth += run.length;
    }
    return (struct stack){buffer, depth};
}

struct stack stacks_read_mapped(const struct stacks *stacks, stack_id id, const uint32_t *map,
                                uint32_t *buffer)
{
    uint32_t *to = buffer;
    for (struct run run; id != NO_CALLERS; id = run.callers, to += run.length) {
        run = stacks->runs.items[id];
        if (stacks->is_wide)
            for (size_t i = 0; i < run.length; i++)
                to[i] = map[stacks->wide.items[run.first + i]];
        else
            for (size_t i = 0; i < run.length; i++)
                to[i] = map[stacks->narrow.items[run.first + i]];
    }
    return (struct stack){buffer, (size_t)(to - buffer)};
}

uint32_t stacks_leaf(const struct stacks *stacks, stack_id id)
{
    uint32_t first = stacks->runs.items[id].first;
    return stacks->is_wide ? stacks->wide.items[first] : stacks->narrow.items[first];
}

size_t stacks_deepest(const struct stacks *stacks)
{
    return stacks->deepest;
}

size_t stacks_stored(const struct stacks *stacks)
{
    return stacks->narrow.count + stacks->wide.count;
}

size_t stacks_depth(const struct stacks *stacks, stack_id id)
{
    size_t depth = 0;
    for (; id != NO_CALLERS; id = stacks->runs.items[id].callers)
        depth += stacks->runs.items[id].length;
    return depth;
}
