/* The call tree of one thread at a time, as `sample` and spindump print it. In an intact report a
 * row's column is its depth, and the counts of its children add up to its own. Where a paste has
 * lost the columns, the depths are worked out again from the counts. */
#ifndef NCPROF_FORMATS_APPLE_CALL_GRAPH_H
#define NCPROF_FORMATS_APPLE_CALL_GRAPH_H

#include "ncprof/formats/outline.h"
#include "paste.h"

struct call_graph_root {
    int64_t count;
    bool count_is_bound; /* the thread has at most that many samples */
    size_t first_column; /* no row of an intact tree is further left */
    uint32_t label_set;
};

struct call_graph {
    struct builder *builder;
    struct paste paste;
    struct outline outline;
    struct id_map stripped;
    bool doubles_leaves; /* each leaf is printed again as its own child, as before Mac OS X 10.6 */
    size_t broken_rows;
    bool is_open;
    struct call_graph_root root;
    bool has_rules; /* the thread's margins are known to have rules wherever it branches */
    VEC(struct call_graph_row) rows;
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
void call_graph_add(struct call_graph *tree, const struct apple_line *line, uint32_t location,
                    uint32_t label_set);

/* Counts a line as skipped if more of the tree follows. Prose after a report gets no note. */
void call_graph_interrupt(struct call_graph *tree, const struct apple_line *line);

/* Makes samples of the open thread, if there is one. Sets the error if no one tree fits. */
void call_graph_close(struct call_graph *tree);

/* Closes and frees. */
void call_graph_finish(struct call_graph *tree);

#endif
