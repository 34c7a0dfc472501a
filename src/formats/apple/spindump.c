/* Reports of spindump: its own, those of hangs, and those on excessive use of a resource. */
#include "call_graph.h"
#include "header.h"
#include "ncprof/base/number.h"
#include "ncprof/io/clean.h"

#define POWERSTATS "Powerstats for:"

struct spindump_reader {
    struct builder *builder;
    struct call_graph tree;
    bool has_trees;
    bool in_header;
    bool awaits_images; /* the report has a header, so each process's trees are followed by them */
    size_t reports;
    int64_t duration; /* of this report */
    bool in_heaviest_stack;
    bool in_powerstats; /* a tree with no thread line comes after this process's fields */
    int64_t steps;      /* the most samples that a thread can have */
    struct text process;
    struct label labels[4]; /* of the process, then the thread, its queue and its state */
    size_t label_count;
    bool has_states;
    bool is_idle_processor;
    uint32_t waiting_set; /* the labels of most of the thread's rows */
};

/* Takes `Thread 0x1f`, which the oldest reports write without the 0x. A queue that moved between
 * threads has a list. */
static bool take_thread(struct slice *text, struct slice *id)
{
    struct slice rest = *text;
    bool is_number = false;
    if (!slice_take_prefix(&rest, "Thread ") || !take_thread_id(&rest, &is_number) ||
        (rest.length && !is_blank(rest.start[0])))
        return false;
    *id = slice_head(*text, text->length - rest.length);
    *text = rest;
    return true;
}

/* What follows `opening`, up to the next quotation mark. */
static struct slice quoted(struct slice text, const char *opening)
{
    text = slice_from(text, slice_find(text, opening));
    slice_take_prefix(&text, opening);
    return slice_head(text, slice_find(text, "\""));
}

/* `1000 samples (1-1000)`, `1 sample (7)`. */
static bool find_sample_count(struct slice text, int64_t *count)
{
    size_t at = slice_find_last(text, " sample");
    struct slice before = slice_head(text, at);
    struct slice word;
    return at != SLICE_NOT_FOUND && slice_take_last_word(&before, &word) &&
           parse_integer(word, count) && *count >= 0;
}

/* Prose can start with `Thread 1` too. */
static bool is_thread_line(const struct apple_line *line)
{
    struct slice text = line->text;
    struct slice id;
    int64_t count = 0;
    return !line->is_row && take_thread(&text, &id) &&
           (slice_contains(text, " priority ") || slice_contains(text, " Thread name ") ||
            slice_contains(text, " DispatchQueue ") ||
            (slice_starts(id, "Thread 0x") && find_sample_count(text, &count)));
}

static void add_label(struct spindump_reader *reader, const char *key, struct slice value)
{
    if (value.length)
        reader->labels[reader->label_count++] = builder_text_label(reader->builder, key, value);
}

static uint32_t labels_with_state(struct spindump_reader *reader, const char *state)
{
    struct builder *builder = reader->builder;
    reader->labels[reader->label_count] = builder_text_label(builder, LABEL_STATE, slice_of(state));
    return builder_labels(builder, reader->labels, reader->label_count + 1);
}

static void open_tree(struct spindump_reader *reader, struct call_graph_root root)
{
    root.label_set = builder_labels(reader->builder, reader->labels, reader->label_count);
    call_graph_open(&reader->tree, root);
    reader->has_trees = true;
    reader->awaits_images = reader->reports > 0;
    reader->in_header = reader->in_heaviest_stack = reader->in_powerstats = false;
}

static void start_labels(struct spindump_reader *reader)
{
    reader->label_count = 0;
    add_label(reader, LABEL_PROCESS, text_slice(&reader->process));
}

/* `name [pid]`. */
static struct slice process_name(const struct spindump_reader *reader)
{
    struct slice process = text_slice(&reader->process);
    return slice_head(process, slice_find(process, " ["));
}

/* Whether the report is about this process. */
static bool in_target(const struct spindump_reader *reader)
{
    struct slice pid = slice_from(text_slice(&reader->process), process_name(reader).length);
    slice_take_prefix(&pid, " [");
    return !reader->process.length || slice_equal(slice_head(pid, slice_find(pid, "]")),
                                                  builder_find_detail(reader->builder, "pid"));
}

static bool in_kernel(const struct spindump_reader *reader)
{
    return slice_is(process_name(reader), "kernel_task");
}

/* The threads of all processes share the tree's first level, so each but the target's says whose it
 * is. */
static string_id name_thread(const struct spindump_reader *reader, struct slice id,
                             struct slice name)
{
    string_id label = thread_label(reader->builder, name, id);
    if (in_target(reader))
        return label;
    return builder_format(reader->builder, "%.*s: %s", SLICE_ARGS(process_name(reader)),
                          builder_text(reader->builder, label).start);
}

/* The main thread is the target's, if the report names one. */
static void offer_main_thread(struct spindump_reader *reader, string_id label)
{
    struct recording *recording = reader->builder->recording;
    if (!recording->main_thread &&
        (in_target(reader) || !builder_find_detail(reader->builder, "pid").length))
        recording->main_thread = label;
}

static void read_thread(struct spindump_reader *reader, struct slice id, struct slice fields)
{
    struct builder *builder = reader->builder;
    struct slice queue = quoted(fields, "DispatchQueue \"");
    if (slice_contains(fields, "DispatchQueue 1 ") || slice_ends(fields, "DispatchQueue 1"))
        queue = SLICE("com.apple.main-thread");
    struct slice name = quoted(fields, "Thread name \"");
    string_id label = name_thread(reader, id, name.length ? name : queue);
    start_labels(reader);
    add_label(reader, LABEL_THREAD, builder_text(builder, label));
    add_label(reader, "queue", queue);
    if (slice_is(queue, "com.apple.main-thread"))
        offer_main_thread(reader, label);
    reader->is_idle_processor =
        in_kernel(reader) && (slice_starts(name, "idle #") || slice_starts(name, "idle_thread"));
    builder->recording->thread_key = builder_string(builder, SLICE(LABEL_THREAD));
    builder_metric_at(builder, 0)->subject = SUBJECT_WALL;

    struct call_graph_root root = {0};
    reader->has_states = find_sample_count(fields, &root.count);
    if (reader->has_states)
        reader->waiting_set = labels_with_state(reader, "waiting");
    else
        root = (struct call_graph_root){.count = reader->steps, .count_is_bound = true};
    open_tree(reader, root);
}

/* Reports that count a thread's samples also mark each leaf that was not waiting, as `(running)` or
 * `(suspended, runnable)`, and say what a blocked one waits for. An idle processor is "running". */
static struct row_meaning read_state(struct spindump_reader *reader, struct slice remarks)
{
    if (reader->is_idle_processor)
        return (struct row_meaning){.label_set = labels_with_state(reader, "idle"),
                                    .state = STATE_IDLE};
    if (!reader->has_states)
        return (struct row_meaning){.label_set = reader->tree.root.label_set};
    struct row_meaning meaning = {.label_set = reader->waiting_set};
    if (!slice_take_prefix(&remarks, "("))
        return meaning;
    for (struct slice remark; slice_take_field(&remarks, ',', &remark);) {
        remark = slice_trim_start(remark);
        if (slice_starts(remark, "running"))
            return (struct row_meaning){.label_set = labels_with_state(reader, "running")};
        if (slice_starts(remark, "runnable") || slice_starts(remark, "preempted"))
            return (struct row_meaning){.label_set = labels_with_state(reader, "runnable")};
        if (slice_starts(remark, "blocked by"))
            meaning.state = STATE_BLOCKED;
    }
    return meaning;
}

static void read_frame(struct spindump_reader *reader, const struct apple_line *line)
{
    const struct apple_frame *frame = &line->frame;
    if (slice_is(frame->site.name, "idle_thread") || slice_is(frame->site.name, "processor_idle"))
        reader->is_idle_processor |= in_kernel(reader);
    struct row_meaning meaning = read_state(reader, frame->remarks);
    if (slice_starts(line->text, COUNTED_ELSEWHERE))
        meaning.kind = ROW_ELSEWHERE;
    else if (slice_starts(line->text, "<") && !frame->site.address &&
             !slice_contains(line->text, "truncated"))
        meaning.kind = ROW_REMARK; /* such as `<Kernel mode>` */
    if (!line->is_whole)
        builder_note(reader->builder, "some lines stop short, and their frames are incomplete");
    call_graph_add(&reader->tree, line, meaning);
}

static void read_row(struct spindump_reader *reader, const struct apple_line *line, bool after_row)
{
    if (reader->in_powerstats && line->is_whole) {
        start_labels(reader);
        reader->has_states = reader->is_idle_processor = false;
        open_tree(reader, (struct call_graph_root){.count = reader->steps, .count_is_bound = true});
    }
    bool is_frame = reader->tree.is_open && (line->is_whole || (after_row && line->column > 0));
    /* Where the remark is lost, a running leaf would pass for a waiting one. */
    bool lacks_remark =
        slice_starts(line->frame.remarks, "(") && !slice_contains(line->frame.remarks, ")");
    if (is_frame && line->lacks_newline && (!line->is_whole || lacks_remark))
        call_graph_drop_half_row(&reader->tree);
    else if (is_frame)
        read_frame(reader, line);
    else if (line->is_whole && !reader->in_heaviest_stack)
        builder_skip_line(reader->builder, line->number, "with a frame outside any thread's tree");
    else
        call_graph_interrupt(&reader->tree, line);
}

/* `1000 (10ms sampling interval)`. */
static void read_steps(struct spindump_reader *reader, struct slice text)
{
    int64_t number = 0;
    reader->reports++;
    if (take_integer(&text, &number) && number > 0)
        reader->steps = number;
    if (slice_take_prefix(&text, " (") && take_time_span(&text, &number))
        set_sampling_interval(reader->builder, number);
}

/* Takes `key`, and the blanks after it. */
static bool take_key(struct slice *text, const char *key)
{
    if (!slice_take_prefix(text, key))
        return false;
    *text = slice_trim_start(*text);
    return true;
}

static void read_header(struct spindump_reader *reader, struct slice text)
{
    read_header_field(reader->builder, text);
    if (take_key(&text, "Steps:"))
        read_steps(reader, text);
    else if (take_key(&text, "Duration:") || take_key(&text, "Duration Sampled:"))
        take_time_span(&text, &reader->duration);
}

static void end_process(struct spindump_reader *reader)
{
    call_graph_close(&reader->tree);
    stack_table_flush(&reader->tree.stacks);
    text_clear(&reader->process);
    reader->in_header = false;
}

static void end_report(struct spindump_reader *reader)
{
    end_process(reader);
    builder_add(reader->builder, &reader->builder->recording->duration, reader->duration);
    reader->duration = 0;
    reader->steps = INT64_MAX;
    reader->in_header = true;
}

static void read_other_line(struct spindump_reader *reader, const struct apple_line *line)
{
    struct slice text = line->text;
    struct slice id;
    int64_t count = 0;
    /* In the oldest reports, a thread with no queue has nothing after its id. */
    bool heads_stack =
        reader->tree.paste.has_next && slice_is(reader->tree.paste.next.text, "User stack:");
    if ((is_thread_line(line) || heads_stack) && take_thread(&text, &id)) {
        read_thread(reader, id, text);
    } else if (take_key(&text, "Process:") || take_key(&text, POWERSTATS)) {
        end_process(reader);
        reader->in_powerstats = slice_starts(line->text, POWERSTATS);
        text_add(&reader->process, slice_head(text, slice_find(text, " [unique pid")));
    } else if (slice_starts(text, "Heaviest stack") || slice_starts(text, "Binary Images:") ||
               slice_starts(text, "Kernel stack:") || slice_starts(text, "Swift Task ") ||
               is_fence(text)) {
        call_graph_close(&reader->tree);
        reader->in_heaviest_stack = slice_starts(text, "Heaviest stack");
        reader->awaits_images &= !slice_starts(text, "Binary Images:");
    } else if (!reader->in_header &&
               (slice_starts(text, "Date/Time:") || slice_starts(text, "Steps:"))) {
        end_report(reader);
        read_header(reader, text);
    } else if (take_key(&text, "Num samples:") && take_integer(&text, &count) && count > 0) {
        reader->steps = count;
    } else if (reader->in_header) {
        read_header(reader, text);
    } else if (!read_image(&reader->tree.stacks.images, reader->builder, text) &&
               (is_ellipsis(line) || !slice_starts(text, "<")) && !slice_is(text, "User stack:")) {
        call_graph_interrupt(&reader->tree, line);
    }
}

static bool load_spindump(struct loader *loader)
{
    loader->symbols.replace_names = loader->symbols.return_addresses = true;
    struct builder *builder = loader->builder;
    struct spindump_reader reader = {.builder = builder, .in_header = true, .steps = INT64_MAX};
    call_graph_start(&reader.tree, loader, parse_spindump_frame);
    bool after_row = false;
    for (struct apple_line line; paste_take(&reader.tree.paste, &line);
         after_row = line.is_row || is_ellipsis(&line)) {
        if (line.is_row)
            read_row(&reader, &line, after_row);
        else if (line.text.length)
            read_other_line(&reader, &line);
    }
    if (!reader.has_trees)
        error_record(loader->error, "the spindump report is truncated before its call trees%s",
                     slice_contains(reader.tree.paste.window, "Heaviest stack")
                         ? "; its \"Heaviest stack\" is only one path through them"
                         : "");
    call_graph_end(&reader.tree,
                   reader.awaits_images ? "its last process has no Binary Images" : NULL);
    end_report(&reader);
    note_reports(builder, reader.reports);
    call_graph_finish(&reader.tree);
    text_free(&reader.process);
    return !loader->error->failed;
}

static bool is_heading(const struct apple_line *line)
{
    struct slice text = line->text;
    return slice_starts(text, POWERSTATS) || slice_starts(text, "Heaviest stack for the ") ||
           (take_key(&text, "Steps:") && slice_ends(text, "s sampling interval)"));
}

static enum match probe_spindump(struct slice head)
{
    if (paste_has_line(head, "Thread 0x", is_thread_line) ||
        paste_has_line(head, "samples (1-", is_thread_line) ||
        paste_has_line(head, POWERSTATS, is_heading) || paste_has_line(head, "Steps:", is_heading))
        return MATCH_SURE;
    return paste_has_line(head, "Heaviest stack", is_heading) ? MATCH_POSSIBLE : MATCH_NO;
}

const struct format spindump_format = {
    .name = "spindump",
    .title = "macOS spindump, hang and resource reports",
    .probe = probe_spindump,
    .load = load_spindump,
    .explain_line = explain_apple_line,
    .modules_split_functions = true,
    .meaning = "At each step, spindump records the stack of every thread, running or blocked, down "
               "into the kernel. A count is how often a frame was seen: it is not a number of "
               "calls. A resource report records only the threads that were using the resource.",
};
