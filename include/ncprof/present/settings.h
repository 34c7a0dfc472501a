/* What the user asked for, and the shape of the table of options that fills it in. The command line
 * and the browser's prompt both go through that table. */
#ifndef NCPROF_PRESENT_SETTINGS_H
#define NCPROF_PRESENT_SETTINGS_H

#include "ncprof/analysis/rows.h"
#include "ncprof/sources/sources.h"

enum request {
    REQUEST_PROFILE,
    REQUEST_HELP,
    REQUEST_KEYS,
    REQUEST_VERSION
};

/* The names that --pane takes, in the order of the tabs. Ends in NULL. */
extern const char *const pane_names[];

/* Strings are borrowed; the lists are owned. Start from settings_start. */
struct settings {
    enum request request;
    struct sources sources;
    string_vec source_paths;
    string_vec notes; /* of options that were given and have no effect */

    const char *metric;    /* NULL for the profile's default */
    struct view_spec spec; /* its metric is settled by settings_choose_metric */
    bool relative;         /* shares are of what the steps leave */

    const struct report *report; /* NULL if none was asked for */
    const char *report_pattern;
    int tsv; /* 0 for text */
    bool invert;
    bool drop_negative;
    bool is_gate;
    double fail_over; /* a gate's limit, as a share */
    size_t limit;
    int sort; /* these four hold an index into their names, or UNCHOSEN */
    int names;
    int export;
    int pane;
    bool has_grouping; /* --by was given */
    const char *output;

    int64_t refresh;    /* nanoseconds between fetches of a live endpoint; 0 for none */
    const char *cursor; /* these two name places, as in tree_names.h; or NULL */
    const char *zoom;
    bool ascii;
    bool mouse;
};

#define UNCHOSEN (-1)

enum option_place {
    PLACE_COMMAND_LINE = 1,
    PLACE_PROMPT = 2,
    PLACE_BOTH = 3
};

/* What an option's value is, for completing it. */
enum option_value {
    VALUE_OTHER,
    VALUE_FUNCTION,
    VALUE_METRIC,
    VALUE_LABEL
};

struct option_row {
    const char *name;
    const char
        *value_name; /* NULL if it takes no value; in brackets if the value may be left out */
    bool (*apply)(struct settings *settings, const struct option_row *option, const char *value,
                  struct error *error);
    size_t parameter; /* for `apply` */
    enum option_place place;
    const char *help;
    const char *const *choices; /* ends in NULL */
    enum option_value value;
    const char *section; /* the heading that this row starts in --help */
};

/* Another spelling: `name` stands for `option`, with `value` if that is set. */
struct option_alias {
    const char *name;
    const char *option;
    const char *value;
};

/* Both end in a row with no name. */
struct option_table {
    const struct option_row *rows;
    const struct option_alias *aliases;
};

void settings_start(struct settings *settings);
void settings_free(struct settings *settings);

/* --drop-negative leaves out the rows that shrank, and --mean those that have only a count. */
static inline bool settings_drop_rows(const struct settings *settings)
{
    return settings->drop_negative || settings->spec.mean;
}

bool settings_drop_row(const struct settings *settings, const struct view *view,
                       const struct row *row);

/* Whether it is the name, with underscores in place of any hyphens. */
bool option_is_spelling(struct slice given, struct slice name);

/* Finds an option by any spelling, without its dashes; NULL if there is none. A spelling that
 * implies a value sets *value. */
const struct option_row *option_find(const struct option_table *table, struct slice name,
                                     const char **value);
bool option_needs_value(const struct option_row *option);

/* `value` is NULL if none was given. */
bool option_apply(const struct option_row *option, const char *value, struct settings *settings,
                  struct error *error);

/* Settles spec.metric from `metric`. False, with the profile's metrics, if there is no such one. */
bool settings_choose_metric(struct settings *settings, const struct profile *profile,
                            struct error *error);

/* False, with the cause, if the spec asks for a basis that the profile cannot be compared on. */
bool settings_check_basis(const struct view_spec *spec, const struct profile *profile,
                          struct error *error);

#endif
