/* Every label's values, with the weight that the view has under each. */
#ifndef NCPROF_ANALYSIS_LABEL_TABLE_H
#define NCPROF_ANALYSIS_LABEL_TABLE_H

#include "ncprof/analysis/view.h"

/* The sizes of some samples, by their states. */
struct state_sums {
    int64_t of[STATE_COUNT];
};

void state_sums_add(struct state_sums *sum, const struct state_sums *part);
/* Of no samples, all is unknown. */
double state_share(const struct state_sums *sums, enum state part);
/* The share that runs; negative if too much of it is unknown for that to mean anything. */
double busy_share(const struct state_sums *sums);

/* By group, for those that stand for a label's value: of all its samples, whatever the steps leave.
 * For the caller to free. */
struct state_sums *states_by_label_group(const struct view *view);

/* Sets a mark for each sample that the steps leave. False if cancelled. */
bool mark_kept_samples(const struct view *view, bool *kept);

struct label_row {
    struct weight weight;
    struct weight own;  /* the same as one file's own figure */
    struct weight busy; /* the part of `weight` that runs */
    struct state_sums states;

    uint32_t label; /* an index into profile.labels */
    uint32_t key_rank;
};

/* A key's values stand together, the busiest first. Threads lead. */
struct label_table {
    VEC(struct label_row) rows;
    struct weight all;           /* that the steps leave */
    VEC(struct weight) with_key; /* by key_rank */
};

/* False if cancelled; free the table either way. */
bool label_table_build(struct label_table *table, const struct view *view);
/* The weight of the samples that lack a key. */
struct weight label_table_remainder(const struct label_table *table, uint32_t key_rank);
void label_table_free(struct label_table *table);

#endif
