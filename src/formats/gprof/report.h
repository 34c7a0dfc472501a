/* The figures of a gprof report, gathered by function. Rows of one name are added up. */
#ifndef NCPROF_FORMATS_GPROF_REPORT_H
#define NCPROF_FORMATS_GPROF_REPORT_H

#include "ncprof/model/builder.h"

/* What one part of the report says of a function. */
struct gprof_figures {
    bool present;
    int64_t self;
    int64_t children;
    int64_t calls;
};

struct report_function {
    uint32_t location;
    struct gprof_figures flat;
    struct gprof_figures entry;
    struct gprof_figures as_callee; /* stands in for an entry that is not printed */
    int64_t recursive_calls;
    double percent; /* in the flat table */
};

/* A row above or below a primary row. An arc shows twice if both its ends have entries. */
struct report_arc {
    uint32_t caller;
    uint32_t callee;
    int64_t callee_index;
    bool from_callers_entry;
    int64_t self;
    int64_t children;
    int64_t calls;
    int64_t callee_calls;
};

struct gprof_report {
    VEC(struct report_function) functions;
    VEC(struct report_arc) arcs;
    struct id_map entries; /* the indexes that have a primary row */
    bool by_line;
    bool has_totals;     /* the unit of the columns "per call" is known */
    double flat_percent; /* the sum of that column */
    int64_t flat_time;   /* the last running sum, if samples are finer than the column of self */
};

/* Fills the builder's graph, and its default metric. */
void report_build_graph(struct gprof_report *report, struct builder *builder);

#endif
