/* A sample's fields, as far as its call chain. Its event's attribute says which are there. */
#include <inttypes.h>

#include "ncprof/base/limits.h"
#include "perf_data.h"

/* The fields of the counters that a sample has read. */
enum {
    READ_TIME_ENABLED = 1 << 0,
    READ_TIME_RUNNING = 1 << 1,
    READ_ID = 1 << 2,
    READ_GROUP = 1 << 3,
    READ_LOST = 1 << 4,
};

static size_t count_fields(uint64_t fields)
{
    return (size_t)__builtin_popcountll(fields);
}

static void skip_fields(struct fields *body, uint64_t fields)
{
    for (; fields; fields &= fields - 1)
        take_bytes(body, sizeof(uint64_t));
}

/* The id is in the same place in the samples of every event. NO_INDEX if it is unknown. */
static uint32_t attribute_of(const struct perf_file *file, struct fields body)
{
    if (file->attributes.count <= 1)
        return file->attributes.count ? 0 : NO_INDEX;
    uint64_t fields = file->attributes.items[0].sample_fields;
    if (!(fields & (SAMPLE_IDENTIFIER | SAMPLE_ID)))
        return NO_INDEX;
    if (!(fields & SAMPLE_IDENTIFIER))
        skip_fields(&body, fields & (SAMPLE_IP | SAMPLE_TID | SAMPLE_TIME | SAMPLE_ADDR));
    uint64_t id = take_u64(&body);
    return id ? id_map_get(&file->attribute_of_id, id) : 0;
}

/* Takes the counters' fields, and returns a reader of them that starts at the first value. */
static struct fields take_counters(struct fields *body, uint64_t fields)
{
    uint64_t times = fields & (READ_TIME_ENABLED | READ_TIME_RUNNING);
    size_t words = 1 + count_fields(fields & (READ_ID | READ_LOST));
    uint64_t count = 1;
    if (fields & READ_GROUP) {
        count = take_u64(body);
        skip_fields(body, times);
    } else {
        words += count_fields(times);
    }
    return (struct fields){take_items(body, count, words * sizeof(uint64_t)), body->big_endian,
                           false};
}

static uint64_t context_of(const struct raw_record *record)
{
    switch (perf_mode_of(record)) {
    case MODE_KERNEL:
        return CONTEXT_KERNEL;
    case MODE_HYPERVISOR:
        return CONTEXT_HYPERVISOR;
    case MODE_GUEST_KERNEL:
        return CONTEXT_GUEST_KERNEL;
    case MODE_GUEST_USER:
        return CONTEXT_GUEST_USER;
    default:
        return CONTEXT_USER;
    }
}

/* The sample's own address takes the place of the chain's first, which is less precise. A chain
 * that starts in another context, as under --user-callchains, is kept whole. */
static void drop_innermost(struct fields *chain, uint64_t context)
{
    struct fields rest = *chain;
    uint64_t first = take_u64(&rest);
    if (first == context)
        first = take_u64(&rest);
    if (first < LOWEST_CONTEXT)
        *chain = rest;
}

/* Nearly every chain is fit to keep as the file has it. */
static bool starts_at(struct fields chain, uint64_t context, uint64_t address)
{
    return !is_swapped(&chain) && take_u64(&chain) == context && take_u64(&chain) == address &&
           !chain.overrun;
}

/* Valid until the next call. */
static struct slice mend_chain(struct perf_file *file, struct fields chain, uint64_t context,
                               bool has_address, uint64_t address)
{
    file->chain.count = 0;
    VEC_PUSH(&file->chain, context);
    if (has_address) {
        VEC_PUSH(&file->chain, address);
        drop_innermost(&chain, context);
    }
    while (chain.rest.length)
        VEC_PUSH(&file->chain, take_u64(&chain));
    return (struct slice){(const char *)file->chain.items, file->chain.count * sizeof(uint64_t)};
}

static uint32_t take_chain(struct perf_file *file, struct raw_record *record, uint64_t fields,
                           uint64_t address)
{
    struct fields chain = perf_fields(file, SLICE(""));
    if (fields & SAMPLE_CALLCHAIN)
        chain.rest = take_items(&record->body, take_u64(&record->body), sizeof(uint64_t));
    uint64_t context = context_of(record);
    struct slice entries = chain.rest;
    if (!starts_at(chain, context, address))
        entries = mend_chain(file, chain, context, fields & SAMPLE_IP, address);
    size_t known = file->chains.keys.count;
    uint32_t index = interner_add(&file->chains, entries);
    if (index == known) {
        file->stored_addresses += entries.length / sizeof(uint64_t);
        builder_within(file->builder, file->stored_addresses, LIMIT_FRAMES, "frames in all stacks");
    }
    return index;
}

/* A sample, before it is weighed. */
struct unweighed_sample {
    uint64_t time;
    int32_t pid, tid;
    uint32_t chain;
};

static void add_sample(struct perf_file *file, const struct raw_record *raw,
                       const struct unweighed_sample *sample, uint32_t attribute, uint64_t period)
{
    if (period > INT64_MAX)
        error_record_at(file->error, "byte", raw->offset,
                        "a sample's period, %" PRIu64 ", overflows a 64-bit sum", period);
    struct perf_record *record = perf_add_record(file, PERF_SAMPLE, sample->time);
    record->period = (int64_t)period;
    record->pid = sample->pid;
    record->tid = sample->tid;
    record->item = sample->chain;
    record->attribute = (uint16_t)attribute;
}

/* Under `-e '{a,b}:S'` a sample reads each counter of a group, and stands for what each has gained
 * since the sample before. An inherited counter counts each thread apart. */
static void add_counters(struct perf_file *file, const struct raw_record *raw,
                         const struct unweighed_sample *sample, const struct perf_attribute *leader,
                         struct fields counters)
{
    uint64_t fields = leader->read_fields;
    while (counters.rest.length) {
        uint64_t value = take_u64(&counters);
        if (!(fields & READ_GROUP))
            skip_fields(&counters, fields & (READ_TIME_ENABLED | READ_TIME_RUNNING));
        uint64_t key[] = {take_u64(&counters), leader->is_inherited ? (uint32_t)sample->tid : 0};
        skip_fields(&counters, fields & READ_LOST);
        uint32_t attribute = id_map_get(&file->attribute_of_id, key[0]);
        if (attribute == NO_INDEX)
            continue;
        uint32_t counter = interner_add(&file->counters, BYTES_OF(key));
        builder_within(file->builder, counter, LIMIT_ITEMS, "counters");
        VEC_PAD(&file->counts, (size_t)counter + 1);
        uint64_t before = file->counts.items[counter];
        file->counts.items[counter] = value;
        /* A count that falls is that of a new thread with the same id. */
        if (value != before)
            add_sample(file, raw, sample, attribute, value > before ? value - before : value);
    }
}

void perf_read_sample(struct perf_file *file, struct raw_record *record)
{
    struct fields *body = &record->body;
    uint32_t index = attribute_of(file, *body);
    if (index == NO_INDEX) {
        error_record_at(file->error, "byte", record->offset,
                        "a sample is of no event that the file describes");
        return;
    }
    const struct perf_attribute *attribute = &file->attributes.items[index];
    uint64_t fields = attribute->sample_fields;
    struct unweighed_sample sample;
    skip_fields(body, fields & SAMPLE_IDENTIFIER);
    uint64_t address = fields & SAMPLE_IP ? take_u64(body) : 0;
    sample.pid = fields & SAMPLE_TID ? (int32_t)take_u32(body) : -1;
    sample.tid = fields & SAMPLE_TID ? (int32_t)take_u32(body) : -1;
    sample.time = fields & SAMPLE_TIME ? take_u64(body) : UNKNOWN_TIME;
    skip_fields(body, fields & (SAMPLE_ADDR | SAMPLE_ID | SAMPLE_STREAM_ID | SAMPLE_CPU));
    uint64_t period = fields & SAMPLE_PERIOD ? take_u64(body) : MAX(attribute->period, 1);
    struct fields counters = {0};
    if (fields & SAMPLE_READ)
        counters = take_counters(body, attribute->read_fields);
    sample.chain = take_chain(file, record, fields, address);
    file->samples++;
    if (fields & SAMPLE_READ && attribute->read_fields & READ_ID)
        add_counters(file, record, &sample, attribute, counters);
    else
        add_sample(file, record, &sample, index, period);
}
