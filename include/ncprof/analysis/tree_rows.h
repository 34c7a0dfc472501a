/* The rows that a partly folded tree has on the screen. Folding changes no figure.
 *
 * A folded node that is open, and leads to just one child, is a link of a chain, and shares the row
 * of the node that the chain ends in. A folded node that is closed is among its parent's rest. */
#ifndef NCPROF_ANALYSIS_TREE_ROWS_H
#define NCPROF_ANALYSIS_TREE_ROWS_H

#include "ncprof/analysis/tree.h"

enum tree_row_kind {
    TREE_ROW_NODE,
    TREE_ROW_REST, /* the folded children of a node */
    TREE_ROW_ALIKE /* folded threads that are like one another */
};

struct tree_row {
    enum tree_row_kind kind;
    uint32_t node;   /* of several siblings, the first */
    uint32_t count;  /* of the siblings that it stands for */
    uint32_t chain;  /* the count of folded frames that lead to the node */
    uint32_t unseen; /* the count of folded children that have no row for their rest */
    uint32_t parent; /* a row, or NO_INDEX at the first level */
    uint32_t first;  /* the row of its ancestor at the first level */
    uint32_t level;  /* the count of branchings above it, its own included */
    uint32_t branch; /* the row of the nearest of those, or NO_INDEX */
    uint32_t outer;  /* in a row that is a branching: the row of the next one above */
    bool is_last;    /* of its parent's rows */
    struct row figures;
    int64_t busy;
};

typedef VEC(struct tree_row) tree_row_list;

/* Replaces the list's rows. The `selected` node, unless NO_INDEX, has one even if it is folded. */
void tree_list_rows(const struct tree *tree, uint32_t selected, tree_row_list *rows);

/* How many that would list, given that every node past this rank is folded, closed and like none.
 */
size_t tree_count_rows(const struct tree *tree, uint32_t last_rank);

static inline bool tree_row_is_folded(const struct tree_row *row)
{
    return row->kind != TREE_ROW_NODE || row->chain || row->unseen;
}

/* Appends the nodes that a row of several siblings stands for. */
void tree_row_siblings(const struct tree *tree, const struct tree_row *row, index_vec *nodes);

/* Gives a row of its own to each node that this one folds away. */
void tree_unfold_row(struct tree *tree, const struct tree_row *row);

/* The same for a node and its ancestors below `top`. */
void tree_unfold_path(struct tree *tree, uint32_t top, uint32_t node);

/* The frame of a row's chain that says most: the deepest of the program's own, or else the first.
 */
uint32_t tree_chain_name(const struct tree *tree, const struct tree_row *row);

#endif
