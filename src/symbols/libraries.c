#include "ncprof/symbols/libraries.h"

void libraries_start(struct libraries *libraries)
{
    *libraries = (struct libraries){0};
    for (size_t i = 0; i < LIBRARY_LIST_COUNT; i++) {
        struct word_list *list = &libraries->lists[i];
        struct slice words = slice_of(library_lists[i]);
        for (struct slice word; slice_take_word(&words, &word);) {
            if (!slice_take_suffix(&word, "*"))
                interner_add(&list->whole, word);
            else if (slice_take_prefix(&word, "*"))
                VEC_PUSH(&list->parts, word);
            else
                VEC_PUSH(&list->starts, word);
        }
    }
}

void libraries_free(struct libraries *libraries)
{
    for (size_t i = 0; i < LIBRARY_LIST_COUNT; i++) {
        interner_free(&libraries->lists[i].whole);
        VEC_FREE(&libraries->lists[i].starts);
        VEC_FREE(&libraries->lists[i].parts);
    }
}

static bool is_listed(const struct libraries *libraries, enum library_list which, struct slice text)
{
    const struct word_list *list = &libraries->lists[which];
    if (!text.length)
        return false;
    for (size_t i = 0; i < list->starts.count; i++) {
        struct slice start = list->starts.items[i];
        if (*start.start == *text.start && slice_equal(slice_head(text, start.length), start))
            return true;
    }
    for (size_t i = 0; i < list->parts.count; i++)
        if (memmem(text.start, text.length, list->parts.items[i].start,
                   list->parts.items[i].length))
            return true;
    return interner_find(&list->whole, text) != NO_INDEX;
}

/* What precedes the first of these characters. */
static struct slice before_any(struct slice text, const char *stops)
{
    size_t length = 0;
    while (length < text.length && !strchr(stops, text.start[length]))
        length++;
    return slice_head(text, length);
}

/* "libc" for libc.so.6 and for libc-2.31.so. */
static struct slice without_version(struct slice name)
{
    name = before_any(name, ".");
    size_t dash = slice_find_last(name, "-");
    bool has_version = dash < name.length - 1 && name.length && is_digit(name.start[dash + 1]);
    return has_version ? slice_head(name, dash) : name;
}

/* Julia gives a whole path for every file but those of Base. */
static bool is_in_julia_base(struct slice path)
{
    slice_take_prefix(&path, "./");
    return slice_ends(path, ".jl") && slice_base_name(path).length == path.length;
}

bool file_is_library(const struct libraries *libraries, struct slice path)
{
    return is_listed(libraries, LIBRARY_SOURCE_FOLDERS, path) || is_in_julia_base(path) ||
           (slice_ends(path, ".py") &&
            is_listed(libraries, LIBRARY_PYTHON_MODULES, before_any(path, "./\\"))) ||
           (slice_starts(path, "internal/") && slice_ends(path, ".js"));
}

bool module_is_library(const struct libraries *libraries, struct slice path)
{
    struct slice name = slice_base_name(path);
    if (slice_ends(name, ".py") || file_is_javascript(name))
        return false; /* a script is judged as a file, whose path is more often whole */
    return is_listed(libraries, LIBRARY_MODULES, name) ||
           is_listed(libraries, LIBRARY_MODULES, without_version(name)) ||
           is_listed(libraries, LIBRARY_ASSEMBLIES, name) ||
           is_listed(libraries, LIBRARY_MODULE_FOLDERS,
                     slice_head(path, path.length - name.length)) ||
           is_listed(libraries, LIBRARY_SOURCE_FOLDERS, path);
}

/* Reads the outermost scope from an Itanium name, which is far quicker than demangling it. */
static struct slice mangled_scope(struct slice name)
{
    while (name.length && strchr("ZNKLRO", *name.start))
        name = slice_from(name, 1);
    if (slice_starts(name, "S"))
        return SLICE("std");
    size_t length = 0;
    for (; name.length && is_digit(*name.start) && length < name.length; name = slice_from(name, 1))
        length = 10 * length + (size_t)(*name.start - '0');
    return slice_head(name, length);
}

static bool native_is_library(const struct libraries *libraries, const struct code_names *code)
{
    struct slice name = code->function;
    if (is_listed(libraries, LIBRARY_FUNCTIONS, before_any(name, "@")) ||
        slice_ends(name, "_[k]") || slice_ends(name, "@plt") ||
        slice_starts(name, "operator new") || slice_starts(name, "operator delete"))
        return true;
    bool is_mangled = slice_take_prefix(&name, "_Z") || slice_take_prefix(&name, "__Z");
    /* Rust writes <T as Trait> as a scope that starts with an underscore. */
    if (is_mangled && !slice_starts(mangled_scope(name), "_$"))
        return is_listed(libraries, LIBRARY_NAMESPACES, mangled_scope(name));
    if (!slice_contains(name, "::") && !slice_starts(code->function, "_"))
        return false;
    struct text package = {0};
    code_package(&(struct code_names){.function = code->function}, &package);
    bool listed = is_listed(libraries, LIBRARY_NAMESPACES, before_any(text_slice(&package), ":"));
    text_free(&package);
    return listed;
}

static bool java_is_library(const struct libraries *libraries, const struct code_names *code)
{
    struct text package = {0};
    code_package(code, &package);
    struct slice name = text_slice(&package), first = before_any(name, ".");
    struct slice second = before_any(slice_from(name, first.length + 1), ".");
    bool listed = is_listed(libraries, LIBRARY_JAVA_PACKAGES, first) ||
                  is_listed(libraries, LIBRARY_JAVA_PACKAGES,
                            slice_head(name, first.length + 1 + second.length));
    text_free(&package);
    return listed;
}

/* Profilers write what is no function of the program in brackets: "(garbage collector)",
 * "[unknown]", "<built-in method len>". Those that have a file are code without a name. */
static bool is_placeholder(const struct code_names *code)
{
    struct slice name = code->function;
    return !code->file.length && !slice_contains(name, "::") &&
           ((slice_starts(name, "(") && slice_ends(name, ")")) ||
            (slice_starts(name, "[") && slice_ends(name, "]")) ||
            (slice_starts(name, "<") && slice_ends(name, ">")) ||
            (slice_starts(name, "{") && slice_ends(name, "}")) || slice_starts(name, "0x") ||
            slice_starts(name, "??"));
}

/* A dependency is known by its file. Without one, the hosts of Go's own extensions will do. */
static bool go_is_library(const struct libraries *libraries, const struct code_names *code)
{
    struct text package = {0};
    code_package(code, &package);
    struct slice first = before_any(text_slice(&package), "/");
    bool listed = !(code->file.length && slice_contains(first, ".")) &&
                  is_listed(libraries, LIBRARY_GO_PACKAGES, first);
    text_free(&package);
    return listed;
}

/* Pyroscope writes a method as "Namespace!Class.Method", and its assembly as its file. */
static bool dotnet_is_library(const struct libraries *libraries, const struct code_names *code)
{
    return is_listed(libraries, LIBRARY_ASSEMBLIES, code->function) ||
           (slice_contains(code->function, "!") &&
            is_listed(libraries, LIBRARY_ASSEMBLIES, code->file));
}

bool function_is_library(const struct libraries *libraries, const struct code_names *code)
{
    if (is_placeholder(code))
        return true;
    switch (code_language(code)) {
    case LANGUAGE_GO:
        return go_is_library(libraries, code);
    case LANGUAGE_JAVA:
        return java_is_library(libraries, code);
    case LANGUAGE_NATIVE:
        return native_is_library(libraries, code) || dotnet_is_library(libraries, code) ||
               slice_contains(code->function, "[c function]"); /* as rbspy has it */
    default:
        return false;
    }
}
