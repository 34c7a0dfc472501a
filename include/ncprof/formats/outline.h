/* Turns a printed call tree into samples. Its rows come in depth-first order, each with a depth and
 * totals that include its children. What the children leave of a row's total is its self, and
 * becomes a sample. A row whose children exceed it has no self, and the profile gets a note.
 *
 * Failures, such as a sum that overflows, set the builder's error. */
#ifndef NCPROF_FORMATS_OUTLINE_H
#define NCPROF_FORMATS_OUTLINE_H

#include "ncprof/model/builder.h"
#include "ncprof/model/call_tree.h"

/* The location of a row that is not a call, such as a thread. Its self goes to the nearest frame
 * above it, or to the empty stack, and its children hang from that frame. */
#define OUTLINE_NO_FRAME NO_INDEX

struct outline {
    struct builder *builder;
    size_t metric_count;
    VEC(struct outline_row) rows;       /* those still open, root first */
    VEC(struct outline_figure) figures; /* by open row, then by metric */
    struct call_tree tree;              /* the open rows that are frames, root first */
    size_t exceeded;                    /* how many rows had less than their children */
};

/* Each row has a total for each of the builder's first `metric_count` metrics. */
void outline_start(struct outline *outline, struct builder *builder, size_t metric_count);

/* Adds a row under the nearest earlier row of smaller depth, or as a root. Only the order of depths
 * matters, so a column will do. The row has its parent's labels. */
void outline_add(struct outline *outline, size_t depth, uint32_t location, const int64_t *totals);

/* Gives the last row added, and the rows to come under it, this label set. */
void outline_label(struct outline *outline, uint32_t label_set);

/* Gives the last row's self a state. */
void outline_state(struct outline *outline, enum state state);

/* Says that the last row's total may be off by `rounding` either way. If rounding explains the
 * difference, the row's self is then `self` (the file's own figure, or 0) and not the remainder. */
void outline_round(struct outline *outline, uint32_t metric, int64_t rounding, int64_t self);

/* Gives the innermost open frame another location, for the rows that close from now on. */
void outline_move_frame(struct outline *outline, uint32_t location);

/* The sample of the last open row, for a figure that is the row's own and no total. */
uint32_t outline_sample(struct outline *outline);

/* Closes the rows of this depth or more, as outline_add would. Returns how many are still open. */
size_t outline_close(struct outline *outline, size_t depth);

/* Whether the last row's parent has that much left beside its stated self, give or take rounding
 * and `slack`. This and the next go by the first metric. */
bool outline_last_row_fits(const struct outline *outline, int64_t slack);

/* At the end of the text: whether one of the first `levels` open rows has more than its stated self
 * and the rows below explain, by over a hundredth and `slack`. Rows are then missing. */
bool outline_lacks_rows(const struct outline *outline, size_t levels, int64_t slack);

/* Closes every row and frees the outline. Call it after a failure too. */
void outline_finish(struct outline *outline);

#endif
