/* Stacks, each known by an id. How they are stored is private to stacks.c. Any number of threads
 * may read while none adds. */
#ifndef NCPROF_MODEL_STACKS_H
#define NCPROF_MODEL_STACKS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define STACK_BATCH 16

typedef uint32_t stack_id;

/* Locations, frames or groups, leaf first. */
struct stack {
    const uint32_t *items;
    size_t depth;
};

/* Most items are not marked, so these two test four at a time. */
static inline bool any_of_four_marked(const uint32_t *items, const bool *marks)
{
    return (marks[items[0]] + marks[items[1]] + marks[items[2]] + marks[items[3]]) > 0;
}

/* The place of the first marked item from `at` on; the stack's depth if there is none. */
static inline size_t stack_find_marked(struct stack stack, size_t at, const bool *marks)
{
    while (at + 4 <= stack.depth && !any_of_four_marked(stack.items + at, marks))
        at += 4;
    while (at < stack.depth && !marks[stack.items[at]])
        at++;
    return at;
}

/* The count of items up to the last marked one, and with it; 0 if there is none. */
static inline size_t stack_up_to_last_marked(struct stack stack, const bool *marks)
{
    size_t count = stack.depth;
    while (count >= 4 && !any_of_four_marked(stack.items + count - 4, marks))
        count -= 4;
    while (count && !marks[stack.items[count - 1]])
        count--;
    return count;
}

struct stacks;

struct stacks *stacks_new(void);
/* `stacks` may be NULL. */
void stacks_free(struct stacks *stacks);

/* Both copy the stack, which must not be empty. Interning gives equal stacks one id; appending is
 * quicker, for stacks that are known to differ. */
stack_id stacks_intern(struct stacks *stacks, struct stack stack);
stack_id stacks_append(struct stacks *stacks, struct stack stack);
/* As interning each in turn, but quicker in a large store. `count` is at most STACK_BATCH. */
void stacks_intern_batch(struct stacks *stacks, const struct stack *batch, size_t count,
                         stack_id *ids);
/* A stack without its `count` innermost items, which must leave some, and then with `leaf` in place
 * of the innermost that is left. */
stack_id stacks_cut(struct stacks *stacks, stack_id id, size_t count, uint32_t leaf);

/* `buffer` has room for stacks_deepest items. The result is valid until that is used again, or a
 * stack is added. */
struct stack stacks_read(const struct stacks *stacks, stack_id id, uint32_t *buffer);
/* The same with map[item] for each item, and always in `buffer`. */
struct stack stacks_read_mapped(const struct stacks *stacks, stack_id id, const uint32_t *map,
                                uint32_t *buffer);
/* Says that the stack will soon be read, for a reader that does not go in order. */
void stacks_prefetch(const struct stacks *stacks, stack_id id);
uint32_t stacks_leaf(const struct stacks *stacks, stack_id id);
size_t stacks_depth(const struct stacks *stacks, stack_id id);
size_t stacks_deepest(const struct stacks *stacks);
/* How many items are in memory: fewer than the stacks hold, where they share. */
size_t stacks_stored(const struct stacks *stacks);

#endif
