#include "costs.h"
#include "ncprof/base/number.h"
#include "ncprof/model/estimate/cycles.h"
#include "ncprof/model/estimate/propagate.h"

struct callgrind_graph {
    const struct costs *costs;
    struct builder *builder;
    uint32_t *node_of;    /* by function */
    uint32_t *arc_of;     /* by call; NO_INDEX if a function calls itself */
    size_t defined_nodes; /* they come first */
    struct cycles cycles;
};

/* Namesakes are told apart by object. Interpreters name none, so there the source file serves.
 * Cachegrind does not either, but lists a function under each file that was inlined in it. */
static string_id home_of(const struct costs *costs, struct function_key key)
{
    return key.object || !costs->calls.count ? key.object : key.file;
}

static uint32_t add_node(struct builder *builder, struct function_key key, string_id home)
{
    struct function function = {.name = key.name, .file = key.file};
    struct frame frame = {.function = builder_function(builder, function)};
    uint32_t module = home ? builder_module(builder, (struct module){.path = home}) : 0;
    return builder_node(builder, builder_location(builder, module, 0, &frame, 1), SIDE_AFTER);
}

/* Some writers do not say where a callee is. It is then the function that is defined by its name.
 */
static void add_nodes(struct callgrind_graph *building)
{
    const struct costs *costs = building->costs;
    struct id_map by_home = {0};
    struct id_map by_name = {0};
    for (int defined = 1; defined >= 0; defined--) {
        building->defined_nodes = building->builder->graph->nodes.count;
        for (size_t i = 0; i < costs->defined.count; i++) {
            if (costs->defined.items[i] != defined)
                continue;
            struct function_key key;
            memcpy(&key, costs->functions.keys.items[i].start, sizeof key);
            string_id home = home_of(costs, key);
            uint32_t node = id_map_get(&by_home, id_pair(key.name, home));
            if (node == NO_INDEX && !defined)
                node = id_map_get(&by_name, key.name);
            if (node == NO_INDEX)
                node = add_node(building->builder, key, home);
            building->node_of[i] = id_map_add(&by_home, id_pair(key.name, home), node);
            id_map_add(&by_name, key.name, node);
        }
    }
    id_map_free(&by_home);
    id_map_free(&by_name);
}

static void add_arcs(struct callgrind_graph *building)
{
    struct builder *builder = building->builder;
    for (size_t i = 0; i < building->costs->calls.count && !builder->error->failed; i++) {
        const struct callgrind_call *call = &building->costs->calls.items[i];
        uint32_t caller = building->node_of[call->caller];
        uint32_t callee = building->node_of[call->callee];
        uint32_t arc = caller == callee ? NO_INDEX : builder_arc(builder, caller, callee);
        building->arc_of[i] = arc;
        graph_count_calls(builder, callee, arc, call->count);
    }
}

/* Adds each value, in the metric's unit, to the sum that `places` gives it. */
static void add_values(struct builder *builder, const value_vec *values, int64_t factor,
                       const uint32_t *places, value_vec *sums)
{
    for (size_t i = 0; i < values->count; i++) {
        int64_t value = builder_scaled(builder, values->items[i], (struct ratio){factor, 1});
        if (places[i] != NO_INDEX)
            builder_add(builder, &sums->items[places[i]], value);
    }
}

static int64_t at_most(amount value, amount bound)
{
    return (int64_t)MAX(MIN(value, bound), -bound);
}

static amount sum_of_arcs(const struct graph_values *values, const struct lists *arcs,
                          uint32_t node)
{
    amount sum = 0;
    for (EACH_IN_LIST(arc, *arcs, node))
        sum += (amount)values->arcs.items[*arc];
    return sum;
}

/* All that is spent in a cycle and below it. */
static amount cycle_total(const struct callgrind_graph *building, const struct graph_values *values,
                          uint32_t cycle)
{
    amount total = 0;
    for (EACH_IN_LIST(node, building->cycles.members, cycle)) {
        total += (amount)magnitude(values->self.items[*node]);
        for (EACH_IN_LIST(arc, building->cycles.arcs_out, *node))
            if (!cycles_hold(&building->cycles, &building->builder->graph->arcs.items[*arc]))
                total += (amount)magnitude(values->arcs.items[*arc]);
    }
    return total;
}

/* A total is self and the arcs out. The arcs of a cycle count a cost again at every turn, so there
 * it is cut to the cycle's total. True if any was. */
static bool add_totals(const struct callgrind_graph *building, struct graph_values *values,
                       uint32_t cycle, amount whole)
{
    const struct cycles *cycles = &building->cycles;
    bool alone = cycles->members.first[cycle + 1] - cycles->members.first[cycle] == 1;
    amount bound = alone ? whole : MIN(cycle_total(building, values, cycle), whole);
    bool cut = false;
    for (EACH_IN_LIST(node, cycles->members, cycle)) {
        const struct lists *arcs =
            *node < building->defined_nodes ? &cycles->arcs_out : &cycles->arcs_in;
        amount total = (amount)values->self.items[*node] + sum_of_arcs(values, arcs, *node);
        values->total.items[*node] = at_most(total, bound);
        cut |= total > bound && !alone;
        for (EACH_IN_LIST(arc, cycles->arcs_out, *node))
            values->arcs.items[*arc] = at_most((amount)values->arcs.items[*arc], bound);
    }
    return cut;
}

static void fill_metric(struct callgrind_graph *building, size_t index)
{
    struct builder *builder = building->builder;
    struct graph_values *values = &builder->graph->values.items[index];
    const struct event_costs *event = &building->costs->events[index];
    add_values(builder, &event->self, event->factor, building->node_of, &values->self);
    add_values(builder, &event->calls, event->factor, building->arc_of, &values->arcs);
    amount whole = 0;
    for (size_t node = 0; node < values->self.count; node++)
        whole += (amount)magnitude(values->self.items[node]);
    if (whole >= 0x1p63L)
        error_record(builder->error, "the sum of the costs does not fit in 64 bits");
    bool cut = false;
    for (uint32_t cycle = building->cycles.count; cycle-- > 0 && !builder->error->failed;)
        cut |= add_totals(building, values, cycle, whole);
    if (cut)
        builder_note(builder, "the totals of functions that call each other in a cycle are upper "
                              "bounds, since the file counts their cost again at every turn");
}

void costs_build_graph(const struct costs *costs, struct builder *builder)
{
    struct callgrind_graph building = {
        .costs = costs,
        .builder = builder,
        .node_of = allocate(costs->defined.count + 1, sizeof *building.node_of),
        .arc_of = allocate(costs->calls.count + 1, sizeof *building.arc_of),
    };
    builder->graph->kind = costs->calls.count ? GRAPH_MEASURED : GRAPH_LIST;
    builder->graph->total_unknown = !costs->calls.count;
    add_nodes(&building);
    add_arcs(&building);
    cycles_find(&building.cycles, builder->graph);
    for (size_t metric = 0; metric < builder_metric_count(builder) && !builder->error->failed;
         metric++)
        fill_metric(&building, metric);
    cycles_free(&building.cycles);
    free(building.node_of);
    free(building.arc_of);
}
