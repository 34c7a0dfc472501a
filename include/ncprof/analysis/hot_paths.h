/* The few places where most of the weight ends up, each with its way from the root. */
#ifndef NCPROF_ANALYSIS_HOT_PATHS_H
#define NCPROF_ANALYSIS_HOT_PATHS_H

#include "ncprof/analysis/view.h"

struct hot_path {
    struct weight weight; /* of all that passes through its innermost group */
    index_vec groups;     /* innermost first */
};

/* The heaviest first. None continues another. */
struct hot_paths {
    VEC(struct hot_path) list;
};

/* Threads are merged. False if cancelled; free the paths either way. */
bool hot_paths_build(struct hot_paths *paths, struct view *view, size_t most);
void hot_paths_free(struct hot_paths *paths);

#endif
