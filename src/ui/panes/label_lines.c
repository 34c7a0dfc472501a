#include "label_lines.h"

#include "ncprof/present/threads.h"
#include "ncprof/ui/actions.h"

static uint32_t add_line(struct label_lines *lines, struct label_line line)
{
    if (line.parent != NO_INDEX)
        lines->all.items[line.parent].has_children = true;
    VEC_PUSH(&lines->all, line);
    return (uint32_t)lines->all.count - 1;
}

static void add_thread_lines(struct label_lines *lines)
{
    const struct thread_table *table = &lines->threads;
    string_id key = thread_key_of(lines->view->profile);
    if (table->rows.count)
        add_line(lines, (struct label_line){LINE_HEADING, key, .parent = NO_INDEX});
    for (uint32_t i = 0; i < table->rows.count; i++) {
        const struct thread_row *row = &table->rows.items[i];
        uint32_t parent = add_line(lines, (struct label_line){LINE_THREADS, key, i, NO_INDEX,
                                                              row->weight, .closed = true});
        if (row->members == 1 || thread_row_leader(table, row)->label == NO_INDEX)
            continue;
        for (uint32_t at = row->first; at < row->first + row->members; at++)
            add_line(lines, (struct label_line){LINE_THREAD, key, at, parent,
                                                .weight = table->threads.items[at].weight});
    }
}

/* perf and Firefox name a thread again by each of these. */
static bool repeats_threads(const struct label_lines *lines, string_id key)
{
    struct slice name = profile_string(lines->view->profile, key);
    return lines->threads.rows.count && thread_key_of(lines->view->profile) &&
           (slice_is(name, "tid") || slice_is(name, "pid") || slice_is(name, "command"));
}

static void add_key_lines(struct label_lines *lines, uint32_t first, uint32_t end, string_id key)
{
    const struct label_row *rows = lines->labels.rows.items;
    uint32_t heading = add_line(lines, (struct label_line){LINE_HEADING, key, end - first, NO_INDEX,
                                                           .closed = repeats_threads(lines, key)});
    for (uint32_t i = first; i < end; i++)
        add_line(lines, (struct label_line){LINE_VALUE, key, i, heading, .weight = rows[i].weight});
    struct weight rest = label_table_remainder(&lines->labels, rows[first].key_rank);
    if (!weight_is_zero(rest))
        add_line(lines, (struct label_line){LINE_REMAINDER, key, 0, heading, .weight = rest});
}

bool label_lines_build(struct label_lines *lines, const struct view *view)
{
    *lines = (struct label_lines){.view = view};
    if (!thread_table_build(&lines->threads, view) || !label_table_build(&lines->labels, view))
        return false;
    add_thread_lines(lines);
    const struct label_row *rows = lines->labels.rows.items;
    for (uint32_t first = 0, end = 0; first < lines->labels.rows.count; first = end) {
        string_id key = view->profile->labels.items[rows[first].label].key;
        while (end < lines->labels.rows.count && rows[end].key_rank == rows[first].key_rank)
            end++;
        if (key != thread_key_of(view->profile))
            add_key_lines(lines, first, end, key);
    }
    label_lines_show(lines, 0);
    return true;
}

void label_lines_free(struct label_lines *lines)
{
    thread_table_free(&lines->threads);
    label_table_free(&lines->labels);
    VEC_FREE(&lines->all);
    VEC_FREE(&lines->shown);
}

size_t label_lines_show(struct label_lines *lines, size_t line)
{
    size_t place = 0;
    lines->shown.count = 0;
    for (uint32_t i = 0; i < lines->all.count; i++) {
        uint32_t parent = lines->all.items[i].parent;
        if (parent != NO_INDEX && lines->all.items[parent].closed)
            continue;
        place = i <= line ? lines->shown.count : place;
        VEC_PUSH(&lines->shown, i);
    }
    return place;
}

const struct thread *line_thread(const struct label_lines *lines, const struct label_line *line)
{
    if (line->kind == LINE_THREADS)
        return thread_row_leader(&lines->threads, &lines->threads.rows.items[line->index]);
    return line->kind == LINE_THREAD ? &lines->threads.threads.items[line->index] : NULL;
}

/* Seconds and longer units are easy to read as they are. */
static void add_value(const struct profile *profile, const struct label *label, struct text *out)
{
    struct unit unit = profile_label_unit(profile, label);
    bool is_fine_time = unit.family == UNIT_TIME && unit.factor < unit_named(SLICE("s")).factor;
    if (!label->text && (unit.family == UNIT_BYTES || is_fine_time))
        text_add_amount(out, (amount)label->number, unit);
    else
        profile_label_value(profile, label, out);
}

void add_line_name(const struct label_lines *lines, const struct label_line *line, struct text *out)
{
    const struct profile *profile = lines->view->profile;
    if (line->kind == LINE_THREADS)
        describe_thread_row(lines->view, &lines->threads, &lines->threads.rows.items[line->index],
                            out);
    else if (line->kind == LINE_THREAD)
        describe_thread(lines->view, &lines->threads, line_thread(lines, line), out);
    else if (line->kind == LINE_VALUE)
        add_value(profile, &profile->labels.items[lines->labels.rows.items[line->index].label],
                  out);
    else if (line->kind == LINE_REMAINDER)
        text_format(out, "(no %s)", profile_string(profile, line->key).start);
    else if (line->key == thread_key_of(profile))
        describe_thread_counts(lines->view, &lines->threads, out);
    else
        text_add(out, profile_string(profile, line->key));
}

void add_line_doing(const struct label_lines *lines, const struct label_line *line,
                    struct text *out)
{
    if (line->kind == LINE_THREADS)
        describe_row_doing(lines->view, &lines->threads, &lines->threads.rows.items[line->index],
                           NAMES_SHORT, out);
    else if (line->kind == LINE_THREAD)
        describe_doing(lines->view, line_thread(lines, line), NAMES_SHORT, out);
}

static bool is_chosen(const struct label_lines *lines, const struct label_line *line)
{
    return line->marked || (line->kind == LINE_THREAD && lines->all.items[line->parent].marked);
}

/* NO_INDEX for the samples that lack the key. */
static uint32_t label_of(const struct label_lines *lines, const struct label_line *line)
{
    if (line->kind == LINE_VALUE)
        return lines->labels.rows.items[line->index].label;
    return line_thread(lines, line) ? line_thread(lines, line)->label : NO_INDEX;
}

/* No step names the samples that lack a key, so with them the other values are chosen against. */
static void add_label_step(const struct label_lines *lines, const struct label_line *first,
                           const struct label_line *end, bool keeps, step_list *steps)
{
    bool has_remainder = false;
    for (const struct label_line *line = first; line < end; line++)
        has_remainder |= line->marked && label_of(lines, line) == NO_INDEX;
    struct text argument = {0};
    for (const struct label_line *line = first; line < end; line++)
        if (!line->has_children && label_of(lines, line) != NO_INDEX &&
            is_chosen(lines, line) != has_remainder)
            add_label_argument(&argument, lines->view->profile, label_of(lines, line));
    if (argument.length)
        steps_add(steps, keeps != has_remainder ? STEP_TAGFOCUS : STEP_TAGIGNORE,
                  text_slice(&argument));
    text_free(&argument);
}

/* Goroutines are known only by where they are. */
static void add_function_step(const struct label_lines *lines, const struct label_line *first,
                              const struct label_line *end, bool keeps, step_list *steps)
{
    struct text argument = {0}, key = {0};
    for (const struct label_line *line = first; line < end; line++) {
        uint32_t group = line->marked ? line_thread(lines, line)->usual.function : NO_INDEX;
        if (group == NO_INDEX)
            continue;
        bool is_first = !argument.length;
        text_add_char(&argument, is_first ? '=' : ';');
        if (is_first)
            exact_add_grouping(&argument, lines->view->spec.grouping);
        text_clear(&key);
        group_key(&lines->view->groups, group, &key);
        exact_add_name(&argument, text_slice(&key));
    }
    if (argument.length)
        steps_add(steps, keeps ? STEP_FOCUS : STEP_IGNORE, text_slice(&argument));
    text_free(&argument);
    text_free(&key);
}

void label_lines_steps(const struct label_lines *lines, bool keeps, step_list *steps)
{
    for (size_t heading = 0, end = 0; heading < lines->all.count; heading = end) {
        const struct label_line *all = lines->all.items;
        for (end++; end < lines->all.count && all[end].kind != LINE_HEADING;)
            end++;
        if (all[heading].key)
            add_label_step(lines, all + heading + 1, all + end, keeps, steps);
        else
            add_function_step(lines, all + heading + 1, all + end, keeps, steps);
    }
}
