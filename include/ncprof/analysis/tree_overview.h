/* The tree as it first shows: a budget of rows, spent on the heaviest nodes wherever they are. */
#ifndef NCPROF_ANALYSIS_TREE_OVERVIEW_H
#define NCPROF_ANALYSIS_TREE_OVERVIEW_H

#include "ncprof/analysis/tree.h"

/* Where a reader should start: the deepest frame of the program's own on the hot path. */
uint32_t tree_arrival(struct tree *tree);

/* Opens and folds a tree in which nothing is open, so that it has at most `budget` rows. `selected`
 * has one, and so has every place where 15% of the weight ends up, given 14 rows or more. */
void tree_lay_out(struct tree *tree, uint32_t selected, size_t budget);

#endif
