#include <inttypes.h>

#include "ncprof/base/date.h"
#include "perf.h"

/* The samples of `perf record ... sleep N` must cover this much of N for that to be their window.
 */
#define LEAST_SLEEP_SHARE 0.9

struct perf_event {
    struct slice name;
    uint32_t metric;
    uint32_t counter; /* the metric of its samples; NO_INDEX while each has weighed 1 */
    int64_t samples;
    int64_t period; /* 0 if it varies */
    bool is_timed;
};

static struct label id_label(struct builder *builder, const char *key, int64_t id)
{
    return (struct label){.key = builder_string(builder, slice_of(key)), .number = id};
}

uint32_t perf_task_labels(struct builder *builder, struct perf_task task)
{
    struct label labels[4];
    size_t count = 0;
    struct text thread = {0};
    text_add(&thread, task.command);
    if (task.has_tid)
        text_format(&thread, thread.length ? " (%" PRId64 ")" : "%" PRId64, task.tid);
    if (thread.length)
        labels[count++] = builder_text_label(builder, LABEL_THREAD, text_slice(&thread));
    if (task.command.length)
        labels[count++] = builder_text_label(builder, "command", task.command);
    if (task.has_pid)
        labels[count++] = id_label(builder, "pid", task.pid);
    if (task.has_tid)
        labels[count++] = id_label(builder, "tid", task.tid);
    text_free(&thread);
    return builder_labels(builder, labels, count);
}

bool perf_refuse_empty(struct builder *builder, const char *what)
{
    bool is_cut = builder_find_detail(builder, DETAIL_CUT_SHORT).length;
    return error_set(builder->error, "%s has no samples%s", what,
                     is_cut ? ": it is cut short before the end of the first" : "");
}

static bool is_clock(struct slice name)
{
    return slice_starts(name, "cpu-clock") || slice_starts(name, "task-clock");
}

static uint32_t add_event(struct perf_events *events, struct slice spelling, int64_t period)
{
    struct text spelled = {0};
    perf_event_name(spelling, &spelled);
    if (!spelled.length)
        text_add_string(&spelled, period == PERF_NO_PERIOD ? "samples" : "events");
    struct builder *builder = events->builder;
    struct slice name = builder_text(builder, builder_string(builder, text_slice(&spelled)));
    text_free(&spelled);
    for (uint32_t i = 0; i < events->events.count; i++)
        if (slice_equal(events->events.items[i].name, name))
            return i;
    bool timed = is_clock(name) && period != PERF_NO_PERIOD;
    uint32_t metric = builder_metric(builder, name, timed ? SLICE("nanoseconds") : SLICE("count"));
    VEC_PUSH(&events->events, (struct perf_event){name, metric, NO_INDEX, 0, period, timed});
    return (uint32_t)events->events.count - 1;
}

uint32_t perf_events_find(struct perf_events *events, struct slice spelling, int64_t period)
{
    uint32_t index = interner_add(&events->spellings, spelling);
    if (index == events->by_spelling.count)
        VEC_PUSH(&events->by_spelling, add_event(events, spelling, period));
    return events->by_spelling.items[index];
}

/* Each sample so far has weighed 1, so the count starts as a copy. */
static void add_counter(struct builder *builder, struct perf_event *event)
{
    string_id name = builder_format(builder, "%.*s_samples", SLICE_ARGS(event->name));
    event->counter = builder_metric(builder, builder_text(builder, name), SLICE("count"));
    if (!builder->error->failed)
        builder_copy_metric(builder, event->metric, event->counter);
}

static void add_weight(struct builder *builder, uint32_t sample, uint32_t metric, int64_t weight,
                       int64_t time)
{
    if (time == PERF_NO_TIME)
        builder_add_value(builder, sample, metric, weight);
    else
        builder_add_event(builder, &(struct event){time, 0, weight, sample, metric});
}

void perf_events_count(struct perf_events *events, uint32_t event, uint32_t sample, int64_t period,
                       int64_t time)
{
    struct perf_event *counted = &events->events.items[event];
    int64_t weight = period == PERF_NO_PERIOD ? 1 : period;
    if (weight != 1 && counted->counter == NO_INDEX)
        add_counter(events->builder, counted);
    add_weight(events->builder, sample, counted->metric, weight, time);
    if (counted->counter != NO_INDEX)
        add_weight(events->builder, sample, counted->counter, 1, time);
    counted->samples++;
    if (counted->period != period)
        counted->period = 0;
    if (time == PERF_NO_TIME)
        return;
    if (!events->has_times || time < events->first_time) {
        events->first_time = time;
        events->lead = counted->is_timed ? MIN(weight, time) : 0;
    }
    events->last_time = MAX(events->last_time, time);
    events->has_times = true;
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

static void settle_metrics(struct perf_events *events)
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

/* How long `sleep` ran, if it is the recorded command; else 0. */
static int64_t time_slept(struct slice command)
{
    struct slice number, program;
    struct decimal seconds;
    int64_t time;
    if (!slice_take_last_word(&command, &number) || !slice_take_last_word(&command, &program))
        return 0;
    slice_take_suffix(&number, "s");
    bool sleeps = slice_is(slice_base_name(program), "sleep") && parse_decimal(number, &seconds) &&
                  decimal_times(seconds, NANOSECONDS_PER_SECOND, &time);
    return sleeps ? time : 0;
}

static void settle_times(const struct perf_events *events)
{
    struct recording *recording = events->builder->recording;
    int64_t start;
    recording->duration = events->last_time - events->first_time + events->lead;
    int64_t slept = time_slept(builder_find_detail(events->builder, "command"));
    if ((double)recording->duration >= LEAST_SLEEP_SHARE * (double)slept)
        recording->duration = MAX(recording->duration, slept);
    if (events->clock_offset &&
        !__builtin_add_overflow(events->first_time, events->clock_offset, &start) && start > 0)
        recording->time = start;
}

void perf_events_finish(struct perf_events *events)
{
    if (events->events.count && !events->builder->error->failed)
        settle_metrics(events);
    if (events->has_times)
        settle_times(events);
    interner_free(&events->spellings);
    VEC_FREE(&events->by_spelling);
    VEC_FREE(&events->events);
}
