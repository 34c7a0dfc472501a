#include "ncprof/base/printable.h"

#include <wchar.h>

bool take_character(struct slice *slice, uint32_t *character)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    if (!slice->length)
        return false;
    const unsigned char *bytes = (const unsigned char *)slice->start;
    /* The first byte's leading ones count the bytes; ASCII has none. */
    size_t ones = (size_t)__builtin_clz(~((unsigned)bytes[0] << 24));
    size_t length = ones ? ones : 1;
    if (ones == 1 || ones > 4 || length > slice->length)
        return false;
    uint32_t value = bytes[0] & (0x7fU >> ones);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return false;
        value = value << 6 | (bytes[i] & 0x3fU);
    }
    if (value < least[length] || value > 0x10ffff || (value >= 0xd800 && value < 0xe000))
        return false;
    *character = value;
    *slice = slice_from(*slice, length);
    return true;
}

/* The length of the run of printable ASCII at the start, found a word at a time. */
static size_t plain_length(struct slice slice)
{
    const uint64_t ones = UINT64_C(0x0101010101010101);
    size_t at = 0;
    for (uint64_t word; at + sizeof word <= slice.length; at += sizeof word) {
        memcpy(&word, slice.start + at, sizeof word);
        if ((word | (word + ones) | (word - ' ' * ones)) & 0x80 * ones)
            break;
    }
    while (at < slice.length && slice.start[at] >= ' ' && slice.start[at] <= '~')
        at++;
    return at;
}

/* Controls, and characters that reorder, break or hide the text around them. */
static bool is_unsafe(uint32_t c)
{
    return c < 0xa0 || c == 0x61c || (c >= 0x200b && c <= 0x200f) || (c >= 0x2028 && c <= 0x202e) ||
           (c >= 0x2060 && c <= 0x206f) || c == 0xfeff || (c >= 0xfff9 && c <= 0xfffb) ||
           c == 0xfffe || c == 0xffff;
}

static void add_escaped(struct text *text, uint32_t c)
{
    static const char letters[] = {['\t'] = 't', ['\n'] = 'n', ['\r'] = 'r'};
    if (c < sizeof letters && letters[c])
        text_format(text, "\\%c", letters[c]);
    else if (c < 0x80)
        text_format(text, "\\x%02x", c);
    else if (c < 0x10000)
        text_format(text, "\\u%04x", c);
    else
        text_format(text, "\\U%08x", c);
}

void text_add_printable(struct text *text, struct slice raw, bool ascii)
{
    while (raw.length) {
        size_t plain = plain_length(raw);
        text_add(text, slice_head(raw, plain));
        raw = slice_from(raw, plain);
        struct slice before = raw;
        uint32_t c;
        if (!take_character(&raw, &c)) {
            if (raw.length)
                text_format(text, "\\x%02x", (unsigned char)raw.start[0]);
            raw = slice_from(raw, 1);
        } else if (ascii || is_unsafe(c)) {
            add_escaped(text, c);
        } else {
            text_add(text, slice_head(before, before.length - raw.length));
        }
    }
}

static size_t take_width(struct slice *printable)
{
    uint32_t c;
    if (!take_character(printable, &c)) {
        *printable = slice_from(*printable, 1);
        return 1;
    }
    int width = c < 0x80 ? 1 : wcwidth((wchar_t)c);
    return width < 0 ? 1 : (size_t)width;
}

size_t printable_width(struct slice printable)
{
    size_t width = plain_length(printable);
    for (printable = slice_from(printable, width); printable.length;)
        width += take_width(&printable);
    return width;
}

struct slice printable_head(struct slice printable, size_t width)
{
    struct slice rest = printable;
    for (size_t used = 0; rest.length;) {
        size_t length = printable.length - rest.length;
        used += take_width(&rest);
        if (used > width)
            return slice_head(printable, length);
    }
    return printable;
}

struct slice printable_tail(struct slice printable, size_t width)
{
    for (size_t left = printable_width(printable); left > width;)
        left -= take_width(&printable);
    return printable;
}

static bool needs_no_quotes(struct slice word)
{
    for (size_t i = 0; i < word.length; i++) {
        char c = word.start[i];
        bool letter = (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
        if (!letter && !is_digit(c) && (!c || !strchr("_-./:,+@=", c)))
            return false;
    }
    return word.length && word.start[0] != '='; /* zsh expands =word */
}

static bool is_safe_text(struct slice word)
{
    for (uint32_t c; (word = slice_from(word, plain_length(word))).length;)
        if (!take_character(&word, &c) || is_unsafe(c))
            return false;
    return true;
}

void text_add_shell_word(struct text *text, struct slice word)
{
    if (needs_no_quotes(word)) {
        text_add(text, word);
        return;
    }
    bool spelled_out = !is_safe_text(word);
    text_add_string(text, spelled_out ? "$'" : "'");
    for (size_t i = 0; i < word.length; i++) {
        unsigned char c = (unsigned char)word.start[i];
        /* fish, unlike sh, reads \\ and \' inside single quotes as escapes. */
        bool fish_escape = c == '\\' && (i + 1 == word.length || word.start[i + 1] == '\\' ||
                                         word.start[i + 1] == '\'');
        if (spelled_out && (c < ' ' || c > '~' || c == '\'' || c == '\\' || c == '!'))
            text_format(text, "\\%03o", c);
        else if (c == '\'' || fish_escape)
            text_format(text, "'\\%c'", c);
        else
            text_add_char(text, (char)c);
    }
    text_add_char(text, '\'');
}
