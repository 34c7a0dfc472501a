/* The builder's figures: metrics, labels, samples and graphs. */
#include "ncprof/base/limits.h"
#include "ncprof/base/number.h"
#include "ncprof/model/draft.h"

struct wanted_labels {
    const struct profile *profile;
    const struct label *labels;
    size_t count;
};

/* Gives every metric a value for every node and arc. */
static void pad_graph(struct graph *graph)
{
    for (size_t i = 0; i < graph->values.count; i++) {
        struct graph_values *values = &graph->values.items[i];
        VEC_PAD(&values->self, graph->nodes.count);
        VEC_PAD(&values->total, graph->nodes.count);
        VEC_PAD(&values->arcs, graph->arcs.count);
    }
}

static inline bool values_fit(struct builder *builder, size_t metrics)
{
    const struct profile *profile = draft_profile(builder);
    size_t rows =
        profile->samples.list.count + profile->graph.nodes.count * 2 + profile->graph.arcs.count;
    return builder_within(builder, rows * metrics, LIMIT_VALUES, "values");
}

uint32_t builder_append_metric(struct builder *builder)
{
    struct profile *profile = draft_profile(builder);
    size_t count = profile->metrics.count + 1;
    if (count > 1 &&
        !(builder_within(builder, count, LIMIT_METRICS, "metrics") && values_fit(builder, count)))
        return 0;
    VEC_PAD(&profile->metrics, count);
    VEC_PAD(&profile->samples.values, count);
    VEC_PAD(&VEC_LAST(&profile->samples.values), profile->samples.list.count);
    VEC_PAD(&profile->graph.values, count);
    pad_graph(&profile->graph);
    return (uint32_t)count - 1;
}

uint32_t builder_metric(struct builder *builder, struct slice name, struct slice unit)
{
    struct profile *profile = draft_profile(builder);
    struct metric metric = {.name = builder_string(builder, name),
                            .unit = builder_string(builder, unit)};
    for (uint32_t i = 0; i < profile->metrics.count; i++)
        if (profile->metrics.items[i].name == metric.name &&
            profile->metrics.items[i].unit == metric.unit)
            return i;
    metric.subject = metric_meaning(name).subject;
    uint32_t index = builder_append_metric(builder);
    profile->metrics.items[index] = metric;
    return index;
}

size_t builder_metric_count(const struct builder *builder)
{
    return draft_profile(builder)->metrics.count;
}

uint32_t builder_find_metric(const struct builder *builder, struct slice name)
{
    return profile_find_metric(draft_profile(builder), name);
}

struct metric *builder_metric_at(struct builder *builder, uint32_t metric)
{
    return &draft_profile(builder)->metrics.items[metric];
}

void builder_copy_metric(struct builder *builder, uint32_t from, uint32_t to)
{
    struct profile *profile = draft_profile(builder);
    for (uint32_t sample = 0; sample < profile->samples.list.count; sample++)
        builder_add_value(builder, sample, to, builder_values(builder, from)[sample]);
    for (struct event_cursor cursor = {&profile->events, .metric = from}; event_next(&cursor);) {
        struct event copy = cursor.event;
        copy.metric = to;
        event_log_add(&profile->events, &copy);
    }
}

int64_t builder_scaled(struct builder *builder, int64_t value, struct ratio ratio)
{
    if (__builtin_mul_overflow(value, ratio.multiplier, &value))
        error_record(builder->error, "the values overflow 64 bits in a common unit");
    if (ratio.divisor != 1)
        round_to_integer((amount)value / (amount)ratio.divisor, &value);
    return value;
}

void builder_scale_metric(struct builder *builder, uint32_t metric, struct ratio ratio)
{
    struct profile *profile = draft_profile(builder);
    struct graph_values *graph = &profile->graph.values.items[metric];
    value_vec *columns[] = {&profile->samples.values.items[metric], &graph->self, &graph->total,
                            &graph->arcs};
    for (size_t c = 0; c < COUNT_OF(columns); c++)
        for (size_t i = 0; i < columns[c]->count; i++)
            columns[c]->items[i] = builder_scaled(builder, columns[c]->items[i], ratio);
    struct event_log scaled = {0};
    for (uint32_t each = 0; each < profile->metrics.count; each++) {
        for (struct event_cursor cursor = {&profile->events, .metric = each};
             event_next(&cursor);) {
            struct event event = cursor.event;
            if (each == metric)
                event.weight = builder_scaled(builder, event.weight, ratio);
            event_log_add(&scaled, &event);
        }
    }
    event_log_free(&profile->events);
    profile->events = scaled;
}

struct label builder_text_label(struct builder *builder, const char *key, struct slice text)
{
    return (struct label){.key = builder_string(builder, slice_of(key)),
                          .text = builder_string(builder, text.length ? text : SLICE("(empty)"))};
}

static bool is_wanted_labels(const void *context, uint32_t index)
{
    const struct wanted_labels *wanted = context;
    struct label_set set = wanted->profile->label_sets.items[index];
    if (set.count != wanted->count)
        return false;
    for (size_t i = 0; i < set.count; i++)
        if (!label_equal(&wanted->profile->labels.items[set.first + i], &wanted->labels[i]))
            return false;
    return true;
}

static uint64_t hash_labels(const struct label *labels, size_t count)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < count; i++)
        hash = label_hash(&labels[i], hash);
    return hash;
}

/* If the set is new, its first `shared` labels are the last that were stored. */
static uint32_t find_labels(struct builder *builder, struct wanted_labels wanted, uint64_t hash,
                            size_t shared)
{
    struct profile *profile = draft_profile(builder);
    if (!wanted.count ||
        !builder_within(builder, profile->labels.count + wanted.count, LIMIT_ITEMS * 2, "labels"))
        return 0;
    uint32_t fresh = (uint32_t)profile->label_sets.count;
    uint32_t index =
        hash_index_find(&builder->draft->label_index, hash, is_wanted_labels, &wanted, fresh);
    if (index == fresh) {
        struct label_set set = {(uint32_t)(profile->labels.count - shared), (uint32_t)wanted.count,
                                .paired = fresh};
        VEC_APPEND(&profile->labels, wanted.labels + shared, wanted.count - shared);
        VEC_PUSH(&profile->label_sets, set);
    }
    return index;
}

uint32_t builder_labels(struct builder *builder, const struct label *labels, size_t count)
{
    struct wanted_labels wanted = {draft_profile(builder), labels, count};
    return find_labels(builder, wanted, hash_labels(labels, count), 0);
}

uint32_t builder_labels_and_shorter(struct builder *builder, const struct label *labels,
                                    size_t count, uint32_t *shorter)
{
    const struct profile *profile = draft_profile(builder);
    uint64_t shorter_hash = hash_labels(labels, count - 1);
    uint64_t hash = label_hash(&labels[count - 1], shorter_hash);
    hash_index_prefetch(&builder->draft->label_index, hash);
    size_t stored = profile->labels.count;
    *shorter =
        find_labels(builder, (struct wanted_labels){profile, labels, count - 1}, shorter_hash, 0);
    return find_labels(builder, (struct wanted_labels){profile, labels, count}, hash,
                       profile->labels.count - stored);
}

/* False for an empty stack, and for one that is past a limit. */
static inline bool takes_stack(struct builder *builder, struct stack stack)
{
    size_t stored = stacks_stored(draft_profile(builder)->samples.stacks);
    return stack.depth && (stack.depth > 1 || stack.items[0] != NO_STACK) &&
           builder_within(builder, stack.depth, LIMIT_DEPTH, "frames in one stack") &&
           builder_within(builder, stored + stack.depth, LIMIT_FRAMES, "frames in all stacks");
}

stack_id builder_stack(struct builder *builder, const uint32_t *leaf_first, size_t depth)
{
    struct stack stack = {leaf_first, depth};
    return takes_stack(builder, stack)
               ? stacks_intern(draft_profile(builder)->samples.stacks, stack)
               : NO_STACK;
}

void builder_stack_batch(struct builder *builder, const struct stack *batch, size_t count,
                         stack_id *ids)
{
    struct stacks *stacks = draft_profile(builder)->samples.stacks;
    size_t items = 0;
    bool all_taken = true;
    for (size_t i = 0; i < count; i++) {
        all_taken &= takes_stack(builder, batch[i]);
        items += batch[i].depth;
    }
    if (all_taken && stacks_stored(stacks) + items <= LIMIT_FRAMES)
        stacks_intern_batch(stacks, batch, count, ids);
    else
        for (size_t i = 0; i < count; i++)
            ids[i] = builder_stack(builder, batch[i].items, batch[i].depth);
}

stack_id builder_append_stack(struct builder *builder, const uint32_t *leaf_first, size_t depth)
{
    struct stack stack = {leaf_first, depth};
    return takes_stack(builder, stack)
               ? stacks_append(draft_profile(builder)->samples.stacks, stack)
               : NO_STACK;
}

stack_id builder_stack_from_root(struct builder *builder, const uint32_t *root_first, size_t depth)
{
    VEC_RESERVE(&builder->draft->scratch, depth);
    uint32_t *leaf_first = builder->draft->scratch.items;
    for (size_t i = 0; i < depth; i++)
        leaf_first[i] = root_first[depth - 1 - i];
    return builder_stack(builder, leaf_first, depth);
}

stack_id builder_stack_of_caller(struct builder *builder, stack_id stack, uint32_t caller)
{
    return stacks_cut(draft_profile(builder)->samples.stacks, stack, 1, caller);
}

static inline uint32_t checked_sample(struct builder *builder, uint32_t index)
{
    builder_within(builder, (size_t)index + 1, LIMIT_SAMPLES, "samples");
    values_fit(builder, draft_profile(builder)->metrics.count);
    return index;
}

uint32_t builder_sample(struct builder *builder, struct sample sample)
{
    struct sample_table *table = &draft_profile(builder)->samples;
    size_t known = table->list.count;
    uint32_t index = builder->error->failed && known ? 0 : samples_find(table, sample);
    return index < known ? index : checked_sample(builder, index);
}

uint32_t builder_append_sample(struct builder *builder, struct sample sample)
{
    return checked_sample(builder, samples_append(&draft_profile(builder)->samples, sample));
}

void builder_append_valued_sample(struct builder *builder, struct sample sample,
                                  const int64_t *values)
{
    struct sample_table *table = &draft_profile(builder)->samples;
    VEC_PUSH(&table->list, sample);
    value_vec *columns = table->values.items;
    for (size_t metric = 0, count = table->values.count; metric < count; metric++) {
        int64_t value = 0;
        builder_add(builder, &value, values[metric]);
        VEC_PUSH(&columns[metric], value);
    }
    checked_sample(builder, (uint32_t)table->list.count - 1);
}

void builder_add_value(struct builder *builder, uint32_t sample, uint32_t metric, int64_t value)
{
    builder_add(builder, &draft_profile(builder)->samples.values.items[metric].items[sample],
                value);
}

void builder_add_values(struct builder *builder, uint32_t sample, const int64_t *values)
{
    const struct sample_table *table = &draft_profile(builder)->samples;
    const value_vec *columns = table->values.items;
    for (size_t metric = 0, count = table->values.count; metric < count; metric++)
        builder_add(builder, &columns[metric].items[sample], values[metric]);
}

void builder_add_event(struct builder *builder, const struct event *event)
{
    builder_add_value(builder, event->sample, event->metric, event->weight);
    event_log_add(&draft_profile(builder)->events, event);
}

size_t builder_sample_count(const struct builder *builder)
{
    return draft_profile(builder)->samples.list.count;
}

struct sample builder_sample_at(const struct builder *builder, uint32_t sample)
{
    return draft_profile(builder)->samples.list.items[sample];
}

const int64_t *builder_values(const struct builder *builder, uint32_t metric)
{
    return draft_profile(builder)->samples.values.items[metric].items;
}

void builder_revise_sample(struct builder *builder, uint32_t index, struct sample sample)
{
    draft_profile(builder)->samples.list.items[index] = sample;
}

uint32_t builder_node(struct builder *builder, uint32_t location, enum side side)
{
    struct graph *graph = builder->graph;
    uint32_t node = id_map_add(&builder->draft->node_index, id_pair(side, location),
                               (uint32_t)graph->nodes.count);
    if (node == graph->nodes.count) {
        VEC_PUSH(&graph->nodes,
                 (struct graph_node){.location = location, .side = side, .calls = CALLS_UNKNOWN});
        pad_graph(graph);
        values_fit(builder, graph->values.count);
    }
    return node;
}

uint32_t builder_arc(struct builder *builder, uint32_t caller, uint32_t callee)
{
    struct graph *graph = builder->graph;
    uint32_t arc = id_map_add(&builder->draft->arc_index, id_pair(caller, callee),
                              (uint32_t)graph->arcs.count);
    if (arc == graph->arcs.count) {
        VEC_PUSH(&graph->arcs, (struct arc){caller, callee, CALLS_UNKNOWN});
        builder_within(builder, graph->arcs.count, LIMIT_ITEMS, "arcs");
        pad_graph(graph);
        values_fit(builder, graph->values.count);
    }
    return arc;
}

void builder_add_calls(struct builder *builder, int64_t *sum, int64_t calls)
{
    if (*sum == CALLS_UNKNOWN)
        *sum = calls;
    else if (calls != CALLS_UNKNOWN)
        builder_add(builder, sum, calls);
}
