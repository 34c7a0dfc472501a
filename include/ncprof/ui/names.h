/* Names on the screen. */
#ifndef NCPROF_UI_NAMES_H
#define NCPROF_UI_NAMES_H

#include "ncprof/ui/browser.h"

/* A group's name, shortened by sense until it fits, and lit if it matches the search. */
void draw_name(struct browser *browser, struct pen *pen, enum style style, uint32_t group);

#endif
