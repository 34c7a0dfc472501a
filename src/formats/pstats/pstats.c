/* What cProfile, profile, yappi and profiling.sampling save: one dict, from (file, line, name) to
 * (calls, calls, self, total, callers). Callers are a dict from such keys to (calls, calls, self,
 * total), or to a count alone. */
#include "pstats.h"

#include "marshal.h"
#include "ncprof/base/date.h"
#include "ncprof/formats/locate.h"
#include "ncprof/model/estimate/propagate.h"

#define KEY_MEMBERS 3
#define FIGURES 4

/* The sampler's mark, as a string with its length and then the value True. It comes last, and
 * changes what the keys before it mean. */
#define SAMPLED_MARK "\x0b__sampled__T"

const char pstats_meaning[] =
    "cProfile times every call and return, by the wall clock unless it was given another, so self, "
    "totals, callers and calls are measured and waiting is included. That slows short functions "
    "most, which so look dearer than they are. Python's sampler counts samples instead, and no "
    "calls. Neither saves stacks: figures along a longer path are estimates.";

struct pstats_reader {
    struct marshal marshal;
    struct builder *builder;
    struct graph_values *values;
    bool sampled;     /* a key is a line, and counts are of samples */
    bool counts_only; /* callers have no times */
    VEC(struct graph_line) keys;
};

struct pstats_figures {
    int64_t first_count;
    int64_t calls; /* the larger count: writers differ in which comes first */
    int64_t self;
    int64_t total;
};

void pstats_start(struct builder *builder)
{
    builder_metric(builder, SLICE("time"), SLICE("nanoseconds"));
    builder->recording->modules_split_functions = true;
    builder->recording->places_split_functions = true;
}

uint32_t pstats_location(struct builder *builder, struct function function, uint32_t line)
{
    if (slice_is(builder_text(builder, function.file), "~"))
        function.file = 0;
    uint32_t module = builder_module(builder, (struct module){.path = function.file});
    return locate_function(builder, module, 0, function, line);
}

int64_t pstats_bound_totals(struct builder *builder)
{
    const struct graph_values *values = &builder->graph->values.items[PSTATS_TIME];
    int64_t whole = 0;
    for (size_t i = 0; i < values->self.count; i++)
        builder_add(builder, &whole, (int64_t)magnitude(values->self.items[i]));
    for (size_t i = 0; i < values->total.count; i++)
        values->total.items[i] = MIN(values->total.items[i], whole);
    for (size_t i = 0; i < values->arcs.count; i++)
        values->arcs.items[i] = MIN(values->arcs.items[i], whole);
    return whole;
}

static bool expect(struct pstats_reader *reader, bool holds)
{
    if (!holds)
        marshal_fail(&reader->marshal, "damaged pstats file: this is not the shape of its entries");
    return holds;
}

static inline int64_t whole_number(struct pstats_reader *reader, struct marshal_value value,
                                   double factor)
{
    double scaled = value.number * factor;
    if (!expect(reader, value.kind == MARSHAL_NUMBER && scaled > -0x1p62 && scaled < 0x1p62))
        return 0;
    return (int64_t)(scaled < 0 ? scaled - 0.5 : scaled + 0.5);
}

/* `python -m profile` saves the program's code in place of its name. */
static string_id take_string(struct pstats_reader *reader)
{
    struct marshal *marshal = &reader->marshal;
    struct marshal_value value = marshal_next(marshal);
    if (value.kind == MARSHAL_CODE)
        return builder_string(reader->builder, marshal_skip(marshal, value));
    if (!expect(reader, value.kind == MARSHAL_STRING) || value.shared == NO_INDEX)
        return builder_string(reader->builder, value.text);
    uint32_t *memo = &marshal->shared.items[value.shared].memo;
    if (*memo == NO_INDEX)
        *memo = builder_string(reader->builder, value.text);
    return *memo;
}

/* The key's node, and the location of its line. */
static struct graph_line read_key(struct pstats_reader *reader, struct marshal_value key)
{
    struct builder *builder = reader->builder;
    struct marshal *marshal = &reader->marshal;
    expect(reader, key.kind == MARSHAL_TUPLE && key.count == KEY_MEMBERS);
    if (key.resume && !builder->error->failed &&
        marshal->shared.items[key.shared].memo != NO_INDEX) {
        marshal_leave(marshal, &key);
        return reader->keys.items[marshal->shared.items[key.shared].memo];
    }
    struct function function = {.file = take_string(reader)};
    struct marshal_value number = marshal_next(marshal);
    uint32_t line = number.kind == MARSHAL_OTHER ? 0 : line_number(whole_number(reader, number, 1));
    function.name = take_string(reader);
    function.start_line = reader->sampled ? 0 : line;
    marshal_leave(marshal, &key);
    uint32_t location = pstats_location(builder, function, function.start_line);
    struct graph_line found = {location, builder_node(builder, location, SIDE_AFTER), NO_INDEX};
    if (reader->sampled)
        found.location = pstats_location(builder, function, line);
    if (key.shared != NO_INDEX && !builder->error->failed) {
        marshal->shared.items[key.shared].memo = (uint32_t)reader->keys.count;
        VEC_PUSH(&reader->keys, found);
    }
    return found;
}

static struct pstats_figures take_figures(struct pstats_reader *reader)
{
    struct pstats_figures figures;
    figures.first_count = whole_number(reader, marshal_next(&reader->marshal), 1);
    int64_t second_count = whole_number(reader, marshal_next(&reader->marshal), 1);
    figures.calls = MAX(MAX(figures.first_count, second_count), 0);
    figures.self = whole_number(reader, marshal_next(&reader->marshal), NANOSECONDS_PER_SECOND);
    figures.total = whole_number(reader, marshal_next(&reader->marshal), NANOSECONDS_PER_SECOND);
    return figures;
}

static void add_line(struct pstats_reader *reader, struct graph_line line, int64_t value)
{
    VEC_PUSH(&reader->builder->graph->lines, line);
    VEC_PUSH(&reader->values->lines, value);
}

static void read_caller(struct pstats_reader *reader, struct marshal_value key, uint32_t callee)
{
    struct builder *builder = reader->builder;
    struct graph_line caller = read_key(reader, key);
    struct marshal_value value = marshal_next(&reader->marshal);
    struct pstats_figures figures = {0};
    if (value.kind == MARSHAL_TUPLE && expect(reader, value.count == FIGURES)) {
        figures = take_figures(reader);
        marshal_leave(&reader->marshal, &value);
    } else {
        int64_t count = whole_number(reader, value, 1);
        figures.calls = MAX(count, 0);
        reader->counts_only = true;
    }
    if (caller.node == callee || builder->error->failed)
        return;
    caller.arc = builder_arc(builder, caller.node, callee);
    builder_add_calls(builder, &builder->graph->arcs.items[caller.arc].calls, figures.calls);
    builder_add(builder, &reader->values->arcs.items[caller.arc], figures.total);
    if (reader->sampled)
        add_line(reader, caller, figures.calls);
}

/* The totals of a function's lines overlap where it recurs, so the largest is all that is certain.
 */
static void add_sampled_line(struct pstats_reader *reader, struct graph_line line,
                             struct pstats_figures figures)
{
    struct metric *metric = builder_metric_at(reader->builder, PSTATS_TIME);
    int64_t *total = &reader->values->total.items[line.node];
    *total = MAX(*total, figures.total);
    builder_add(reader->builder, &metric->samples[SIDE_AFTER], MAX(figures.first_count, 0));
    add_line(reader, line, figures.self);
}

static void read_entry(struct pstats_reader *reader, struct marshal_value key)
{
    struct builder *builder = reader->builder;
    struct marshal *marshal = &reader->marshal;
    struct graph_line own = read_key(reader, key);
    struct marshal_value entry = marshal_next(marshal);
    expect(reader, entry.kind == MARSHAL_TUPLE && entry.count == FIGURES + 1);
    struct pstats_figures figures = take_figures(reader);
    struct marshal_value callers = marshal_next(marshal);
    if (!expect(reader, callers.kind == MARSHAL_DICT) || builder->error->failed)
        return;
    builder_add(builder, &reader->values->self.items[own.node], figures.self);
    if (reader->sampled) {
        add_sampled_line(reader, own, figures);
    } else {
        builder_add(builder, &reader->values->total.items[own.node], figures.total);
        builder_add_calls(builder, &builder->graph->nodes.items[own.node].calls, figures.calls);
    }
    while ((key = marshal_next(marshal)).kind != MARSHAL_END)
        read_caller(reader, key, own.node);
    marshal_leave(marshal, &callers);
    marshal_leave(marshal, &entry);
}

static void read_entries(struct pstats_reader *reader)
{
    struct marshal *marshal = &reader->marshal;
    expect(reader, marshal_next(marshal).kind == MARSHAL_DICT);
    for (struct marshal_value key; (key = marshal_next(marshal)).kind != MARSHAL_END;) {
        if (key.kind == MARSHAL_TUPLE && key.count == 1) { /* a mark */
            marshal_skip(marshal, key);
            marshal_skip(marshal, marshal_next(marshal));
        } else {
            read_entry(reader, key);
        }
    }
    if (slice_trim(slice_from(marshal->bytes, marshal->at)).length)
        marshal_fail(marshal,
                     "more follows the statistics; if two files were joined, name them apart");
}

/* Each caller has the share of a function's total that it has of its calls. */
static void share_by_calls(struct graph *graph, const struct graph_values *values)
{
    wide_integer *calls = allocate(graph->nodes.count + 1, sizeof *calls);
    for (size_t i = 0; i < graph->arcs.count; i++)
        calls[graph->arcs.items[i].callee] += graph->arcs.items[i].calls;
    for (size_t i = 0; i < graph->arcs.count; i++) {
        const struct arc *arc = &graph->arcs.items[i];
        if (calls[arc->callee] > 0)
            round_quotient((wide_integer)values->total.items[arc->callee] * arc->calls,
                           calls[arc->callee], &values->arcs.items[i]);
    }
    graph->kind = GRAPH_ESTIMATED;
    free(calls);
}

/* Sharing by counts of samples gives the true totals, except in cycles. The counts are then turned
 * into time, since they are no calls. */
static void finish_sampled(struct builder *builder, struct graph_values *values)
{
    struct graph *graph = builder->graph;
    value_vec least = {0};
    VEC_APPEND(&least, values->total.items, values->total.count);
    graph_propagate(builder, PSTATS_TIME);
    for (size_t i = 0; i < least.count; i++)
        values->total.items[i] = MAX(values->total.items[i], least.items[i]);
    VEC_FREE(&least);
    int64_t samples = builder_metric_at(builder, PSTATS_TIME)->samples[SIDE_AFTER];
    int64_t period = pstats_bound_totals(builder) / MAX(samples, 1);
    for (size_t i = 0; i < graph->arcs.count; i++) {
        values->arcs.items[i] =
            builder_scaled(builder, graph->arcs.items[i].calls, (struct ratio){period, 1});
        graph->arcs.items[i].calls = CALLS_UNKNOWN;
    }
    builder_set_period(builder, period, "time", "nanoseconds");
    graph->total_estimated = true;
}

static bool load(struct loader *loader)
{
    struct builder *builder = loader->builder;
    pstats_start(builder);
    struct pstats_reader reader = {
        .marshal = {.bytes = input_rest(loader->input), .error = loader->error},
        .builder = builder,
        .values = &builder->graph->values.items[PSTATS_TIME],
    };
    reader.sampled = slice_contains(reader.marshal.bytes, SAMPLED_MARK);
    builder->graph->kind = GRAPH_MEASURED;
    read_entries(&reader);
    marshal_free(&reader.marshal);
    VEC_FREE(&reader.keys);
    if (loader->error->failed)
        return false;
    if (reader.sampled)
        finish_sampled(builder, reader.values);
    else if (reader.counts_only)
        share_by_calls(builder->graph, reader.values);
    pstats_bound_totals(builder);
    return !loader->error->failed;
}

/* A dict whose first key is a tuple of three, or that is empty. Either type may have its top bit
 * set. */
static enum match probe(struct slice head)
{
    if (!slice_take_prefix(&head, "{") && !slice_take_prefix(&head, "\xfb"))
        return MATCH_NO;
    bool has_key = slice_starts(head, ")\3") || slice_starts(head, "\xa9\3") ||
                   slice_starts(head, "(\3") || slice_starts(head, "\xa8\3");
    return has_key || slice_is(head, "0") ? MATCH_SURE : MATCH_NO;
}

const struct format pstats_format = {
    .name = "pstats",
    .title = "Python's pstats",
    .probe = probe,
    .load = load,
    .is_binary = true,
    .meaning = pstats_meaning,
};
