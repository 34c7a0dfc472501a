/* Events come by the million, and each is much like the one before. So a field is stored as its
 * difference from that one's, seven bits to a byte, with the sign lowest. */
#include "ncprof/model/events.h"

#include "ncprof/base/hash.h"

static void add_difference(struct text *bytes, int64_t value, int64_t before)
{
    uint64_t difference = (uint64_t)value - (uint64_t)before;
    uint64_t bits = difference << 1 ^ -(difference >> 63);
    for (; bits >= 0x80; bits >>= 7)
        text_add_char(bytes, (char)(bits | 0x80));
    text_add_char(bytes, (char)bits);
}

static int64_t take_difference(struct event_cursor *cursor, int64_t before)
{
    uint64_t bits = 0, byte = 0x80;
    for (unsigned shift = 0; byte >= 0x80; shift += 7) {
        byte = (uint8_t)cursor->log->bytes.bytes[cursor->offset++];
        bits |= (byte & 0x7f) << shift;
    }
    return (int64_t)((uint64_t)before + (bits >> 1 ^ -(bits & 1)));
}

void event_log_add(struct event_log *log, struct event event)
{
    add_difference(&log->bytes, event.start, log->last.start);
    add_difference(&log->bytes, event.length, log->last.length);
    add_difference(&log->bytes, event.weight, 0);
    add_difference(&log->bytes, event.sample, log->last.sample);
    add_difference(&log->bytes, event.metric, 0);
    log->last = event;
    log->count++;
}

bool event_next(struct event_cursor *cursor)
{
    struct event *event = &cursor->event;
    if (cursor->offset == cursor->log->bytes.length)
        return false;
    event->start = take_difference(cursor, event->start);
    event->length = take_difference(cursor, event->length);
    event->weight = take_difference(cursor, 0);
    event->sample = (uint32_t)take_difference(cursor, event->sample);
    event->metric = (uint32_t)take_difference(cursor, 0);
    return true;
}

void event_log_renumber(struct event_log *log, const uint32_t *numbers)
{
    struct event_log old = *log;
    *log = (struct event_log){0};
    for (struct event_cursor cursor = {.log = &old}; event_next(&cursor);) {
        cursor.event.metric = numbers[cursor.event.metric];
        if (cursor.event.metric != NO_INDEX)
            event_log_add(log, cursor.event);
    }
    event_log_free(&old);
}

void event_log_free(struct event_log *log)
{
    text_free(&log->bytes);
    *log = (struct event_log){0};
}
