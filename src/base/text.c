#include "ncprof/base/text.h"

#include <stdio.h>

#include "ncprof/base/number.h"
#include "ncprof/base/vec.h"

void text_grow(struct text *text, size_t extra)
{
    text->bytes = vec_grow(text->bytes, &text->capacity, MAX(text->length + extra + 1, 64), 1);
}

void text_add_repeated(struct text *text, char c, size_t count)
{
    memset(text_extend(text, count), c, count);
}

void text_add_integer(struct text *text, int64_t value)
{
    char digits[20];
    size_t at = sizeof digits;
    uint64_t rest = magnitude(value);
    do {
        digits[--at] = (char)('0' + rest % 10);
        rest /= 10;
    } while (rest);
    if (value < 0)
        digits[--at] = '-';
    text_add(text, (struct slice){digits + at, sizeof digits - at});
}

void text_format(struct text *text, const char *format, ...)
{
    TEXT_FORMAT_REST(text, format);
}

void text_format_list(struct text *text, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    char *end = text_extend(text, 0);
    size_t room = text->capacity - text->length;
    int printed = vsnprintf(end, room, format, arguments);
    size_t length = printed > 0 ? (size_t)printed : 0;
    end = text_extend(text, length);
    if (length >= room)
        vsnprintf(end, length + 1, format, again);
    va_end(again);
}

const char *text_string(struct text *text)
{
    *text_extend(text, 0) = '\0';
    return text->bytes;
}

struct slice text_slice(const struct text *text)
{
    return (struct slice){text->bytes ? text->bytes : "", text->length};
}

void text_free(struct text *text)
{
    free(text->bytes);
    *text = (struct text){0};
}
