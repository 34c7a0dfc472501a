/* Rows of figures and a name, in as many columns as there is room for. */
#ifndef NCPROF_UI_TABLE_H
#define NCPROF_UI_TABLE_H

#include "ncprof/analysis/label_table.h"
#include "ncprof/ui/names.h"

/* Columns that only the screen has. */
#define COLUMN_BAR COLUMN_COUNT
#define COLUMN_MODULE (COLUMN_COUNT + 1)
#define COLUMN_THREAD_SHARE (COLUMN_COUNT + 2)
#define COLUMN_BUSY_SHARE (COLUMN_COUNT + 3)
#define MOST_COLUMNS (COLUMN_COUNT + 4)

/* A column is shown if it leaves this much for the name, after those that ask less. A list of these
 * is in the order shown, and ends in one that asks nothing. */
struct column_choice {
    int column;
    int name_width;
};

/* More than any screen can leave. */
#define NEVER_SHOWN INT16_MAX

struct table {
    struct browser *browser;
    struct figures figures;
    struct column_choice columns[MOST_COLUMNS];
    int widths[MOST_COLUMNS];
    size_t count;
    int name_width;
    amount full_bar;   /* the figure that fills a bar; also what a thread's share is of */
    double busy_share; /* of the row to be drawn, in all the busy weight */
    enum state state;  /* of a thread's own row, in place of its share; else STATE_UNSETTLED */
};

void table_start(struct table *table, struct browser *browser, struct figures figures,
                 const struct column_choice *choices, int width);
bool table_has_column(const struct table *table, int column);
void table_draw_headings(const struct table *table, struct pen pen, const char *name_heading);

/* Draws a row's figures, or blanks if it is NULL, and leaves the pen the room for its name. */
void table_draw_figures(const struct table *table, struct pen *pen, const struct row *row);

/* The style of a row's name: dim where a comparison's change is noise. */
enum style table_name_style(const struct table *table, const struct row *row);

/* Writes at the pen's end how much of a thread runs, if that is known. */
void draw_busy_share(struct pen *pen, const struct state_sums *states);
enum style state_style(enum state state);
/* Says why a view has nothing in it; false if it has something. */
bool draw_if_empty(struct browser *browser, struct area area);

#endif
