/* The table of options, and the command line read through it. */
#ifndef NCPROF_CLI_OPTIONS_H
#define NCPROF_CLI_OPTIONS_H

#include "ncprof/present/settings.h"

extern const struct option_table option_table;

/* False, with the cause, for bad usage. The settings borrow the arguments. */
bool parse_arguments(struct settings *settings, int count, char **arguments, struct error *error);

/* What to use in place of a flag that only pprof has; NULL for any other name. */
const char *nearest_to_pprof_flag(struct slice name);

void write_help(struct text *out);

#endif
