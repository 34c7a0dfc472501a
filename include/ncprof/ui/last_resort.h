/* Gives the terminal back when a signal ends the program at once. A handler cannot call curses, so
 * what it must send is worked out beforehand. */
#ifndef NCPROF_UI_LAST_RESORT_H
#define NCPROF_UI_LAST_RESORT_H

#include <stdbool.h>
#include <termios.h>

/* Catches each fatal signal that has no handler. Curses must have started; `modes` are those from
 * before it did. */
void last_resort_arm(const struct termios *modes, bool mouse);
void last_resort_disarm(void);

#endif
