/* The table of options, and the command line read through it. */
#ifndef NCPROF_CLI_OPTIONS_H
#define NCPROF_CLI_OPTIONS_H

#include "ncprof/present/settings.h"

extern const struct option_table option_table;

/* False, with the cause, for bad usage. The settings borrow the arguments. */
bool parse_arguments(struct settings *settings, int count, char **arguments, struct error *error);

void write_help(struct text *out);

#endif
