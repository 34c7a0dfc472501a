/* The source line that has the most weight, for each function of a few paths. In a comparison the
 * lines are those of the new side. */
#ifndef NCPROF_ANALYSIS_HOT_LINES_H
#define NCPROF_ANALYSIS_HOT_LINES_H

#include "ncprof/analysis/view.h"

struct line_query {
    struct stack path; /* groups, innermost first */
    bool at_leaf;      /* samples must end in the path; else they start with it */
    uint32_t *frames;  /* the answer: for each group a frame on that line, or NO_INDEX */
};

/* Each of the view's frames must be a level of its stacks, which is not so by file, module or
 * package. False if cancelled. */
bool hot_lines_find(const struct view *view, const struct line_query *queries, size_t count);

#endif
