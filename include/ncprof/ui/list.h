/* A cursor in a scrolling list. It knows the count of rows and nothing of what they are. */
#ifndef NCPROF_UI_LIST_H
#define NCPROF_UI_LIST_H

#include "ncprof/ui/screen.h"

enum motion {
    MOTION_UP,
    MOTION_DOWN,
    MOTION_LEFT,
    MOTION_RIGHT,
    MOTION_PAGE_UP,
    MOTION_PAGE_DOWN,
    MOTION_HALF_UP,
    MOTION_HALF_DOWN,
    MOTION_FIRST,
    MOTION_LAST
};

static inline bool motion_is_forward(enum motion motion)
{
    return motion == MOTION_DOWN || motion == MOTION_RIGHT || motion == MOTION_PAGE_DOWN ||
           motion == MOTION_HALF_DOWN || motion == MOTION_LAST;
}

/* In rows; 0 for left and right. */
size_t motion_distance(enum motion motion, size_t page, size_t all);

struct list {
    size_t count;
    size_t cursor;
    size_t top;
    uint32_t slide;   /* how far the rows are scrolled sideways, in the pane's own units */
    struct area area; /* where it was last drawn */
    bool jumped;      /* the cursor was put somewhere, so show what is around it */
    bool moving;      /* by keys, so keep some rows in sight ahead of it */
    bool cursorless;  /* text to read: motion scrolls it */
};

void list_move(struct list *list, enum motion motion);
void list_jump(struct list *list, size_t row);

/* Scrolls so that the cursor is in the area, and returns the count of rows that show. */
int list_fit(struct list *list, struct area area);

/* A pen for one of the rows that show. The cursor's row is filled, if the list has the focus. */
struct pen list_pen(const struct list *list, struct screen *screen, int row, bool focused);

/* False if the place is on no row. */
bool list_click(struct list *list, int row, int column);

#endif
