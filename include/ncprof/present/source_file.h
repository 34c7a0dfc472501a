/* Finds the file that a function was compiled from, and passes over others of the same name. */
#ifndef NCPROF_PRESENT_SOURCE_FILE_H
#define NCPROF_PRESENT_SOURCE_FILE_H

#include "ncprof/base/text.h"
#include "ncprof/base/vec.h"

/* What the profile says of a function. */
struct source_request {
    struct slice path;
    struct slice function; /* its raw name; empty if that is unknown */
    uint32_t start_line;   /* or 0 */
    uint32_t last_line;
};

struct source_file {
    struct text content; /* empty if there is no such file */
    struct text title;   /* its name and any doubts of it, or why there is none */
    bool is_edited;      /* it seems to have changed since it was profiled */
};

/* Tries the tails of the path under each of `folders`, which may be lists with colons; then the
 * path itself; then its tails under the current folder. The longest tail comes first. */
struct source_file source_file_find(const struct source_request *request,
                                    const string_vec *folders);
void source_file_free(struct source_file *file);

#endif
