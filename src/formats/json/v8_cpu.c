/* Gives the nodes of a .cpuprofile their samples and their time. */
#include "ncprof/base/date.h"
#include "ncprof/base/number.h"
#include "ncprof/formats/json/v8.h"

enum {
    METRIC_SAMPLES,
    METRIC_TIME
};

struct moment {
    int64_t time;
    uint32_t node;
    uint32_t order;
};

/* The part of a node's self that one of its lines is due. */
struct line_share {
    int64_t hits;
    int64_t time;
    uint32_t sample;
};

typedef VEC(struct line_share) share_vec;

static int compare_moments(const void *left, const void *right)
{
    const struct moment *a = left, *b = right;
    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

/* The start or the end in nanoseconds; 0 if it is nonsense. */
static int64_t clock_time(const struct v8 *v8, amount time)
{
    int64_t nanoseconds = 0;
    round_product(time, v8->nested ? NANOSECONDS_PER_SECOND : MICROSECOND, &nanoseconds);
    return nanoseconds;
}

/* Samples can be out of order, which shows as a negative delta. Once they are sorted, each lasts
 * until the next, as in Chrome's DevTools. One more moment marks the end. The caller frees them. */
static struct moment *list_moments(struct v8 *v8)
{
    size_t count = v8->samples.count;
    struct moment *moments = allocate(count + 1, sizeof *moments);
    bool sorted = true;
    for (uint32_t i = 0; i < count; i++) {
        moments[i] = (struct moment){v8->times.items[i], (uint32_t)v8->samples.items[i], i};
        if (v8->times_are_deltas)
            builder_add(v8->builder, &moments[i].time,
                        i ? moments[i - 1].time : clock_time(v8, v8->start));
        sorted &= i == 0 || moments[i].time >= moments[i - 1].time;
    }
    VEC_FREE(&v8->samples);
    VEC_FREE(&v8->times);
    if (!sorted)
        qsort(moments, count, sizeof *moments, compare_moments);
    wide_integer first = moments[0].time, last = moments[count - 1].time;
    wide_integer end = clock_time(v8, v8->end);
    int64_t mean = 0, span;
    round_quotient(last - first, MAX(count - 1, 1), &mean);
    if (!v8->times_are_deltas || end < last)
        end = last + mean;
    if (!round_quotient(end, 1, &moments[count].time) || !round_quotient(end - first, 1, &span))
        error_record(v8->builder->error, "the time of a sample overflows 64 bits");
    return moments;
}

/* The list of samples, where there is one, is more exact than the nodes' own counts. Turns its ids
 * into indexes, and returns how many samples there are. */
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
        v8->samples.items[i] = node;
        if (node != NO_INDEX)
            v8->nodes.items[node].hits++;
    }
    return total + (int64_t)v8->samples.count;
}

static int64_t share_of(int64_t whole, int64_t part, int64_t parts)
{
    int64_t share = whole;
    if (part < parts)
        round_quotient((wide_integer)whole * part, parts, &share);
    return share;
}

/* Shares a node's self between its lines, so that the parts add up exactly. */
static void share_self(struct v8 *v8, uint32_t index, share_vec *shares)
{
    const struct v8_node *node = &v8->nodes.items[index];
    struct call *call = &v8->tree.calls.items[index];
    uint32_t location = call->location;
    const struct tick whole = {0, 1};
    bool by_line = node->tick_count > 0 && node->frame.file && location != NO_INDEX;
    const struct tick *ticks = by_line ? v8->ticks.items + node->first_tick : &whole;
    size_t count = by_line ? node->tick_count : 1;
    int64_t all = 0, before = 0;
    for (size_t i = 0; i < count; i++)
        builder_add(v8->builder, &all, ticks[i].count);
    for (size_t i = 0; i < count && node->hits && !v8->builder->error->failed; i++) {
        int64_t after = before + ticks[i].count;
        if (by_line)
            call->location = scripts_location(v8->scripts, node->function, ticks[i].line);
        struct line_share share = {
            share_of(node->hits, after, all) - share_of(node->hits, before, all),
            share_of(node->self, after, all) - share_of(node->self, before, all),
            v8_sample(v8, index)};
        VEC_PUSH(shares, share);
        before = after;
    }
    call->location = location;
}

/* With no times, every sample lasts as long as any other. */
static void add_untimed(struct v8 *v8, int64_t hits, int64_t duration)
{
    share_vec shares = {0};
    for (uint32_t i = 0; i < v8->nodes.count; i++) {
        struct v8_node *node = &v8->nodes.items[i];
        node->self = share_of(duration, node->hits, hits);
        share_self(v8, i, &shares);
    }
    for (size_t i = 0; i < shares.count; i++)
        builder_add_values(v8->builder, shares.items[i].sample,
                           (int64_t[]){shares.items[i].hits, shares.items[i].time});
    VEC_FREE(&shares);
}

/* V8 says how often each line was hit, but not when. So a node's hits are shuffled, always alike,
 * and any stretch of time gets a fair part of each line. */
struct hit_order {
    share_vec shares;
    index_vec hits;      /* shares, node after node */
    index_vec next_hit;  /* by node */
    index_vec first_due; /* by node: its shares before this one have had all their time */
};

static void order_hits(struct v8 *v8, uint32_t node, struct hit_order *order)
{
    size_t first = order->hits.count;
    VEC_PUSH(&order->next_hit, (uint32_t)first);
    VEC_PUSH(&order->first_due, (uint32_t)order->shares.count);
    share_self(v8, node, &order->shares);
    for (uint32_t share = VEC_LAST(&order->first_due); share < order->shares.count; share++) {
        for (int64_t i = 0; i < order->shares.items[share].hits; i++) {
            VEC_PUSH(&order->hits, share);
            size_t count = order->hits.count - first;
            uint32_t *other = &order->hits.items[first + (size_t)(hash_mix(count, node) % count)];
            VEC_LAST(&order->hits) = *other;
            *other = share;
        }
    }
}

/* What the line is no longer due of the sample's time goes to the node's other lines. */
static void add_moment(struct builder *builder, struct hit_order *order, struct moment moment,
                       int64_t time)
{
    struct line_share *shares = order->shares.items;
    struct line_share *share = &shares[order->hits.items[order->next_hit.items[moment.node]++]];
    builder_add_event(builder, &(struct event){moment.time, 0, 1, share->sample, METRIC_SAMPLES});
    while (time > 0) {
        uint32_t *due = &order->first_due.items[moment.node];
        while (!share->time) {
            share = &shares[*due];
            *due += !share->time;
        }
        int64_t part = MIN(time, share->time);
        builder_add_event(builder,
                          &(struct event){moment.time, 0, part, share->sample, METRIC_TIME});
        share->time -= part;
        time -= part;
    }
}

/* Returns the time from the first sample to the end of the last. */
static int64_t add_timed(struct v8 *v8)
{
    const struct error *error = v8->builder->error;
    size_t count = v8->samples.count;
    struct moment *moments = list_moments(v8);
    struct hit_order order = {0};
    VEC_RESERVE(&order.next_hit, v8->nodes.count);
    VEC_RESERVE(&order.hits, count);
    for (size_t i = 0; i < count && !error->failed; i++)
        v8->nodes.items[moments[i].node].self += moments[i + 1].time - moments[i].time;
    for (uint32_t i = 0; i < v8->nodes.count; i++)
        order_hits(v8, i, &order);
    for (size_t i = 0; i < count && !error->failed; i++)
        add_moment(v8->builder, &order, moments[i], moments[i + 1].time - moments[i].time);
    int64_t span = error->failed ? 0 : moments[count].time - moments[0].time;
    VEC_FREE(&order.shares);
    VEC_FREE(&order.hits);
    VEC_FREE(&order.next_hit);
    VEC_FREE(&order.first_due);
    free(moments);
    return span;
}

void v8_add_cpu_samples(struct v8 *v8)
{
    struct builder *builder = v8->builder;
    builder_metric(builder, SLICE("samples"), SLICE("count"));
    builder_metric(builder, SLICE("time"), SLICE("nanoseconds"));
    int64_t hits = count_hits(v8), span = 0;
    int64_t duration = v8->end > v8->start ? clock_time(v8, v8->end - v8->start) : 0;
    if (!v8->samples.count || !v8->times.count)
        add_untimed(v8, hits, duration);
    else if (v8->times.count < v8->samples.count)
        error_record(builder->error, "the profile has %zu samples, but times for only %zu",
                     v8->samples.count, v8->times.count);
    else if (!builder->error->failed)
        span = add_timed(v8);
    builder->recording->duration = MAX(builder->recording->duration, duration ? duration : span);
    for (uint32_t i = METRIC_SAMPLES; i <= METRIC_TIME; i++) {
        builder_add(builder, &builder_metric_at(builder, i)->samples[SIDE_AFTER], hits);
        builder_metric_at(builder, i)->subject = SUBJECT_WALL;
    }
}
