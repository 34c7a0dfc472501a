/* The table of actions. Keys are looked up in it, and the help is written from it. */
#ifndef NCPROF_UI_ACTIONS_H
#define NCPROF_UI_ACTIONS_H

#include "ncprof/ui/browser.h"

#define IN(pane) (1U << (pane))
#define SCOPE_TREES (IN(PANE_TREE) | IN(PANE_FLAME))
#define SCOPE_OVERLAYS (IN(PANE_LABELS) | IN(PANE_CHOOSER) | IN(PANE_PAGE))
#define SCOPE_ALL (IN(PANE_COUNT) - 1)
#define SCOPE_MAIN (SCOPE_ALL & ~SCOPE_OVERLAYS)

struct action {
    const char *keys; /* spellings, between blanks */
    unsigned scope;
    bool needs_table;                                         /* the pane must be prepared first */
    void (*run_with)(struct browser *browser, int parameter); /* or else `run` */
    int parameter;
    const char *help;
    const char *section; /* the heading that this row starts in the help */
    void (*run)(struct browser *browser);
    const char *command; /* or else this, as if typed at the prompt */
};

/* Ends in a row with no keys. The first row that fits a key and the pane is taken. */
extern const struct action actions[];

void take_key(struct browser *browser, struct key key);

/* navigate.c */
void move_cursor(struct browser *browser, int motion);
void go_in(struct browser *browser);
void toggle_row(struct browser *browser);
void next_list(struct browser *browser, int direction);
void take_mouse(struct browser *browser, struct key key);

/* find.c */
void search_begin(struct browser *browser);
/* Ends the search, and takes the cursor back to where it began. */
void search_give_up(struct browser *browser);
/* Matches the groups if the text or the view has changed, and moves to the best match of new text.
 */
void search_catch_up(struct browser *browser);
void search_confirm(struct browser *browser);
void search_again(struct browser *browser, int direction);

/* steps.c and undo.c */
void step_at_cursor(struct browser *browser, int kind);
void step_on_path(struct browser *browser);
void step_on_module(struct browser *browser);
void toggle_step(struct browser *browser, int kind);
void undo_step(struct browser *browser);
void redo_step(struct browser *browser);

/* Adds steps to the view; false, having said why, if they are bad. */
bool add_steps(struct browser *browser, const step_list *steps);
bool add_step(struct browser *browser, enum step_kind kind, struct slice argument);

/* The same for steps by time, which replace any that the view has. */
bool set_timed_steps(struct browser *browser, const step_list *steps);

/* Appends a label's value as a tagfocus step lists it, after "KEY==" if `out` is empty. */
void add_label_argument(struct text *out, const struct profile *profile, uint32_t label);

/* command.c */
/* Takes a command's name off a line, and leaves its value. */
struct slice command_take_name(struct slice *line);
/* The pane that stands for a report at the prompt; PANE_COUNT for any other option. */
enum pane_id command_pane(const struct option_row *option);
void run_command(struct browser *browser, struct slice line);
void next_sort(struct browser *browser);
void next_metric(struct browser *browser, int direction);
void next_grouping(struct browser *browser);
void other_basis(struct browser *browser);

/* live.c */
void reload(struct browser *browser);
void compare_last_two(struct browser *browser);
/* `base` must outlive the browser. */
void compare_with(struct browser *browser, const char *base);

/* share.c */
void copy_pane(struct browser *browser);
void copy_command(struct browser *browser);

/* about.c */
void show_help(struct browser *browser);
void show_info(struct browser *browser);
void explain_row(struct browser *browser);

#endif
