/* Tells the output of `perf script` from other text. */
#include "ncprof/io/clean.h"
#include "perf.h"

#define PROBED_LINES 500
#define PROSE_LINES 20
#define WEAKLY_PROBED_BYTES 4096

/* A frame that prose or a hex dump would not make by chance. */
static bool is_evident_frame(struct slice line)
{
    if (!perf_is_frame(line))
        return false;
    if (slice_ends(slice_trim_end(line), ")") && !slice_contains(line, " (in "))
        return slice_ends(slice_trim_end(line), " (inlined)") || slice_contains(line, " (/") ||
               slice_contains(line, " ([");
    return slice_starts(line, "\t") &&
           perf_payload_frame(line).start == slice_trim_start(line).start;
}

static bool is_evident_header(const struct perf_header *header, struct slice following)
{
    if (header->time.length && header->event.length && perf_read_task(header->task).has_tid &&
        (header->period >= 0 || slice_contains(header->event, ":")))
        return true;
    struct slice frame = perf_payload_frame(header->payload), next = {0};
    if (frame.length && (header->time.length || is_evident_frame(frame)))
        return true;
    while (slice_take_line(&following, &next) && !slice_trim(next).length)
        continue;
    return is_evident_frame(next);
}

bool perf_has_headers(struct slice head)
{
    struct slice line;
    struct perf_header header;
    for (size_t lines = 0; lines < PROBED_LINES && slice_take_line(&head, &line);) {
        if (slice_starts(line, "#"))
            continue;
        if (!slice_starts(line, "\t ") && perf_read_header(line, &header) &&
            is_evident_header(&header, head))
            return true;
        lines++;
    }
    return false;
}

/* With neither call graphs nor modules, only the alignment shows a frame. */
static bool ends_in_frame(struct slice line)
{
    struct slice frame = perf_payload_frame(line), address;
    return slice_take_word(&frame, &address) && address.length >= 6 && frame.length > 1 &&
           !is_blank(frame.start[1]) && !is_digit(frame.start[1]);
}

static bool has_evident_frame(struct slice line)
{
    return is_evident_frame(line) || is_evident_frame(perf_payload_frame(line));
}

static bool is_mostly(struct slice head, bool (*is_frame)(struct slice line))
{
    struct slice line;
    size_t frames = 0, others = 0;
    while (frames + others < PROBED_LINES && others < frames + PROSE_LINES &&
           slice_take_line(&head, &line)) {
        if (is_frame(line))
            frames++;
        else if (slice_trim(line).length && !slice_starts(line, "#"))
            others++;
    }
    return frames && frames >= others;
}

enum match perf_probe(struct slice head)
{
    if (has_nul(head))
        return MATCH_NO;
    if (perf_has_headers(head) || is_mostly(head, has_evident_frame))
        return MATCH_SURE;
    head = slice_head(head, WEAKLY_PROBED_BYTES);
    bool from_perf = slice_contains(head, "# captured on") || slice_contains(head, "# Samples: ");
    return from_perf || is_mostly(head, ends_in_frame) ? MATCH_POSSIBLE : MATCH_NO;
}
