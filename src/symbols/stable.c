/* Removes the parts of a name that differ between two builds or runs of the same code. */
#include "spelling.h"

#define RUST_HASH_DIGITS 16

/* Rust's `::h0123456789abcdef`, and the `[0123456789abcdef]` after a crate, which drops leading
 * zeros. Like the functions below, returns where the part ends, or `at` if there is none. */
static size_t skip_rust_hash(struct slice name, size_t at)
{
    if (text_is_at(name, at, "::h")) {
        size_t end = run_end(name, at + 3, HEX_DIGITS);
        return end - at - 3 == RUST_HASH_DIGITS && !is_word(byte_at(name, end)) ? end : at;
    }
    if (name.start[at] != '[')
        return at;
    size_t end = run_end(name, at + 1, HEX_DIGITS);
    return end - at > RUST_HASH_DIGITS - 4 && text_is_at(name, end, "]::") ? end + 1 : at;
}

/* The number that makes a local symbol unique, bare or as demanglers wrap it. */
static size_t skip_linker_number(struct slice name, size_t at)
{
    static const char *const kinds[] = {".llvm.", ".__uniq.", ".lto_priv."};
    size_t start = at;
    if (text_is_at(name, at, " ("))
        start += strlen(" (");
    else if (text_is_at(name, at, " [clone "))
        start += strlen(" [clone ");
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (!text_is_at(name, start, kinds[i]))
            continue;
        size_t end = run_end(name, start + strlen(kinds[i]), DIGITS "ABCDEF");
        if (start == at)
            return end;
        return is_one_of(byte_at(name, end), ")]") ? end + 1 : at;
    }
    return at;
}

/* Any number of `$12`, `/0x00007f3c` and `.1831932724`. */
static size_t skip_class_numbers(struct slice name, size_t at)
{
    while (is_one_of(byte_at(name, at), "$/.+_") && is_digit(byte_at(name, at + 1)))
        at = text_is_at(name, at + 1, "0x") ? run_end(name, at + 3, HEX_DIGITS)
                                            : run_end(name, at + 1, DIGITS);
    return at;
}

/* What follows the stem of a class that the JVM or a framework generated. */
static size_t skip_generated_class(struct slice name, size_t at)
{
    struct slice before = slice_head(name, at);
    if (is_one_of(name.start[at], "$/.+_") &&
        (slice_ends(before, "$$Lambda") || slice_ends(before, "Form$MH") ||
         slice_ends(before, "Form$DMH") || slice_ends(before, "Form$BMH")))
        return skip_class_numbers(name, at);
    if (slice_ends(before, "CGLIB$$") && !is_word(byte_at(name, run_end(name, at, HEX_DIGITS))))
        return run_end(name, at, HEX_DIGITS);
    if (is_digit(name.start[at]) &&
        (slice_ends(before, "$Proxy") || slice_ends(before, "GeneratedMethodAccessor") ||
         slice_ends(before, "GeneratedConstructorAccessor")))
        return run_end(name, at, DIGITS);
    return at;
}

static size_t skip_unstable(struct slice name, size_t at)
{
    char c = name.start[at];
    bool is_plain = c == ',' || (c > '9' && c != ':' && c != '[' && c != '_');
    if (is_plain && byte_at(name, at - 1) != '$')
        return at;
    size_t end = skip_rust_hash(name, at);
    end = end > at ? end : skip_linker_number(name, at);
    return end > at ? end : skip_generated_class(name, at);
}

/* Every part that skip_unstable knows has one of these in it, or just before it. */
static bool may_be_unstable(struct slice name)
{
    static const char *const signs[] = {"$",        "::h",        "]::",     ".llvm.",
                                        ".__uniq.", ".lto_priv.", "Accessor"};
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (slice_contains(name, signs[i]))
            return true;
    return false;
}

/* Appends nothing if there is nothing to remove. */
static bool remove_unstable(struct slice name, struct text *out)
{
    if (!may_be_unstable(name))
        return false;
    size_t copied = 0;
    for (size_t at = 1; at < name.length; at++) {
        size_t end = skip_unstable(name, at);
        if (end > at) {
            text_add(out, slice_between(name, copied, at));
            copied = end;
            at = end - 1;
        }
    }
    if (copied)
        text_add(out, slice_from(name, copied));
    return copied > 0;
}

bool name_make_stable(struct slice raw, struct text *out)
{
    /* Mangled Rust has hashes throughout, and offsets that depend on them. */
    struct text plain = {0};
    bool is_rust = demangle_rust(raw, &plain);
    bool removed = remove_unstable(is_rust ? text_slice(&plain) : raw, out);
    if (!removed)
        text_add(out, text_slice(&plain));
    text_free(&plain);
    return is_rust || removed;
}
