/* What the Source pane's two forms, source and assembly, share. */
#ifndef NCPROF_UI_PANES_LISTING_H
#define NCPROF_UI_PANES_LISTING_H

#include "ncprof/ui/table.h"

/* The state of either starts with this. */
struct listing_state {
    struct list list;
    size_t widest;        /* of the texts, in columns */
    uint32_t wanted_line; /* where the cursor was in the other form, or 0 */
};

extern const struct pane assembly_pane;

/* Chooses the columns, and draws the headings and the function's row, which may be NULL. */
void listing_start(struct table *table, struct browser *browser, struct area *area,
                   const char *heading, const struct row *own);

/* Takes the bottom row, where there is room, for a reminder of skid. */
void listing_draw_skid(struct browser *browser, struct area *area);

/* Is told of each row's text, to know how far they may be scrolled sideways. */
void listing_measure(struct listing_state *state, struct slice text);
void listing_draw_text(struct browser *browser, struct pen pen, enum style style,
                       struct slice text);

/* Puts the cursor on a row, in the middle of the screen. */
void listing_centre(struct list *list, size_t row);

/* Left and right go to the previous and next row with figures. False for other motions. */
bool listing_move(struct browser *browser, enum motion motion,
                  bool (*has_figures)(const void *state, size_t row));

#endif
