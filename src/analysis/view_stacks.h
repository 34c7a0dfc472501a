/* How a view reads its samples' stacks, apart from what view.h offers. */
#ifndef NCPROF_ANALYSIS_VIEW_STACKS_H
#define NCPROF_ANALYSIS_VIEW_STACKS_H

#include "ncprof/analysis/view.h"

/* Call it once the steps are compiled and the samples chosen. */
void view_prepare_expansions(struct view *view);
void view_free_stacks(struct view *view);

#endif
