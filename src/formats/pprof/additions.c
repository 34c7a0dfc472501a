/* Reads the comments, and what our own exports add to pprof's format. */
#include "pprof.h"

#include "ncprof/formats/exported.h"

/* An export holds the mean of levels; the model holds their sum. */
static bool restore_sum(struct builder *builder, const Pprof__Profile *rest, struct slice comment)
{
    uint32_t *counts = builder->recording->files;
    int64_t files;
    if (!slice_take_prefix(&comment, COMMENT_MEAN) || !take_integer(&comment, &files) ||
        !slice_is(comment, " profiles") || files < 2 || files > INT32_MAX || counts[SIDE_AFTER] ||
        counts[SIDE_BEFORE])
        return false;
    counts[SIDE_AFTER] = (uint32_t)files;
    size_t metrics = builder_metric_count(builder), samples = builder_sample_count(builder);
    for (uint32_t metric = 0; metric < metrics; metric++) {
        if (builder_metric_at(builder, metric)->kind != METRIC_LEVEL)
            continue;
        builder_scale_metric(builder, metric, (struct ratio){files, 1});
        for (uint32_t i = 0; rest->n_ncprof_remainder == samples * metrics && i < samples; i++)
            builder_add_value(builder, i, metric, rest->ncprof_remainder[i * metrics + metric]);
    }
    return true;
}

/* False if it is only for people to read. */
static bool obey_comment(struct builder *builder, const Pprof__Profile *rest, struct slice comment)
{
    if (!slice_take_prefix(&comment, COMMENT_PREFIX))
        return false;
    if (slice_is(comment, COMMENT_MODULES))
        builder->recording->modules_split_functions = true;
    else if (slice_is(comment, COMMENT_PLACES))
        builder->recording->places_split_functions = true;
    else if (slice_take_prefix(&comment, COMMENT_STEP))
        builder_detail(builder, "exported step", comment);
    else if (slice_is(comment, COMMENT_LIST))
        builder->graph->kind = GRAPH_LIST;
    else if (slice_is(comment, COMMENT_ESTIMATED))
        builder->graph->kind = MAX(builder->graph->kind, GRAPH_MEASURED);
    else
        return restore_sum(builder, rest, comment);
    return true;
}

/* False if the lists do not agree. */
static bool read_graph(struct pprof_reader *reader, const Pprof__Graph *saved)
{
    struct builder *builder = reader->builder;
    struct graph *graph = builder->graph;
    size_t nodes = saved->n_node_location, arcs = saved->n_arc_caller;
    if (saved->n_node_before != nodes || saved->n_node_calls != nodes ||
        saved->n_node_recursive_calls != nodes || saved->n_arc_callee != arcs ||
        saved->n_arc_calls != arcs || saved->kind == GRAPH_NONE || saved->kind > GRAPH_ESTIMATED)
        return false;
    graph->kind = (enum graph_kind)saved->kind;
    graph->total_unknown = saved->total_unknown;
    graph->total_estimated = saved->total_estimated;
    graph->propagated = saved->propagated;
    for (size_t i = 0; i < nodes; i++) {
        uint32_t location = pprof_number_location(reader, saved->node_location[i]);
        if (builder_node(builder, location, saved->node_before[i] ? SIDE_BEFORE : SIDE_AFTER) != i)
            return false;
        graph->nodes.items[i].calls = MAX(saved->node_calls[i], CALLS_UNKNOWN);
        graph->nodes.items[i].recursive_calls = MAX(saved->node_recursive_calls[i], 0);
    }
    for (size_t i = 0; i < arcs; i++) {
        uint32_t caller = saved->arc_caller[i], callee = saved->arc_callee[i];
        if (caller >= nodes || callee >= nodes || caller == callee ||
            builder_arc(builder, caller, callee) != i)
            return false;
        graph->arcs.items[i].calls = MAX(saved->arc_calls[i], CALLS_UNKNOWN);
    }
    return true;
}

static bool read_values(struct builder *builder, value_vec *to, const int64_t *from, size_t count)
{
    for (size_t i = 0; count == to->count && i < count; i++)
        builder_add(builder, &to->items[i], from[i]);
    return count == to->count;
}

static bool read_metric(struct builder *builder, uint32_t index, const Pprof__Metric *saved)
{
    struct metric *metric = builder_metric_at(builder, index);
    struct graph_values *values = &builder->graph->values.items[index];
    if (saved->kind < METRIC_KIND_COUNT)
        metric->kind = (enum metric_kind)saved->kind;
    if (saved->subject < SUBJECT_COUNT)
        metric->subject = (enum metric_subject)saved->subject;
    metric->samples[SIDE_AFTER] = MAX(saved->samples_after, 0);
    metric->samples[SIDE_BEFORE] = MAX(saved->samples_before, 0);
    return read_values(builder, &values->self, saved->node_self, saved->n_node_self) &&
           read_values(builder, &values->total, saved->node_total, saved->n_node_total) &&
           read_values(builder, &values->arcs, saved->arc_value, saved->n_arc_value);
}

static void read_additions(struct pprof_reader *reader, const Pprof__Additions *saved)
{
    struct builder *builder = reader->builder;
    bool sound = saved->n_metric == builder_metric_count(builder) &&
                 (!saved->graph || read_graph(reader, saved->graph));
    for (uint32_t i = 0; sound && i < saved->n_metric; i++)
        sound = read_metric(builder, i, saved->metric[i]);
    if (!sound)
        error_record(reader->error,
                     "damaged: what ncprof added to this export does not fit the rest");
    builder->recording->thread_key = pprof_table_string(reader, saved->thread_key);
    builder->recording->main_thread = pprof_table_string(reader, saved->main_thread);
    builder->recording->meaning = pprof_table_string(reader, saved->meaning);
    for (size_t i = 0; i + 1 < saved->n_detail; i += 2)
        builder_detail(builder, pprof_table_text(reader, saved->detail[i]).start,
                       pprof_table_text(reader, saved->detail[i + 1]));
    for (size_t i = 0; i < saved->n_note; i++)
        builder_note(builder, "%s", pprof_table_text(reader, saved->note[i]).start);
}

void pprof_resolve_additions(struct pprof_reader *reader, const Pprof__Profile *rest)
{
    if (rest->ncprof)
        read_additions(reader, rest->ncprof);
    for (size_t i = 0; i < rest->n_comment; i++)
        if (!obey_comment(reader->builder, rest, pprof_table_text(reader, rest->comment[i])))
            builder_detail(reader->builder, "comment", pprof_table_text(reader, rest->comment[i]));
}
