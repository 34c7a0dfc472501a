/* Works out what one thread does from its samples. */
#ifndef NCPROF_ANALYSIS_ACTIVITY_H
#define NCPROF_ANALYSIS_ACTIVITY_H

#include "ncprof/analysis/threads.h"

struct activity_finder {
    const struct view *view;
    bool has_states;
    struct wait_finder waits;
    struct group_tally *tallies; /* by group */
    index_vec tallied;
    uint32_t *buffer;
    uint32_t *locations;
};

void activity_finder_start(struct activity_finder *finder, const struct view *view,
                           bool has_states);
/* Sets the thread's weight, states, activities, sample and entry. There must be a sample. */
void find_activities(struct activity_finder *finder, const uint32_t *samples, size_t count,
                     struct thread *thread);
void activity_finder_free(struct activity_finder *finder);

#endif
