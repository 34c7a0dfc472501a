/* A tree that is being laid out: rows are tried, and kept if they fit the budget. */
#ifndef NCPROF_ANALYSIS_OVERVIEW_H
#define NCPROF_ANALYSIS_OVERVIEW_H

#include "ncprof/analysis/threads.h"
#include "ncprof/analysis/tree_paths.h"
#include "ncprof/analysis/tree_rows.h"

/* Folded siblings get a row if they have this share of the whole. */
#define REST_SHARE 0.03

struct saved_node {
    uint32_t index;
    struct node node;
};

struct overview {
    struct tree *tree;
    const struct thread_table *threads;
    bool opens_idle;
    enum heat heat;
    double whole;
    size_t budget;
    size_t used;
    size_t known;                 /* the count of nodes that have been folded */
    uint32_t last_rank;           /* of the nodes that have been changed since */
    VEC(struct saved_node) saved; /* as they were before the row that is being tried */
};

double overview_heat(const struct overview *overview, uint32_t node);

bool node_is_label(const struct tree *tree, uint32_t node);
/* Whether it is never a link of a chain. Inverted, the first level is where the weight ends up. */
bool node_keeps_its_row(const struct tree *tree, uint32_t node);

/* Nodes wait folded until they are given a row. */
void overview_fold_new_nodes(struct overview *overview);
/* Saves a node, for the caller to change. */
struct node *overview_change(struct overview *overview, uint32_t node);
/* Unfolds a node and opens its ancestors, as far as one that the user has closed. */
void overview_open_path(struct overview *overview, uint32_t node);
/* Keeps the changes since the last call if the rows then fit, and else undoes them. */
bool overview_settle(struct overview *overview);
/* The last two together. */
bool overview_try_row(struct overview *overview, uint32_t node);

#endif
