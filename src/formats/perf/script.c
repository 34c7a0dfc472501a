/* Groups the lines of `perf script` into samples. */
#include "ncprof/base/date.h"
#include "ncprof/io/clean.h"
#include "perf.h"

#define HEAD_BYTES ((size_t)256 << 10)

/* No library is mapped as low as this. */
#define LOWEST_LIBRARY_ADDRESS (1 << 28)

/* The sample being read. */
struct sample_start {
    uint64_t line; /* 0 if there is none */
    uint32_t event;
    uint32_t label_set;
    int64_t period;
    int64_t time;
    bool has_event;
    bool has_stack;   /* below its header */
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
    bool has_empty_stacks;
    enum perf_ending ending; /* of the text, once it has ended */
};

static void skip_line(struct perf_reader *reader, const char *reason)
{
    builder_skip_line(reader->builder, input_line_number(reader->input), reason);
}

static void drop_half_sample(struct perf_reader *reader)
{
    builder_cut_short(reader->builder, "a sample stops in the middle of a frame");
    reader->stack.pending.count = 0;
    reader->sample.line = 0;
}

static void end_sample(struct perf_reader *reader)
{
    struct sample_start *start = &reader->sample;
    if (perf_stack_stops_short(&reader->stack,
                               start->after_blank ? PERF_MORE_TEXT : reader->ending))
        drop_half_sample(reader);
    if (start->line) {
        reader->has_empty_stacks |= !reader->stack.pending.count;
        uint32_t sample = perf_stack_sample(&reader->stack, start->label_set);
        perf_events_count(&reader->events, start->event, sample, start->period, start->time);
    }
    start->line = 0;
}

static int64_t parse_time(struct slice text)
{
    struct decimal seconds;
    int64_t time;
    bool valid = parse_decimal(text, &seconds) &&
                 decimal_times(seconds, NANOSECONDS_PER_SECOND, &time) && time >= 0;
    return valid ? time : PERF_NO_TIME;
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
        VEC_PUSH(&reader->label_sets,
                 perf_task_labels(reader->builder, perf_read_task(header->task)));
    struct slice frame = perf_payload_frame(header->payload);
    reader->sample = (struct sample_start){
        .line = input_line_number(reader->input),
        .event = perf_events_find(&reader->events, header->event, header->period),
        .label_set = reader->label_sets.items[task],
        .period = header->period,
        .time = parse_time(header->time),
        .has_event = header->event.length > 0,
        .own_frame = frame.length && perf_stack_add(&reader->stack, frame),
    };
}

static bool add_stack_line(struct perf_reader *reader, struct slice line)
{
    struct sample_start *sample = &reader->sample;
    if (!sample->line || !perf_stack_add(&reader->stack, line))
        return false;
    sample->after_blank = false;
    sample->has_stack |= !sample->own_frame;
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
            start_sample(reader, &(struct perf_header){.period = PERF_NO_PERIOD});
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

/* DATE TIME = SECONDS (TOD) = SECONDS (CLOCK) */
static void read_reference_time(struct perf_events *events, struct slice text)
{
    int64_t times[2] = {PERF_NO_TIME, PERF_NO_TIME};
    struct slice word;
    for (size_t i = 0; i < COUNT_OF(times); i++)
        if (slice_take_field(&text, '=', &word) && slice_take_word(&text, &word))
            times[i] = parse_time(word);
    if (times[0] != PERF_NO_TIME && times[1] != PERF_NO_TIME)
        events->clock_offset = times[0] - times[1];
}

static void read_comment(struct perf_reader *reader, struct slice line)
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
            builder_detail(reader->builder, keys[i][1], slice_trim(line));
    if (slice_is(slice_trim(key), "reference time"))
        read_reference_time(&reader->events, line);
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
        read_comment(reader, trimmed);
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

/* Whether a line is the start of a header. If it is too short to tell, its command must be known.
 */
static bool starts_as_header(const struct perf_reader *reader, struct slice line)
{
    line = slice_trim(line);
    if (perf_stops_in_time(line))
        return true;
    for (size_t i = 0; line.length && i < reader->tasks.keys.count; i++) {
        struct slice command = perf_read_task(reader->tasks.keys.items[i]).command;
        struct slice rest = slice_trim_start(slice_from(line, command.length));
        if (command.length &&
            slice_equal(slice_head(line, command.length), slice_head(command, line.length)) &&
            (!rest.length || is_digit(rest.start[0])))
            return true;
    }
    return false;
}

/* Whether the last line is a header that lacks what the sample before it has. */
static bool is_half_sample(const struct perf_reader *reader, struct slice line,
                           enum perf_ending ending)
{
    const struct sample_start *before = &reader->sample;
    struct perf_header header;
    if (!perf_read_header(line, &header))
        return ending == PERF_NOTHING && (before->after_blank || before->own_frame) &&
               !(reader->sparse && perf_payload_frame(line).length) &&
               starts_as_header(reader, line);
    if (perf_payload_frame(header.payload).length || slice_contains(line, "PERF_RECORD_"))
        return false;
    return (before->has_stack && !reader->has_empty_stacks) ||
           (before->has_event && !header.event.length) ||
           (before->own_frame && ending == PERF_NOTHING);
}

static enum perf_ending ending_of(const struct input *input)
{
    return input_lacks_newline(input) ? PERF_NOTHING : PERF_NEWLINE;
}

static void read_any_line(struct perf_reader *reader, struct slice line)
{
    if (!slice_starts(line, "\t") || !add_stack_line(reader, line))
        read_line(reader, line);
}

static void read_last_line(struct perf_reader *reader, struct slice line, enum perf_ending ending)
{
    const struct sample_start *sample = &reader->sample;
    bool in_stack = sample->line && !sample->own_frame && !sample->after_blank;
    if (is_half_sample(reader, line, ending)) {
        builder_cut_short(reader->builder, "the last sample stops in or after its first line");
    } else if (in_stack && ending == PERF_NOTHING && line.length && is_blank(line.start[0]) &&
               !is_fence(slice_trim(line))) {
        if (!add_stack_line(reader, line) && (slice_trim(line).length || line.start[0] == '\t'))
            drop_half_sample(reader);
    } else {
        read_any_line(reader, line);
    }
}

/* Looking for more text may move the line. */
static void read_line_at_end_of_buffer(struct perf_reader *reader, struct slice line)
{
    struct text copy = {0};
    text_add(&copy, line);
    if (input_peek(reader->input, 1).length)
        read_any_line(reader, text_slice(&copy));
    else
        read_last_line(reader, text_slice(&copy), ending_of(reader->input));
    text_free(&copy);
}

void perf_read_script(struct builder *builder, struct input *input, struct perf_placer placer,
                      int64_t clock_offset)
{
    struct slice line, head = slice_head(input_peek(input, HEAD_BYTES), HEAD_BYTES);
    struct perf_reader reader = {.builder = builder,
                                 .input = input,
                                 .sparse = !perf_has_headers(head),
                                 .stack = {.builder = builder, .placer = placer},
                                 .events = {.builder = builder, .clock_offset = clock_offset}};
    bool indented = is_tabbed_header(head);
    while (input_line(input, &line)) {
        if (indented)
            slice_take_prefix(&line, "\t");
        if (input_peek(input, 0).length)
            read_any_line(&reader, line);
        else
            read_line_at_end_of_buffer(&reader, line);
    }
    reader.ending = ending_of(input);
    end_sample(&reader);
    perf_events_finish(&reader.events);
    perf_stack_finish(&reader.stack);
    interner_free(&reader.tasks);
    VEC_FREE(&reader.label_sets);
}

/* The text does not say where modules are mapped. */
static uint32_t place_by_path(void *context, struct site *site, enum perf_role role)
{
    struct loader *loader = context;
    if (role != PERF_SAMPLED && site->address < LOWEST_LIBRARY_ADDRESS &&
        slice_contains(site->module, ".so"))
        loader->symbols.addresses = ADDRESS_FILE_OFFSET;
    struct module module = {.path = builder_string(loader->builder, site->module)};
    return builder_module(loader->builder, module);
}

static bool load(struct loader *loader)
{
    struct slice head = slice_head(input_peek(loader->input, HEAD_BYTES), HEAD_BYTES);
    if (slice_contains(head, "# Samples: ") && !perf_has_headers(head))
        return error_set(loader->error,
                         "this is the output of `perf report`, which has no samples: "
                         "open perf.data itself, or the output of `perf script`");
    loader->symbols.return_addresses = true;
    perf_read_script(loader->builder, loader->input, (struct perf_placer){place_by_path, loader},
                     0);
    if (!builder_sample_count(loader->builder))
        return perf_refuse_empty(loader->builder, "this output of `perf script`");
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
