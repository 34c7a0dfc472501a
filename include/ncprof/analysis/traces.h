/* Whole stacks, with the equal ones summed: for --traces, the stacks pane and the exports. */
#ifndef NCPROF_ANALYSIS_TRACES_H
#define NCPROF_ANALYSIS_TRACES_H

#include "ncprof/analysis/view.h"

/* What else two samples must have in common to be one row. */
enum trace_key {
    TRACES_BY_STACK,
    TRACES_BY_THREAD, /* if that is the tree's first level */
    TRACES_BY_LABELS
};

struct trace {
    struct weight weight;
    uint32_t sample; /* the first that has this stack */
    unsigned depth : 31;
    unsigned mixes_labels : 1; /* its samples differ in their labels */
};

/* The caller sets the first three, and zeroes the rest. Both arrays are by group, and may be NULL.
 */
struct traces {
    enum trace_key key;
    const bool *marks;     /* only the stacks that hold one of these */
    const uint32_t *alike; /* groups with the same number here count as equal */
    VEC(struct trace) rows;
};

/* The rows are in order of appearance. False if cancelled; free the table either way. */
bool traces_build(struct traces *traces, struct view *view);
/* Puts the heaviest first. */
void traces_sort(struct traces *traces, const struct view *view);
/* The label set that all of a row's samples have, unless it mixes labels. */
uint32_t trace_labels(const struct view *view, uint32_t sample);
/* The row at `position`, from 0 to 1, when all are laid end to end by size. There must be one. */
size_t traces_row_at(const struct traces *traces, const struct view *view, double position);
void traces_free(struct traces *traces);

#endif
