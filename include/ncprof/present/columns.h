/* The columns of figures that a row can be shown in. The browser and the reports write their cells
 * here, so the two always agree. */
#ifndef NCPROF_PRESENT_COLUMNS_H
#define NCPROF_PRESENT_COLUMNS_H

#include "ncprof/analysis/graph_rows.h"
#include "ncprof/analysis/rows.h"
#include "ncprof/analysis/summary.h"

enum column {
    COLUMN_SELF,
    COLUMN_SELF_SHARE,
    COLUMN_SELF_BEFORE,
    COLUMN_SELF_AFTER,
    COLUMN_TOTAL,
    COLUMN_TOTAL_SHARE,
    COLUMN_TOTAL_BEFORE,
    COLUMN_TOTAL_AFTER,
    COLUMN_RUNNING,
    COLUMN_CALLS,
    COLUMN_SELF_PER_CALL,
    COLUMN_TOTAL_PER_CALL,
    COLUMN_CHANGE,
    COLUMN_GROWTH,
    COLUMN_COUNT
};

/* What a table's cells depend on, besides their row. */
struct figures {
    const struct view *view;
    struct certainty certainty;
    amount denominator;
    enum sort_key sort;
};

/* NULL for a column that TSV leaves out. */
const char *column_key(enum column column);
const char *column_heading(const struct view *view, enum column column);

/* The heading of the column of names. */
const char *grouping_heading(enum grouping grouping);

/* Whether a column of modules would tell rows apart. */
bool modules_are_telling(const struct view *view);

/* Enough for nearly every cell. */
size_t column_width(const struct figures *figures, enum column column);

/* Whether the table has anything to put in the column. */
bool column_applies(const struct figures *figures, enum column column);

/* A cell for people, and one for scripts. */
void column_text(const struct figures *figures, enum column column, const struct row *row,
                 struct text *out);
void column_exact(const struct figures *figures, enum column column, const struct row *row,
                  struct text *out);

bool column_is_estimate(const struct figures *figures, enum column column, const struct row *row);

/* The self or total that the table is sorted by, or else its total. */
struct weight figures_leading(const struct figures *figures, const struct row *row);
/* The figure by which a change is told from noise: the leading one, unless the row has none of it.
 */
struct weight figures_judged(const struct figures *figures, const struct row *row);
double figures_share(const struct figures *figures, struct weight weight);

/* A figure with its unit; in a comparison, with its sign. */
void add_figure(struct text *out, const struct view *view, struct weight weight);

/* Whether enough of a row has a known state for its busy share to mean anything. */
static inline bool busy_is_known(struct weight unknown, struct weight whole)
{
    return weight_share(unknown, whole) < 0.5;
}

#endif
