/* Chrome's trace events: an array of them, or an object that has it as `traceEvents`. The file is
 * never held whole. */
#include "chrome.h"

#include "ncprof/base/limits.h"
#include "ncprof/base/number.h"
#include "ncprof/formats/json/document.h"

/* A writer may start the array with an empty object. */
#define EVENTS_PROBED 3

uint32_t chrome_number(struct chrome_trace *trace, struct interner *keys, struct slice first,
                       struct slice second)
{
    text_clear(&trace->key);
    text_add(&trace->key, first);
    text_add_char(&trace->key, '\0');
    text_add(&trace->key, second);
    uint32_t number = interner_add(keys, text_slice(&trace->key));
    builder_within(trace->builder, number, LIMIT_ITEMS, "threads, profiles or names of spans");
    return number;
}

uint32_t chrome_thread(struct chrome_trace *trace, const struct trace_event *event)
{
    if (trace->threads.count) {
        const struct trace_thread *last = &trace->threads.items[trace->last_thread];
        if (slice_equal(last->tid, event->tid) && slice_equal(last->pid, event->pid))
            return trace->last_thread;
    }
    uint32_t thread = chrome_number(trace, &trace->thread_keys, event->pid, event->tid);
    if (thread == trace->threads.count) {
        struct slice key = trace->thread_keys.keys.items[thread];
        VEC_PUSH(&trace->threads,
                 (struct trace_thread){slice_head(key, event->pid.length),
                                       .tid = slice_from(key, event->pid.length + 1)});
    }
    trace->last_thread = thread;
    return thread;
}

/* Ids are left out of a trace of one thread, so that those of a build add up. */
uint32_t chrome_labels(struct chrome_trace *trace, uint32_t thread)
{
    struct builder *builder = trace->builder;
    const struct trace_thread *own = &trace->threads.items[thread];
    uint32_t process = interner_find(&trace->process_keys, own->pid);
    string_id process_name = process == NO_INDEX ? 0 : trace->process_names.items[process];
    struct thread_names names = {
        .thread = own->name ? builder_text(builder, own->name) : own->tid,
        .process = builder_text(builder, process_name),
    };
    if (trace->several_threads) {
        names.pid = own->pid;
        names.tid = own->tid;
    }
    return document_thread_labels(builder, &names);
}

/* Only what names a span is wanted here. Whoever needs more comes back to `event->args`. */
static void read_args(struct json *json, struct trace_event *event)
{
    static const char *const details[] = {
        "detail", "path", "fileName", "containingFileName", "jsFilePath", "declarationFilePath"};
    event->args = json->rest;
    struct slice key;
    for (json_open(json, '{'); json_member(json, &key);) {
        struct slice value = json_spelled(json);
        event->is_summary |= slice_is(key, "avg ms");
        for (size_t i = 0; i < COUNT_OF(details) && !event->detail.length; i++)
            if (slice_is(key, details[i]))
                event->detail = value;
    }
}

/* Some writers put their numbers in quotes. */
static int64_t take_time(struct json *json)
{
    if (json_peek(json) != '"')
        return json_scaled(json, MICROSECOND);
    struct decimal number;
    int64_t time = 0;
    if (!parse_decimal(json_spelled(json), &number) || !decimal_times(number, MICROSECOND, &time))
        json_fail(json, "expected a time in microseconds");
    return time;
}

static void read_event(struct json *json, struct trace_event *event)
{
    *event = (struct trace_event){.duration = -1};
    struct slice key;
    for (json_open(json, '{'); json_member(json, &key);) {
        if (slice_is(key, "ph"))
            event->phase = json_spelled(json);
        else if (slice_is(key, "name"))
            event->name = json_spelled(json);
        else if (slice_is(key, "pid"))
            event->pid = json_spelled(json);
        else if (slice_is(key, "tid"))
            event->tid = json_spelled(json);
        else if (slice_is(key, "id"))
            event->id = json_spelled(json);
        else if (slice_is(key, "ts"))
            event->time = take_time(json);
        else if (slice_is(key, "dur") && json_peek(json) != 'n')
            event->duration = take_time(json);
        else if (slice_is(key, "args") && json_peek(json) == '{')
            read_args(json, event);
        else
            json_skip(json);
    }
    event->is_summary &= slice_starts(event->name, "Total ");
}

static void take_name(struct chrome_trace *trace, struct json *json,
                      const struct trace_event *event)
{
    json->rest = event->args;
    if (!json_find_member(json, "name"))
        return;
    string_id name = builder_string(trace->builder, json_decode(json, json_spelled(json)));
    if (slice_is(event->name, "thread_name")) {
        uint32_t thread = chrome_thread(trace, event);
        trace->threads.items[thread].name = name;
    } else if (slice_is(event->name, "process_name")) {
        uint32_t process = interner_add(&trace->process_keys, event->pid);
        VEC_PAD(&trace->process_names, (size_t)process + 1);
        trace->process_names.items[process] = name;
    }
}

static void take_event(struct chrome_trace *trace, struct json *json,
                       const struct trace_event *event)
{
    struct slice after = json->rest;
    bool holds_samples = slice_is(event->phase, "P") || slice_is(event->name, "CpuProfile");
    if (event->args.length && slice_is(event->phase, "M"))
        take_name(trace, json, event);
    else if (event->args.length && holds_samples)
        chrome_take_profile(trace, json, event);
    else
        chrome_take_span(trace, json, event);
    json->rest = after;
    json->opened = 0;
}

/* A writer that is killed leaves the array open, perhaps after a comma. In a paste, a code fence
 * follows. False at either end, and the bracket is not taken. */
static bool read_item(struct json *json, bool first, struct trace_event *event)
{
    bool parted = first || json_take(json, ',');
    char next = json_peek(json);
    if (!json->rest.length || next == ']' || next == '`')
        return false;
    if (!parted)
        json_fail(json, "bad JSON: expected a comma");
    read_event(json, event);
    return true;
}

/* False if the array was left open. */
static bool read_events(struct chrome_trace *trace, struct json_stream *stream)
{
    struct json *json = &stream->json;
    for (bool first = true, more = true; more; first = false) {
        struct trace_event event;
        do
            more = read_item(json_stream_try(stream), first, &event);
        while (json_stream_retry(stream));
        more &= !json->error->failed;
        if (more)
            take_event(trace, json, &event);
    }
    return json_take(json, ']');
}

enum top_member {
    TOP_END,
    TOP_EVENTS,
    TOP_OTHER
};

static enum top_member read_top_member(struct chrome_trace *trace, struct json *json)
{
    struct slice key;
    if (!json_member(json, &key))
        return TOP_END;
    if (slice_is(key, "traceEvents") && json_take(json, '['))
        return TOP_EVENTS;
    if (slice_is(key, "beginningOfTime"))
        trace->epoch = take_time(json);
    else if (slice_is(key, "baseTimeNanoseconds"))
        trace->epoch = json_integer(json);
    else
        json_skip(json);
    return TOP_OTHER;
}

static void read_trace(struct chrome_trace *trace, struct json_stream *stream)
{
    if (json_take(&stream->json, '[')) {
        read_events(trace, stream);
        return;
    }
    json_open(&stream->json, '{');
    for (enum top_member member = TOP_OTHER; member != TOP_END;) {
        do
            member = read_top_member(trace, json_stream_try(stream));
        while (json_stream_retry(stream));
        if (member == TOP_EVENTS && !read_events(trace, stream)) {
            builder_cut_short(trace->builder, "the list of events has no end");
            return;
        }
    }
}

static void add_samples(struct chrome_trace *trace)
{
    bool sampled = false;
    for (size_t i = 0; i < trace->profiles.count; i++) {
        if (trace->profiles.items[i].v8.samples.count) {
            trace->threads.items[trace->profiles.items[i].thread].has_samples = true;
            sampled = true;
        }
    }
    size_t threads = 0;
    for (size_t i = 0; i < trace->threads.count; i++) {
        const struct trace_thread *thread = &trace->threads.items[i];
        threads += sampled ? thread->has_samples : thread->spans.count || thread->marks.count;
    }
    trace->several_threads = threads > 1;
    if (trace->several_threads)
        trace->builder->recording->thread_key = builder_string(trace->builder, SLICE(LABEL_THREAD));
    if (sampled)
        chrome_add_profiles(trace);
    else if (threads)
        chrome_add_spans(trace);
    else
        error_record(trace->builder->error,
                     "this Chrome trace has neither V8 samples nor spans (events of the kinds X, B "
                     "and E); asynchronous, instant and counter events make no stacks");
}

static void trace_free(struct chrome_trace *trace)
{
    for (size_t i = 0; i < trace->threads.count; i++) {
        VEC_FREE(&trace->threads.items[i].spans);
        VEC_FREE(&trace->threads.items[i].marks);
        VEC_FREE(&trace->threads.items[i].includes);
    }
    for (size_t i = 0; i < trace->profiles.count; i++) {
        v8_free(&trace->profiles.items[i].v8);
        VEC_FREE(&trace->profiles.items[i].chunks);
    }
    text_free(&trace->key);
    interner_free(&trace->thread_keys);
    VEC_FREE(&trace->threads);
    interner_free(&trace->process_keys);
    VEC_FREE(&trace->process_names);
    interner_free(&trace->profile_keys);
    VEC_FREE(&trace->profiles);
    scripts_free(&trace->scripts);
    interner_free(&trace->span_keys);
    VEC_FREE(&trace->span_locations);
}

static bool load_chrome(struct loader *loader)
{
    struct chrome_trace trace = {.builder = loader->builder, .scripts.builder = loader->builder};
    struct json_stream stream;
    if (document_start_stream(&stream, loader))
        read_trace(&trace, &stream);
    if (document_finish_stream(&stream, loader))
        add_samples(&trace);
    trace_free(&trace);
    return !loader->error->failed;
}

/* DevTools puts its metadata first, and source maps can make that long. */
static bool is_trace_member(struct json *json, struct slice key)
{
    return slice_is(key, "traceEvents") ||
           (slice_is(key, "metadata") &&
            (json_finds_key(*json, "dataOrigin") || json_finds_key(*json, "enhancedTraceVersion")));
}

static bool starts_with_events(struct slice head)
{
    struct error error = {0};
    struct json json = {.whole = head, .rest = document_find(head), .error = &error};
    bool found = false;
    json_open(&json, '[');
    for (int i = 0; i < EVENTS_PROBED && !found && json_item(&json); i++) {
        found = json_finds_key(json, "ph");
        json_skip(&json);
    }
    error_clear(&error);
    return found;
}

static enum match probe_chrome(struct slice head)
{
    return document_probe(head, is_trace_member) || starts_with_events(head) ? MATCH_SURE
                                                                             : MATCH_NO;
}

const struct format chrome_format = {
    .name = "chrome",
    .title = "Chrome trace (DevTools, clang -ftime-trace, tsc, PyTorch)",
    .probe = probe_chrome,
    .load = load_chrome,
    .meaning = "A Chrome trace holds V8's samples of JavaScript, or else spans that the program "
               "marked out itself. Either is by the wall clock, and threads add up. A span's self "
               "is its length less the spans inside it, so it includes waiting and all the work "
               "that has no span. Time outside every span is not counted. b groups spans by the "
               "header, template or file that they are about.",
};
