/* The row under a pane that draws the cursor's function over time. */
#ifndef NCPROF_UI_SPARKLINE_H
#define NCPROF_UI_SPARKLINE_H
#include "ncprof/ui/browser.h"

/* Counts the sparkline of the cursor's row, unless that is slow and keys may be waiting. True if it
 * is new. */
bool sparkline_catch_up(struct browser *browser, bool idle);
/* Takes the area's last row, if the profile has times and there is room. */
void sparkline_draw(struct browser *browser, struct area *area);

#endif
