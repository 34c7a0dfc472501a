/* A view, steps applied, in another tool's format. */
#ifndef NCPROF_EXPORT_EXPORT_H
#define NCPROF_EXPORT_EXPORT_H

#include "ncprof/present/settings.h"

/* The names that --export takes. Ends in NULL. */
extern const char *const export_names[];

struct export_request {
    size_t format;    /* an index into export_names */
    const char *path; /* NULL or "-" for standard output */
    enum name_style names;
    const struct settings *settings; /* for the inputs, which must stay, and a picture's shape */
};

/* Whether the format shows rows to people, and does not hand stacks to another tool. */
bool export_is_picture(size_t format);

bool export_view(struct view *view, const struct export_request *request, struct error *error);

#endif
