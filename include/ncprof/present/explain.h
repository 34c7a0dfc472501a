/* A row in plain words, with its own figures. */
#ifndef NCPROF_PRESENT_EXPLAIN_H
#define NCPROF_PRESENT_EXPLAIN_H

#include "ncprof/analysis/edges.h"
#include "ncprof/analysis/tree.h"
#include "ncprof/present/columns.h"
#include "ncprof/present/facts.h"

enum cursor_kind {
    CURSOR_FUNCTION,
    CURSOR_MOMENT, /* a function, in the range of time under the cursor */
    CURSOR_NODE,
    CURSOR_CALLER,
    CURSOR_CALLEE,
    CURSOR_LINE,
    CURSOR_INSTRUCTION,
    CURSOR_FRAME
};

/* A row that the user points at, for steps and explanations. */
struct cursor {
    enum cursor_kind kind;
    struct row row;
    struct certainty certainty;
    uint32_t frame; /* the one meant, where the row stands for just one; else NO_INDEX */
    const struct figures *figures; /* of CURSOR_MOMENT, whose view is not the session's */
    uint32_t line;                 /* of CURSOR_LINE and CURSOR_INSTRUCTION */
};

struct explainer {
    const struct view *view;
    struct cursor cursor;
    struct figures figures;
    bool relative;           /* shares are of what the steps leave */
    const struct tree *tree; /* these two are for CURSOR_NODE */
    uint32_t node;
    const struct neighbours *neighbours; /* of a function, or of an edge's; may be NULL */
    fact_list *page;
};

/* Whether a row's self comes from interrupts at addresses, which can land a little late. */
bool line_may_skid(const struct view *view, const struct row *row);

/* Adds a title and the explanation to the page. */
void explain(const struct explainer *explainer);

#endif
