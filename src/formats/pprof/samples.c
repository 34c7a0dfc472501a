/* Sample records, which are nearly all of a large profile, and their labels. */
#include "pprof.h"

#include "ncprof/formats/exported.h"

#define ROUND_SAMPLES 4096
#define LEAST_REPEATS 128

uint32_t pprof_number_location(struct pprof_reader *reader, uint64_t id)
{
    uint32_t index = id_table_get(&reader->location_ids, id);
    if (!index &&
        builder_within(reader->builder, reader->used_locations, LIMIT_ITEMS, "locations")) {
        index = ++reader->used_locations;
        id_table_set(&reader->location_ids, id, index);
    }
    return index;
}

/* Sets the sample's stack. False if its ids are malformed. */
static bool add_stack(struct pprof_reader *reader)
{
    struct wire ids = wire_of(reader->ids.bytes);
    VEC_RESERVE(&reader->stack, wire_length(ids));
    uint32_t *out = reader->stack.items;
    index_vec known = reader->location_ids.small;
    /* The last byte ends a number, so the next byte of any that goes on is there. */
    for (uint64_t id; ids.at < ids.end; out++) {
        if ((id = ids.at[0]) < 0x80) {
            ids.at++;
        } else if (ids.at[1] < 0x80) {
            id += ((uint64_t)ids.at[1] << 7) - 0x80;
            ids.at += 2;
        } else if (ids.at[2] < 0x80) {
            id += ((uint64_t)ids.at[1] << 7) + ((uint64_t)ids.at[2] << 14) - 0x4080;
            ids.at += 3;
        } else if (!wire_varint(&ids, &id)) {
            return false;
        }
        *out = id < known.count ? known.items[id] : 0;
        if (!*out) {
            *out = pprof_number_location(reader, id);
            known = reader->location_ids.small;
        }
    }
    reader->sample.stack = builder_append_stack(reader->builder, reader->stack.items,
                                                (size_t)(out - reader->stack.items));
    return true;
}

/* A stack that repeats is known by its bytes, without decoding them. */
static bool find_stack(struct pprof_reader *reader)
{
    uint32_t index = interner_add(&reader->id_bytes, reader->ids.bytes);
    if (index == reader->stack_of_bytes.count) {
        if (!add_stack(reader))
            return false;
        VEC_PUSH(&reader->stack_of_bytes, reader->sample.stack);
    }
    reader->sample.stack = reader->stack_of_bytes.items[index];
    return true;
}

static inline bool read_packed_values(struct pprof_reader *reader, struct wire values)
{
    size_t count = reader->value_count;
    for (uint64_t value; values.at < values.end; reader->values[count++] = (int64_t)value)
        if (!wire_varint(&values, &value) ||
            !builder_within(reader->builder, count + 1, LIMIT_METRICS, "metrics"))
            return false;
    reader->value_count = count;
    return true;
}

static inline void join(struct joined_bytes *joined, struct slice piece)
{
    struct slice *bytes = &joined->bytes;
    if (!bytes->length) {
        *bytes = piece;
    } else if (!joined->copy.length && bytes->start + bytes->length == piece.start) {
        bytes->length += piece.length;
    } else {
        if (!joined->copy.length)
            text_add(&joined->copy, *bytes);
        text_add(&joined->copy, piece);
        *bytes = text_slice(&joined->copy);
    }
}

static bool read_field(struct pprof_reader *reader, const struct field *field, struct wire whole)
{
    switch (field->tag) {
    case BYTES_TAG(1):
        join(&reader->ids, wire_slice(field->bytes));
        return !wire_length(field->bytes) || field->bytes.end[-1] < 0x80;
    case NUMBER_TAG(1):
        wire_varint(&whole, &(uint64_t){0});
        join(&reader->ids, wire_slice(whole));
        return true;
    case BYTES_TAG(2):
        return read_packed_values(reader, field->bytes);
    case NUMBER_TAG(2):
        wire_varint(&whole, &(uint64_t){0});
        return read_packed_values(reader, whole);
    case NUMBER_TAG(PPROF_FIELD_STATE):
        reader->sample.state =
            field->number < STATE_COUNT ? (enum state)field->number : STATE_UNKNOWN;
        return true;
    case BYTES_TAG(3):
        join(&reader->labels, wire_slice(whole));
        return true;
    default:
        return field->tag >> 3 > 3;
    }
}

/* A sum of values of both signs would change the profile's total, so negative ones stay apart. */
static bool keep_sample(struct pprof_reader *reader)
{
    struct builder *builder = reader->builder;
    builder_within(builder, ++reader->samples_read, LIMIT_SAMPLES, "samples");
    if (reader->samples_read % ROUND_SAMPLES == 0) {
        reader->keeps_samples_apart |= reader->repeats < LEAST_REPEATS;
        reader->repeats = 0;
    }
    bool apart = reader->keeps_samples_apart;
    for (size_t i = 0; !apart && i < reader->value_count; i++)
        apart = reader->values[i] < 0;
    if (!(apart ? add_stack : find_stack)(reader))
        return false;
    if (apart) {
        builder_append_valued_sample(builder, reader->sample, reader->values);
        return true;
    }
    size_t known = builder_sample_count(builder);
    uint32_t sample = builder_sample(builder, reader->sample);
    reader->repeats += sample < known;
    builder_add_values(builder, sample, reader->values);
    return true;
}

bool pprof_read_sample(struct pprof_reader *reader, struct wire record, uint64_t offset)
{
    reader->sample = (struct sample){0};
    reader->ids.bytes = reader->labels.bytes = SLICE("");
    reader->ids.copy.length = reader->labels.copy.length = reader->value_count = 0;
    struct field field;
    for (const unsigned char *start = record.at; wire_field(&record, &field); start = record.at)
        if (!read_field(reader, &field, (struct wire){start, record.at}))
            return false;
    for (; !reader->samples_read && reader->metric_count < reader->value_count;
         reader->metric_count++)
        builder_append_metric(reader->builder);
    if (reader->labels.bytes.length)
        reader->sample.label_set = interner_add(&reader->label_bytes, reader->labels.bytes);
    bool even = reader->value_count == reader->metric_count;
    if (!even && !reader->uneven_at)
        reader->uneven_at = offset + 1;
    return (!even || keep_sample(reader)) && !wire_length(record) && !reader->error->failed;
}

static inline string_id label_string(struct pprof_reader *reader, uint64_t index)
{
    return index < reader->strings.count ? reader->strings.items[index]
                                         : pprof_table_string(reader, (int64_t)index);
}

/* False for a label with no value, which pprof skips too. */
static bool read_label(struct pprof_reader *reader, struct wire record, struct label *label)
{
    *label = (struct label){0};
    for (struct field field; wire_field(&record, &field);) {
        if (field.tag == NUMBER_TAG(1))
            label->key = label_string(reader, field.number);
        else if (field.tag == NUMBER_TAG(2))
            label->text = label_string(reader, field.number);
        else if (field.tag == NUMBER_TAG(3))
            label->number = (int64_t)field.number;
        else if (field.tag == NUMBER_TAG(4))
            label->unit = label_string(reader, field.number);
    }
    if (wire_length(record))
        error_record(reader->error, "damaged: a label is malformed");
    if (label->text)
        *label = (struct label){.key = label->key, .text = label->text};
    return label->text || label->number || label->unit;
}

/* The label set and the side that these fields of a sample stand for. */
static struct sample read_labels(struct pprof_reader *reader, struct slice bytes, string_id base,
                                 label_vec *labels)
{
    struct sample sample = {0};
    struct wire wire = wire_of(bytes);
    struct label label;
    labels->count = 0;
    for (struct field field; wire_field(&wire, &field);) {
        if (!read_label(reader, field.bytes, &label))
            continue;
        if (label.key != base)
            VEC_PUSH(labels, label);
        else if (slice_is(builder_text(reader->builder, label.text), "true"))
            sample.side = SIDE_BEFORE;
    }
    sample.label_set = builder_labels(reader->builder, labels->items, labels->count);
    struct sample_time time = pprof_find_time(reader->builder, labels->items, labels->count);
    if (time.is_known) {
        VEC_PAD(&reader->times, (size_t)sample.label_set + 1);
        reader->times.items[sample.label_set] = time;
    }
    return sample;
}

/* A saved comparison holds its "before" side negated. */
static void restore_base(struct builder *builder, uint32_t sample)
{
    builder->recording->files[SIDE_BEFORE] = 1;
    for (uint32_t metric = 0; metric < builder_metric_count(builder); metric++) {
        int64_t value = builder_values(builder, metric)[sample];
        builder_add_value(builder, sample, metric, -value);
        builder_add_value(builder, sample, metric, -value);
    }
}

void pprof_resolve_labels(struct pprof_reader *reader)
{
    struct builder *builder = reader->builder;
    size_t count = reader->label_bytes.keys.count;
    struct sample *meant = allocate(count, sizeof *meant);
    string_id base = builder_string(builder, SLICE(PPROF_BASE_LABEL));
    label_vec labels = {0};
    bool renumbered = false;
    for (size_t i = 1; i < count; i++) {
        meant[i] = read_labels(reader, reader->label_bytes.keys.items[i], base, &labels);
        renumbered |= meant[i].label_set != i || meant[i].side == SIDE_BEFORE;
    }
    VEC_FREE(&labels);
    for (uint32_t i = 0; renumbered && i < builder_sample_count(builder); i++) {
        struct sample sample = builder_sample_at(builder, i);
        sample.side = meant[sample.label_set].side;
        sample.label_set = meant[sample.label_set].label_set;
        builder_revise_sample(builder, i, sample);
        if (sample.side == SIDE_BEFORE)
            restore_base(builder, i);
    }
    free(meant);
}
