/* Samples that have a time as a label, as Datadog's profilers write them. The label stays, so that
 * an export has the times too. */
#include "pprof.h"

#include "ncprof/base/number.h"

struct span {
    int64_t start;
    int64_t end;
};

/* Nanoseconds in one unit of the label; 0 if it is no time. */
static int64_t factor_of(struct builder *builder, const struct label *label, struct slice key)
{
    if (!slice_take_prefix(&key, "timestamp") || label->number <= 0)
        return 0;
    struct slice name = builder_text(builder, label->unit);
    if (slice_take_prefix(&key, "_") && !name.length)
        name = key;
    if (!name.length)
        return label->number >= EARLIEST_TIME;
    struct unit unit = unit_named(name);
    return unit.family == UNIT_TIME ? unit.factor : 0;
}

struct sample_time pprof_find_time(struct builder *builder, const struct label *labels,
                                   size_t count)
{
    struct sample_time found = {0};
    for (size_t i = 0; i < count && !found.is_known; i++) {
        if (labels[i].text)
            continue;
        struct slice key = builder_text(builder, labels[i].key);
        found.is_end = slice_take_prefix(&key, "end_");
        int64_t factor = factor_of(builder, &labels[i], key);
        found.is_known = factor && !__builtin_mul_overflow(labels[i].number, factor, &found.time);
    }
    return found;
}

/* The recording's own, where it is on the labels' clock; else from the first label to the last. */
static struct span find_span(const struct pprof_reader *reader)
{
    struct recording *recording = reader->builder->recording;
    struct span span = {INT64_MAX, 0};
    for (size_t i = 0; i < reader->times.count; i++) {
        if (reader->times.items[i].is_known) {
            span.start = MIN(span.start, reader->times.items[i].time);
            span.end = MAX(span.end, reader->times.items[i].time);
        }
    }
    bool dated = span.start >= EARLIEST_TIME && span.end < LATEST_TIME;
    if (dated && !recording->time)
        recording->time = span.start;
    else if (dated && recording->duration)
        return (struct span){recording->time, recording->time + recording->duration};
    if (!recording->duration)
        recording->duration = span.end - span.start;
    return span;
}

/* A sample with no time, among others that have one, is spread evenly over the recording. */
static void add_events(struct pprof_reader *reader, uint32_t index, struct span whole)
{
    struct builder *builder = reader->builder;
    const struct metric *metric = builder_metric_at(builder, index);
    struct unit unit = unit_named(builder_text(builder, metric->unit));
    bool elapses = unit.family == UNIT_TIME && metric->subject != SUBJECT_CPU;
    for (uint32_t sample = 0; sample < builder_sample_count(builder); sample++) {
        int64_t value = builder_values(builder, index)[sample];
        uint32_t labels = builder_sample_at(builder, sample).label_set;
        struct event event = {whole.start, whole.end - whole.start, value, sample, index};
        if (!value)
            continue;
        if (labels < reader->times.count && reader->times.items[labels].is_known) {
            struct sample_time when = reader->times.items[labels];
            /* A thread's first sample may stand for time before the recording too. */
            wide_integer length =
                MIN((wide_integer)value * unit.factor, (wide_integer)when.time - whole.start);
            event.length = elapses && when.is_end ? (int64_t)MAX(length, 0) : 0;
            event.start = when.time - event.length;
        }
        builder_add_value(builder, sample, index, -value); /* which the event adds again */
        builder_add_event(builder, &event);
    }
}

void pprof_resolve_times(struct pprof_reader *reader)
{
    if (!reader->times.count)
        return;
    struct span whole = find_span(reader);
    for (uint32_t i = 0; i < builder_metric_count(reader->builder); i++)
        add_events(reader, i, whole);
}
