#include "paste.h"

#include <inttypes.h>

#include "ncprof/base/limits.h"
#include "ncprof/base/number.h"
#include "ncprof/io/clean.h"

/* No terminal is narrower or wider, and no row takes more lines. */
#define NARROWEST_WRAP 32
#define WIDEST_WRAP 1024
#define MOST_PIECES 64

#define LOOKAHEAD_BYTES ((size_t)MOST_PIECES * WIDEST_WRAP)
#define BLOCK_BYTES (4 * LOOKAHEAD_BYTES)

/* Besides rules, a margin may hold the `*` of a kernel frame. */
static void measure_margin(struct apple_line *line)
{
    enum {
        TEXT,
        BLANK = 8, /* more than seven rules can add */
        RULE
    };
    static const uint8_t kinds[256] = {[' '] = BLANK, ['\t'] = BLANK, ['*'] = BLANK, ['+'] = RULE,
                                       ['!'] = RULE,  [':'] = RULE,   ['|'] = RULE};
    const unsigned char *bytes = (const unsigned char *)line->raw.start;
    size_t length = line->raw.length;
    size_t at = 0;
    uint32_t rules = 0;
    /* Most of a deep report is margin, so it is taken eight bytes to a branch. */
    for (; length - at >= 8; at += 8) {
        const unsigned char *b = bytes + at;
        int sum = kinds[b[0]] + kinds[b[1]] + kinds[b[2]] + kinds[b[3]] + kinds[b[4]] +
                  kinds[b[5]] + kinds[b[6]] + kinds[b[7]];
        if (sum < 8 * BLANK)
            break;
        rules += (uint32_t)(sum - 8 * BLANK);
    }
    while (at < length && kinds[bytes[at]] != TEXT)
        rules += kinds[bytes[at++]] == RULE;
    /* The sign of an Objective-C class method is not a rule. */
    if (at > 0 && at < length && bytes[at] == '[' && bytes[at - 1] == '+')
        at--;
    line->column = at;
    line->rules = rules;
}

static void split_line(struct slice raw, struct apple_line *line)
{
    line->raw = raw;
    line->is_whole = line->is_broken = false;
    measure_margin(line);
    line->text = slice_trim_end(slice_from(raw, line->column));
    struct slice rest = line->text;
    line->is_row = rest.length && is_digit(rest.start[0]) && take_integer(&rest, &line->count) &&
                   rest.length && is_blank(rest.start[0]);
    if (line->is_row)
        line->text = slice_trim_start(rest);
}

bool is_ellipsis(const struct apple_line *line)
{
    struct slice text = line->text;
    if (text.length && strchr("[(<", text.start[0]))
        text = slice_trim_start(slice_from(text, 1));
    return !line->is_row && (slice_starts(text, "...") || slice_starts(text, "\u2026") ||
                             slice_starts(text, "\u22ee") || slice_starts(text, "snip"));
}

bool paste_has_line(struct slice text, const char *mark,
                    bool (*passes)(const struct apple_line *line))
{
    bool found = false;
    for (size_t at; !found && (at = slice_find(text, mark)) != SLICE_NOT_FOUND;) {
        while (at > 0 && text.start[at - 1] != '\n')
            at--;
        text = slice_from(text, at);
        struct slice raw = {0};
        slice_take_line(&text, &raw);
        struct apple_line line = {0};
        split_line(raw, &line);
        found = passes(&line);
    }
    return found;
}

static void read_line(const struct paste *paste, struct slice raw, struct apple_line *line)
{
    split_line(raw, line);
    /* A closing fence may share the last line. */
    if (line->is_row && slice_take_suffix(&line->text, "```"))
        line->text = slice_trim_end(line->text);
    line->is_whole = line->is_row && paste->parse(line->text, &line->frame);
}

static void advance(struct paste *paste)
{
    struct slice raw = {0};
    paste->has_next = slice_take_line(&paste->rest, &raw);
    paste->next.number++;
    read_line(paste, raw, &paste->next);
}

/* Drops the lines before `next`, and reads that one again where it has moved to. */
static void slide_window(struct paste *paste)
{
    struct input *input = paste->loader->input;
    size_t dropped = paste->window.length;
    if (paste->has_next)
        dropped = (size_t)(paste->next.raw.start - paste->window.start);
    size_t wanted = 2 * (paste->window.length - dropped) + BLOCK_BYTES;
    input_skip(input, dropped);
    for (;; wanted = MIN(2 * wanted, LIMIT_RECORD_BYTES + 1)) {
        paste->window = slice_head(input_peek(input, wanted), wanted);
        paste->has_ended = paste->window.length < wanted;
        size_t last = slice_find_last(paste->window, "\n");
        if (paste->has_ended)
            break;
        if (last != SLICE_NOT_FOUND && last >= wanted / 2) {
            paste->window.length = last + 1;
            break;
        }
        if (wanted > LIMIT_RECORD_BYTES)
            error_record(paste->loader->error, "past the limit of %" PRIu64 " MiB in one line",
                         LIMIT_RECORD_BYTES >> 20);
    }
    paste->rest = paste->window;
    paste->next.number = MAX(paste->next.number, 1) - 1;
    advance(paste);
}

static bool may_be_first_piece(const struct apple_line *line)
{
    return line->is_row && !line->is_whole && (line->raw.length >= NARROWEST_WRAP || line->rules);
}

/* Only the margin of a row, and perhaps its count: the wrap fell before its text. */
static bool is_margin_alone(const struct apple_line *line)
{
    int64_t count = 0;
    return !line->is_row && (!line->text.length || parse_integer(line->text, &count)) &&
           (line->raw.length >= NARROWEST_WRAP || line->rules ||
            (line->text.length && line->column >= 2));
}

/* The rest of a wrapped row can look like a row: `+ 24  [0x1000]`, `+ 24 (libc + 96) [0x1000]`. */
static bool starts_row(const struct apple_line *line)
{
    if (!line->is_row || line->column < 2)
        return false;
    struct slice text = line->text;
    return line->column >= 4 || !(slice_starts(text, "[0x") || slice_starts(text, "(") ||
                                  (!line->is_whole && line->raw.length < NARROWEST_WRAP));
}

/* A terminal breaks every row at one width, and adds nothing. Mail breaks at blanks, and drops
 * them. */
static void measure_wrap(struct paste *paste)
{
    size_t rows_by_width[WIDEST_WRAP + 1] = {0};
    size_t commonest = 0;
    size_t broken = 0;
    struct slice raw;
    for (struct slice rest = paste->window; slice_take_line(&rest, &raw);) {
        struct apple_line line = {0};
        read_line(paste, raw, &line);
        if (!may_be_first_piece(&line) || !starts_row(&line) || raw.length > WIDEST_WRAP)
            continue;
        broken++;
        rows_by_width[raw.length]++;
        if (rows_by_width[raw.length] > rows_by_width[commonest] ||
            (rows_by_width[raw.length] == rows_by_width[commonest] && raw.length > commonest))
            commonest = raw.length;
    }
    paste->wrap_width = 2 * rows_by_width[commonest] > broken ? commonest : 0;
    paste->wrap_known = true;
}

/* Moves the next line to the end of `line`, whose last piece was `width` long. */
static void join_next(struct paste *paste, struct apple_line *line, size_t *width)
{
    if (!paste->wrap_known)
        measure_wrap(paste);
    /* An editor may have trimmed the blanks at which a terminal broke the line. */
    size_t lost = paste->wrap_width ? paste->wrap_width - MIN(paste->wrap_width, *width) : 1;
    text_add_repeated(&paste->joined, ' ', lost);
    text_add(&paste->joined, paste->next.raw);
    *width = paste->next.raw.length;
    read_line(paste, text_slice(&paste->joined), line);
    advance(paste);
}

/* Whether the next line can be the end of a whole row's `FILE:LINE`. */
static bool may_end_place(const struct apple_line *line, const struct apple_line *next)
{
    return line->is_whole && !next->is_row && next->text.length && next->column <= 2 &&
           is_digit(next->text.start[next->text.length - 1]) && !slice_contains(next->text, " ") &&
           line->raw.length >= NARROWEST_WRAP;
}

static bool may_continue(const struct paste *paste, const struct apple_line *line)
{
    if (!paste->has_next)
        return false;
    if (line->is_whole)
        return may_end_place(line, &paste->next);
    if (may_be_first_piece(line))
        return paste->next.raw.length && !starts_row(&paste->next);
    return is_margin_alone(line) && paste->next.raw.length;
}

/* Joins the pieces of a row, if together they make a whole one. */
static void unwrap(struct paste *paste, struct apple_line *line)
{
    struct paste kept = *paste;
    struct apple_line longer = *line;
    size_t width = line->raw.length;
    size_t kept_length = 0;
    text_clear(&paste->joined);
    text_add(&paste->joined, line->raw);
    for (size_t i = 0; i < MOST_PIECES && may_continue(paste, &longer); i++) {
        join_next(paste, &longer, &width);
        if (longer.is_whole) {
            kept = *paste;
            kept_length = paste->joined.length;
        }
    }
    if (kept_length) {
        read_line(paste, slice_head(text_slice(&paste->joined), kept_length), line);
        paste->joined_rows++;
    }
    line->is_broken = !line->is_whole && !kept.next.is_row && !is_ellipsis(&kept.next) &&
                      !is_fence(kept.next.text);
    paste->tried_until = kept_length ? 0 : paste->next.number - 1;
    paste->rest = kept.rest;
    paste->next = kept.next;
    paste->has_next = kept.has_next;
}

bool paste_take(struct paste *paste, struct apple_line *line)
{
    while (!paste->has_ended && paste->rest.length < LOOKAHEAD_BYTES)
        slide_window(paste);
    if (!paste->has_next || paste->loader->error->failed)
        return false;
    *line = paste->next;
    advance(paste);
    if (line->number > paste->tried_until && may_continue(paste, line))
        unwrap(paste, line);
    line->lacks_newline = !paste->has_next && !slice_ends(paste->window, "\n");
    return true;
}

void paste_finish(struct paste *paste)
{
    if (paste->joined_rows)
        builder_note(paste->loader->builder, "joined %zu wrapped %s", paste->joined_rows,
                     paste->joined_rows == 1 ? "line" : "lines");
    text_free(&paste->joined);
}
