/* Checks self against the table "Sort by top of stack" that ends a `sample` report. */
#ifndef NCPROF_FORMATS_APPLE_LEAVES_H
#define NCPROF_FORMATS_APPLE_LEAVES_H

#include "ncprof/model/builder.h"

/* A zeroed check is empty. */
struct leaf_check {
    struct id_map places; /* from a name and a module to an index in `selves` */
    value_vec selves;
    size_t differences;
    struct text first_difference;
};

/* Call it when the samples are all in the builder. Passes over a line that is not a row. */
void leaf_check_row(struct leaf_check *check, struct builder *builder, struct slice row);

/* Notes any difference, and frees. */
void leaf_check_finish(struct leaf_check *check, struct builder *builder);

#endif
