/* Self and total for each source line of a function. In a comparison the lines are those of the new
 * side. */
#ifndef NCPROF_ANALYSIS_LINES_H
#define NCPROF_ANALYSIS_LINES_H

#include "ncprof/analysis/parts.h"

struct line_row {
    struct row row;
    string_id file;
    uint32_t line;     /* 0 for frames that have none */
    uint32_t function; /* one that has this line */
};

/* The lines of one group, by file and then line. */
struct listing {
    struct row own;
    const struct line_row *lines;
    size_t count;
};

struct lines {
    VEC(struct line_row) rows;
    VEC(struct listing) listings; /* of the marked groups that have any weight */
};

/* `marks` has an entry for each group. False if cancelled; free the table either way. */
bool lines_build(struct lines *lines, struct view *view, const bool *marks);

/* The line with the largest total, of those with a number; self breaks a tie. */
const struct line_row *listing_hottest(const struct listing *listing, const struct view *view);
void lines_free(struct lines *lines);

#endif
