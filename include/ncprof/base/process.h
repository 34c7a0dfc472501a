/* Runs another program, with no shell, and reads what it prints. */
#ifndef NCPROF_BASE_PROCESS_H
#define NCPROF_BASE_PROCESS_H

#include <stdio.h>
#include <sys/types.h>

#include "ncprof/base/error.h"

struct process {
    pid_t id;
    int output;   /* its standard output */
    FILE *errors; /* its standard error, kept for the message if it fails */
};

/* `arguments` ends in NULL. The first is looked up in PATH unless it holds a slash. Standard input
 * is /dev/null. On failure errno tells whether the program is missing (ENOENT). */
bool process_start(struct process *process, const char *const *arguments, struct error *error);

/* The same, with the descriptor `input` as its standard input. */
bool process_start_reading(struct process *process, const char *const *arguments, int input,
                           struct error *error);

/* Closes the output and waits; a process that is `abandoned` is stopped first. False, with the end
 * of its standard error, if it failed. */
bool process_finish(struct process *process, bool abandoned, struct error *error);

/* Runs a program to its end on `input`, and appends what it prints. errno is as above. */
bool process_filter(const char *const *arguments, struct slice input, struct text *output,
                    struct error *error);

#endif
