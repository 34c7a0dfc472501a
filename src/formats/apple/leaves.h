/* The table "Sort by top of stack" that ends a `sample` report, and gives each function's self. */
#ifndef NCPROF_FORMATS_APPLE_LEAVES_H
#define NCPROF_FORMATS_APPLE_LEAVES_H

#include "stack_table.h"

#define LEAVES_TITLE "Sort by top of stack"

struct leaf_row {
    struct site site;      /* its strings are the builder's */
    uint64_t module_start; /* 0 if unknown */
    int64_t count;
};

typedef VEC(struct leaf_row) leaf_row_vec;

/* Passes over a line that is not a row of the table. */
void read_leaf_row(leaf_row_vec *rows, struct builder *builder, struct slice line);

/* Notes any difference from the report's call graph. */
void check_leaf_rows(const leaf_row_vec *rows, const struct stack_table *stacks);

/* Makes a list of functions, for a paste that has no call graph. */
void list_leaf_rows(const leaf_row_vec *rows, struct builder *builder);

#endif
