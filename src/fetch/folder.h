/* The folder that a download fills: profile000001.pb.gz and up, and metadata.csv.
 *
 * A file appears whole, and then its row is appended. A run that is killed at any point therefore
 * leaves at worst a cut row and a file without one, and the next run mends both. */
#ifndef NCPROF_FETCH_FOLDER_H
#define NCPROF_FETCH_FOLDER_H

#include <dirent.h>

#include "entry.h"
#include "ncprof/base/error.h"
#include "ncprof/base/hash.h"

/* A profile's file that has no row. */
struct orphan {
    const char *file;
    uint64_t fingerprint;
};

struct folder {
    const char *path;
    DIR *directory;        /* holds the lock */
    int metadata;          /* open for appending, or -1 */
    struct interner files; /* that were there at the start, named as profiles */
    struct interner names; /* of the profiles that it holds */
    VEC(struct orphan) orphans;
    int64_t last_number;
    bool lost_files; /* some rows had no file */
    struct text scratch;
};

/* Makes the folder if need be, and reads what earlier runs left. Close it either way. */
bool folder_open(struct folder *folder, const char *path, struct error *error);
void folder_close(struct folder *folder);

/* False if the folder holds the entry already, or with the error set. */
bool folder_add(struct folder *folder, const struct entry *entry, struct error *error);

/* A bookmark is page tokens, each on a line. It counts only for the listing that left it, which
 * `listing` identifies. False if there is none. */
bool folder_read_bookmark(struct folder *folder, uint64_t listing, struct text *tokens);

/* With no tokens, removes the bookmark. */
bool folder_write_bookmark(struct folder *folder, uint64_t listing, struct slice tokens,
                           struct error *error);

#endif
