/* A step made ready to apply to stacks: its patterns are already marks on frames or label sets. */
#ifndef NCPROF_ANALYSIS_FILTER_H
#define NCPROF_ANALYSIS_FILTER_H

#include "ncprof/analysis/step.h"
#include "ncprof/base/error.h"

/* One sample on its way through the steps. There is room for its stack to grow by a frame for each
 * filter, and `places` has an entry, of any value, for each function. */
struct cut {
    uint32_t *frames; /* leaf first */
    size_t depth;     /* 0 once the sample is dropped */
    const struct sample *sample;
    uint32_t *places;
};

struct filter {
    enum step_kind kind;
    size_t step; /* its place among the steps */
    bool matches_nothing;

    bool *marks;
    uint32_t *numbers;  /* by label set, its frame; or by frame, its module, function or name in the
                           path */
    index_vec path;     /* root first */
    string_id key;      /* of a tagroot */
    size_t code_frames; /* of --mine: the frames past these are labels' values */
    bool from_leaf;
    bool merges_repeats;
};

typedef VEC(struct filter) filter_list;

/* Adds the frames of tagroot steps to the groups. Free the list even after a failure. */
bool filters_compile(filter_list *filters, struct groups *groups, const step_list *steps,
                     struct error *error);

/* As the step tagroot does for one key. */
void filters_add_root(filter_list *filters, struct groups *groups, string_id key);
void filters_apply(const filter_list *filters, struct cut *cut);
/* Whether they all keep or drop each frame by itself, whatever its stack and sample. */
bool filters_go_by_frame(const filter_list *filters);
void filters_free(filter_list *filters);

#endif
