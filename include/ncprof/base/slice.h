/* Borrowed bytes with a length, and the small steps that text loaders are made of. A slice may hold
 * any byte and need not end in NUL. Each `take` function removes what it matched from the slice,
 * and changes nothing when it returns false. */
#ifndef NCPROF_BASE_SLICE_H
#define NCPROF_BASE_SLICE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct slice {
    const char *start;
    size_t length;
};

#define SLICE(literal) ((struct slice){"" literal, sizeof(literal) - 1})
#define SLICE_NOT_FOUND SIZE_MAX

/* The arguments for "%.*s". The second form is for quoting input in a message. */
#define SLICE_ARGS(slice) (int)(slice).length, ((slice).start ? (slice).start : "")
#define SLICE_EXCERPT(slice) SLICE_ARGS(slice_head(slice, 80))

static inline struct slice slice_of(const char *string)
{
    return (struct slice){string, strlen(string)};
}

/* The first `length` bytes, or all if there are fewer. */
static inline struct slice slice_head(struct slice slice, size_t length)
{
    return (struct slice){slice.start, length < slice.length ? length : slice.length};
}

/* What follows the first `offset` bytes. */
static inline struct slice slice_from(struct slice slice, size_t offset)
{
    offset = offset < slice.length ? offset : slice.length;
    return offset ? (struct slice){slice.start + offset, slice.length - offset} : slice;
}

static inline bool slice_equal(struct slice a, struct slice b)
{
    return a.length == b.length && (a.length == 0 || memcmp(a.start, b.start, a.length) == 0);
}

static inline bool slice_is(struct slice slice, const char *string)
{
    return slice_equal(slice, slice_of(string));
}

static inline bool slice_starts(struct slice slice, const char *prefix)
{
    return slice_is(slice_head(slice, strlen(prefix)), prefix);
}

static inline bool slice_ends(struct slice slice, const char *suffix)
{
    size_t length = strlen(suffix);
    return length <= slice.length && slice_is(slice_from(slice, slice.length - length), suffix);
}

static inline bool slice_take_prefix(struct slice *slice, const char *prefix)
{
    if (!slice_starts(*slice, prefix))
        return false;
    *slice = slice_from(*slice, strlen(prefix));
    return true;
}

static inline bool slice_take_suffix(struct slice *slice, const char *suffix)
{
    if (!slice_ends(*slice, suffix))
        return false;
    slice->length -= strlen(suffix);
    return true;
}

static inline bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\r' || c == '\n' || c == '\f';
}

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* How many digits the slice starts with. */
static inline size_t slice_digits(struct slice slice)
{
    size_t count = 0;
    while (count < slice.length && is_digit(slice.start[count]))
        count++;
    return count;
}

static inline struct slice slice_trim_start(struct slice slice)
{
    while (slice.length && is_blank(slice.start[0]))
        slice = slice_from(slice, 1);
    return slice;
}

static inline struct slice slice_trim_end(struct slice slice)
{
    while (slice.length && is_blank(slice.start[slice.length - 1]))
        slice.length--;
    return slice;
}

static inline struct slice slice_trim(struct slice slice)
{
    return slice_trim_end(slice_trim_start(slice));
}

/* Orders by bytes, as strcmp does. */
int slice_compare(struct slice a, struct slice b);
bool slice_equal_ignoring_case(struct slice a, struct slice b);

static inline bool slice_is_ignoring_case(struct slice slice, const char *string)
{
    return slice_equal_ignoring_case(slice, slice_of(string));
}

/* The offset of the first or last match, or SLICE_NOT_FOUND. */
size_t slice_find(struct slice slice, const char *needle);
size_t slice_find_last(struct slice slice, const char *needle);
bool slice_contains(struct slice slice, const char *needle);

/* What follows the last slash or backslash. */
struct slice slice_base_name(struct slice path);

/* Takes everything up to the next `separator`, or to the end. False when the slice is empty. */
bool slice_take_field(struct slice *slice, char separator, struct slice *field);

/* Takes a line, and drops its LF or CRLF. */
bool slice_take_line(struct slice *slice, struct slice *line);

/* Takes the first or last run of non-blanks, and the blanks on its outer side. */
bool slice_take_word(struct slice *slice, struct slice *word);
bool slice_take_last_word(struct slice *slice, struct slice *word);

/* A copy that ends in NUL, for the caller to free. */
char *slice_copy(struct slice slice);

#endif
