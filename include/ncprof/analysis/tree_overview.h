/* The tree as it first shows: a budget of rows, spent on the heaviest nodes wherever they are. */
#ifndef NCPROF_ANALYSIS_TREE_OVERVIEW_H
#define NCPROF_ANALYSIS_TREE_OVERVIEW_H

#include "ncprof/analysis/threads.h"
#include "ncprof/analysis/tree.h"

/* Where a reader should start: the deepest frame of the program's own on the hot path. */
uint32_t tree_arrival(struct tree *tree);

/* Where the threads lead instead, or NO_INDEX. In a hang that is the function in which the main
 * thread is blocked, or else the first suspect, or else the most goroutines. Otherwise it is the
 * work of like threads, if together they are the busiest. */
uint32_t tree_arrival_among_threads(struct tree *tree, const struct thread_table *threads);

/* The thread that a node stands for, or NULL. */
const struct thread *tree_thread(const struct tree *tree, const struct thread_table *threads,
                                 uint32_t node);

/* Opens and folds the tree afresh, so that it has at most `budget` rows. `selected`
 * has one, and so has every place where 15% of the weight ends up, given 14 rows or more. The
 * user's edits hold, even if they take more rows. The table of threads may be empty. */
void tree_lay_out(struct tree *tree, const struct thread_table *threads, uint32_t selected,
                  size_t budget);

#endif
