/* A function's source text, with the profile's figures beside its lines. */
#ifndef NCPROF_PRESENT_SOURCE_H
#define NCPROF_PRESENT_SOURCE_H

#include "ncprof/analysis/lines.h"

enum source_row_kind {
    SOURCE_FILE,
    SOURCE_LINE,
    SOURCE_GAP
};

struct source_row {
    enum source_row_kind kind;
    uint32_t line;
    const struct line_row *figures; /* NULL for a line with none */
    struct slice text; /* a line, or the file's name and what became of it; not printable yet */
};

struct source {
    VEC(struct source_row) rows;
    struct arena arena;
};

/* Shows `context` lines around those with figures. `folders` are for source_file_find. The rows
 * borrow from the listing. */
void source_build(struct source *source, const struct view *view, const struct listing *listing,
                  const string_vec *folders, uint32_t context);
void source_free(struct source *source);

/* Appends a line with its tabs turned to spaces, made printable. */
void source_add_printable(struct text *out, struct slice line, bool ascii);

#endif
