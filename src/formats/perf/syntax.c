#include "perf.h"

/* perf aligns these to the right, after a space. Only that tells a period from a thread's id, or
 * an address from a word of a tracepoint. */
#define PERIOD_COLUMNS 11
#define ADDRESS_COLUMNS 17

static bool is_made_of(struct slice word, const char *characters)
{
    for (size_t i = 0; i < word.length; i++)
        if (!word.start[i] || !strchr(characters, word.start[i]))
            return false;
    return word.length > 0;
}

static size_t digits_before(struct slice text, size_t end)
{
    while (end && is_digit(text.start[end - 1]))
        end--;
    return end;
}

/* The offset of the next colon that ends a word, or SLICE_NOT_FOUND. */
static size_t next_word_colon(struct slice line, size_t from)
{
    while (from < line.length) {
        const char *colon = memchr(line.start + from, ':', line.length - from);
        if (!colon)
            break;
        from = (size_t)(colon - line.start) + 1;
        if (from == line.length || is_blank(line.start[from]))
            return from - 1;
    }
    return SLICE_NOT_FOUND;
}

/* Splits the text before its last word. It must not end in a blank. */
static struct slice take_end(struct slice *text)
{
    struct slice word = slice_from(*text, text->length);
    slice_take_last_word(text, &word);
    *text = slice_trim_end(*text);
    return word;
}

static bool is_cpu(struct slice word)
{
    int64_t cpu;
    return slice_take_prefix(&word, "[") && slice_take_suffix(&word, "]") &&
           parse_integer(word, &cpu);
}

static bool read_ids(struct slice word, struct perf_task *task)
{
    if (!take_integer(&word, &task->tid))
        return false;
    task->pid = task->tid;
    task->has_pid = slice_take_prefix(&word, "/");
    task->has_tid = task->has_pid ? parse_integer(word, &task->tid) : !word.length;
    return task->has_tid;
}

static bool ends_in_place(struct slice text)
{
    struct perf_task task;
    struct slice word = take_end(&text);
    return is_cpu(word) || read_ids(word, &task);
}

/* Drops what may stand between the ids and the time: the CPU, the mode and the time of day. */
static struct slice task_of(struct slice text)
{
    struct slice rest = text = slice_trim(text), word = take_end(&rest);
    if (is_digit(word.length ? word.start[0] : 0) && word.length > 8 && word.start[2] == ':' &&
        is_made_of(take_end(&rest), "0123456789-")) {
        text = rest;
        word = take_end(&rest);
    }
    if (word.length && word.start[0] > '9' && is_made_of(word, "KUHGgMESp") &&
        ends_in_place(rest)) {
        text = rest;
        word = take_end(&rest);
    }
    return is_cpu(word) ? rest : text;
}

struct perf_task perf_read_task(struct slice task)
{
    struct perf_task found = {.command = task};
    return read_ids(take_end(&found.command), &found) ? found : (struct perf_task){.command = task};
}

/* What follows the time. */
static void read_period_and_event(struct slice text, struct perf_header *header)
{
    struct slice rest = slice_trim_start(text), word;
    int64_t period;
    if (take_integer(&rest, &period) && period >= 0 && (!rest.length || is_blank(rest.start[0]))) {
        size_t columns = text.length - rest.length;
        struct slice after = rest;
        if (columns < ADDRESS_COLUMNS ||
            (slice_take_word(&after, &word) && slice_ends(word, ":"))) {
            header->period = period;
            text = rest;
        }
    }
    rest = text;
    if (slice_take_word(&rest, &word) && word.length > 1 && slice_take_suffix(&word, ":")) {
        header->event = word;
        text = rest;
    }
    header->payload = text;
}

static bool read_timed_header(struct slice line, struct perf_header *header)
{
    for (size_t colon = 0; (colon = next_word_colon(line, colon + 1)) != SLICE_NOT_FOUND;) {
        size_t fraction = digits_before(line, colon);
        if (colon == fraction || !fraction || line.start[fraction - 1] != '.')
            continue;
        size_t start = digits_before(line, fraction - 1);
        if (start == fraction - 1 || (start && !is_blank(line.start[start - 1])))
            continue;
        /* A command may hold a version such as `app 1.0:`, but then no id comes before it. */
        if (colon - fraction < 3 && !ends_in_place(slice_trim_end(slice_head(line, start))))
            continue;
        header->task = task_of(slice_head(line, start));
        header->time = (struct slice){line.start + start, colon - start};
        read_period_and_event(slice_from(line, colon + 1), header);
        return true;
    }
    return false;
}

bool perf_stops_in_time(struct slice line)
{
    return is_made_of(take_end(&line), "0123456789.") && ends_in_place(line);
}

/* What comes before the event, when there is no time. */
static void read_task_and_period(struct slice text, struct perf_header *header)
{
    struct slice rest = text = slice_trim_end(text), word = take_end(&rest), before = rest;
    struct slice previous = take_end(&before);
    struct perf_task task;
    bool placed = is_cpu(previous) || (read_ids(previous, &task) && task.has_pid);
    size_t columns =
        rest.length ? PERIOD_COLUMNS : PERIOD_COLUMNS - 1; /* nothing to part it from */
    bool wide = text.length - rest.length >= columns;
    int64_t period;
    if ((placed || wide) && parse_integer(word, &period) && period >= 0) {
        header->period = period;
        text = rest;
    }
    header->task = task_of(text);
}

static bool read_timeless_header(struct slice line, bool placed, struct perf_header *header)
{
    for (size_t colon = 0; (colon = next_word_colon(line, colon + 1)) != SLICE_NOT_FOUND;) {
        struct slice before = slice_head(line, colon), event = take_end(&before), command = before;
        take_end(&command);
        if (!event.length || (placed && !(command.length && ends_in_place(before))))
            continue;
        read_task_and_period(before, header);
        header->event = event;
        header->payload = slice_from(line, colon + 1);
        return true;
    }
    return false;
}

bool perf_read_header(struct slice line, struct perf_header *header)
{
    *header = (struct perf_header){.period = PERF_NO_PERIOD};
    return read_timed_header(line, header) || read_timeless_header(line, true, header);
}

struct perf_header perf_read_sparse_header(struct slice line)
{
    struct perf_header header = {.period = PERF_NO_PERIOD};
    if (!read_timeless_header(line, false, &header)) {
        struct slice frame = perf_payload_frame(line);
        struct slice task =
            frame.length ? slice_trim_end(slice_head(line, (size_t)(frame.start - line.start)))
                         : line;
        header.payload = slice_from(line, task.length);
        read_task_and_period(task, &header);
    }
    return header;
}

void perf_event_name(struct slice event, struct text *name)
{
    static const char modifiers[] = "ukhIGHpPSDWebRX";
    /* Within a unit's slashes, they may stand on either side of the last: cpu_core/cycles:u/P. */
    size_t slash = slice_find_last(event, "/");
    bool closed =
        slash != SLICE_NOT_FOUND && slash != slice_find(event, "/") &&
        (slash + 1 == event.length || is_made_of(slice_from(event, slash + 1), modifiers));
    if (closed)
        event.length = slash;
    size_t colon = slice_find_last(event, ":");
    if (colon && colon != SLICE_NOT_FOUND && is_made_of(slice_from(event, colon + 1), modifiers))
        event.length = colon;
    text_add(name, event);
    text_add_string(name, closed ? "/" : "");
}

static bool is_hex_digit(char c)
{
    return is_digit(c) || (c >= 'a' && c <= 'f');
}

/* Whether an address is aligned to end at `end`, which is a blank or the end of the text. */
static bool is_aligned_address(struct slice text, size_t end, size_t *start)
{
    size_t first = end;
    while (first && end - first < ADDRESS_COLUMNS - 1 && is_hex_digit(text.start[first - 1]))
        first--;
    if (first == end || end < ADDRESS_COLUMNS)
        return false;
    *start = first;
    for (; end - first < ADDRESS_COLUMNS; first--)
        if (!is_blank(text.start[first - 1]))
            return false;
    return true;
}

/* A data address, a weight or a tracepoint's fields may come first, so the last address counts. */
struct slice perf_payload_frame(struct slice payload)
{
    size_t start = SLICE_NOT_FOUND, found;
    payload = slice_trim_end(payload);
    for (size_t end = ADDRESS_COLUMNS; end <= payload.length; end++) {
        const char *blank = memchr(payload.start + end, ' ', payload.length - end);
        end = blank ? (size_t)(blank - payload.start) : payload.length;
        if (is_aligned_address(payload, end, &found))
            start = found;
        if (start != SLICE_NOT_FOUND && slice_starts(slice_from(payload, end), " => "))
            payload.length = end; /* the target of a branch follows */
    }
    if (start != SLICE_NOT_FOUND)
        return slice_from(payload, start);
    /* Pasting may have closed up the spaces. */
    bool whole = slice_ends(payload, ")") && perf_is_frame(payload) &&
                 (slice_contains(payload, " (/") || slice_contains(payload, " (["));
    return whole ? slice_trim_start(payload) : (struct slice){0};
}

/* Removes +0xOFFSET from the end, and returns it; 0 if there is none. */
static uint64_t take_offset(struct slice *text)
{
    size_t start = text->length;
    while (start && is_hex_digit(text->start[start - 1]))
        start--;
    struct slice rest = slice_head(*text, start);
    uint64_t offset = 0;
    if (start < text->length && slice_take_suffix(&rest, "+0x")) {
        parse_hex(slice_from(*text, start), &offset);
        *text = rest;
    }
    return offset;
}

/* Both the symbol and the module may hold parentheses. */
static struct slice take_module(struct slice *text)
{
    size_t open = 0;
    for (size_t i = slice_ends(*text, ")") ? text->length : 0; i-- > 0;) {
        open += text->start[i] == ')';
        open -= text->start[i] == '(';
        if (open)
            continue;
        if (!i || !is_blank(text->start[i - 1]))
            break;
        struct slice module = {text->start + i + 1, text->length - i - 2};
        text->length = i;
        return module;
    }
    return (struct slice){0};
}

bool perf_read_frame(struct slice line, struct site *site, bool *inlined)
{
    *site = (struct site){0};
    line = slice_trim(line);
    if (!take_hex(&line, &site->address) || (line.length && !is_blank(line.start[0])))
        return false;
    struct slice module = take_module(&line), name = slice_trim(line);
    take_offset(&module);
    /* Old versions of perf print nonsense for some offsets. */
    uint64_t offset = take_offset(&name);
    if (offset <= MIN(site->address, INT32_MAX))
        site->symbol_offset = (uint32_t)offset;
    *inlined = slice_is(module, "inlined");
    if (!*inlined && !slice_is(module, "[unknown]") && !slice_is(module, "unknown"))
        site->module = module;
    if (!slice_is(name, "[unknown]"))
        site->name = name;
    return true;
}

bool perf_is_frame(struct slice line)
{
    uint64_t address;
    line = slice_trim(line);
    return take_hex(&line, &address) && (!line.length || is_blank(line.start[0]));
}

bool perf_names_module(struct slice line)
{
    line = slice_trim_end(line);
    struct slice module = take_module(&line);
    return slice_starts(module, "/") || slice_starts(module, "[") || slice_is(module, "inlined") ||
           slice_is(module, "unknown");
}

bool perf_stops_in_module(struct slice line)
{
    return !slice_ends(slice_trim_end(line), ")") &&
           (slice_contains(line, " (/") || slice_contains(line, " (["));
}

bool perf_read_source(struct slice line, struct site *site, bool *inlined)
{
    line = slice_trim(line);
    *inlined = slice_take_suffix(&line, " (inlined)");
    line = slice_head(line, slice_find(line, " (discriminator "));
    if (slice_ends(line, "]")) { /* MODULE[ADDRESS], for want of debug information */
        uint64_t address;
        size_t open = slice_find_last(line, "[");
        line.length--;
        return open != SLICE_NOT_FOUND && parse_hex(slice_from(line, open + 1), &address);
    }
    size_t colon = slice_find_last(line, ":");
    if (colon == SLICE_NOT_FOUND)
        return false;
    struct slice file = slice_head(line, colon), number = slice_from(line, colon + 1);
    if (!slice_is(number, "?") && !parse_integer(number, &site->line))
        return false;
    if (!slice_is(file, "??"))
        site->file = file;
    return true;
}
