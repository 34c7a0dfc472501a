/* Adds up the graphs of profiles that have no stacks. Real stacks that meet a graph are counted
 * into it, so the flat and caller figures stay the files' own and only the tree is an estimate. */
#include "ncprof/model/draft.h"
#include "ncprof/model/estimate/propagate.h"
#include "private.h"

/* For each node and arc, one more than the last sample that was counted into it. */
struct counted {
    index_vec nodes;
    index_vec arcs;
};

static bool first_in_sample(index_vec *counted, uint32_t item, size_t sample)
{
    VEC_PAD(counted, (size_t)item + 1);
    bool first = counted->items[item] != sample + 1;
    counted->items[item] = (uint32_t)sample + 1;
    return first;
}

/* Lists the node of each of the sample's frames, leaf first. */
static void list_nodes(struct builder *builder, struct stack stack, enum side side,
                       index_vec *nodes)
{
    const struct profile *profile = draft_profile(builder);
    nodes->count = 0;
    for (size_t i = 0; i < stack.depth; i++) {
        struct location location = profile->locations.items[stack.items[i]];
        if (stack.items[i] == NO_STACK || location.frame_count == 0) {
            VEC_PUSH(nodes, builder_node(builder, stack.items[i], side));
            continue;
        }
        for (uint32_t j = 0; j < location.frame_count; j++) {
            struct frame whole = {.function =
                                      profile->frames.items[location.first_frame + j].function};
            uint32_t place = builder_location(builder, location.module, 0, &whole, 1);
            VEC_PUSH(nodes, builder_node(builder, place, side));
        }
    }
}

static void count_stack(struct builder *builder, size_t sample, const index_vec *nodes,
                        struct counted *counted)
{
    const struct profile *profile = draft_profile(builder);
    for (size_t i = 0; i < nodes->count && !builder->error->failed; i++) {
        uint32_t node = nodes->items[i];
        bool calls = i > 0 && nodes->items[i - 1] != node;
        uint32_t arc = calls ? builder_arc(builder, node, nodes->items[i - 1]) : 0;
        bool new_node = first_in_sample(&counted->nodes, node, sample);
        bool new_arc = calls && first_in_sample(&counted->arcs, arc, sample);
        for (size_t j = 0; j < profile->metrics.count && !builder->error->failed; j++) {
            const struct graph_values *values = &profile->graph.values.items[j];
            int64_t value = profile->samples.values.items[j].items[sample];
            if (i == 0)
                builder_add(builder, &values->self.items[node], value);
            if (new_node)
                builder_add(builder, &values->total.items[node], value);
            if (new_arc)
                builder_add(builder, &values->arcs.items[arc], value);
        }
    }
}

static void count_stacks(struct merge *merge, size_t first)
{
    struct builder *builder = &merge->builder;
    struct counted counted = {0};
    const struct sample_table *table = &merge->merged->samples;
    uint32_t *buffer = reallocate(NULL, stacks_deepest(table->stacks), sizeof *buffer);
    for (size_t i = first; i < table->list.count && !builder->error->failed; i++) {
        struct sample sample = table->list.items[i];
        list_nodes(builder, stacks_read(table->stacks, sample.stack, buffer), sample.side,
                   &merge->scratch);
        count_stack(builder, i, &merge->scratch, &counted);
    }
    free(buffer);
    VEC_FREE(&counted.nodes);
    VEC_FREE(&counted.arcs);
    builder_note(builder, "some of the files hold no stacks, so none is shown as measured");
}

/* The result knows only what every part knows. */
static enum graph_kind weaker_kind(enum graph_kind a, enum graph_kind b)
{
    return a == GRAPH_LIST || b == GRAPH_LIST ? GRAPH_LIST : MAX(a, b);
}

void merge_graph_prepare(struct merge *merge, const struct part *part)
{
    struct graph *graph = &merge->merged->graph;
    const struct graph *own = &part->profile->graph;
    graph->propagated &= own->propagated;
    if (merge->count && !graph->nodes.count && own->nodes.count)
        count_stacks(merge, 0);
    graph->kind = weaker_kind(graph->kind, own->kind);
    graph->self_unknown |= own->self_unknown;
    graph->total_unknown |= own->total_unknown;
    graph->total_estimated |= own->total_estimated || own->kind == GRAPH_ESTIMATED;
    if (graph->self_unknown && graph->total_unknown)
        error_record(merge->builder.error,
                     "a list of totals alone and a list of self alone have no figure in common");
}

/* Counts of calls cannot be negative, so a subtraction leaves them unknown. */
static void add_calls(struct merge *merge, int64_t *sum, int64_t calls)
{
    if (!merge->subtraction)
        builder_add_calls(&merge->builder, sum, calls);
}

static uint32_t add_node(struct merge *merge, struct part *part, size_t index)
{
    struct builder *builder = &merge->builder;
    const struct profile *merged = draft_profile(builder);
    const struct graph_node *own = &part->profile->graph.nodes.items[index];
    uint32_t location = part->locations[own->location];
    uint32_t node = builder_node(builder, location, part_side(part, own->side));
    if (builder->error->failed)
        return 0;
    add_calls(merge, &merged->graph.nodes.items[node].calls, own->calls);
    add_calls(merge, &merged->graph.nodes.items[node].recursive_calls, own->recursive_calls);
    for (size_t i = 0; i < merged->metrics.count; i++) {
        const struct column *column = &part->columns[i];
        const struct graph_values *from = &part->profile->graph.values.items[column->metric];
        const struct graph_values *to = &merged->graph.values.items[i];
        column_add(merge, column, &to->self.items[node], from->self.items[index]);
        column_add(merge, column, &to->total.items[node], from->total.items[index]);
    }
    return node;
}

static void add_arc(struct merge *merge, const struct part *part, size_t index,
                    const uint32_t *nodes)
{
    struct builder *builder = &merge->builder;
    const struct profile *merged = draft_profile(builder);
    const struct arc *own = &part->profile->graph.arcs.items[index];
    if (builder->error->failed || nodes[own->caller] == nodes[own->callee])
        return;
    uint32_t arc = builder_arc(builder, nodes[own->caller], nodes[own->callee]);
    if (builder->error->failed)
        return;
    add_calls(merge, &merged->graph.arcs.items[arc].calls, own->calls);
    for (size_t i = 0; i < merged->metrics.count; i++)
        column_add(merge, &part->columns[i], &merged->graph.values.items[i].arcs.items[arc],
                   part->profile->graph.values.items[part->columns[i].metric].arcs.items[index]);
}

void merge_graph_add(struct merge *merge, struct part *part, size_t first)
{
    const struct graph *own = &part->profile->graph;
    if (!own->nodes.count) {
        if (merge->merged->graph.nodes.count)
            count_stacks(merge, first);
        return;
    }
    uint32_t *nodes = allocate(own->nodes.count, sizeof *nodes);
    for (size_t i = 0; i < own->nodes.count; i++)
        nodes[i] = add_node(merge, part, i);
    for (size_t i = 0; i < own->arcs.count; i++)
        add_arc(merge, part, i, nodes);
    free(nodes);
}

/* gprof adds up its files first and shares out the time afterwards, which gives other totals. */
static void estimate_again(struct merge *merge)
{
    samples_free(&merge->merged->samples);
    samples_start(&merge->merged->samples, merge->merged->metrics.count);
    graph_propagate(&merge->builder, 0);
}

void merge_graph_finish(struct merge *merge)
{
    struct profile *profile = merge->merged;
    bool summed =
        profile->recording.files[SIDE_AFTER] > 1 || profile->recording.files[SIDE_BEFORE] > 1;
    if (profile->graph.propagated && summed && !merge->subtraction)
        estimate_again(merge);
    if (profile->graph.kind == GRAPH_LIST) {
        profile->graph.arcs.count = 0;
        for (size_t i = 0; i < profile->metrics.count; i++)
            profile->graph.values.items[i].arcs.count = 0;
    }
}
