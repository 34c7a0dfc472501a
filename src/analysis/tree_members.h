/* How the tree reads its members' stacks. */
#ifndef NCPROF_ANALYSIS_TREE_MEMBERS_H
#define NCPROF_ANALYSIS_TREE_MEMBERS_H

#include "ncprof/analysis/tree.h"
#include "ncprof/base/heap.h"

/* Makes a member of each sample that the view keeps, aligned for the root. False if cancelled. */
bool tree_list_members(struct tree *tree);

/* Compares each of a node's members with one of them, the pivot, and sorts them by how long a
 * prefix they share with it, longest first. Every node on the pivot's path can then be expanded
 * without reading a stack, and by looking only at the members that leave there, which come last. */
void tree_align(struct tree *tree, struct node *node);

/* Aligns, on all cores, the nodes of a heap that weigh at least `least`, if that is enough work to
 * share out. */
void tree_align_together(struct tree *tree, const index_heap *soon, double least);

/* A copy of some members, which lasts until the scratch is next used. */
const struct member *tree_copy_members(struct tree_scratch *scratch, const struct member *members,
                                       size_t count);

/* Gives the child on an aligned node's pivot's path its group. */
void tree_name_pivot_child(struct tree *tree, const struct node *parent, struct node *child);

#endif
