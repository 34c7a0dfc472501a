/* One line of a gprof report. Titles are translated and columns shift, so rows go by their shape.
 */
#ifndef NCPROF_FORMATS_GPROF_ROW_H
#define NCPROF_FORMATS_GPROF_ROW_H

#include "ncprof/base/number.h"

enum gprof_row_kind {
    ROW_TEXT,      /* titles, explanations and the index */
    ROW_BROKEN,    /* starts as a row does, and is none */
    ROW_SEPARATOR, /* between the entries of the graph */
    ROW_FLAT,
    ROW_PRIMARY,  /* the function that an entry is about */
    ROW_CYCLE,    /* in place of that, a cycle as a whole */
    ROW_RELATIVE, /* a caller if above the primary row, else a callee */
};

struct gprof_row {
    struct slice name;
    struct slice file;
    int64_t line;
    int64_t index;
    bool has_entry; /* its index is in square brackets */
    bool by_line;   /* from gprof -l: one of several rows for the function */
    struct decimal percent;
    struct decimal cumulative;
    struct decimal self;
    struct decimal children;
    struct decimal self_per_call;
    struct decimal total_per_call;
    int64_t calls;       /* or CALLS_UNKNOWN */
    int64_t other_calls; /* recursive ones in a primary row; all the callee's in a relative's */
};

enum gprof_row_kind row_parse(struct slice line, struct gprof_row *row);

#endif
