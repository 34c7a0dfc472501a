#include "ncprof/model/estimate/routes.h"

#include "ncprof/base/heap.h"
#include "ncprof/base/number.h"

/* Calls stand in where values were only derived from them, and perhaps rounded to nothing. No arc
 * weighs quite zero, so that a function is a root only if nothing calls it. */
static double arc_weight(const struct routes *routes, uint32_t arc)
{
    double calls = (double)MAX(routes->graph->arcs.items[arc].calls, 0);
    if (routes->graph->kind == GRAPH_ESTIMATED)
        return calls + 1e-15;
    return (double)magnitude(routes->values->arcs.items[arc]) + (calls + 1) * 1e-15;
}

/* A cycle that nothing calls is entered at its member with the largest total. */
static void find_entrances(const struct routes *routes, uint32_t cycle, index_heap *heap)
{
    const int64_t *totals = routes->values->total.items;
    uint32_t largest = routes->cycles->members.items[routes->cycles->members.first[cycle]];
    for (EACH_IN_LIST(node, routes->cycles->members, cycle)) {
        if (totals[*node] > totals[largest])
            largest = *node;
        for (EACH_IN_LIST(arc, routes->cycles->arcs_in, *node))
            if (!cycles_hold(routes->cycles, &routes->graph->arcs.items[*arc]))
                heap_push(heap, arc_weight(routes, *arc), *node);
    }
    if (!heap->count)
        heap_push(heap, 0, largest);
}

/* Always takes next the member with the heaviest arc from what is placed already, so that the arcs
 * which point backwards, and are given up, tend to be light. */
static void order_cycle(struct routes *routes, uint32_t cycle, index_heap *heap)
{
    find_entrances(routes, cycle, heap);
    while (heap->count) {
        uint32_t node = heap_pop(heap);
        if (routes->place[node] != NO_INDEX)
            continue;
        routes->place[node] = (uint32_t)routes->order.count;
        VEC_PUSH(&routes->order, node);
        for (EACH_IN_LIST(index, routes->cycles->arcs_out, node)) {
            const struct arc *arc = &routes->graph->arcs.items[*index];
            if (cycles_hold(routes->cycles, arc) && routes->place[arc->callee] == NO_INDEX)
                heap_push(heap, arc_weight(routes, *index), arc->callee);
        }
    }
}

void routes_start(struct routes *routes, const struct graph *graph, const struct cycles *cycles,
                  const struct graph_values *values)
{
    *routes = (struct routes){.graph = graph, .cycles = cycles, .values = values};
    routes->place = allocate(graph->nodes.count + 1, sizeof *routes->place);
    for (size_t node = 0; node < graph->nodes.count; node++)
        routes->place[node] = NO_INDEX;
    index_heap heap = {0};
    for (uint32_t cycle = cycles->count; cycle-- > 0;)
        order_cycle(routes, cycle, &heap);
    VEC_FREE(&heap);
    uint32_t *keys = allocate(graph->lines.count + 1, sizeof *keys);
    for (size_t i = 0; i < graph->lines.count; i++)
        keys[i] = (uint32_t)MIN(graph->lines.items[i].arc, graph->arcs.count);
    routes->lines = list_by_key(keys, graph->lines.count, graph->arcs.count + 1);
    free(keys);
}

/* A node's usable arcs, by whether they come from its own cycle. */
struct callers {
    double inside_weight;
    double outside_weight;
    double outside_value;
};

static bool is_usable(const struct routes *routes, const struct arc *arc)
{
    return routes->place[arc->caller] < routes->place[arc->callee];
}

static struct callers weigh_callers(const struct routes *routes, uint32_t node)
{
    struct callers callers = {0};
    for (EACH_IN_LIST(index, routes->cycles->arcs_in, node)) {
        const struct arc *arc = &routes->graph->arcs.items[*index];
        if (!cycles_hold(routes->cycles, arc)) {
            callers.outside_weight += arc_weight(routes, *index);
            callers.outside_value += (double)magnitude(routes->values->arcs.items[*index]);
        } else if (is_usable(routes, arc)) {
            callers.inside_weight += arc_weight(routes, *index);
        }
    }
    return callers;
}

/* Callers outside the cycle take what their arcs say, and those inside take the rest. With none
 * inside, a measured total beyond the arcs' was spent with no caller. */
static double outside_share(const struct routes *routes, uint32_t node,
                            const struct callers *callers, double flow)
{
    if (callers->outside_weight == 0)
        return 0;
    if (callers->inside_weight > 0)
        return MIN(1, callers->outside_value / flow);
    const uint32_t *members = &routes->cycles->members.first[routes->cycles->cycle_of[node]];
    double total = (double)magnitude(routes->values->total.items[node]);
    bool alone = members[1] - members[0] == 1;
    bool partly_root = routes->graph->kind == GRAPH_MEASURED && alone &&
                       callers->outside_value > 0 && callers->outside_value < total;
    return partly_root ? callers->outside_value / total : 1;
}

static int compare_routes(const void *left, const void *right)
{
    const struct route *a = left;
    const struct route *b = right;
    if (a->share != b->share)
        return a->share > b->share ? -1 : 1;
    return (a->location > b->location) - (a->location < b->location);
}

/* An arc's share is divided among the lines that call through it. */
static void add_routes(const struct routes *routes, uint32_t arc, double share, route_vec *out)
{
    const struct graph *graph = routes->graph;
    const int64_t *values = routes->values->lines.items;
    uint32_t caller = graph->arcs.items[arc].caller;
    double whole = 0;
    for (EACH_IN_LIST(line, routes->lines, arc))
        whole += (double)magnitude(values[*line]);
    if (whole == 0)
        VEC_PUSH(out, (struct route){caller, graph->nodes.items[caller].location, share});
    for (EACH_IN_LIST(line, routes->lines, arc))
        if (values[*line])
            VEC_PUSH(out, (struct route){caller, graph->lines.items[*line].location,
                                         share * (double)magnitude(values[*line]) / whole});
}

void routes_of_node(const struct routes *routes, uint32_t node, double flow, route_vec *out)
{
    struct callers callers = weigh_callers(routes, node);
    double outside = outside_share(routes, node, &callers, flow);
    out->count = 0;
    for (EACH_IN_LIST(index, routes->cycles->arcs_in, node)) {
        const struct arc *arc = &routes->graph->arcs.items[*index];
        if (!is_usable(routes, arc))
            continue;
        double scale = cycles_hold(routes->cycles, arc) ? (1 - outside) / callers.inside_weight
                                                        : outside / callers.outside_weight;
        if (scale > 0)
            add_routes(routes, *index, scale * arc_weight(routes, *index), out);
    }
    if (callers.inside_weight == 0 && outside < 1)
        VEC_PUSH(out, (struct route){NO_INDEX, NO_INDEX, 1 - outside});
    if (out->count > 1)
        qsort(out->items, out->count, sizeof *out->items, compare_routes);
}

void routes_free(struct routes *routes)
{
    VEC_FREE(&routes->order);
    free(routes->place);
    free(routes->lines.first);
    free(routes->lines.items);
}
