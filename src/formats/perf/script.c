/* Groups the lines of `perf script` into samples. */
#include <inttypes.h>

#include "ncprof/base/date.h"
#include "ncprof/io/clean.h"
#include "perf.h"

#define HEAD_BYTES ((size_t)256 << 10)

/* The sample being read. */
struct sample_start {
    uint64_t line; /* 0 if there is none */
    uint32_t event;
    uint32_t label_set;
    int64_t period;
    int64_t time;
    bool own_frame;   /* the header's frame is pending; a stack below it would replace that */
    bool after_blank; /* a blank line has been met since its last line */
};

struct perf_reader {
    struct builder *builder;
    struct input *input;
    bool sparse; /* headers have neither time nor ids, or are left out */
    struct sample_start sample;
    struct perf_stack stack;
    struct perf_events events;
    struct interner tasks;
    index_vec label_sets; /* by task */
    int64_t first_time;
};

static void skip_line(struct perf_reader *reader, const char *reason)
{
    builder_skip_line(reader->builder, input_line_number(reader->input), reason);
}

static struct label id_label(struct builder *builder, const char *key, int64_t id)
{
    return (struct label){.key = builder_string(builder, slice_of(key)), .number = id};
}

static uint32_t make_labels(struct builder *builder, struct perf_task task)
{
    struct label labels[4];
    size_t count = 0;
    struct text thread = {0};
    text_add(&thread, task.command);
    if (task.has_tid)
        text_format(&thread, thread.length ? " (%" PRId64 ")" : "%" PRId64, task.tid);
    if (thread.length)
        labels[count++] = builder_text_label(builder, LABEL_THREAD, text_slice(&thread));
    if (task.command.length)
        labels[count++] = builder_text_label(builder, "command", task.command);
    if (task.has_pid)
        labels[count++] = id_label(builder, "pid", task.pid);
    if (task.has_tid)
        labels[count++] = id_label(builder, "tid", task.tid);
    text_free(&thread);
    return builder_labels(builder, labels, count);
}

static void end_sample(struct perf_reader *reader)
{
    struct sample_start *start = &reader->sample;
    if (start->line) {
        uint32_t sample = perf_stack_sample(&reader->stack, start->label_set);
        perf_events_count(&reader->events, start->event, sample, start->period, start->time);
    }
    start->line = 0;
}

/* The duration runs from the first time that is printed to the last. */
static int64_t take_time(struct perf_reader *reader, struct slice text)
{
    struct decimal seconds;
    int64_t time;
    if (!parse_decimal(text, &seconds) || !decimal_times(seconds, NANOSECONDS_PER_SECOND, &time))
        return PERF_NO_TIME;
    if (reader->first_time == PERF_NO_TIME)
        reader->first_time = time;
    reader->builder->recording->duration = MAX(time - reader->first_time, 0);
    return time;
}

static void start_sample(struct perf_reader *reader, const struct perf_header *header)
{
    end_sample(reader);
    if (slice_starts(header->event, "PERF_RECORD_") ||
        slice_starts(slice_trim_start(header->payload), "PERF_RECORD_")) {
        skip_line(reader, "of records other than samples");
        return;
    }
    uint32_t task = interner_add(&reader->tasks, header->task);
    if (task == reader->label_sets.count)
        VEC_PUSH(&reader->label_sets, make_labels(reader->builder, perf_read_task(header->task)));
    struct slice frame = perf_payload_frame(header->payload);
    reader->sample = (struct sample_start){
        .line = input_line_number(reader->input),
        .event = perf_events_find(&reader->events, header),
        .label_set = reader->label_sets.items[task],
        .period = header->period,
        .time = take_time(reader, header->time),
        .own_frame = frame.length && perf_stack_add(&reader->stack, frame),
    };
}

static bool add_stack_line(struct perf_reader *reader, struct slice line)
{
    struct sample_start *sample = &reader->sample;
    if (!sample->line || !perf_stack_add(&reader->stack, line))
        return false;
    sample->after_blank = false;
    if (sample->own_frame && line.start[0] == '\t') {
        index_vec *pending = &reader->stack.pending;
        pending->items[0] = VEC_LAST(pending);
        pending->count = 1;
        sample->own_frame = false;
    }
    return true;
}

static bool is_frame(struct slice line)
{
    return (is_blank(line.start[0]) || slice_ends(slice_trim_end(line), ")")) &&
           perf_is_frame(line);
}

/* Prose could pass for a sparse header, so one counts only with a frame on it or below it. */
static bool start_sparse_sample(struct perf_reader *reader, struct slice line)
{
    if (line.start[0] == '\t') {
        if (is_frame(line))
            start_sample(reader, &(struct perf_header){.period = -1});
        return add_stack_line(reader, line);
    }
    char *copy = slice_copy(line); /* looking ahead may move the line */
    struct perf_header header = perf_read_sparse_header((struct slice){copy, line.length});
    bool framed = perf_payload_frame(header.payload).length ||
                  slice_starts(input_peek(reader->input, 1), "\t");
    if (framed)
        start_sample(reader, &header);
    free(copy);
    return framed;
}

static void read_comment(struct builder *builder, struct slice line)
{
    static const char *const keys[][2] = {
        {"captured on", "recorded"}, {"hostname", "host"},     {"os release", "kernel"},
        {"perf version", "perf"},    {"arch", "architecture"}, {"cpudesc", "processor"},
        {"cmdline", "command"},
    };
    struct slice key;
    line = slice_from(line, 1);
    if (!slice_take_field(&line, ':', &key))
        return;
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (slice_is(slice_trim(key), keys[i][0]))
            builder_detail(builder, keys[i][1], slice_trim(line));
}

/* Frames that have lost their tab, and source lines. */
static bool continues_stack(const struct perf_reader *reader, struct slice line)
{
    if (is_frame(line))
        return !reader->sample.own_frame;
    return is_blank(line.start[0]) && !reader->sample.after_blank;
}

static void read_line(struct perf_reader *reader, struct slice line)
{
    struct slice trimmed = slice_trim(line);
    struct perf_header header;
    if (!trimmed.length) {
        reader->sample.after_blank = true;
        if (reader->sparse)
            end_sample(reader);
    } else if (slice_starts(trimmed, "# ") || slice_is(trimmed, "#")) {
        read_comment(reader->builder, trimmed);
    } else if (line.start[0] == '|') {
        skip_line(reader, "of source code");
    } else if (perf_read_header(line, &header)) {
        start_sample(reader, &header);
    } else if (continues_stack(reader, line) && add_stack_line(reader, line)) {
        return;
    } else if (!reader->sparse || !start_sparse_sample(reader, line)) {
        if (reader->sample.after_blank)
            end_sample(reader);
        if (!is_fence(trimmed))
            skip_line(reader, "outside any sample's header or stack");
    }
}

/* Where whole text is indented by a tab, headers start with one too. */
static bool is_tabbed_header(struct slice head)
{
    struct slice line;
    struct perf_header header;
    while (slice_take_line(&head, &line))
        if (perf_read_header(line, &header))
            return line.start[0] == '\t' && header.time.length;
    return false;
}

void perf_read_script(struct loader *loader, struct input *input)
{
    struct builder *builder = loader->builder;
    struct slice line, head = slice_head(input_peek(input, HEAD_BYTES), HEAD_BYTES);
    struct perf_reader reader = {.builder = builder,
                                 .input = input,
                                 .first_time = PERF_NO_TIME,
                                 .sparse = !perf_has_headers(head),
                                 .stack.builder = builder,
                                 .events.builder = builder};
    bool indented = is_tabbed_header(head);
    while (input_line(input, &line)) {
        if (indented)
            slice_take_prefix(&line, "\t");
        if (!slice_starts(line, "\t") || !add_stack_line(&reader, line))
            read_line(&reader, line);
    }
    end_sample(&reader);
    perf_events_finish(&reader.events);
    perf_stack_free(&reader.stack);
    interner_free(&reader.tasks);
    VEC_FREE(&reader.label_sets);
}

static bool load(struct loader *loader)
{
    struct slice head = slice_head(input_peek(loader->input, HEAD_BYTES), HEAD_BYTES);
    if (slice_contains(head, "# Samples: ") && !perf_has_headers(head))
        return error_set(loader->error,
                         "this is the output of `perf report`, which has no samples: "
                         "open perf.data itself, or the output of `perf script`");
    perf_read_script(loader, loader->input);
    if (!builder_sample_count(loader->builder))
        return error_set(loader->error, "this output of `perf script` has no samples");
    return !loader->error->failed;
}

const struct format perf_format = {
    .name = "perf",
    .title = "perf script text",
    .probe = perf_probe,
    .load = load,
    .modules_split_functions = true,
    .meaning = PERF_MEANING,
};
