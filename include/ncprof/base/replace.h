/* Writes a file so that it appears whole or not at all. A symbolic link is followed, and the file
 * that is replaced passes on its owner and permissions. What cannot be replaced (a device, a FIFO,
 * an open descriptor such as /dev/stdout) is written directly. Errors do not name the path. */
#ifndef NCPROF_BASE_REPLACE_H
#define NCPROF_BASE_REPLACE_H

#include "ncprof/base/error.h"

struct replacement {
    int descriptor;  /* write here */
    char *target;    /* NULL when writing directly */
    char *temporary; /* NULL while the new file has no name */
    bool had_file;
};

/* On failure there is nothing to finish. */
bool replacement_begin(struct replacement *replacement, const char *path, struct error *error);

/* Puts the new file in place or, if the error is set, discards it. */
bool replacement_finish(struct replacement *replacement, struct error *error);

/* All three steps, for contents that are at hand. This one's error does name the path. */
bool replace_file(const char *path, struct slice contents, struct error *error);

bool write_all(int descriptor, struct slice bytes, struct error *error);

/* Appends what is left to read. False with errno set, to EFBIG once `out` is past the limit. */
bool read_all(int descriptor, size_t limit, struct text *out);

#endif
