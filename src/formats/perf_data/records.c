/* The records other than samples: mappings, threads, losses, and the header of pipe mode. */
#include <inttypes.h>

#include "ncprof/base/limits.h"
#include "perf_data.h"

#define MISC_MMAP_DATA (1 << 13)
#define MISC_COMM_EXEC (1 << 13)
#define MISC_FORK_EXEC (1 << 13)
#define MISC_MMAP_BUILD_ID (1 << 14)
#define MISC_LOST_TO_FILTER (1 << 15)
#define KSYMBOL_UNREGISTER 1
#define UPDATE_NAME 2

enum {
    RECORD_MMAP = 1,
    RECORD_LOST = 2,
    RECORD_COMM = 3,
    RECORD_FORK = 7,
    RECORD_SAMPLE = 9,
    RECORD_MMAP2 = 10,
    RECORD_LOST_SAMPLES = 13,
    RECORD_KSYMBOL = 17,
    RECORD_CALLCHAIN_DEFERRED = 22,
    RECORD_ATTR = 64,
    RECORD_BUILD_ID = 67,
    RECORD_AUXTRACE_INFO = 70,
    RECORD_EVENT_UPDATE = 78,
    RECORD_FEATURE = 80,
};

struct perf_record *perf_add_record(struct perf_file *file, enum perf_record_kind kind,
                                    uint64_t time)
{
    int64_t before = file->records.count ? VEC_LAST(&file->records).time : 0;
    bool has_time = time <= INT64_MAX;
    builder_within(file->builder, file->records.count + 1, LIMIT_SAMPLES, "records");
    VEC_PUSH(&file->records, (struct perf_record){0});
    struct perf_record *record = &VEC_LAST(&file->records);
    record->time = has_time ? (int64_t)time : before;
    record->has_time = has_time;
    record->kind = kind;
    return record;
}

/* The word that is `place` from the end, counting from 1; UNKNOWN_TIME if there is none. */
static uint64_t word_from_end(struct fields body, size_t place)
{
    take_bytes(&body, (uint64_t)body.rest.length - place * sizeof(uint64_t));
    return body.overrun ? UNKNOWN_TIME : take_u64(&body);
}

/* Events whose samples differ all end their trailers in an identifier. */
static uint64_t trailer_time(const struct perf_file *file, struct fields body)
{
    if (!file->attributes.count)
        return UNKNOWN_TIME;
    const struct perf_attribute *attribute = file->attributes.items;
    if (attribute->sample_fields & SAMPLE_IDENTIFIER) {
        uint32_t own = id_map_get(&file->attribute_of_id, word_from_end(body, 1));
        attribute += own == NO_INDEX ? 0 : own;
    }
    if (!attribute->has_trailers || !(attribute->sample_fields & SAMPLE_TIME))
        return UNKNOWN_TIME;
    uint64_t from_time =
        SAMPLE_TIME | SAMPLE_ID | SAMPLE_STREAM_ID | SAMPLE_CPU | SAMPLE_IDENTIFIER;
    return word_from_end(body, (size_t)__builtin_popcountll(attribute->sample_fields & from_time));
}

/* Returns its index. A region without a path holds no code. */
static uint32_t add_mapping(struct perf_file *file, struct perf_mapping mapping,
                            struct perf_region region)
{
    builder_within(file->builder, file->mappings.count + 1, LIMIT_ITEMS, "mappings");
    mapping.region = region.path ? interner_add(&file->regions, BYTES_OF(region)) : NO_INDEX;
    VEC_PUSH(&file->mappings, mapping);
    return (uint32_t)file->mappings.count - 1;
}

static struct perf_record *take_task(struct perf_file *file, struct fields *body,
                                     enum perf_record_kind kind, uint64_t time)
{
    struct perf_record *record = perf_add_record(file, kind, time);
    record->pid = (int32_t)take_u32(body);
    record->tid = (int32_t)take_u32(body);
    return record;
}

static struct perf_mapping span_of(uint64_t start, uint64_t length)
{
    return (struct perf_mapping){.start = start, .limit = start + MIN(length, UINT64_MAX - start)};
}

static bool is_anonymous(struct slice path)
{
    static const char *const starts[] = {"//anon", "/dev/zero", "/anon_hugepage", "[anon",
                                         "[stack", "[heap]",    "/SYSV",          "/memfd:"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (slice_starts(path, starts[i]))
            return true;
    return false;
}

/* The kernel's own mapping has the address of a symbol for its offset, and the symbol's name after
 * its path. Where addresses are hidden from the user, it is empty. */
static struct perf_region kernel_region(struct perf_file *file, struct slice path,
                                        struct perf_mapping *mapping, struct perf_region region)
{
    if (slice_starts(path, KERNEL_PATH)) {
        if (slice_is(path, KERNEL_PATH "_text"))
            file->kernel_text = region.offset;
        if (mapping->limit == mapping->start)
            *mapping = span_of(0, UINT64_MAX);
        path = SLICE(KERNEL_PATH);
    }
    return (struct perf_region){.length = mapping->limit - mapping->start,
                                .path = builder_string(file->builder, path),
                                .build_id = region.build_id,
                                .kernel_start = mapping->start};
}

static void take_file_identity(struct perf_file *file, struct raw_record *raw,
                               struct perf_region *region)
{
    if (raw->misc & MISC_MMAP_BUILD_ID) {
        size_t size = take_number(&raw->body, 1);
        take_bytes(&raw->body, 3);
        region->build_id =
            perf_build_id(file->builder, slice_head(take_bytes(&raw->body, BUILD_ID_BYTES), size));
    } else {
        take_u64(&raw->body); /* the device */
        region->inode = take_u64(&raw->body);
        region->generation = (uint32_t)take_u64(&raw->body);
    }
    take_u64(&raw->body); /* the protection and the flags */
}

static void read_mapping(struct perf_file *file, struct raw_record *raw, uint64_t time)
{
    enum perf_mode mode = perf_mode_of(raw);
    if (mode == MODE_GUEST_KERNEL || mode == MODE_GUEST_USER)
        return;
    struct perf_record *record = take_task(file, &raw->body, PERF_MAP, time);
    uint64_t start = take_u64(&raw->body);
    struct perf_region region = {.length = take_u64(&raw->body)};
    region.offset = take_u64(&raw->body);
    if (raw->type == RECORD_MMAP2)
        take_file_identity(file, raw, &region);
    struct slice path = unpadded(raw->body.rest);
    struct perf_mapping mapping = span_of(start, region.length);
    if (mode == MODE_KERNEL) {
        record->kind = PERF_MAP_KERNEL;
        region = kernel_region(file, path, &mapping, region);
    } else if (raw->misc & MISC_MMAP_DATA) {
        region.path = 0;
    } else if (is_anonymous(path)) {
        region = (struct perf_region){
            .path = builder_format(file->builder, JIT_MAP_PREFIX "%" PRId32 ".map", record->pid)};
    } else {
        region.path = builder_string(file->builder, path);
    }
    record->item = add_mapping(file, mapping, region);
}

/* Code that the kernel generates: BPF programs and trampolines. */
static void read_kernel_symbol(struct perf_file *file, struct fields *body, uint64_t time)
{
    uint64_t start = take_u64(body);
    struct perf_mapping mapping = span_of(start, take_u32(body));
    take_number(body, sizeof(uint16_t));
    struct perf_region region = {0};
    if (!(take_number(body, sizeof(uint16_t)) & KSYMBOL_UNREGISTER)) {
        region.path = builder_string(file->builder, SLICE("[kernel.generated]"));
        region.function = builder_string(file->builder, unpadded(body->rest));
    }
    perf_add_record(file, PERF_MAP_KERNEL, time)->item = add_mapping(file, mapping, region);
}

static void read_name(struct perf_file *file, struct raw_record *raw, uint64_t time)
{
    struct perf_record *record =
        take_task(file, &raw->body, raw->misc & MISC_COMM_EXEC ? PERF_EXEC : PERF_RENAME, time);
    record->item = builder_string(file->builder, unpadded(raw->body.rest));
}

static void read_fork(struct perf_file *file, struct raw_record *raw, uint64_t time)
{
    struct perf_record *record =
        perf_add_record(file, raw->misc & MISC_FORK_EXEC ? PERF_EXISTING_THREAD : PERF_FORK, time);
    record->pid = (int32_t)take_u32(&raw->body);
    record->parent.pid = (int32_t)take_u32(&raw->body);
    record->tid = (int32_t)take_u32(&raw->body);
    record->parent.tid = (int32_t)take_u32(&raw->body);
}

/* The attribute states its own size, and the ids of its event follow it. */
static void read_attribute(struct perf_file *file, struct fields *body)
{
    struct fields ahead = *body;
    take_u32(&ahead);
    uint32_t size = take_u32(&ahead);
    struct slice attribute = take_bytes(body, MAX(size, SHORTEST_ATTRIBUTE));
    perf_add_attribute(file, perf_fields(file, attribute), *body);
}

static void read_update(struct perf_file *file, struct fields *body)
{
    uint64_t kind = take_u64(body);
    uint32_t attribute = id_map_get(&file->attribute_of_id, take_u64(body));
    if (kind == UPDATE_NAME && attribute != NO_INDEX)
        file->attributes.items[attribute].name =
            builder_string(file->builder, unpadded(body->rest));
}

static void read_other_record(struct perf_file *file, struct raw_record *record)
{
    struct fields *body = &record->body;
    uint64_t time = trailer_time(file, *body);
    switch (record->type) {
    case RECORD_MMAP:
    case RECORD_MMAP2:
        read_mapping(file, record, time);
        break;
    case RECORD_KSYMBOL:
        read_kernel_symbol(file, body, time);
        break;
    case RECORD_COMM:
        read_name(file, record, time);
        break;
    case RECORD_FORK:
        read_fork(file, record, time);
        break;
    case RECORD_LOST:
        take_u64(body);
        file->lost_records += take_u64(body);
        break;
    case RECORD_LOST_SAMPLES:
        file->lost_samples += record->misc & MISC_LOST_TO_FILTER ? 0 : take_u64(body);
        break;
    case RECORD_CALLCHAIN_DEFERRED:
        file->needs_perf = "deferred call chains";
        break;
    case RECORD_AUXTRACE_INFO:
        file->needs_perf = "a processor trace";
        break;
    case RECORD_ATTR:
        read_attribute(file, body);
        break;
    case RECORD_BUILD_ID:
        perf_read_build_id(file, record);
        break;
    case RECORD_EVENT_UPDATE:
        read_update(file, body);
        break;
    case RECORD_FEATURE: {
        uint64_t feature = take_u64(body);
        perf_read_feature(file, feature, *body);
        break;
    }
    default:
        break;
    }
}

void perf_read_record(struct perf_file *file, struct raw_record *record)
{
    if (record->type == RECORD_SAMPLE)
        perf_read_sample(file, record);
    else
        read_other_record(file, record);
    if (record->body.overrun)
        error_record_at(file->error, "byte", record->offset,
                        "a record of type %" PRIu32 " is too short for its fields", record->type);
}
