/* The whole screen: the header, the tabs, the steps, the pane, the cursor's name and the bottom
 * line. */
#ifndef NCPROF_UI_FRAME_H
#define NCPROF_UI_FRAME_H

#include "ncprof/ui/browser.h"

void draw_frame(struct browser *browser);

/* Shows work under way on the bottom line, over whatever is there. */
void draw_progress(struct browser *browser, struct slice words);

#endif
