/* A view that YourKit exported: a call tree or a list of methods. table.c reads its rows from CSV
 * or plain text and xml.c from XML; view.c turns them into a profile. */
#ifndef NCPROF_FORMATS_YOURKIT_VIEW_H
#define NCPROF_FORMATS_YOURKIT_VIEW_H

#include "ncprof/formats/format.h"
#include "ncprof/formats/outline.h"

enum yourkit_column {
    YOURKIT_OTHER,
    YOURKIT_CALL_TREE,
    YOURKIT_METHOD,
    YOURKIT_NAME, /* either of those, in old versions */
    YOURKIT_CLASS,
    YOURKIT_LEVEL,
    YOURKIT_TIME,
    YOURKIT_OWN_TIME,
    YOURKIT_OBJECTS,
    YOURKIT_OWN_OBJECTS,
    YOURKIT_SIZE,
    YOURKIT_OWN_SIZE,
    YOURKIT_SAMPLES,
    YOURKIT_CALLS,
    YOURKIT_COUNT
};

#define MAX_VIEW_METRICS 4

/* What a view's header, or its first element, tells. */
struct view_shape {
    bool has[YOURKIT_COUNT];
    bool tree;
    bool by_thread;
    bool grouped_digits; /* may occur in its numbers */
};

struct view_row {
    struct slice cells[YOURKIT_COUNT];
    size_t depth;
    uint64_t line;
};

struct export_view {
    struct loader *loader;
    struct view_shape shape;
    const struct view_metric *metrics[MAX_VIEW_METRICS];
    size_t metric_count;
    bool wall_time;
    struct interner names;
    VEC(struct view_method) methods; /* by name */
    struct outline outline;
    VEC(struct open_method) open; /* the methods above the next row, root first */
};

/* cells.c */

/* What a name cell says. Any part may be empty. */
struct name_cell {
    struct slice method;
    struct slice file; /* in a tree, the caller's; in a list, the method's own */
    uint32_t line;
    bool wall_time;
};

/* By a column's title or an attribute's name. */
enum yourkit_column yourkit_column(struct slice title);
struct name_cell yourkit_tree_cell(struct slice text);
struct name_cell yourkit_list_cell(struct slice text);

/* Whether the text is a thread's row, which is then cut down to the thread's name. */
bool yourkit_take_thread(struct slice *text);

/* An empty cell is 0. Returns NULL, or what is wrong with the cell. */
const char *yourkit_number(struct slice cell, bool grouped_digits, int64_t factor, int64_t *value);

/* view.c */

/* As yourkit_view_rank. */
int yourkit_shape_rank(const struct view_shape *shape);

/* Failures set the loader's error. A view that is zeroed, or failed to start, can be finished. */
bool yourkit_start(struct export_view *view, struct loader *loader, const struct view_shape *shape);
void yourkit_add_row(struct export_view *view, const struct view_row *row);
bool yourkit_finish(struct export_view *view);

/* table.c and xml.c. A `find` function is false if the head holds no such view. */

bool yourkit_find_table(struct slice head, struct view_shape *shape);
bool yourkit_load_table(struct loader *loader);
bool yourkit_find_xml(struct slice head, struct view_shape *shape);
bool yourkit_load_xml(struct loader *loader, const struct view_shape *shape);

#endif
