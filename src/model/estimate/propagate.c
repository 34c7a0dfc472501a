#include "ncprof/model/estimate/propagate.h"

#include "ncprof/base/number.h"
#include "ncprof/model/estimate/cycles.h"

void graph_count_calls(struct builder *builder, uint32_t callee, uint32_t arc, int64_t calls)
{
    struct graph *graph = builder->graph;
    if (builder->error->failed)
        return;
    struct graph_node *node = &graph->nodes.items[callee];
    builder_add_calls(builder, arc == NO_INDEX ? &node->recursive_calls : &node->calls, calls);
    if (arc != NO_INDEX)
        builder_add_calls(builder, &graph->arcs.items[arc].calls, calls);
}

struct propagation {
    struct builder *builder;
    const struct graph *graph;
    struct cycles cycles;
    struct graph_values *values;
    amount *children; /* by node: what its callees have passed up, not yet rounded */
};

static amount known_calls(int64_t calls)
{
    return calls > 0 ? (amount)calls : 0;
}

static amount calls_from_outside(const struct propagation *propagation, uint32_t node)
{
    amount calls = 0;
    for (EACH_IN_LIST(index, propagation->cycles.arcs_in, node)) {
        const struct arc *arc = &propagation->graph->arcs.items[*index];
        if (!cycles_hold(&propagation->cycles, arc))
            calls += known_calls(arc->calls);
    }
    return calls;
}

static void store(struct propagation *propagation, int64_t *place, amount value)
{
    if (!round_to_integer(value, place))
        error_record(propagation->builder->error, "a function's total does not fit in 64 bits");
}

static void pass_to_callers(struct propagation *propagation, uint32_t node, amount per_call)
{
    for (EACH_IN_LIST(index, propagation->cycles.arcs_in, node)) {
        const struct arc *arc = &propagation->graph->arcs.items[*index];
        amount share =
            cycles_hold(&propagation->cycles, arc) ? 0 : per_call * known_calls(arc->calls);
        propagation->children[arc->caller] += share;
        store(propagation, &propagation->values->arcs.items[*index], share);
    }
}

static void propagate_cycle(struct propagation *propagation, uint32_t cycle)
{
    struct graph_values *values = propagation->values;
    amount total = 0;
    amount calls = 0;
    for (EACH_IN_LIST(node, propagation->cycles.members, cycle)) {
        amount own = (amount)values->self.items[*node] + propagation->children[*node];
        store(propagation, &values->total.items[*node], own);
        total += own;
        calls += calls_from_outside(propagation, *node);
    }
    for (EACH_IN_LIST(node, propagation->cycles.members, cycle))
        pass_to_callers(propagation, *node, calls > 0 ? total / calls : 0);
}

void graph_propagate(struct builder *builder, size_t first)
{
    const struct graph *graph = builder->graph;
    struct propagation propagation = {.builder = builder, .graph = graph};
    cycles_find(&propagation.cycles, graph);
    for (size_t metric = first; metric < graph->values.count && !builder->error->failed; metric++) {
        propagation.values = &graph->values.items[metric];
        propagation.children = allocate(graph->nodes.count + 1, sizeof *propagation.children);
        for (uint32_t cycle = 0; cycle < propagation.cycles.count; cycle++)
            propagate_cycle(&propagation, cycle);
        free(propagation.children);
    }
    cycles_free(&propagation.cycles);
}
