/* How stored values become figures: by decimals, as a mean of files, and by the basis on which two
 * sides are compared. */
#ifndef NCPROF_ANALYSIS_SCALE_H
#define NCPROF_ANALYSIS_SCALE_H
#include "ncprof/model/profile.h"

/* What is made equal on both sides of a comparison. The first two are as --per names them. */
enum basis {
    BASIS_SECOND, /* "after" is scaled to the duration of "before" */
    BASIS_RUN,
    BASIS_TOTAL, /* and here to its total */
};

/* The values of --per. Ends in NULL. */
extern const char *const basis_names[];

struct scale {
    enum basis basis;
    amount multiplier[SIDE_COUNT];
    amount divisor[SIDE_COUNT];
};

/* Whether both sides of a comparison have a duration, and the metric grows with it. */
bool can_compare_per_second(const struct profile *profile, uint32_t metric);
/* Per second where both sides are timed windows of different lengths; else by totals. */
enum basis usual_basis(const struct profile *profile, uint32_t metric);

/* A basis that cannot apply gives way to BASIS_RUN. */
struct scale scale_of(const struct profile *profile, uint32_t index, enum basis basis);

static inline bool scale_is_plain(const struct scale *scale, enum side side)
{
    return scale->divisor[side] == 1 && scale->multiplier[side] == 1;
}

static inline amount scale_apply(const struct scale *scale, int64_t stored, enum side side)
{
    return scale_is_plain(scale, side)
               ? (amount)stored
               : (amount)stored * scale->multiplier[side] / scale->divisor[side];
}

#endif
