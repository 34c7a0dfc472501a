/* Events come by the million, and each is much like the one before. So a field is stored as its
 * difference from that one's, seven bits to a byte, with the sign lowest; one bit says that length
 * and weight are the same, and left out. They lie in blocks that can be read alone, so that a short
 * span of a long recording is quick to find. */
#include "ncprof/model/events.h"

#include <math.h>

#include "ncprof/base/hash.h"
#include "ncprof/base/varint.h"

#define BLOCK_EVENTS 4096
#define MOST_EVENT_BYTES 40
/* About 73 years either way, beside the 146 that a time since 1970 may take. */
#define EARLIEST (INT64_MIN / 4)
#define LATEST (INT64_MAX / 2)

struct event_block {
    size_t offset;
    struct interval span;
};

struct interval interval_overlap(struct interval a, struct interval b)
{
    int64_t from = MAX(a.from, b.from);
    return (struct interval){from, MAX(from, MIN(a.to, b.to))};
}

struct interval interval_cover(struct interval a, struct interval b)
{
    if (a.from == a.to || b.from == b.to)
        return a.from == a.to ? b : a;
    return (struct interval){MIN(a.from, b.from), MAX(a.to, b.to)};
}

static int64_t weight_before(const struct event *event, int64_t time)
{
    if (time <= event->start)
        return 0;
    if (time >= event->start + event->length)
        return event->weight;
    double part = (double)(time - event->start) / (double)event->length;
    return part < 1 ? (int64_t)trunc((double)event->weight * part) : event->weight;
}

int64_t event_weight_in(const struct event *event, struct interval span)
{
    return weight_before(event, span.to) - weight_before(event, span.from);
}

static uint64_t difference(int64_t value, int64_t before)
{
    uint64_t bits = (uint64_t)value - (uint64_t)before;
    return bits << 1 ^ -(bits >> 63);
}

static int64_t plus_difference(int64_t before, uint64_t bits)
{
    return (int64_t)((uint64_t)before + (bits >> 1 ^ -(bits & 1)));
}

static inline uint64_t take(const uint8_t **at)
{
    uint64_t byte = *(*at)++, bits = byte & 0x7f;
    for (unsigned shift = 7; byte >= 0x80; shift += 7) {
        byte = *(*at)++;
        bits |= (byte & 0x7f) << shift;
    }
    return bits;
}

void event_log_add(struct event_log *log, const struct event *event)
{
    int64_t start = MIN(MAX(event->start, EARLIEST), LATEST - 1);
    int64_t length = MIN(MAX(event->length, 0), LATEST - MAX(start, 0));
    struct interval span = {start, start + MAX(length, 1)};
    VEC_PAD(&log->by_metric, (size_t)event->metric + 1);
    struct event_track *track = &log->by_metric.items[event->metric];
    if (track->count++ % BLOCK_EVENTS == 0) {
        VEC_PUSH(&track->blocks, (struct event_block){track->bytes.length, span});
        track->last = (struct event){0};
    }
    bool is_alike = length == track->last.length && event->weight == track->last.weight;
    char *at = text_extend(&track->bytes, MOST_EVENT_BYTES);
    at = put_varint(at, difference(start, track->last.start));
    at = put_varint(at, difference(event->sample, track->last.sample) << 1 | is_alike);
    if (!is_alike) {
        at = put_varint(at, difference(length, track->last.length));
        at = put_varint(at, difference(event->weight, track->last.weight));
    }
    track->bytes.length = (size_t)(at - track->bytes.bytes);
    track->last = (struct event){start, length, event->weight, event->sample, event->metric};
    track->weight += (uint64_t)event->weight;
    VEC_LAST(&track->blocks).span = interval_cover(VEC_LAST(&track->blocks).span, span);
    log->span = interval_cover(log->span, span);
    log->count++;
}

static bool enter_block(struct event_cursor *cursor, const struct event_track *track)
{
    struct interval wanted = cursor->wanted;
    for (; cursor->index < track->count; cursor->index += BLOCK_EVENTS) {
        const struct event_block *block = &track->blocks.items[cursor->index / BLOCK_EVENTS];
        if (wanted.from == wanted.to ||
            (block->span.from < wanted.to && block->span.to > wanted.from)) {
            cursor->offset = block->offset;
            cursor->event = (struct event){.metric = cursor->metric};
            return true;
        }
    }
    return false;
}

bool event_next(struct event_cursor *cursor)
{
    if (cursor->index >= event_count(cursor->log, cursor->metric))
        return false;
    const struct event_track *track = &cursor->log->by_metric.items[cursor->metric];
    if (cursor->index % BLOCK_EVENTS == 0 && !enter_block(cursor, track))
        return false;
    const uint8_t *bytes = (const uint8_t *)track->bytes.bytes, *at = bytes + cursor->offset;
    struct event *event = &cursor->event;
    event->start = plus_difference(event->start, take(&at));
    uint64_t bits = take(&at);
    event->sample = (uint32_t)plus_difference(event->sample, bits >> 1);
    if (!(bits & 1)) {
        event->length = plus_difference(event->length, take(&at));
        event->weight = plus_difference(event->weight, take(&at));
    }
    cursor->offset = (size_t)(at - bytes);
    cursor->index++;
    return true;
}

static void free_track(struct event_track *track)
{
    text_free(&track->bytes);
    VEC_FREE(&track->blocks);
}

void event_log_renumber(struct event_log *log, const uint32_t *numbers)
{
    struct event_log old = *log;
    *log = (struct event_log){.span = old.span};
    for (size_t metric = 0; metric < old.by_metric.count; metric++) {
        if (numbers[metric] == NO_INDEX) {
            free_track(&old.by_metric.items[metric]);
            continue;
        }
        VEC_PAD(&log->by_metric, (size_t)numbers[metric] + 1);
        log->by_metric.items[numbers[metric]] = old.by_metric.items[metric];
        log->count += old.by_metric.items[metric].count;
    }
    VEC_FREE(&old.by_metric);
}

void event_log_free(struct event_log *log)
{
    for (size_t metric = 0; metric < log->by_metric.count; metric++)
        free_track(&log->by_metric.items[metric]);
    VEC_FREE(&log->by_metric);
    *log = (struct event_log){0};
}
