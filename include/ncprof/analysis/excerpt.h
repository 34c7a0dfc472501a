/* The part of a profile that steps choose by time or by file, as a profile in its own right. It has
 * its own values, totals and timing, and borrows all the rest. */
#ifndef NCPROF_ANALYSIS_EXCERPT_H
#define NCPROF_ANALYSIS_EXCERPT_H
#include "ncprof/analysis/step.h"

struct excerpt {
    struct profile profile;
    /* Where only the last snapshot of a counter counts: the values that all those chosen have in
     * the metric asked for. Else NULL. */
    int64_t *every_snapshot;
};

/* NULL if the profile serves as it is, or with the error set. */
struct excerpt *excerpt_open(const struct profile *profile, const step_list *steps, uint32_t metric,
                             struct error *error);
/* For means: repeats each sample on the side "before", with its first metric as its value, so that
 * every weight sums its own divisor. Takes over the excerpt, which is NULL for the whole profile.
 * NULL, with the cause, if the profile has no means. */
struct excerpt *excerpt_with_counts(const struct profile *profile, struct excerpt *excerpt,
                                    uint32_t metric, struct error *error);
void excerpt_free(struct excerpt *excerpt);

/* NULL if the profile has times for the metric; else why it has not, and what would. */
const char *why_no_times(const struct profile *profile, uint32_t metric);

/* How long one side lasts, from the start of its span. */
int64_t profile_length(const struct profile *profile, enum side side);

/* Adds to `values`, by sample, what was gained in a span that is counted from the profile's start.
 */
void profile_weigh_interval(const struct profile *profile, uint32_t metric, struct interval span,
                            int64_t *values);

#endif
