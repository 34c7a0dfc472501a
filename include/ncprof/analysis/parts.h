/* Self and total for the parts of some functions, such as their lines or their instructions. A part
 * counts once a sample, so those of a recursive function can add up to more than its total. */
#ifndef NCPROF_ANALYSIS_PARTS_H
#define NCPROF_ANALYSIS_PARTS_H

#include "ncprof/analysis/rows.h"

/* The two rows that a frame counts towards. The part may differ between a comparison's sides. */
struct frame_rows {
    uint32_t part[SIDE_COUNT];
    uint32_t whole;
};

/* Which frames have a sample as their self. */
enum self_rule {
    SELF_OF_FRAME,   /* the innermost */
    SELF_OF_LOCATION /* also those that it was inlined into */
};

/* Returns `count` rows, without their groups, for the caller to free; NULL if cancelled. `of_frame`
 * is read only for the frames of marked groups. */
struct row *parts_count(const struct view *view, const bool *marks,
                        const struct frame_rows *of_frame, size_t count, enum self_rule rule);

static inline bool row_is_empty(const struct row *row)
{
    return weight_is_zero(row->total) && weight_is_zero(row->self);
}

/* By total, and then by self. */
bool part_is_hotter(const struct view *view, const struct row *a, const struct row *b);

#endif
