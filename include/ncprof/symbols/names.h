/* The spellings of a function's name. Each function appends to `out`; any thread may call them. */
#ifndef NCPROF_SYMBOLS_NAMES_H
#define NCPROF_SYMBOLS_NAMES_H

#include "ncprof/base/text.h"

/* The name with C++ and Rust mangling undone, and nothing else left out. False, appending nothing,
 * if it is not mangled, or would grow out of all proportion. Saying so is cheap. */
bool name_demangle(struct slice raw, struct text *out);

#define NAME_SCOPED_LEVEL 2
#define NAME_TYPED_LEVEL 3
#define NAME_SHORT_LEVEL 4
#define NAME_SHORTEST_LEVEL 6

/* A demangled name with less in it at each level, from 0 (all of it) to NAME_SHORTEST_LEVEL (little
 * but the last part). By NAME_SCOPED_LEVEL the return type and the parameters are gone, by
 * NAME_TYPED_LEVEL the path, and by NAME_SHORT_LEVEL the type arguments. A name never becomes
 * empty. */
void name_shorten(struct slice full, int level, struct text *out);

/* The same, for one name at several levels. `cleaned` starts empty, and keeps the first level. */
void name_shorten_again(struct slice full, struct text *cleaned, int level, struct text *out);

/* The name that all instances of a generic function or a template have: demangled, and without type
 * arguments or parameters. False, appending nothing, if it is no instance. */
bool name_of_generic(struct slice raw, struct text *out);

/* A raw name without the parts that change from build to build or run to run, such as Rust hashes
 * and the addresses of JVM lambdas. False, appending nothing, if it has none. */
bool name_make_stable(struct slice raw, struct text *out);

#endif
