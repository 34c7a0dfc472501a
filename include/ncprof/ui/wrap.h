/* Any text, made printable and wrapped at blanks. */
#ifndef NCPROF_UI_WRAP_H
#define NCPROF_UI_WRAP_H

#include "ncprof/ui/screen.h"

/* Takes one row of printable text. False when there is none left. */
bool take_wrapped(struct slice *printable, int width, struct slice *row);
/* Draws as many rows as the area has, and counts them all. */
int draw_wrapped(struct screen *screen, struct area area, enum style style, struct slice raw);
/* Says in the middle of a pane why it is empty. */
void draw_notice(struct screen *screen, struct area area, const char *words);

#endif
