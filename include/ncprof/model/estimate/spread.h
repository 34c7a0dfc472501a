/* Estimates stacks for a profile that has only a graph, when they are first needed. */
#ifndef NCPROF_MODEL_ESTIMATE_SPREAD_H
#define NCPROF_MODEL_ESTIMATE_SPREAD_H

#include "ncprof/base/progress.h"
#include "ncprof/model/profile.h"

/* The profile's samples, with whole stacks: its own, or estimated ones that the profile keeps from
 * the first call on. That call must not overlap with another. If it is cancelled, they are its own.
 *
 * In every metric, the estimated samples that end in a function add up to exactly its self. No
 * stack holds a function twice, and all stacks together stay within a size that is linear in the
 * graph's.
 */
const struct sample_table *profile_with_stacks(const struct profile *profile,
                                               struct progress *progress);

#endif
