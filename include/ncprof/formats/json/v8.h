/* A V8 profile as it has been read. v8.c fills it in, and v8_cpu.c weighs its CPU samples. */
#ifndef NCPROF_FORMATS_JSON_V8_H
#define NCPROF_FORMATS_JSON_V8_H

#include "ncprof/formats/json/scripts.h"
#include "ncprof/io/json.h"
#include "ncprof/model/call_tree.h"

#define MICROSECOND 1000

/* Samples on one line of a node's own code. */
struct tick {
    int64_t line;
    int64_t count;
};

/* What a struct call lacks. */
struct v8_node {
    struct script_function frame;
    int64_t self; /* bytes, or nanoseconds */
    int64_t hits;
    uint32_t function; /* among the scripts' */
    uint32_t first_tick;
    uint32_t tick_count;
};

/* From a node to its child or its parent, which may come later in the file. */
struct link {
    int64_t id;
    uint32_t node;
    bool to_child;
};

/* Start with only the first three set. */
struct v8 {
    struct json *json;
    struct builder *builder;
    struct scripts *scripts;
    uint32_t labels;
    struct call_tree tree;
    VEC(struct v8_node) nodes; /* beside tree.calls */
    VEC(struct tick) ticks;
    VEC(struct link) links;
    struct id_map node_of; /* by id */
    value_vec samples;     /* ids */
    value_vec times;       /* in nanoseconds */
    size_t earlier_times;  /* those that came before the part being read */
    bool times_are_deltas;
    bool nested;
    amount start, end;
};

/* Reads an object that holds a profile, or one more part of it. */
void v8_read(struct v8 *v8);

/* Once all is read. False with the error set. */
bool v8_build_tree(struct v8 *v8);
void v8_free(struct v8 *v8);

/* NO_INDEX, with the error set, if there is none. */
uint32_t v8_find_node(struct v8 *v8, int64_t id);

uint32_t v8_sample(struct v8 *v8, uint32_t node);
void v8_add_cpu_samples(struct v8 *v8);

#endif
