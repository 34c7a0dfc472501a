/* Walks the chunks of a recording, and the records of each. */
#include "jfr.h"

#include <inttypes.h>

#include "ncprof/base/encoding.h"
#include "ncprof/base/limits.h"

#define MAGIC SLICE("FLR\0")

/* Names are read once for each method that uses them: a few times a chunk's size in real files. */
#define BUDGET_PER_BYTE 256

struct jfr_header {
    unsigned major, minor;
    uint64_t size;
    uint64_t metadata; /* its offset in the chunk; 0 until the chunk is first flushed */
    int64_t start;
    int64_t duration;
    int64_t start_ticks;
    int64_t ticks_per_second;
};

struct jfr_reader {
    struct loader *loader;
    struct jfr_summary summary;
    uint64_t chunks;
    int64_t end; /* of the latest chunk */
};

static struct jfr_header read_header(struct slice bytes)
{
    return (struct jfr_header){
        .major = (unsigned)number_at(bytes, 4, 2, true),
        .minor = (unsigned)number_at(bytes, 6, 2, true),
        .size = number_at(bytes, 8, 8, true),
        .metadata = number_at(bytes, 24, 8, true),
        .start = (int64_t)number_at(bytes, 32, 8, true),
        .duration = (int64_t)number_at(bytes, 40, 8, true),
        .start_ticks = (int64_t)number_at(bytes, 48, 8, true),
        .ticks_per_second = (int64_t)number_at(bytes, 56, 8, true),
    };
}

bool jfr_next_record(struct jfr_chunk *chunk, struct jfr_cursor *records, uint64_t *type,
                     struct jfr_cursor *body)
{
    const uint8_t *start = records->at;
    if (start == records->end || chunk->error->failed)
        return false;
    uint32_t size = (uint32_t)jfr_take_integer(chunk, records);
    *type = jfr_take_integer(chunk, records);
    if (size < (size_t)(records->at - start) || size > (size_t)(records->end - start)) {
        records->at = start;
        jfr_fail(chunk, records, "a record does not fit in its chunk");
        return false;
    }
    *body = (struct jfr_cursor){records->at, start + size};
    records->at = body->end;
    return !chunk->error->failed;
}

/* A pool has no length in bytes, so it can only be crossed by decoding every value. */
static void read_pool(struct jfr_chunk *chunk, struct jfr_cursor *body)
{
    uint32_t type = id_map_get(&chunk->type_ids, jfr_take_integer(chunk, body));
    uint32_t count = jfr_take_count(chunk, body);
    if (type == NO_INDEX && count > 0)
        jfr_fail(chunk, body, "a pool is of a type that is not declared");
    for (; count > 0 && !chunk->error->failed; count--) {
        uint64_t key = jfr_take_integer(chunk, body);
        uint32_t fresh = (uint32_t)chunk->constants.count;
        if (id_map_add(&chunk->types.items[type].pool, key, fresh) == fresh)
            VEC_PUSH(&chunk->constants, (struct jfr_object){body->at, type, fresh});
        jfr_skip_value(chunk, body, type);
    }
}

static void read_checkpoint(struct jfr_chunk *chunk, struct jfr_cursor body)
{
    for (int i = 0; i < 3; i++) /* its time, its duration and the way to the one before */
        jfr_take_integer(chunk, &body);
    if (body.at < body.end)
        body.at++; /* flags */
    for (uint32_t pools = jfr_take_count(chunk, &body); pools > 0 && !chunk->error->failed; pools--)
        read_pool(chunk, &body);
}

/* Constants may come after the events that use them, so events wait for a second pass. */
static void read_constants(struct jfr_chunk *chunk)
{
    struct jfr_cursor records = {chunk->bytes.at + JFR_HEADER_SIZE, chunk->bytes.end}, body;
    uint64_t id;
    while (jfr_next_record(chunk, &records, &id, &body)) {
        uint32_t type = id > JFR_RECORD_CHECKPOINT ? id_map_get(&chunk->type_ids, id) : NO_INDEX;
        if (type != NO_INDEX)
            chunk->types.items[type].events++;
        else if (id == JFR_RECORD_CHECKPOINT)
            read_checkpoint(chunk, body);
    }
}

static void free_chunk(struct jfr_chunk *chunk)
{
    for (size_t i = 0; i < chunk->types.count; i++)
        id_map_free(&chunk->types.items[i].pool);
    interner_free(&chunk->names);
    id_map_free(&chunk->type_ids);
    VEC_FREE(&chunk->types);
    VEC_FREE(&chunk->fields);
    VEC_FREE(&chunk->constants);
}

static void read_chunk(struct jfr_reader *reader, const struct jfr_header *header,
                       const uint8_t *bytes)
{
    struct loader *loader = reader->loader;
    struct jfr_chunk chunk = {
        .error = loader->error,
        .bytes = {bytes, bytes + header->size},
        .offset = input_offset(loader->input),
        .start = header->start,
        .start_ticks = header->start_ticks,
        .ticks_per_second = header->ticks_per_second,
        .budget = header->size * BUDGET_PER_BYTE,
    };
    struct jfr_cursor metadata = {bytes + header->metadata, chunk.bytes.end}, body;
    uint64_t id;
    if (jfr_next_record(&chunk, &metadata, &id, &body) && id == JFR_RECORD_METADATA)
        jfr_read_metadata(&chunk, body);
    else
        jfr_fail(&chunk, &metadata, "its metadata is not where its header says");
    read_constants(&chunk);
    if (!chunk.error->failed)
        jfr_read_events(&chunk, loader->builder, &reader->summary);
    free_chunk(&chunk);
}

/* Chunks may have gaps between them, or overlap where two recorders wrote one file. */
static void add_time(struct jfr_reader *reader, const struct jfr_header *header)
{
    struct recording *whole = reader->loader->builder->recording;
    int64_t end;
    if (header->start <= 0 || header->duration < 0 ||
        __builtin_add_overflow(header->start, header->duration, &end))
        return;
    whole->time = whole->time ? MIN(whole->time, header->start) : header->start;
    reader->end = MAX(reader->end, end);
    whole->duration += MIN(header->duration, reader->end - whole->time - whole->duration);
}

/* A recording that was copied while it grew is good up to its last whole chunk. Returns false. */
static bool stop_early(const struct jfr_reader *reader, const char *cause)
{
    struct loader *loader = reader->loader;
    uint64_t offset = input_offset(loader->input);
    if (reader->chunks == 0)
        return error_at_byte(loader->error, offset, "%s", cause);
    builder_cut_short(loader->builder, "at byte %" PRIu64 ", %s", offset, cause);
    return false;
}

/* False if there is no further chunk to read. */
static bool take_chunk(struct jfr_reader *reader)
{
    struct input *input = reader->loader->input;
    struct error *error = reader->loader->error;
    struct slice bytes = input_peek(input, JFR_HEADER_SIZE);
    if (!slice_equal(slice_head(bytes, MAGIC.length), MAGIC))
        return stop_early(reader, "this is not the start of a JFR chunk");
    if (bytes.length < JFR_HEADER_SIZE)
        return stop_early(reader, "the JFR chunk is truncated");
    struct jfr_header header = read_header(bytes);
    if (header.major != 1 && header.major != 2)
        return error_set(error,
                         "JFR version %u.%u is not read, only versions 1 and 2; open it in JDK "
                         "Mission Control, or record again with OpenJDK 8u262, or 11 or later",
                         header.major, header.minor);
    if (header.metadata == 0)
        return stop_early(reader, "the JFR chunk is still being written; get a whole one with "
                                  "`jcmd PID JFR.dump filename=FILE`");
    if (header.metadata < JFR_HEADER_SIZE || header.metadata >= header.size ||
        header.ticks_per_second <= 0)
        return error_at_byte(error, input_offset(input),
                             "damaged JFR recording: a bad chunk header");
    if (!builder_within(reader->loader->builder, header.size, LIMIT_WHOLE_BYTES,
                        "bytes in a JFR chunk"))
        return false;
    bytes = input_peek(input, header.size);
    if (bytes.length < header.size)
        return stop_early(reader, "the JFR chunk is truncated");
    add_time(reader, &header);
    read_chunk(reader, &header, (const uint8_t *)bytes.start);
    input_skip(input, header.size);
    reader->chunks++;
    return input_peek(input, 1).length > 0;
}

static bool load_jfr(struct loader *loader)
{
    struct jfr_reader reader = {.loader = loader};
    while (take_chunk(&reader))
        continue;
    bool loaded = !loader->error->failed && jfr_finish(loader->builder, &reader.summary);
    interner_free(&reader.summary.unread);
    return loaded;
}

static enum match probe_jfr(struct slice head)
{
    return slice_equal(slice_head(head, MAGIC.length), MAGIC) ? MATCH_SURE : MATCH_NO;
}

const struct format jfr_format = {
    .name = "jfr",
    .title = "Java Flight Recorder",
    .probe = probe_jfr,
    .load = load_jfr,
    .is_binary = true,
    .meaning = "The JDK's recorder samples a few of the threads that are running Java code in each "
               "period, so its samples give shares and not CPU time. Threads in native code are "
               "counted apart, and the collector and compiler not at all. async-profiler samples "
               "the event that it was given. Allocation is estimated from samples. Locks, waits "
               "and I/O are timed, but only those that outlast the recording's threshold.",
};
