/* The call tree, built as it is opened. A node is a range of samples that share a path; expanding
 * it sorts the range by the next frame. Inverted, the same code reads stacks from the leaf.
 *
 * Nodes are known by index, since expanding one moves them all. */
#ifndef NCPROF_ANALYSIS_TREE_H
#define NCPROF_ANALYSIS_TREE_H

#include "ncprof/analysis/graph_rows.h"
#include "ncprof/analysis/rows.h"
#include "ncprof/base/parallel.h"

#define TREE_ROOT 0
#define TREE_AHEAD 2

/* What the user did to a node. Where two nodes become one, the later in this list holds. */
enum edit {
    EDIT_NONE,
    EDIT_SHOWN,
    EDIT_CLOSED,
    EDIT_OPENED
};

struct node {
    struct row row;
    int64_t busy;    /* the size of the part of the total that runs */
    int64_t unknown; /* and of that which may run or wait */
    uint32_t parent;
    uint32_t depth; /* the root's is 0 */
    uint32_t first_member;
    uint32_t member_count;
    uint32_t first_child; /* a place in tree.order; 0 until it is expanded */
    uint32_t child_count;
    uint32_t rank; /* among its siblings */
    uint32_t like; /* threads that share a row while they are folded have the same; else 0 */
    uint32_t ahead[TREE_AHEAD]; /* the next groups on the pivot's path, plus one; 0 if not known */
    uint8_t edit;               /* an enum edit */
    bool has_children;
    bool open;
    bool folded;     /* it needs no row of its own: see tree_rows.h */
    bool lists_rest; /* its folded children have a row together */
    bool aligned;    /* see tree_align */
};

/* A sample, with all that expanding a node needs of it: the samples of a node lie far apart. */
struct member {
    int64_t value; /* the file's own, where the tree has own figures */
    uint32_t sample;
    unsigned length : 24; /* the tree's levels that the sample reaches */
    unsigned side : 4;
    unsigned state : 4;
    uint32_t shared; /* in an aligned node: the levels that it has in common with the pivot */
    uint32_t next;   /* and its group after those; NO_INDEX if it ends there */
};

/* What one worker needs to expand nodes. */
struct tree_scratch {
    uint32_t *buffer;
    uint32_t *kept_buffer;
    struct stack kept; /* the last pivot's */
    uint32_t kept_sample;
    uint32_t *starts; /* by depth */
    VEC(struct member) copies;
};

struct tree {
    const struct view *view;
    bool inverted;
    bool own_figures;    /* every node is under one file, and has that file's own figures */
    unsigned generation; /* changes whenever the rows do: by opening, closing or sorting */
    size_t budget;       /* the rows that it was laid out for; 0 until it is */
    enum sort_key sort;
    struct certainty certainty;
    VEC(struct node) nodes;
    index_vec order; /* each node's children, side by side and sorted */
    VEC(struct member) members;

    struct tree_scratch scratches[MAX_WORKERS];
    uint32_t *child_of_group;
};

/* The root starts open. False if cancelled; free the tree either way. */
bool tree_build(struct tree *tree, struct view *view, bool inverted, enum sort_key sort);
void tree_free(struct tree *tree);

void tree_expand(struct tree *tree, uint32_t node);

/* Expands and opens a node, if it has children. */
void tree_open(struct tree *tree, uint32_t node);

void tree_close(struct tree *tree, uint32_t node);
void tree_open_ancestors(struct tree *tree, uint32_t node);

/* Closes and unfolds all that is below a node, and the node too unless it is the root. */
void tree_close_all(struct tree *tree, uint32_t node);

/* Drops the nodes made since this one was expanded, which must all be below it. */
void tree_forget_children(struct tree *tree, uint32_t node);
void tree_sort(struct tree *tree, enum sort_key sort);

static inline struct node *tree_node(const struct tree *tree, uint32_t node)
{
    return &tree->nodes.items[node];
}

static inline uint32_t tree_child(const struct tree *tree, uint32_t node, size_t rank)
{
    return tree->order.items[tree_node(tree, node)->first_child + rank];
}

/* A sample's stack as this tree has it, and its group at a depth from 1. */
static inline struct stack tree_stack(const struct tree *tree, size_t sample, uint32_t *buffer)
{
    return (tree->inverted ? view_stack : view_rooted_stack)(tree->view, sample, buffer);
}

static inline const uint32_t *tree_level(const struct tree *tree, struct stack stack, size_t depth)
{
    return &stack.items[tree->inverted ? depth - 1 : stack.depth - depth];
}

/* A node's ancestor at the first level, or the node itself. */
uint32_t tree_outermost(const struct tree *tree, uint32_t node);
/* Whether the first level is threads. */
bool tree_has_threads(const struct tree *tree);

/* These return NO_INDEX where there is no such node. */

uint32_t tree_sibling(const struct tree *tree, uint32_t node, int direction);

/* The next row on the screen, going into open nodes. */
uint32_t tree_next_row(const struct tree *tree, uint32_t node);

/* The frame that a node of a function, line or address has in its heaviest sample. */
uint32_t tree_heaviest_frame(const struct tree *tree, uint32_t node);

/* Whether the node is a frame of the program's own code. */
bool tree_is_own(const struct tree *tree, uint32_t node);

/* Whether the node is the main thread's. */
bool tree_is_main_thread(const struct tree *tree, uint32_t node);

#endif
