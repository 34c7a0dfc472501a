#include "ncprof/formats/json/nesting.h"

#include "ncprof/base/limits.h"

struct nesting nesting_start(struct builder *builder, struct sample like)
{
    return (struct nesting){.builder = builder, .like = like, .open = NO_INDEX};
}

void nesting_open(struct nesting *nesting, uint32_t location)
{
    uint32_t parent = nesting->open, fresh = (uint32_t)nesting->tree.calls.count;
    nesting->open = id_map_add(&nesting->node_of, id_pair(parent, location), fresh);
    if (nesting->open != fresh)
        return;
    call_tree_add(&nesting->tree, parent, location);
    VEC_PUSH(&nesting->samples, NO_INDEX);
    builder_within(nesting->builder, fresh, LIMIT_SAMPLES, "nodes in a call tree");
}

void nesting_close(struct nesting *nesting)
{
    nesting->open = nesting->tree.calls.items[nesting->open].parent;
}

uint32_t nesting_sample(struct nesting *nesting)
{
    uint32_t *known = &nesting->samples.items[nesting->open];
    if (*known == NO_INDEX) {
        struct sample sample = nesting->like;
        sample.stack = call_tree_stack(&nesting->tree, nesting->builder, nesting->open);
        *known = builder_append_sample(nesting->builder, sample);
    }
    return *known;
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

void nesting_free(struct nesting *nesting)
{
    call_tree_free(&nesting->tree);
    id_map_free(&nesting->node_of);
    VEC_FREE(&nesting->samples);
}
