/* Cuts a timeline into bins, and finds its spikes. */
#include <math.h>

#include "ncprof/base/date.h"
#include "ncprof/base/sort.h"
#include "timed_sample.h"

#define EVENTS_BETWEEN_TICKS 65536
#define FEWEST_BINS_FOR_SPIKES 4

/* A function is unusual in a bin where it is this many deviations above its median, and a bin is in
 * a spike if what is unusual there comes to this share of a typical bin. */
#define DEVIATIONS 4
#define SPIKE_SHARE 0.25
/* Makes the median of the absolute deviations a standard deviation. */
#define NORMAL_SPREAD 1.48

struct charter {
    const struct timeline *timeline;
    chart *bins;
    double (*watched)[WATCHED + 1]; /* by bin */
    size_t at;                      /* the bin of the last event */
};

static int64_t round_length(int64_t least)
{
    static const int64_t hundredths[] = {100, 125, 150, 200, 250, 300, 400, 500, 600, 800};
    static const int64_t seconds[] = {10,  15,  20,  30,  40,  60,  90,   120,
                                      180, 240, 300, 450, 600, 900, 1200, 1800};
    const int64_t hour = 3600 * NANOSECONDS_PER_SECOND;
    for (int64_t power = 1; power < 10 * NANOSECONDS_PER_SECOND; power *= 10)
        for (size_t i = 0; i < COUNT_OF(hundredths); i++)
            if (power * hundredths[i] / 100 >= least)
                return power * hundredths[i] / 100;
    for (size_t i = 0; i < COUNT_OF(seconds); i++)
        if (seconds[i] * NANOSECONDS_PER_SECOND >= least)
            return seconds[i] * NANOSECONDS_PER_SECOND;
    return (least + hour - 1) / hour * hour;
}

static void cut_evenly(chart *bins, struct interval span, int64_t end, size_t most)
{
    int64_t length = round_length((span.to - span.from - 1) / (int64_t)most + 1);
    for (int64_t from = span.from; from < span.to; from += length) {
        /* A last bin that is only a sliver would make much of one sample. */
        double extent = (double)MAX(MIN(length, span.to - from), (length + 1) / 2);
        VEC_PUSH(bins,
                 (struct bin){{from, span.to < end ? MIN(from + length, span.to) : from + length},
                              .extent = extent});
    }
}

static int64_t edge_before(const struct timeline *timeline, size_t index)
{
    const value_vec *times = &timeline->file_times;
    if (index >= times->count)
        return INT64_MAX;
    return index ? round_time_between(times->items[index - 1], times->items[index]) : 0;
}

static void cut_by_files(chart *bins, const struct timeline *timeline, struct interval span,
                         size_t most)
{
    const value_vec *times = &timeline->file_times;
    size_t first = 0, end = times->count;
    while (first + 1 < end && times->items[first] < span.from)
        first++;
    while (end > first + 1 && times->items[end - 1] >= span.to)
        end--;
    for (size_t step = (end - first - 1) / most + 1; first < end; first += step)
        VEC_PUSH(bins, (struct bin){.span = {edge_before(timeline, first),
                                             edge_before(timeline, MIN(first + step, end))}});
}

/* The bin that holds a time, or else the nearest. */
static size_t bin_at(struct charter *charter, int64_t time)
{
    const struct bin *bins = charter->bins->items;
    if (interval_holds(bins[charter->at].span, time))
        return charter->at;
    size_t low = 0, high = charter->bins->count - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (bins[middle].span.to <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return charter->at = low;
}

/* Unsigned, since a file may have weights that overflow. */
static inline void add_to_bin(struct bin_weight *sum, int64_t weight, bool marked)
{
    sum->all = (int64_t)((uint64_t)sum->all + (uint64_t)weight);
    sum->marked = (int64_t)((uint64_t)sum->marked + (uint64_t)(marked ? weight : 0));
}

static inline void add_weight(struct charter *charter, size_t index, struct timed_sample sample,
                              int64_t weight)
{
    struct bin *bin = &charter->bins->items[index];
    add_to_bin(&bin->weight, weight, sample.marked);
    if (sample.lane < MOST_LANES)
        add_to_bin(&bin->lanes[sample.lane], weight, sample.marked);
    charter->watched[index][sample.watched] += (double)weight;
}

static bool add_events(struct charter *charter)
{
    const struct view *view = charter->timeline->view;
    const chart *bins = charter->bins;
    int64_t origin = view->recorded->recording.timing->span.from;
    struct event_cursor cursor = {
        &view->recorded->events, view->spec.metric,
        .wanted = {origin + bins->items[0].span.from,
                   origin + MIN(VEC_LAST(bins).span.to, charter->timeline->length)}};
    while (event_next(&cursor)) {
        if (cursor.index % EVENTS_BETWEEN_TICKS == 0 &&
            !progress_tick(view->progress, "counting", cursor.index,
                           event_count(cursor.log, cursor.metric)))
            return false;
        struct event event = cursor.event;
        if (charter->timeline->samples[event.sample].watched == DROPPED)
            continue;
        event.start -= origin;
        size_t at = bin_at(charter, event.start);
        do
            add_weight(charter, at, charter->timeline->samples[event.sample],
                       event_weight_in(&event, bins->items[at].span));
        while (++at < bins->count && bins->items[at].span.from < event.start + event.length);
    }
    return true;
}

static void add_files(struct charter *charter)
{
    const struct view *view = charter->timeline->view;
    const struct profile *profile = view->recorded;
    int64_t origin = profile->recording.timing->span.from;
    bool by_duration = timeline_is_by_duration(charter->timeline);
    for (size_t i = 0; i < profile->series.count; i++) {
        const struct series_file *file = &profile->series.items[i];
        struct bin *bin = &charter->bins->items[bin_at(charter, file->time - origin)];
        if (file->side == SIDE_AFTER && interval_holds(bin->span, file->time - origin)) {
            bin->files += file->count;
            bin->extent += (double)file->count * (by_duration ? (double)file->duration : 1);
        }
    }
    for (size_t i = 0; i < profile->samples.list.count; i++) {
        const struct series_file *file = profile_file_of(profile, i);
        size_t at = file ? bin_at(charter, file->time - origin) : 0;
        if (file && charter->timeline->samples[i].watched != DROPPED &&
            interval_holds(charter->bins->items[at].span, file->time - origin))
            add_weight(charter, at, charter->timeline->samples[i], view->own_values[i]);
    }
}

/* It reorders the sizes, which must not be negative. */
static double median(struct ranked *sizes, size_t count)
{
    sort_ranked(sizes, count);
    return sizes[count / 2].size;
}

/* A slow phase of one thread leaves the total as it was, so each function is watched by itself. */
static void find_spikes(const struct charter *charter)
{
    const struct metric *metric = charter->timeline->view->metric;
    struct bin *bins = charter->bins->items;
    size_t count = charter->bins->count;
    double one_sample = metric->samples[SIDE_AFTER] ? (double)metric->total[SIDE_AFTER] /
                                                          (double)metric->samples[SIDE_AFTER]
                                                    : 0;
    struct ranked *sizes = allocate(count, sizeof *sizes);
    for (size_t function = 0; function <= WATCHED; function++) {
        for (size_t i = 0; i < count; i++)
            sizes[i].size = fabs(charter->watched[i][function]) / bins[i].extent;
        double usual = median(sizes, count);
        for (size_t i = 0; i < count; i++)
            sizes[i].size = fabs(sizes[i].size - usual);
        double spread = NORMAL_SPREAD * median(sizes, count);
        for (size_t i = 0; i < count; i++) {
            double chance =
                sqrt(one_sample * MAX(usual * bins[i].extent, one_sample)) / bins[i].extent;
            double excess = charter->watched[i][function] / bins[i].extent - usual;
            bins[i].surprise += excess > DEVIATIONS * MAX(spread, chance) ? excess : 0;
        }
    }
    for (size_t i = 0; i < count; i++)
        sizes[i].size = fabs((double)bins[i].weight.all) / bins[i].extent;
    double least = SPIKE_SHARE * median(sizes, count);
    for (size_t i = 0; i < count; i++)
        bins[i].surprise = bins[i].surprise > least ? bins[i].surprise : 0;
    free(sizes);
}

bool chart_build(chart *bins, const struct timeline *timeline, struct interval span, size_t most)
{
    bins->count = 0;
    span = interval_overlap(span, (struct interval){0, timeline->length});
    span.to = MAX(span.to, span.from + 1);
    if (timeline->file_times.count)
        cut_by_files(bins, timeline, span, MAX(most, 1));
    else
        cut_evenly(bins, span, timeline->length, MAX(most, 1));
    struct charter charter = {timeline, bins,
                              .watched = allocate(bins->count, sizeof *charter.watched)};
    bool done = true;
    if (timeline->file_times.count)
        add_files(&charter);
    else
        done = add_events(&charter);
    for (size_t i = 0; i < bins->count; i++)
        bins->items[i].extent = MAX(bins->items[i].extent, 1);
    if (done && bins->count >= FEWEST_BINS_FOR_SPIKES)
        find_spikes(&charter);
    free(charter.watched);
    return done;
}

/* A spike ends at two ordinary bins in a row. */
static uint32_t end_of_spike(const chart *bins, uint32_t first, double *size)
{
    uint32_t last = first;
    *size = 0;
    for (uint32_t i = first; i < bins->count && i <= last + 1 + !bins->items[i].files; i++) {
        last = bins->items[i].surprise > 0 ? i : last;
        *size += bins->items[i].surprise * bins->items[i].extent;
    }
    return last;
}

uint32_t chart_next_spike(const chart *bins, uint32_t at, uint32_t *last)
{
    VEC(struct ranked) spikes = {0};
    uint32_t current = NO_INDEX;
    double size;
    for (uint32_t i = 0; i < bins->count; i++) {
        if (bins->items[i].surprise <= 0)
            continue;
        uint32_t end = end_of_spike(bins, i, &size);
        VEC_PUSH(&spikes, (struct ranked){size, i});
        current = at >= i && at <= end ? i : current;
        i = end;
    }
    sort_ranked(spikes.items, spikes.count);
    uint32_t next = spikes.count ? spikes.items[0].index : NO_INDEX;
    for (size_t i = 1; i < spikes.count; i++)
        next = spikes.items[i - 1].index == current ? spikes.items[i].index : next;
    if (next != NO_INDEX)
        *last = end_of_spike(bins, next, &size);
    VEC_FREE(&spikes);
    return next;
}
