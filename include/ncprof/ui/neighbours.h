/* The callers and callees of one group, as two lists: small under the tree and the flat profile,
 * and large in the callers pane. The cursor is in one of the lists, or in the pane above them. */
#ifndef NCPROF_UI_NEIGHBOURS_H
#define NCPROF_UI_NEIGHBOURS_H

#include "ncprof/analysis/edges.h"
#include "ncprof/present/explain.h"
#include "ncprof/ui/list.h"

struct browser;

#define NO_FOCUS RELATION_COUNT

struct neighbour_lists {
    unsigned generation; /* the session's */
    struct edges edges;  /* of one group, or of none */
    enum sort_key sort;
    struct list lists[RELATION_COUNT];
    int focus;
};

void neighbours_follow_view(struct neighbour_lists *lists, unsigned generation);

/* Counts the edges of a group, unless they are at hand. NULL if cancelled. */
const struct neighbours *neighbours_of(struct browser *browser, uint32_t group);

/* Follows the cursor, in a pane that shows neighbours. On a large profile it does so only when
 * `idle`, so that the cursor never waits. True if it counted anything. */
bool neighbours_catch_up(struct browser *browser, bool idle);

/* The rows that a pane should reckon to leave for the small lists. */
int neighbours_least_rows(const struct browser *browser);
/* Takes the rows that the small lists need off the bottom of a pane's area, and draws them. They
 * take fewer if the pane then has the `wanted` rows. */
void neighbours_draw_small(struct browser *browser, struct area *area, size_t wanted);
/* The same with one list above the other, in at most `most` rows off the top of the area. */
void neighbours_draw_stacked(struct browser *browser, struct area *area, int most);
void neighbours_draw_large(struct browser *browser, struct area area);

bool neighbours_have_focus(const struct browser *browser);
void neighbours_leave(struct neighbour_lists *lists);

/* Puts the focus and its cursor where they were in an earlier copy of the lists. */
void neighbours_restore(struct browser *browser, const struct neighbour_lists *saved);

/* Moves the focus to the next list, or the previous one. False if the pane has no such lists. */
bool neighbours_cycle(struct browser *browser, int direction);

/* Puts the cursor on the edge to a group. */
void neighbours_return_to(struct browser *browser, uint32_t group);

/* Each of these returns false if it is not for the lists to deal with. */
bool neighbours_cursor(struct browser *browser, struct cursor *cursor);
bool neighbours_move(struct browser *browser, enum motion motion);
bool neighbours_click(struct browser *browser, int row, int column);
bool neighbours_find(struct browser *browser, int direction);

#endif
