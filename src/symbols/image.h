/* One file of symbols: a program, a library, a debug file or a listing, or one architecture of a
 * universal file. One thread uses an image at a time.
 *
 * Files are read and never mapped, since a mapped file that a build overwrites raises SIGBUS.
 * For those that libdw maps, see mapping_guard.h. */
#ifndef NCPROF_SYMBOLS_IMAGE_H
#define NCPROF_SYMBOLS_IMAGE_H

#include <sys/stat.h>

#include "ncprof/symbols/table.h"

enum image_kind {
    IMAGE_LISTING,
    IMAGE_ELF,
    IMAGE_MACH_O
};

/* A part of a file that is loaded as code. */
struct segment {
    uint64_t address;
    uint64_t size;
    uint64_t offset; /* in the program's file, even where the image is its debug file */
};

struct image {
    enum image_kind kind;
    char *path;
    int descriptor;
    struct stat status; /* when it was opened */

    struct text build_id;      /* lower-case hexadecimal, or empty */
    struct slice library_name; /* the one it is linked by, or empty */
    const char *architecture;
    bool runnable;
    bool fixed;    /* it is always loaded at its own addresses */
    bool has_code; /* a debug file keeps only the headers of the code */
    bool has_debug_info;
    bool is_temporary; /* it cannot be opened again */
    uint64_t first_address;
    VEC(struct segment) segments;
    const char *debug_link; /* the name of its debug file, or NULL */
    uint32_t debug_checksum;

    /* These are empty until they are needed. */
    struct symbol_table table;
    struct symbol_table stubs; /* by which it calls other libraries */
    struct arena arena;        /* for the names of stubs, and inflated sections */
    struct text names;         /* what the tables borrow, unless libelf holds it */
    struct debug_info *debug_info;

    struct Elf *elf;
    struct mach_o *mach_o;
};

typedef VEC(struct image *) image_vec;

/* Appends an empty image, which is a listing until a reader says otherwise. */
struct image *images_add(image_vec *images, const char *path);
/* Appends an image for each architecture in an ELF or Mach-O file, reading only the headers. */
bool images_open(image_vec *images, const char *path, struct error *error);
/* Frees all but the first `count`. */
void images_truncate(image_vec *images, size_t count);
void images_free(image_vec *images);

/* Appends bytes of the file. False, appending nothing, if it does not hold them all. */
bool image_read(const struct image *image, uint64_t offset, uint64_t size, struct text *out);
void image_set_build_id(struct image *image, struct slice bytes);
/* In nanoseconds since 1970. */
int64_t image_modified(const struct image *image);
bool image_has_changed(const struct image *image);

/* Appends all of a regular file of text, which may be one of /proc. False if there is none. */
bool read_regular_file(const char *path, struct text *out);

/* The readers of each kind. An image is closed even if its headers could not be read. */
bool elf_read_headers(struct image *image, struct error *error);
void elf_read_symbols(struct image *image);
void elf_read_stubs(struct image *image);
void elf_close(struct image *image);

bool is_mach_o(struct slice head);
/* Reads the last image, and appends one for each further architecture. */
bool mach_o_read_headers(image_vec *images, struct error *error);
void mach_o_read_symbols(struct image *image);
void mach_o_close(struct image *image);

#endif
