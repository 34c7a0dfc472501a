/* Every label's values, with the weight that the view has under each. */
#ifndef NCPROF_ANALYSIS_LABEL_TABLE_H
#define NCPROF_ANALYSIS_LABEL_TABLE_H

#include "ncprof/analysis/view.h"

struct label_row {
    struct weight weight;
    struct weight busy; /* the parts that run, and whose state is unknown */
    struct weight unknown;

    uint32_t label; /* an index into profile.labels */
    uint32_t key_rank;
};

/* A key's values stand together, the busiest first. Threads lead. */
struct label_table {
    VEC(struct label_row) rows;
};

/* False if cancelled; free the table either way. */
bool label_table_build(struct label_table *table, const struct view *view);
void label_table_free(struct label_table *table);

#endif
