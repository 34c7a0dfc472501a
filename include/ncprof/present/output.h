/* Where a report or an export goes: standard output, or a file that appears whole or not at all. */
#ifndef NCPROF_PRESENT_OUTPUT_H
#define NCPROF_PRESENT_OUTPUT_H

#include "ncprof/base/progress.h"
#include "ncprof/base/replace.h"
#include "ncprof/sources/sources.h"

struct output {
    struct text buffer; /* append here, and call output_drain now and then */
    int descriptor;     /* -1 while collecting in the buffer */
    char *path;         /* NULL for standard output */
    struct replacement replacement;
    struct error *error;
    struct progress *progress; /* may be set once it is open; cancelling sets the error */
    uint64_t written;
};

/* NULL or "-" is standard output. Refuses a path that is one of the sources, which may be NULL.
 * On failure there is nothing to close. */
bool output_open(struct output *output, const char *path, const struct sources *sources,
                 struct error *error);

/* An output that only collects. The caller frees the buffer, and does not close it. */
void output_collect(struct output *output, struct error *error);

/* The width of the terminal that it goes to; 0 if it goes to none, or that is unknown. */
size_t output_columns(const struct output *output);

/* Writes the buffer out if it has grown large. False once the error is set. */
bool output_drain(struct output *output);

/* Writes the rest and puts the file in place; if the error is set, leaves the old file as it was.
 */
bool output_close(struct output *output);

#endif
