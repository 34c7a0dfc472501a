/* What perf.data and the text of `perf script` have in common: metrics, times and labels. */
#ifndef NCPROF_FORMATS_PERF_EVENTS_H
#define NCPROF_FORMATS_PERF_EVENTS_H

#include "ncprof/formats/format.h"

#define PERF_MEANING                                                                             \
    "perf interrupts a running thread each time a period of some event has passed, such as a "   \
    "million cycles, and records its stack. Each sample weighs its period. A thread that waits " \
    "is not seen, unless the event is about waiting. Code built without frame pointers loses "   \
    "callers, unless it was recorded with --call-graph dwarf."

#define PERF_NO_TIME (-1)
#define PERF_NO_PERIOD (-1)

struct perf_task {
    struct slice command;
    bool has_pid, has_tid;
    int64_t pid, tid;
};

/* Returns a label set. */
uint32_t perf_task_labels(struct builder *builder, struct perf_task task);

/* Sets the error for `what`, a recording that has no samples, and returns false. */
bool perf_refuse_empty(struct builder *builder, const char *what);

/* The metrics of each event. Start it zeroed, but for the builder. */
struct perf_events {
    struct builder *builder;
    struct interner spellings;
    index_vec by_spelling;
    VEC(struct perf_event) events;
    bool has_times;
    int64_t first_time, last_time;
    int64_t lead;         /* the time that the first sample stands for, if its event is a clock */
    int64_t clock_offset; /* from a sample's time to that since 1970; 0 if unknown */
};

/* `spelling` may have modifiers, or be empty. `period` is that of the event's first sample. */
uint32_t perf_events_find(struct perf_events *events, struct slice spelling, int64_t period);
void perf_events_count(struct perf_events *events, uint32_t event, uint32_t sample, int64_t period,
                       int64_t time);

/* Settles the names, the default metric and the duration, and frees everything. */
void perf_events_finish(struct perf_events *events);

#endif
