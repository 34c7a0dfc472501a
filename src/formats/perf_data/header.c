/* What describes a recording: its events, its build ids and the machine. */
#include <inttypes.h>

#include "ncprof/base/limits.h"
#include "perf_data.h"

#define MOST_ATTRIBUTES UINT16_MAX
#define BUILD_ID_FIELD_BYTES 24
#define MISC_BUILD_ID_SIZE (1 << 15)
#define BRANCH_CALL_STACK (1 << 11)

/* Between an attribute's flags and its choice of branches. */
#define WAKEUP_AND_BREAKPOINT_BYTES 24

enum {
    FLAG_INHERIT = 1,
    FLAG_FREQUENCY = 10,
    FLAG_SAMPLE_ID_ALL = 18,
};

enum {
    TYPE_HARDWARE,
    TYPE_SOFTWARE,
};

enum {
    FEATURE_BUILD_ID = 2,
    FEATURE_HOSTNAME = 3,
    FEATURE_OSRELEASE = 4,
    FEATURE_VERSION = 5,
    FEATURE_ARCH = 6,
    FEATURE_CPUDESC = 8,
    FEATURE_CMDLINE = 11,
    FEATURE_EVENT_DESC = 12,
    FEATURE_CLOCK_DATA = 29,
};

/* Bit-fields run from the other end on a big-endian machine. */
static bool has_flag(const struct perf_file *file, uint64_t flags, unsigned flag)
{
    return flags >> (file->big_endian ? 63 - flag : flag) & 1;
}

void perf_add_attribute(struct perf_file *file, struct fields fields, struct fields ids)
{
    uint32_t index = (uint32_t)file->attributes.count;
    if (!builder_within(file->builder, (size_t)index + 1, MOST_ATTRIBUTES, "events"))
        return;
    struct perf_attribute attribute = {.type = take_u32(&fields)};
    take_u32(&fields);
    attribute.config = take_u64(&fields);
    attribute.period = take_u64(&fields);
    attribute.sample_fields = take_u64(&fields);
    attribute.read_fields = take_u64(&fields);
    uint64_t flags = take_u64(&fields);
    attribute.is_inherited = has_flag(file, flags, FLAG_INHERIT);
    attribute.has_trailers = has_flag(file, flags, FLAG_SAMPLE_ID_ALL);
    if (has_flag(file, flags, FLAG_FREQUENCY))
        attribute.period = 0;
    take_bytes(&fields, WAKEUP_AND_BREAKPOINT_BYTES);
    if (attribute.sample_fields & SAMPLE_BRANCH_STACK && take_u64(&fields) & BRANCH_CALL_STACK)
        file->needs_perf = "--call-graph lbr";
    if (attribute.sample_fields & SAMPLE_STACK_USER && attribute.sample_fields & SAMPLE_REGS_USER)
        file->needs_perf = "--call-graph dwarf";
    VEC_PUSH(&file->attributes, attribute);
    while (ids.rest.length >= sizeof(uint64_t) &&
           builder_within(file->builder, ++file->listed_ids, LIMIT_ITEMS, "event ids"))
        id_map_add(&file->attribute_of_id, take_u64(&ids), index);
}

struct slice perf_attribute_name(const struct perf_file *file, uint32_t index)
{
    static const char *const hardware[] = {"cycles",
                                           "instructions",
                                           "cache-references",
                                           "cache-misses",
                                           "branches",
                                           "branch-misses",
                                           "bus-cycles",
                                           "stalled-cycles-frontend",
                                           "stalled-cycles-backend",
                                           "ref-cycles"};
    static const char *const software[] = {"cpu-clock",        "task-clock",     "page-faults",
                                           "context-switches", "cpu-migrations", "minor-faults",
                                           "major-faults"};
    const struct perf_attribute *attribute = &file->attributes.items[index];
    if (attribute->name)
        return builder_text(file->builder, attribute->name);
    if (attribute->type == TYPE_HARDWARE && attribute->config < COUNT_OF(hardware))
        return slice_of(hardware[attribute->config]);
    if (attribute->type == TYPE_SOFTWARE && attribute->config < COUNT_OF(software))
        return slice_of(software[attribute->config]);
    return builder_text(file->builder, builder_format(file->builder, "event-%" PRIu32 "-0x%" PRIx64,
                                                      attribute->type, attribute->config));
}

string_id perf_build_id(struct builder *builder, struct slice bytes)
{
    struct text hex = {0};
    bool known = false;
    for (size_t i = 0; i < bytes.length; i++) {
        text_format(&hex, "%02x", (unsigned char)bytes.start[i]);
        known |= bytes.start[i] != 0;
    }
    string_id id = known ? builder_string(builder, text_slice(&hex)) : 0;
    text_free(&hex);
    return id;
}

/* The kernel's own entry goes by the path of its vmlinux, if perf found one. */
static bool is_kernel_image(const struct raw_record *record, struct slice path)
{
    return perf_mode_of(record) == MODE_KERNEL && slice_starts(path, "/") &&
           !slice_contains(slice_base_name(path), ".ko");
}

void perf_read_build_id(struct perf_file *file, struct raw_record *record)
{
    take_u32(&record->body);
    struct slice field = take_bytes(&record->body, BUILD_ID_FIELD_BYTES);
    enum perf_mode mode = perf_mode_of(record);
    if (record->body.overrun || (mode != MODE_KERNEL && mode != MODE_USER))
        return;
    size_t size = BUILD_ID_BYTES;
    if (record->misc & MISC_BUILD_ID_SIZE)
        size = MIN(size, (unsigned char)field.start[BUILD_ID_BYTES]);
    struct slice path = unpadded(record->body.rest);
    if (is_kernel_image(record, path))
        path = SLICE(KERNEL_PATH);
    id_map_add(&file->build_ids, builder_string(file->builder, path),
               perf_build_id(file->builder, slice_head(field, size)));
}

static void read_build_ids(struct perf_file *file, struct fields fields)
{
    while (fields.rest.length) {
        struct raw_record record = {.type = take_u32(&fields)};
        record.misc = (uint16_t)take_number(&fields, sizeof(uint16_t));
        uint64_t size = take_number(&fields, sizeof(uint16_t));
        record.body = perf_fields(file, take_bytes(&fields, size - RECORD_HEADER_BYTES));
        perf_read_build_id(file, &record);
    }
}

static void read_event_names(struct perf_file *file, struct fields fields)
{
    uint32_t count = take_u32(&fields), attribute_size = take_u32(&fields);
    for (size_t i = 0; i < MIN(count, file->attributes.count) && !fields.overrun; i++) {
        take_bytes(&fields, attribute_size);
        uint32_t ids = take_u32(&fields);
        file->attributes.items[i].name = builder_string(file->builder, take_string(&fields));
        take_items(&fields, ids, sizeof(uint64_t));
    }
}

static void read_command(struct perf_file *file, struct fields fields)
{
    struct text command = {0};
    for (uint32_t left = take_u32(&fields); left && !fields.overrun; left--) {
        text_add(&command, take_string(&fields));
        text_add_char(&command, ' ');
    }
    builder_detail(file->builder, "command", slice_trim(text_slice(&command)));
    text_free(&command);
}

/* The time of day, and that on the samples' clock, at one moment. */
static void read_clock(struct perf_file *file, struct fields fields)
{
    take_items(&fields, 2, sizeof(uint32_t));
    uint64_t time_of_day = take_u64(&fields), clock = take_u64(&fields);
    if (!fields.overrun)
        file->clock_offset = (int64_t)(time_of_day - clock);
}

void perf_read_feature(struct perf_file *file, uint64_t feature, struct fields fields)
{
    static const char *const details[] = {
        [FEATURE_HOSTNAME] = "host",     [FEATURE_OSRELEASE] = "kernel",
        [FEATURE_VERSION] = "perf",      [FEATURE_ARCH] = "architecture",
        [FEATURE_CPUDESC] = "processor",
    };
    if (feature < COUNT_OF(details) && details[feature])
        builder_detail(file->builder, details[feature], take_string(&fields));
    else if (feature == FEATURE_BUILD_ID)
        read_build_ids(file, fields);
    else if (feature == FEATURE_CMDLINE)
        read_command(file, fields);
    else if (feature == FEATURE_EVENT_DESC)
        read_event_names(file, fields);
    else if (feature == FEATURE_CLOCK_DATA)
        read_clock(file, fields);
}
