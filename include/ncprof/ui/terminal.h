/* The terminal: taking it and giving it back, and keys. There is one, as curses has it. */
#ifndef NCPROF_UI_TERMINAL_H
#define NCPROF_UI_TERMINAL_H

#include "ncprof/base/error.h"

/* A key is a character, or one of these. */
enum {
    KEY_CODE_NONE = -1,
    KEY_CODE_ESCAPE = 0x1b,
    KEY_CODE_UP = 0x110000,
    KEY_CODE_DOWN,
    KEY_CODE_LEFT,
    KEY_CODE_RIGHT,
    KEY_CODE_PAGE_UP,
    KEY_CODE_PAGE_DOWN,
    KEY_CODE_HOME,
    KEY_CODE_END,
    KEY_CODE_ENTER,
    KEY_CODE_BACKSPACE,
    KEY_CODE_DELETE,
    KEY_CODE_TAB,
    KEY_CODE_BACK_TAB,
    KEY_CODE_CLICK,
    KEY_CODE_WHEEL_UP,
    KEY_CODE_WHEEL_DOWN,
    KEY_CODE_REDRAW,    /* the size changed, or the program was resumed */
    KEY_CODE_INTERRUPT, /* Ctrl-C, while it waits to cancel work or else to end the program */
    KEY_CODE_GONE,      /* the terminal hung up, or a signal asks us to end */
};

#define CONTROL(letter) ((letter)&0x1f)

struct key {
    int code;
    int row; /* of a click */
    int column;
};

struct terminal;

/* Keys come from /dev/tty if standard input is not the terminal. NULL with the cause. */
struct terminal *terminal_open(bool mouse, struct error *error);

/* Returns the signal that asked us to end, or 0. */
int terminal_close(struct terminal *terminal);

/* Gives the terminal back, if it is taken, on the way to a sudden exit. */
void terminal_rescue(void);

/* Waits for the next key. */
struct key terminal_key(struct terminal *terminal);

/* Whether a key is waiting, without taking it. */
bool terminal_has_key(struct terminal *terminal);

/* The same, but it waits this long for one. */
bool terminal_await_key(struct terminal *terminal, int64_t milliseconds);

/* From now on, Ctrl-C cancels work as Esc does. It ends the program only if there is none. */
void terminal_let_interrupt_cancel(struct terminal *terminal);

/* Whether Esc or Ctrl-C is waiting, or we are to end. The key is taken, with those before it. */
bool terminal_cancel_asked(struct terminal *terminal);

/* As the table of actions spells it: "j", "^D", "PgUp". */
void key_spelling(int code, struct text *out);

/* Asks the terminal to put text on the clipboard, by OSC 52. */
void terminal_copy(struct slice text);

#endif
