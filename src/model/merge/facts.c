/* What is known about the merged profile as a whole: times, period, details and notes. */
#include "private.h"

#include "ncprof/model/draft.h"

/* A thousand files may each have their own process id, and their own skipped line. */
#define MOST_DETAIL_VALUES 10
#define MOST_NOTES 20

struct detail_values {
    string_id key;
    size_t count;
    string_id values[MOST_DETAIL_VALUES + 1];
};

static void tally_add(struct merge *merge, struct tally *tally, const struct part *part,
                      string_id text)
{
    if (!text)
        return;
    uint32_t index = interner_add(&tally->texts, profile_string(part->profile, text));
    if (index == tally->files.count) {
        VEC_PUSH(&tally->first_file, builder_string(&merge->builder, slice_of(part->name)));
        VEC_PUSH(&tally->files, 0);
    }
    tally->files.items[index]++;
}

static string_id tally_join(struct builder *builder, const struct tally *tally,
                            const char *separator)
{
    struct text text = {0};
    for (size_t i = 0; i < tally->files.count; i++) {
        text_add_string(&text, i ? separator : "");
        text_add(&text, tally->texts.keys.items[i]);
    }
    string_id joined = builder_string(builder, text_slice(&text));
    text_free(&text);
    return joined;
}

static void tally_free(struct tally *tally)
{
    interner_free(&tally->texts);
    VEC_FREE(&tally->first_file);
    VEC_FREE(&tally->files);
}

/* A base is not part of the time that the profile covers. */
static void add_times(struct profile *merged, const struct part *part)
{
    const struct profile *source = part->profile;
    if (part->role != MERGE_ADDED)
        return;
    if (source->recording.time &&
        (!merged->recording.time || source->recording.time < merged->recording.time))
        merged->recording.time = source->recording.time;
    if (__builtin_add_overflow(merged->recording.duration, source->recording.duration,
                               &merged->recording.duration))
        merged->recording.duration = INT64_MAX;
}

static amount period_size(const struct profile *profile)
{
    return (amount)profile->recording.period *
           (amount)unit_named(profile_string(profile, profile->recording.period_unit)).factor;
}

static enum unit_family period_family(const struct profile *profile)
{
    return unit_named(profile_string(profile, profile->recording.period_unit)).family;
}

/* Keeps the longest. */
static void add_period(struct merge *merge, struct part *part)
{
    struct profile *merged = merge->merged;
    const struct profile *source = part->profile;
    if (!source->recording.period)
        return;
    if (merged->recording.period) {
        merge->period_kinds_differ |= period_family(merged) != period_family(source);
        merge->periods_differ |= period_size(merged) != period_size(source);
        if (period_size(source) <= period_size(merged))
            return;
    }
    merged->recording.period = source->recording.period;
    merged->recording.period_name = part_string(merge, part, source->recording.period_name);
    merged->recording.period_unit = part_string(merge, part, source->recording.period_unit);
}

static void add_detail(struct merge *merge, struct part *part, struct detail detail)
{
    uint32_t key = part_string(merge, part, detail.key);
    uint32_t index = id_map_add(&merge->detail_index, key, (uint32_t)merge->details.count);
    VEC_PAD(&merge->details, (size_t)index + 1);
    struct detail_values *known = &merge->details.items[index];
    known->key = key;
    if (known->count > MOST_DETAIL_VALUES)
        return;
    string_id value = part_string(merge, part, detail.value);
    for (size_t i = 0; i < known->count; i++)
        if (known->values[i] == value)
            return;
    known->values[known->count++] = value;
}

static void write_details(struct merge *merge)
{
    const struct profile *merged = merge->merged;
    for (size_t i = 0; i < merge->details.count; i++) {
        const struct detail_values *known = &merge->details.items[i];
        for (size_t j = 0; j < known->count; j++)
            builder_detail(&merge->builder, profile_string(merged, known->key).start,
                           j < MOST_DETAIL_VALUES ? profile_string(merged, known->values[j])
                                                  : SLICE("and others"));
    }
}

static void add_threads(struct merge *merge, struct part *part)
{
    struct profile *merged = merge->merged;
    string_id key = part_string(merge, part, part->profile->recording.thread_key);
    if (merge->count == 0) {
        merged->recording.thread_key = key;
        merged->recording.main_thread =
            part_string(merge, part, part->profile->recording.main_thread);
    }

    /* Threads have other ids in each run, so under them nothing would meet its counterpart. */
    if (key != merged->recording.thread_key || part->role != MERGE_ADDED)
        merged->recording.thread_key = merged->recording.main_thread = 0;
}

void merge_facts_add(struct merge *merge, struct part *part)
{
    struct profile *merged = merge->merged;
    const struct profile *source = part->profile;
    for (enum side side = 0; side < SIDE_COUNT && part->role != MERGE_SUBTRACTED; side++) {
        uint32_t *files = &merged->recording.files[part_side(part, side)];
        if (__builtin_add_overflow(*files, source->recording.files[side], files))
            error_record(merge->builder.error, "the count of profiles overflows");
    }

    add_times(merged, part);
    add_period(merge, part);
    bool keeps_modules = part->role == MERGE_ADDED || (part->role == MERGE_SUBTRACTED &&
                                                       source->recording.places_split_functions);
    merged->recording.modules_split_functions =
        source->recording.modules_split_functions && keeps_modules &&
        (merge->count == 0 || merged->recording.modules_split_functions);
    merged->recording.places_split_functions |= source->recording.places_split_functions;
    add_threads(merge, part);
    tally_add(merge, &merge->formats, part, source->recording.format);
    tally_add(merge, &merge->meanings, part, source->recording.meaning);
    for (size_t i = 0; i < source->details.count; i++)
        add_detail(merge, part, source->details.items[i]);
    for (size_t i = 0; i < source->notes.count; i++)
        tally_add(merge, &merge->notes, part, source->notes.items[i]);
}

static void write_notes(struct merge *merge)
{
    struct builder *builder = &merge->builder;
    const struct tally *notes = &merge->notes;
    for (size_t i = 0; i < MIN(notes->files.count, MOST_NOTES); i++) {
        const char *file = profile_string(draft_profile(builder), notes->first_file.items[i]).start;
        struct slice note = notes->texts.keys.items[i];
        uint32_t others = notes->files.items[i] - 1;
        if (others)
            builder_note(builder, "%s and %u more: %.*s", file, others, SLICE_ARGS(note));
        else
            builder_note(builder, "%s: %.*s", file, SLICE_ARGS(note));
    }
    if (notes->files.count > MOST_NOTES)
        builder_note(builder, "the files have %zu more notes; open one alone to see its own",
                     notes->files.count - MOST_NOTES);
}

void merge_facts_finish(struct merge *merge)
{
    struct builder *builder = &merge->builder;
    struct profile *merged = draft_profile(builder);
    merged->recording.format = tally_join(builder, &merge->formats, ", ");
    merged->recording.meaning = tally_join(builder, &merge->meanings, " ");
    write_details(merge);
    write_notes(merge);
    if (merge->period_kinds_differ)
        merged->recording.period = merged->recording.period_name = merged->recording.period_unit =
            0;
    else if (merge->periods_differ)
        builder_note(builder, "the files were sampled at different rates, so a count of samples "
                              "weighs them unequally");
}

void merge_facts_free(struct merge *merge)
{
    id_map_free(&merge->detail_index);
    VEC_FREE(&merge->details);
    tally_free(&merge->formats);
    tally_free(&merge->meanings);
    tally_free(&merge->notes);
}
