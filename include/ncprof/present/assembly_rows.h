/* One function's instructions as they are listed: mixed with their source lines, and with the
 * targets of jumps marked. */
#ifndef NCPROF_PRESENT_ASSEMBLY_ROWS_H
#define NCPROF_PRESENT_ASSEMBLY_ROWS_H

#include "ncprof/present/assembly.h"
#include "ncprof/present/source_file.h"

enum assembly_row_kind {
    ASSEMBLY_TITLE, /* opens a body */
    ASSEMBLY_SOURCE,
    ASSEMBLY_INSTRUCTION,
    ASSEMBLY_GAP,
    ASSEMBLY_FAULT /* has the figures that cannot be shown, and the reason */
};

struct assembly_row {
    enum assembly_row_kind kind;
    const struct row *figures; /* or NULL */
    struct slice text;         /* not printable yet */
    /* The rest is for an instruction. */
    const struct instruction *instruction;
    uint64_t place;
    uint32_t line; /* in the listed function, or 0 */
    bool is_target;
};

struct source_text {
    struct source_file file;
    VEC(struct slice) lines;
};

/* A zeroed one is empty. It keeps the files that it has read from one listing to the next. */
struct assembly_rows {
    VEC(struct assembly_row) list;
    struct arena arena;
    struct interner paths;
    VEC(struct source_text) files;
};

/* Replaces the rows, which borrow from the assembly. Without a listing they are those of its first
 * body. Where the function was inlined, `context` instructions are shown around those with figures.
 */
void assembly_rows_build(struct assembly_rows *rows, const struct assembly *assembly,
                         const struct instruction_listing *listing, const string_vec *folders,
                         uint32_t context);
void assembly_rows_free(struct assembly_rows *rows);

/* The row that a row's jump leads to, if that is in the same body; else SIZE_MAX. */
size_t assembly_rows_target(const struct assembly_rows *rows, const struct assembly *assembly,
                            size_t row);

/* The row of the hottest instruction of a line or, if it has none with figures, of all. */
size_t assembly_rows_hottest(const struct assembly_rows *rows, const struct view *view,
                             uint32_t line);

#endif
