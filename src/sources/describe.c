/* Adds what is known from outside a file to its profile, before anyone else sees the profile. */
#include "private.h"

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
