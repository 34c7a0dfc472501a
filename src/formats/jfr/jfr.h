/* Java Flight Recorder. A recording is a series of chunks, each complete in itself: its metadata
 * declares types, its checkpoints hold pools of constants, and its events refer to those by key.
 *
 * A constant is decoded only when an event needs it. Reading that goes wrong sets the error and
 * yields zeros, so callers check where convenient. */
#ifndef NCPROF_FORMATS_JFR_JFR_H
#define NCPROF_FORMATS_JFR_JFR_H

#include "ncprof/formats/format.h"

#define JFR_HEADER_SIZE 68
#define JFR_RECORD_METADATA 0
#define JFR_RECORD_CHECKPOINT 1 /* events have greater numbers */

/* How a value is stored. */
enum jfr_encoding {
    JFR_FIELDS,
    JFR_INTEGER,
    JFR_BYTE,
    JFR_FLOAT,
    JFR_DOUBLE,
    JFR_STRING
};

/* The fields that we use, whichever type they are in. Writers differ in their order and number. */
enum jfr_role {
    JFR_UNUSED,
    JFR_ALLOCATION_SIZE,
    JFR_CLASS,
    JFR_DESCRIPTOR,
    JFR_DURATION,
    JFR_FRAMES,
    JFR_ID,
    JFR_JAVA_NAME,
    JFR_JVM_VERSION,
    JFR_LINE,
    JFR_METHOD,
    JFR_MODULE,
    JFR_NAME,
    JFR_OS_NAME,
    JFR_PACKAGE,
    JFR_SAMPLED_THREAD,
    JFR_STACK,
    JFR_START,
    JFR_STATE,
    JFR_TEXT,
    JFR_THREAD,
    JFR_TRUNCATED,
    JFR_TYPE,
    JFR_VALUE,
    JFR_WEIGHT,
    JFR_ROLE_COUNT
};

struct jfr_field {
    uint32_t type; /* in chunk.types */
    enum jfr_role role;
    bool pooled; /* the value is a key into its type's pool */
    bool array;
};

struct jfr_type {
    struct slice name; /* without its package, which differs between versions */
    enum jfr_encoding encoding;
    uint32_t first_field;
    uint32_t field_count;
    struct id_map pool; /* key to index in chunk.constants */
    int64_t events;
};

struct jfr_cursor {
    const uint8_t *at;
    const uint8_t *end;
};

/* A value that is not decoded yet. With a NULL `at` it is null, and so is all that is in it. */
struct jfr_object {
    const uint8_t *at;
    uint32_t type;
    uint32_t constant; /* its index in chunk.constants, or NO_INDEX */
};

/* The fields of one object, by role. */
struct jfr_record {
    uint32_t present; /* a bit for each role */
    struct jfr_slot {
        const struct jfr_field *field;
        const uint8_t *at; /* of an array: its first item */
        uint64_t number;   /* an integer, a key, or the length of an array */
    } slots[JFR_ROLE_COUNT];
};

struct jfr_chunk {
    struct error *error;
    struct jfr_cursor bytes; /* the input's, header included */
    uint64_t offset;         /* in the file */
    int64_t start;           /* in nanoseconds since 1970 */
    int64_t start_ticks;
    int64_t ticks_per_second;
    uint64_t budget; /* bytes that may still be decoded, since constants can be read many times */

    struct interner names; /* of the metadata */
    struct id_map type_ids;
    VEC(struct jfr_type) types;
    VEC(struct jfr_field) fields;
    VEC(struct jfr_object) constants;
};

/* jfr.c: takes a record's size and type, and then its body. False at the end, or on an error. */
bool jfr_next_record(struct jfr_chunk *chunk, struct jfr_cursor *records, uint64_t *type,
                     struct jfr_cursor *body);

/* values.c */

/* Sets the error, and moves the cursor to its end. */
void jfr_fail(struct jfr_chunk *chunk, struct jfr_cursor *cursor, const char *cause);
uint64_t jfr_take_integer(struct jfr_chunk *chunk, struct jfr_cursor *cursor);

/* A number of items that each fill at least one of the bytes that are left. */
uint32_t jfr_take_count(struct jfr_chunk *chunk, struct jfr_cursor *cursor);

/* Appends the string to `out`, unless that is NULL. Returns whether it is in the pool of strings
 * instead, under `*key`. */
bool jfr_take_string(struct jfr_chunk *chunk, struct jfr_cursor *cursor, struct text *out,
                     uint64_t *key);
void jfr_skip_value(struct jfr_chunk *chunk, struct jfr_cursor *cursor, uint32_t type);
void jfr_take_record(struct jfr_chunk *chunk, struct jfr_cursor *cursor, uint32_t type,
                     struct jfr_record *record);
void jfr_open(struct jfr_chunk *chunk, struct jfr_object object, struct jfr_record *record);

static inline bool jfr_has(const struct jfr_record *record, enum jfr_role role)
{
    return record->present >> role & 1;
}

/* A field that is absent is 0, or null. */
static inline uint64_t jfr_number(const struct jfr_record *record, enum jfr_role role)
{
    return jfr_has(record, role) ? record->slots[role].number : 0;
}

struct jfr_object jfr_find_constant(const struct jfr_chunk *chunk, uint32_t type, uint64_t key);
struct jfr_object jfr_member(const struct jfr_chunk *chunk, const struct jfr_record *record,
                             enum jfr_role role);

/* The member of an object that is opened for nothing else. */
struct jfr_object jfr_follow(struct jfr_chunk *chunk, struct jfr_object object, enum jfr_role role);

/* Appends a string, or the string of a symbol. */
void jfr_add_text(struct jfr_chunk *chunk, struct jfr_object object, struct text *out);

/* metadata.c: fills in the chunk's types and fields from the body of its metadata record. */
void jfr_read_metadata(struct jfr_chunk *chunk, struct jfr_cursor body);

/* stacks.c: turns one chunk's constants into locations, each of them once. */

struct jfr_stack {
    uint32_t first; /* in jfr_stacks.locations, leaf first */
    uint32_t depth;
    bool truncated;
};

struct jfr_stacks {
    struct jfr_chunk *chunk;
    struct builder *builder;
    struct id_map stack_of; /* by constant */
    struct id_map method_of;
    struct id_map location_of; /* by method and line */
    VEC(struct jfr_stack) stacks;
    VEC(struct jfr_method) methods;
    index_vec locations;
};

/* An index into `stacks`. */
uint32_t jfr_find_stack(struct jfr_stacks *stacks, struct jfr_object trace);

/* Appends a class's name as Java source spells it. */
void jfr_add_class_name(struct jfr_chunk *chunk, struct jfr_object class, struct text *out);

/* events.c: turns events into samples. */

/* What outlasts a chunk. */
struct jfr_summary {
    int64_t stacks;
    int64_t truncated_stacks;
    struct interner unread; /* the names of the events that have stacks and are not counted */
    bool wall_clock;        /* the execution samples include blocked threads */
};

/* The chunk's pools must be read, and its events counted. */
void jfr_read_events(struct jfr_chunk *chunk, struct builder *builder, struct jfr_summary *summary);

/* After the last chunk: settles the default metric. False, with the error set, if there is none. */
bool jfr_finish(struct builder *builder, const struct jfr_summary *summary);

#endif
