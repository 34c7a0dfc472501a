#include "source_fit.h"

#include <ctype.h>

#include "ncprof/symbols/names.h"

/* A start line may be that of a decorator or a return type above the name, or of a brace below. */
#define NAME_LINES_ABOVE 8
#define NAME_LINES_BELOW 8

static bool is_word_byte(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

/* Takes the last run of ASCII letters, digits and underscores, and what follows it. */
static bool take_last_identifier(struct slice *text, struct slice *word)
{
    while (text->length && !is_word_byte(text->start[text->length - 1]))
        text->length--;
    struct slice whole = *text;
    while (text->length && is_word_byte(text->start[text->length - 1]))
        text->length--;
    *word = slice_from(whole, text->length);
    return word->length > 0;
}

/* Compilers add such words to the name of the function that holds a closure, or that they split. */
static bool is_generated(struct slice word)
{
    static const char *const words[] = {
        "",     "func",   "gowrap", "deferwrap", "range",    "fm",        "glob",
        "init", "clinit", "lambda", "closure",   "operator", "anonymous", "block_invoke",
        "cold", "part",   "isra",   "constprop", "module",   "listcomp",  "dictcomp",
        "llvm", "locals", "new",    "static",    "genexpr",  "setcomp",   "invoke",
    };
    while (word.length && is_digit(word.start[word.length - 1]))
        word.length--;
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (slice_is(word, words[i]))
            return true;
    return false;
}

static void add_plain_name(struct text *out, struct slice raw)
{
    struct text demangled = {0}, stable = {0};
    if (name_demangle(raw, &demangled))
        raw = text_slice(&demangled);
    if (name_make_stable(raw, &stable))
        raw = text_slice(&stable);
    name_shorten(raw, NAME_SHORT_LEVEL, out);
    text_free(&demangled);
    text_free(&stable);
}

static bool has_identifier(struct slice line, struct slice wanted)
{
    for (struct slice word; take_last_identifier(&line, &word);)
        if (slice_equal(word, wanted))
            return true;
    return false;
}

/* The name must stand on one of the lines `from` to `to`. */
static enum fit find_name(struct slice content, struct slice name, uint64_t from, uint64_t to)
{
    enum fit fit = FIT_LACKS_NAME;
    uint64_t number = 1;
    for (struct slice line; slice_take_line(&content, &line); number++) {
        bool in_place = number >= from && number <= to;
        if ((in_place || fit == FIT_LACKS_NAME) && has_identifier(line, name)) {
            if (in_place)
                return FIT_DEFINES;
            fit = FIT_MOVED;
        }
    }
    return fit;
}

static enum fit fit_by_name(const struct source_request *request, struct slice content)
{
    struct text plain = {0};
    add_plain_name(&plain, request->function);
    struct slice rest = text_slice(&plain), name;
    bool own_name = true;
    while (take_last_identifier(&rest, &name) && is_generated(name))
        own_name = false;
    uint64_t start = own_name ? request->start_line : 0;
    enum fit fit = FIT_UNKNOWN;
    if (name.length && start)
        fit = find_name(content, name, start - MIN(start, NAME_LINES_ABOVE),
                        start + NAME_LINES_BELOW);
    else if (name.length)
        fit = find_name(content, name, 1, (uint64_t)request->last_line + NAME_LINES_BELOW);
    text_free(&plain);
    return own_name || fit == FIT_DEFINES ? fit : FIT_UNKNOWN;
}

/* What the `package` clause of Go, Java or Kotlin names; empty if there is none. */
static struct slice declared_package(struct slice content)
{
    bool in_comment = false;
    for (struct slice line, word; slice_take_line(&content, &line);) {
        if (!in_comment && slice_take_prefix(&line, "package ") && slice_take_word(&line, &word))
            return slice_head(word, slice_find(word, ";"));
        if (slice_contains(line, "*/"))
            in_comment = false;
        else if (slice_starts(line, "/*"))
            in_comment = true;
    }
    return (struct slice){0};
}

/* A package may be called a part of its import path, as yaml is of gopkg.in/yaml.v3. The runtime
 * defines functions of other packages, so the file's folder may name it too. */
static bool is_other_go_package(const struct source_request *request, struct slice package)
{
    struct slice name = slice_head(request->function, slice_find(request->function, "["));
    struct slice last = slice_base_name(name);
    if (!package.length || !slice_contains(last, "."))
        return false;
    struct slice import_path = slice_head(name, name.length - last.length + slice_find(last, "."));
    if (slice_is(import_path, "main"))
        return !slice_is(package, "main");
    struct slice folder = slice_base_name(slice_folder(request->path));
    char *word = slice_copy(package);
    bool named = slice_contains(import_path, word) || slice_equal(folder, package);
    free(word);
    return !named;
}

/* A name that starts with its class says nothing of its package. */
static bool is_other_java_package(struct slice function, struct slice package)
{
    if (!function.length || !islower((unsigned char)function.start[0]) ||
        !slice_contains(function, "."))
        return false;
    for (size_t i = 0; i < package.length; i++)
        if (i == function.length ||
            (function.start[i] != package.start[i] && function.start[i] != '/'))
            return true;
    function = slice_from(function, package.length);
    return !slice_starts(function, ".") && !slice_starts(function, "/");
}

static bool is_other_package(const struct source_request *request, struct slice content)
{
    if (slice_ends(request->path, ".go"))
        return is_other_go_package(request, declared_package(content));
    return (slice_ends(request->path, ".java") || slice_ends(request->path, ".kt")) &&
           is_other_java_package(request->function, declared_package(content));
}

static size_t count_lines(struct slice content)
{
    size_t count = 0;
    for (struct slice line; slice_take_line(&content, &line);)
        count++;
    return count;
}

enum fit source_fit(const struct source_request *request, struct slice content)
{
    if (is_other_package(request, content))
        return FIT_OTHER_PACKAGE;
    return count_lines(content) < request->last_line ? FIT_TOO_SHORT
                                                     : fit_by_name(request, content);
}

bool source_has_definitions(struct slice content)
{
    return slice_contains(content, "{") || slice_contains(content, "def ") ||
           slice_contains(content, "function ");
}
