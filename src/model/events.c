/* Events come by the million, and each is much like the one before. So a field is stored as its
 * difference from that one's, seven bits to a byte, with the sign lowest. They lie in blocks that
 * can be read alone, so that a short span of a long recording is quick to find. */
#include "ncprof/model/events.h"

#include <math.h>

#include "ncprof/base/hash.h"

#define BLOCK_EVENTS 4096
#define MOST_EVENT_BYTES 50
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

static char *put_difference(char *at, int64_t value, int64_t before)
{
    uint64_t difference = (uint64_t)value - (uint64_t)before;
    uint64_t bits = difference << 1 ^ -(difference >> 63);
    for (; bits >= 0x80; bits >>= 7)
        *at++ = (char)(bits | 0x80);
    *at++ = (char)bits;
    return at;
}

static inline int64_t take_difference(const uint8_t **at, int64_t before)
{
    uint64_t byte = *(*at)++, bits = byte & 0x7f;
    for (unsigned shift = 7; byte >= 0x80; shift += 7) {
        byte = *(*at)++;
        bits |= (byte & 0x7f) << shift;
    }
    return (int64_t)((uint64_t)before + (bits >> 1 ^ -(bits & 1)));
}

void event_log_add(struct event_log *log, struct event event)
{
    event.start = MIN(MAX(event.start, EARLIEST), LATEST - 1);
    event.length = MIN(MAX(event.length, 0), LATEST - MAX(event.start, 0));
    struct interval span = {event.start, event.start + MAX(event.length, 1)};
    if (log->count++ % BLOCK_EVENTS == 0) {
        VEC_PUSH(&log->blocks, (struct event_block){log->bytes.length, span});
        log->last = (struct event){0};
    }
    char *at = text_extend(&log->bytes, MOST_EVENT_BYTES);
    at = put_difference(at, event.start, log->last.start);
    at = put_difference(at, event.length, log->last.length);
    at = put_difference(at, event.weight, 0);
    at = put_difference(at, event.sample, log->last.sample);
    at = put_difference(at, event.metric, 0);
    log->bytes.length = (size_t)(at - log->bytes.bytes);
    log->last = event;
    VEC_LAST(&log->blocks).span = interval_cover(VEC_LAST(&log->blocks).span, span);
    log->span = interval_cover(log->span, span);
    VEC_PAD(&log->by_metric, (size_t)event.metric + 1);
    log->by_metric.items[event.metric].count++;
    log->by_metric.items[event.metric].weight += (uint64_t)event.weight;
}

static bool enter_block(struct event_cursor *cursor)
{
    struct interval wanted = cursor->wanted;
    for (; cursor->index < cursor->log->count; cursor->index += BLOCK_EVENTS) {
        const struct event_block *block = &cursor->log->blocks.items[cursor->index / BLOCK_EVENTS];
        if (wanted.from == wanted.to ||
            (block->span.from < wanted.to && block->span.to > wanted.from)) {
            cursor->offset = block->offset;
            cursor->event = (struct event){0};
            return true;
        }
    }
    return false;
}

bool event_next(struct event_cursor *cursor)
{
    if (cursor->index >= cursor->log->count ||
        (cursor->index % BLOCK_EVENTS == 0 && !enter_block(cursor)))
        return false;
    const uint8_t *bytes = (const uint8_t *)cursor->log->bytes.bytes, *at = bytes + cursor->offset;
    struct event event = cursor->event;
    event.start = take_difference(&at, event.start);
    event.length = take_difference(&at, event.length);
    event.weight = take_difference(&at, 0);
    event.sample = (uint32_t)take_difference(&at, event.sample);
    event.metric = (uint32_t)take_difference(&at, 0);
    cursor->event = event;
    cursor->offset = (size_t)(at - bytes);
    cursor->index++;
    return true;
}

void event_log_renumber(struct event_log *log, const uint32_t *numbers)
{
    struct event_log old = *log;
    *log = (struct event_log){0};
    for (struct event_cursor cursor = {.log = &old}; event_next(&cursor);) {
        struct event event = cursor.event;
        event.metric = numbers[event.metric];
        if (event.metric != NO_INDEX)
            event_log_add(log, event);
    }
    event_log_free(&old);
}

void event_log_free(struct event_log *log)
{
    text_free(&log->bytes);
    VEC_FREE(&log->blocks);
    VEC_FREE(&log->by_metric);
    *log = (struct event_log){0};
}
