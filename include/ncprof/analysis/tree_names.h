/* Places in the call tree by name, as a list of exact names (see step.h): a path from the first
 * level, or one name for the heaviest place where it is. */
#ifndef NCPROF_ANALYSIS_TREE_NAMES_H
#define NCPROF_ANALYSIS_TREE_NAMES_H

#include "ncprof/analysis/tree.h"

/* The group that the list's last name stands for, or NO_INDEX. */
uint32_t group_named(const struct groups *groups, struct slice list);
/* NO_INDEX if there is no such place. */
uint32_t tree_node_named(struct tree *tree, struct slice list);

/* These append the shortest list that names the group or the node. */
void group_add_name(const struct groups *groups, uint32_t group, struct text *out);
void tree_add_name(struct tree *tree, uint32_t node, struct text *out);

#endif
