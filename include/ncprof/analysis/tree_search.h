/* Finds groups in the call tree. It expands nodes as it needs, and opens none. */
#ifndef NCPROF_ANALYSIS_TREE_SEARCH_H
#define NCPROF_ANALYSIS_TREE_SEARCH_H

#include "ncprof/analysis/tree.h"

/* Where in each sample the marked groups are, which tells whether a closed node hides one. */
struct tree_search {
    const bool *marks; /* by group; borrowed */
    uint32_t *reach;   /* by sample: the depth of its deepest match, or 0 */
};

/* False if cancelled; free the search either way. */
bool tree_search_start(struct tree_search *search, const struct tree *tree, const bool *marks);
void tree_search_free(struct tree_search *search);

/* The next or previous match in the order of the rows, wrapping round; NO_INDEX if there is none.
 */
uint32_t tree_search_next(struct tree *tree, const struct tree_search *search, uint32_t from,
                          int direction);

/* The match reached by going the way of the most matching weight; NO_INDEX if there is none. */
uint32_t tree_search_heaviest(struct tree *tree, const struct tree_search *search);

/* The same for one group; also NO_INDEX if cancelled. */
uint32_t tree_heaviest_place(struct tree *tree, uint32_t group);

/* The deepest node of a group on a sample's path; NO_INDEX if there is none. */
uint32_t tree_place_in_sample(struct tree *tree, uint32_t sample, uint32_t group);

/* Whether any node below this one matches. */
bool tree_search_hides(const struct tree *tree, const struct tree_search *search, uint32_t node);

#endif
