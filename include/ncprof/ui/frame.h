/* The whole screen: the header, the tabs, the steps, the pane, the cursor's name and the bottom
 * line. */
#ifndef NCPROF_UI_FRAME_H
#define NCPROF_UI_FRAME_H

#include "ncprof/ui/browser.h"

/* False, with the screen left as it is, if the work is cancelled. */
bool draw_frame(struct browser *browser);

/* Shows words on the bottom line at once, even in the midst of drawing a frame. */
void draw_status(struct browser *browser, struct slice words, const char *hint);

#endif
