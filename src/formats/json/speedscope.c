/* speedscope's JSON: shared frames, and a profile for each thread. Members come in any order, so
 * the large ones are passed over and read once the rest is known. */
#include <math.h>

#include "ncprof/base/limits.h"
#include "ncprof/base/number.h"
#include "ncprof/formats/json/document.h"
#include "ncprof/formats/json/nesting.h"
#include "ncprof/formats/json/scripts.h"

#define BILLION INT64_C(1000000000)
/* Kept of a weight that has no finer unit to go to. */
#define DECIMALS 6
#define SCHEMA_URL_BYTES 64

/* One of the document's profiles. The slices are where those members' values start. */
struct speedscope_thread {
    struct slice samples, weights, events, start, end;
    struct unit unit;
    uint32_t metric;
    uint32_t labels;
};

struct speedscope_frame {
    uint32_t location;
    bool is_managed_leaf;
};

struct speedscope {
    struct json json;
    struct builder *builder;
    struct scripts scripts;
    VEC(struct speedscope_frame) frames;
    VEC(struct speedscope_thread) threads;
    index_vec stack;
    bool counts_waiting;
    bool lacks_times; /* in some thread, so that the times of the others would mislead */
    int64_t rows;     /* in the lists of samples */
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
            file = script_file(document->builder, json_string(json));
        else if (slice_is(key, "line") && json_peek(json) != '"')
            line = json_integer(json);
        else if (slice_is(key, "col") && json_peek(json) != '"')
            column = json_integer(json);
        else
            json_skip(json);
    }
    /* The line is often the one that was running, so it does not tell namesakes apart. */
    struct script_function function = {.name = name, .file = file};
    if (!name) {
        function.line = line_number(line);
        function.column = line_number(column);
    }
    /* dotnet-trace ends stacks in one of these, which would hold all the methods' own time. Time
     * outside managed code is worth its frame, since it includes waiting. */
    struct slice text = builder_text(document->builder, name);
    struct scripts *scripts = &document->scripts;
    struct speedscope_frame frame = {
        scripts_location(scripts, scripts_add(scripts, function), line),
        .is_managed_leaf = !file && slice_is(text, "CPU_TIME")};
    document->counts_waiting |= slice_is(text, "UNMANAGED_CODE_TIME");
    VEC_PUSH(&document->frames, frame);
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

static struct speedscope_frame take_frame(struct speedscope *document)
{
    uint64_t index = (uint64_t)json_integer(&document->json);
    if (index < document->frames.count)
        return document->frames.items[index];
    json_fail(&document->json, "this frame is not among the shared frames");
    return (struct speedscope_frame){0};
}

/* Fractions then add up without drift, and a whole number keeps every digit. */
static wide_integer take_billionths(struct json *json)
{
    struct slice start = json->rest;
    double number = json_number(json);
    if (fabs(number) < 0x1p53)
        return (wide_integer)llround(number) * BILLION +
               llround((number - round(number)) * BILLION);
    json->rest = start;
    return (wide_integer)json_integer(json) * BILLION;
}

/* Adds billionths of the thread's unit to a sample. The first fraction gives the metric decimals.
 */
static void add_weight(struct speedscope *document, const struct speedscope_thread *thread,
                       uint32_t sample, wide_integer weight)
{
    struct builder *builder = document->builder;
    struct metric *metric = builder_metric_at(builder, thread->metric);
    int64_t value = 0;
    bool fits = round_quotient(weight, BILLION, &value) &&
                magnitude(value) <= (uint64_t)(INT64_MAX / thread->unit.factor);
    if (thread->unit.family != UNIT_TIME && !metric->decimals &&
        (wide_integer)value * BILLION != weight) {
        builder_scale_metric(builder, thread->metric, (struct ratio){power_of_ten(DECIMALS), 1});
        metric->decimals = DECIMALS;
    }
    if (!fits || !round_quotient(weight * thread->unit.factor,
                                 BILLION / power_of_ten(metric->decimals), &value))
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
        uint32_t location = take_frame(document).location;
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
        add_weight(document, thread, sample, weighted ? take_billionths(&weights) : BILLION);
    }
    if (weighted && json_item(&weights))
        json_fail(&weights, "a profile has more weights than samples");
}

/* In nanoseconds, or in billionths of any other unit. */
static wide_integer take_time(struct json *json, struct unit unit)
{
    return unit.family == UNIT_TIME ? json_scaled(json, unit.factor) : take_billionths(json);
}

struct evented {
    const struct speedscope_thread *thread;
    struct nesting nesting;
    wide_integer now;
};

/* Time with nothing open is idle, and speedscope does not count it either. */
static void advance(struct speedscope *document, struct evented *evented, wide_integer time)
{
    const struct speedscope_thread *thread = evented->thread;
    bool is_open = evented->nesting.open != NO_INDEX, is_time = thread->unit.family == UNIT_TIME;
    if (is_open && time < evented->now)
        json_fail(&document->json, "this event is earlier than the one before it");
    else if (is_time && !document->lacks_times)
        nesting_advance(&evented->nesting, thread->metric, (int64_t)time);
    else if (is_open && time > evented->now)
        add_weight(document, thread, nesting_sample(&evented->nesting),
                   is_time ? (time - evented->now) * BILLION / thread->unit.factor
                           : time - evented->now);
    evented->now = time;
}

static void read_event(struct speedscope *document, struct evented *evented)
{
    struct json *json = &document->json;
    struct nesting *nesting = &evented->nesting;
    struct slice key;
    struct speedscope_frame frame = {.location = NO_INDEX};
    bool opens = false;
    for (json_open(json, '{'); json_member(json, &key);) {
        if (slice_is(key, "type"))
            opens = slice_is(json_string(json), "O");
        else if (slice_is(key, "frame"))
            frame = take_frame(document);
        else if (slice_is(key, "at"))
            advance(document, evented, take_time(json, evented->thread->unit));
        else
            json_skip(json);
    }
    uint32_t location = frame.is_managed_leaf ? NO_INDEX : frame.location;
    if (frame.location == NO_INDEX)
        json_fail(json, "this event has no frame");
    else if (opens)
        nesting_open(nesting, location);
    else if (nesting->open != NO_INDEX &&
             nesting->tree.calls.items[nesting->open].location == location)
        nesting_close(nesting);
    else
        json_fail(json, "this event closes a frame that is not the innermost open one");
}

/* dotnet-trace has put these in quotes. */
static wide_integer take_bound(struct json *json, struct slice value, struct unit unit)
{
    json->rest = value;
    return value.start && json_peek(json) != '"' ? take_time(json, unit) : 0;
}

static void read_evented(struct speedscope *document, const struct speedscope_thread *thread)
{
    struct json *json = &document->json;
    struct evented evented = {
        thread,
        .nesting = nesting_start(document->builder, (struct sample){.label_set = thread->labels})};
    json->rest = thread->events;
    for (json_open(json, '['); json_item(json);)
        read_event(document, &evented);
    wide_integer end = take_bound(json, thread->end, thread->unit);
    advance(document, &evented, MAX(end, evented.now));
    int64_t length, *duration = &document->builder->recording->duration;
    if (thread->unit.family == UNIT_TIME && end > 0 &&
        round_quotient(end - take_bound(json, thread->start, thread->unit), 1, &length))
        *duration = MAX(*duration, length);
    nesting_finish(&evented.nesting);
}

static uint32_t find_metric(struct builder *builder, struct unit unit)
{
    if (unit.family == UNIT_TIME)
        return builder_metric(builder, SLICE("time"), SLICE("nanoseconds"));
    if (unit.family == UNIT_BYTES)
        return builder_metric(builder, SLICE("space"), SLICE("bytes"));
    return builder_metric(builder, SLICE("samples"), SLICE("count"));
}

static void read_profile(struct speedscope *document)
{
    struct json *json = &document->json;
    struct speedscope_thread thread = {.unit = {UNIT_COUNT, 1, 0}};
    struct slice key;
    for (json_open(json, '{'); json_member(json, &key);) {
        if (slice_is(key, "name"))
            thread.labels = document_thread_labels(
                document->builder, &(struct thread_names){.thread = json_string(json)});
        else if (slice_is(key, "unit"))
            thread.unit = unit_named(json_string(json));
        else if (slice_is(key, "samples"))
            thread.samples = pass_value(json);
        else if (slice_is(key, "weights"))
            thread.weights = pass_value(json);
        else if (slice_is(key, "events"))
            thread.events = pass_value(json);
        else if (slice_is(key, "startValue"))
            thread.start = pass_value(json);
        else if (slice_is(key, "endValue"))
            thread.end = pass_value(json);
        else
            json_skip(json);
    }
    if (!thread.samples.start && !thread.events.start)
        json_fail(json, "a profile has neither samples nor events");
    thread.metric = find_metric(document->builder, thread.unit);
    document->lacks_times |= thread.samples.start != NULL;
    VEC_PUSH(&document->threads, thread);
}

static void add_threads(struct speedscope *document)
{
    struct slice after = document->json.rest;
    for (size_t i = 0; i < document->threads.count; i++) {
        if (document->threads.items[i].samples.start)
            read_sampled(document, &document->threads.items[i]);
        else
            read_evented(document, &document->threads.items[i]);
    }
    document->json.rest = after;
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
    struct slice key;
    for (json_open(json, '{'); json_member(json, &key);) {
        if (slice_is(key, "shared"))
            read_shared(document);
        else if (slice_is(key, "profiles"))
            for (json_open(json, '['); json_item(json);)
                read_profile(document);
        else if (slice_is(key, "exporter"))
            builder_detail(document->builder, "exporter", json_string(json));
        else
            json_skip(json);
    }
    add_threads(document);
    if (builder_metric_count(document->builder))
        describe_metric(document);
    else
        error_record(json->error, "the speedscope file is empty: it has no profiles");
}

static bool load_speedscope(struct loader *loader)
{
    struct speedscope document = {.builder = loader->builder, .scripts.builder = loader->builder};
    if (document_start(&document.json, loader))
        read_document(&document);
    scripts_free(&document.scripts);
    VEC_FREE(&document.frames);
    VEC_FREE(&document.threads);
    VEC_FREE(&document.stack);
    return document_finish(&document.json, loader);
}

static bool is_speedscope(struct json *json, struct slice key)
{
    if (slice_is(key, "$schema"))
        return slice_contains(slice_head(json->rest, SCHEMA_URL_BYTES), "speedscope");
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
