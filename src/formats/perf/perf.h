/* The text that `perf script` prints: for each sample a header line, then its frames from the leaf.
 * The user chooses the fields, so every part of a line is optional. */
#ifndef NCPROF_FORMATS_PERF_PERF_H
#define NCPROF_FORMATS_PERF_PERF_H

#include "ncprof/base/number.h"
#include "ncprof/formats/format.h"

#define PERF_MEANING                                                                             \
    "perf interrupts a running thread each time a period of some event has passed, such as a "   \
    "million cycles, and records its stack. Each sample weighs its period. A thread that waits " \
    "is not seen, unless the event is about waiting. Code built without frame pointers loses "   \
    "callers, unless it was recorded with --call-graph dwarf."

/* COMMAND PID/TID [CPU] TIME: PERIOD EVENT: PAYLOAD */
struct perf_header {
    struct slice task;    /* the command and the ids */
    struct slice time;    /* in seconds */
    struct slice event;   /* with its modifiers */
    struct slice payload; /* a tracepoint's fields, or the one frame of a sample without a stack */
    int64_t period;       /* -1 if none is printed */
};

struct perf_task {
    struct slice command;
    bool has_pid, has_tid;
    int64_t pid, tid;
};

/* False unless the line has a time, or a command, a number and an event. */
bool perf_read_header(struct slice line, struct perf_header *header);

/* For output that has no such header anywhere. Any line makes one. */
struct perf_header perf_read_sparse_header(struct slice line);
struct perf_task perf_read_task(struct slice task);

/* Appends the name of an event without its modifiers. */
void perf_event_name(struct slice event, struct text *name);

/* The frame at the end of a header, or an empty slice. */
struct slice perf_payload_frame(struct slice payload);

/* ADDRESS SYMBOL+0xOFFSET (MODULE) */
bool perf_read_frame(struct slice line, struct site *site, bool *inlined);
bool perf_is_frame(struct slice line);

/* FILE:LINE, which follows its frame under `-F +srcline`. Sets only the file and the line. */
bool perf_read_source(struct slice line, struct site *site, bool *inlined);

/* Whether the start of the text has a header that perf_read_header takes. */
bool perf_has_headers(struct slice head);
enum match perf_probe(struct slice head);

/* Turns the lines of stacks into locations, reading each distinct line once. Start it zeroed, but
 * for the builder. */
struct perf_stack {
    struct builder *builder;
    index_vec pending; /* the lines of the sample being read */
    index_vec locations;
    struct interner lines;
    VEC(struct perf_line) parsed; /* by line */
    struct interner runs;         /* several lines that make one location */
    index_vec run_locations;
    VEC(struct frame) frames;
};

/* Adds a frame or a source line. False if the line is neither. */
bool perf_stack_add(struct perf_stack *stack, struct slice line);

/* The sample of the pending lines, which are then dropped. */
uint32_t perf_stack_sample(struct perf_stack *stack, uint32_t label_set);
void perf_stack_free(struct perf_stack *stack);

#define PERF_NO_TIME (-1)

/* The metrics of each event. Start it zeroed, but for the builder. */
struct perf_events {
    struct builder *builder;
    struct interner spellings;
    index_vec by_spelling;
    VEC(struct perf_event) events;
};

uint32_t perf_events_find(struct perf_events *events, const struct perf_header *header);
void perf_events_count(struct perf_events *events, uint32_t event, uint32_t sample, int64_t period,
                       int64_t time);

/* Settles the names and the default metric, and frees everything. */
void perf_events_finish(struct perf_events *events);

/* Reads all of `input`, which need not be the loader's own. It may hold no sample. */
void perf_read_script(struct loader *loader, struct input *input);

#endif
