#include "ncprof/model/times.h"

#include "ncprof/base/date.h"

/* A timed window overruns by the time that it takes to stop. */
#define MOST_OVERRUN (NANOSECONDS_PER_SECOND / 4)

/* People ask for 1, 2 or 3 seconds, or a multiple of 5. A sampler that counts the ticks of a clock
 * is always told how long to run, though it may miss some. */
static int64_t window_of(const struct profile *profile)
{
    int64_t duration = profile->recording.duration, seconds = duration / NANOSECONDS_PER_SECOND;
    if (profile->metrics.count && profile->metrics.items[0].subject == SUBJECT_WALL &&
        profile_metric_unit(profile, 0).family == UNIT_COUNT)
        return duration;
    bool typed = seconds <= 3 || seconds % 5 == 0;
    return typed && duration % NANOSECONDS_PER_SECOND <= MOST_OVERRUN
               ? seconds * NANOSECONDS_PER_SECOND
               : 0;
}

static bool is_all_timed(const struct profile *profile, uint32_t metric)
{
    const struct event_log *log = &profile->events;
    uint64_t sum = 0;
    for (size_t i = 0; i < profile->samples.list.count; i++)
        sum += (uint64_t)profile->samples.values.items[metric].items[i];
    return sum == (event_count(log, metric) ? log->by_metric.items[metric].weight : 0);
}

static void add_untimed(struct profile *profile, uint32_t metric)
{
    uint64_t *timed = allocate(profile->samples.list.count, sizeof *timed);
    for (struct event_cursor cursor = {&profile->events, .metric = metric}; event_next(&cursor);)
        timed[cursor.event.sample] += (uint64_t)cursor.event.weight;
    for (uint32_t i = 0; i < profile->samples.list.count; i++) {
        const struct series_file *file = profile_file_of(profile, i);
        enum side side = profile->samples.list.items[i].side;
        int64_t start = file && file->time ? file->time : profile->recording.timing[side].span.from;
        uint64_t rest = (uint64_t)profile->samples.values.items[metric].items[i] - timed[i];
        if (rest)
            event_log_add(&profile->events, &(struct event){start, 0, (int64_t)rest, i, metric});
    }
    free(timed);
}

void settle_times(struct profile *profile)
{
    struct timing *timing = profile->recording.timing;
    if (!profile->recording.files[SIDE_AFTER] && !profile_compares(profile))
        *timing = (struct timing){MAX(profile->recording.duration, 0), MAX(window_of(profile), 0),
                                  .span = profile->events.span};
    for (uint32_t metric = 0; profile->events.count && metric < profile->metrics.count; metric++)
        if (profile_has_times(profile, metric) && !is_all_timed(profile, metric))
            add_untimed(profile, metric);
}
