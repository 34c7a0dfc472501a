/* A gmon.out records neither its byte order nor the size of an address, so each is tried. */
#include "gmon.h"
#include "ncprof/base/encoding.h"
#include "ncprof/base/limits.h"

#define TAGGED_HEADER_SIZE 20
#define SHARED_OBJECT_VERSION 0x1ffff
#define BSD_VERSION 0x51879
#define BSD_SPARE_BYTES 12
#define DIMENSION_SIZE 15
#define USUAL_RATE 100

enum gmon_tag {
    TAG_HISTOGRAM,
    TAG_ARC,
    TAG_BLOCK_COUNTS
};

struct gmon_machine {
    unsigned address_size;
    bool big_endian;
    unsigned block_count_size; /* glibc writes a size_t where gprof reads four bytes */
};

static const struct gmon_machine machines[] = {{8, false, 8}, {4, false, 4}, {8, true, 8},
                                               {4, true, 4},  {8, false, 4}, {8, true, 4}};

struct gmon_reader {
    struct slice bytes;
    struct gmon_machine machine;
    size_t offset;
    const char *fault; /* once set, nothing more is read */
    size_t record;     /* the offset of the one being read */
};

struct gmon_histogram {
    uint64_t low;
    uint64_t high;
    uint64_t bins;
    uint32_t rate;
};

static void fail(struct gmon_reader *reader, const char *fault)
{
    if (!reader->fault)
        reader->fault = fault;
}

static struct slice take_bytes(struct gmon_reader *reader, uint64_t count, size_t size)
{
    if (count > (reader->bytes.length - reader->offset) / size)
        fail(reader, "the file is cut short");
    if (reader->fault)
        return SLICE("");
    reader->offset += count * size;
    return (struct slice){reader->bytes.start + reader->offset - count * size, count * size};
}

static uint64_t take_number(struct gmon_reader *reader, size_t size)
{
    struct slice bytes = take_bytes(reader, 1, size);
    return number_at(bytes, 0, bytes.length, reader->machine.big_endian);
}

static struct gmon_histogram take_range(struct gmon_reader *reader)
{
    struct gmon_histogram histogram = {.rate = USUAL_RATE};
    histogram.low = take_number(reader, reader->machine.address_size);
    histogram.high = take_number(reader, reader->machine.address_size);
    histogram.bins = take_number(reader, 4);
    if (histogram.low > histogram.high)
        fail(reader, "a histogram ends before it starts");
    return histogram;
}

static void take_bins(struct gmon_reader *reader, struct gmon *gmon,
                      const struct gmon_histogram *histogram)
{
    if (!histogram->rate || (gmon->high && gmon->rate != histogram->rate))
        fail(reader, "a histogram's sampling rate is zero, or differs from the one before");
    struct slice counts = take_bytes(reader, histogram->bins, 2);
    gmon->low = gmon->high ? MIN(gmon->low, histogram->low) : histogram->low;
    gmon->high = MAX(gmon->high, histogram->high);
    gmon->rate = histogram->rate;
    uint64_t units = (histogram->high - histogram->low) / 2;
    double scale = (double)units / (double)MAX(histogram->bins, 1);
    for (size_t i = 0; i < counts.length / 2 && !reader->fault; i++) {
        if (!counts.start[2 * i] && !counts.start[2 * i + 1])
            continue;
        uint64_t first = histogram->low / 2 + (uint64_t)(scale * (double)i);
        uint64_t end = histogram->low / 2 + MIN((uint64_t)(scale * (double)(i + 1)), units);
        double ticks = (double)number_at(counts, 2 * i, 2, reader->machine.big_endian);
        /* A bin narrower than two bytes is widened, not lost. */
        VEC_PUSH(&gmon->bins, (struct gmon_bin){2 * first, 2 * MAX(end, first + 1),
                                                ticks / (2 * MAX(scale, 1))});
        if (gmon->bins.count > LIMIT_ITEMS)
            fail(reader, "the histograms are past the limit of 20,000,000 bins in use");
    }
}

static void take_arc(struct gmon_reader *reader, struct gmon *gmon, size_t count_size)
{
    struct gmon_arc arc;
    arc.caller = take_number(reader, reader->machine.address_size);
    arc.callee = take_number(reader, reader->machine.address_size);
    arc.calls = (int64_t)take_number(reader, count_size);
    if (arc.calls < 0)
        fail(reader, "an arc has a negative count");
    if (gmon->arcs.count == LIMIT_ITEMS)
        fail(reader, "the file is past the limit of 20,000,000 arcs");
    VEC_PUSH(&gmon->arcs, arc);
}

static void take_tagged_histogram(struct gmon_reader *reader, struct gmon *gmon)
{
    struct gmon_histogram histogram = take_range(reader);
    histogram.rate = (uint32_t)take_number(reader, 4);
    struct slice name = slice_head(take_bytes(reader, DIMENSION_SIZE + 1, 1), DIMENSION_SIZE);
    if (slice_take_field(&name, '\0', &gmon->dimension) && !gmon->dimension.length)
        gmon->dimension = SLICE("seconds");
    take_bins(reader, gmon, &histogram);
}

static void read_tagged(struct gmon_reader *reader, struct gmon *gmon)
{
    gmon->layout = "tagged";
    take_bytes(reader, 4, 1);
    uint64_t version = take_number(reader, 4);
    if (version == SHARED_OBJECT_VERSION) {
        reader->record = 4;
        fail(reader, "this is the profile of a shared object, which sprof reads; ncprof opens the "
                     "report of `sprof LIBRARY FILE`");
    }
    if (version > 1)
        fail(reader, "this version of gmon.out is unknown");
    else
        reader->record = reader->offset;
    take_bytes(reader, TAGGED_HEADER_SIZE - 8, 1);
    while (!reader->fault && reader->offset < reader->bytes.length) {
        reader->record = reader->offset;
        uint64_t tag = take_number(reader, 1);
        if (tag == TAG_HISTOGRAM)
            take_tagged_histogram(reader, gmon);
        else if (tag == TAG_ARC)
            take_arc(reader, gmon, 4);
        else if (tag == TAG_BLOCK_COUNTS)
            take_bytes(reader, take_number(reader, reader->machine.block_count_size),
                       2 * reader->machine.address_size);
        else
            fail(reader, "a record has an unknown tag");
        gmon->has_block_counts |= tag == TAG_BLOCK_COUNTS;
    }
}

/* The old header has no mark, so its numbers must agree: the bins, which it counts in bytes with
 * itself, each cover a power of two of the addresses, give or take rounding. */
static bool is_old_header(const struct gmon_histogram *histogram)
{
    uint64_t range = histogram->high - histogram->low;
    if (histogram->bins < 16 || (histogram->low | histogram->high) % 2)
        return false;
    for (uint64_t width = 2; width <= 16; width *= 2)
        if (range / width + 4 - histogram->bins <= 8)
            return true;
    return false;
}

static enum match take_bsd_header(struct gmon_reader *reader, struct gmon_histogram *histogram)
{
    *histogram = take_range(reader);
    struct gmon_reader ahead = *reader;
    bool marked = take_number(&ahead, 4) == BSD_VERSION;
    if (marked) {
        *reader = ahead;
        histogram->rate = (uint32_t)take_number(reader, 4);
        take_bytes(reader, BSD_SPARE_BYTES, 1);
    } else if (reader->machine.address_size == 8) {
        take_bytes(reader, 4, 1); /* padding */
    }
    if (reader->fault || histogram->bins < reader->offset)
        return MATCH_NO;
    histogram->bins = (histogram->bins - reader->offset) / 2;
    if (marked)
        return MATCH_SURE;
    return is_old_header(histogram) ? MATCH_POSSIBLE : MATCH_NO;
}

static void read_bsd(struct gmon_reader *reader, struct gmon *gmon)
{
    struct gmon_histogram histogram;
    enum match match = take_bsd_header(reader, &histogram);
    if (match == MATCH_NO) {
        fail(reader, "this is no layout of gmon.out");
        return;
    }
    gmon->layout = match == MATCH_SURE ? "4.4BSD" : "old BSD";
    reader->record = reader->offset;
    take_bins(reader, gmon, &histogram);
    while (!reader->fault && reader->offset < reader->bytes.length) {
        reader->record = reader->offset;
        take_arc(reader, gmon, reader->machine.address_size);
    }
}

/* Text may start with the same word, but has no NUL in place of the version. */
static bool is_tagged(struct slice bytes)
{
    return slice_starts(bytes, "gmon") && memchr(bytes.start, '\0', MIN(bytes.length, 8));
}

enum match gmon_probe(struct slice head)
{
    enum match best = is_tagged(head) ? MATCH_SURE : MATCH_NO;
    for (size_t i = 0; i < COUNT_OF(machines); i++) {
        struct gmon_reader reader = {.bytes = head, .machine = machines[i]};
        struct gmon_histogram histogram;
        enum match match = take_bsd_header(&reader, &histogram);
        best = MAX(best, match);
    }
    return best;
}

bool gmon_read(struct gmon *gmon, struct slice bytes, struct error *error)
{
    struct gmon_reader furthest = {0};
    for (size_t i = 0; i < COUNT_OF(machines); i++) {
        struct gmon_reader reader = {.bytes = bytes, .machine = machines[i]};
        struct gmon attempt = {.address_size = machines[i].address_size,
                               .big_endian = machines[i].big_endian,
                               .rate = USUAL_RATE,
                               .dimension = SLICE("seconds")};
        if (is_tagged(bytes))
            read_tagged(&reader, &attempt);
        else
            read_bsd(&reader, &attempt);
        if (!reader.fault) {
            *gmon = attempt;
            return true;
        }
        if (!furthest.fault || reader.record > furthest.record)
            furthest = reader;
        gmon_free(&attempt);
    }
    return error_at_byte(error, furthest.record, "%s", furthest.fault);
}

void gmon_free(struct gmon *gmon)
{
    VEC_FREE(&gmon->bins);
    VEC_FREE(&gmon->arcs);
}
