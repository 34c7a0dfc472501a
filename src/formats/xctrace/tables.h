/* The tables that `xctrace export` writes as XML. */
#ifndef NCPROF_FORMATS_XCTRACE_TABLES_H
#define NCPROF_FORMATS_XCTRACE_TABLES_H

#include "ncprof/formats/format.h"

#define XCTRACE_ROOT "<trace-query-result"

/* The cells of a row that matter here. Each is 0 if the row lacks it. */
struct xctrace_row {
    int64_t time;
    int64_t weight;
    const char *metric; /* that of the weight */
    string_id thread;
    string_id process;
    string_id state;
    stack_id stack;
    bool has_time;
};

/* Start with `builder` set, and `first_time` at INT64_MAX. */
struct xctrace_samples {
    struct builder *builder;
    int64_t rows;
    bool has_stacks;
    bool has_waits;
    int64_t first_time;
    int64_t last_time;
    int64_t period; /* 0 if the weights vary */
    struct interner label_keys;
    index_vec label_sets; /* by key */
};

void xctrace_add_row(struct xctrace_samples *samples, const struct xctrace_row *row);

/* Gives the rows of each table that has weights and stacks to xctrace_add_row. Returns how many
 * such tables there are. */
size_t xctrace_read_tables(struct loader *loader, struct xctrace_samples *samples);

#endif
