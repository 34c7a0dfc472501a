/* speedscope's JSON: shared frames, and a profile for each thread. Members come in any order, so
 * the large ones are passed over and read once the rest is known. */
#include "document.h"
#include "ncprof/base/limits.h"
#include "ncprof/base/number.h"
#include "ncprof/model/call_tree.h"

/* Kept of a weight that has no finer unit to go to. */
#define DECIMALS 6

struct speedscope {
    struct json json;
    struct builder *builder;
    index_vec frames; /* locations */
    index_vec stack;
    uint32_t managed_leaf; /* a location that is no frame, or NO_INDEX */
    bool counts_waiting;
    int64_t rows; /* in the lists of samples */
};

/* One of the document's profiles. The slices are where those members' values start. */
struct speedscope_thread {
    struct slice samples, weights, events, end;
    struct unit unit;
    uint32_t metric;
    uint32_t labels;
};

static struct slice pass_value(struct json *json)
{
    struct slice start = json->rest;
    json_skip(json);
    return start;
}

static void read_frame(struct speedscope *document)
{
    struct json *json = &document->json;
    struct slice key;
    string_id name = 0, file = 0;
    int64_t line = 0, column = 0;
    for (json_open(json, '{'); json_member(json, &key);) {
        if (slice_is(key, "name"))
            name = builder_string(document->builder, json_string(json));
        else if (slice_is(key, "file"))
            file = builder_string(document->builder, json_string(json));
        else if (slice_is(key, "line") && json_peek(json) != '"')
            line = json_integer(json);
        else if (slice_is(key, "col") && json_peek(json) != '"')
            column = json_integer(json);
        else
            json_skip(json);
    }
    uint32_t location = script_location(document->builder, name, file, line, column);
    /* dotnet-trace ends stacks in one of these, which would hold all the methods' own time. Time
     * outside managed code is worth its frame, since it includes waiting. */
    struct slice text = builder_text(document->builder, name);
    if (!file && slice_is(text, "CPU_TIME"))
        document->managed_leaf = location;
    document->counts_waiting |= slice_is(text, "UNMANAGED_CODE_TIME");
    VEC_PUSH(&document->frames, location);
}

static void read_shared(struct speedscope *document)
{
    struct json *json = &document->json;
    struct slice key;
    for (json_open(json, '{'); json_member(json, &key);) {
        if (!slice_is(key, "frames"))
            json_skip(json);
        else
            for (json_open(json, '['); json_item(json);)
                read_frame(document);
    }
}

static uint32_t take_frame(struct speedscope *document)
{
    uint64_t index = (uint64_t)json_integer(&document->json);
    if (index < document->frames.count)
        return document->frames.items[index];
    json_fail(&document->json, "this frame is not among the shared frames");
    return 0;
}

/* Adds a value in the thread's unit to a sample. The first fraction gives the metric decimals. */
static void add_weight(struct speedscope *document, const struct speedscope_thread *thread,
                       uint32_t sample, amount weight)
{
    struct builder *builder = document->builder;
    struct metric *metric = builder_metric_at(builder, thread->metric);
    int64_t value = 0;
    weight *= (amount)thread->unit.factor;
    if (thread->unit.family != UNIT_TIME && !metric->decimals && round_to_integer(weight, &value) &&
        (amount)value != weight) {
        builder_scale_metric(builder, thread->metric, (struct ratio){power_of_ten(DECIMALS), 1});
        metric->decimals = DECIMALS;
    }
    if (!round_to_integer(weight * (amount)power_of_ten(metric->decimals), &value))
        json_fail(&document->json, "a weight overflows 64 bits");
    builder_add_value(builder, sample, thread->metric, value);
}

static uint32_t take_stack(struct speedscope *document, uint32_t labels)
{
    index_vec *stack = &document->stack;
    stack->count = 0;
    VEC_RESERVE(stack, 1);
    for (json_open(&document->json, '[');
         stack->count <= LIMIT_DEPTH && json_item(&document->json);) {
        uint32_t location = take_frame(document);
        VEC_PUSH(stack, location);
    }
    stack_id id = builder_stack_from_root(document->builder, stack->items, stack->count);
    return builder_sample(document->builder, (struct sample){id, .label_set = labels});
}

static void read_sampled(struct speedscope *document, const struct speedscope_thread *thread)
{
    struct json *samples = &document->json;
    struct json weights = {
        .whole = samples->whole, .rest = thread->weights, .error = samples->error};
    bool weighted = thread->weights.start != NULL;
    samples->rest = thread->samples;
    if (weighted)
        json_open(&weights, '[');
    for (json_open(samples, '['); json_item(samples); document->rows++) {
        uint32_t sample = take_stack(document, thread->labels);
        if (weighted && !json_item(&weights))
            json_fail(samples, "a profile has more samples than weights");
        add_weight(document, thread, sample, weighted ? json_number(&weights) : 1);
    }
    if (weighted && json_item(&weights))
        json_fail(&weights, "a profile has more weights than samples");
}

/* Events open and close frames. Each distinct stack is a node, whose sample is looked up once. */
struct timeline {
    struct call_tree tree;
    struct id_map node_of; /* by parent and location */
    struct id_map sample_of;
    uint32_t open;
    amount now;
};

/* Time with nothing open is idle, and speedscope does not count it either. */
static void advance(struct speedscope *document, const struct speedscope_thread *thread,
                    struct timeline *timeline, amount time)
{
    if (timeline->open != NO_INDEX && time < timeline->now)
        json_fail(&document->json, "this event is earlier than the one before it");
    if (timeline->open != NO_INDEX && time > timeline->now) {
        uint32_t sample = id_map_get(&timeline->sample_of, timeline->open);
        if (sample == NO_INDEX) {
            const struct call *leaf = &timeline->tree.calls.items[timeline->open];
            uint32_t node =
                leaf->location == document->managed_leaf ? leaf->parent : timeline->open;
            stack_id stack = call_tree_stack(&timeline->tree, document->builder, node);
            sample = builder_sample(document->builder,
                                    (struct sample){stack, .label_set = thread->labels});
            id_map_add(&timeline->sample_of, timeline->open, sample);
        }
        add_weight(document, thread, sample, time - timeline->now);
    }
    timeline->now = time;
}

/* To the nanosecond, so that the differences add up without drift. */
static amount take_time(struct json *json, struct unit unit)
{
    if (unit.family != UNIT_TIME)
        return json_number(json);
    return (amount)json_scaled(json, unit.factor) / (amount)unit.factor;
}

static void read_event(struct speedscope *document, const struct speedscope_thread *thread,
                       struct timeline *timeline)
{
    struct json *json = &document->json;
    struct slice key;
    uint32_t location = NO_INDEX;
    bool opens = false;
    for (json_open(json, '{'); json_member(json, &key);) {
        if (slice_is(key, "type"))
            opens = slice_is(json_string(json), "O");
        else if (slice_is(key, "frame"))
            location = take_frame(document);
        else if (slice_is(key, "at"))
            advance(document, thread, timeline, take_time(json, thread->unit));
        else
            json_skip(json);
    }
    uint32_t open = timeline->open, fresh = (uint32_t)timeline->tree.calls.count;
    if (location == NO_INDEX) {
        json_fail(json, "this event has no frame");
    } else if (opens) {
        timeline->open = id_map_add(&timeline->node_of, id_pair(open, location), fresh);
        if (timeline->open == fresh)
            call_tree_add(&timeline->tree, open, location);
        builder_within(document->builder, fresh, LIMIT_SAMPLES, "nodes in a call tree");
    } else if (open != NO_INDEX && timeline->tree.calls.items[open].location == location) {
        timeline->open = timeline->tree.calls.items[open].parent;
    } else {
        json_fail(json, "this event closes a frame that is not the innermost open one");
    }
}

static void read_evented(struct speedscope *document, const struct speedscope_thread *thread)
{
    struct json *json = &document->json;
    struct timeline timeline = {.open = NO_INDEX};
    json->rest = thread->events;
    for (json_open(json, '['); json_item(json);)
        read_event(document, thread, &timeline);
    if (thread->end.start && timeline.open != NO_INDEX) {
        json->rest = thread->end;
        amount end = take_time(json, thread->unit);
        advance(document, thread, &timeline, MAX(end, timeline.now));
    }
    call_tree_free(&timeline.tree);
    id_map_free(&timeline.node_of);
    id_map_free(&timeline.sample_of);
}

static uint32_t find_metric(struct builder *builder, struct unit unit)
{
    if (unit.family == UNIT_TIME)
        return builder_metric(builder, SLICE("time"), SLICE("nanoseconds"));
    if (unit.family == UNIT_BYTES)
        return builder_metric(builder, SLICE("space"), SLICE("bytes"));
    return builder_metric(builder, SLICE("samples"), SLICE("count"));
}

static uint32_t thread_labels(struct builder *builder, struct slice name)
{
    struct label label = builder_text_label(builder, LABEL_THREAD, name);
    return name.length ? builder_labels(builder, &label, 1) : 0;
}

static void read_profile(struct speedscope *document)
{
    struct json *json = &document->json;
    struct speedscope_thread thread = {.unit = {UNIT_COUNT, 1}};
    struct slice key;
    for (json_open(json, '{'); json_member(json, &key);) {
        if (slice_is(key, "name"))
            thread.labels = thread_labels(document->builder, json_string(json));
        else if (slice_is(key, "unit"))
            thread.unit = unit_named(json_string(json));
        else if (slice_is(key, "samples"))
            thread.samples = pass_value(json);
        else if (slice_is(key, "weights"))
            thread.weights = pass_value(json);
        else if (slice_is(key, "events"))
            thread.events = pass_value(json);
        else if (slice_is(key, "endValue"))
            thread.end = pass_value(json);
        else
            json_skip(json);
    }
    struct slice after = json->rest;
    thread.metric = find_metric(document->builder, thread.unit);
    if (thread.samples.start)
        read_sampled(document, &thread);
    else if (thread.events.start)
        read_evented(document, &thread);
    else
        json_fail(json, "a profile has neither samples nor events");
    json->rest = after;
}

/* The format does not say whether a row is one sample or the sum of many, nor whether blocked
 * threads count. That is known of some writers. */
static void describe_metric(struct speedscope *document)
{
    struct slice exporter = builder_find_detail(document->builder, "exporter");
    struct metric *metric = builder_metric_at(document->builder, 0);
    document->builder->recording->default_metric = 0;
    if (slice_starts(exporter, "py-spy") || slice_starts(exporter, "rbspy"))
        metric->samples[SIDE_AFTER] = document->rows;
    metric->subject = document->counts_waiting ? SUBJECT_WALL : SUBJECT_UNKNOWN;
}

static void read_document(struct speedscope *document)
{
    struct json *json = &document->json;
    struct slice key, profiles = SLICE("[]");
    for (json_open(json, '{'); json_member(json, &key);) {
        if (slice_is(key, "shared"))
            read_shared(document);
        else if (slice_is(key, "profiles"))
            profiles = pass_value(json);
        else if (slice_is(key, "exporter"))
            builder_detail(document->builder, "exporter", json_string(json));
        else
            json_skip(json);
    }
    struct slice after = json->rest;
    json->rest = profiles;
    for (json_open(json, '['); json_item(json);)
        read_profile(document);
    json->rest = after;
    if (builder_metric_count(document->builder))
        describe_metric(document);
    else
        error_record(json->error, "the speedscope file is empty: it has no profiles");
}

static bool load_speedscope(struct loader *loader)
{
    struct speedscope document = {.builder = loader->builder, .managed_leaf = NO_INDEX};
    if (document_start(&document.json, loader))
        read_document(&document);
    VEC_FREE(&document.frames);
    VEC_FREE(&document.stack);
    return document_finish(&document.json, loader);
}

static bool is_speedscope(struct json *json, struct slice key)
{
    if (slice_is(key, "$schema"))
        return slice_contains(slice_head(json->rest, 64), "speedscope");
    if (slice_is(key, "shared"))
        return json_finds_key(*json, "frames");
    return slice_is(key, "profiles") &&
           (json_finds_key(*json, "startValue") || json_finds_key(*json, "endValue"));
}

static enum match probe_speedscope(struct slice head)
{
    return document_probe(head, is_speedscope) ? MATCH_SURE : MATCH_NO;
}

const struct format speedscope_format = {
    .name = "speedscope",
    .title = "speedscope JSON (py-spy, rbspy, dotnet-trace)",
    .probe = probe_speedscope,
    .load = load_speedscope,
    .modules_split_functions = true,
    .meaning = "A speedscope file holds stacks with weights, or the times at which frames opened "
               "and closed. It does not say how they were measured: whether waiting counts depends "
               "on the profiler that wrote it.",
};
