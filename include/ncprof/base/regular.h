/* Opens a path that may come from a recording. Merely opening a device can have effects. */
#ifndef NCPROF_BASE_REGULAR_H
#define NCPROF_BASE_REGULAR_H

#include <sys/stat.h>

/* A descriptor for reading, or -1. `errno` is then 0 if the path is there but is no regular file.
 * `status` may be NULL. */
int open_regular(const char *path, struct stat *status);

#endif
