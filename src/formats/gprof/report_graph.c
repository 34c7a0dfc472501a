#include "ncprof/base/number.h"
#include "ncprof/model/estimate/propagate.h"
#include "report.h"

#include "metrics.h"

/* Rounding to hundredths of a second leaves gaps smaller than this share of the whole. */
#define NOTABLE_GAP 0.1

struct gprof_graph {
    struct gprof_report *report;
    struct builder *builder;
    struct graph_values *values;
    int64_t *passed_on; /* by function: the sum of its arcs to others */
    int64_t *repeated;  /* by function: what it passes to a namesake, which its sum holds twice */
    int64_t self;       /* of all functions */
};

static void add_arc(struct gprof_graph *building, const struct report_arc *arc)
{
    struct builder *builder = building->builder;
    struct report_function *callee = &building->report->functions.items[arc->callee];
    if (arc->from_callers_entry) {
        if (id_map_get(&building->report->entries, (uint64_t)arc->callee_index) != NO_INDEX)
            return;
        builder_add(builder, &callee->as_callee.self, arc->self);
        builder_add(builder, &callee->as_callee.children, arc->children);
        callee->as_callee.calls = MAX(arc->callee_calls, arc->calls);
        callee->as_callee.present = true;
    }
    int64_t value = arc->self;
    builder_add(builder, &value, arc->children);
    if (arc->caller == arc->callee) {
        builder_add(builder, &building->repeated[arc->callee], value);
        return;
    }
    builder_add(builder, &building->passed_on[arc->caller], value);
    uint32_t index = builder_arc(builder, arc->caller, arc->callee);
    if (builder->error->failed)
        return;
    builder_add_calls(builder, &builder->graph->arcs.items[index].calls, arc->calls);
    builder_add(builder, &building->values->arcs.items[index], value);
}

/* Hundredths of a second lose the small rows of a finely sampled run, which their percentages keep.
 */
static void refine_self(struct gprof_report *report, struct builder *builder)
{
    if (report->flat_percent <= 0)
        return;
    bool any = false;
    for (size_t i = 0; i < report->functions.count; i++) {
        struct report_function *function = &report->functions.items[i];
        if (report->flat_time > 0)
            round_to_integer((amount)report->flat_time * function->percent / report->flat_percent,
                             &function->flat.self);
        any |= function->flat.self != 0;
    }
    if (!any)
        builder_note(builder, "the run was so short that every time in the report rounds to zero");
}

/* Self and calls come from the flat table where there is one, since the graph omits some functions.
 * Children come from the graph, since the flat table has them only per call. */
static void fill_node(struct gprof_graph *building, uint32_t index)
{
    const struct report_function *function = &building->report->functions.items[index];
    const struct gprof_figures *graph =
        function->entry.present ? &function->entry : &function->as_callee;
    const struct gprof_figures *own = function->flat.present ? &function->flat : graph;
    int64_t children = (graph->present ? graph : own)->children;
    if (!function->entry.present)
        children = MAX(children, building->passed_on[index]);
    int64_t total = MAX(children - building->repeated[index], 0);
    builder_add(building->builder, &total, own->self);
    builder_add(building->builder, &building->self, own->self);
    building->values->self.items[index] = own->self;
    building->values->total.items[index] = total;
    building->builder->graph->nodes.items[index].calls = own->calls;
    if (function->recursive_calls)
        building->builder->graph->nodes.items[index].recursive_calls = function->recursive_calls;
}

/* The time of functions that an excerpt does not list gets a row, so that shares are of the whole
 * run. */
static void cover_gap(struct gprof_graph *building, int64_t whole)
{
    struct builder *builder = building->builder;
    int64_t gap = whole - building->self;
    if ((double)gap <= NOTABLE_GAP * (double)whole)
        return;
    uint32_t location = builder_site(builder, &(struct site){.name = SLICE("[not listed]")});
    uint32_t node = builder_node(builder, location, SIDE_AFTER);
    if (!builder->error->failed)
        building->values->self.items[node] = building->values->total.items[node] = gap;
    building->self = whole;
    builder_note(builder, "[not listed] is time that the report counts in totals, but in no "
                          "function's self: it is an excerpt, or rounds small figures to zero");
}

static int64_t largest_total(const struct graph_values *values)
{
    int64_t largest = 0;
    for (size_t i = 0; i < values->total.count; i++)
        largest = MAX(largest, values->total.items[i]);
    return largest;
}

/* Totals were multiplied out from rounded figures, and may pass the whole. */
static void finish_list(struct gprof_graph *building)
{
    double listed = building->report->flat_percent;
    building->builder->graph->kind = GRAPH_LIST;
    building->builder->graph->total_unknown = !building->report->has_totals;
    building->builder->graph->total_estimated = building->report->has_totals;
    int64_t whole;
    if (listed > 0 && round_to_integer((amount)building->self * 100 / listed, &whole))
        cover_gap(building, whole);
    for (size_t i = 0; i < building->builder->graph->nodes.count; i++) {
        int64_t *total = &building->values->total.items[i];
        *total = MIN(*total, building->self);
    }
}

void report_build_graph(struct gprof_report *report, struct builder *builder)
{
    size_t count = report->functions.count;
    struct gprof_graph building = {
        .report = report,
        .builder = builder,
        .values = &builder->graph->values.items[GPROF_SAMPLED],
        .passed_on = allocate(count, sizeof *building.passed_on),
        .repeated = allocate(count, sizeof *building.repeated),
    };
    refine_self(report, builder);
    /* The locations are distinct, so each function's node has its index. */
    for (size_t i = 0; i < count; i++)
        builder_node(builder, report->functions.items[i].location, SIDE_AFTER);
    for (size_t i = 0; i < report->arcs.count && !builder->error->failed; i++)
        add_arc(&building, &report->arcs.items[i]);
    for (uint32_t i = 0; i < count && !builder->error->failed; i++)
        fill_node(&building, i);
    builder->graph->kind = GRAPH_ESTIMATED;
    if (!report->entries.count)
        finish_list(&building);
    else if (report->by_line) /* time and calls were on different rows, so gprof passed none on */
        graph_propagate(builder, 0);
    else
        cover_gap(&building, largest_total(building.values));
    free(building.passed_on);
    free(building.repeated);
}
