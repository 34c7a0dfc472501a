/* What a profile adds to its entry in a catalog, and the entry to the profile. */
#include "private.h"

#include "ncprof/base/number.h"

/* The first metric here that a profile has tells its type. */
static const char *const type_hints[][2] = {
    {"cpu", "CPU"},          {"wall", "WALL"},
    {"inuse_space", "HEAP"}, {"alloc_space", "HEAP_ALLOC"},
    {"space", "HEAP"},       {"goroutine", "THREADS"},
    {"threads", "THREADS"},  {"contentions", "CONTENTION"},
};

static bool is_go_wait(struct slice name)
{
    if (slice_starts(name, "sync.(*"))
        return slice_ends(name, "Lock") || slice_ends(name, "Wait");
    return slice_starts(name, "runtime.chan") || slice_starts(name, "runtime.selectgo") ||
           slice_starts(name, "runtime.block");
}

/* A mutex profile's stacks end where a lock is released, and a block profile's where Go waits. */
static bool is_block_profile(const struct profile *profile)
{
    for (size_t i = 0; i < profile->samples.list.count; i++) {
        uint32_t leaf = stacks_leaf(profile->samples.stacks, profile->samples.list.items[i].stack);
        uint32_t frame = profile->locations.items[leaf].first_frame;
        if (is_go_wait(profile_string(profile, profile_function(profile, frame)->name)))
            return true;
    }
    return false;
}

static const char *type_of(const struct profile *profile, struct interner *strings)
{
    const struct metric *metrics = profile->metrics.items;
    for (size_t i = 0; i < COUNT_OF(type_hints); i++)
        for (size_t j = 0; j < profile->metrics.count; j++)
            if (slice_is_ignoring_case(profile_string(profile, metrics[j].name), type_hints[i][0]))
                return type_hints[i][1];
    string_id name = metrics[profile->recording.default_metric].name;
    return name ? keep_string(strings, profile_string(profile, name)) : "unnamed";
}

void entry_learn(struct catalog_entry *entry, const struct profile *profile,
                 struct interner *strings)
{
    entry->state = ENTRY_READABLE;
    if (!*entry->type && profile->metrics.count) {
        entry->type = type_of(profile, strings);
        if (strcmp(entry->type, "CONTENTION") == 0 && is_block_profile(profile))
            entry->type = TYPE_BLOCK;
    }
    uint32_t metric = profile->recording.default_metric;
    entry->unit = profile_metric_unit(profile, metric);
    entry->total = (double)profile->metrics.items[metric].total[SIDE_AFTER] /
                   (double)power_of_ten(profile->metrics.items[metric].decimals);
    entry->time = entry->time ? entry->time : profile->recording.time;
    entry->duration = entry->duration ? entry->duration : profile->recording.duration;
}

static void add_time_range(struct profile *profile, const struct catalog_entry *entry)
{
    struct text range = {0};
    text_add_time(&range, entry->time);
    text_add_string(&range, " to ");
    text_add_time(&range, entry->end_time);
    profile_add_detail(profile, "time range", text_slice(&range));
    text_free(&range);
}

/* Each language's agent has its own names for the metrics, but these types are always levels. */
static void mark_levels(struct profile *profile, struct slice type)
{
    if (!slice_ends(type, "HEAP") && !slice_is(type, "THREADS"))
        return;
    for (size_t i = 0; i < profile->metrics.count; i++) {
        struct metric *metric = &profile->metrics.items[i];
        if (metric->subject != SUBJECT_ALLOCATION)
            metric->kind = METRIC_LEVEL;
    }
}

void describe_profile(struct profile *profile, const struct catalog_entry *entry)
{
    if (!*entry->service)
        return;
    profile_add_detail(profile, "service", slice_of(entry->service));
    profile_add_detail(profile, "type", slice_of(entry->type));
    if (entry->end_time)
        add_time_range(profile, entry);
    profile_add_detail(profile, "zone", slice_of(entry->zone));
    profile_add_detail(profile, "version", slice_of(entry->version));
    for (struct slice labels = slice_of(entry->labels), line; slice_take_line(&labels, &line);)
        profile_add_detail(profile, "label", line);
    mark_levels(profile, slice_of(entry->type));
    profile->recording.time = profile->recording.time ? profile->recording.time : entry->time;
    profile->recording.duration =
        profile->recording.duration ? profile->recording.duration : entry->duration;
}
