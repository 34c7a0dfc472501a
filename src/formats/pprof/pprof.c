#include "pprof.h"

#include <inttypes.h>

#define LAST_FIELD 15
#define RECORDS_PROBED 16

static bool is_profile_tag(uint64_t tag)
{
    uint64_t field = tag >> 3;
    bool message = field <= 6 || field == 11;
    return field <= LAST_FIELD &&
           ((tag & 7) == (message ? WIRE_BYTES : WIRE_VARINT) || tag == BYTES_TAG(13));
}

/* A newline is the tag of a sample type, so text can pass for a record or two. */
static bool has_binary_byte(struct slice bytes)
{
    for (size_t i = 0; i < bytes.length; i++)
        if ((unsigned char)bytes.start[i] < ' ' && !is_blank(bytes.start[i]) &&
            bytes.start[i] != '\x1b')
            return true;
    return false;
}

static enum match probe_pprof(struct slice head)
{
    struct wire wire = wire_of(head);
    struct field field;
    size_t known = 0, unknown = 0;
    while (known + unknown < RECORDS_PROBED && wire_field(&wire, &field)) {
        if (is_profile_tag(field.tag))
            known++;
        else if (field.tag >> 3 > LAST_FIELD)
            unknown++;
        else
            return known > 2 && has_binary_byte(head) ? MATCH_POSSIBLE : MATCH_NO;
    }
    uint64_t length;
    struct wire cut = wire;
    bool plausible =
        !wire_length(wire) || (wire_header(&cut, &field, &length) && is_profile_tag(field.tag));
    struct slice seen = slice_head(head, head.length - wire_length(wire) + 2);
    if (known <= unknown || !has_binary_byte(seen))
        return MATCH_NO;
    if (known + unknown == RECORDS_PROBED || (known > 2 && plausible))
        return MATCH_SURE;
    return plausible || known > 2 ? MATCH_POSSIBLE : MATCH_NO;
}

void id_table_set(struct id_table *table, uint64_t id, uint32_t index)
{
    if (id < SMALL_ID_LIMIT) {
        VEC_PAD(&table->small, (size_t)id + 1);
        table->small.items[id] = index;
    } else {
        id_map_add(&table->large, id, index - 1);
    }
}

void id_table_free(struct id_table *table)
{
    VEC_FREE(&table->small);
    id_map_free(&table->large);
}

string_id pprof_table_string(struct pprof_reader *reader, int64_t index)
{
    if ((uint64_t)index < reader->strings.count)
        return reader->strings.items[index];
    if (index)
        error_record(reader->error,
                     "string table: string %" PRId64
                     " is used, but there are only %zu: the profile is truncated, or is not in "
                     "pprof's format",
                     index, reader->strings.count);
    return 0;
}

struct slice pprof_table_text(struct pprof_reader *reader, int64_t index)
{
    return builder_text(reader->builder, pprof_table_string(reader, index));
}

static void resolve(struct pprof_reader *reader)
{
    struct wire bytes = wire_of(text_slice(&reader->rest));
    Pprof__Profile *rest = pprof__profile__unpack(NULL, wire_length(bytes), bytes.at);
    if (!rest) {
        error_record(reader->error, "a mapping or a sample type is malformed");
        return;
    }
    pprof_resolve_code(reader, rest);
    if (!reader->error->failed)
        pprof_resolve_labels(reader);
    if (!reader->error->failed)
        pprof_resolve_metrics(reader, rest);
    if (!reader->error->failed)
        pprof_resolve_additions(reader, rest);
    if (!reader->error->failed)
        pprof_resolve_times(reader);
    pprof__profile__free_unpacked(rest, NULL);
}

static bool load_pprof(struct loader *loader)
{
    struct pprof_reader reader = {
        .loader = loader, .builder = loader->builder, .error = loader->error};
    interner_add(&reader.label_bytes, SLICE(""));
    if (pprof_read_records(&reader))
        resolve(&reader);
    VEC_FREE(&reader.strings);
    VEC_FREE(&reader.functions);
    VEC_FREE(&reader.locations);
    VEC_FREE(&reader.lines);
    text_free(&reader.rest);
    id_table_free(&reader.location_ids);
    text_free(&reader.ids.copy);
    interner_free(&reader.id_bytes);
    VEC_FREE(&reader.stack_of_bytes);
    VEC_FREE(&reader.stack);
    interner_free(&reader.label_bytes);
    text_free(&reader.labels.copy);
    VEC_FREE(&reader.times);
    return !loader->error->failed;
}

const struct format pprof_format = {
    .name = "pprof",
    .title = "pprof",
    .probe = probe_pprof,
    .load = load_pprof,
    .is_binary = true,
};
