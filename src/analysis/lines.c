#include "ncprof/analysis/lines.h"

#include <math.h>

#include "ncprof/base/parallel.h"

struct line_key {
    uint32_t group;
    string_id file;
    uint32_t line;
};

struct line_tally {
    struct weight self, total;
    uint32_t last_sample; /* plus one */
};

/* A marked frame has a slot for its line, and one for its whole group, whose line is NO_INDEX. */
struct line_counter {
    const bool *marks;
    struct interner slots;
    struct frame_slots {
        uint32_t line, whole;
    } * of_frame;
    struct line_tally *tallies[MAX_WORKERS];
};

static void assign_slots(struct line_counter *counter, const struct view *view)
{
    const struct profile *profile = view->profile;
    counter->of_frame = allocate(profile->frames.count, sizeof *counter->of_frame);
    for (uint32_t frame = 0; frame < profile->frames.count; frame++) {
        uint32_t group = view->groups.of_frame.items[frame];
        if (!counter->marks[group])
            continue;
        struct line_key line = {group, profile_function(profile, frame)->file,
                                profile->frames.items[frame].line};
        struct line_key whole = {group, 0, NO_INDEX};
        counter->of_frame[frame].line = interner_add(&counter->slots, BYTES_OF(line));
        counter->of_frame[frame].whole = interner_add(&counter->slots, BYTES_OF(whole));
    }
}

static void add_to(struct line_tally *tally, const struct view *view, size_t sample, bool leaf)
{
    weight_add_once(&tally->total, &tally->last_sample, view, sample);
    if (leaf)
        weight_add_sample(&tally->self, view, sample);
}

static void tally_batch(void *context, const struct batch *batch)
{
    struct line_counter *counter = context;
    const struct view *view = batch->view;
    if (!counter->tallies[batch->worker])
        counter->tallies[batch->worker] =
            allocate(counter->slots.keys.count, sizeof(struct line_tally));
    struct line_tally *tallies = counter->tallies[batch->worker];
    for (size_t sample = batch->begin; sample < batch->end; sample++) {
        struct stack stack = view_stack(view, sample, batch->buffer);
        if (stack_find_marked(stack, 0, counter->marks) == stack.depth)
            continue;
        stack = view_frames(view, sample, batch->buffer);
        for (size_t i = 0; i < stack.depth; i++) {
            uint32_t frame = stack.items[i];
            if (frame < view->profile->frames.count &&
                counter->marks[view->groups.of_frame.items[frame]]) {
                add_to(&tallies[counter->of_frame[frame].line], view, sample, i == 0);
                add_to(&tallies[counter->of_frame[frame].whole], view, sample, i == 0);
            }
        }
    }
}

/* A group's whole comes just before its lines. */
static int compare_lines(const void *left, const void *right)
{
    const struct line_row *a = left, *b = right;
    if (a->row.group != b->row.group)
        return a->row.group < b->row.group ? -1 : 1;
    if (a->file != b->file)
        return a->file < b->file ? -1 : 1;
    return (a->line + 1 > b->line + 1) - (a->line + 1 < b->line + 1);
}

static void gather(struct lines *lines, const struct line_counter *counter, const struct view *view)
{
    VEC_RESERVE(&lines->rows, counter->slots.keys.count);
    for (size_t slot = 0; slot < counter->slots.keys.count; slot++) {
        struct line_key key;
        memcpy(&key, counter->slots.keys.items[slot].start, sizeof key);
        struct line_row line = {{.group = key.group, .calls = CALLS_UNKNOWN}, key.file, key.line};
        for (size_t worker = 0; worker < MAX_WORKERS; worker++) {
            if (counter->tallies[worker]) {
                weight_add(&line.row.self, counter->tallies[worker][slot].self);
                weight_add(&line.row.total, counter->tallies[worker][slot].total);
            }
        }
        if (key.line == NO_INDEX || !weight_is_zero(line.row.total) ||
            !weight_is_zero(line.row.self))
            VEC_PUSH(&lines->rows, line);
    }
    qsort(lines->rows.items, lines->rows.count, sizeof *lines->rows.items, compare_lines);
    for (size_t first = 0, end; first < lines->rows.count; first = end) {
        for (end = first + 1; end < lines->rows.count && lines->rows.items[end].line != NO_INDEX;)
            end++;
        const struct line_row *whole = &lines->rows.items[first];
        const struct function *function = group_function(&view->groups, whole->row.group);
        if (end > first + 1)
            VEC_PUSH(&lines->listings, (struct listing){whole->row, whole + 1, end - first - 1,
                                                        function ? function->start_line : 0});
    }
}

bool lines_build(struct lines *lines, struct view *view, const bool *marks)
{
    view_need_stacks(view);
    *lines = (struct lines){0};
    struct line_counter counter = {.marks = marks};
    assign_slots(&counter, view);
    bool done = view_pass(view, tally_batch, &counter);
    if (done)
        gather(lines, &counter, view);
    for (size_t worker = 0; worker < MAX_WORKERS; worker++)
        free(counter.tallies[worker]);
    free(counter.of_frame);
    interner_free(&counter.slots);
    return done;
}

static amount line_heat(const struct view *view, const struct line_row *line)
{
    return fabsl(view_amount(view, line->row.total)) +
           fabsl(view_amount(view, line->row.self)) / 1024;
}

const struct line_row *listing_hottest(const struct listing *listing, const struct view *view)
{
    const struct line_row *best = listing->lines;
    for (size_t i = 1; i < listing->count; i++)
        if (line_heat(view, &listing->lines[i]) > line_heat(view, best))
            best = &listing->lines[i];
    return best;
}

void lines_free(struct lines *lines)
{
    VEC_FREE(&lines->rows);
    VEC_FREE(&lines->listings);
}
