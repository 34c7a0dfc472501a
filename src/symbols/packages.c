#include "ncprof/symbols/packages.h"

#include "ncprof/base/alloc.h"
#include "ncprof/symbols/names.h"

static bool is_upper(char c)
{
    return c >= 'A' && c <= 'Z';
}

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

/* By its name alone. Go's main.T.Run has the shape of a Java method in a package of one word. */
static enum language language_of_name(struct slice name)
{
    struct slice java = java_package(name), go = go_package(name);
    if (java.length && (java.length < go.length ||
                        (slice_contains(java, ".") && !slice_contains(java, "/"))))
        return LANGUAGE_JAVA;
    if (!go.length || !is_lower(*go.start))
        return LANGUAGE_NATIVE;
    /* A C compiler's copies of a function: parse.part.0, parse.cold. */
    static const char *const copies[] = {".part.", ".isra.", ".constprop.", ".cold", ".llvm.",
                                         ".lto_priv.", ".localalias"};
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
    if (slice_ends(code->file, ".s") && slice_contains(code->file, "/src/"))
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
    bool is_rooted = take_through_folder(&file, "-packages") ||
                     take_through_folder(&file, "/lib/python") ||
                     !(slice_starts(file, "/") || slice_starts(file, ".") ||
                       slice_contains(file, ":"));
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

/* A name does not say which of its scopes are classes. So after the first, only those in lower case
 * count, and none that is the standard library's detail, as std::__1 is. */
static void add_namespace(struct slice raw, struct text *out)
{
    struct text full = {0}, plain = {0};
    struct slice name = name_demangle(raw, &full) ? text_slice(&full) : raw;
    if (slice_contains(name, "::"))
        name_shorten(name, NAME_SHORT_LEVEL, &plain);
    name = text_slice(&plain);
    if (!plain.length || slice_starts(text_slice(&full), "<") || slice_starts(raw, "<"))
        name = plain.length ? (full.length ? text_slice(&full) : raw) : name;
    while (name.length && strchr("<&*", *name.start))
        name = slice_from(name, 1);
    struct slice scope = dotted_part(name);
    if (slice_starts(slice_from(name, scope.length), "::"))
        text_add(out, scope);
    text_free(&full);
    text_free(&plain);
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
    default:
        add_namespace(code->function, out);
    }
    if (out->length == start)
        text_add(out, slice_base_name(code->module));
}
