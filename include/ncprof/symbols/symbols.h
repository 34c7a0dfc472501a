/* Turns addresses into names, with the programs, libraries, debug files and nm listings that the
 * user named, and with those that a recording names if its loader asks. No server is ever asked. */
#ifndef NCPROF_SYMBOLS_SYMBOLS_H
#define NCPROF_SYMBOLS_SYMBOLS_H

#include "ncprof/base/progress.h"
#include "ncprof/model/builder.h"
#include "ncprof/symbols/table.h"

/* The files that the user named. */
struct symbols;

enum address_kind {
    ADDRESS_MAPPED,      /* in memory; the module says where its file was mapped */
    ADDRESS_FILE_OFFSET, /* as `perf script` prints call chains */
    ADDRESS_RELATIVE,    /* from the start of the loaded image */
};

/* What a loader knows of its addresses. Zeroed, it asks only that the user's files name the
 * locations that have no frames. The kernel's addresses and a JIT's are always those in memory. */
struct symbol_request {
    enum address_kind addresses;
    bool return_addresses; /* callers are as recorded, and not yet moved back into their calls */
    bool replace_names;    /* a location that has a name but no line is looked up too */
    bool open_recorded;    /* the modules' own paths, and perf's cache, may be read */

    /* A module with no build id is read from its path only if the file has the inode that was
     * recorded, and has not changed since the recording was written. */
    struct id_map inodes;
    int64_t written; /* in nanoseconds since 1970 */

    uint64_t kernel_text;     /* the address of `_text`; 0 if it was hidden */
    string_id kernel_release; /* as `uname -r` prints it */
    string_id kallsyms;       /* the path of a copy that was made with the recording */

    /* load.c sets these. */
    const char *path;
    struct progress *progress;
};

/* The map holds 32 bits, which tell inodes apart well enough. */
static inline uint32_t short_inode(uint64_t inode)
{
    return (uint32_t)(inode % NO_INDEX);
}

static inline void symbol_request_set_inode(struct symbol_request *request, uint32_t module,
                                            uint64_t inode)
{
    id_map_add(&request->inodes, module, short_inode(inode));
}

struct symbols *symbols_new(void);

/* Whether a file that starts so is an ELF or Mach-O file. */
#define PROGRAM_MAGIC_BYTES 8
bool symbols_is_program(struct slice head);
/* The same of a regular file. Nothing else is opened. */
bool symbols_is_program_file(const char *path);

/* Add a program, library or debug file; a copy of the output of nm, or of a perf-PID.map; and a
 * file that is used only if it has a module's build id. The last is false if the file is no
 * program. Add all files before any other thread uses the symbols. */
bool symbols_add_program(struct symbols *symbols, const char *path, struct error *error);
bool symbols_add_listing(struct symbols *symbols, const char *path, struct slice listing,
                         struct error *error);
bool symbols_add_candidate(struct symbols *symbols, const char *path);

/* Of programs and listings. A program and its debug file count as one. */
size_t symbols_count(const struct symbols *symbols);

/* The functions of a file, and its path, by an index below symbols_count. */
const struct symbol_table *symbols_table(const struct symbols *symbols, size_t index);
const char *symbols_path(const struct symbols *symbols, size_t index);

/* Gives frames to the locations that the files cover. `symbols` may be NULL. False, with the
 * builder's error set, if one of the user's files is another build than the one profiled. Several
 * threads may call it at once. */
bool symbols_resolve(struct symbols *symbols, const struct symbol_request *request,
                     struct builder *builder);

/* `symbols` may be NULL. */
void symbols_free(struct symbols *symbols);

#endif
