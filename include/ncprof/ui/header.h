/* The rows above the pane: what the profile is, the tabs and settings, and the steps. */
#ifndef NCPROF_UI_HEADER_H
#define NCPROF_UI_HEADER_H

#include "ncprof/ui/browser.h"

/* Takes the rows that it draws off the top of the area. */
void draw_header(struct browser *browser, struct area *area);

#endif
