/* Self and total for each instruction of a function. An instruction's self is what was sampled at
 * it, so it includes what was inlined there. */
#ifndef NCPROF_ANALYSIS_INSTRUCTIONS_H
#define NCPROF_ANALYSIS_INSTRUCTIONS_H

#include "ncprof/analysis/parts.h"

struct instruction_row {
    struct row row;
    uint64_t place;
};

/* The instructions of one group that have any weight, in order of place. */
struct instruction_listing {
    struct row own;
    const struct instruction_row *rows;
    size_t count;
};

struct instruction_table {
    VEC(struct instruction_row) rows;
    VEC(struct instruction_listing) listings;
};

/* `places` numbers the instruction of each location; if it is NULL, each location is its own. False
 * if cancelled; free the table either way. */
bool instruction_table_build(struct instruction_table *table, struct view *view, const bool *marks,
                             const uint64_t *places);
void instruction_table_free(struct instruction_table *table);

/* The group that was called most from a place, or NO_INDEX. */
uint32_t heaviest_callee(const struct view *view, const uint64_t *places, uint64_t place);

#endif
