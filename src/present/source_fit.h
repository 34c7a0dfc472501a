/* Whether a source text can be the one that a function was compiled from. */
#ifndef NCPROF_PRESENT_SOURCE_FIT_H
#define NCPROF_PRESENT_SOURCE_FIT_H

#include "ncprof/present/source_file.h"

enum fit {
    FIT_DEFINES,       /* the function's name stands where the profile puts it */
    FIT_UNKNOWN,       /* the function has no name that its source would hold */
    FIT_LACKS_NAME,    /* which is also so of a function that a macro names */
    FIT_MOVED,         /* the name is there, but elsewhere */
    FIT_TOO_SHORT,     /* it ends before the function's last line */
    FIT_OTHER_PACKAGE, /* by its package clause */
};

/* What comes before the last slash; empty if there is none. */
static inline struct slice slice_folder(struct slice path)
{
    return slice_head(path, path.length - MIN(slice_base_name(path).length + 1, path.length));
}

enum fit source_fit(const struct source_request *request, struct slice content);

/* A table, or the input of a generator, may have none. It then tells nothing by lacking one. */
bool source_has_definitions(struct slice content);

#endif
