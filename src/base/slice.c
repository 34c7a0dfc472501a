#include "ncprof/base/slice.h"

#include <strings.h>

#include "ncprof/base/alloc.h"

int slice_compare(struct slice a, struct slice b)
{
    size_t common = MIN(a.length, b.length);
    int order = common ? memcmp(a.start, b.start, common) : 0;
    return order ? order : (a.length > b.length) - (a.length < b.length);
}

bool slice_equal_ignoring_case(struct slice a, struct slice b)
{
    return a.length == b.length && (!a.length || strncasecmp(a.start, b.start, a.length) == 0);
}

size_t slice_find(struct slice slice, const char *needle)
{
    /* Looking for one byte is many times quicker, and most searches end there. */
    const char *found = slice.length ? memchr(slice.start, needle[0], slice.length) : NULL;
    if (found && needle[1])
        found = memmem(found, slice.length - (size_t)(found - slice.start), needle, strlen(needle));
    return found ? (size_t)(found - slice.start) : SLICE_NOT_FOUND;
}

size_t slice_find_last(struct slice slice, const char *needle)
{
    size_t length = strlen(needle);
    if (length == 0 || length > slice.length)
        return SLICE_NOT_FOUND;
    for (size_t at = slice.length - length + 1; at-- > 0;)
        if (slice.start[at] == needle[0] && memcmp(slice.start + at, needle, length) == 0)
            return at;
    return SLICE_NOT_FOUND;
}

bool slice_contains(struct slice slice, const char *needle)
{
    return slice_find(slice, needle) != SLICE_NOT_FOUND;
}

struct slice slice_base_name(struct slice path)
{
    size_t at = path.length;
    while (at && path.start[at - 1] != '/' && path.start[at - 1] != '\\')
        at--;
    return slice_from(path, at);
}

bool slice_take_field(struct slice *slice, char separator, struct slice *field)
{
    if (!slice->length)
        return false;
    const char *end = memchr(slice->start, separator, slice->length);
    *field = (struct slice){slice->start, end ? (size_t)(end - slice->start) : slice->length};
    *slice = slice_from(*slice, field->length + 1);
    return true;
}

bool slice_take_line(struct slice *slice, struct slice *line)
{
    if (!slice_take_field(slice, '\n', line))
        return false;
    while (line->length && line->start[line->length - 1] == '\r')
        line->length--;
    return true;
}

bool slice_take_word(struct slice *slice, struct slice *word)
{
    struct slice rest = slice_trim_start(*slice);
    size_t length = 0;
    while (length < rest.length && !is_blank(rest.start[length]))
        length++;
    if (!length)
        return false;
    *word = slice_head(rest, length);
    *slice = slice_from(rest, length);
    return true;
}

bool slice_take_last_word(struct slice *slice, struct slice *word)
{
    struct slice rest = slice_trim_end(*slice);
    size_t start = rest.length;
    while (start && !is_blank(rest.start[start - 1]))
        start--;
    if (start == rest.length)
        return false;
    *word = slice_from(rest, start);
    *slice = slice_head(rest, start);
    return true;
}

char *slice_copy(struct slice slice)
{
    char *copy = allocate(slice.length + 1, 1);
    return slice.length ? memcpy(copy, slice.start, slice.length) : copy;
}
