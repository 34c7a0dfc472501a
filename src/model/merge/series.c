/* The files of a merge as a series: their times, and whether they are snapshots of one process. */
#include "private.h"

#include "ncprof/model/labels.h"

/* What the first counter of one file holds, by the name of the innermost function. */
struct counter_reading {
    int64_t time;
    enum side side;
    struct id_map places;
    index_vec names; /* merged strings */
    value_vec values;
};

static uint32_t first_counter(const struct profile *profile)
{
    for (uint32_t i = 0; i < profile->metrics.count; i++)
        if (profile->metrics.items[i].kind == METRIC_COUNTER)
            return i;
    return NO_INDEX;
}

static struct counter_reading read_counter(struct merge *merge, struct part *part, uint32_t metric)
{
    const struct profile *source = part->profile;
    const struct column *column = &part->columns[metric];
    struct counter_reading reading = {source->recording.time, .side = part_side(part, SIDE_AFTER)};
    for (size_t i = 0; i < part->samples->list.count; i++) {
        uint32_t leaf = stacks_leaf(part->samples->stacks, part->samples->list.items[i].stack);
        const struct function *function =
            profile_function(source, source->locations.items[leaf].first_frame);
        string_id name = part_string(merge, part, function->name);
        uint32_t place = id_map_add(&reading.places, name, (uint32_t)reading.names.count);
        if (place == reading.names.count) {
            VEC_PUSH(&reading.names, name);
            VEC_PUSH(&reading.values, 0);
        }
        column_add(merge, column, &reading.values.items[place],
                   part->samples->values.items[column->metric].items[i]);
    }
    return reading;
}

/* Two readings at the very same time are of two processes, or are one file named twice. */
static bool may_precede(const struct counter_reading *earlier, const struct counter_reading *later)
{
    for (size_t i = 0; i < earlier->names.count; i++) {
        uint32_t place = id_map_get(&later->places, earlier->names.items[i]);
        if (earlier->values.items[i] >
            (place < later->values.count ? later->values.items[place] : 0))
            return false;
    }
    return earlier->time < later->time;
}

/* The readings are kept in order of time, so a new one need only fit between its neighbours. */
static bool fits_readings(struct merge *merge, struct counter_reading reading)
{
    VEC_RESERVE(&merge->readings, 1);
    struct counter_reading *all = merge->readings.items;
    size_t at = merge->readings.count++;
    for (; at && all[at - 1].side == reading.side && all[at - 1].time > reading.time; at--)
        all[at] = all[at - 1];
    all[at] = reading;
    return (!at || all[at - 1].side != reading.side || may_precede(&all[at - 1], &reading)) &&
           (at + 1 == merge->readings.count || may_precede(&reading, &all[at + 1]));
}

static void add_timing(struct merge *merge, struct part *part, enum side side)
{
    const struct recording *own = &part->profile->recording;
    struct timing *timing = &merge->merged->recording.timing[side];
    struct interval span = own->timing[SIDE_AFTER].span;
    bool dated = own->time > 0 && own->time < INT64_MAX / 4;
    merge->undated += !dated;
    merge->with_events += part->profile->events.count > 0;
    part->shift = dated ? own->time - span.from : 0;
    int64_t length = MIN(span.to - span.from, INT64_MAX / 4);
    timing->span = interval_cover(
        timing->span, dated ? (struct interval){own->time, own->time + MAX(length, 1)} : span);
    merge->lacks_duration[side] |=
        own->duration <= 0 ||
        __builtin_add_overflow(timing->duration, own->duration, &timing->duration);
    merge->lacks_window[side] |=
        !own->timing->window ||
        __builtin_add_overflow(timing->window, own->timing->window, &timing->window);
}

static uint32_t add_file(struct merge *merge, const struct part *part, enum side side)
{
    struct profile *merged = merge->merged;
    const struct recording *own = &part->profile->recording;
    struct label label = builder_text_label(&merge->builder, LABEL_FILE, slice_of(part->name));
    uint32_t index = id_map_add(&merge->file_index, label.text, (uint32_t)merged->series.count);
    if (index == merged->series.count) {
        uint32_t set = builder_labels(&merge->builder, &label, 1);
        VEC_PUSH(&merged->series,
                 (struct series_file){label.text, set, 0, side, part->profile->events.count > 0,
                                      own->time, MAX(own->duration, 0)});
    }
    merge->lacks_files |= merged->series.items[index].side != side;
    merged->series.items[index].count++;
    return index + 1;
}

void merge_series_add(struct merge *merge, struct part *part)
{
    if (merge->subtraction)
        return;
    const struct profile *source = part->profile;
    enum side side = part_side(part, SIDE_AFTER);
    uint32_t counter = first_counter(merge->merged);
    /* The export of a merge names its files already. */
    bool is_merge = profile_find_key(source, SLICE(LABEL_FILE)) || profile_compares(source);
    add_timing(merge, part, side);
    merge->lacks_duration[side] |= profile_compares(source);
    merge->unrelated[side] = merge->unrelated[side] || is_merge || counter == NO_INDEX ||
                             !source->recording.time || source->recording.files[SIDE_AFTER] > 1 ||
                             !fits_readings(merge, read_counter(merge, part, counter));
    if (!is_merge && (merge->wants_series || !merge->unrelated[side]))
        part->file = add_file(merge, part, side);
    merge->lacks_files |= !part->file || source->recording.files[SIDE_AFTER] > 1;
}

static int compare_files(const void *left, const void *right)
{
    const struct series_file *a = left, *b = right;
    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    return (a->label_set > b->label_set) - (a->label_set < b->label_set);
}

static void order_files(struct merge *merge)
{
    struct profile *merged = merge->merged;
    for (size_t i = 0; merge->undated && i < merged->series.count; i++)
        merged->series.items[i].time = 0;
    qsort(merged->series.items, merged->series.count, sizeof *merged->series.items, compare_files);
    uint32_t *places = allocate(merged->series.count + 1, sizeof *places);
    for (uint32_t i = 0; i < merged->series.count; i++)
        places[id_map_get(&merge->file_index, merged->series.items[i].name) + 1] = i + 1;
    for (size_t i = 0; i < merged->label_sets.count; i++)
        merged->label_sets.items[i].file = places[merged->label_sets.items[i].file];
    free(places);
}

/* Where files were kept apart only in case they were of one process, their labels go again. */
static void give_up_series(struct merge *merge)
{
    struct profile *merged = merge->merged;
    for (size_t i = 0; !merge->wants_series && i < merged->samples.list.count; i++) {
        uint32_t *set = &merged->samples.list.items[i].label_set;
        *set = merged->label_sets.items[*set].file ? merged->label_sets.items[*set].unfiled : *set;
    }
    for (size_t i = 0; i < merged->label_sets.count; i++)
        merged->label_sets.items[i].file = 0;
    VEC_FREE(&merged->series);
}

void merge_series_finish(struct merge *merge)
{
    struct profile *merged = merge->merged;
    if (merge->lacks_files || !merged->series.count)
        give_up_series(merge);
    else
        order_files(merge);
    /* Times of day and a machine's own clock cannot be laid side by side. */
    bool clocks_agree = merge->undated
                            ? merge->undated == merge->count && merge->with_events == merge->count
                            : merged->series.count > 0;
    if (!clocks_agree)
        event_log_free(&merged->events);
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        struct timing *timing = &merged->recording.timing[side];
        timing->duration = merge->lacks_duration[side] ? 0 : timing->duration;
        timing->window = merge->lacks_window[side] || !timing->duration ? 0 : timing->window;
        timing->is_one_process =
            merged->series.count && !merge->unrelated[side] && merged->recording.files[side] > 1;
    }
}

void merge_series_free(struct merge *merge)
{
    for (size_t i = 0; i < merge->readings.count; i++) {
        id_map_free(&merge->readings.items[i].places);
        VEC_FREE(&merge->readings.items[i].names);
        VEC_FREE(&merge->readings.items[i].values);
    }
    VEC_FREE(&merge->readings);
    id_map_free(&merge->file_index);
}
