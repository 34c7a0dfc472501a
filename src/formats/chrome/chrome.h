/* A Chrome trace as it is read. chrome.c takes its events one by one, and they become either V8's
 * samples (profiles.c) or, where there are none, spans (spans.c). Times are in nanoseconds. */
#ifndef NCPROF_FORMATS_CHROME_CHROME_H
#define NCPROF_FORMATS_CHROME_CHROME_H

#include "ncprof/formats/json/v8.h"

/* The slices are as the file spells them, and lie in the input's buffer. */
struct trace_event {
    struct slice phase, name, pid, tid, id;
    struct slice args; /* where their value starts */
    struct slice detail;
    int64_t time;
    int64_t duration; /* negative if there is none */
    bool is_summary;  /* one of clang's totals */
};

struct span {
    int64_t start;
    int64_t end;
    uint32_t location; /* among the marks, NO_INDEX closes */
    uint32_t order;
};

typedef VEC(struct span) span_vec;

struct trace_thread {
    struct slice pid, tid;
    string_id name;
    span_vec spans;
    span_vec marks;     /* where spans open or close */
    index_vec includes; /* the spans of headers that are still open */
    bool has_samples;
};

/* What a ProfileChunk added to its profile. */
struct chunk {
    int64_t time;
    size_t first_sample, samples;
    size_t first_time, times;
};

struct trace_profile {
    struct v8 v8;
    VEC(struct chunk) chunks;
    uint32_t thread;
};

struct chrome_trace {
    struct builder *builder;
    struct text key;
    struct interner thread_keys;
    VEC(struct trace_thread) threads;
    uint32_t last_thread;
    struct interner process_keys;
    index_vec process_names; /* strings */
    struct interner profile_keys;
    VEC(struct trace_profile) profiles;
    struct scripts scripts;
    struct interner span_keys; /* names with their details */
    index_vec span_locations;
    size_t span_count;
    bool is_clang;
    bool several_threads; /* with weight */
    int64_t epoch;        /* when the clock read 0, since 1970; 0 if unknown */
};

/* Numbers pairs of texts in `keys`. */
uint32_t chrome_number(struct chrome_trace *trace, struct interner *keys, struct slice first,
                       struct slice second);
uint32_t chrome_thread(struct chrome_trace *trace, const struct trace_event *event);
uint32_t chrome_labels(struct chrome_trace *trace, uint32_t thread);

/* `json` is the reader that the event came from. */
void chrome_take_profile(struct chrome_trace *trace, struct json *json,
                         const struct trace_event *event);
void chrome_take_span(struct chrome_trace *trace, struct json *json,
                      const struct trace_event *event);

void chrome_add_profiles(struct chrome_trace *trace);
void chrome_add_spans(struct chrome_trace *trace);

#endif
