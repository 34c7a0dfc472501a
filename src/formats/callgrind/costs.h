/* What a callgrind file says of its functions, by line. */
#ifndef NCPROF_FORMATS_CALLGRIND_COSTS_H
#define NCPROF_FORMATS_CALLGRIND_COSTS_H

#include "ncprof/base/limits.h"
#include "ncprof/model/builder.h"

struct function_key {
    string_id name;
    string_id object;
    string_id file;
};

/* The costs of one source line in one function: its own, or those of its calls to one callee. */
struct line_key {
    uint32_t function;
    uint32_t callee; /* NO_INDEX for its own; may be the function itself */
    string_id file;  /* differs from the function's within inlined code */
    uint32_t line;
};

struct cost_line {
    struct line_key key;
    int64_t calls;
};

struct event_costs {
    value_vec values; /* by line, up to the last that is not zero; inclusive for calls */
    int64_t factor;   /* from the file's unit to the metric's */
};

struct costs {
    struct interner functions; /* of function_key */
    VEC(bool) defined;         /* by function: it is more than a callee */
    VEC(struct cost_line) lines;
    bool records_calls;                       /* Cachegrind does not */
    struct event_costs events[LIMIT_METRICS]; /* by metric */
};

/* Fills the builder's graph. */
void costs_build_graph(const struct costs *costs, struct builder *builder);

#endif
