/* Finds the bracketed groups and the scopes of a name, and drops the outer scopes. */
#include "spelling.h"

bool is_operator_at(struct slice name, size_t offset)
{
    return text_is_at(name, offset, "operator") && !is_word(byte_at(name, offset - 1)) &&
           !is_word(byte_at(name, offset + strlen("operator")));
}

static size_t operator_end(struct slice name, size_t offset)
{
    static const char *const signs[] = {"()", "[]", "<=>", "<<=", ">>=", "->*", "<<",
                                        ">>", "<=", ">=",  "->",  "<",   ">"};
    offset += strlen("operator");
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (text_is_at(name, offset, signs[i]))
            return offset + strlen(signs[i]);
    return run_end(name, offset, "+-*/%^&|~!=,");
}

static size_t group_end(struct slice name, size_t offset, char closer)
{
    char opener = name.start[offset];
    for (size_t depth = 0; offset < name.length; offset++) {
        if (name.start[offset] == opener)
            depth++;
        else if (name.start[offset] == closer && --depth == 0)
            return offset + 1;
    }
    return name.length;
}

/* Angle brackets are also comparisons, which stand in parentheses, and parts of arrows. */
static size_t angle_group_end(struct slice name, size_t offset)
{
    for (size_t depth = 0; offset < name.length;) {
        char c = name.start[offset];
        if (c == '(')
            offset = group_end(name, offset, ')');
        else if (is_operator_at(name, offset))
            offset = operator_end(name, offset);
        else
            offset += text_is_at(name, offset, "->") ? 2 : 1;
        if (c == '<')
            depth++;
        else if (c == '>' && --depth == 0)
            return offset;
    }
    return name.length;
}

size_t piece_end(struct slice name, size_t offset)
{
    switch (name.start[offset]) {
    case '(':
        return group_end(name, offset, ')');
    case '[':
        return group_end(name, offset, ']');
    case '{':
        return group_end(name, offset, '}');
    case '<':
        return angle_group_end(name, offset);
    default:
        return is_operator_at(name, offset) ? operator_end(name, offset) : offset + 1;
    }
}

/* A scope that means nothing without the one before it: a closure, a clone, a file's extension. */
static bool is_dependent(struct slice scope)
{
    static const char *const prefixes[] = {"{",       "$_",      "'lambda",
                                           "<lambda", "(lambda", "operator()"};
    static const char *const numbered[] = {
        "",     "func",       "gowrap", "deferwrap", "cold",  "part",   "isra",   "constprop",
        "loop", "localalias", "abi",    "so",        "dylib", "dll",    "exe",    "js",
        "mjs",  "py",         "rb",     "php",       "jl",    "getter", "setter", "modify"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (slice_starts(scope, prefixes[i]))
            return true;
    while (scope.length && is_digit(scope.start[scope.length - 1]))
        scope.length--;
    for (size_t i = 0; i < COUNT_OF(numbered); i++)
        if (slice_is(scope, numbered[i]))
            return true;
    return false;
}

struct scopes {
    size_t count;
    size_t last; /* where the last scope starts */
    size_t before_last;
    bool dotted; /* dots part them, not colons */
    bool has_blank;
    bool ends_dependent;
};

static size_t separator_length(struct slice name, size_t at, bool has_colons)
{
    if (text_is_at(name, at, "::"))
        return 2;
    if (name.start[at] == '!')
        return at > 0 && is_word(byte_at(name, at + 1)) ? 1 : 0;
    if (!is_one_of(name.start[at], has_colons ? "#" : ".#\\"))
        return 0;
    return at > 0 && name.start[at - 1] != ' ' ? 1 : 0;
}

static void add_scope(struct scopes *scopes, struct slice name, size_t start, size_t end)
{
    scopes->ends_dependent = is_dependent(slice_between(name, start, end));
    if (scopes->count && scopes->ends_dependent)
        return;
    scopes->before_last = scopes->last;
    scopes->last = start;
    scopes->count++;
}

static struct scopes find_scopes(struct slice name)
{
    bool has_colons = slice_contains(name, "::");
    struct scopes scopes = {.dotted = !has_colons};
    size_t start = 0;
    size_t at = 0;
    /* A conversion operator's type has scopes of its own, and a lone colon follows a file. */
    while (at < name.length && !text_is_at(name, at, "operator ")) {
        size_t separator = separator_length(name, at, has_colons);
        if (separator) {
            add_scope(&scopes, name, start, at);
            start = at += separator;
        } else if (name.start[at] == ':') {
            return (struct scopes){0};
        } else {
            scopes.has_blank |= name.start[at] == ' ';
            at = piece_end(name, at);
        }
    }
    add_scope(&scopes, name, start, name.length);
    return scopes;
}

/* `java.util.Arrays.copyOf`, `System.IO.File.Open` and `System.IO!File.Open`, but not Go's
 * `time.Time.Add`. */
void drop_package(struct slice name, struct text *out)
{
    size_t mark = slice_find(name, "!");
    if (mark != SLICE_NOT_FOUND && is_upper(name.start[0]) && is_upper(byte_at(name, mark + 1)))
        name = slice_from(name, mark + 1);
    struct scopes scopes = find_scopes(name);
    bool packaged = scopes.dotted && !scopes.has_blank && !scopes.ends_dependent &&
                    scopes.count >= (is_upper(name.start[0]) ? 3 : 4) &&
                    is_upper(byte_at(name, scopes.before_last));
    text_add(out, slice_from(name, packaged ? scopes.before_last : 0));
}

void keep_last_two_scopes(struct slice name, struct text *out)
{
    text_add(out, slice_from(name, find_scopes(name).before_last));
}

void keep_last_scope(struct slice name, struct text *out)
{
    /* A Java constructor is known by its class. */
    struct scopes scopes = find_scopes(name);
    text_add(out, slice_from(name, slice_ends(name, "init>") ? scopes.before_last : scopes.last));
}
