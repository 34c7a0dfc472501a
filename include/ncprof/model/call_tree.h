/* The one way from a tree to stacks: calls that each know their parent. A zeroed tree is empty. */
#ifndef NCPROF_MODEL_CALL_TREE_H
#define NCPROF_MODEL_CALL_TREE_H

#include "ncprof/model/builder.h"

struct call {
    uint32_t parent;   /* NO_INDEX for a root */
    uint32_t location; /* NO_INDEX if the node is no frame */
};

struct call_tree {
    VEC(struct call) calls;
    index_vec path;
    size_t walked; /* frames in all the paths so far */
};

/* Returns the new node. */
uint32_t call_tree_add(struct call_tree *tree, uint32_t parent, uint32_t location);
/* The locations from a node up to its root, valid until the next call. It stops after as many steps
 * as the tree has nodes. */
struct stack call_tree_path(struct call_tree *tree, uint32_t node);
/* The same path as a stack. Sets the builder's error if the node is its own ancestor, or if a short
 * file has asked for more frames than the limit allows. */
stack_id call_tree_stack(struct call_tree *tree, struct builder *builder, uint32_t node);
void call_tree_free(struct call_tree *tree);

#endif
