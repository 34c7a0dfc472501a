/* Gives the nodes of a .cpuprofile their samples and their time. */
#include "ncprof/base/date.h"
#include "ncprof/base/number.h"
#include "v8.h"

enum {
    METRIC_SAMPLES,
    METRIC_TIME
};

struct moment {
    int64_t time;
    uint32_t node;
    uint32_t order;
};

static int compare_moments(const void *left, const void *right)
{
    const struct moment *a = left, *b = right;
    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

/* Samples can be out of order, which shows as a negative delta. Once they are sorted, each lasts
 * until the next, as in Chrome's DevTools. The last lasts until the end, where that is known. */
static void time_samples(struct v8 *v8)
{
    struct builder *builder = v8->builder;
    size_t count = v8->samples.count;
    struct moment *moments = allocate(count + 1, sizeof *moments);
    bool sorted = true;
    for (uint32_t i = 0; i < count; i++) {
        moments[i] = (struct moment){v8->times.items[i], v8_find_node(v8, v8->samples.items[i]), i};
        if (i > 0 && v8->times_are_deltas)
            builder_add(builder, &moments[i].time, moments[i - 1].time);
        sorted &= i == 0 || moments[i].time >= moments[i - 1].time;
    }
    if (!sorted)
        qsort(moments, count, sizeof *moments, compare_moments);
    amount last = (amount)moments[count - 1].time, end = (amount)builder->recording->duration;
    if (!v8->times_are_deltas || end < last)
        end = last + (last - (amount)moments[0].time) / (amount)MAX(count - 1, 1);
    for (size_t i = 0; i < count && !builder->error->failed; i++) {
        int64_t time = 0;
        if (!round_to_integer((i + 1 < count ? (amount)moments[i + 1].time : end) -
                                  (amount)moments[i].time,
                              &time))
            error_record(builder->error, "the time of a sample overflows 64 bits");
        builder_add(builder, &v8->nodes.items[moments[i].node].self, time);
    }
    free(moments);
}

/* The list of samples, where there is one, is more exact than the nodes' own counts. Returns how
 * many there are. */
static int64_t count_hits(struct v8 *v8)
{
    int64_t total = 0;
    for (size_t i = 0; i < v8->nodes.count; i++) {
        if (v8->samples.count || v8->nodes.items[i].hits < 0)
            v8->nodes.items[i].hits = 0;
        builder_add(v8->builder, &total, v8->nodes.items[i].hits);
    }
    for (size_t i = 0; i < v8->samples.count; i++) {
        uint32_t node = v8_find_node(v8, v8->samples.items[i]);
        if (node != NO_INDEX)
            v8->nodes.items[node].hits++;
    }
    return total + (int64_t)v8->samples.count;
}

static int64_t share_of(int64_t whole, amount part, amount parts)
{
    int64_t share = whole;
    if (part < parts)
        round_to_integer((amount)whole * part / parts, &share);
    return share;
}

/* Shares a node's self between its lines, so that the parts add up exactly. */
static void add_self(struct v8 *v8, uint32_t index)
{
    struct builder *builder = v8->builder;
    const struct v8_node *node = &v8->nodes.items[index];
    struct call *call = &v8->tree.calls.items[index];
    uint32_t location = call->location;
    const struct tick whole = {node->line, 1};
    bool by_line = node->tick_count > 0 && node->file && location != NO_INDEX;
    const struct tick *ticks = by_line ? v8->ticks.items + node->first_tick : &whole;
    size_t count = by_line ? node->tick_count : 1;
    amount all = 0, before = 0;
    for (size_t i = 0; i < count; i++)
        all += (amount)ticks[i].count;
    for (size_t i = 0; i < count && !builder->error->failed; i++) {
        amount after = before + (amount)ticks[i].count;
        if (by_line) {
            struct site site = builder_site_at(builder, location);
            site.line = ticks[i].line;
            call->location = builder_site(builder, &site);
        }
        uint32_t sample = v8_sample(v8, index);
        builder_add_value(builder, sample, METRIC_SAMPLES,
                          share_of(node->hits, after, all) - share_of(node->hits, before, all));
        builder_add_value(builder, sample, METRIC_TIME,
                          share_of(node->self, after, all) - share_of(node->self, before, all));
        before = after;
    }
    call->location = location;
}

void v8_add_cpu_samples(struct v8 *v8)
{
    struct builder *builder = v8->builder;
    builder_metric(builder, SLICE("samples"), SLICE("count"));
    builder_metric(builder, SLICE("time"), SLICE("nanoseconds"));
    if (v8->end > v8->start)
        round_to_integer((v8->end - v8->start) *
                             (v8->nested ? NANOSECONDS_PER_SECOND : MICROSECOND),
                         &builder->recording->duration);
    int64_t hits = count_hits(v8);
    bool timed = v8->samples.count > 0 && v8->times.count > 0;
    if (timed && v8->times.count < v8->samples.count)
        error_record(builder->error, "the profile has %zu samples, but times for only %zu",
                     v8->samples.count, v8->times.count);
    else if (timed)
        time_samples(v8);
    for (uint32_t i = 0; i < v8->nodes.count && !builder->error->failed; i++) {
        if (!timed)
            v8->nodes.items[i].self = share_of(builder->recording->duration,
                                               (amount)v8->nodes.items[i].hits, (amount)hits);
        if (v8->nodes.items[i].hits)
            add_self(v8, i);
    }
    for (uint32_t i = METRIC_SAMPLES; i <= METRIC_TIME; i++) {
        builder_metric_at(builder, i)->samples[SIDE_AFTER] = hits;
        builder_metric_at(builder, i)->subject = SUBJECT_WALL;
    }
}
