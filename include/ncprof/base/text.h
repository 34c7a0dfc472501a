/* A growable string that may hold any byte. A zeroed text is empty. */
#ifndef NCPROF_BASE_TEXT_H
#define NCPROF_BASE_TEXT_H

#include <stdarg.h>

#include "ncprof/base/slice.h"

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

struct text {
    char *bytes;
    size_t length;
    size_t capacity;
};

void text_grow(struct text *text, size_t extra);

/* Lengthens the text, and returns the new bytes for the caller to fill. */
static inline char *text_extend(struct text *text, size_t length)
{
    /* One byte is always spare, for text_string's NUL. */
    if (!text->bytes || length >= text->capacity - text->length)
        text_grow(text, length);
    text->length += length;
    return text->bytes + text->length - length;
}

static inline void text_add(struct text *text, struct slice slice)
{
    if (slice.length)
        memcpy(text_extend(text, slice.length), slice.start, slice.length);
}

static inline void text_add_string(struct text *text, const char *string)
{
    text_add(text, slice_of(string));
}

static inline void text_add_char(struct text *text, char c)
{
    *text_extend(text, 1) = c;
}

static inline void text_clear(struct text *text)
{
    text->length = 0;
}

void text_add_repeated(struct text *text, char c, size_t count);
void text_add_integer(struct text *text, int64_t value);
PRINTF_LIKE(2) void text_format(struct text *text, const char *format, ...);
__attribute__((format(printf, 2, 0))) void text_format_list(struct text *text, const char *format,
                                                            va_list arguments);
/* In a function whose last named parameter is `format`: appends it with the arguments after it. */
#define TEXT_FORMAT_REST(text, format)        \
    do {                                      \
        va_list rest;                         \
        va_start(rest, format);               \
        text_format_list(text, format, rest); \
        va_end(rest);                         \
    } while (0)

/* Both are valid until the text changes. */
const char *text_string(struct text *text);
struct slice text_slice(const struct text *text);

void text_free(struct text *text);

#endif
