/* Reads the types of a chunk. They come as a table of strings and a tree of elements, of which only
 * root > metadata > class > field matters. */
#include "jfr.h"
#include "ncprof/base/limits.h"
#include "ncprof/base/number.h"

static const struct {
    const char *name;
    enum jfr_encoding encoding;
} primitives[] = {
    {"char", JFR_INTEGER}, {"short", JFR_INTEGER}, {"int", JFR_INTEGER},
    {"long", JFR_INTEGER}, {"boolean", JFR_BYTE},  {"byte", JFR_BYTE},
    {"float", JFR_FLOAT},  {"double", JFR_DOUBLE}, {"java.lang.String", JFR_STRING},
};

static const struct {
    const char *name;
    enum jfr_role role;
} roles[] = {
    {"allocationSize", JFR_ALLOCATION_SIZE},
    {"descriptor", JFR_DESCRIPTOR},
    {"duration", JFR_DURATION},
    {"eventThread", JFR_THREAD},
    {"frames", JFR_FRAMES},
    {"id", JFR_ID},
    {"javaName", JFR_JAVA_NAME},
    {"jvmVersion", JFR_JVM_VERSION},
    {"lineNumber", JFR_LINE},
    {"method", JFR_METHOD},
    {"module", JFR_MODULE},
    {"monitorClass", JFR_CLASS},
    {"name", JFR_NAME},
    {"objectClass", JFR_CLASS},
    {"osName", JFR_OS_NAME},
    {"package", JFR_PACKAGE},
    {"parkedClass", JFR_CLASS},
    {"sampledThread", JFR_SAMPLED_THREAD},
    {"samples", JFR_WEIGHT},
    {"samplingPeriod", JFR_WEIGHT},
    {"size", JFR_WEIGHT},
    {"stackTrace", JFR_STACK},
    {"startTime", JFR_START},
    {"state", JFR_STATE},
    {"string", JFR_TEXT},
    {"tlabSize", JFR_WEIGHT},
    {"truncated", JFR_TRUNCATED},
    {"type", JFR_TYPE},
    {"value", JFR_VALUE},
    {"weight", JFR_WEIGHT},
};

enum metadata_level {
    LEVEL_CLASS = 2,
    LEVEL_FIELD
};

struct metadata_element {
    struct slice tag;
    struct slice name;
    struct slice id; /* of a class, or of a field's class */
    bool pooled;
    bool array;
    uint32_t children;
};

struct jfr_metadata {
    struct jfr_chunk *chunk;
    struct jfr_cursor cursor;
    index_vec strings;     /* in chunk->names */
    value_vec field_types; /* ids, since a field may come before its type */
};

static void read_strings(struct jfr_metadata *metadata)
{
    struct jfr_chunk *chunk = metadata->chunk;
    struct text text = {0};
    uint64_t key;
    uint32_t count = jfr_take_count(chunk, &metadata->cursor);
    if (count > LIMIT_ITEMS)
        jfr_fail(chunk, &metadata->cursor, "its metadata has too many strings");
    for (uint32_t i = 0; i < count && !chunk->error->failed; i++) {
        text_clear(&text);
        jfr_take_string(chunk, &metadata->cursor, &text, &key);
        uint32_t name = interner_add(&chunk->names, text_slice(&text));
        VEC_PUSH(&metadata->strings, name);
    }
    text_free(&text);
}

/* No name or id that we need is long, and a long one could be met over and over. */
static struct slice take_name(struct jfr_metadata *metadata)
{
    uint64_t index = jfr_take_integer(metadata->chunk, &metadata->cursor);
    if (index < metadata->strings.count)
        return slice_head(metadata->chunk->names.keys.items[metadata->strings.items[index]], 256);
    jfr_fail(metadata->chunk, &metadata->cursor, "its metadata refers to a string that it lacks");
    return SLICE("");
}

static struct metadata_element take_element(struct jfr_metadata *metadata)
{
    struct metadata_element element = {.tag = take_name(metadata)};
    for (uint32_t left = jfr_take_count(metadata->chunk, &metadata->cursor); left > 0; left--) {
        struct slice key = take_name(metadata);
        struct slice value = take_name(metadata);
        if (slice_is(key, "name"))
            element.name = value;
        else if (slice_is(key, "id") || slice_is(key, "class"))
            element.id = value;
        else if (slice_is(key, "constantPool"))
            element.pooled = !slice_is(value, "false");
        else if (slice_is(key, "dimension"))
            element.array = !slice_is(value, "0");
    }
    element.children = jfr_take_count(metadata->chunk, &metadata->cursor);
    return element;
}

static int64_t type_id(struct jfr_metadata *metadata, const struct metadata_element *element)
{
    int64_t id = 0;
    if (!parse_integer(element->id, &id))
        jfr_fail(metadata->chunk, &metadata->cursor, "a type has no id");
    return id;
}

static void add_type(struct jfr_metadata *metadata, const struct metadata_element *element)
{
    struct jfr_chunk *chunk = metadata->chunk;
    size_t dot = slice_find_last(element->name, ".");
    struct jfr_type type = {
        .name = dot == SLICE_NOT_FOUND ? element->name : slice_from(element->name, dot + 1),
        .first_field = (uint32_t)chunk->fields.count,
    };
    for (size_t i = 0; i < COUNT_OF(primitives); i++)
        if (slice_is(element->name, primitives[i].name))
            type.encoding = primitives[i].encoding;
    id_map_add(&chunk->type_ids, (uint64_t)type_id(metadata, element),
               (uint32_t)chunk->types.count);
    VEC_PUSH(&chunk->types, type);
}

static void add_field(struct jfr_metadata *metadata, const struct metadata_element *element)
{
    struct jfr_field field = {.pooled = element->pooled, .array = element->array};
    for (size_t i = 0; i < COUNT_OF(roles) && !field.role; i++)
        if (slice_is(element->name, roles[i].name))
            field.role = roles[i].role;
    int64_t id = type_id(metadata, element);
    VEC_PUSH(&metadata->field_types, id);
    VEC_PUSH(&metadata->chunk->fields, field);
    VEC_LAST(&metadata->chunk->types).field_count++;
}

static void read_elements(struct jfr_metadata *metadata)
{
    index_vec unread = {0}; /* the children still to come, for each open element */
    bool in_class = false;
    do {
        struct metadata_element element = take_element(metadata);
        if (unread.count == LEVEL_CLASS) {
            in_class = slice_is(element.tag, "class");
            if (in_class)
                add_type(metadata, &element);
        } else if (unread.count == LEVEL_FIELD && in_class && slice_is(element.tag, "field")) {
            add_field(metadata, &element);
        }
        if (unread.count)
            VEC_LAST(&unread)--;
        VEC_PUSH(&unread, element.children);
        while (unread.count && VEC_LAST(&unread) == 0)
            unread.count--;
    } while (unread.count && !metadata->chunk->error->failed);
    VEC_FREE(&unread);
}

void jfr_read_metadata(struct jfr_chunk *chunk, struct jfr_cursor body)
{
    struct jfr_metadata metadata = {.chunk = chunk, .cursor = body};
    for (int i = 0; i < 3; i++) /* its time, duration and id */
        jfr_take_integer(chunk, &metadata.cursor);
    read_strings(&metadata);
    read_elements(&metadata);
    for (size_t i = 0; i < metadata.field_types.count; i++) {
        uint32_t type = id_map_get(&chunk->type_ids, (uint64_t)metadata.field_types.items[i]);
        if (type == NO_INDEX)
            jfr_fail(chunk, &body, "a field is of a type that is not declared");
        else
            chunk->fields.items[i].type = type;
    }
    VEC_FREE(&metadata.strings);
    VEC_FREE(&metadata.field_types);
}
