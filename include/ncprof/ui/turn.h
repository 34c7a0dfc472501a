/* The browser's two kinds of work: acting on a key, and showing the result. If the user cancels
 * either, it goes back to what the screen last showed. */
#ifndef NCPROF_UI_TURN_H
#define NCPROF_UI_TURN_H

#include "ncprof/ui/checkpoint.h"

void turn_take_key(struct browser *browser, struct checkpoint *checkpoint, struct key key);

/* Builds the tables that the screen needs, and draws it. False if that was cancelled, in which case
 * it is to be tried again. */
bool turn_show(struct browser *browser, struct checkpoint *checkpoint);

/* Does some of the work that can wait until the screen is up. True if there is more to show. */
bool turn_idle(struct browser *browser);

#endif
