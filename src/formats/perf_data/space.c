/* A space is a treap of the addresses at which the mapping changes. A forked process shares its
 * parent's nodes, and each copies those on the path to a change, so neither many forks nor the many
 * mappings of a JIT take quadratic time. */
#include "space.h"

struct boundary {
    uint64_t address;
    struct boundary *below;
    struct boundary *above;
    uint32_t mapping; /* from here to the next boundary */
    uint32_t owner;
};

struct halves {
    struct boundary *below;
    struct boundary *above;
};

struct space_edit {
    struct space_pool *pool;
    uint32_t owner;
};

static uint64_t priority(const struct boundary *node)
{
    return hash_words(node->address, 0);
}

static struct boundary *new_node(struct space_edit edit, struct boundary content)
{
    struct boundary *node = arena_allocate(&edit.pool->arena, sizeof *node);
    edit.pool->nodes++;
    *node = content;
    node->owner = edit.owner;
    return node;
}

static struct boundary *writable(struct space_edit edit, struct boundary *node)
{
    return node->owner == edit.owner ? node : new_node(edit, *node);
}

/* A boundary at the address itself is dropped. */
static struct halves split(struct space_edit edit, struct boundary *node, uint64_t address)
{
    struct halves halves;
    struct boundary **below = &halves.below, **above = &halves.above;
    while (node && node->address != address) {
        node = writable(edit, node);
        if (node->address < address) {
            *below = node;
            below = &node->above;
            node = node->above;
        } else {
            *above = node;
            above = &node->below;
            node = node->below;
        }
    }
    *below = node ? node->below : NULL;
    *above = node ? node->above : NULL;
    return halves;
}

static struct boundary *join(struct space_edit edit, struct boundary *below, struct boundary *above)
{
    struct boundary *root, **link = &root;
    while (below && above) {
        if (priority(below) > priority(above)) {
            *link = below = writable(edit, below);
            link = &below->above;
            below = below->above;
        } else {
            *link = above = writable(edit, above);
            link = &above->below;
            above = above->below;
        }
    }
    *link = below ? below : above;
    return root;
}

void space_map(struct space_pool *pool, struct address_space *space, uint64_t start, uint64_t limit,
               uint32_t mapping)
{
    if (start >= limit)
        return;
    space->version = ++pool->serial;
    if (!space->owner)
        space->owner = space->version;
    struct space_edit edit = {pool, space->owner};
    struct boundary first = {.address = start, .mapping = mapping};
    struct boundary last = {.address = limit, .mapping = space_find(space, limit)};
    struct halves halves = split(edit, space->root, start);
    halves.above = split(edit, halves.above, limit).above;
    space->root = join(edit, join(edit, halves.below, new_node(edit, first)),
                       join(edit, new_node(edit, last), halves.above));
}

uint32_t space_find(const struct address_space *space, uint64_t address)
{
    uint32_t mapping = NO_INDEX;
    for (const struct boundary *node = space->root; node;) {
        if (node->address <= address) {
            mapping = node->mapping;
            node = node->above;
        } else {
            node = node->below;
        }
    }
    return mapping;
}

struct address_space space_fork(struct address_space *space)
{
    space->owner = 0;
    return *space;
}
