/* Steady growth in a series of levels. A function's growth is the least that its total is in the
 * last quarter of the files, less the most that it is in the first quarter; so neither a spike nor
 * the sawtooth of a garbage collector counts. */
#ifndef NCPROF_ANALYSIS_GROWTH_H
#define NCPROF_ANALYSIS_GROWTH_H
#include "ncprof/analysis/rows.h"

/* Whether the view is of a level, in three files or more that have an order in time. */
bool view_has_growth(const struct view *view);

/* Sets `growth`, as stored values, in rows that are by group. False if cancelled. */
bool growth_measure(struct row *rows, const struct view *view);

amount growth_amount(const struct view *view, const struct row *row);
/* All the callers of a leak grow as it does. So growth is ranked by how much of the function it is
 * too, which puts the leak before callers that hold other things. */
amount growth_rank(const struct view *view, const struct row *row);

#endif
