/* The table of runtimes and libraries. What it does not name is a program's own code. */
#ifndef NCPROF_SYMBOLS_LIBRARIES_H
#define NCPROF_SYMBOLS_LIBRARIES_H

#include "ncprof/base/hash.h"
#include "ncprof/symbols/packages.h"

enum library_list {
    LIBRARY_MODULES,
    LIBRARY_MODULE_FOLDERS,
    LIBRARY_SOURCE_FOLDERS,
    LIBRARY_FUNCTIONS,
    LIBRARY_NAMESPACES,
    LIBRARY_GO_PACKAGES,
    LIBRARY_JAVA_PACKAGES,
    LIBRARY_ASSEMBLIES,
    LIBRARY_PYTHON_MODULES,
    LIBRARY_LIST_COUNT
};

/* Words between blanks. A word may end in "*", for any ending; or start and end so. */
extern const char *const library_lists[LIBRARY_LIST_COUNT];

/* The lists, made ready for looking up. Any number of threads may then do so. */
struct libraries {
    struct word_list {
        struct interner whole;
        VEC(struct slice) starts;
        VEC(struct slice) parts;
    } lists[LIBRARY_LIST_COUNT];
};

void libraries_start(struct libraries *libraries);
void libraries_free(struct libraries *libraries);

/* Code is a library's if any of the three says so. */
bool module_is_library(const struct libraries *libraries, struct slice path);
bool file_is_library(const struct libraries *libraries, struct slice path);
bool function_is_library(const struct libraries *libraries, const struct code_names *code);

#endif
