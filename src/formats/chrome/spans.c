/* The spans of a trace. They come in any order, and nest by their times alone. */
#include "chrome.h"
#include "ncprof/base/limits.h"
#include "ncprof/formats/json/nesting.h"
#include "ncprof/formats/locate.h"

enum {
    METRIC_CALLS,
    METRIC_TIME
};

/* The end of a span that has not been closed. */
#define STILL_OPEN INT64_MAX

/* The detail is the frame's file, so that rows can be grouped by it. */
static uint32_t locate(struct chrome_trace *trace, struct json *json,
                       const struct trace_event *event)
{
    struct builder *builder = trace->builder;
    uint32_t index = chrome_number(trace, &trace->span_keys, event->name, event->detail);
    if (index < trace->span_locations.count)
        return trace->span_locations.items[index];
    struct slice name = event->name.length ? json_decode(json, event->name) : SLICE("(unnamed)");
    struct function function = {.name = builder_string(builder, name)};
    function.file = builder_string(builder, json_decode(json, event->detail));
    VEC_PUSH(&trace->span_locations, locate_function(builder, 0, 0, function, 0));
    return VEC_LAST(&trace->span_locations);
}

/* From version 19, clang writes the time in a header as a pair of asynchronous events. */
static bool is_include(const struct trace_event *event)
{
    return (slice_is(event->phase, "b") || slice_is(event->phase, "e")) &&
           slice_is(event->name, "Source");
}

void chrome_take_span(struct chrome_trace *trace, struct json *json,
                      const struct trace_event *event)
{
    bool is_whole = slice_is(event->phase, "X") && event->duration >= 0;
    bool is_mark = slice_is(event->phase, "B") || slice_is(event->phase, "E");
    trace->is_clang |= event->is_summary;
    if (event->is_summary || !(is_whole || is_mark || is_include(event)) ||
        !builder_within(trace->builder, ++trace->span_count, LIMIT_SAMPLES, "spans"))
        return;
    uint32_t index = chrome_thread(trace, event);
    struct trace_thread *thread = &trace->threads.items[index];
    struct span span = {event->time, STILL_OPEN, NO_INDEX, (uint32_t)trace->span_count};
    if (slice_is(event->phase, "e")) {
        if (thread->includes.count)
            thread->spans.items[thread->includes.items[--thread->includes.count]].end = span.start;
        return;
    }
    if (!slice_is(event->phase, "E"))
        span.location = locate(trace, json, event);
    if (is_whole && __builtin_add_overflow(span.start, event->duration, &span.end))
        json_fail(json, "the end of a span overflows 64 bits");
    if (slice_is(event->phase, "b"))
        VEC_PUSH(&thread->includes, (uint32_t)thread->spans.count);
    span_vec *list = is_mark ? &thread->marks : &thread->spans;
    VEC_PUSH(list, span);
}

/* By start, then the longest first, then as in the file. */
static int compare_spans(const void *left, const void *right)
{
    const struct span *a = left, *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    if (a->end != b->end)
        return a->end > b->end ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

static void sort_spans(span_vec *spans)
{
    if (spans->count)
        qsort(spans->items, spans->count, sizeof *spans->items, compare_spans);
}

/* A closing mark closes the latest span, whatever its name. What stays open ends at the thread's
 * last moment. */
static void pair_marks(struct trace_thread *thread)
{
    index_vec open = {0};
    int64_t last = INT64_MIN;
    sort_spans(&thread->marks);
    for (size_t i = 0; i < thread->marks.count; i++) {
        struct span mark = thread->marks.items[i];
        if (mark.location != NO_INDEX) {
            VEC_PUSH(&open, (uint32_t)thread->spans.count);
            VEC_PUSH(&thread->spans, mark);
        } else if (open.count) {
            thread->spans.items[open.items[--open.count]].end = mark.start;
        }
        last = mark.start;
    }
    struct span *spans = thread->spans.items;
    for (size_t i = 0; i < thread->spans.count; i++)
        last = MAX(last, spans[i].end == STILL_OPEN ? spans[i].start : spans[i].end);
    for (size_t i = 0; i < thread->spans.count; i++)
        spans[i].end = MIN(spans[i].end, last);
    VEC_FREE(&open);
    VEC_FREE(&thread->marks);
}

struct span_stack {
    struct nesting nesting;
    span_vec open;
    size_t cut; /* spans that outlasted their parents */
};

static void close_span(struct span_stack *stack, int64_t time)
{
    nesting_advance(&stack->nesting, METRIC_TIME, time);
    nesting_close(&stack->nesting);
    stack->open.count--;
}

static bool is_header(const struct chrome_trace *trace, struct span span)
{
    return trace->is_clang &&
           slice_is(builder_site_at(trace->builder, span.location).name, "Source");
}

/* Two spans can seem to overlap where the second only follows the first: times are rounded, and
 * clang enters the next header while it looks ahead from the end of a declaration. */
static bool follows(const struct chrome_trace *trace, struct span span, struct span open)
{
    return span.end > open.end && ((uint64_t)open.end - (uint64_t)span.start < MICROSECOND ||
                                   (is_header(trace, span) && !is_header(trace, open)));
}

static void open_span(const struct chrome_trace *trace, struct span_stack *stack, struct span span)
{
    struct nesting *nesting = &stack->nesting;
    while (stack->open.count && (VEC_LAST(&stack->open).end <= span.start ||
                                 follows(trace, span, VEC_LAST(&stack->open))))
        close_span(stack, MIN(VEC_LAST(&stack->open).end, span.start));
    if (stack->open.count && span.end > VEC_LAST(&stack->open).end) {
        struct span parent = VEC_LAST(&stack->open);
        stack->cut += (uint64_t)span.end - (uint64_t)parent.end > MICROSECOND && !trace->is_clang;
        span.end = parent.end;
    }
    span.end = MAX(span.end, span.start);
    nesting_advance(nesting, METRIC_TIME, span.start);
    nesting_open(nesting, span.location);
    VEC_PUSH(&stack->open, span);
    builder_within(trace->builder, stack->open.count, LIMIT_DEPTH, "frames in one stack");
    builder_add_event(trace->builder,
                      &(struct event){span.start, 0, 1, nesting_sample(nesting), METRIC_CALLS});
}

/* Returns how many spans were cut. A span does not say whether its thread ran or waited. */
static size_t add_thread(struct chrome_trace *trace, uint32_t index)
{
    struct trace_thread *thread = &trace->threads.items[index];
    struct sample like = {.label_set = chrome_labels(trace, index), .state = STATE_UNKNOWN};
    struct span_stack stack = {.nesting = nesting_start(trace->builder, like)};
    for (size_t i = 0; i < thread->spans.count && !trace->builder->error->failed; i++)
        open_span(trace, &stack, thread->spans.items[i]);
    while (stack.open.count)
        close_span(&stack, VEC_LAST(&stack.open).end);
    VEC_FREE(&stack.open);
    VEC_FREE(&thread->spans);
    nesting_finish(&stack.nesting);
    return stack.cut;
}

void chrome_add_spans(struct chrome_trace *trace)
{
    struct builder *builder = trace->builder;
    builder_metric(builder, SLICE("calls"), SLICE("count"));
    builder_metric(builder, SLICE("time"), SLICE("nanoseconds"));
    int64_t first = INT64_MAX;
    size_t cut = 0;
    for (uint32_t i = 0; i < trace->threads.count; i++) {
        span_vec *spans = &trace->threads.items[i].spans;
        pair_marks(&trace->threads.items[i]);
        /* clang writes a span as it ends, so of two equal ones the later is the parent. */
        for (size_t j = 0; trace->is_clang && j < spans->count; j++)
            spans->items[j].order = ~spans->items[j].order;
        sort_spans(spans);
        if (!spans->count)
            continue;
        first = MIN(first, spans->items[0].start);
        cut += add_thread(trace, i);
    }
    if (trace->epoch && __builtin_add_overflow(trace->epoch, first, &builder->recording->time))
        builder->recording->time = 0;
    if (cut)
        builder_note(builder, "%zu span%s outlasted the span around, and counted only to its end",
                     cut, cut == 1 ? "" : "s");
}
