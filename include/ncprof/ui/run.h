/* The browser, as the command line sees it. */
#ifndef NCPROF_UI_RUN_H
#define NCPROF_UI_RUN_H

#include "ncprof/present/settings.h"

enum browser_end {
    BROWSER_QUIT,
    BROWSER_NO_TERMINAL,
    BROWSER_BAD_SETTINGS
};

/* Takes the profile and frees it. With none, the browser opens on the chooser for `folder`. It
 * changes the settings as the user does. A signal that ends it is raised again once the terminal is
 * restored. */
enum browser_end browser_run(struct profile *profile, const char *folder, struct settings *settings,
                             const struct option_table *options, struct error *error);

struct browser;

/* The first and last parts of that, which need no terminal. It starts with no profile. */
void browser_start(struct browser *browser, const char *folder, struct settings *settings,
                   const struct option_table *options);
void browser_finish(struct browser *browser);

/* The table of keys, for --help=keys. */
void write_keys(struct text *out);

#endif
