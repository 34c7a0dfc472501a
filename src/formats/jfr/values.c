/* Decodes values by their declared types. */
#include "jfr.h"
#include "ncprof/base/encoding.h"

/* Real types nest two or three deep; one that contains itself would never end. */
#define MAX_NESTING 16
#define REPLACEMENT_CHARACTER 0xfffd

enum string_kind {
    STRING_NULL,
    STRING_EMPTY,
    STRING_POOLED,
    STRING_UTF8,
    STRING_UTF16,
    STRING_LATIN1
};

static const struct jfr_object null_object = {NULL, 0, NO_INDEX};

void jfr_fail(struct jfr_chunk *chunk, struct jfr_cursor *cursor, const char *cause)
{
    uint64_t place = chunk->offset + (uint64_t)(cursor->at - chunk->bytes.at);
    error_record_at(chunk->error, "byte", place, "damaged JFR recording: %s", cause);
    cursor->at = cursor->end;
}

static bool take_bytes(struct jfr_chunk *chunk, struct jfr_cursor *cursor, size_t count)
{
    if (count > (size_t)(cursor->end - cursor->at)) {
        jfr_fail(chunk, cursor, "a value runs past the end of its record");
        return false;
    }
    cursor->at += count;
    return true;
}

static uint8_t take_byte(struct jfr_chunk *chunk, struct jfr_cursor *cursor)
{
    return take_bytes(chunk, cursor, 1) ? cursor->at[-1] : 0;
}

/* Unlike protobuf's, the ninth byte gives all of its eight bits. */
uint64_t jfr_take_integer(struct jfr_chunk *chunk, struct jfr_cursor *cursor)
{
    const uint8_t *at = cursor->at;
    uint64_t value = 0;
    for (unsigned shift = 0; at < cursor->end; shift += 7) {
        uint64_t byte = *at++;
        if (byte < 0x80 || shift == 56) {
            cursor->at = at;
            return value | byte << shift;
        }
        value |= (byte & 0x7f) << shift;
    }
    jfr_fail(chunk, cursor, "a number runs past the end of its record");
    return 0;
}

uint32_t jfr_take_count(struct jfr_chunk *chunk, struct jfr_cursor *cursor)
{
    uint32_t count = (uint32_t)jfr_take_integer(chunk, cursor);
    if (count <= (size_t)(cursor->end - cursor->at))
        return count;
    jfr_fail(chunk, cursor, "a count is larger than its record");
    return 0;
}

/* 0 unless these three bytes are a surrogate. */
static uint32_t surrogate_at(const uint8_t *bytes)
{
    bool is_surrogate = bytes[0] == 0xed && (bytes[1] & 0xe0) == 0xa0 && (bytes[2] & 0xc0) == 0x80;
    return is_surrogate ? 0xd000U | (bytes[1] & 0x3fU) << 6 | (bytes[2] & 0x3fU) : 0;
}

/* The JVM's own UTF-8 spells a character beyond U+FFFF as two surrogates of three bytes each. */
static void add_modified_utf8(struct text *out, const uint8_t *bytes, size_t length)
{
    size_t copied = 0;
    for (size_t i = 0; i + 6 <= length; i++) {
        uint32_t high = surrogate_at(bytes + i);
        if (high && high < 0xdc00 && surrogate_at(bytes + i + 3) >= 0xdc00) {
            text_add(out, (struct slice){(const char *)bytes + copied, i - copied});
            text_add_utf8(out, join_surrogates(high, surrogate_at(bytes + i + 3)));
            copied = i + 6;
            i += 5;
        }
    }
    text_add(out, (struct slice){(const char *)bytes + copied, length - copied});
}

/* Each UTF-16 unit is an integer of its own, so no converter can be handed these bytes. */
static void take_characters(struct jfr_chunk *chunk, struct jfr_cursor *cursor, uint8_t kind,
                            struct text *out)
{
    uint32_t high = 0;
    for (uint32_t left = jfr_take_count(chunk, cursor); left > 0; left--) {
        uint32_t unit = kind == STRING_LATIN1 ? take_byte(chunk, cursor)
                                              : (uint16_t)jfr_take_integer(chunk, cursor);
        if (!out)
            continue;
        if ((unit & 0xf800) != 0xd800)
            text_add_utf8(out, unit);
        else if (unit >= 0xdc00)
            text_add_utf8(out, high ? join_surrogates(high, unit) : REPLACEMENT_CHARACTER);
        high = (unit & 0xfc00) == 0xd800 ? unit : 0;
    }
}

bool jfr_take_string(struct jfr_chunk *chunk, struct jfr_cursor *cursor, struct text *out,
                     uint64_t *key)
{
    uint8_t kind = take_byte(chunk, cursor);
    if (kind == STRING_POOLED) {
        *key = jfr_take_integer(chunk, cursor);
    } else if (kind == STRING_UTF8) {
        uint32_t length = jfr_take_count(chunk, cursor);
        if (out)
            add_modified_utf8(out, cursor->at, length);
        cursor->at += length;
    } else if (kind == STRING_UTF16 || kind == STRING_LATIN1) {
        take_characters(chunk, cursor, kind, out);
    } else if (kind != STRING_NULL && kind != STRING_EMPTY) {
        jfr_fail(chunk, cursor, "a string has an unknown encoding");
    }
    return kind == STRING_POOLED;
}

static uint64_t take_primitive(struct jfr_chunk *chunk, struct jfr_cursor *cursor,
                               enum jfr_encoding encoding)
{
    uint64_t key;
    if (encoding == JFR_INTEGER)
        return jfr_take_integer(chunk, cursor);
    if (encoding == JFR_BYTE)
        return take_byte(chunk, cursor);
    if (encoding == JFR_STRING)
        jfr_take_string(chunk, cursor, NULL, &key);
    else
        take_bytes(chunk, cursor, encoding == JFR_FLOAT ? 4 : 8);
    return 0;
}

static void take_fields(struct jfr_chunk *chunk, struct jfr_cursor *cursor, uint32_t type,
                        struct jfr_record *record, unsigned nesting);

/* Every item fills at least a byte, which bounds the work. */
static uint64_t take_item(struct jfr_chunk *chunk, struct jfr_cursor *cursor,
                          const struct jfr_field *field, unsigned nesting)
{
    const struct jfr_type *type = &chunk->types.items[field->type];
    if (field->pooled)
        return jfr_take_integer(chunk, cursor);
    if (type->encoding != JFR_FIELDS)
        return take_primitive(chunk, cursor, type->encoding);
    if (nesting == MAX_NESTING || type->field_count == 0)
        jfr_fail(chunk, cursor, "a type is empty, or contains itself");
    else
        take_fields(chunk, cursor, field->type, NULL, nesting + 1);
    return 0;
}

static void take_fields(struct jfr_chunk *chunk, struct jfr_cursor *cursor, uint32_t type,
                        struct jfr_record *record, unsigned nesting)
{
    const struct jfr_type *declared = &chunk->types.items[type];
    for (uint32_t i = 0; i < declared->field_count && !chunk->error->failed; i++) {
        const struct jfr_field *field = &chunk->fields.items[declared->first_field + i];
        uint64_t number = field->array ? jfr_take_count(chunk, cursor) : 0;
        const uint8_t *at = cursor->at;
        if (field->array)
            for (uint64_t item = 0; item < number && !chunk->error->failed; item++)
                take_item(chunk, cursor, field, nesting);
        else
            number = take_item(chunk, cursor, field, nesting);
        if (record) {
            record->slots[field->role] = (struct jfr_slot){field, at, number};
            record->present |= UINT32_C(1) << field->role;
        }
    }
}

void jfr_skip_value(struct jfr_chunk *chunk, struct jfr_cursor *cursor, uint32_t type)
{
    enum jfr_encoding encoding = chunk->types.items[type].encoding;
    if (encoding == JFR_FIELDS)
        take_fields(chunk, cursor, type, NULL, 0);
    else
        take_primitive(chunk, cursor, encoding);
}

void jfr_take_record(struct jfr_chunk *chunk, struct jfr_cursor *cursor, uint32_t type,
                     struct jfr_record *record)
{
    record->present = 0;
    take_fields(chunk, cursor, type, record, 0);
}

static void spend(struct jfr_chunk *chunk, struct jfr_cursor *cursor, const uint8_t *start)
{
    if (__builtin_sub_overflow(chunk->budget, (uint64_t)(cursor->at - start), &chunk->budget))
        jfr_fail(chunk, cursor, "its constants expand far past the size of their chunk");
}

void jfr_open(struct jfr_chunk *chunk, struct jfr_object object, struct jfr_record *record)
{
    struct jfr_cursor cursor = {object.at, chunk->bytes.end};
    record->present = 0;
    if (!object.at)
        return;
    take_fields(chunk, &cursor, object.type, record, 0);
    spend(chunk, &cursor, object.at);
}

struct jfr_object jfr_find_constant(const struct jfr_chunk *chunk, uint32_t type, uint64_t key)
{
    uint32_t index = id_map_get(&chunk->types.items[type].pool, key);
    return index == NO_INDEX ? null_object : chunk->constants.items[index];
}

struct jfr_object jfr_member(const struct jfr_chunk *chunk, const struct jfr_record *record,
                             enum jfr_role role)
{
    if (!jfr_has(record, role) || record->slots[role].field->array)
        return null_object;
    const struct jfr_slot *slot = &record->slots[role];
    if (slot->field->pooled)
        return jfr_find_constant(chunk, slot->field->type, slot->number);
    return (struct jfr_object){slot->at, slot->field->type, NO_INDEX};
}

struct jfr_object jfr_follow(struct jfr_chunk *chunk, struct jfr_object object, enum jfr_role role)
{
    struct jfr_record record;
    jfr_open(chunk, object, &record);
    return jfr_member(chunk, &record, role);
}

void jfr_add_text(struct jfr_chunk *chunk, struct jfr_object object, struct text *out)
{
    /* The longest way is from a symbol to its string, and on to the pool. */
    for (int step = 0; step < 3 && object.at && !chunk->error->failed; step++) {
        if (chunk->types.items[object.type].encoding != JFR_STRING) {
            object = jfr_follow(chunk, object, JFR_TEXT);
            continue;
        }
        struct jfr_cursor cursor = {object.at, chunk->bytes.end};
        uint64_t key = 0;
        bool pooled = jfr_take_string(chunk, &cursor, out, &key);
        spend(chunk, &cursor, object.at);
        object = pooled ? jfr_find_constant(chunk, object.type, key) : null_object;
    }
}
