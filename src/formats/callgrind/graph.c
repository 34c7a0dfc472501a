#include "costs.h"
#include "ncprof/formats/locate.h"
#include "ncprof/model/estimate/cycles.h"
#include "ncprof/model/estimate/propagate.h"

struct callgrind_graph {
    const struct costs *costs;
    struct builder *builder;
    uint32_t *node_of;    /* by function */
    index_vec kept;       /* by line of the graph, that of the costs */
    size_t defined_nodes; /* they come first */
    struct cycles cycles;
};

struct line_place {
    uint32_t node;
    string_id file;
    uint32_t function;
    uint32_t module;
    uint32_t line;
    uint32_t location;
};

/* Namesakes are told apart by object. Interpreters name none, so there the source file serves.
 * Cachegrind does not either, but lists a function under each file that was inlined in it. */
static string_id home_of(const struct costs *costs, struct function_key key)
{
    return key.object || !costs->records_calls ? key.object : key.file;
}

static uint32_t add_node(struct builder *builder, struct function_key key, string_id home)
{
    struct function function = {.name = key.name, .file = key.file};
    uint32_t module = home ? builder_module(builder, (struct module){.path = home}) : 0;
    return builder_node(builder, locate_function(builder, module, 0, function, 0), SIDE_AFTER);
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

/* A line's location is in the module of its function's node. Lines of one function and file come
 * together, so `last` saves looking them up again. */
static uint32_t location_of(struct builder *builder, uint32_t node, struct line_key key,
                            struct line_place *last)
{
    if (last->node != node || last->file != key.file) {
        struct site site = builder_site_at(builder, builder->graph->nodes.items[node].location);
        struct function function = {.name = builder_string(builder, site.name), .file = key.file};
        struct module module = {.path = builder_string(builder, site.module)};
        if (slice_is(builder_text(builder, key.file), "???"))
            function.file = 0;
        *last = (struct line_place){node, key.file, builder_function(builder, function),
                                    .module = builder_module(builder, module)};
    }
    struct frame frame = {.function = last->function, .line = line_number(key.line)};
    if (!last->location || last->line != frame.line)
        last->location = builder_append_location(builder, last->module, 0, &frame, 1);
    last->line = frame.line;
    return last->location;
}

/* A function's calls to itself are counted, and their costs are its own over again. */
static void add_lines(struct callgrind_graph *building)
{
    struct builder *builder = building->builder;
    struct line_place last = {.node = NO_INDEX};
    for (uint32_t i = 0; i < building->costs->lines.count && !builder->error->failed; i++) {
        const struct cost_line *own = &building->costs->lines.items[i];
        struct graph_line line = {.node = building->node_of[own->key.function], .arc = NO_INDEX};
        if (own->key.callee != NO_INDEX) {
            uint32_t callee = building->node_of[own->key.callee];
            if (callee != line.node)
                line.arc = builder_arc(builder, line.node, callee);
            graph_count_calls(builder, callee, line.arc, own->calls);
            if (callee == line.node)
                continue;
        }
        line.location = location_of(builder, line.node, own->key, &last);
        VEC_PUSH(&builder->graph->lines, line);
        VEC_PUSH(&building->kept, i);
    }
}

static void add_values(const struct callgrind_graph *building, const struct event_costs *event,
                       struct graph_values *values)
{
    struct builder *builder = building->builder;
    VEC_PAD(&values->lines, building->kept.count);
    for (size_t i = 0; i < building->kept.count && building->kept.items[i] < event->values.count;
         i++) {
        const struct graph_line *line = &builder->graph->lines.items[i];
        int64_t value = event->values.items[building->kept.items[i]];
        values->lines.items[i] = value =
            builder_scaled(builder, value, (struct ratio){event->factor, 1});
        if (line->arc == NO_INDEX)
            builder_add(builder, &values->self.items[line->node], value);
        else
            builder_add(builder, &values->arcs.items[line->arc], value);
    }
}

/* With no arcs there is nothing to estimate, and each line is a sample. */
static void add_samples(struct builder *builder)
{
    const struct graph *graph = builder->graph;
    for (size_t i = 0; i < graph->lines.count && !builder->error->failed; i++) {
        stack_id stack = builder_stack(builder, &graph->lines.items[i].location, 1);
        uint32_t sample = builder_sample(builder, (struct sample){.stack = stack});
        for (uint32_t metric = 0; metric < graph->values.count; metric++)
            builder_add_value(builder, sample, metric, graph->values.items[metric].lines.items[i]);
    }
}

static int64_t at_most(wide_integer value, wide_integer bound)
{
    return (int64_t)MAX(MIN(value, bound), -bound);
}

static wide_integer sum_of_arcs(const struct graph_values *values, const struct lists *arcs,
                                uint32_t node)
{
    wide_integer sum = 0;
    for (EACH_IN_LIST(arc, *arcs, node))
        sum += (wide_integer)values->arcs.items[*arc];
    return sum;
}

/* All that is spent in a cycle and below it. */
static wide_integer cycle_total(const struct callgrind_graph *building,
                                const struct graph_values *values, uint32_t cycle)
{
    wide_integer total = 0;
    for (EACH_IN_LIST(node, building->cycles.members, cycle)) {
        total += (wide_integer)magnitude(values->self.items[*node]);
        for (EACH_IN_LIST(arc, building->cycles.arcs_out, *node))
            if (!cycles_hold(&building->cycles, &building->builder->graph->arcs.items[*arc]))
                total += (wide_integer)magnitude(values->arcs.items[*arc]);
    }
    return total;
}

/* A total is self and the arcs out. The arcs of a cycle count a cost again at every turn, so there
 * it is cut to the cycle's total. True if any was. */
static bool add_totals(const struct callgrind_graph *building, struct graph_values *values,
                       uint32_t cycle, wide_integer whole)
{
    const struct cycles *cycles = &building->cycles;
    bool alone = cycles->members.first[cycle + 1] - cycles->members.first[cycle] == 1;
    wide_integer bound = alone ? whole : MIN(cycle_total(building, values, cycle), whole);
    bool cut = false;
    for (EACH_IN_LIST(node, cycles->members, cycle)) {
        const struct lists *arcs =
            *node < building->defined_nodes ? &cycles->arcs_out : &cycles->arcs_in;
        wide_integer total =
            (wide_integer)values->self.items[*node] + sum_of_arcs(values, arcs, *node);
        values->total.items[*node] = at_most(total, bound);
        cut |= total > bound && !alone;
        for (EACH_IN_LIST(arc, cycles->arcs_out, *node))
            values->arcs.items[*arc] = at_most((wide_integer)values->arcs.items[*arc], bound);
    }
    return cut;
}

static void fill_metric(struct callgrind_graph *building, size_t index)
{
    struct builder *builder = building->builder;
    struct graph_values *values = &builder->graph->values.items[index];
    add_values(building, &building->costs->events[index], values);
    wide_integer whole = 0;
    for (size_t node = 0; node < values->self.count; node++)
        whole += (wide_integer)magnitude(values->self.items[node]);
    if (whole > INT64_MAX)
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
    };
    builder->graph->kind = costs->records_calls ? GRAPH_MEASURED : GRAPH_LIST;
    builder->graph->total_unknown = !costs->records_calls;
    add_nodes(&building);
    add_lines(&building);
    cycles_find(&building.cycles, builder->graph);
    for (size_t metric = 0; metric < builder_metric_count(builder) && !builder->error->failed;
         metric++)
        fill_metric(&building, metric);
    if (!builder->graph->arcs.count)
        add_samples(builder);
    cycles_free(&building.cycles);
    free(building.node_of);
    VEC_FREE(&building.kept);
}
