#include "folded.h"

#include "ncprof/formats/exported.h"
#include "ncprof/formats/locate.h"
#include "ncprof/io/clean.h"

#define PROBED_BYTES 65536
#define PROSE_ALLOWANCE 4 /* lines of it around even the shortest profile */

/* As awk and Python print large and small numbers: 1.5e+06. */
static bool take_exponent(struct slice *word, struct decimal *count)
{
    int64_t exponent;
    if (!slice_take_prefix(word, "e") && !slice_take_prefix(word, "E"))
        return false;
    if (!slice_take_prefix(word, "+") && !slice_starts(*word, "-"))
        return false;
    if (!parse_integer(*word, &exponent) || exponent < -400 || exponent > 18)
        return false;
    int64_t places = count->places - exponent;
    for (; places > 9; places--)
        count->digits /= 10;
    count->places = (unsigned)MAX(places, 0);
    return places >= 0 ||
           !__builtin_mul_overflow(count->digits, power_of_ten((unsigned)-places), &count->digits);
}

bool folded_take_count(struct slice *line, struct decimal *count)
{
    size_t start = line->length;
    while (start && !is_blank(line->start[start - 1]))
        start--;
    struct slice word = slice_from(*line, start);
    slice_take_prefix(&word, "+");
    if (!take_decimal(&word, count) || (word.length && !take_exponent(&word, count)))
        return false;
    *line = slice_trim_end(slice_head(*line, start));
    return true;
}

static bool ends_in_whole_number(struct slice line)
{
    size_t start = line.length;
    while (start && is_digit(line.start[start - 1]))
        start--;
    start -= start && start < line.length && line.start[start - 1] == '-';
    return start && is_blank(line.start[start - 1]);
}

enum folded_kind folded_read_line(struct slice *line, struct decimal *count)
{
    *line = slice_trim(*line);
    /* Ruby has names such as #<Class:File>. */
    if (!line->length || (slice_starts(*line, "#") && !slice_starts(*line, "#<")))
        return FOLDED_NOTHING;
    if (is_fence(*line))
        return FOLDED_FENCE;
    if (folded_take_count(line, count))
        return FOLDED_STACK;
    return ends_in_whole_number(*line) ? FOLDED_TOO_LARGE : FOLDED_OTHER;
}

struct slice folded_unescape(struct slice name, struct text *copy)
{
    if (!name.length || !memchr(name.start, '\\', name.length))
        return name;
    text_clear(copy);
    while (name.length) {
        int escaped = folded_escaped_byte(name);
        text_add_char(copy, escaped < 0 ? name.start[0] : (char)escaped);
        name = slice_from(name, escaped < 0 ? 1 : strlen("\\xHH"));
    }
    return text_slice(copy);
}

/* FILE:LINE, or a script's file alone. What our exports put after namesakes is none. */
static bool read_place(struct slice place, struct site *site)
{
    site->file = place;
    bool has_line = parse_file_and_line(place, site);
    site->module = site->file;
    if (!site->file.length || slice_starts(place, "in ") ||
        is_digit(site->file.start[site->file.length - 1]))
        return false;
    return slice_ends(site->file, ".py") || slice_starts(site->file, "<frozen ") ||
           (has_line && (slice_contains(site->file, ".") || slice_ends(site->file, ">")));
}

struct site folded_site(struct slice frame)
{
    struct site site = {0};
    struct slice rest = frame;
    bool enclosed = slice_take_suffix(&rest, ")");
    const char *mark = enclosed ? " (" : " - ";
    /* Python's names have no blanks, though its paths may. */
    size_t end = enclosed ? slice_find(rest, " ") : slice_find(rest, mark);
    site.name = slice_head(rest, end);
    rest = slice_from(rest, end);
    if (site.name.length && slice_take_prefix(&rest, mark) && read_place(rest, &site))
        return site;
    return (struct site){.name = frame};
}

static struct slice whole_lines(struct slice head, bool cut)
{
    while (cut && head.length && head.start[head.length - 1] != '\n')
        head.length--;
    return head;
}

/* What is inside the first code fence that holds a stack; failing that, everything. */
static struct slice fenced_part(struct slice text)
{
    struct slice rest = text, line;
    struct decimal count;
    const char *opening = NULL;
    bool stacks = false;
    if (!slice_contains(text, "```") && !slice_contains(text, "~~~"))
        return text;
    while (slice_take_line(&rest, &line)) {
        enum folded_kind kind = folded_read_line(&line, &count);
        if (kind == FOLDED_FENCE && stacks)
            return (struct slice){opening, (size_t)(line.start - opening)};
        if (kind == FOLDED_FENCE)
            opening = opening ? NULL : rest.start;
        stacks |= opening && kind == FOLDED_STACK;
    }
    return stacks ? slice_from(text, (size_t)(opening - text.start)) : text;
}

/* Prose puts a space after a semicolon. */
bool folded_has_callers(struct slice stack)
{
    const char *mark = stack.length ? memchr(stack.start, ';', stack.length - 1) : NULL;
    return mark && !is_blank(mark[1]);
}

/* Lines that end in two numbers, without both and without the last. */
struct count_pairs {
    struct interner stacks;
    struct interner numbered;
};

/* Whether the first number belongs to the name. A comparison has each stack once, so `worker 1 10`
 * beside `worker 2 30` is two workers; and a count is never part of a caller. */
static bool numbers_are_names(const struct count_pairs *pairs)
{
    for (size_t i = 0; i < pairs->stacks.keys.count; i++) {
        struct slice stack = pairs->stacks.keys.items[i];
        if (interner_find(&pairs->numbered, slice_head(stack, slice_find_last(stack, ";"))) !=
            NO_INDEX)
            return true;
    }
    return pairs->numbered.keys.count > pairs->stacks.keys.count;
}

/* Names may end in a number too, so every line must end in two. */
static bool has_two_counts(struct slice text)
{
    struct count_pairs pairs = {0};
    struct slice line;
    struct decimal count;
    size_t doubles = 0, titles = 0;
    bool single = false, lacks_newline = !slice_ends(text, "\n");
    while (!single && slice_take_line(&text, &line)) {
        if (folded_read_line(&line, &count) != FOLDED_STACK)
            continue;
        struct slice stack = line;
        if (folded_take_count(&stack, &count)) {
            interner_add(&pairs.stacks, stack);
            interner_add(&pairs.numbered, line);
            doubles++;
        } else if (text.length || !lacks_newline || doubles < 2) { /* else it is cut short */
            single = doubles || folded_has_callers(line) || !slice_contains(line, " ") ||
                     ++titles > PROSE_ALLOWANCE;
        }
    }
    bool two = !single && doubles > titles && !numbers_are_names(&pairs);
    interner_free(&pairs.stacks);
    interner_free(&pairs.numbered);
    return two;
}

struct folded_layout folded_find_layout(struct slice head, bool cut)
{
    struct slice text = whole_lines(head, cut), part = fenced_part(text);
    return (struct folded_layout){.fenced = part.start != text.start,
                                  .two_counts = has_two_counts(part)};
}

enum match folded_probe(struct slice head)
{
    if (has_nul(head))
        return MATCH_NO;
    struct slice text = fenced_part(whole_lines(head, head.length >= PROBED_BYTES)), line;
    struct decimal count;
    size_t stacks = 0, nested = 0, named = 0, others = 0;
    while (slice_take_line(&text, &line)) {
        enum folded_kind kind = folded_read_line(&line, &count);
        others += kind == FOLDED_OTHER;
        if (kind == FOLDED_STACK || kind == FOLDED_TOO_LARGE) {
            stacks++;
            nested += folded_has_callers(line);
            named += line.length > 0;
        }
    }
    if (nested > 10 * others)
        return MATCH_SURE;
    if (nested && others <= nested + PROSE_ALLOWANCE)
        return MATCH_POSSIBLE;
    return named && stacks > 10 * others ? MATCH_POSSIBLE : MATCH_NO;
}
