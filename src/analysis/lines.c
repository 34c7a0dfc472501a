#include "ncprof/analysis/lines.h"

#include "line_shifts.h"

/* A group's whole has the line NO_INDEX. */
struct line_key {
    uint32_t group;
    string_id file;
    uint32_t line;
};

struct line_table {
    const struct profile *profile;
    struct interner keys;
    index_vec functions; /* by key */
};

static uint32_t number_line(struct line_table *table, uint32_t group, struct source_line place)
{
    struct line_key key = {group, table->profile->functions.items[place.function].file, place.line};
    uint32_t number = interner_add(&table->keys, BYTES_OF(key));
    if (number == table->functions.count)
        VEC_PUSH(&table->functions, place.function);
    return number;
}

/* `old` is NULL outside a comparison. There a line is numbered where the old side lands first, so
 * that its function is the new side's. */
static struct frame_rows *number_lines(struct line_table *table, const struct view *view,
                                       const bool *marks, const struct source_line *old)
{
    const struct profile *profile = view->profile;
    struct frame_rows *of_frame = allocate(profile->frames.count, sizeof *of_frame);
    for (uint32_t frame = 0; old && frame < profile->frames.count; frame++) {
        uint32_t group = view->groups.of_frame.items[frame];
        if (marks[group])
            of_frame[frame].part[SIDE_BEFORE] = number_line(table, group, old[frame]);
    }
    for (uint32_t frame = 0; frame < profile->frames.count; frame++) {
        uint32_t group = view->groups.of_frame.items[frame];
        if (!marks[group])
            continue;
        const struct frame *own = &profile->frames.items[frame];
        of_frame[frame].part[SIDE_AFTER] =
            number_line(table, group, (struct source_line){own->function, own->line});
        if (!old)
            of_frame[frame].part[SIDE_BEFORE] = of_frame[frame].part[SIDE_AFTER];
        of_frame[frame].whole = number_line(table, group, (struct source_line){0, NO_INDEX});
    }
    return of_frame;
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

static void gather(struct lines *lines, const struct line_table *table, const struct row *rows)
{
    VEC_RESERVE(&lines->rows, table->functions.count);
    for (size_t i = 0; i < table->functions.count; i++) {
        struct line_key key;
        memcpy(&key, table->keys.keys.items[i].start, sizeof key);
        struct line_row line = {rows[i], key.file, key.line, table->functions.items[i]};
        line.row.group = key.group;
        if (key.line == NO_INDEX || !row_is_empty(&line.row))
            VEC_PUSH(&lines->rows, line);
    }
    qsort(lines->rows.items, lines->rows.count, sizeof *lines->rows.items, compare_lines);
    for (size_t first = 0, end; first < lines->rows.count; first = end) {
        for (end = first + 1; end < lines->rows.count && lines->rows.items[end].line != NO_INDEX;)
            end++;
        const struct line_row *whole = &lines->rows.items[first];
        if (end > first + 1)
            VEC_PUSH(&lines->listings, (struct listing){whole->row, whole + 1, end - first - 1});
    }
}

bool lines_build(struct lines *lines, struct view *view, const bool *marks)
{
    view_need_stacks(view);
    *lines = (struct lines){0};
    struct source_line *old = NULL;
    if (profile_compares(view->profile) && !(old = old_lines_align(view, marks)))
        return false;
    struct line_table table = {.profile = view->profile};
    struct frame_rows *of_frame = number_lines(&table, view, marks, old);
    struct row *rows = parts_count(view, marks, of_frame, table.functions.count, SELF_OF_FRAME);
    bool done = rows != NULL;
    if (done)
        gather(lines, &table, rows);
    free(rows);
    free(of_frame);
    free(old);
    interner_free(&table.keys);
    VEC_FREE(&table.functions);
    return done;
}

const struct line_row *listing_hottest(const struct listing *listing, const struct view *view)
{
    const struct line_row *best = listing->lines;
    for (const struct line_row *line = best + 1; line < listing->lines + listing->count; line++)
        if (line->line && (!best->line || part_is_hotter(view, &line->row, &best->row)))
            best = line;
    return best;
}

void lines_free(struct lines *lines)
{
    VEC_FREE(&lines->rows);
    VEC_FREE(&lines->listings);
}
