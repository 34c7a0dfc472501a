#include "ncprof/io/clean.h"

#include "ncprof/base/alloc.h"

#define BYTES_THAT_SHOW_TEXT 256
#define LONGEST_COLOUR_CODE 64
#define MOST_BLANKS_BEFORE_QUOTE 3

/* None is shorter than what it means, which lets text be cleaned in place. */
static const struct {
    const char *written;
    const char *meant;
    bool is_html;
} spellings[] = {
    {"\xc2\xa0", " ", false}, {"\xe2\x80\x87", " ", false}, {"\xe2\x80\xaf", " ", false},
    {"&nbsp;", " ", true},    {"&lt;", "<", true},          {"&gt;", ">", true},
    {"&amp;", "&", true},     {"&quot;", "\"", true},       {"&#39;", "'", true},
    {"<pre>", "\n", true},    {"</pre>", "\n", true},       {"<code>", "", true},
    {"</code>", "", true},    {"&#x27;", "'", true},        {"&#34;", "\"", true},
};

bool is_text(struct slice head)
{
    for (size_t i = 0; i < MIN(head.length, BYTES_THAT_SHOW_TEXT); i++)
        if ((unsigned char)head.start[i] < ' ' && !is_blank(head.start[i]) &&
            head.start[i] != '\x1b')
            return false;
    return head.length > 0;
}

bool has_nul(struct slice head)
{
    return head.length && memchr(head.start, '\0', MIN(head.length, BYTES_THAT_SHOW_TEXT));
}

static bool begins_as_html(struct slice head)
{
    static const char *const tags[] = {"<!doctype html", "<html", "<head", "<body",
                                       "<pre",           "<div",  "<p>",   "<details"};
    head = slice_trim_start(head);
    for (size_t i = 0; i < COUNT_OF(tags); i++)
        if (slice_is_ignoring_case(slice_head(head, strlen(tags[i])), tags[i]))
            return slice_contains(head, "<pre");
    return false;
}

/* Takes one level of quotation. A name such as `>>=` is none, unless every line has a `>`. */
static bool take_quote(struct slice *line, bool tightly)
{
    struct slice rest = *line;
    for (int i = 0; i < MOST_BLANKS_BEFORE_QUOTE; i++)
        slice_take_prefix(&rest, " ");
    if (!slice_starts(rest, ">"))
        return false;
    while (slice_take_prefix(&rest, ">"))
        continue;
    if (!tightly && !slice_take_prefix(&rest, " ") && rest.length && !is_blank(rest.start[0]))
        return false;
    *line = rest;
    return true;
}

struct markup find_markup(struct slice head)
{
    struct markup markup = {.html = begins_as_html(head)};
    for (size_t i = 0; !spellings[i].is_html; i++)
        markup.odd_spaces |= slice_contains(head, spellings[i].written);
    size_t lines = 0, marked = 0, tight = 0;
    markup.quoted = markup.html || slice_contains(head, "\x1b[");
    for (struct slice line; slice_take_line(&head, &line); lines += line.length > 0) {
        bool loose = take_quote(&line, false);
        markup.quoted |= loose;
        tight += !loose && slice_starts(line, ">");
        marked += loose;
    }
    markup.quoted_tightly = tight && 2 * (tight + marked) > lines;
    markup.quoted |= markup.quoted_tightly;
    return markup;
}

bool has_markup(struct markup markup, struct slice text)
{
    return markup.odd_spaces || markup.quoted || slice_contains(text, "\x1b");
}

/* Also the code that erases the rest of the line, which grep puts after each colour. */
static bool take_colour_code(struct slice *text)
{
    struct slice code = slice_head(*text, LONGEST_COLOUR_CODE);
    if (!slice_take_prefix(&code, "\x1b["))
        return false;
    while (code.length && (is_digit(code.start[0]) || code.start[0] == ';'))
        code = slice_from(code, 1);
    if (!slice_take_prefix(&code, "m") && !slice_take_prefix(&code, "K"))
        return false;
    *text = slice_from(*text, (size_t)(code.start - text->start));
    return true;
}

/* What the start of the text stands for. */
static struct slice take_piece(struct markup markup, struct slice *text)
{
    if (take_colour_code(text))
        return SLICE("");
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        if ((markup.html || !spellings[i].is_html) && slice_take_prefix(text, spellings[i].written))
            return slice_of(spellings[i].meant);
    size_t length = 1;
    for (; length < text->length; length++) {
        char c = text->start[length];
        if (c == '\x1b' || c == '\xc2' || c == '\xe2' || (markup.html && (c == '&' || c == '<')))
            break;
    }
    struct slice piece = slice_head(*text, length);
    *text = slice_from(*text, length);
    return piece;
}

static char *put(char *at, struct slice piece)
{
    return (char *)memmove(at, piece.start, piece.length) + piece.length;
}

size_t clean_text(struct markup markup, char *text, size_t length)
{
    char *end = text;
    for (struct slice rest = {text, length}; rest.length;)
        end = put(end, take_piece(markup, &rest));
    if (!markup.quoted)
        return (size_t)(end - text);
    struct slice rest = {text, (size_t)(end - text)};
    for (end = text; rest.length;) {
        while (take_quote(&rest, markup.quoted_tightly))
            continue;
        size_t length_of_line = MIN(slice_find(rest, "\n"), rest.length) + 1;
        end = put(end, slice_head(rest, length_of_line));
        rest = slice_from(rest, length_of_line);
    }
    return (size_t)(end - text);
}

struct slice clean_head(struct slice head, struct text *copy)
{
    if (!is_text(head))
        return head;
    struct markup markup = find_markup(head);
    if (!has_markup(markup, head))
        return head;
    text_add(copy, head);
    copy->length = clean_text(markup, copy->bytes, copy->length);
    return text_slice(copy);
}
