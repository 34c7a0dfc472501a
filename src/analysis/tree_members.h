/* How the tree reads its members' stacks. */
#ifndef NCPROF_ANALYSIS_TREE_MEMBERS_H
#define NCPROF_ANALYSIS_TREE_MEMBERS_H

#include "ncprof/analysis/tree.h"

/* Makes a member of each sample that the view keeps. False if cancelled. */
bool tree_list_members(struct tree *tree);
/* Moves the windows of a node's members, if they do not show its children. */
void tree_move_windows(struct tree *tree, struct node *node);
/* Orders a node's members by how long a prefix they share with one of them, the pivot. In a long
 * chain nearly all go the same way at each level, and expanding then has to look only at those that
 * leave, which come last. */
void tree_align(struct tree *tree, struct node *node);
/* The group of a member at any depth, read afresh from the view. */
uint32_t tree_read_group(struct tree *tree, const struct member *member, size_t depth);

#endif
