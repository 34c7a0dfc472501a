#include "logs.h"

#include "ncprof/base/encoding.h"
#include "ncprof/base/number.h"

/* A container's log holds the program's own, and a collector's holds that. */
#define MOST_LAYERS 3

static bool take_digits(struct slice *text)
{
    size_t length = slice_digits(*text);
    *text = slice_from(*text, length);
    return length > 0;
}

/* A logger marks every line or only the header, and its time stamps need not be of one width. So a
 * line has the margin if it starts with the same text, numbers aside. */
struct slice log_without_margin(struct slice line, struct slice margin)
{
    struct slice rest = line = slice_trim(line);
    while (margin.length) {
        if (take_digits(&margin)) {
            if (!take_digits(&rest))
                return line;
        } else if (rest.length && rest.start[0] == margin.start[0]) {
            rest = slice_from(rest, 1);
            margin = slice_from(margin, 1);
        } else {
            return line;
        }
        margin = slice_trim_start(margin);
        rest = slice_trim_start(rest);
    }
    slice_take_prefix(&rest, "#011"); /* syslog's spelling of a tab */
    return rest;
}

/* Takes one character or escape. */
static void take_escaped(struct slice *text, struct text *out)
{
    uint64_t code;
    if (slice_take_prefix(text, "\\n") || slice_take_prefix(text, "#012")) {
        text_add_char(out, '\n');
    } else if (slice_take_prefix(text, "\\t") || slice_take_prefix(text, "\\r") ||
               slice_take_prefix(text, "#011")) {
        text_add_char(out, ' ');
    } else if (slice_starts(*text, "\\u") &&
               parse_hex(slice_head(slice_from(*text, 2), 4), &code)) {
        text_add_utf8(out, (uint32_t)code);
        *text = slice_from(*text, strlen("\\uHHHH"));
    } else {
        slice_take_prefix(text, "\\");
        text_add(out, slice_head(*text, 1));
        *text = slice_from(*text, 1);
    }
}

/* A message runs between the bare quotes on either side of its first escaped newline, or else to
 * the ends of the line. Empty unless the word is followed by a colon and an escape. */
static struct slice find_message(struct slice line, const char *word)
{
    if (!line.length ||
        (!memchr(line.start, '\\', line.length) && !memchr(line.start, '#', line.length)))
        return SLICE("");
    size_t at = slice_find(line, word), start = 0, end = 0;
    struct slice rest = slice_from(line, at);
    if (slice_contains(rest, ":#012")) /* syslog quotes nothing */
        return line;
    size_t newline = slice_find(rest, ":\\");
    if (newline == SLICE_NOT_FOUND)
        return SLICE("");
    for (; end < line.length && (line.start[end] != '"' || end < at + newline); end++) {
        if (line.start[end] == '"' && end < at)
            start = end + 1;
        if (line.start[end] == '\\')
            end++;
    }
    return slice_from(slice_head(line, end), start);
}

bool log_unescape(struct slice line, const char *word, struct text *message)
{
    for (int layers = 0; layers < MOST_LAYERS && (line = find_message(line, word)).length;
         layers++) {
        struct text plain = {0};
        while (line.length)
            take_escaped(&line, &plain);
        text_free(message);
        *message = plain;
        line = text_slice(message);
        if (slice_contains(slice_trim_end(line), "\n"))
            return true;
    }
    return false;
}
