/* A program or library: the images of one build, and what they say of its addresses. */
#ifndef NCPROF_SYMBOLS_PROGRAM_H
#define NCPROF_SYMBOLS_PROGRAM_H

#include "image.h"
#include "ncprof/symbols/symbols.h"

#define KERNEL_MODULE_NAME "[kernel.kallsyms]"

/* Zeroed, it has no file yet. It borrows its images. */
struct program {
    const char *path; /* of the first of its files */
    struct image *code;
    struct image *debug; /* may be the same */
};

/* Where the files of one build are sought. */
struct search {
    struct program *program;
    image_vec *images;     /* takes those that are found */
    struct slice build_id; /* as it was recorded */
};

/* Ids are hexadecimal. A recorded one may have capitals, a UUID's dashes, or perf's padding. */
bool is_same_build_id(struct slice recorded, struct slice own);
bool is_same_build(const struct image *a, const struct image *b);

/* Takes an image for its code or its debug information, if it has more than the program had. */
bool program_take(struct program *program, struct image *image);

bool search_wants(const struct search *search, const struct image *image);

/* Each takes what is of the right build, unless the program lacks nothing: the file at a path;
 * those that perf and the system file under the build id; and the debug file that belongs beside
 * `path`.
 */
PRINTF_LIKE(2) void search_file(struct search *search, const char *format, ...);
void search_by_build_id(struct search *search);
void search_beside(struct search *search, const char *path);

/* Appends the path of a build's entry in perf's cache. False if there can be none. */
bool add_cache_path(struct slice build_id, struct text *path);

/* Reads the symbol tables, once. The functions below need them. */
void program_read_symbols(const struct program *program);

static inline struct image *program_symbol_image(const struct program *program)
{
    return program->debug->table.stripped ? program->code : program->debug;
}

/* The function or stub that holds one of the program's own addresses, or NULL. */
const struct symbol *program_symbol(const struct program *program, uint64_t address);

/* Turns an address in a module into the program's own. False if it lies outside the code. */
bool program_address(const struct program *program, const struct symbol_request *request,
                     const struct module *module, uint64_t *address);

#endif
