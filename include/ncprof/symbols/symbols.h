/* The programs, libraries, debug files and nm listings that the user named, which turn addresses
 * into names. Only those files and their local debug files are ever opened. */
#ifndef NCPROF_SYMBOLS_SYMBOLS_H
#define NCPROF_SYMBOLS_SYMBOLS_H

#include "ncprof/model/builder.h"
#include "ncprof/symbols/table.h"

struct symbols;

struct symbols *symbols_new(void);

/* Whether a file that starts so is an ELF file. */
bool symbols_is_program(struct slice head);

/* Add an ELF program, library or debug file, and a copy of the output of nm. Add all files before
 * any other thread uses the symbols. */
bool symbols_add_program(struct symbols *symbols, const char *path, struct error *error);
bool symbols_add_listing(struct symbols *symbols, const char *path, struct slice listing,
                         struct error *error);

/* A program and its debug file count as one. */
size_t symbols_count(const struct symbols *symbols);

/* The functions of a file, and its path, by an index below symbols_count. */
const struct symbol_table *symbols_table(const struct symbols *symbols, size_t index);
const char *symbols_path(const struct symbols *symbols, size_t index);

/* Gives frames to the unsymbolized locations that the files cover. False, with the builder's error
 * set, if a file is another build than the one profiled. Several threads may call it at once. */
bool symbols_resolve(struct symbols *symbols, struct builder *builder);

/* `symbols` may be NULL. */
void symbols_free(struct symbols *symbols);

#endif
