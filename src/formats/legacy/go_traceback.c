/* Go's tracebacks: ?debug=2, runtime.Stack, and what a panic or SIGQUIT prints.
 *
 *     goroutine 7 [chan receive, 2 minutes]:
 *     main.(*server).wait(0xc000012345, {0x4b, 0x2})
 *         /src/main.go:31 +0x4d
 *     created by main.main in goroutine 1
 *         /src/main.go:12 +0x25
 */
#include "go_syntax.h"
#include "ncprof/base/limits.h"
#include "ncprof/base/number.h"
#include "ncprof/formats/format.h"
#include "ncprof/io/clean.h"

#define OUTSIDE "outside any goroutine's stack"
#define LONGEST_MARGIN 1024 /* each line is compared with it */

struct goroutine_header {
    struct slice margin; /* what a log has put before this line, and perhaps before each */
    struct slice state;  /* all that is between the brackets */
};

struct traceback_reader {
    struct builder *builder;
    struct input *input;
    enum state state;
    bool in_goroutine;
    struct text margin;
    label_vec labels;
    index_vec stack;
    struct text call;   /* the last line, until the next shows whether it names a function */
    uint64_t call_line; /* 0 if there is none */
};

static bool read_header(struct slice line, struct goroutine_header *header)
{
    int64_t id;
    line = slice_trim_end(line);
    if (!slice_take_suffix(&line, "]:"))
        return false;
    struct slice whole = line;
    do { /* a log's own words may speak of a goroutine too */
        line = slice_from(line, slice_find(line, "goroutine "));
        header->margin = slice_head(whole, whole.length - line.length);
        if (!slice_take_prefix(&line, "goroutine "))
            return false;
    } while (!take_integer(&line, &id));
    header->margin = slice_head(slice_trim(header->margin), LONGEST_MARGIN);
    header->state = slice_from(line, slice_find(line, " ["));
    return slice_take_prefix(&header->state, " [");
}

/* FILE:LINE +OFFSET fp=... sp=... pc=..., or for foreign code the pc alone. */
static bool read_position(struct slice line, struct site *site)
{
    if (slice_starts(line, "pc=0x"))
        return true;
    size_t end = MIN(slice_find(line, " +0x"), slice_find(line, " fp=0x"));
    end = MIN(end, slice_find(line, " pc=0x"));
    return read_file_and_line(slice_head(line, end), site) && !slice_ends(site->file, " ") &&
           (end != SLICE_NOT_FOUND || slice_contains(site->file, ".") ||
            slice_ends(site->file, ">") || slice_ends(site->file, "?"));
}

static bool take_digits(struct slice *text)
{
    size_t length = 0;
    while (length < text->length && is_digit(text->start[length]))
        length++;
    *text = slice_from(*text, length);
    return length > 0;
}

/* A logger marks every line or only the header, and its time stamps need not be of one width. So a
 * line has the margin if it starts with the same text, numbers aside. */
static struct slice without_margin(struct slice line, struct slice margin)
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

static bool has_position_soon(struct slice text, struct slice margin)
{
    struct slice line;
    struct site site;
    for (int lines = 0; lines < 4 && slice_take_line(&text, &line); lines++)
        if (read_position(without_margin(line, margin), &site))
            return true;
    return false;
}

static enum match probe(struct slice head)
{
    struct slice line;
    struct goroutine_header header;
    if (!slice_contains(head, "goroutine ") || memchr(head.start, '\0', MIN(head.length, 256)))
        return MATCH_NO;
    while (slice_take_line(&head, &line))
        if (read_header(line, &header) && has_position_soon(head, header.margin))
            return MATCH_SURE;
    return MATCH_NO;
}

static void add_label(struct traceback_reader *reader, const char *key, struct slice text)
{
    if (text.length)
        VEC_PUSH(&reader->labels, builder_text_label(reader->builder, key, text));
}

/* Any word that is not here is a reason to wait. */
static enum state state_named(struct slice name)
{
    static const char *const idle[] = {
        "select",
        "sleep",
        "GC ",
        "finalizer wait",
        "cleanup wait",
        "force gc",
        "sync.Cond.Wait",
        "timer goroutine",
        "idle",
        "trace reader",
        "GOMAXPROCS updater",
    };
    if (slice_starts(name, "running") || slice_starts(name, "runnable") ||
        slice_starts(name, "preempted") || slice_starts(name, "copystack"))
        return STATE_RUNNING;
    if (slice_starts(name, "syscall") || !name.length)
        return STATE_UNKNOWN;
    for (size_t i = 0; i < COUNT_OF(idle); i++)
        if (slice_starts(name, idle[i]) && !slice_starts(name, "GC assist"))
            return STATE_IDLE;
    return STATE_BLOCKED;
}

/* STATE, N minutes, locked to thread labels:{...} */
static void read_state(struct traceback_reader *reader, struct slice text)
{
    size_t own = slice_find(text, " labels:{");
    struct slice fields = slice_head(text, own), field = {0};
    int64_t minutes;
    slice_take_field(&fields, ',', &field);
    add_label(reader, LABEL_STATE, slice_trim(field));
    reader->state = state_named(slice_trim(field));
    while (slice_take_field(&fields, ',', &field)) {
        field = slice_trim(field);
        if (slice_is(field, "locked to thread"))
            add_label(reader, "locked", SLICE("true"));
        else if (slice_take_suffix(&field, " minutes") && parse_integer(field, &minutes))
            VEC_PUSH(&reader->labels,
                     (struct label){.key = builder_string(reader->builder, SLICE("minutes")),
                                    .number = minutes});
    }
    go_read_labels(reader->builder, slice_from(text, own), &reader->labels);
}

static void add_frame(struct traceback_reader *reader, const struct site *site)
{
    if (builder_within(reader->builder, reader->stack.count + 1, LIMIT_DEPTH,
                       "frames in one stack"))
        VEC_PUSH(&reader->stack, builder_site(reader->builder, site));
}

/* Arguments hold no parentheses, though a method's name does. */
static bool take_arguments(struct slice *call)
{
    size_t open = slice_find_last(*call, "(");
    if (!slice_ends(*call, ")") || !open || open == SLICE_NOT_FOUND)
        return false;
    call->length = open;
    return true;
}

static void add_call(struct traceback_reader *reader, struct site *site)
{
    site->name = text_slice(&reader->call);
    reader->call_line = 0;
    if (slice_take_prefix(&site->name, "created by ")) {
        add_label(reader, "created_by",
                  slice_head(site->name, slice_find(site->name, " in goroutine ")));
        return;
    }
    take_arguments(&site->name);
    add_frame(reader, site);
}

/* Settles a line that no position followed. A paste may stop after a call. */
static void settle_call(struct traceback_reader *reader)
{
    struct slice call = text_slice(&reader->call);
    if (!reader->call_line)
        return;
    if (slice_starts(call, "created by ") ||
        (take_arguments(&call) && slice_contains(call, ".") && !slice_contains(call, " ")))
        add_call(reader, &(struct site){0});
    else
        builder_skip_line(reader->builder, reader->call_line, OUTSIDE);
    reader->call_line = 0;
}

static void end_goroutine(struct traceback_reader *reader)
{
    struct builder *builder = reader->builder;
    if (!reader->in_goroutine)
        return;
    settle_call(reader);
    uint32_t labels = builder_labels(builder, reader->labels.items, reader->labels.count);
    stack_id stack = builder_stack(builder, reader->stack.items, reader->stack.count);
    uint32_t sample =
        builder_sample(builder, (struct sample){stack, labels, .state = reader->state});
    builder_add_value(builder, sample, 0, 1);
    reader->stack.count = reader->labels.count = 0;
    reader->in_goroutine = false;
}

static void read_stack_line(struct traceback_reader *reader, struct slice line)
{
    struct site site = {0};
    if (reader->call_line && read_position(line, &site)) {
        bool last = slice_starts(text_slice(&reader->call), "created by ");
        add_call(reader, &site);
        if (last)
            end_goroutine(reader);
        return;
    }
    settle_call(reader);
    if (slice_starts(line, "...") && slice_ends(line, " elided...")) {
        add_frame(reader, &(struct site){.name = SLICE("[frames elided]")});
    } else if (!slice_ends(line, "stack unavailable")) {
        text_clear(&reader->call);
        text_add(&reader->call, line);
        reader->call_line = input_line_number(reader->input);
    }
}

static bool is_cause(struct slice line)
{
    return slice_starts(line, "panic: ") || slice_starts(line, "fatal error: ") ||
           (slice_starts(line, "SIG") && slice_contains(line, ": "));
}

static void read_line(struct traceback_reader *reader, struct slice line)
{
    struct goroutine_header header;
    if (read_header(line, &header)) {
        end_goroutine(reader);
        reader->in_goroutine = true;
        text_clear(&reader->margin);
        text_add(&reader->margin, header.margin);
        read_state(reader, header.state);
        return;
    }
    line = without_margin(line, text_slice(&reader->margin));
    if (slice_is(line, "runtime stack:") || slice_starts(line, "[originating from") ||
        is_fence(line))
        end_goroutine(reader);
    if (!line.length || is_fence(line))
        return;
    if (reader->in_goroutine)
        read_stack_line(reader, line);
    else if (is_cause(line) && !builder_find_detail(reader->builder, "cause").length)
        builder_detail(reader->builder, "cause", line);
    else
        builder_skip_line(reader->builder, input_line_number(reader->input), OUTSIDE);
}

static bool load(struct loader *loader)
{
    struct traceback_reader reader = {.builder = loader->builder, .input = loader->input};
    uint32_t metric = builder_metric(loader->builder, SLICE("goroutine"), SLICE("count"));
    builder_metric_at(loader->builder, metric)->kind = METRIC_LEVEL;
    for (struct slice line; input_line(loader->input, &line);)
        read_line(&reader, line);
    end_goroutine(&reader);
    VEC_FREE(&reader.labels);
    VEC_FREE(&reader.stack);
    text_free(&reader.call);
    text_free(&reader.margin);
    if (!builder_sample_count(loader->builder))
        return error_set(loader->error, "no line has the form `goroutine N [STATE]:`");
    return !loader->error->failed;
}

const struct format go_traceback_format = {
    .name = "go-traceback",
    .title = "Go goroutine dump",
    .probe = probe,
    .load = load,
    .meaning = "The stack of each goroutine at one moment, with its state as a label. It says "
               "nothing of time: most goroutines are usually waiting.",
};
