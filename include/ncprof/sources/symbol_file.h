/* A file of symbols, read as any other input is, so that a listing may be UTF-16 or compressed. */
#ifndef NCPROF_SOURCES_SYMBOL_FILE_H
#define NCPROF_SOURCES_SYMBOL_FILE_H

#include "ncprof/symbols/symbols.h"

/* Adds an ELF program, library or debug file, or an nm listing. The error names the file. */
bool load_symbol_file(struct symbols *symbols, const char *path, struct error *error);

#endif
