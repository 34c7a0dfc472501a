/* Everything that a command line names as input, opened as one profile. */
#ifndef NCPROF_SOURCES_SOURCES_H
#define NCPROF_SOURCES_SOURCES_H

#include "ncprof/base/error.h"
#include "ncprof/base/progress.h"
#include "ncprof/model/profile.h"

/* The profile that is looked for in the current folder when only a program is named. */
#define GMON_NAME "gmon.out"

/* The strings are borrowed, but for the URLs that sources_complete_urls makes. */
struct sources {
    string_vec paths;      /* files, folders, URLs, "-" and programs */
    string_vec bases;      /* --diff: the "before" side */
    string_vec subtracted; /* pprof's -base */
    string_vec selections; /* --select: KEY=VALUE */
    string_vec symbols;    /* --symbols */
    const char *format;    /* --input-format, or NULL */
    const char *trim_path; /* --trim-path: prefixes between colons, or NULL */
    int64_t seconds;       /* --seconds, or 0 */
    struct arena urls;
    bool wants_series;   /* many files are to be kept apart, as a few always are */
    const char *program; /* argv[0], beside which ncprof-fetch is looked for; may be NULL */
};

/* Returns a profile for the caller to free, or NULL with the error set. */
struct profile *sources_open(const struct sources *sources, struct progress *progress,
                             struct error *error);

/* Makes HOST:PORT/PATH a URL where there is no such file, and puts `seconds` into each URL. One
 * that it changes, and that has no path, gets that of Go's CPU profile. False if it changes none.
 */
bool sources_complete_urls(struct sources *sources);

/* Whether they are just one URL. */
bool sources_are_live(const struct sources *sources);

/* Frees the lists, and not the strings that they borrow. */
void sources_free(struct sources *sources);

/* Appends a path as it is, or a URL without its password. */
void source_add_public_name(struct text *out, const char *source);

#endif
