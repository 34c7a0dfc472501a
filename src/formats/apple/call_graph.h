/* The call tree of one thread at a time, as `sample` and spindump print it. In an intact report a
 * row's column is its depth, and the counts of its children add up to its own. Where a paste has
 * lost the columns, the depths are worked out again from the counts. */
#ifndef NCPROF_FORMATS_APPLE_CALL_GRAPH_H
#define NCPROF_FORMATS_APPLE_CALL_GRAPH_H

#include "paste.h"
#include "stack_table.h"

struct call_graph_root {
    int64_t count;
    bool count_is_bound; /* the thread has at most that many samples */
    size_t first_column; /* no row of an intact tree is further left */
    uint32_t label_set;
};

enum row_kind {
    ROW_FRAME,
    ROW_REMARK,    /* describes samples of the frame above */
    ROW_ELSEWHERE, /* its samples are in another tree */
};

/* What a format makes of a row. The labels and the state are for samples that end there. */
struct row_meaning {
    enum row_kind kind;
    uint32_t label_set;
    enum state state;
};

struct call_graph {
    struct builder *builder;
    struct paste paste;
    struct stack_table stacks;
    bool doubles_leaves; /* each leaf is printed again as its own child, as before Mac OS X 10.6 */
    size_t broken_rows;
    bool has_whole_rows; /* so the report is a tool's own, whose counts add up */
    bool is_cut;         /* in the middle of its last line */
    bool is_open;
    struct call_graph_root root;
    bool has_rules; /* the thread's margins are known to have rules wherever it branches */
    bool has_ellipsis;
    VEC(struct call_graph_row) rows;
    bool after_ellipsis;
    size_t first_after_gap; /* a row, or SIZE_MAX */
    uint64_t gap;           /* how many lines since the last row are not part of the report */
    uint64_t gap_start;     /* the first of them */
    VEC(struct call_graph_level) levels;
};

/* Adds the metric `samples`. */
void call_graph_start(struct call_graph *tree, struct loader *loader, row_parser *parse);

/* Names are not unique and ids say nothing, so a thread's label has both. */
string_id thread_label(struct builder *builder, struct slice name, struct slice id);

/* Closes the last thread, and opens another. */
void call_graph_open(struct call_graph *tree, struct call_graph_root root);
void call_graph_add(struct call_graph *tree, const struct apple_line *line,
                    struct row_meaning meaning);

/* Counts a line as skipped if more of the tree follows. Prose after a report gets no note. */
void call_graph_interrupt(struct call_graph *tree, const struct apple_line *line);

/* Moves the open thread, if there is one, to `stacks`. Sets the error if no one tree fits. */
void call_graph_close(struct call_graph *tree);

/* Says that the last line stops short, and is left out. */
void call_graph_drop_half_row(struct call_graph *tree);

/* Closes the last thread of the input, and says if the input was cut short. `missing` is a clause
 * on the section that should have followed, or NULL. */
void call_graph_end(struct call_graph *tree, const char *missing);

/* Closes, flushes the stacks and frees. */
void call_graph_finish(struct call_graph *tree);

#endif
