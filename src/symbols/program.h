/* What `struct symbols` holds. One thread uses a program at a time. */
#ifndef NCPROF_SYMBOLS_PROGRAM_H
#define NCPROF_SYMBOLS_PROGRAM_H

#include <pthread.h>

#include "ncprof/symbols/symbols.h"

/* A part of a file that is loaded as code. */
struct segment {
    uint64_t address;
    uint64_t size;
    uint64_t offset;
};

/* One file: a program, a library, a debug file or a listing. */
struct image {
    char *path;
    struct text build_id;      /* lower-case hexadecimal, or empty */
    struct slice library_name; /* the one it is linked by, or empty */
    bool runnable;
    bool fixed;    /* it is always loaded at its own addresses */
    bool has_code; /* a debug file keeps only the headers of the code */
    bool has_debug_info;
    uint64_t first_address;
    VEC(struct segment) segments;
    const char *debug_link; /* the name of its debug file, or NULL */
    uint32_t debug_checksum;
    struct symbol_table table;
    struct text listing;
    int descriptor;
    struct Elf *elf;               /* NULL for a listing */
    struct debug_info *debug_info; /* NULL until it is needed */
};

struct program {
    const char *path; /* of the first of its files */
    struct image *code;
    struct image *debug; /* may be the same */
};

struct symbols {
    VEC(struct image *) images;
    VEC(struct program) programs;
    pthread_mutex_t lock; /* for the images */
};

/* A frame as the debug information gives it. The strings belong to the image. */
struct source_frame {
    struct slice name; /* may be empty in the outermost frame */
    bool mangled;      /* the name is the linker's */
    struct slice file;
    const char *folder; /* what a relative `file` starts from, or NULL */
    uint32_t line;
    uint32_t start_line;
};

typedef VEC(struct source_frame) source_frame_vec;

static inline const struct symbol_table *program_table(const struct program *program)
{
    return program->debug->table.stripped ? &program->code->table : &program->debug->table;
}

/* Fills in an image from the ELF file at its descriptor. Close it even if this fails. */
bool image_read_elf(struct image *image, struct error *error);
void image_close_elf(struct image *image);

/* Appends the frames at one of the image's own addresses, innermost first. */
void debug_info_frames(struct image *image, uint64_t address, source_frame_vec *frames);
void debug_info_free(struct debug_info *info);

#endif
