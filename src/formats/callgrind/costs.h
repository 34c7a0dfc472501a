/* What a callgrind file says of its functions and their calls, summed over its lines. */
#ifndef NCPROF_FORMATS_CALLGRIND_COSTS_H
#define NCPROF_FORMATS_CALLGRIND_COSTS_H

#include "ncprof/base/limits.h"
#include "ncprof/model/builder.h"

struct function_key {
    string_id name;
    string_id object;
    string_id file;
};

struct callgrind_call {
    uint32_t caller;
    uint32_t callee; /* may be the caller */
    int64_t count;
};

/* The vectors of values end at the last one that is not zero. */
struct event_costs {
    value_vec self;  /* by function */
    value_vec calls; /* by call: inclusive */
    int64_t factor;  /* from the file's unit to the metric's */
};

struct costs {
    struct interner functions; /* of function_key */
    VEC(bool) defined;         /* by function: it is more than a callee */
    VEC(struct callgrind_call) calls;
    struct id_map call_index;
    struct event_costs events[LIMIT_METRICS]; /* by metric */
};

/* Fills the builder's graph. */
void costs_build_graph(const struct costs *costs, struct builder *builder);

#endif
