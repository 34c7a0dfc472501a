/* Splits the input into the top-level records of a Profile, and gathers each kind. */
#include "pprof.h"

#include <inttypes.h>

#include "ncprof/formats/exported.h"

enum {
    SAMPLE_TYPE = 1,
    SAMPLE = 2,
    LOCATION = 4,
    FUNCTION = 5,
    STRING = 6,
    TIME = 9
};

/* In each record, a field past the known ones may be from a later version, and is skipped. */
static inline bool read_line(struct pprof_reader *reader, struct wire record)
{
    struct raw_line line = {0};
    for (struct field field; wire_field(&record, &field);) {
        if (field.tag == NUMBER_TAG(1))
            line.function = field.number;
        else if (field.tag == NUMBER_TAG(2))
            line.line = line_number((int64_t)field.number);
        else if (field.tag == NUMBER_TAG(3))
            line.column = line_number((int64_t)field.number);
        else if (field.tag >> 3 <= 2)
            return false;
    }
    VEC_PUSH(&reader->lines, line);
    return !wire_length(record) && builder_within(reader->builder, reader->lines.count,
                                                  LIMIT_ITEMS * 2, "frames in locations");
}

static bool read_location(struct pprof_reader *reader, struct wire record)
{
    struct raw_location location = {.first_line = (uint32_t)reader->lines.count};
    for (struct field field; wire_field(&record, &field);) {
        if (field.tag == NUMBER_TAG(1))
            location.id = field.number;
        else if (field.tag == NUMBER_TAG(2))
            location.mapping = field.number;
        else if (field.tag == NUMBER_TAG(3))
            location.address = field.number;
        else if (field.tag == BYTES_TAG(4) ? !read_line(reader, field.bytes) : field.tag >> 3 <= 4)
            return false;
    }
    location.line_count = (uint32_t)reader->lines.count - location.first_line;
    VEC_PUSH(&reader->locations, location);
    return !wire_length(record) &&
           builder_within(reader->builder, reader->locations.count, LIMIT_ITEMS, "locations");
}

static bool read_function(struct pprof_reader *reader, struct wire record)
{
    struct raw_function raw = {0};
    for (struct field field; wire_field(&record, &field);) {
        uint32_t string = (uint32_t)MIN(field.number, UINT32_MAX);
        if (field.tag == NUMBER_TAG(1))
            raw.id = field.number;
        else if (field.tag == NUMBER_TAG(2))
            raw.function.name = string;
        else if (field.tag == NUMBER_TAG(3))
            raw.function.system_name = string;
        else if (field.tag == NUMBER_TAG(4))
            raw.function.file = string;
        else if (field.tag == NUMBER_TAG(5))
            raw.function.start_line = line_number((int64_t)field.number);
        else if (field.tag >> 3 <= 5)
            return false;
    }
    VEC_PUSH(&reader->functions, raw);
    return !wire_length(record) &&
           builder_within(reader->builder, reader->functions.count, LIMIT_ITEMS, "functions");
}

static bool read_string(struct pprof_reader *reader, struct wire record, uint64_t offset)
{
    if (!reader->strings.count && wire_length(record))
        return error_at_byte(reader->error, offset,
                             "the first string is not empty, so this is not in pprof's format");

    string_id string = builder_string(reader->builder, wire_slice(record));
    VEC_PUSH(&reader->strings, string);
    return builder_within(reader->builder, reader->strings.count, LIMIT_ITEMS, "strings");
}

static bool keep_record(struct pprof_reader *reader, const struct field *field, struct slice record,
                        uint64_t offset)
{
    uint64_t number = field->tag >> 3;
    if (number == SAMPLE || (number >= LOCATION && number <= STRING))
        return false;
    if (field->tag == NUMBER_TAG(TIME)) {
        if (reader->has_time)
            return error_at_byte(reader->error, offset, CONCATENATED);
        reader->has_time = field->number != 0;
    }
    reader->has_early_types |= number == SAMPLE_TYPE && !reader->samples_read;
    reader->has_late_types |= number == SAMPLE_TYPE && reader->samples_read;
    reader->keeps_samples_apart |= number == PPROF_FIELD_REMAINDERS;
    text_add(&reader->rest, record);
    return builder_within(reader->builder, reader->rest.length, LIMIT_RECORD_BYTES,
                          "bytes of mappings and comments");
}

static bool read_record(struct pprof_reader *reader, const struct field *field, struct slice record,
                        uint64_t offset)
{
    switch (field->tag) {
    case BYTES_TAG(SAMPLE):
        return pprof_read_sample(reader, field->bytes, offset);
    case BYTES_TAG(LOCATION):
        return read_location(reader, field->bytes);
    case BYTES_TAG(FUNCTION):
        return read_function(reader, field->bytes);
    case BYTES_TAG(STRING):
        return read_string(reader, field->bytes, offset);
    default:
        return keep_record(reader, field, record, offset);
    }
}

/* What comes next, starting with at least one whole record. Empty at the end or a fault. */
static struct slice peek_records(struct pprof_reader *reader)
{
    struct input *input = reader->loader->input;
    struct slice head = input_peek(input, 2 * LONGEST_VARINT);
    struct wire wire = wire_of(head);
    struct field field;
    uint64_t length = 0;
    uint64_t offset = input_offset(input);
    if (!head.length)
        return head;
    bool has_header = wire_header(&wire, &field, &length);
    if (!has_header && (wire_length(wire) || !head.start[0]))
        error_record_at(reader->error, "byte", offset,
                        "damaged: this is no field of a pprof profile");
    else if (length > LIMIT_RECORD_BYTES)
        error_record_at(reader->error, "byte", offset,
                        "past the limit of %" PRIu64 " MiB in one record",
                        LIMIT_RECORD_BYTES >> 20);
    size_t size = head.length - wire_length(wire) + (size_t)length;
    head = input_peek(input, size);
    if (!has_header || head.length < size)
        error_record_at(reader->error, "byte", offset,
                        "truncated: the profile ends inside a record; was the download cut off?");
    return reader->error->failed ? SLICE("") : head;
}

bool pprof_read_records(struct pprof_reader *reader)
{
    struct input *input = reader->loader->input;
    for (struct slice head; (head = peek_records(reader)).length;) {
        struct wire wire = wire_of(head);
        uint64_t start = input_offset(input);
        size_t done = 0;
        for (struct field field; wire_field(&wire, &field);) {
            size_t end = head.length - wire_length(wire);
            if (!read_record(reader, &field, (struct slice){head.start + done, end - done},
                             start + done))
                return error_at_byte(reader->error, start + done,
                                     "damaged: a record of field %" PRIu64 " is malformed",
                                     field.tag >> 3);
            done = end;
        }
        input_skip(input, done);
    }
    return !reader->error->failed;
}
