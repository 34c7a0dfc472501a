/* Shortens a name by a series of steps, each of which drops one kind of thing. Names carry no mark
 * of their language, so a step goes by shape and leaves alone what it does not recognise. */
#include <limits.h>

#include "spelling.h"

static void drop_unstable(struct slice name, struct text *out)
{
    name_make_stable(name, out);
}

struct slice datadog_field(struct slice name, const char *key)
{
    struct slice value = slice_from(name, slice_find(name, key));
    slice_take_prefix(&value, key);
    return slice_trim(slice_head(value, slice_find(value, " |")));
}

static void rewrite_datadog(struct slice name, struct text *out)
{
    static const char *const keys[] = {"|ns:", "|ct:", "|fn:"};
    if (!slice_starts(name, "|lm:"))
        return;
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        struct slice value = datadog_field(name, keys[i]);
        if (value.length && out->length)
            text_add_char(out, '.');
        text_add(out, value);
    }
    if (out->length)
        text_add(out, datadog_field(name, "|sg:"));
}

static size_t skip_decoration(struct slice name, size_t at)
{
    static const char *const words[] = {"(anonymous namespace)::",
                                        "`anonymous namespace'::",
                                        "__cxx11::",
                                        "__ndk1::",
                                        "__1::",
                                        "__Cr::",
                                        "go.shape.",
                                        "non-virtual "};
    if (text_is_at(name, at, "[abi:"))
        return piece_end(name, at);
    if (text_is_at(name, at, " [clone "))
        return piece_end(name, at + 1);
    if (text_is_at(name, at, "@@") || text_is_at(name, at, "@GLIBC"))
        return name.length;
    if (text_is_at(name, at, ";::") || text_is_at(name, at, ";.") ||
        (text_is_at(name, at, ":.") && is_word(byte_at(name, at + 2))))
        return at + 1;
    for (size_t i = 0; i < COUNT_OF(words) && !is_word(byte_at(name, at - 1)); i++)
        if (text_is_at(name, at, words[i]))
            return at + strlen(words[i]);
    return at;
}

static void drop_decorations(struct slice name, struct text *out)
{
    /* The first bytes of all that skip_decoration knows. */
    static const bool may_start[UCHAR_MAX + 1] = {
        ['['] = 1, [' '] = 1, ['@'] = 1, [';'] = 1, [':'] = 1,
        ['('] = 1, ['`'] = 1, ['_'] = 1, ['g'] = 1, ['n'] = 1};
    size_t copied = 0;
    for (size_t at = 0; at < name.length;) {
        size_t end = may_start[(unsigned char)name.start[at]] ? skip_decoration(name, at) : at;
        if (end > at) {
            text_add(out, slice_between(name, copied, at));
            copied = end;
        }
        at = MAX(end, at + 1);
    }
    text_add(out, slice_from(name, copied));
}

/* A slash need not mean a path: `I/O`, `kworker/0`, `operator/`, Erlang's `map/2`. */
static void add_without_folders(struct slice word, struct text *out)
{
    struct slice base = slice_base_name(word);
    size_t dot = slice_find(base, ".");
    bool is_class = is_upper(byte_at(base, 0)) && word.length - base.length > strlen("Foo/");
    bool is_deep = slice_find(word, "/") < slice_find_last(word, "/");
    if (base.length == word.length || !base.length ||
        (dot == SLICE_NOT_FOUND && word.start[0] != '/' && !is_class && !is_deep)) {
        text_add(out, word);
        return;
    }
    /* A Go package is known by the folder before its major version. */
    if (base.start[0] == 'v' && dot > 1 && run_end(base, 1, DIGITS) == dot &&
        slice_find(word, ".") < word.length - base.length) {
        text_add(out, slice_base_name(slice_head(word, word.length - base.length - 1)));
        base = slice_from(base, dot);
    }
    text_add(out, base);
}

static bool ends_path(struct slice name, size_t at)
{
    return is_one_of(name.start[at], " ()[]<>{},*;\"") ||
           (name.start[at] == ':' && !text_is_at(name, at, "://") && !text_is_at(name, at, ":\\"));
}

static void drop_folders(struct slice name, struct text *out)
{
    if (!slice_contains(name, "/") && !slice_contains(name, "\\"))
        return;
    size_t start = 0;
    for (size_t at = 0; at <= name.length; at++) {
        if (at < name.length && (is_word(name.start[at]) || !ends_path(name, at)))
            continue;
        add_without_folders(slice_between(name, start, at), out);
        text_add(out, slice_between(name, at, at + 1));
        start = at + 1;
    }
}

/* Not Go's `pkg.(*Type)`, nor a remark in parentheses. */
static bool is_parameter_list(struct slice name, size_t at)
{
    char before = byte_at(name, at - 1);
    return name.start[at] == '(' && at > 0 && !is_one_of(before, " .:") &&
           !slice_ends(slice_head(name, at), "decltype");
}

/* `thunk to f()`, `closure #1 in f()` and `Set.== infix(_:_:)` have blanks but no return type. */
static bool is_phrase(struct slice before, struct slice after)
{
    return slice_ends(before, " to") || slice_ends(before, " in") || slice_ends(before, " for") ||
           slice_ends(before, " of") || slice_starts(after, "infix(");
}

static void drop_return_type(struct slice name, struct text *out)
{
    size_t start = 0;
    for (size_t at = 0; at < name.length; at = piece_end(name, at)) {
        if (is_parameter_list(name, at) || is_operator_at(name, at)) {
            text_add(out, slice_from(name, start));
            return;
        }
        if (name.start[at] != ' ')
            continue;
        if (is_phrase(slice_head(name, at), slice_from(name, at + 1)))
            return;
        start = at + 1;
    }
}

/* Skips what belongs to the parameters before `at`: qualifiers, or a JVM descriptor's result. */
static size_t skip_qualifiers(struct slice name, size_t at)
{
    static const char *const qualifiers[] = {" const", " volatile", " &&", " &", " noexcept"};
    for (size_t i = 0; i < COUNT_OF(qualifiers); i++)
        if (text_is_at(name, at, qualifiers[i]))
            at += strlen(qualifiers[i]);
    bool result = is_one_of(byte_at(name, at), "VZBCSIJFDL[") &&
                  (at + 1 == name.length || name.start[at] == '[' || slice_ends(name, ";"));
    return result ? name.length : at;
}

static void drop_parameters(struct slice name, struct text *out)
{
    size_t copied = 0;
    for (size_t at = 0, end; at < name.length; at = end) {
        /* A lambda's parameters are inside its braces. */
        end = name.start[at] == '{' ? at + 1 : piece_end(name, at);
        if (is_parameter_list(name, at)) {
            text_add(out, slice_between(name, copied, at));
            copied = end = skip_qualifiers(name, end);
        }
    }
    text_add(out, slice_from(name, copied));
}

/* Not `Array#<<`, `new[]`, `Foo.<init>`, Rust's `<T as Trait>` or a flame graph's `_[k]`. */
static bool is_argument_list(struct slice name, size_t at, bool after_operator)
{
    char before = byte_at(name, at - 1);
    if (name.start[at] == '[')
        return is_word(before) && before != '_' && byte_at(name, at + 1) != ']';
    if (name.start[at] == '{')
        return is_word(before) || before == '"';
    if (name.start[at] != '<' || text_is_at(name, at, "<impl ") || text_is_at(name, at, "<lambda"))
        return false;
    return after_operator || is_word(before) || is_one_of(before, ")]=") ||
           slice_ends(slice_head(name, at), "::") || slice_ends(slice_head(name, at), "< ");
}

static void drop_type_arguments(struct slice name, struct text *out)
{
    bool after_operator = false;
    size_t copied = 0;
    for (size_t at = 0, end; at < name.length; at = end) {
        bool is_operator = is_operator_at(name, at);
        end = is_operator ? piece_end(name, at) : at + 1;
        if (is_argument_list(name, at, after_operator)) {
            text_add(out, slice_between(name, copied, at));
            copied = end = piece_end(name, at);
            struct slice kept = slice_trim_end(text_slice(out));
            slice_take_suffix(&kept, "::");
            out->length = kept.length;
        }
        after_operator = is_operator;
    }
    text_add(out, slice_from(name, copied));
}

/* `<alloc::vec::Vec as core::ops::Drop>::drop` becomes `<Vec as Drop>::drop`. */
static void drop_paths_in_brackets(struct slice name, struct text *out)
{
    if (!slice_contains(name, "<"))
        return;
    size_t inside_until = 0;
    size_t word_start = 0;
    for (size_t at = 0; at < name.length; at++) {
        if (at >= inside_until && name.start[at] == '<' &&
            !slice_ends(slice_head(name, at), "operator") && byte_at(name, at - 1) != '<')
            inside_until = piece_end(name, at);
        if (at < inside_until && text_is_at(name, at, "::") && is_word(byte_at(name, at - 1)) &&
            is_word(byte_at(name, at + 2))) {
            out->length = word_start;
            at++;
            continue;
        }
        text_add_char(out, name.start[at]);
        if (!is_word(name.start[at]))
            word_start = out->length;
    }
}

/* `<Vec as Drop>::drop` and `vec::<impl Drop for Vec>::drop` become `Vec::drop`. */
static void drop_trait(struct slice name, struct text *out)
{
    size_t start = name.start[0] == '<' ? 0 : slice_find(name, "<impl ");
    if (start == SLICE_NOT_FOUND)
        return;
    size_t end = piece_end(name, start);
    if (!text_is_at(name, end, "::"))
        return;
    struct slice type = slice_between(name, start + 1, end - 1);
    if (slice_take_prefix(&type, "impl ") && slice_contains(type, " for "))
        type = slice_from(type, slice_find(type, " for ") + strlen(" for "));
    text_add(out, slice_head(type, slice_find_last(type, " as ")));
    text_add(out, slice_from(name, end));
}

/* `<Vec>::push` has brackets only for the sake of type arguments that are gone. */
static void drop_lone_brackets(struct slice name, struct text *out)
{
    if (!slice_contains(name, " "))
        drop_trait(name, out);
}

/* Whether a word ends in a line number, which is -1 for some profilers that know none. */
static bool ends_in_line(struct slice word)
{
    size_t colon = slice_find_last(word, ":");
    return colon != SLICE_NOT_FOUND && colon + 1 < word.length &&
           run_end(word, colon + 1, "-" DIGITS) == word.length;
}

/* `f (a.py:3)`, `f - a.rb:3`, `f a.js:3:14`, `a.py:3 - f` and `a.js:f:3` all give `f`. */
static struct slice without_place(struct slice name)
{
    size_t dash = slice_find(name, " - ");
    if (dash != SLICE_NOT_FOUND) {
        struct slice first = slice_head(name, dash);
        return ends_in_line(first) ? slice_from(name, dash + strlen(" - ")) : first;
    }
    struct slice rest = name;
    struct slice place;
    if (!slice_take_last_word(&rest, &place) || slice_contains(place, "::"))
        return name;
    if (rest.length &&
        (ends_in_line(place) || (place.start[0] == '(' && slice_contains(place, "."))))
        return slice_trim_end(rest);
    rest = slice_head(place, slice_find_last(place, ":"));
    return ends_in_line(place) && !ends_in_line(rest) && slice_contains(rest, ":")
               ? slice_from(rest, slice_find_last(rest, ":") + 1)
               : name;
}

/* What has no name of its own is known by its place. */
static void drop_place(struct slice name, struct text *out)
{
    name = without_place(name);
    if (is_word(byte_at(name, name.length - 1)) && !slice_contains(name, "anonymous"))
        text_add(out, name);
}

/* `libjvm.so.Thread::run`. */
static void drop_library(struct slice name, struct text *out)
{
    size_t at = slice_find(name, ".so.");
    if (slice_starts(name, "lib") && at != SLICE_NOT_FOUND &&
        !is_digit(byte_at(name, at + strlen(".so."))))
        text_add(out, slice_from(name, at + strlen(".so.")));
}

static const struct {
    int level;
    /* Appends what is left of `name`, which is not empty. Appending nothing leaves it as it was. */
    void (*apply)(struct slice name, struct text *out);
} steps[] = {
    {1, rewrite_datadog},     {1, drop_unstable},          {1, drop_decorations},
    {1, drop_folders},        {2, drop_return_type},       {2, drop_parameters},
    {4, drop_type_arguments}, {3, drop_paths_in_brackets}, {3, drop_lone_brackets},
    {3, drop_library},        {3, drop_package},           {5, drop_place},
    {5, drop_trait},          {5, keep_last_two_scopes},   {6, keep_last_scope},
};

/* `-[Class(Category) first:second:]`, perhaps inside the name of a block. It loses its category,
 * then the rest of its selector, then its class. False if the name is something else. */
static bool shorten_objective_c(struct slice name, int level, struct text *out)
{
    size_t open = run_end(name, 0, "_" DIGITS) + 1;
    if (!is_one_of(byte_at(name, open - 1), "+-") || byte_at(name, open) != '[')
        return false;
    size_t close = piece_end(name, open) - 1;
    struct slice selector = slice_between(name, open + 1, close);
    struct slice class;
    if (name.start[close] != ']' || !slice_take_field(&selector, ' ', &class) || !selector.length)
        return false;
    size_t colon = slice_find(selector, ":");
    if (level > NAME_SHORT_LEVEL && colon != SLICE_NOT_FOUND)
        selector = slice_head(selector, colon + 1);
    if (level >= NAME_SHORTEST_LEVEL) {
        text_add(out, selector);
        return true;
    }
    text_add(out, slice_between(name, open - 1, open + 1));
    text_add(out, level >= NAME_SHORT_LEVEL ? slice_head(class, slice_find(class, "(")) : class);
    text_add_char(out, ' ');
    text_add(out, selector);
    text_add(out, slice_from(name, close));
    return true;
}

/* A plain identifier, an address in a module, or a piece of source code. */
static bool is_indivisible(struct slice name)
{
    size_t at = 0;
    while (is_word(byte_at(name, at)))
        at++;
    return at == name.length || slice_starts(name, "RegExp:") ||
           (slice_starts(name, "`") && slice_ends(name, "`")) ||
           (slice_contains(name, "+0x") && !slice_contains(name, "$") &&
            !slice_contains(name, "::"));
}

/* Applies the steps from the level `first` to `last`. */
static void apply_steps(struct slice name, int first, int last, struct text *out)
{
    struct text buffers[2] = {{0}};
    size_t spare = 0;
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        if (steps[i].level < first || steps[i].level > last)
            continue;
        text_clear(&buffers[spare]);
        steps[i].apply(name, &buffers[spare]);
        if (buffers[spare].length) {
            name = text_slice(&buffers[spare]);
            spare = 1 - spare;
        }
    }
    text_add(out, name);
    text_free(&buffers[0]);
    text_free(&buffers[1]);
}

void name_shorten_again(struct slice full, struct text *cleaned, int level, struct text *out)
{
    if (level <= 0 || is_indivisible(full)) {
        text_add(out, full);
        return;
    }
    if (shorten_objective_c(full, level, out))
        return;
    if (!cleaned->length)
        apply_steps(full, 1, 1, cleaned);
    apply_steps(text_slice(cleaned), 2, level, out);
}

void name_shorten(struct slice full, int level, struct text *out)
{
    struct text cleaned = {0};
    name_shorten_again(full, &cleaned, level, out);
    text_free(&cleaned);
}

/* The instances of a Rust function may differ only in their hashes. */
bool name_of_generic(struct slice raw, struct text *out)
{
    struct text full = {0}, stable = {0}, unreturned = {0}, plain = {0}, generic = {0};
    bool has_hash = name_make_stable(raw, &stable);
    struct slice name = has_hash ? text_slice(&stable) : raw;
    if (name_demangle(name, &full))
        name = text_slice(&full);
    if (has_hash || !is_indivisible(name)) {
        drop_return_type(name, &unreturned);
        drop_parameters(unreturned.length ? text_slice(&unreturned) : name, &plain);
        drop_type_arguments(text_slice(&plain), &generic);
    }
    bool is_instance = generic.length && (has_hash || generic.length < plain.length);
    if (is_instance)
        text_add(out, text_slice(&generic));
    text_free(&full);
    text_free(&stable);
    text_free(&unreturned);
    text_free(&plain);
    text_free(&generic);
    return is_instance;
}
