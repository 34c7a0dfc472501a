/* Go's tracebacks: ?debug=2, runtime.Stack, and what a panic or SIGQUIT prints.
 *
 *     goroutine 7 [chan receive, 2 minutes]:
 *     main.(*server).wait(0xc000012345, {0x4b, 0x2})
 *         /src/main.go:31 +0x4d
 *     created by main.main in goroutine 1
 *         /src/main.go:12 +0x25
 */
#include "go_syntax.h"
#include "logs.h"
#include "ncprof/base/limits.h"
#include "ncprof/base/number.h"
#include "ncprof/formats/format.h"
#include "ncprof/io/clean.h"

#define OUTSIDE "outside any goroutine's stack"

struct traceback_reader {
    struct builder *builder;
    uint64_t line;
    bool after_blank; /* since the last header or frame */
    bool any_creator; /* so every whole goroutine but the first ends with its own */
    struct text margin;

    bool in_goroutine;
    int64_t id;
    enum state state;
    bool at_root; /* its last frame is one that nothing calls */
    label_vec labels;
    index_vec stack;
    struct interner frames;
    index_vec locations; /* by frame */
    struct text key;
    struct text call;   /* the last line, until the next shows whether it names a function */
    uint64_t call_line; /* 0 if there is none */
};

static bool has_position_soon(struct slice text, struct slice margin)
{
    struct slice line;
    struct site site;
    for (int lines = 0; lines < 4 && slice_take_line(&text, &line); lines++)
        if (go_read_position(log_without_margin(line, margin), &site))
            return true;
    return false;
}

static bool has_goroutine(struct slice text)
{
    struct goroutine_header header;
    for (struct slice line; slice_take_line(&text, &line);)
        if (go_read_header(line, &header) && has_position_soon(text, header.margin))
            return true;
    return false;
}

static enum match probe(struct slice head)
{
    if (!slice_contains(head, "goroutine ") || has_nul(head))
        return MATCH_NO;
    bool found = has_goroutine(head);
    struct text dump = {0};
    for (struct slice line; !found && slice_take_line(&head, &line);)
        found = log_unescape(line, "goroutine ", &dump) && has_goroutine(text_slice(&dump));
    text_free(&dump);
    return found ? MATCH_SURE : MATCH_NO;
}

static void add_label(struct traceback_reader *reader, const char *key, struct slice text)
{
    if (text.length)
        VEC_PUSH(&reader->labels, builder_text_label(reader->builder, key, text));
}

/* STATE, N minutes, locked to thread. A system call that has lasted a minute is a wait. */
static void read_state(struct traceback_reader *reader, struct slice fields)
{
    struct slice field = {0};
    struct label minutes = {0};
    slice_take_field(&fields, ',', &field);
    add_label(reader, LABEL_STATE, slice_trim(field));
    reader->state = go_state_named(slice_trim(field));
    while (slice_take_field(&fields, ',', &field)) {
        field = slice_trim(field);
        if (slice_is(field, "locked to thread")) {
            add_label(reader, "locked", SLICE("true"));
        } else if (slice_take_suffix(&field, " minutes") && parse_integer(field, &minutes.number)) {
            minutes.key = builder_string(reader->builder, SLICE("minutes"));
            VEC_PUSH(&reader->labels, minutes);
            if (reader->state == STATE_UNKNOWN)
                reader->state = STATE_BLOCKED;
        }
    }
}

static uint32_t locate(struct traceback_reader *reader, const struct site *site)
{
    struct text *key = &reader->key;
    text_clear(key);
    text_add(key, BYTES_OF(site->line));
    text_add(key, site->name);
    text_add_char(key, '\n');
    text_add(key, site->file);
    uint32_t frame = interner_add(&reader->frames, text_slice(key));
    if (frame == reader->locations.count)
        VEC_PUSH(&reader->locations, builder_site(reader->builder, site));
    return reader->locations.items[frame];
}

static void add_frame(struct traceback_reader *reader, const struct site *site)
{
    if (builder_within(reader->builder, reader->stack.count + 1, LIMIT_DEPTH,
                       "frames in one stack"))
        VEC_PUSH(&reader->stack, locate(reader, site));
}

static void add_call(struct traceback_reader *reader, struct site *site)
{
    site->name = text_slice(&reader->call);
    reader->call_line = 0;
    reader->after_blank = false;
    if (slice_take_prefix(&site->name, "created by ")) {
        add_label(reader, "created_by",
                  slice_head(site->name, slice_find(site->name, " in goroutine ")));
        reader->any_creator = reader->at_root = true;
        return;
    }
    go_take_arguments(&site->name);
    reader->at_root = slice_is(site->name, "main.main") || slice_is(site->name, "runtime.main") ||
                      slice_is(site->name, "runtime.goexit");
    if (slice_is(site->name, "os/signal.signal_recv") ||
        (slice_is(site->name, "internal/poll.(*FD).Accept") && reader->state == STATE_BLOCKED))
        reader->state = STATE_IDLE;
    add_frame(reader, site);
}

/* Settles a line that no position followed. A paste may stop after a call. */
static void settle_call(struct traceback_reader *reader)
{
    if (!reader->call_line)
        return;
    if (go_is_call(text_slice(&reader->call)))
        add_call(reader, &(struct site){0});
    else
        builder_skip_line(reader->builder, reader->call_line, OUTSIDE);
    reader->call_line = 0;
}

static void add_goroutine(struct traceback_reader *reader)
{
    struct builder *builder = reader->builder;
    uint32_t labels = builder_labels(builder, reader->labels.items, reader->labels.count);
    stack_id stack = builder_stack(builder, reader->stack.items, reader->stack.count);
    uint32_t sample =
        builder_sample(builder, (struct sample){stack, labels, .state = reader->state});
    builder_add_value(builder, sample, 0, 1);
}

static void forget_goroutine(struct traceback_reader *reader)
{
    reader->stack.count = reader->labels.count = reader->call_line = 0;
    reader->in_goroutine = reader->at_root = false;
}

/* What a signal prints as goroutine 0 is the stack of a thread's scheduler. */
static void end_goroutine(struct traceback_reader *reader)
{
    settle_call(reader);
    if (reader->in_goroutine && reader->id)
        add_goroutine(reader);
    forget_goroutine(reader);
}

static void read_stack_line(struct traceback_reader *reader, struct slice line)
{
    struct site site = {0};
    if (reader->call_line && go_read_position(line, &site)) {
        bool last = slice_starts(text_slice(&reader->call), "created by ");
        add_call(reader, &site);
        if (last)
            end_goroutine(reader);
        return;
    }
    settle_call(reader);
    if (slice_starts(line, "...") && slice_ends(line, " elided...")) {
        add_frame(reader, &(struct site){.name = SLICE("[frames elided]")});
    } else if (slice_ends(line, "stack unavailable")) {
        reader->at_root = true;
    } else {
        text_clear(&reader->call);
        text_add(&reader->call, line);
        reader->call_line = reader->line;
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
    if (go_read_header(line, &header)) {
        end_goroutine(reader);
        reader->in_goroutine = true;
        reader->after_blank = false;
        reader->id = header.id;
        text_clear(&reader->margin);
        text_add(&reader->margin, header.margin);
        read_state(reader, header.state);
        go_read_labels(reader->builder, header.labels, &reader->labels);
        return;
    }
    line = log_without_margin(line, text_slice(&reader->margin));
    if (slice_is(line, "runtime stack:") || slice_starts(line, "[originating from") ||
        is_fence(line))
        end_goroutine(reader);
    reader->after_blank |= !line.length;
    if (!line.length || is_fence(line))
        return;
    if (reader->in_goroutine)
        read_stack_line(reader, line);
    else if (is_cause(line) && !builder_find_detail(reader->builder, "cause").length)
        builder_detail(reader->builder, "cause", line);
    else
        builder_skip_line(reader->builder, reader->line, OUTSIDE);
}

/* Whether a last line that lacks its newline is part of a call, a position or a header. */
static bool is_half_line(const struct traceback_reader *reader, struct slice line)
{
    struct site site;
    struct goroutine_header header;
    line = log_without_margin(line, text_slice(&reader->margin));
    if (!line.length || go_read_header(line, &header))
        return false;
    if (slice_equal(line, slice_head(SLICE("goroutine "), line.length)) ||
        (slice_starts(line, "goroutine ") &&
         is_digit(line.start[MIN(strlen("goroutine "), line.length - 1)])))
        return true;
    if (!reader->in_goroutine || reader->after_blank)
        return false;
    if (reader->call_line)
        return !go_read_position(line, &site) && go_is_call(text_slice(&reader->call));
    return !reader->at_root && (slice_starts(line, "created") ||
                                !slice_contains(slice_head(line, slice_find(line, "(")), " "));
}

/* A goroutine that lacks its outer frames would seem to start elsewhere, and so is dropped, unless
 * it is the only one. */
static void end_dump(struct traceback_reader *reader, bool half_line)
{
    struct slice call = text_slice(&reader->call);
    bool has_creator = reader->call_line && slice_starts(call, "created by ");
    bool in_call = reader->call_line && go_is_call(call);
    bool lacks_root = reader->in_goroutine && !reader->after_blank && !has_creator &&
                      !reader->at_root &&
                      (half_line || in_call || (reader->any_creator && reader->id > 1));
    if (half_line || in_call || lacks_root)
        builder_cut_short(reader->builder, "its last goroutine stops short");
    if (lacks_root && builder_sample_count(reader->builder))
        forget_goroutine(reader);
    end_goroutine(reader);
}

static void read_escaped_dump(struct traceback_reader *reader, struct slice dump)
{
    bool ends_in_newline = slice_ends(dump, "\n"), half = false;
    end_goroutine(reader);
    for (struct slice line; slice_take_line(&dump, &line);) {
        half = !dump.length && !ends_in_newline && is_half_line(reader, line);
        if (!half)
            read_line(reader, line);
    }
    end_dump(reader, half);
}

static void read_lines(struct traceback_reader *reader, struct input *input)
{
    struct text dump = {0};
    bool half = false;
    for (struct slice line; input_line(input, &line);) {
        reader->line = input_line_number(input);
        if (input_lacks_newline(input) && !slice_trim(line).length)
            break; /* indentation alone is no blank line */
        half = input_lacks_newline(input) && is_half_line(reader, line);
        bool in_stack = reader->in_goroutine && !reader->after_blank && !reader->at_root;
        if (!in_stack && log_unescape(line, "goroutine ", &dump) &&
            has_goroutine(text_slice(&dump))) {
            read_escaped_dump(reader, text_slice(&dump));
            half = false;
        } else if (!half) {
            read_line(reader, line);
        }
    }
    end_dump(reader, half);
    text_free(&dump);
}

static bool load(struct loader *loader)
{
    struct traceback_reader reader = {.builder = loader->builder};
    uint32_t metric = builder_metric(loader->builder, SLICE("goroutine"), SLICE("count"));
    builder_metric_at(loader->builder, metric)->kind = METRIC_LEVEL;
    read_lines(&reader, loader->input);
    VEC_FREE(&reader.labels);
    VEC_FREE(&reader.stack);
    interner_free(&reader.frames);
    VEC_FREE(&reader.locations);
    text_free(&reader.key);
    text_free(&reader.call);
    text_free(&reader.margin);
    if (!builder_sample_count(loader->builder))
        return error_set(loader->error,
                         "no line has the form `goroutine N [STATE]:`, with N from 1");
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
