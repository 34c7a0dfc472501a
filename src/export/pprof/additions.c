/* Writes what the model knows and pprof's format has no place for. */
#include "pprof.h"

#include "ncprof/base/limits.h"
#include "ncprof/base/number.h"

/* A record past the limit would make the file unreadable to ncprof. */
#define MOST_GRAPH_FIGURES (LIMIT_RECORD_BYTES / 2 / LONGEST_VARINT)

/* Gives a repeated field of a message room for its items. */
#define MAKE_LIST(arena, message, field, count) \
    ((message)->n_##field = (count),            \
     (message)->field = arena_allocate(arena, ((count) + 1) * sizeof *(message)->field))

/* After a step, the graph's figures are not those of the samples. */
static bool keeps_graph(const struct view *view)
{
    const struct graph *graph = &view->profile->graph;
    size_t figures = (2 * graph->nodes.count + graph->arcs.count) * (graph->values.count + 3);
    return graph->nodes.count && !view->spec.steps.count && figures <= MOST_GRAPH_FIGURES;
}

static void describe_graph(struct pprof_writer *writer, struct arena *arena, Pprof__Graph *saved)
{
    const struct graph *graph = &writer->view->profile->graph;
    saved->kind = graph->kind;
    saved->total_unknown = graph->total_unknown;
    saved->total_estimated = graph->total_estimated;
    saved->propagated = graph->propagated;
    MAKE_LIST(arena, saved, node_location, graph->nodes.count);
    MAKE_LIST(arena, saved, node_before, graph->nodes.count);
    MAKE_LIST(arena, saved, node_calls, graph->nodes.count);
    MAKE_LIST(arena, saved, node_recursive_calls, graph->nodes.count);
    for (size_t i = 0; i < graph->nodes.count; i++) {
        saved->node_location[i] = pprof_location(writer, graph->nodes.items[i].location);
        saved->node_before[i] = graph->nodes.items[i].side == SIDE_BEFORE;
        saved->node_calls[i] = graph->nodes.items[i].calls;
        saved->node_recursive_calls[i] = graph->nodes.items[i].recursive_calls;
    }
    MAKE_LIST(arena, saved, arc_caller, graph->arcs.count);
    MAKE_LIST(arena, saved, arc_callee, graph->arcs.count);
    MAKE_LIST(arena, saved, arc_calls, graph->arcs.count);
    for (size_t i = 0; i < graph->arcs.count; i++) {
        saved->arc_caller[i] = graph->arcs.items[i].caller;
        saved->arc_callee[i] = graph->arcs.items[i].callee;
        saved->arc_calls[i] = graph->arcs.items[i].calls;
    }
}

static void describe_values(const struct graph *graph, size_t metric,
                            const struct whole_column *column, struct arena *arena,
                            Pprof__Metric *saved)
{
    const struct graph_values *values = &graph->values.items[metric];
    MAKE_LIST(arena, saved, node_self, graph->nodes.count);
    MAKE_LIST(arena, saved, node_total, graph->nodes.count);
    MAKE_LIST(arena, saved, arc_value, graph->arcs.count);
    for (size_t i = 0; i < graph->nodes.count; i++) {
        saved->node_self[i] =
            whole_column_figure(column, values->self.items[i], graph->nodes.items[i].side);
        saved->node_total[i] =
            whole_column_figure(column, values->total.items[i], graph->nodes.items[i].side);
    }
    for (size_t i = 0; i < graph->arcs.count; i++)
        saved->arc_value[i] = whole_column_figure(
            column, values->arcs.items[i], graph->nodes.items[graph->arcs.items[i].callee].side);
}

/* The real samples behind what the steps have left. */
static int64_t samples_written(const struct whole_column *column, enum side side)
{
    const struct metric *metric = column->metric;
    int64_t count = 0;
    if (metric->total[side])
        round_to_integer((amount)metric->samples[side] * (amount)column->sizes.side[side] /
                             (amount)metric->total[side],
                         &count);
    return count;
}

void pprof_write_additions(struct pprof_writer *writer, const struct whole_column *columns)
{
    const struct profile *profile = writer->view->profile;
    struct arena arena = {0};
    Pprof__Additions saved = PPROF__ADDITIONS__INIT;
    Pprof__Graph graph = PPROF__GRAPH__INIT;
    if (keeps_graph(writer->view)) {
        describe_graph(writer, &arena, &graph);
        saved.graph = &graph;
    }
    MAKE_LIST(&arena, &saved, metric, profile->metrics.count);
    for (size_t i = 0; i < profile->metrics.count; i++) {
        Pprof__Metric *metric = saved.metric[i] = arena_allocate(&arena, sizeof *metric);
        pprof__metric__init(metric);
        metric->kind = columns[i].metric->kind;
        metric->subject = columns[i].metric->subject;
        metric->samples_after = samples_written(&columns[i], SIDE_AFTER);
        metric->samples_before = samples_written(&columns[i], SIDE_BEFORE);
        if (saved.graph)
            describe_values(&profile->graph, i, &columns[i], &arena, metric);
    }
    if (writer->view->implied_roots) {
        saved.thread_key = pprof_string(writer, profile->recording.thread_key);
        saved.main_thread = pprof_string(writer, profile->recording.main_thread);
    }
    saved.meaning = pprof_string(writer, profile->recording.meaning);
    MAKE_LIST(&arena, &saved, detail, 2 * profile->details.count);
    for (size_t i = 0; i < profile->details.count; i++) {
        saved.detail[2 * i] = pprof_string(writer, profile->details.items[i].key);
        saved.detail[2 * i + 1] = pprof_string(writer, profile->details.items[i].value);
    }
    MAKE_LIST(&arena, &saved, note, profile->notes.count);
    for (size_t i = 0; i < profile->notes.count; i++)
        saved.note[i] = pprof_string(writer, profile->notes.items[i]);
    Pprof__Profile fields = PPROF__PROFILE__INIT;
    fields.ncprof = &saved;
    pprof_add_fields(writer, &fields);
    arena_free(&arena);
}
