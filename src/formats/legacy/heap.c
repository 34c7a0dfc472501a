/* Heap profiles as text. gperftools and Go write one form, jemalloc and Java one each. */
#include <math.h>

#include "legacy.h"
#include "ncprof/formats/heap_sampling.h"

#define JAVA_RATE 524288

/* jemalloc rounds the figures of each stack, so that they add up to its totals only roughly. */
#define JEMALLOC_LEAST_WHOLE 0.99

#define HEAP_MEANING                                                                            \
    "Memory is charged to the stack that allocated it, not to what keeps it alive. Where the "  \
    "profiler samples about one allocation in each period of bytes, the figures are scaled up " \
    "to estimate the whole, so small ones are rough."

struct heap_tally {
    int64_t objects, bytes;
};

struct heap {
    int64_t rate;       /* mean bytes between samples; at most 1 if everything was recorded */
    bool has_allocated; /* figures since the start come before those in use */
    /* The objects that the header counts, less those of the records so far. */
    wide_integer missing_in_use, missing_allocated;
};

/* OBJECTS: BYTES [OBJECTS: BYTES] */
static bool take_tallies(struct slice *text, struct heap_tally *in_use,
                         struct heap_tally *allocated)
{
    return legacy_take_number(text, &in_use->objects, ":") &&
           legacy_take_number(text, &in_use->bytes, "[") &&
           legacy_take_number(text, &allocated->objects, ":") &&
           legacy_take_number(text, &allocated->bytes, "]");
}

static bool take_at(struct slice *text)
{
    *text = slice_trim_start(*text);
    return slice_take_prefix(text, "@");
}

static double scale_of(const struct heap *heap, struct heap_tally tally)
{
    if (heap->rate <= 1 || !tally.objects)
        return 1;
    return tally.bytes ? 1 / heap_chance((double)tally.bytes / (double)tally.objects, heap->rate)
                       : 0;
}

/* Where a record has the objects in use. Their bytes come next. */
static size_t in_use_metric(const struct heap *heap)
{
    return heap->has_allocated ? 2 : 0;
}

static void set_unsampled(struct legacy *legacy, const struct heap *heap, size_t metric,
                          struct heap_tally tally)
{
    int64_t *values = VEC_LAST(&legacy->records).values + metric;
    if (!tally.objects && tally.bytes)
        loader_fail(legacy->loader, "a sample has bytes but no objects");
    values[0] = tally.objects;
    values[1] = tally.bytes;
    if (heap->rate <= 1 || !tally.objects)
        return;
    double scale = scale_of(heap, tally);
    if (!round_to_integer(trunc((double)tally.objects * scale), &values[0]) ||
        !round_to_integer(trunc((double)tally.bytes * scale), &values[1]))
        loader_fail(legacy->loader, "a sample is too large for 64 bits once it is scaled");
}

static void set_values(struct legacy *legacy, struct heap *heap, struct heap_tally in_use,
                       struct heap_tally allocated)
{
    struct builder *builder = legacy->builder;
    heap->missing_in_use -= in_use.objects;
    heap->missing_allocated -= allocated.objects;
    if (heap->has_allocated)
        set_unsampled(legacy, heap, 0, allocated);
    set_unsampled(legacy, heap, in_use_metric(heap), in_use);
    struct heap_tally sized = in_use.objects || !heap->has_allocated ? in_use : allocated;
    if (!sized.objects || sized.bytes == INT64_MIN)
        return;
    string_id bytes = builder_string(builder, SLICE("bytes"));
    struct label size = {.key = bytes, .number = sized.bytes / sized.objects, .unit = bytes};
    VEC_LAST(&legacy->records).label_set = builder_labels(builder, &size, 1);
}

static void add_metrics(struct legacy *legacy, const struct heap *heap, bool plain,
                        enum metric_kind kind)
{
    if (heap->has_allocated) {
        legacy_metric(legacy, "alloc_objects", "count");
        legacy_metric(legacy, "alloc_space", "bytes");
    }
    legacy_metric(legacy, plain ? "objects" : "inuse_objects", "count")->kind = kind;
    legacy_metric(legacy, plain ? "space" : "inuse_space", "bytes")->kind = kind;
    builder_set_period(legacy->builder, heap->rate, "space", "bytes");
    legacy_drop_allocators(legacy);
}

static bool finish_heap(struct legacy *legacy, const struct heap *heap, const char *evidence)
{
    legacy_check_ending(legacy, evidence);
    if (!legacy_finish(legacy))
        return false;
    for (uint32_t i = 0; heap->rate > 1 && i < builder_metric_count(legacy->builder); i += 2)
        heap_count_samples(legacy->builder, i);
    return true;
}

/* heap profile: TALLIES @ KIND/RATE, then TALLIES @ ADDRESSES */

static bool take_header(struct slice *line, struct heap_tally *in_use, struct heap_tally *allocated)
{
    return slice_take_prefix(line, "heap profile:") && take_tallies(line, in_use, allocated) &&
           take_at(line);
}

static bool is_heap_header(struct slice line)
{
    struct heap_tally in_use, allocated;
    return take_header(&line, &in_use, &allocated);
}

static void read_heap_header(struct legacy *legacy, struct heap *heap)
{
    struct slice line =
        legacy_find_header(legacy, is_heap_header, "heap profile: N: N [N: N] @ KIND");
    struct heap_tally in_use = {0}, allocated = {0};
    struct slice kind = {0};
    take_header(&line, &in_use, &allocated);
    line = slice_trim(line);
    slice_take_field(&line, '/', &kind);
    bool growth = slice_starts(kind, "growth");
    bool sampled =
        slice_is(kind, "heap") || slice_is(kind, "heap_v2") || slice_is(kind, "heapz_v2");
    bool whole = growth || slice_starts(kind, "fragmentation");
    if (!sampled && !whole && !slice_is(kind, "heapprofile"))
        loader_fail(legacy->loader, "the header names an unknown kind of heap profile");
    heap->rate = 1;
    if (sampled && line.length && (!parse_integer(line, &heap->rate) || heap->rate < 0))
        loader_fail(legacy->loader, "the header's sampling rate is not a number");
    if (slice_is(kind, "heap"))
        heap->rate /= 2; /* Go states twice its rate */
    heap->has_allocated = !whole && ((allocated.objects && allocated.objects != in_use.objects) ||
                                     (allocated.bytes && allocated.bytes != in_use.bytes));
    heap->missing_in_use = in_use.objects;
    heap->missing_allocated = heap->has_allocated ? allocated.objects : 0;
    builder_detail(legacy->builder, "kind", kind);
    add_metrics(legacy, heap, !heap->has_allocated, growth ? METRIC_COUNTER : METRIC_LEVEL);
}

static bool read_heap_line(struct legacy *legacy, struct heap *heap, struct slice line)
{
    struct heap_tally in_use, allocated;
    if (!take_tallies(&line, &in_use, &allocated) || !take_at(&line))
        return false;
    legacy_add_record(legacy);
    legacy_add_addresses(legacy, line, ADJUST_ALL);
    set_values(legacy, heap, in_use, allocated);
    return true;
}

static enum match probe_heap_text(struct slice head)
{
    return legacy_probe(head, is_heap_header);
}

static bool load_heap_text(struct loader *loader)
{
    struct legacy legacy = {.loader = loader, .builder = loader->builder};
    struct heap heap = {0};
    read_heap_header(&legacy, &heap);
    for (struct slice line; legacy_next_line(&legacy, &line);)
        if (!read_heap_line(&legacy, &heap, line))
            legacy_read_other(&legacy, line);
    bool cut = heap.missing_in_use > 0 || heap.missing_allocated > 0;
    return finish_heap(&legacy, &heap,
                       cut ? "its stacks have fewer objects than its header counts" : NULL);
}

const struct format heap_text_format = {
    .name = "heap",
    .title = "gperftools and Go heap text",
    .probe = probe_heap_text,
    .load = load_heap_text,
    .meaning = HEAP_MEANING,
};

/* heap_v2/RATE, then each stack as `@ ADDRESSES`, `t*: TALLIES` and the share of each thread */

static bool is_jemalloc_header(struct slice line)
{
    int64_t rate;
    return slice_take_prefix(&line, "heap_v2/") && parse_integer(line, &rate) && rate >= 0;
}

/* Reads on to the figures of all threads, which follow the header and each stack. False at the end.
 */
static bool find_jemalloc_tallies(struct legacy *legacy, struct heap_tally *in_use,
                                  struct heap_tally *allocated)
{
    for (struct slice line; legacy_next_line(legacy, &line);) {
        if (slice_take_prefix(&line, "t*:") && take_tallies(&line, in_use, allocated))
            return true;
        if (take_at(&line))
            loader_fail(legacy->loader,
                        "a line of figures, `t*: ...`, is missing before this stack");
        legacy_read_other(legacy, line);
    }
    return false;
}

static bool read_jemalloc_line(struct legacy *legacy, struct heap *heap, struct slice line)
{
    struct heap_tally in_use = {0}, allocated = {0};
    int64_t thread;
    if (!take_at(&line))
        return slice_take_prefix(&line, "t") && legacy_take_number(&line, &thread, ":");
    legacy_add_record(legacy);
    legacy_add_addresses(legacy, line, ADJUST_CALLERS);
    if (find_jemalloc_tallies(legacy, &in_use, &allocated)) {
        set_values(legacy, heap, in_use, allocated);
    } else {
        legacy->records.count--;
        legacy->ending = (struct legacy_ending){.stops_short = true};
    }
    return true;
}

/* Where the system has no memory map to end a dump with, only the totals can tell. Old versions'
 * are plain sums, and from 5.3 on they agree with the stacks only once both are scaled. */
static bool jemalloc_lacks_stacks(const struct legacy *legacy, const struct heap *heap,
                                  struct heap_tally stated)
{
    double found = 0;
    for (size_t i = 0; i < legacy->records.count; i++)
        found += (double)legacy->records.items[i].values[in_use_metric(heap) + 1];
    return !legacy->ending.has_trailer && heap->missing_in_use != 0 &&
           found < JEMALLOC_LEAST_WHOLE * (double)stated.bytes * scale_of(heap, stated);
}

static enum match probe_jemalloc(struct slice head)
{
    return legacy_probe(head, is_jemalloc_header);
}

static bool load_jemalloc(struct loader *loader)
{
    struct legacy legacy = {.loader = loader, .builder = loader->builder};
    struct heap heap = {0};
    struct heap_tally in_use = {0}, allocated = {0};
    struct slice header = legacy_find_header(&legacy, is_jemalloc_header, "heap_v2/RATE");
    parse_integer(slice_from(header, strlen("heap_v2/")), &heap.rate);
    if (!find_jemalloc_tallies(&legacy, &in_use, &allocated))
        loader_fail(loader, "the file is cut short before its totals");
    heap.missing_in_use = in_use.objects;
    heap.has_allocated = allocated.objects != 0;
    add_metrics(&legacy, &heap, false, METRIC_LEVEL);
    for (struct slice line; legacy_next_line(&legacy, &line);)
        if (!read_jemalloc_line(&legacy, &heap, line))
            legacy_read_other(&legacy, line);
    bool cut = jemalloc_lacks_stacks(&legacy, &heap, in_use);
    return finish_heap(
        &legacy, &heap,
        cut ? "its stacks hold less than its header counts, and its memory map is missing" : NULL);
}

const struct format jemalloc_format = {
    .name = "jemalloc",
    .title = "jemalloc heap dump",
    .probe = probe_jemalloc,
    .load = load_jemalloc,
    .meaning = HEAP_MEANING,
};

/* --- heapz 1 ---, then BYTES OBJECTS @ IDS, then the names of the ids */

static bool is_java_header(struct slice line)
{
    return slice_is(line, "--- heapz 1 ---");
}

static bool read_java_line(struct legacy *legacy, struct heap *heap, struct slice line)
{
    struct heap_tally in_use;
    struct slice value;
    if (legacy_read_setting(line, "format", &value))
        return true;
    if (legacy_read_setting(line, "resolution", &value)) {
        builder_metric_at(legacy->builder, 1)->unit = builder_string(legacy->builder, value);
        return true;
    }
    if (!legacy_take_number(&line, &in_use.bytes, "") ||
        !legacy_take_number(&line, &in_use.objects, "@"))
        return false;
    legacy_add_record(legacy);
    legacy_add_addresses(legacy, line, ADJUST_NONE);
    set_values(legacy, heap, in_use, (struct heap_tally){0});
    return true;
}

static enum match probe_java_heap(struct slice head)
{
    return legacy_probe(head, is_java_header);
}

static bool load_java_heap(struct loader *loader)
{
    struct legacy legacy = {
        .loader = loader, .builder = loader->builder, .addresses_are_ids = true};
    struct heap heap = {.rate = JAVA_RATE};
    legacy_find_header(&legacy, is_java_header, "--- heapz 1 ---");
    add_metrics(&legacy, &heap, false, METRIC_LEVEL);
    for (struct slice line; legacy_next_line(&legacy, &line);)
        if (!read_java_line(&legacy, &heap, line))
            legacy_read_other(&legacy, line);
    return finish_heap(&legacy, &heap, NULL);
}

const struct format java_heap_format = {
    .name = "java-heap",
    .title = "Java heapz text",
    .probe = probe_java_heap,
    .load = load_java_heap,
    .meaning = HEAP_MEANING,
};
