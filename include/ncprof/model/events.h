/* When the weight of the samples was gained, in a profile that records times. A zeroed log is
 * empty.
 */
#ifndef NCPROF_MODEL_EVENTS_H
#define NCPROF_MODEL_EVENTS_H

#include "ncprof/base/text.h"

/* `weight` is part of the sample's value in the metric. */
struct event {
    int64_t start;  /* in nanoseconds, on the recording's own clock */
    int64_t length; /* 0 for a moment */
    int64_t weight;
    uint32_t sample;
    uint32_t metric;
};

/* Events stay in the order in which they were added, which need not be that of time. */
struct event_log {
    struct text bytes;
    struct event last;
    size_t count;
};

void event_log_add(struct event_log *log, struct event event);

/* Gives each event the metric `numbers[its own]`, and drops it if that is NO_INDEX. */
void event_log_renumber(struct event_log *log, const uint32_t *numbers);
void event_log_free(struct event_log *log);

/* Start with only `log` set. The log may grow meanwhile. */
struct event_cursor {
    const struct event_log *log;
    size_t offset;
    struct event event;
};

/* Moves to the next event. False at the end. */
bool event_next(struct event_cursor *cursor);

#endif
