/* The text that `perf script` prints: for each sample a header line, then its frames from the leaf.
 * The user chooses the fields, so every part of a line is optional. */
#ifndef NCPROF_FORMATS_PERF_PERF_H
#define NCPROF_FORMATS_PERF_PERF_H

#include "events.h"
#include "ncprof/base/number.h"

/* COMMAND PID/TID [CPU] TIME: PERIOD EVENT: PAYLOAD */
struct perf_header {
    struct slice task;    /* the command and the ids */
    struct slice time;    /* in seconds */
    struct slice event;   /* with its modifiers */
    struct slice payload; /* a tracepoint's fields, or the one frame of a sample without a stack */
    int64_t period;       /* or PERF_NO_PERIOD */
};

/* False unless the line has a time, or a command, a number and an event. */
bool perf_read_header(struct slice line, struct perf_header *header);

/* For output that has no such header anywhere. Any line makes one. */
struct perf_header perf_read_sparse_header(struct slice line);
struct perf_task perf_read_task(struct slice task);

/* Whether a line has the ids of a header, and ends in the time before its colon. */
bool perf_stops_in_time(struct slice line);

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

/* Whether a frame's line ends in a module as perf prints them, or in "(inlined)". */
bool perf_names_module(struct slice line);

/* Whether it ends part of the way through one. */
bool perf_stops_in_module(struct slice line);

struct perf_location {
    uint32_t location;
    uint32_t module;
    uint32_t caller_module; /* in the first stack that had it; only where its own is not printed */
    uint32_t symbol_offset;
    size_t first_name; /* in perf_modules.names, innermost first */
    size_t name_count;
    bool is_inlined; /* even its outermost frame is printed so */
};

/* The locations so far. */
struct perf_modules {
    VEC(struct perf_location) locations;
    index_vec names;
};

/* Gives inlined frames their modules, drops the false names of stripped ones, and frees all. */
void perf_modules_finish(struct perf_modules *modules, struct builder *builder);

enum perf_role {
    PERF_SAMPLED,       /* on the header's line, where an address is one in memory */
    PERF_CHAINED,       /* in a call chain */
    PERF_KERNEL_CALLER, /* the same, and a return address however the chain was recorded */
};

/* Finds the module of a frame, and may change its address to suit. */
struct perf_placer {
    uint32_t (*place)(void *context, struct site *site, enum perf_role role);
    void *context;
};

/* Turns the lines of stacks into locations, reading each distinct line once. Start it zeroed, but
 * for the builder and the placer. */
struct perf_stack {
    struct builder *builder;
    struct perf_placer placer;
    struct perf_modules modules;
    index_vec pending; /* the lines of the sample being read */
    index_vec locations;
    struct interner lines;
    VEC(struct perf_line) parsed; /* by line */
    struct interner runs;         /* several lines that make one location */
    index_vec run_key;
    index_vec run_locations;
    VEC(struct frame) frames;
};

/* Adds a frame or a source line. False if the line is neither. */
bool perf_stack_add(struct perf_stack *stack, struct slice line);

/* The sample of the pending lines, which are then dropped. */
uint32_t perf_stack_sample(struct perf_stack *stack, uint32_t label_set);

/* What follows a sample. The less there is, the less it takes to show that it was cut. */
enum perf_ending {
    PERF_MORE_TEXT,
    PERF_NEWLINE,
    PERF_NOTHING,
};

/* Whether the last pending line is half a frame. */
bool perf_stack_stops_short(const struct perf_stack *stack, enum perf_ending ending);

/* Settles the modules, and frees everything. */
void perf_stack_finish(struct perf_stack *stack);

/* Reads all of `input`, which may hold no sample. `clock_offset` is as in struct perf_events. */
void perf_read_script(struct builder *builder, struct input *input, struct perf_placer placer,
                      int64_t clock_offset);

#endif
