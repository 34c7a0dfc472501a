/* In a comparison, where each line of the old side is in the new side's source. */
#ifndef NCPROF_ANALYSIS_LINE_SHIFTS_H
#define NCPROF_ANALYSIS_LINE_SHIFTS_H

#include "ncprof/analysis/view.h"

struct source_line {
    uint32_t function; /* gives the file */
    uint32_t line;     /* 0 if unknown */
};

/* For each frame of a marked group, its place if it is on the old side. A function that has moved
 * is aligned on its start. Where that is unknown and the two sides' lines differ, the old side has
 * none. The caller frees the array; NULL if cancelled. */
struct source_line *old_lines_align(const struct view *view, const bool *marks);

#endif
