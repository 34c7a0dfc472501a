/* Ways through the call tree to where the weight is. They expand nodes as they need, and open
 * none. */
#ifndef NCPROF_ANALYSIS_TREE_PATHS_H
#define NCPROF_ANALYSIS_TREE_PATHS_H

#include "ncprof/analysis/tree.h"

enum heat {
    HEAT_SIZE,
    HEAT_BUSY,
    HEAT_GROWTH
};

double tree_heat(const struct tree *tree, uint32_t node, enum heat heat);
/* Of the first level together. */
double tree_whole_heat(const struct tree *tree, enum heat heat);

/* What a reader of the whole tree looks for: the busy weight where waiting counts and there is work
 * to speak of, and else the size. */
enum heat tree_leading_heat(struct tree *tree);

/* The end of the hot path below a node: the way of the most weight, or of the most busy weight
 * where waiting counts, or in a comparison of the most growth. The node itself if it has no
 * children. */
uint32_t tree_hot_path(struct tree *tree, uint32_t node);
/* The same from the root, by way of one thread's busy weight. */
uint32_t tree_hot_path_in_thread(struct tree *tree, uint32_t thread);

/* Lists the `most` heaviest nodes below one, each after its parent, and expands them. True if that
 * was all of them. */
bool tree_heaviest(struct tree *tree, uint32_t node, size_t most, index_vec *heaviest);

#endif
