/* Adds finished profiles, of any formats, into one. It keeps the metrics that all of them have,
 * each in the finest unit that any of them uses. */
#ifndef NCPROF_MODEL_MERGE_H
#define NCPROF_MODEL_MERGE_H

#include "ncprof/base/error.h"
#include "ncprof/model/profile.h"

enum merge_manner {
    MERGE_SUM,        /* only the sum is wanted, so equal stacks of many files become one sample */
    MERGE_SERIES,     /* each sample keeps its file, as LABEL_FILE, and its times */
    MERGE_SUBTRACTION /* part of one: it sums by names and lines, not by address */
};

enum merge_role {
    MERGE_ADDED,
    MERGE_BEFORE,     /* the other side of a comparison */
    MERGE_SUBTRACTED, /* negated; at most one, which comes last */
};

struct merge;

/* `files` is the most that will be given; a few are always kept as a series. Every failure is left
 * in `error`, which must outlive the merge. */
struct merge *merge_start(size_t files, enum merge_manner manner, struct error *error);

/* Whether the profile has a metric in common with all so far. */
bool merge_accepts(const struct merge *merge, const struct profile *profile);

/* Takes the profile, and frees it in time. `name` is for labels, notes and messages. */
bool merge_add(struct merge *merge, struct profile *profile, const char *name,
               enum merge_role role);

/* The same for a profile that stays the caller's. */
void merge_copy(struct merge *merge, const struct profile *profile, const char *name,
                enum merge_role role);

/* Frees the merge. Returns a profile for the caller to free, or NULL if the error is set or nothing
 * was added. A lone profile comes back as it was. */
struct profile *merge_finish(struct merge *merge);

#endif
