#include "ncprof/symbols/packages.h"

#include "spelling.h"

static bool is_lower(char c)
{
    return c >= 'a' && c <= 'z';
}

/* The start of a name, as far as it is words between dots and slashes. */
static struct slice dotted_part(struct slice name)
{
    size_t length = 0;
    for (; length < name.length; length++) {
        char c = name.start[length];
        if (!is_lower(c) && !is_upper(c) && !is_digit(c) && !strchr("_./-$%~", c))
            break;
    }
    return slice_head(name, length);
}

/* "java.util" of java.util.Map.get: the words before a class that has a method. */
static struct slice java_package(struct slice name)
{
    if (slice_contains(name, ";"))
        slice_take_prefix(&name, "L");
    struct slice path = dotted_part(name);
    if (!path.length || !is_lower(*path.start))
        return SLICE("");
    for (size_t at = 1; at + 1 < path.length; at++) {
        bool ends_word = path.start[at] == '.' || path.start[at] == '/';
        if (!ends_word || !is_upper(path.start[at + 1]))
            continue;
        struct slice rest = slice_from(name, at + 1);
        bool has_method = slice_contains(rest, ".") || slice_contains(rest, "::");
        return has_method ? slice_head(path, at) : SLICE("");
    }
    return SLICE("");
}

/* "net/http" of net/http.(*conn).serve. */
static struct slice go_package(struct slice name)
{
    struct slice path = dotted_part(name);
    size_t last = slice_find_last(path, "/") + 1;
    size_t dot = slice_find(slice_from(path, last), ".");
    return dot == SLICE_NOT_FOUND ? SLICE("") : slice_head(path, last + dot);
}

/* Java parts all its words alike, by dots or by slashes, and Go does not. Go's main.T.Run has the
 * shape of a Java method in a package of one word. */
static bool is_java_name(struct slice name)
{
    struct slice package = java_package(name);
    if (!package.length)
        return false;
    if (package.start[package.length] == '/')
        return !slice_contains(package, ".");
    return slice_contains(package, ".") && !slice_contains(package, "/");
}

static enum language language_of_name(struct slice name)
{
    if (is_java_name(name))
        return LANGUAGE_JAVA;
    struct slice go = go_package(name);
    if (!go.length || !is_lower(*go.start))
        return LANGUAGE_NATIVE;
    /* A C compiler's copies of a function: parse.part.0, parse.cold. */
    static const char *const copies[] = {".part.", ".isra.",     ".constprop.", ".cold",
                                         ".llvm.", ".lto_priv.", ".localalias"};
    struct slice rest = slice_from(name, go.length);
    for (size_t i = 0; i < COUNT_OF(copies); i++)
        if (slice_starts(rest, copies[i]))
            return LANGUAGE_NATIVE;
    return rest.length > 1 && !is_digit(rest.start[1]) ? LANGUAGE_GO : LANGUAGE_NATIVE;
}

static bool has_extension(struct slice file, const char *extensions)
{
    size_t dot = slice_find_last(file, ".");
    struct slice list = slice_of(extensions);
    for (struct slice word; dot != SLICE_NOT_FOUND && slice_take_word(&list, &word);)
        if (slice_equal(slice_from(file, dot + 1), word))
            return true;
    return false;
}

static struct slice without_query(struct slice url)
{
    return slice_head(url, slice_find(url, "?"));
}

bool file_is_javascript(struct slice file)
{
    return has_extension(without_query(file), "js mjs cjs jsx ts tsx") ||
           slice_starts(file, "node:") || slice_starts(file, "http:") ||
           slice_starts(file, "https:");
}

struct slice script_in_name(struct slice name)
{
    struct slice place;
    if (!slice_contains(name, " ") || !slice_take_last_word(&name, &place))
        return SLICE("");
    slice_take_prefix(&place, "(");
    slice_take_suffix(&place, ")");
    while (place.length && is_one_of(place.start[place.length - 1], ":" DIGITS))
        place.length--;
    return has_extension(place, "py rb") || file_is_javascript(place) ? place : SLICE("");
}

/* Some of its functions have no package in their names. */
static bool is_go_assembly(struct slice file)
{
    return slice_take_suffix(&file, ".s") &&
           (slice_contains(file, "/go/src/") || slice_starts(file, "runtime/") ||
            slice_contains(file, "/src/runtime/") || slice_ends(file, "_amd64") ||
            slice_ends(file, "_arm64"));
}

enum language code_language(const struct code_names *code)
{
    if (slice_ends(code->file, ".go"))
        return LANGUAGE_GO;
    if (slice_ends(code->file, ".py") || slice_starts(code->file, "<frozen "))
        return LANGUAGE_PYTHON;
    if (has_extension(code->file, "java kt scala"))
        return LANGUAGE_JAVA;
    if (file_is_javascript(code->file))
        return LANGUAGE_JAVASCRIPT;
    if (slice_ends(code->file, ".rb"))
        return LANGUAGE_RUBY;
    if (slice_ends(code->file, ".jl"))
        return LANGUAGE_JULIA;
    if (is_go_assembly(code->file))
        return LANGUAGE_GO;
    return language_of_name(code->function);
}

static void add_with_dots(struct text *out, struct slice path)
{
    for (size_t i = 0; i < path.length; i++)
        text_add_char(out, path.start[i] == '/' || path.start[i] == '\\' ? '.' : path.start[i]);
}

/* Takes all up to the end of the last `folder` in a path, and then up to the next separator. */
static bool take_through_folder(struct slice *path, const char *folder)
{
    size_t at = slice_find_last(*path, folder);
    if (at == SLICE_NOT_FOUND)
        return false;
    at += strlen(folder);
    while (at < path->length && path->start[at] != '/' && path->start[at] != '\\')
        at++;
    *path = slice_from(*path, at + 1);
    return true;
}

/* The name that imports it. Where the root of the imports is unknown, the file's own name. */
static void add_python_module(struct slice file, struct text *out)
{
    if (slice_take_prefix(&file, "<frozen "))
        slice_take_suffix(&file, ">");
    slice_take_suffix(&file, ".py");
    bool is_rooted =
        take_through_folder(&file, "-packages") || take_through_folder(&file, "/lib/python") ||
        !(slice_starts(file, "/") || slice_starts(file, ".") || slice_contains(file, ":"));
    if (!slice_take_suffix(&file, "/__init__"))
        slice_take_suffix(&file, "\\__init__");
    add_with_dots(out, is_rooted ? file : slice_base_name(file));
}

/* An installed package, or else the script. */
static struct slice javascript_module(struct slice file)
{
    file = without_query(file);
    slice_take_prefix(&file, "file://");
    if (!take_through_folder(&file, "node_modules"))
        return file;
    size_t scope = slice_starts(file, "@") ? slice_find(file, "/") + 1 : 0;
    size_t end = slice_find(slice_from(file, scope), "/");
    return end == SLICE_NOT_FOUND ? file : slice_head(file, scope + end);
}

/* The outermost module or class, or else the script. */
static struct slice ruby_module(const struct code_names *code)
{
    struct slice name = code->function;
    size_t end = MIN(MIN(slice_find(name, "::"), slice_find(name, "#")), slice_find(name, "."));
    bool has_module = end != SLICE_NOT_FOUND && is_upper(*name.start);
    return has_module ? slice_head(name, end) : slice_base_name(code->file);
}

/* A package's code is in NAME/src, or once installed in packages/NAME/HASH/src. */
static struct slice julia_package(struct slice file)
{
    if (slice_contains(file, "/julia/base/"))
        return SLICE("Base");
    if (take_through_folder(&file, ".julia/packages"))
        return slice_head(file, slice_find(file, "/"));
    return slice_base_name(slice_head(file, slice_find_last(file, "/src/")));
}

/* Datadog gives it a field, and Pyroscope writes "Namespace!Class.Method". */
static struct slice dotnet_namespace(struct slice name)
{
    if (slice_starts(name, "|lm:"))
        return datadog_field(name, "|ns:");
    struct slice start = dotted_part(name);
    return byte_at(name, start.length) == '!' && is_upper(byte_at(name, 0)) ? start : SLICE("");
}

/* Takes "scope::" from the start of a name. */
static bool take_scope(struct slice *name, struct slice *scope)
{
    *scope = dotted_part(*name);
    struct slice rest = slice_from(*name, scope->length);
    if (!scope->length || !slice_take_prefix(&rest, "::"))
        return false;
    *name = rest;
    return true;
}

/* Rust's <a::T as b::Trait>::f is in a, and <T as b::Trait>::f in b. */
static struct slice without_brackets(struct slice name)
{
    if (!slice_starts(name, "<"))
        return name;
    while (slice_take_prefix(&name, "<") || slice_take_prefix(&name, "&") ||
           slice_take_prefix(&name, "mut ") || slice_take_prefix(&name, "dyn "))
        continue;
    struct slice rest = name, scope;
    if (take_scope(&rest, &scope) || !slice_contains(name, " as "))
        return name;
    return slice_from(name, slice_find(name, " as ") + strlen(" as "));
}

/* A name does not say which of its scopes are classes. Those in lower case are taken for
 * namespaces, and so is a first one with another inside it, as in WebCore::Node::remove. */
static void add_namespace(struct slice raw, struct text *out)
{
    struct text full = {0}, scoped = {0};
    struct slice name = name_demangle(raw, &full) ? text_slice(&full) : raw;
    if (slice_contains(name, "::"))
        name_shorten(name, NAME_SCOPED_LEVEL, &scoped);
    name = without_brackets(text_slice(&scoped));
    struct slice scope;
    if (take_scope(&name, &scope) && (!is_upper(*scope.start) || slice_contains(name, "::"))) {
        text_add(out, scope);
        while (take_scope(&name, &scope) && is_lower(*scope.start))
            text_format(out, "::%.*s", SLICE_ARGS(scope));
    }
    text_free(&full);
    text_free(&scoped);
}

void code_package(const struct code_names *code, struct text *out)
{
    size_t start = out->length;
    switch (code_language(code)) {
    case LANGUAGE_GO:
        text_add(out, slice_contains(code->function, ".") && !slice_starts(code->function, "type:")
                          ? go_package(code->function)
                          : SLICE("runtime"));
        break;
    case LANGUAGE_JAVA:
        add_with_dots(out, java_package(code->function));
        break;
    case LANGUAGE_PYTHON:
        add_python_module(code->file, out);
        break;
    case LANGUAGE_JAVASCRIPT:
        text_add(out, javascript_module(code->file));
        break;
    case LANGUAGE_RUBY:
        text_add(out, ruby_module(code));
        break;
    case LANGUAGE_JULIA:
        text_add(out, julia_package(code->file));
        break;
    default:
        text_add(out, dotnet_namespace(code->function));
        if (out->length == start)
            add_namespace(code->function, out);
    }
    if (out->length == start)
        text_add(out, slice_base_name(code->module));
}
