/* What a pattern, or a list of exact names, picks out. A pattern is tried once for each distinct
 * string. Each function returns marks for the caller to free, or NULL with the cause. */
#ifndef NCPROF_ANALYSIS_MATCH_H
#define NCPROF_ANALYSIS_MATCH_H

#include "ncprof/analysis/groups.h"
#include "ncprof/base/error.h"

enum match_parts {
    MATCH_NAME = 1, /* raw or demangled */
    MATCH_SIMPLIFIED_NAME = 2,
    MATCH_FILE = 4,
    MATCH_MODULE = 8,
    MATCH_ANY_PART = MATCH_NAME | MATCH_FILE | MATCH_MODULE,
};

/* A mark for each of the groups' frames. */
bool *match_frames(const struct groups *groups, struct slice argument, unsigned parts,
                   struct error *error);

/* A mark for each group, by its name. */
bool *match_groups(const struct groups *groups, struct slice argument, struct error *error);

/* For each of the groups' frames, the number of the name that its row has under `grouping`, or
 * NO_INDEX. This cannot fail. */
uint32_t *match_exact_names(const struct groups *groups, enum grouping grouping,
                            const struct interner *names);

/* The key with this name; 0, with the cause, if no label has it. */
string_id require_label_key(const struct profile *profile, struct slice name, struct error *error);

/* A mark for each label set, by the rules of pprof's tagfocus. "KEY==a;b" lists exact values. */
bool *match_label_sets(const struct profile *profile, struct slice argument,
                       struct progress *progress, struct error *error);

#endif
