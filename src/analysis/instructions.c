#include "ncprof/analysis/instructions.h"

#include <math.h>

#define WHOLE UINT64_MAX /* the place that stands for all of a group */

struct place_key {
    uint64_t group;
    uint64_t place;
};

static struct frame_rows *number_places(struct interner *keys, const struct view *view,
                                        const bool *marks, const uint64_t *places)
{
    const struct profile *profile = view->profile;
    struct frame_rows *of_frame = allocate(profile->frames.count, sizeof *of_frame);
    for (uint32_t frame = 0; frame < profile->frames.count; frame++) {
        uint32_t group = view->groups.of_frame.items[frame];
        if (!marks[group])
            continue;
        uint32_t location = profile->frames.items[frame].location;
        struct place_key own = {group, places ? places[location] : location}, all = {group, WHOLE};
        uint32_t part = interner_add(keys, BYTES_OF(own));
        of_frame[frame] = (struct frame_rows){{part, part}, interner_add(keys, BYTES_OF(all))};
    }
    return of_frame;
}

/* A group's whole comes just after its instructions. */
static int compare_places(const void *left, const void *right)
{
    const struct instruction_row *a = left, *b = right;
    if (a->row.group != b->row.group)
        return a->row.group < b->row.group ? -1 : 1;
    return (a->place > b->place) - (a->place < b->place);
}

static void gather(struct instruction_table *table, const struct interner *keys,
                   const struct row *rows)
{
    VEC_RESERVE(&table->rows, keys->keys.count);
    for (size_t i = 0; i < keys->keys.count; i++) {
        struct place_key key;
        memcpy(&key, keys->keys.items[i].start, sizeof key);
        struct instruction_row row = {rows[i], key.place};
        row.row.group = (uint32_t)key.group;
        if (key.place == WHOLE || !row_is_empty(&row.row))
            VEC_PUSH(&table->rows, row);
    }
    const struct instruction_row *sorted = table->rows.items;
    qsort(table->rows.items, table->rows.count, sizeof *sorted, compare_places);
    for (size_t i = 0, first = 0; i < table->rows.count; i++) {
        if (sorted[i].place != WHOLE)
            continue;
        if (i > first)
            VEC_PUSH(&table->listings,
                     (struct instruction_listing){sorted[i].row, sorted + first, i - first});
        first = i + 1;
    }
}

bool instruction_table_build(struct instruction_table *table, struct view *view, const bool *marks,
                             const uint64_t *places)
{
    view_need_stacks(view);
    *table = (struct instruction_table){0};
    struct interner keys = {0};
    struct frame_rows *of_frame = number_places(&keys, view, marks, places);
    struct row *rows = parts_count(view, marks, of_frame, keys.keys.count, SELF_OF_LOCATION);
    bool done = rows != NULL;
    if (done)
        gather(table, &keys, rows);
    free(rows);
    free(of_frame);
    interner_free(&keys);
    return done;
}

void instruction_table_free(struct instruction_table *table)
{
    VEC_FREE(&table->rows);
    VEC_FREE(&table->listings);
}

uint32_t heaviest_callee(const struct view *view, const uint64_t *places, uint64_t place)
{
    const struct profile *profile = view->profile;
    double *sums = allocate(view->groups.list.count, sizeof *sums);
    uint32_t *buffer = view_buffer(view);
    uint32_t best = NO_INDEX;
    for (size_t sample = 0; sample < view->samples->list.count; sample++) {
        if (!progress_step(view->progress, "counting", sample, view->samples->list.count))
            break;
        if (!view->values[sample])
            continue;
        struct stack stack = view_frames(view, sample, buffer);
        for (size_t i = 1; i < stack.depth && stack.items[i] < profile->frames.count; i++) {
            uint32_t location = profile->frames.items[stack.items[i]].location;
            if (places[location] != place ||
                profile->frames.items[stack.items[i - 1]].location == location)
                continue;
            uint32_t callee = view->groups.of_frame.items[stack.items[i - 1]];
            sums[callee] += fabs((double)view->values[sample]);
            if (best == NO_INDEX || sums[callee] > sums[best])
                best = callee;
        }
    }
    free(buffer);
    free(sums);
    return best;
}
