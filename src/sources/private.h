/* What the parts of opening sources share. */
#ifndef NCPROF_SOURCES_PRIVATE_H
#define NCPROF_SOURCES_PRIVATE_H

#include "ncprof/formats/load.h"
#include "ncprof/model/merge.h"
#include "ncprof/sources/catalog.h"

/* A copy that lives as long as `strings`. */
static inline const char *keep_string(struct interner *strings, struct slice string)
{
    uint32_t index = interner_add(strings, string);
    return strings->keys.items[index].start;
}

/* sniff.c: a look at the start of a regular file. Anything else is never opened, since a pipe can
 * be read only once. */

struct sniff {
    bool profile; /* it is in a format that we read, or too damaged to tell */
    int yourkit_rank;
};

struct sniff sniff_file(const char *path);
bool sniff_program(const char *path);

/* symbol_file.c */

/* Whether it is the folder of a dSYM or of a Mac application. */
bool is_bundle(const char *path);

/* The programs among `paths`, and --symbols. NULL if none, or on failure. */
struct symbols *open_symbols(const struct sources *sources, const string_vec *paths,
                             struct error *error);

/* cloud.c: Cloud Profiler's file names and metadata.csv. */

/* The type of Go's block profiles, which have the same metrics as its mutex profiles. */
#define TYPE_BLOCK "BLOCK"

#define METADATA_NAME "metadata.csv"

struct metadata {
    bool found;
    struct interner names;
    VEC(struct catalog_entry) rows;
};

/* Leaves a zeroed `metadata` empty if the folder has none. Its strings are kept in `strings`. */
void metadata_read(struct metadata *metadata, const char *folder, struct interner *strings);
void metadata_free(struct metadata *metadata);

/* An entry for `path`, with what its name and the metadata say. */
struct catalog_entry cloud_describe(const char *path, const struct metadata *metadata,
                                    struct interner *strings);

/* The constant for one of Cloud Profiler's types; NULL if there is none of that name. */
const char *cloud_type_named(struct slice name);

/* catalog.c */

/* The best view, if the folder is a YourKit export; else NO_INDEX. */
uint32_t catalog_yourkit_view(const struct catalog *catalog);

/* describe.c */

/* Fills in what the entry lacks from its loaded profile. */
void entry_learn(struct catalog_entry *entry, const struct profile *profile,
                 struct interner *strings);
void describe_profile(struct profile *profile, const struct catalog_entry *entry);

/* trim.c */

/* Takes the first that fits of the prefixes, which are between colons, off each source file. */
void trim_source_paths(struct profile *profile, const char *prefixes);

/* url.c */

bool is_url(const char *path);

/* As load_file. `program` is that of struct sources. */
struct profile *load_url(const char *url, const char *program, const struct load_options *options,
                         struct error *error);

/* gather.c */

#define ROLE_COUNT (MERGE_SUBTRACTED + 1)

struct source_file {
    struct catalog_entry entry; /* its path is fit to show, and its name tells it from the others */
    const char *url;            /* or NULL */
    enum merge_role role;
    uint32_t folder; /* in gathered.folders; NO_INDEX if the file itself was named */
};

/* Every file that the sources stand for, in the order of their roles. */
struct gathered {
    VEC(struct source_file) files;
    VEC(struct catalog *) folders;
    struct symbols *symbols;
    struct symbols *base_symbols; /* NULL unless there are programs among the bases */
    string_vec notes;
    struct interner strings;
};

/* Fills a zeroed `gathered`, which the caller frees even on failure. */
bool gather(struct gathered *gathered, const struct sources *sources, struct progress *progress,
            struct error *error);
void gathered_free(struct gathered *gathered);

/* select.c */

bool selections_check(const string_vec *selections, struct error *error);
bool selections_have_key(const string_vec *selections, const char *key);

/* A type that is not known yet counts as a match. */
bool selections_match(const string_vec *selections, const struct catalog_entry *entry);

/* Appends the options that would choose each group of files: of one folder, or all for NO_INDEX. */
void text_add_offers(struct text *text, const struct gathered *gathered, uint32_t folder,
                     const string_vec *selections);

/* batch.c */

/* Loads on several threads, but takes the results one at a time and in order, so that the outcome
 * does not depend on the number of cores. At most two profiles for each core are in memory. */
struct batch {
    size_t count;
    void *context;

    /* NULL, with or without an error, if there is no profile. */
    struct profile *(*load)(void *context, size_t index, struct progress *progress,
                            struct error *error);

    /* Owns the profile. Returns false to end the batch. */
    bool (*take)(void *context, size_t index, struct profile *profile, const struct error *error);
};

void batch_run(const struct batch *batch, struct progress *progress);

#endif
