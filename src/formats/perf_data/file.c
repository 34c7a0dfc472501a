/* The sections of a perf.data, and the stream of records in it. */
#include <inttypes.h>

#include "ncprof/base/limits.h"
#include "ncprof/io/codec.h"
#include "perf_data.h"

#define PIPE_HEADER_BYTES 16
#define FILE_HEADER_BYTES 104
#define HEADER_BYTES_BEFORE_FEATURES 72
#define SECTION_BYTES 16
#define FEATURE_WORDS 4
#define FEATURE_DIR_FORMAT 24
#define INFLATED_PIECE_BYTES ((size_t)256 << 10)
#define TO_THE_END UINT64_MAX

enum {
    RECORD_TRACING_DATA = 66,
    RECORD_AUXTRACE = 71,
    RECORD_COMPRESSED = 81,
    RECORD_COMPRESSED2 = 83,
};

struct perf_section {
    uint64_t offset;
    uint64_t size;
};

/* Under `perf record -z` the compressed records of a file are pieces of one zstd stream, and a
 * record inside may be split between two. */
struct record_stream {
    struct perf_file *file;
    struct input *input;
    void *zstd;
    struct text inflated;
    uint64_t inflated_bytes;
};

bool perf_file_has_magic(struct slice head)
{
    return slice_starts(head, "PERFILE2") || slice_starts(head, "2ELIFREP") ||
           slice_starts(head, "PERFFILE");
}

/* Takes bytes that have been peeked at. */
static void consume(struct perf_file *file, struct input *input, struct slice bytes)
{
    if (file->keeps_bytes && file->samples && !file->needs_perf) {
        file->keeps_bytes = false;
        text_free(&file->bytes);
    }
    if (file->keeps_bytes && file->bytes.length + bytes.length > LIMIT_WHOLE_BYTES)
        error_record(file->error,
                     "past the limit of %" PRIu64 " GiB for a compressed or piped recording that "
                     "perf must decode: save it as a plain file",
                     LIMIT_WHOLE_BYTES >> 30);
    else if (file->keeps_bytes)
        text_add(&file->bytes, bytes);
    input_skip(input, bytes.length);
}

/* False if the input ends first. */
static bool skip_bytes(struct perf_file *file, struct input *input, uint64_t length)
{
    while (length) {
        struct slice bytes = input_peek(input, 1);
        if (!bytes.length)
            return false;
        bytes.length = (size_t)MIN(bytes.length, length);
        consume(file, input, bytes);
        length -= bytes.length;
    }
    return true;
}

/* Splits off a record's header. Returns the size that it states, header included. */
static size_t frame_record(const struct perf_file *file, struct slice bytes,
                           struct raw_record *record)
{
    struct fields fields = perf_fields(file, bytes);
    record->type = take_u32(&fields);
    record->misc = (uint16_t)take_number(&fields, sizeof(uint16_t));
    size_t size = take_number(&fields, sizeof(uint16_t));
    if (fields.overrun)
        return RECORD_HEADER_BYTES;
    if (size < RECORD_HEADER_BYTES)
        error_record_at(file->error, "byte", record->offset,
                        "a record of %zu bytes is shorter than its own header", size);
    record->body = perf_fields(file, slice_from(slice_head(bytes, size), RECORD_HEADER_BYTES));
    return size;
}

static void read_inflated(struct record_stream *stream, uint64_t offset)
{
    struct perf_file *file = stream->file;
    struct slice rest = text_slice(&stream->inflated);
    for (;;) {
        struct raw_record record = {.offset = offset};
        size_t size = frame_record(file, rest, &record);
        if (size > rest.length || file->error->failed)
            break;
        perf_read_record(file, &record);
        rest = slice_from(rest, size);
    }
    memmove(stream->inflated.bytes, rest.start, rest.length);
    stream->inflated.length = rest.length;
}

static void read_compressed(struct record_stream *stream, struct raw_record *record)
{
    struct error *error = stream->file->error;
    if (!stream->zstd && !(zstd_codec.open && (stream->zstd = zstd_codec.open()))) {
        error_record(error,
                     "this was recorded with -z, which needs %s, and this build of ncprof "
                     "lacks that",
                     zstd_codec.library);
        return;
    }
    struct codec_buffers buffers = {.from = record->body.rest};
    if (record->type == RECORD_COMPRESSED2)
        buffers.from = take_bytes(&record->body, take_u64(&record->body));
    while ((buffers.from.length || !buffers.room) && !error->failed) {
        buffers.to = text_extend(&stream->inflated, INFLATED_PIECE_BYTES);
        buffers.room = INFLATED_PIECE_BYTES;
        if (zstd_codec.step(stream->zstd, &buffers) == CODEC_DAMAGED || record->body.overrun)
            error_record_at(error, "byte", record->offset, "the zstd data is damaged");
        stream->inflated.length -= buffers.room;
        stream->inflated_bytes += INFLATED_PIECE_BYTES - buffers.room;
        if (stream->inflated_bytes > LIMIT_STREAM_BYTES)
            error_record(error, "past the limit of %" PRIu64 " GiB of decompressed input",
                         LIMIT_STREAM_BYTES >> 30);
        read_inflated(stream, record->offset);
    }
}

/* These records are followed by data that their own size leaves out. */
static uint64_t payload_size(struct raw_record record)
{
    if (record.type == RECORD_TRACING_DATA)
        return take_u32(&record.body);
    return record.type == RECORD_AUXTRACE ? take_u64(&record.body) : 0;
}

/* False if the input stops short of the record's end. */
static bool read_next_record(struct record_stream *stream, uint64_t end)
{
    struct perf_file *file = stream->file;
    struct raw_record record = {.offset = input_offset(stream->input)};
    struct slice bytes = input_peek(stream->input, RECORD_HEADER_BYTES);
    size_t size = frame_record(file, bytes, &record);
    if (size > bytes.length) {
        bytes = input_peek(stream->input, size);
        frame_record(file, bytes, &record);
    }
    if (size > bytes.length || file->error->failed)
        return false;
    if (size > end - record.offset)
        return error_at_byte(file->error, record.offset, "a record runs past the end of the data");
    uint64_t payload = payload_size(record);
    if (record.type == RECORD_COMPRESSED || record.type == RECORD_COMPRESSED2)
        read_compressed(stream, &record);
    else
        perf_read_record(file, &record);
    consume(file, stream->input, slice_head(bytes, size));
    return skip_bytes(file, stream->input, payload);
}

/* False if they stop short. */
static bool read_records(struct perf_file *file, struct input *input, uint64_t end)
{
    struct record_stream stream = {.file = file, .input = input};
    bool whole = true;
    while (whole && input_offset(input) < end && (end != TO_THE_END || input_peek(input, 1).length))
        whole = read_next_record(&stream, end);
    whole = whole && !stream.inflated.length;
    if (stream.zstd)
        zstd_codec.close(stream.zstd);
    text_free(&stream.inflated);
    return whole;
}

void perf_file_read_part(struct perf_file *file, struct input *input)
{
    if (!read_records(file, input, TO_THE_END))
        builder_cut_short(file->builder, "the last record is incomplete");
}

static struct perf_section take_section(struct fields *fields)
{
    uint64_t offset = take_u64(fields);
    return (struct perf_section){offset, take_u64(fields)};
}

/* A section that lies ahead, without taking it. If it is not all there, it is overrun. */
static struct fields peek_section(struct perf_file *file, struct input *input,
                                  struct perf_section section)
{
    uint64_t ahead = section.offset - input_offset(input);
    struct fields fields = perf_fields(file, SLICE(""));
    if (!section.size)
        return fields;
    if (ahead <= LIMIT_WHOLE_BYTES && section.size <= LIMIT_WHOLE_BYTES - ahead)
        fields.rest = slice_from(input_peek(input, (size_t)(ahead + section.size)), (size_t)ahead);
    fields.rest = take_bytes(&fields, section.size);
    return fields;
}

static void read_attributes(struct perf_file *file, struct input *input, struct perf_section all,
                            uint64_t size)
{
    if (size < SHORTEST_ATTRIBUTE + SECTION_BYTES || all.size < size)
        error_record_at(file->error, "byte", PIPE_HEADER_BYTES, "the header lists no event");
    for (; all.size >= size && !file->error->failed; all.offset += size, all.size -= size) {
        struct perf_section own = {all.offset, size - SECTION_BYTES};
        struct fields tail =
            peek_section(file, input, (struct perf_section){own.offset + own.size, SECTION_BYTES});
        struct perf_section ids = take_section(&tail);
        /* Once the furthest of the three has been read, looking again moves nothing. */
        struct fields id_fields = peek_section(file, input, ids);
        struct fields attribute = peek_section(file, input, own);
        if (tail.overrun || id_fields.overrun || attribute.overrun)
            error_record_at(file->error, "byte", own.offset,
                            "truncated or damaged: an event's description is not in the file");
        else
            perf_add_attribute(file, attribute, id_fields);
    }
}

/* The data is followed by a table with a section for each bit that is set. */
static void read_features(struct perf_file *file, struct input *input, const uint64_t *bits)
{
    struct perf_section row = {input_offset(input), SECTION_BYTES};
    for (unsigned feature = 0; feature < 64 * FEATURE_WORDS; feature++) {
        if (!(bits[feature / 64] >> feature % 64 & 1))
            continue;
        struct fields table = peek_section(file, input, row);
        struct fields fields = peek_section(file, input, take_section(&table));
        if (table.overrun || fields.overrun) {
            builder_cut_short(file->builder, "the description that follows the samples is missing");
            return;
        }
        perf_read_feature(file, feature, fields);
        if (file->error->failed)
            return;
        row.offset += SECTION_BYTES;
    }
}

static void read_sections(struct perf_file *file, struct input *input, struct fields header)
{
    uint64_t attribute_size = take_u64(&header);
    struct perf_section attributes = take_section(&header), data = take_section(&header);
    take_section(&header);
    uint64_t features[FEATURE_WORDS];
    for (size_t i = 0; i < FEATURE_WORDS; i++)
        features[i] = take_u64(&header);
    file->has_parts = features[0] >> FEATURE_DIR_FORMAT & 1;

    read_attributes(file, input, attributes, attribute_size);
    if (data.size >= TO_THE_END - data.offset || !skip_bytes(file, input, data.offset)) {
        error_record_at(file->error, "byte", input_offset(input),
                        "truncated or damaged: the data is not where the header says");
    } else if (!data.size) {
        read_records(file, input, TO_THE_END);
        builder_cut_short(file->builder, "perf record did not finish it");
    } else if (!read_records(file, input, data.offset + data.size)) {
        builder_cut_short(file->builder, "it holds less data than its header says");
    } else {
        read_features(file, input, features);
    }
    if (file->keeps_bytes)
        skip_bytes(file, input, TO_THE_END);
}

void perf_file_read(struct perf_file *file, struct input *input)
{
    struct slice head = input_peek(input, FILE_HEADER_BYTES);
    file->big_endian = slice_starts(head, "2ELIFREP");
    struct fields header = perf_fields(file, slice_from(head, MAGIC_BYTES));
    uint64_t size = take_u64(&header);
    if (!perf_file_has_magic(head)) {
        error_record_at(file->error, "byte", 0,
                        "perf.data starts with PERFILE2, and this does not");
    } else if (header.overrun || (size <= FILE_HEADER_BYTES && size > head.length)) {
        error_record_at(file->error, "byte", head.length, "truncated: the header stops short");
    } else if (size == PIPE_HEADER_BYTES) {
        skip_bytes(file, input, size);
        perf_file_read_part(file, input);
    } else if (size == FILE_HEADER_BYTES || size == HEADER_BYTES_BEFORE_FEATURES) {
        header.rest = slice_head(header.rest, size - PIPE_HEADER_BYTES);
        read_sections(file, input, header);
    } else {
        error_record_at(file->error, "byte", MAGIC_BYTES,
                        "a header of %" PRIu64 " bytes is of no known version of perf.data", size);
    }
}

void perf_file_free(struct perf_file *file)
{
    VEC_FREE(&file->attributes);
    id_map_free(&file->attribute_of_id);
    VEC_FREE(&file->records);
    interner_free(&file->chains);
    VEC_FREE(&file->mappings);
    interner_free(&file->regions);
    id_map_free(&file->build_ids);
    VEC_FREE(&file->chain);
    interner_free(&file->counters);
    VEC_FREE(&file->counts);
    text_free(&file->bytes);
}
