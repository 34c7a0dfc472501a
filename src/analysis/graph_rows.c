#include "ncprof/analysis/graph_rows.h"

#include "ncprof/base/number.h"

bool view_shows_graph(const struct view *view)
{
    const struct graph *graph = &view->profile->graph;
    const step_list *steps = &view->spec.steps;
    bool by_label = steps_have(steps, STEP_TAGROOT) || steps_have(steps, STEP_TAGFOCUS) ||
                    steps_have(steps, STEP_TAGIGNORE) || steps_have(steps, STEP_TAGLEAF);
    return graph->nodes.count && view->spec.grouping == BY_FUNCTIONS &&
           (!steps->count || (graph->kind == GRAPH_LIST && !by_label));
}

struct certainty certainty_of_samples(const struct view *view)
{
    const struct graph *graph = &view->profile->graph;
    bool spread = graph->kind > GRAPH_LIST;
    return (struct certainty){.self_estimated = spread,
                              .total_estimated = spread,
                              .total_unknown = graph->kind == GRAPH_LIST};
}

/* Beside real stacks, this metric counts the calls of each leaf. NO_INDEX if there is none. */
static uint32_t calls_metric(const struct view *view)
{
    if (view->profile->graph.kind != GRAPH_NONE)
        return NO_INDEX;
    return profile_find_metric(view->profile, SLICE("calls"));
}

/* A frame that a step hides takes its calls with it. */
void samples_count_calls(const struct view *view, struct row *rows, bool *listed)
{
    const struct sample_table *table = view->samples;
    const int64_t *calls = table->values.items[calls_metric(view)].items;
    const uint32_t *group_of = view->groups.of_frame.items;
    uint32_t *buffer = view_buffer(view);
    for (size_t i = 0; i < table->list.count; i++) {
        uint32_t leaf = stacks_leaf(table->stacks, table->list.items[i].stack);
        uint32_t group = group_of[view->profile->locations.items[leaf].first_frame];
        if (!calls[i] || table->list.items[i].side != SIDE_AFTER)
            continue;
        if (view->spec.steps.count) {
            struct stack frames = view_frames(view, i, buffer);
            if (!frames.depth || group_of[frames.items[0]] != group)
                continue;
        }
        rows[group].calls = (listed[group] ? rows[group].calls : 0) + calls[i];
        listed[group] = true;
    }
    free(buffer);
}

struct certainty certainty_of_tables(const struct view *view)
{
    const struct graph *graph = &view->profile->graph;
    struct certainty certainty = certainty_of_samples(view);
    certainty.self_estimated &= view->spec.steps.count || !graph->nodes.count;
    certainty.has_calls = calls_metric(view) != NO_INDEX;
    if (!view_shows_graph(view))
        return certainty;
    certainty = (struct certainty){.total_estimated =
                                       graph->kind == GRAPH_ESTIMATED || graph->total_estimated,
                                   .self_unknown = graph->self_unknown,
                                   .total_unknown = graph->total_unknown};
    for (size_t i = 0; i < graph->nodes.count && !certainty.has_calls; i++)
        certainty.has_calls = graph->nodes.items[i].calls != CALLS_UNKNOWN;
    return certainty;
}

struct certainty certainty_of_edges(const struct view *view)
{
    struct certainty certainty = certainty_of_tables(view);
    certainty.self_estimated = view->profile->graph.kind > GRAPH_LIST;
    certainty.has_calls &= view_shows_graph(view);
    return certainty;
}

uint32_t graph_node_group(const struct view *view, uint32_t node)
{
    const struct profile *profile = view->profile;
    uint32_t location = profile->graph.nodes.items[node].location;
    return view->groups.of_frame.items[profile->locations.items[location].first_frame];
}

/* A graph's figures are not bounded by its total. */
static void add_saturating(int64_t *sum, int64_t value)
{
    if (__builtin_add_overflow(*sum, value, sum))
        *sum = value < 0 ? -INT64_MAX : INT64_MAX;
}

static void add_figures(struct row *row, enum side side, int64_t self, int64_t total, int64_t calls)
{
    add_saturating(&row->self.side[side], self);
    add_saturating(&row->total.side[side], total);
    if (side == SIDE_AFTER && calls != CALLS_UNKNOWN) {
        row->calls = MAX(row->calls, 0);
        add_saturating(&row->calls, calls);
    }
}

void graph_count_rows(const struct view *view, struct row *rows, bool *listed)
{
    const struct graph *graph = &view->profile->graph;
    const struct graph_values *values = &graph->values.items[view->spec.metric];
    uint32_t *buffer = view_buffer(view);
    for (uint32_t i = 0; i < graph->nodes.count; i++) {
        const struct graph_node *node = &graph->nodes.items[i];
        uint32_t group = graph_node_group(view, i);
        if (!view_keeps_location(view, node->location, buffer))
            continue;
        listed[group] = true;
        add_figures(&rows[group], node->side, values->self.items[i], values->total.items[i],
                    node->calls);
    }
    free(buffer);
    /* An arc between two nodes of one row is in the totals of both. */
    for (size_t i = 0; i < graph->arcs.count; i++) {
        const struct arc *arc = &graph->arcs.items[i];
        struct row *row = &rows[graph_node_group(view, arc->caller)];
        enum side side = graph->nodes.items[arc->callee].side;
        if (row != &rows[graph_node_group(view, arc->callee)])
            continue;
        add_saturating(&row->total.side[side], -MAX(values->arcs.items[i], 0));
        row->total.side[side] = MAX(row->total.side[side], row->self.side[side]);
    }
}

/* An arc's self is the callee's, in the proportion that the arc has of the callee's total. */
void graph_count_arc(const struct view *view, size_t arc, struct row *row)
{
    const struct graph *graph = &view->profile->graph;
    const struct graph_values *values = &graph->values.items[view->spec.metric];
    uint32_t callee = graph->arcs.items[arc].callee;
    int64_t value = values->arcs.items[arc], whole = values->total.items[callee], self = 0;
    if (whole)
        round_to_integer((amount)value * (amount)values->self.items[callee] / (amount)whole, &self);
    add_figures(row, graph->nodes.items[callee].side, self, value, graph->arcs.items[arc].calls);
}

int64_t *graph_recursive_calls(const struct view *view)
{
    const struct graph *graph = &view->profile->graph;
    int64_t *calls = allocate(view->groups.list.count, sizeof *calls);
    for (uint32_t i = 0; i < graph->nodes.count; i++)
        if (graph->nodes.items[i].side == SIDE_AFTER)
            add_saturating(&calls[graph_node_group(view, i)],
                           graph->nodes.items[i].recursive_calls);
    return calls;
}
