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
    bool in_heaviest_stack;
    bool in_powerstats; /* a tree with no thread line comes after this process's fields */
    int64_t steps;      /* the most samples that a thread can have */
    struct text process;
    struct label labels[4]; /* of the process, then the thread, its queue and its state */
    size_t label_count;
    bool has_states;
    uint32_t waiting_set; /* the labels of most of the thread's rows */
};

/* Takes `Thread 0x1f`, which the oldest reports write without the 0x. */
static bool take_thread_id(struct slice *text, struct slice *id)
{
    struct slice rest = *text;
    uint64_t number = 0;
    if (!slice_take_prefix(&rest, "Thread ") ||
        !(take_hex(&rest, &number) || slice_take_prefix(&rest, "<multiple>")) ||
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
    return !line->is_row && take_thread_id(&text, &id) &&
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
    reader->in_heaviest_stack = reader->in_powerstats = false;
}

static void start_labels(struct spindump_reader *reader)
{
    reader->label_count = 0;
    add_label(reader, LABEL_PROCESS, text_slice(&reader->process));
}

/* The threads of all processes share the tree's first level, so each says whose it is, unless that
 * is the process the report is about. */
static string_id name_thread(const struct spindump_reader *reader, struct slice id,
                             struct slice name)
{
    struct slice process = text_slice(&reader->process);
    size_t bracket = slice_find(process, " [");
    struct slice pid = slice_from(process, bracket);
    slice_take_prefix(&pid, " [");
    pid = slice_head(pid, slice_find(pid, "]"));
    string_id label = thread_label(reader->builder, name, id);
    if (!process.length || slice_equal(pid, builder_find_detail(reader->builder, "pid")))
        return label;
    return builder_format(reader->builder, "%.*s: %s", SLICE_ARGS(slice_head(process, bracket)),
                          builder_text(reader->builder, label).start);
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
    if (!builder->recording->main_thread && slice_is(queue, "com.apple.main-thread"))
        builder->recording->main_thread = label;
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

/* Reports that count a thread's samples also mark each leaf that was not blocked. */
static uint32_t label_state(struct spindump_reader *reader, struct slice remarks)
{
    if (!reader->has_states)
        return reader->tree.root.label_set;
    if (slice_starts(remarks, "(running"))
        return labels_with_state(reader, "running");
    if (slice_starts(remarks, "(runnable") || slice_starts(remarks, "(preempted"))
        return labels_with_state(reader, "runnable");
    return reader->waiting_set;
}

static void read_frame(struct spindump_reader *reader, const struct apple_line *line)
{
    const struct apple_frame *frame = &line->frame;
    struct slice text = line->text;
    /* `<Kernel mode>` and its like describe the samples of the frame above. */
    bool is_remark =
        slice_starts(text, "<") && !frame->site.address && !slice_contains(text, "truncated");
    if (!line->is_whole)
        builder_note(reader->builder, "some lines are cut short, and their frames are incomplete");
    call_graph_add(&reader->tree, line,
                   is_remark ? OUTLINE_NO_FRAME
                             : locate_frame(reader->builder, frame, &reader->tree.stripped),
                   label_state(reader, frame->remarks));
}

static void read_row(struct spindump_reader *reader, const struct apple_line *line, bool after_row)
{
    if (reader->in_powerstats && line->is_whole) {
        start_labels(reader);
        reader->has_states = false;
        open_tree(reader, (struct call_graph_root){.count = reader->steps, .count_is_bound = true});
    }
    if (reader->tree.is_open && (line->is_whole || (after_row && line->column > 0)))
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
        take_time_span(&text, &reader->builder->recording->duration);
}

static void read_other_line(struct spindump_reader *reader, const struct apple_line *line)
{
    struct slice text = line->text;
    struct slice id;
    int64_t count = 0;
    /* In the oldest reports, a thread with no queue has nothing after its id. */
    bool heads_stack =
        reader->tree.paste.has_next && slice_is(reader->tree.paste.next.text, "User stack:");
    if ((is_thread_line(line) || heads_stack) && take_thread_id(&text, &id)) {
        read_thread(reader, id, text);
    } else if (take_key(&text, "Process:") || take_key(&text, POWERSTATS)) {
        call_graph_close(&reader->tree);
        reader->in_powerstats = slice_starts(line->text, POWERSTATS);
        text_clear(&reader->process);
        text_add(&reader->process, slice_head(text, slice_find(text, " [unique pid")));
    } else if (slice_starts(text, "Heaviest stack") || slice_starts(text, "Binary Images:") ||
               slice_starts(text, "Kernel stack:") || is_fence(text)) {
        call_graph_close(&reader->tree);
        reader->in_heaviest_stack = slice_starts(text, "Heaviest stack");
    } else if (slice_starts(text, "Steps:") && reader->has_trees) {
        error_record_at(reader->builder->error, "line", line->number,
                        "this belongs to a second report; save concatenated reports as separate "
                        "files, and name them all to add them up");
    } else if (take_key(&text, "Num samples:") && take_integer(&text, &count) && count > 0) {
        reader->steps = count;
    } else if (!reader->process.length && !reader->has_trees) {
        read_header(reader, text);
    } else if (!slice_starts(text, "<") && !slice_is(text, "User stack:")) {
        call_graph_interrupt(&reader->tree, line);
    }
}

static bool load_spindump(struct loader *loader)
{
    struct builder *builder = loader->builder;
    struct spindump_reader reader = {.builder = builder, .steps = INT64_MAX};
    call_graph_start(&reader.tree, loader, parse_spindump_frame);
    bool after_row = false;
    for (struct apple_line line; paste_take(&reader.tree.paste, &line); after_row = line.is_row) {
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
