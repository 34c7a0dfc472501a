/* What the user has opened and closed by hand. Edits outlast a new layout, and are carried over to
 * the tree of another view. */
#ifndef NCPROF_ANALYSIS_TREE_EDITS_H
#define NCPROF_ANALYSIS_TREE_EDITS_H

#include "ncprof/analysis/tree.h"

/* Gives a node a row of its own. */
void tree_show_by_hand(struct tree *tree, uint32_t node);
void tree_open_by_hand(struct tree *tree, uint32_t node);
void tree_close_by_hand(struct tree *tree, uint32_t node);

/* Makes the edits of `from` in `to`, skipping frames that are gone, and replaces each of the
 * `count` nodes in `places` with its counterpart, or else its nearest ancestor's. Only the paths to
 * those are expanded, and none is opened. `groups` is from groups_translate. */
void tree_carry_over(const struct tree *from, struct tree *to, const uint32_t *groups,
                     uint32_t *places, size_t count);

/* The same between two trees of the same view, and `to` gets the very rows that `from` had. Only
 * the nodes and the budget of `from` are read. */
void tree_restore(const struct tree *from, struct tree *to, uint32_t *places, size_t count);

/* How a node is shown: the fields of that name in `struct node`. */
struct node_layout {
    uint32_t like;
    uint8_t edit;
    bool open;
    bool folded;
    bool lists_rest;
};

/* By node. */
typedef VEC(struct node_layout) tree_layout;

void tree_save_layout(const struct tree *tree, tree_layout *layout);
/* In the tree that it was saved from. Nodes that were made since are closed. */
void tree_restore_layout(struct tree *tree, const tree_layout *layout);

#endif
