/* What a function's names say of its language and its package. Any thread may call these. */
#ifndef NCPROF_SYMBOLS_PACKAGES_H
#define NCPROF_SYMBOLS_PACKAGES_H

#include "ncprof/base/text.h"

/* Any may be empty, for unknown. */
struct code_names {
    struct slice function; /* raw */
    struct slice file;
    struct slice module; /* its path */
};

enum language {
    LANGUAGE_NATIVE, /* also whatever shows no sign of another */
    LANGUAGE_GO,
    LANGUAGE_JAVA,
    LANGUAGE_PYTHON,
    LANGUAGE_JAVASCRIPT,
    LANGUAGE_RUBY,
    LANGUAGE_JULIA
};

enum language code_language(const struct code_names *code);
bool file_is_javascript(struct slice file);

/* The script at the end of a name such as "LazyCompile:*run /app/main.js:3"; empty if none. */
struct slice script_in_name(struct slice name);

/* Appends a Go, Java or Julia package, a C++ namespace, or a Rust, Python, JavaScript or Ruby
 * module. Code with none of these is in its program or library, if that is known. */
void code_package(const struct code_names *code, struct text *out);

#endif
