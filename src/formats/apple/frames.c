/* Frames are read from the right, because a name can hold any punctuation. */
#include "frames.h"

#include <inttypes.h>

#include "ncprof/formats/locate.h"

/* Bounds on each search from the right. */
#define LONGEST_MODULE 1024
#define LONGEST_TAIL 2048
#define LONGEST_LINE_NUMBER 32
#define LONGEST_LOAD_ADDRESS 64

/* Splits `text` at the last `mark` among its last `reach` bytes. Once it is inlined, each
 * comparison is one of words. */
__attribute__((always_inline)) static inline bool take_last(struct slice *text, struct slice mark,
                                                            size_t reach, struct slice *after)
{
    size_t first = text->length - MIN(text->length, reach);
    for (size_t end = text->length; end >= first + mark.length; end--) {
        const char *start = text->start + end - mark.length;
        if (memcmp(start, mark.start, mark.length) == 0) {
            *after = slice_from(*text, end);
            *text = slice_trim_end(slice_head(*text, end - mark.length));
            return true;
        }
    }
    return false;
}

/* `[0x1f]`, or a list of which the first is kept, and whatever follows. Zero has no 0x. */
static bool take_address(struct slice *text, struct apple_frame *frame)
{
    struct slice before = *text;
    struct slice after;
    uint64_t address = 0;
    if (slice_starts(before, "??? [0]")) {
        before = SLICE("???");
        after = slice_from(*text, strlen("??? [0"));
    } else if (!take_last(&before, SLICE("[0x"), LONGEST_TAIL, &after) ||
               !take_hex(&after, &address)) {
        return false;
    }
    size_t close = slice_find(after, "]");
    if (close == SLICE_NOT_FOUND)
        return false;
    frame->site.address = address;
    frame->has_offset_list = close > 0;
    frame->remarks = slice_trim_start(slice_from(after, close + 1));
    *text = before;
    return true;
}

/* `+ 10`, or a list of which the first is kept. */
static bool take_offset(struct slice *text, uint64_t *offset)
{
    size_t start = text->length;
    while (start > 0 && (is_digit(text->start[start - 1]) || text->start[start - 1] == ',' ||
                         text->start[start - 1] == '.'))
        start--;
    struct slice before = slice_head(*text, start);
    struct slice number = slice_from(*text, start);
    int64_t value = 0;
    if (!slice_take_suffix(&before, " + ") || !take_integer(&number, &value))
        return false;
    *offset = (uint64_t)value;
    *text = slice_trim_end(before);
    return true;
}

/* `FILE:LINE`, perhaps with a column. */
static bool read_place(struct slice place, struct site *site)
{
    struct slice number;
    int64_t line = 0;
    if (!take_last(&place, SLICE(":"), LONGEST_LINE_NUMBER, &number) ||
        !take_integer(&number, &line) || line < 0 || (number.length && number.start[0] != ','))
        return false;
    site->file = place;
    site->line = line;
    return true;
}

static void set_name(struct apple_frame *frame, struct slice name)
{
    if (!parse_address_name(name, &frame->site.address) && !slice_is(name, "???"))
        frame->site.name = name;
}

static bool take_sample_module(struct slice *text, struct slice *module)
{
    struct slice before = *text;
    if (!slice_take_suffix(&before, ")") ||
        !take_last(&before, SLICE(" (in "), LONGEST_MODULE, module))
        return false;
    if (slice_is(*module, "<unknown binary>"))
        *module = (struct slice){0};
    *text = before;
    return true;
}

/* Symbolicators write `(in MODULE) (FILE:LINE)` in place of the offset. */
static void take_symbolicated_place(struct slice *text, struct site *site)
{
    struct slice before = *text;
    struct slice place;
    if (slice_take_suffix(&before, ")") && before.length &&
        is_digit(before.start[before.length - 1]) &&
        take_last(&before, SLICE(") ("), LONGEST_MODULE, &place) && read_place(place, site))
        text->length = (size_t)(place.start - text->start) - strlen(" (");
}

bool parse_sample_frame(struct slice text, struct apple_frame *frame)
{
    *frame = (struct apple_frame){0};
    struct slice rest = text, after;
    if (take_address(&rest, frame)) {
        if (!take_offset(&rest, &frame->symbol_offset)) {
            take_symbolicated_place(&rest, &frame->site);
            if (take_last(&rest, SLICE("load address "), LONGEST_LOAD_ADDRESS, &after))
                take_hex(&after, &frame->module_start);
        }
        if (take_sample_module(&rest, &frame->site.module) || slice_is(rest, "???")) {
            set_name(frame, rest);
            return !frame->remarks.length || read_place(frame->remarks, &frame->site);
        }
    }
    /* The line is a bare name, or was cut somewhere after the name. */
    *frame = (struct apple_frame){0};
    if (take_last(&text, SLICE(" (in "), LONGEST_TAIL, &after) && slice_contains(after, ")"))
        frame->site.module = slice_head(after, slice_find_last(after, ")"));
    set_name(frame, text);
    return slice_starts(text, "0x") && !frame->site.name.length;
}

/* Takes a last ` (...)`, which may hold parentheses. */
static bool take_parentheses(struct slice *text, struct slice *inside)
{
    if (!slice_ends(*text, ")"))
        return false;
    size_t depth = 0;
    for (size_t at = text->length; at-- > 1 && text->length - at < LONGEST_TAIL;) {
        if (text->start[at] == ')')
            depth++;
        if (text->start[at] != '(' || --depth > 0)
            continue;
        if (text->start[at - 1] != ' ')
            return false;
        *inside = slice_from(slice_head(*text, text->length - 1), at + 1);
        *text = slice_trim_end(slice_head(*text, at));
        return true;
    }
    return false;
}

/* `MODULE + OFFSET`, perhaps after `FILE:LINE in `; in old reports `in MODULE`. */
static void read_spindump_module(struct slice text, struct apple_frame *frame)
{
    uint64_t offset = 0;
    if (take_offset(&text, &offset) && offset <= frame->site.address)
        frame->module_start = frame->site.address - offset;
    slice_take_prefix(&text, "in ");
    size_t in = slice_find(text, " in ");
    struct slice place = slice_head(text, in);
    if (in != SLICE_NOT_FOUND && (read_place(place, &frame->site) || slice_contains(place, "."))) {
        frame->site.file = frame->site.file.length ? frame->site.file : place;
        text = slice_from(text, in + strlen(" in "));
    }
    frame->site.module = text;
}

bool parse_spindump_frame(struct slice text, struct apple_frame *frame)
{
    *frame = (struct apple_frame){0};
    if (slice_starts(text, COUNTED_ELSEWHERE) ||
        (slice_starts(text, "<") && !slice_contains(text, "[0x"))) {
        size_t close = slice_find_last(text, ">");
        frame->site.name = close == SLICE_NOT_FOUND ? text : slice_head(text, close + 1);
        return close != SLICE_NOT_FOUND;
    }
    bool whole = take_address(&text, frame);
    struct slice module;
    if (whole && take_parentheses(&text, &module))
        read_spindump_module(module, frame);
    if (!take_offset(&text, &frame->symbol_offset) && !whole)
        text = slice_head(text, slice_find(text, " + "));
    set_name(frame, text);
    return whole;
}

bool take_thread_id(struct slice *text, bool *is_number)
{
    static const char id_characters[] = "0123456789abcdefABCDEF,.xXnN*?#_-";
    struct slice id = *text;
    uint64_t number = 0;
    if (slice_starts(id, "<") || slice_starts(id, "[")) {
        size_t close = slice_find(id, slice_starts(id, "<") ? ">" : "]");
        id.length = close == SLICE_NOT_FOUND ? 0 : close + 1;
    } else {
        for (id.length = 0; id.length < text->length; id.length++) {
            unsigned char c = (unsigned char)id.start[id.length];
            if (c < 0x80 && !memchr(id_characters, c, sizeof id_characters - 1))
                break;
        }
    }
    *is_number = parse_hex(id, &number);
    *text = slice_from(*text, id.length);
    return id.length > 0;
}

void explain_apple_line(const struct profile *profile, const struct location *location,
                        int64_t count, struct text *out)
{
    text_format(out,
                "The leading number of a line, such as %" PRId64
                ", is a count of samples: not an id, a time or a count of calls. ",
                count);
    struct slice module = profile_module_name(profile, location->module);
    if (module.length)
        text_format(out, "%.*s is the program or library that holds the code. ",
                    SLICE_ARGS(module));
    if (location->symbol_offset)
        text_format(out,
                    "+ %" PRIu32
                    " is a byte offset from the start of the function, not milliseconds. ",
                    location->symbol_offset);
    if (location->address)
        text_format(out, "[0x%" PRIx64 "] is that place's address in memory. ", location->address);
    text_add_string(out, "The report has a line for each offset; they are added up here.");
}
