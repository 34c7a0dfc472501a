/* Names on the screen. */
#ifndef NCPROF_UI_NAMES_H
#define NCPROF_UI_NAMES_H

#include "ncprof/ui/browser.h"

/* A group's name, shortened by sense until it fits, and lit if it matches the search. */
void draw_name(struct browser *browser, struct pen *pen, enum style style, uint32_t group);

/* A group's name as it is shown below the pane, printable. */
void add_whole_name(const struct browser *browser, uint32_t group, struct text *out);
/* As many as that needs, within reason. */
int rows_for_whole_name(struct slice name);

#endif
