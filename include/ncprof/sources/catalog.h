/* The files of a folder, with what is known of each without opening it: from its name, and from a
 * Cloud Profiler export's metadata.csv. A catalog owns all its strings. None is NULL, an unknown
 * one is empty, and all must be made printable to be shown. */
#ifndef NCPROF_SOURCES_CATALOG_H
#define NCPROF_SOURCES_CATALOG_H

#include "ncprof/sources/sources.h"

enum entry_state {
    ENTRY_UNEXAMINED,
    ENTRY_READABLE,
    ENTRY_UNREADABLE
};

struct catalog_entry {
    const char *name;
    const char *path; /* to put in `struct sources` */
    const char *service;
    const char *type; /* CPU, HEAP...; for other profiles, once examined, the default metric */
    const char *zone;
    const char *version;
    const char *labels; /* a line of KEY=VALUE for each, from metadata.csv */
    uint64_t size;
    int64_t time;     /* of the start, in nanoseconds since 1970, or 0 */
    int64_t end_time; /* of the range that a console download covers, or 0 */
    int64_t duration; /* in nanoseconds, or 0 */
    double total;     /* once examined: of its default metric */
    struct unit unit;
    enum entry_state state;
    const char *cause; /* why it is unreadable, without its path */
};

/* The entries of one service and type. */
struct catalog_group {
    const char *service;
    const char *type;
    size_t first; /* in catalog.order */
    size_t count;
    uint64_t size;
};

struct catalog {
    const char *folder;
    VEC(struct catalog_entry) entries; /* by name; an entry keeps its index */
    index_vec order;                   /* entries by service, type, time and name */
    VEC(struct catalog_group) groups;  /* those of unknown type come last */
    size_t folders;                    /* sub-folders, which are not listed */
    bool exported;                     /* it has a Cloud Profiler export's metadata.csv */
    struct interner strings;
    struct symbols *symbols; /* for examining entries; opened when first needed */
};

/* Lists and groups the folder's files, hidden ones apart, and opens no profile. Returns a catalog
 * for the caller to free, or NULL with the error set. */
struct catalog *catalog_open(const char *folder, struct progress *progress, struct error *error);
void catalog_free(struct catalog *catalog);

/* Loads an unexamined entry, with the format and symbols of `sources`, to settle its state, type,
 * time and duration. If cancelled, it stays unexamined. True if the entry now belongs to another
 * group, which shows once catalog_group is called. */
bool catalog_examine(struct catalog *catalog, size_t entry, const struct sources *sources,
                     struct progress *progress);

/* Works out `order` and `groups` afresh. */
void catalog_group(struct catalog *catalog);

/* The folder, if `sources` is just one whose files the user should choose from first; else NULL. */
const char *catalog_folder_to_choose_from(const struct sources *sources);

#endif
