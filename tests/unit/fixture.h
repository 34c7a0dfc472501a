/* A profile written as a few lines of text, and its tables as text. Free it with fixture_free.
 *
 * A line is a stack, root first, then a value, then any labels: "main;parse:12 30 thread=ui". The
 * word "before" puts the sample on that side of a comparison. The stack "-" is empty. */
#ifndef TESTS_UNIT_FIXTURE_H
#define TESTS_UNIT_FIXTURE_H

#include "ncprof/analysis/tree.h"
#include "ncprof/model/builder.h"

struct fixture {
    struct profile *profile; /* a test may set its flags before opening a view */
    struct view_spec spec;
    struct view *view;
    struct text text; /* of the last table */
};

/* Adds the lines to the builder's first metric. */
void fixture_add_lines(struct builder *builder, const char *lines);
struct fixture fixture_of(const char *lines);

/* The same, as a sampler that counts blocked threads too; the main thread is "main". */
struct fixture fixture_of_threads(const char *lines);

/* Both replace the view. */
struct view *fixture_open(struct fixture *fixture);
struct view *fixture_step(struct fixture *fixture, enum step_kind kind, const char *argument);
void fixture_free(struct fixture *fixture);

uint32_t fixture_group(const struct fixture *fixture, const char *name);

/* The text of these is valid until the next is called. */

/* "name self/total, ...", with " xCALLS" where calls are known. */
const char *rows_text(struct fixture *fixture, const row_list *rows);
const char *flat_text(struct fixture *fixture, enum sort_key sort);

/* A line for each row that is not under a closed node: "  name self/total", and " +" if closed. */
const char *tree_text(struct fixture *fixture, const struct tree *tree);

/* "root;...;node". */
const char *path_text(struct fixture *fixture, const struct tree *tree, uint32_t node);

#endif
