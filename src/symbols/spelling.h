/* What the files behind names.h share. Everything here takes time linear in the name. */
#ifndef NCPROF_SYMBOLS_SPELLING_H
#define NCPROF_SYMBOLS_SPELLING_H

#include "ncprof/base/alloc.h"
#include "ncprof/symbols/names.h"

static inline bool is_upper(char c)
{
    return c >= 'A' && c <= 'Z';
}

/* Whether a byte can be part of an identifier. */
static inline bool is_word(char c)
{
    return (c >= 'a' && c <= 'z') || is_upper(c) || is_digit(c) || c == '_' || c == '$' ||
           (unsigned char)c >= 0x80;
}

static inline bool is_one_of(char c, const char *set)
{
    while (*set && *set != c)
        set++;
    return *set != '\0';
}

/* NUL outside the name, so `offset - 1` is safe at the start. */
static inline char byte_at(struct slice name, size_t offset)
{
    if (offset >= name.length)
        return '\0';
    return name.start[offset];
}

static inline bool text_is_at(struct slice name, size_t offset, const char *string)
{
    return byte_at(name, offset) == string[0] && slice_starts(slice_from(name, offset), string);
}

static inline struct slice slice_between(struct slice name, size_t start, size_t end)
{
    return slice_from(slice_head(name, end), start);
}

/* Where the run of bytes from `set` that starts at `offset` ends. */
static inline size_t run_end(struct slice name, size_t offset, const char *set)
{
    while (is_one_of(byte_at(name, offset), set))
        offset++;
    return offset;
}

#define LONGEST_DEMANGLED_NAME 16384

#define DIGITS "0123456789"
#define HEX_DIGITS "0123456789abcdef"

/* As name_demangle, for the two manglings of Rust alone. */
bool demangle_rust(struct slice raw, struct text *out);

/* Where the piece that starts at `offset` ends. A piece is a whole bracketed group, a C++ operator
 * such as `operator<<`, or else one byte. A group that never closes ends with the name. */
size_t piece_end(struct slice name, size_t offset);

/* Whether the keyword `operator` starts at `offset`. */
bool is_operator_at(struct slice name, size_t offset);

/* The value of `|KEY:` in one of Datadog's .NET frames. */
struct slice datadog_field(struct slice name, const char *key);

/* The steps of shortening that work on a name's scopes: `a::b::c`, `a.b.c`. */
void drop_package(struct slice name, struct text *out);
void keep_last_two_scopes(struct slice name, struct text *out);
void keep_last_scope(struct slice name, struct text *out);

#endif
