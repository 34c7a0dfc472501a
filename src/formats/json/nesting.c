#include "ncprof/formats/json/nesting.h"

#include "ncprof/base/limits.h"

struct nesting_node {
    uint32_t first_child; /* 0 if it has none */
    uint32_t sample;      /* NO_INDEX until it is needed */
    stack_id stack;       /* NO_STACK until the end */
};

struct nesting nesting_start(struct builder *builder, struct sample like)
{
    return (struct nesting){.builder = builder, .like = like, .open = NO_INDEX};
}

/* Most nodes have one child, which is found without a table. A new child is `fresh`. */
static uint32_t find_child(struct nesting *nesting, uint32_t location, uint32_t fresh)
{
    if (nesting->open != NO_INDEX) {
        struct nesting_node *parent = &nesting->nodes.items[nesting->open];
        if (!parent->first_child)
            parent->first_child = fresh;
        if (parent->first_child == fresh ||
            nesting->tree.calls.items[parent->first_child].location == location)
            return parent->first_child;
    }
    return id_map_add(&nesting->later_children, id_pair(nesting->open, location), fresh);
}

void nesting_open(struct nesting *nesting, uint32_t location)
{
    uint32_t parent = nesting->open, fresh = (uint32_t)nesting->nodes.count;
    nesting->open = find_child(nesting, location, fresh);
    if (nesting->open != fresh)
        return;
    call_tree_add(&nesting->tree, parent, location);
    VEC_PUSH(&nesting->nodes, (struct nesting_node){.sample = NO_INDEX});
    builder_within(nesting->builder, fresh, LIMIT_SAMPLES, "nodes in a call tree");
}

void nesting_close(struct nesting *nesting)
{
    nesting->open = nesting->tree.calls.items[nesting->open].parent;
}

uint32_t nesting_sample(struct nesting *nesting)
{
    struct nesting_node *node = &nesting->nodes.items[nesting->open];
    if (node->sample == NO_INDEX)
        node->sample = builder_append_sample(nesting->builder, nesting->like);
    return node->sample;
}

void nesting_advance(struct nesting *nesting, uint32_t metric, int64_t until)
{
    struct event event = {.start = nesting->now, .metric = metric};
    nesting->now = until;
    if (nesting->open == NO_INDEX || until <= event.start)
        return;
    if (__builtin_sub_overflow(until, event.start, &event.length))
        error_record(nesting->builder->error, "the time between two events overflows 64 bits");
    event.weight = event.length;
    event.sample = nesting_sample(nesting);
    builder_add_event(nesting->builder, &event);
}

/* Children come after their parents. So from the last node back, only the stacks of leaves take
 * memory, and each of the others is the outer part of a child's. */
static void add_stacks(struct nesting *nesting)
{
    struct builder *builder = nesting->builder;
    const struct call *calls = nesting->tree.calls.items;
    struct nesting_node *nodes = nesting->nodes.items;
    for (uint32_t i = (uint32_t)nesting->nodes.count; i-- > 0 && !builder->error->failed;) {
        uint32_t child = nodes[i].first_child;
        struct sample sample = nesting->like;
        if (child && calls[i].location != NO_INDEX && calls[child].location != NO_INDEX)
            sample.stack = builder_stack_of_caller(builder, nodes[child].stack, calls[i].location);
        else
            sample.stack = call_tree_stack(&nesting->tree, builder, i);
        nodes[i].stack = sample.stack;
        if (nodes[i].sample != NO_INDEX)
            builder_revise_sample(builder, nodes[i].sample, sample);
    }
}

void nesting_finish(struct nesting *nesting)
{
    id_map_free(&nesting->later_children);
    add_stacks(nesting);
    call_tree_free(&nesting->tree);
    VEC_FREE(&nesting->nodes);
}
