/* When the weight of the samples was gained, in a profile that records times. */
#ifndef NCPROF_MODEL_EVENTS_H
#define NCPROF_MODEL_EVENTS_H
#include "ncprof/base/text.h"
#include "ncprof/base/vec.h"

/* `weight` is part of the sample's value in the metric. */
struct event {
    int64_t start;  /* in nanoseconds, on the recording's own clock */
    int64_t length; /* 0 for a moment */
    int64_t weight;
    uint32_t sample;
    uint32_t metric;
};

/* From one time up to, but not including, another. */
struct interval {
    int64_t from;
    int64_t to;
};

#define ALL_TIME ((struct interval){INT64_MIN, INT64_MAX})

static inline bool interval_holds(struct interval span, int64_t time)
{
    return time >= span.from && time < span.to;
}

/* Empty, if they do not meet. */
struct interval interval_overlap(struct interval a, struct interval b);
/* The least span that holds both. One that is empty adds nothing. */
struct interval interval_cover(struct interval a, struct interval b);

/* The part of an event's weight that falls in a span. Those of adjacent spans add up exactly. */
int64_t event_weight_in(const struct event *event, struct interval span);

/* A metric's events stay in the order in which they were added, which need not be that of time. */
struct event_track {
    struct text bytes;
    VEC(struct event_block) blocks;
    struct event last;
    size_t count;
    uint64_t weight; /* it may wrap round */
};

/* A zeroed log is empty. */
struct event_log {
    VEC(struct event_track) by_metric;
    size_t count;
    struct interval span;
};

/* Times too far from 0 to be subtracted from each other are brought within bounds. */
void event_log_add(struct event_log *log, const struct event *event);

static inline size_t event_count(const struct event_log *log, uint32_t metric)
{
    return metric < log->by_metric.count ? log->by_metric.items[metric].count : 0;
}

/* Gives each event the metric `numbers[its own]`, and drops it if that is NO_INDEX. */
void event_log_renumber(struct event_log *log, const uint32_t *numbers);
void event_log_free(struct event_log *log);

/* Reads the events of one metric. Those of others may be added meanwhile. */
struct event_cursor {
    const struct event_log *log;
    uint32_t metric;
    struct interval wanted; /* others may be met too; if it is empty, all are */
    size_t index;
    size_t offset;
    struct event event;
};

/* Moves to the next event. False at the end. */
bool event_next(struct event_cursor *cursor);

#endif
