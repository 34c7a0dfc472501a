/* The line at the bottom on which a search or a command is typed. */
#ifndef NCPROF_UI_PROMPT_H
#define NCPROF_UI_PROMPT_H

#include "ncprof/base/arena.h"
#include "ncprof/base/vec.h"
#include "ncprof/ui/screen.h"
#include "ncprof/ui/terminal.h"

struct browser;

enum prompt_kind {
    PROMPT_CLOSED,
    PROMPT_COMMAND,
    PROMPT_SEARCH,
    PROMPT_KIND_COUNT
};

/* What Tab can put in place of the end of the line. */
struct completions {
    VEC(struct slice) choices;
    size_t start;  /* of the part of the line that they replace */
    size_t chosen; /* SIZE_MAX until Tab has gone to one */
    bool of_commands;
    struct arena arena;
};

struct prompt {
    enum prompt_kind kind;
    struct text before; /* the line, on either side of the cursor */
    struct text after;
    VEC(struct slice) histories[PROMPT_KIND_COUNT];
    size_t recalled;
    struct completions completions;
};

void prompt_open(struct prompt *prompt, enum prompt_kind kind);
void prompt_take_key(struct browser *browser, struct key key);

/* Draws over the bottom of the area, and returns a pen at the cursor. */
struct pen draw_prompt(struct browser *browser, struct area area);
void prompt_free(struct prompt *prompt);

/* Finds the commands, or the values of a command, that a line could go on to. */
void completions_find(struct completions *completions, struct browser *browser, struct slice line);
void completions_free(struct completions *completions);

#endif
