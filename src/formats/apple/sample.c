/* Reports of macOS's `sample`, as saved or as pasted among other text. */
#include <inttypes.h>

#include "call_graph.h"
#include "header.h"
#include "leaves.h"
#include "ncprof/base/number.h"
#include "ncprof/io/clean.h"
#include "thread_list.h"

#define TITLE "Analysis of sampling "

enum sample_section {
    SECTION_HEADER,
    SECTION_TREE,
    SECTION_QUOTATION, /* of a thread that has been read */
    SECTION_LEAVES,
    SECTION_TAIL
};

/* What belongs to one report, of several that a file may hold. */
struct sample_report {
    bool has_title;
    bool has_tail;
    int64_t interval;
    struct thread_list threads;
};

struct sample_reader {
    struct builder *builder;
    struct call_graph tree;
    struct sample_report report;
    size_t reports; /* that had threads, and have ended */
    leaf_row_vec leaves;
    enum sample_section section;
    bool after_blank;
    bool has_modules;
    uint64_t first_stray_row;   /* the line of a frame before any thread, or 0 */
    struct id_map thread_names; /* from the string of an id to that of the label */
};

struct sample_thread {
    struct slice id; /* `Thread_123` */
    bool id_is_number;
    struct slice name;
    struct slice queue;
};

/* `1: com.apple.main-thread  (serial)` or `<multiple>`. */
static struct slice parse_queue(struct slice text)
{
    int64_t number = 0;
    struct slice label = text;
    if (!take_integer(&label, &number) || !slice_take_prefix(&label, ":"))
        return text;
    if (!slice_take_suffix(&label, "(serial)"))
        slice_take_suffix(&label, "(concurrent)");
    return slice_trim(label);
}

static bool parse_thread(struct slice text, struct sample_thread *thread)
{
    struct slice rest = text;
    bool is_number = false;
    if (!slice_take_prefix(&rest, "Thread_") || !take_thread_id(&rest, &is_number) ||
        slice_starts(rest, "::"))
        return false;
    *thread = (struct sample_thread){.id = slice_head(text, text.length - rest.length),
                                     .id_is_number = is_number};
    size_t queue = slice_find_last(rest, " DispatchQueue_");
    if (queue != SLICE_NOT_FOUND)
        thread->queue = parse_queue(slice_from(rest, queue + strlen(" DispatchQueue_")));
    rest = slice_trim(slice_head(rest, queue));
    if (!slice_take_prefix(&rest, ":"))
        return !rest.length;
    thread->name = slice_trim(rest);
    return true;
}

static bool parse_row(struct slice text, struct apple_frame *frame)
{
    struct sample_thread thread;
    if (!parse_thread(text, &thread))
        return parse_sample_frame(text, frame);
    return !thread.queue.length || slice_ends(text, ")") || slice_ends(text, ">");
}

/* A thread has a line for each queue that it served, and is named by the first. */
static string_id name_thread(struct sample_reader *reader, const struct sample_thread *thread)
{
    struct slice name = thread->name;
    if (!name.length && !slice_is(thread->queue, "<multiple>"))
        name = thread->queue;
    string_id label = thread_label(reader->builder, name, thread->id);
    if (!thread->id_is_number)
        return label;
    return id_map_add(&reader->thread_names, builder_string(reader->builder, thread->id), label);
}

static uint32_t label_thread(struct sample_reader *reader, const struct sample_thread *thread)
{
    struct builder *builder = reader->builder;
    string_id name = name_thread(reader, thread);
    if (!builder->recording->main_thread &&
        (slice_is(thread->queue, "com.apple.main-thread") || slice_is(thread->name, "Main Thread")))
        builder->recording->main_thread = name;
    struct label labels[] = {{.key = builder->recording->thread_key, .text = name},
                             builder_text_label(builder, "queue", thread->queue)};
    return builder_labels(builder, labels, thread->queue.length ? 2 : 1);
}

static void end_report(struct sample_reader *reader)
{
    struct sample_report *report = &reader->report;
    struct builder *builder = reader->builder;
    call_graph_close(&reader->tree);
    if (report->threads.ticks) {
        reader->reports++;
        check_leaf_rows(&reader->leaves, &reader->tree.stacks);
        reader->leaves.count = 0;
    }
    int64_t duration = 0;
    if (!__builtin_mul_overflow(report->threads.ticks, report->interval, &duration))
        builder_add(builder, &builder->recording->duration, duration);
    stack_table_flush(&reader->tree.stacks);
    thread_list_free(&report->threads);
    *report = (struct sample_report){0};
    reader->section = SECTION_HEADER;
}

static void read_thread(struct sample_reader *reader, const struct apple_line *line,
                        const struct sample_thread *thread)
{
    call_graph_close(&reader->tree);
    struct thread_line heading = {line->text, .count = line->count};
    if (thread->id_is_number)
        heading.id = builder_string(reader->builder, thread->id);
    enum thread_list_match match = thread_list_match(&reader->report.threads, &heading);
    bool after_end = reader->section >= SECTION_LEAVES && reader->report.threads.ticks;
    if (after_end || match == THREAD_QUOTED) {
        builder_skip_line(reader->builder, line->number, "quoting a thread, with the frames below");
        reader->section = MAX(reader->section, SECTION_QUOTATION);
        return;
    }
    if (match == THREAD_OTHER_REPORT)
        end_report(reader);
    reader->section = SECTION_TREE;
    reader->leaves.count = 0;
    thread_list_add(&reader->report.threads, &heading, &reader->tree.stacks);
    call_graph_open(&reader->tree,
                    (struct call_graph_root){.count = line->count,
                                             .first_column = line->column + 1,
                                             .label_set = label_thread(reader, thread)});
}

/* A bare name is all that old reports give, and prose can start with a number too. */
static bool is_frame(const struct sample_reader *reader, const struct apple_line *line)
{
    const struct call_graph *tree = &reader->tree;
    if (line->is_whole || slice_contains(line->text, " (in "))
        return true;
    bool indented = line->column >= tree->root.first_column;
    bool adjoins = !tree->gap && !reader->after_blank;
    return tree->has_rules ? indented && adjoins : indented || adjoins;
}

static void read_frame(struct sample_reader *reader, const struct apple_line *line)
{
    struct call_graph *tree = &reader->tree;
    /* Rules came in with modules and offsets. */
    if (!tree->has_rules)
        tree->has_rules = line->is_whole && slice_contains(line->text, " (in ");
    else if (!line->is_whole && slice_contains(line->text, " (in ") &&
             !line->frame.site.module.length)
        builder_note(reader->builder, "some lines stop short, and their frames are incomplete");
    reader->has_modules |= line->frame.site.module.length > 0;
    call_graph_add(tree, line, (struct row_meaning){.label_set = tree->root.label_set});
}

/* The last line has less than those before it. */
static bool is_half_row(const struct sample_reader *reader, const struct apple_line *line)
{
    if (!line->lacks_newline || !reader->tree.is_open || reader->tree.gap || reader->after_blank)
        return false;
    if (!line->is_row)
        return line->text.length && is_digit(line->text.start[0]) && line->column > 0;
    if (reader->has_modules && reader->tree.has_whole_rows)
        return !line->is_whole;
    return (reader->has_modules || reader->report.has_title) && !line->frame.site.module.length;
}

static bool is_thread_line(const struct apple_line *line)
{
    struct sample_thread thread;
    return line->is_row && parse_thread(line->text, &thread);
}

/* A tree that was copied without its thread's line is whole if it starts where threads do. Before a
 * report that has such lines, it is only a quotation. */
static bool starts_nameless_thread(const struct sample_reader *reader,
                                   const struct apple_line *line)
{
    struct slice name = line->frame.site.name;
    return reader->section == SECTION_HEADER && line->is_whole && !reader->first_stray_row &&
           (slice_is(name, "start") || slice_is(name, "thread_start") ||
            slice_is(name, "start_wqthread")) &&
           !paste_has_line(reader->tree.paste.window, "Thread_", is_thread_line);
}

static void read_row(struct sample_reader *reader, const struct apple_line *line)
{
    struct sample_thread thread;
    if (starts_nameless_thread(reader, line)) {
        struct apple_line heading = {
            .text = SLICE("Thread"), .number = line->number, .count = line->count};
        read_thread(reader, &heading, &(struct sample_thread){.id = heading.text});
        reader->tree.root.first_column = line->column;
    }
    if (parse_thread(line->text, &thread))
        read_thread(reader, line, &thread);
    else if (reader->tree.is_open && is_frame(reader, line))
        read_frame(reader, line);
    else if (reader->section == SECTION_TREE && line->is_whole)
        builder_skip_line(reader->builder, line->number, "with a frame outside any thread");
    else if (reader->section == SECTION_HEADER && line->is_whole && !reader->first_stray_row)
        reader->first_stray_row = line->number;
    else
        call_graph_interrupt(&reader->tree, line);
}

/* The span of time that follows the last `word`. */
static bool find_time_span(struct slice text, const char *word, int64_t *nanoseconds)
{
    text = slice_from(text, slice_find_last(text, word));
    return slice_take_prefix(&text, word) && take_time_span(&text, nanoseconds);
}

/* The title ends any report before it, unless that was only threads, which may be quoted from this
 * one. */
static void read_title(struct sample_reader *reader, int64_t interval)
{
    struct sample_report *report = &reader->report;
    call_graph_close(&reader->tree);
    if (report->has_title && !report->has_tail && report->threads.ticks)
        builder_cut_short(reader->builder, "a report has no closing tables before the next begins");
    if (report->has_title || report->has_tail)
        end_report(reader);
    thread_list_mark_excerpts(&report->threads);
    report->has_title = true;
    report->interval = interval;
    set_sampling_interval(reader->builder, interval);
    reader->tree.doubles_leaves = true; /* until a field shows that the report is newer */
    reader->section = SECTION_HEADER;
}

static void read_header(struct sample_reader *reader, struct slice text)
{
    read_header_field(reader->builder, text);
    if (slice_starts(text, "Process:") || slice_starts(text, "Report Version:"))
        reader->tree.doubles_leaves = false;
}

static void enter_tail(struct sample_reader *reader, enum sample_section section)
{
    call_graph_close(&reader->tree);
    reader->report.has_tail = reader->report.threads.ticks > 0;
    reader->section = section;
}

static void read_other_line(struct sample_reader *reader, const struct apple_line *line)
{
    struct slice text = line->text;
    int64_t interval = 0;
    if (slice_contains(text, TITLE) && find_time_span(text, " every ", &interval))
        read_title(reader, interval);
    else if (slice_starts(text, LEAVES_TITLE))
        enter_tail(reader, SECTION_LEAVES);
    else if (slice_starts(text, "Total number in stack") || slice_starts(text, "Binary Images:"))
        enter_tail(reader, SECTION_TAIL);
    else if (slice_is(text, "Call graph:") && reader->report.has_tail)
        end_report(reader);
    else if (reader->section == SECTION_HEADER)
        read_header(reader, text);
    else if (is_fence(text) && reader->section == SECTION_LEAVES)
        reader->section = SECTION_TAIL;
    else if (is_fence(text))
        call_graph_close(&reader->tree);
    else if (reader->section == SECTION_LEAVES && !reader->tree.paste.joined_rows)
        read_leaf_row(&reader->leaves, reader->builder, text);
    else if (!read_image(&reader->tree.stacks.images, reader->builder, text))
        call_graph_interrupt(&reader->tree, line);
}

/* A process that ended at once leaves a whole report with an empty call graph. */
static bool explain_no_threads(const struct sample_reader *reader)
{
    struct error *error = reader->builder->error;
    struct slice all = reader->tree.paste.window;
    size_t graph = slice_find(all, "Call graph:");
    struct slice after = slice_from(slice_from(all, graph), strlen("Call graph:"));
    if (slice_starts(slice_trim_start(after), "Total number in stack"))
        return true;
    if (reader->first_stray_row)
        return error_at(error, reader->first_stray_row,
                        "this frame of a `sample` report has no thread above it; copy the call "
                        "graph from a line such as \"2757 Thread_1166804\" on");
    if (slice_contains(all, " Thread_"))
        return error_set(error, "this `sample` report has lost its line breaks and indentation, "
                                "and its call graph cannot be rebuilt");
    return error_set(error, "the `sample` report is truncated before its call graph");
}

static bool load_sample(struct loader *loader)
{
    loader->symbols.replace_names = loader->symbols.return_addresses = true;
    struct builder *builder = loader->builder;
    struct sample_reader reader = {.builder = builder};
    call_graph_start(&reader.tree, loader, parse_row);
    builder_metric_at(builder, 0)->subject = SUBJECT_WALL;
    builder->recording->thread_key = builder_string(builder, SLICE(LABEL_THREAD));
    for (struct apple_line line; paste_take(&reader.tree.paste, &line);) {
        if (is_half_row(&reader, &line))
            call_graph_drop_half_row(&reader.tree);
        else if (line.is_row)
            read_row(&reader, &line);
        else if (line.text.length)
            read_other_line(&reader, &line);
        reader.after_blank = !line.is_row && !line.text.length;
    }
    bool lacks_tail =
        reader.report.has_title && !reader.report.has_tail && reader.section != SECTION_TAIL;
    call_graph_end(&reader.tree,
                   lacks_tail ? "the tables that close a `sample` report are missing" : NULL);
    end_report(&reader);
    if (!reader.reports && reader.leaves.count)
        list_leaf_rows(&reader.leaves, builder);
    else if (!reader.reports)
        explain_no_threads(&reader);
    else if (reader.first_stray_row)
        builder_note(builder, "skipped the frames before the first thread, from line %" PRIu64,
                     reader.first_stray_row);
    note_reports(builder, reader.reports);
    call_graph_finish(&reader.tree);
    VEC_FREE(&reader.leaves);
    id_map_free(&reader.thread_names);
    return !loader->error->failed;
}

static bool is_frame_line(const struct apple_line *line)
{
    struct apple_frame frame;
    return line->is_row && parse_sample_frame(line->text, &frame) && frame.site.module.length;
}

static bool is_title_line(const struct apple_line *line)
{
    return slice_contains(line->raw, "pid ") && slice_contains(line->raw, " millisecond");
}

static bool is_leaves_title(const struct apple_line *line)
{
    return slice_starts(line->text, LEAVES_TITLE ", same collapsed");
}

/* Other tools print the same header, so only a thread or the closing table makes it certain. */
static enum match probe_sample(struct slice head)
{
    if (paste_has_line(head, "Thread_", is_thread_line) ||
        paste_has_line(head, LEAVES_TITLE, is_leaves_title))
        return MATCH_SURE;
    if (paste_has_line(head, TITLE, is_title_line) || paste_has_line(head, "(in ", is_frame_line))
        return MATCH_POSSIBLE;
    return MATCH_NO;
}

const struct format sample_format = {
    .name = "sample",
    .title = "macOS sample",
    .probe = probe_sample,
    .load = load_sample,
    .explain_line = explain_apple_line,
    .modules_split_functions = true,
    .meaning = "At each tick, `sample` stops the process and records the stack of every thread, "
               "running or blocked. A count is how often a frame was seen: it is not a number of "
               "calls, and it includes waiting. Ticks come later than the interval asks, so count "
               "times interval is less than the time that passed.",
};
