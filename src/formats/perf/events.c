#include "perf.h"

struct perf_event {
    struct slice name;
    uint32_t metric;
    uint32_t counter; /* the metric of its samples; NO_INDEX while each has weighed 1 */
    int64_t samples;
    int64_t period; /* 0 if it varies */
};

static bool is_clock(struct slice name)
{
    return slice_starts(name, "cpu-clock") || slice_starts(name, "task-clock");
}

static uint32_t add_event(struct perf_events *events, const struct perf_header *header)
{
    struct text spelled = {0};
    perf_event_name(header->event, &spelled);
    if (!spelled.length)
        text_add_string(&spelled, header->period < 0 ? "samples" : "events");
    struct builder *builder = events->builder;
    struct slice name = builder_text(builder, builder_string(builder, text_slice(&spelled)));
    text_free(&spelled);
    for (uint32_t i = 0; i < events->events.count; i++)
        if (slice_equal(events->events.items[i].name, name))
            return i;
    bool timed = is_clock(name) && header->period >= 0;
    uint32_t metric = builder_metric(builder, name, timed ? SLICE("nanoseconds") : SLICE("count"));
    VEC_PUSH(&events->events, (struct perf_event){name, metric, NO_INDEX, 0, header->period});
    return (uint32_t)events->events.count - 1;
}

uint32_t perf_events_find(struct perf_events *events, const struct perf_header *header)
{
    uint32_t spelling = interner_add(&events->spellings, header->event);
    if (spelling == events->by_spelling.count)
        VEC_PUSH(&events->by_spelling, add_event(events, header));
    return events->by_spelling.items[spelling];
}

/* Each sample so far has weighed 1, so the count starts as a copy. */
static void add_counter(struct builder *builder, struct perf_event *event)
{
    string_id name = builder_format(builder, "%.*s_samples", SLICE_ARGS(event->name));
    event->counter = builder_metric(builder, builder_text(builder, name), SLICE("count"));
    if (!builder->error->failed)
        builder_copy_metric(builder, event->metric, event->counter);
}

static void add_weight(struct builder *builder, struct event event)
{
    if (event.start == PERF_NO_TIME)
        builder_add_value(builder, event.sample, event.metric, event.weight);
    else
        builder_add_event(builder, event);
}

void perf_events_count(struct perf_events *events, uint32_t event, uint32_t sample, int64_t period,
                       int64_t time)
{
    struct perf_event *counted = &events->events.items[event];
    int64_t weight = period < 0 ? 1 : period;
    if (weight != 1 && counted->counter == NO_INDEX)
        add_counter(events->builder, counted);
    add_weight(events->builder, (struct event){time, 0, weight, sample, counted->metric});
    if (counted->counter != NO_INDEX)
        add_weight(events->builder, (struct event){time, 0, 1, sample, counted->counter});
    counted->samples++;
    if (counted->period != period)
        counted->period = 0;
}

/* An event that says where the time goes, if there is one; among equals, the most sampled. */
static uint32_t main_event(const struct perf_events *events)
{
    uint32_t best = 0;
    bool best_is_time = false;
    for (uint32_t i = 0; i < events->events.count; i++) {
        struct slice name = events->events.items[i].name;
        bool time = is_clock(name) || slice_is(name, "cycles") || slice_is(name, "cpu-cycles") ||
                    slice_ends(name, "/cycles/");
        if (time == best_is_time
                ? events->events.items[i].samples > events->events.items[best].samples
                : time) {
            best = i;
            best_is_time = time;
        }
    }
    return best;
}

static void settle(struct perf_events *events)
{
    struct builder *builder = events->builder;
    struct perf_event *event = &events->events.items[main_event(events)];
    if (events->events.count == 1 && !slice_is(event->name, "samples")) {
        if (event->counter == NO_INDEX)
            add_counter(builder, event);
        builder_metric_at(builder, event->counter)->name =
            builder_string(builder, SLICE("samples"));
    }
    builder->recording->default_metric = event->metric;
    if (event->period > 0) {
        builder->recording->period = event->period;
        builder->recording->period_name = builder_metric_at(builder, event->metric)->name;
        builder->recording->period_unit = builder_metric_at(builder, event->metric)->unit;
    }
    for (size_t i = 0; i < events->events.count; i++) {
        event = &events->events.items[i];
        builder_metric_at(builder, event->metric)->samples[SIDE_AFTER] = event->samples;
        if (event->counter != NO_INDEX)
            builder_metric_at(builder, event->counter)->samples[SIDE_AFTER] = event->samples;
    }
}

void perf_events_finish(struct perf_events *events)
{
    if (events->events.count && !events->builder->error->failed)
        settle(events);
    interner_free(&events->spellings);
    VEC_FREE(&events->by_spelling);
    VEC_FREE(&events->events);
}
