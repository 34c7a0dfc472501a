/* The verdict of --fail-over: whether anything in a comparison grew by more than is allowed. */
#ifndef NCPROF_ANALYSIS_GATE_H
#define NCPROF_ANALYSIS_GATE_H

#include "ncprof/analysis/flat.h"

struct gate {
    struct view *view; /* its own: the one given, but for what would mislead a gate */
    double allowed;    /* growth, as a share of the old total */
    amount old_total;
    struct weight left; /* after the steps */
    bool total_grew;
    struct flat grown; /* the rows whose self or total did, in order of self */
};

/* With `relative`, the old total is what the steps leave. False, with the cause, where a pass would
 * prove nothing. Free the gate either way. */
bool gate_judge(struct gate *gate, const struct view *view, double allowed, bool relative,
                struct error *error);
void gate_free(struct gate *gate);

static inline bool gate_fails(const struct gate *gate)
{
    return gate->total_grew || gate->grown.rows.count;
}

#endif
