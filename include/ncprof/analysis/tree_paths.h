/* Ways through the call tree: to where the weight is, and to a name. They expand nodes as they
 * need, and open none. */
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
