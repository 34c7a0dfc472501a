/* What Google Cloud Profiler says about a profile outside the profile itself: in the name of a
 * console download, and in the metadata.csv of an export. */
#include <ctype.h>
#include <unistd.h>

#include "ncprof/base/date.h"
#include "ncprof/base/number.h"
#include "ncprof/base/regular.h"
#include "ncprof/io/csv.h"
#include "ncprof/io/json.h"
#include "private.h"

#define MOST_TITLE_LINES 10
#define MOST_LABELS 64
#define MOST_HEADINGS 32
#define HEADER_BYTES 1024
#define HEAD_BYTES 4096

/* The fields of a row. Where it lacks the type, the later ones come one place sooner. */
enum {
    FIELD_FILE = 0,
    FIELD_TYPE = 2,
    FIELD_SERVICE,
    FIELD_DURATION,
    FIELD_LABELS
};

/* A name that ends another comes after it. */
static const char *const types[] = {"PEAK_HEAP", "HEAP_ALLOC", "HEAP",    "ALLOCS",
                                    "CPU",       "WALL",       "THREADS", "CONTENTION"};

const char *cloud_type_named(struct slice name)
{
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (slice_is(name, types[i]))
            return types[i];
    return NULL;
}

/* A browser puts " (1)" before one extension or the other when a name is taken. */
static void drop_copy_number(struct slice *name)
{
    size_t open = slice_find_last(*name, "(");
    struct slice rest = slice_from(*name, open);
    int64_t number;
    if (slice_take_prefix(&rest, "(") && take_integer(&rest, &number) && slice_is(rest, ")"))
        *name = slice_trim_end(slice_head(*name, open));
}

/* A zone or region starts as us-east1 does; a version seldom does. */
static bool is_zone(struct slice word)
{
    size_t letters = 0;
    while (letters < word.length && islower((unsigned char)word.start[letters]))
        letters++;
    return letters && letters + 1 < word.length && word.start[letters] == '-' &&
           islower((unsigned char)word.start[letters + 1]);
}

static void describe_deployment(struct catalog_entry *entry, struct slice rest,
                                struct interner *strings)
{
    drop_copy_number(&rest);
    slice_take_suffix(&rest, ".gz");
    drop_copy_number(&rest);
    slice_take_suffix(&rest, ".pb");
    drop_copy_number(&rest);
    slice_take_prefix(&rest, "_");

    struct slice version = rest, zone;
    if (slice_take_field(&rest, '_', &zone) && (!zone.length || is_zone(zone))) {
        entry->zone = keep_string(strings, zone);
        version = rest;
    }
    entry->version = keep_string(strings, version);
}

/* profiler_SERVICE_TYPE_FROM_TO_ZONE_VERSION.pb.gz, where any part may hold an underscore. */
static void describe_download(struct catalog_entry *entry, struct interner *strings)
{
    struct slice name = slice_of(entry->name);
    if (!slice_take_prefix(&name, "profiler_"))
        return;
    for (size_t at = 0; at < name.length; at++) {
        struct slice rest = slice_from(name, at);
        int64_t from, to;
        if (!slice_take_prefix(&rest, "_") || !take_date(&rest, &from) ||
            !slice_take_prefix(&rest, "_") || !take_date(&rest, &to))
            continue;
        for (size_t i = 0; i < COUNT_OF(types); i++) {
            struct slice service = slice_head(name, at);
            if (!slice_take_suffix(&service, types[i]) || !slice_take_suffix(&service, "_"))
                continue;
            entry->service = keep_string(strings, service);
            entry->type = types[i];
            entry->time = from;
            entry->end_time = to;
            describe_deployment(entry, rest, strings);
            return;
        }
    }
}

static const struct catalog_entry blank_entry = {
    .service = "", .type = "", .zone = "", .version = "", .labels = "", .cause = ""};

struct catalog_entry cloud_describe(const char *path, const struct metadata *metadata,
                                    struct interner *strings)
{
    const char *kept = keep_string(strings, slice_of(path));
    const char *slash = strrchr(kept, '/');
    const char *name = slash ? slash + 1 : kept;
    uint32_t row = interner_find(&metadata->names, slice_of(name));
    struct catalog_entry entry = row == NO_INDEX ? blank_entry : metadata->rows.items[row];
    entry.path = kept;
    entry.name = name;
    if (row == NO_INDEX)
        describe_download(&entry, strings);
    return entry;
}

/* "seconds:10 nanos:12000000", as Go prints it. Either part may be missing. */
static bool parse_seconds(struct slice text, int64_t *duration)
{
    *duration = 0;
    for (struct slice word; slice_take_word(&text, &word) && !slice_is(word, "<nil>");) {
        int64_t factor = slice_take_prefix(&word, "seconds:") ? NANOSECONDS_PER_SECOND : 1;
        if (factor == 1 && !slice_take_prefix(&word, "nanos:"))
            return false;
        int32_t small;
        int64_t number;
        if (!parse_integer(word, &number) || __builtin_add_overflow(number, 0, &small) ||
            __builtin_add_overflow(*duration, small * factor, duration))
            return false;
    }
    return true;
}

/* Google's program writes no ProfileType field, though it writes the heading. The count of fields
 * does not tell: a row may be cut short, or padded by a spreadsheet. */
static bool lacks_type(const struct csv_row *row)
{
    int64_t duration;
    return !csv_field(row, FIELD_LABELS).length &&
           parse_seconds(csv_field(row, FIELD_DURATION - 1), &duration);
}

static struct slice field_under(const struct csv_row *header, const struct csv_row *row,
                                const char *heading)
{
    for (size_t i = 0; i < MIN(header->fields.count, MOST_HEADINGS); i++)
        if (slice_is_ignoring_case(slice_trim(csv_field(header, i)), heading))
            return slice_trim(csv_field(row, i));
    return SLICE("");
}

/* The field is a JSON object of strings. What follows a fault in it is left out. */
static const char *read_labels(struct slice object, struct interner *strings)
{
    struct error error = {0};
    struct json json = {.whole = object, .rest = object, .error = &error};
    struct text lines = {0};
    struct slice key;
    json_open(&json, '{');
    for (int i = 0; i < MOST_LABELS && json_member(&json, &key); i++) {
        struct slice value = json_string(&json);
        if (!error.failed)
            text_format(&lines, "%.*s=%.*s\n", SLICE_ARGS(key),
                        SLICE_ARGS(slice_head(value, slice_find(value, "\n"))));
    }
    const char *kept = keep_string(strings, text_slice(&lines));
    text_free(&lines);
    text_free(&json.decoded);
    error_clear(&error);
    return kept;
}

static void add_row(struct metadata *metadata, const struct csv_row *header,
                    const struct csv_row *row, struct interner *strings)
{
    struct catalog_entry entry = blank_entry;
    size_t missing = lacks_type(row) ? 1 : 0;
    struct slice type = slice_trim(csv_field(row, FIELD_TYPE));
    if (!missing && cloud_type_named(type))
        entry.type = cloud_type_named(type);
    entry.service = keep_string(strings, slice_trim(csv_field(row, FIELD_SERVICE - missing)));
    if (!parse_seconds(csv_field(row, FIELD_DURATION - missing), &entry.duration))
        entry.duration = 0;
    entry.labels = read_labels(csv_field(row, FIELD_LABELS - missing), strings);
    entry.zone = keep_string(strings, field_under(header, row, "Zone"));
    entry.version = keep_string(strings, field_under(header, row, "Version"));
    struct slice time = field_under(header, row, "StartTime");
    take_date(&time, &entry.time);

    /* The field holds the folder's name too, which may have changed since. */
    struct slice name = slice_base_name(slice_trim(csv_field(row, FIELD_FILE)));
    if (interner_add(&metadata->names, name) == metadata->rows.count)
        VEC_PUSH(&metadata->rows, entry);
}

/* Takes everything through the header, and returns its separator; 0 if there is no header. */
static char take_header(struct slice *text, struct csv_row *header)
{
    struct slice line;
    for (int i = 0; i < MOST_TITLE_LINES && slice_take_line(text, &line); i++)
        for (const char *separator = ",;\t"; *separator; separator++) {
            struct slice rest = slice_head(line, HEADER_BYTES);
            csv_take_row(&rest, *separator, header);
            if (slice_is_ignoring_case(slice_trim(csv_field(header, FIELD_FILE)), "File") &&
                slice_is_ignoring_case(slice_trim(csv_field(header, FIELD_TYPE)), "ProfileType"))
                return *separator;
        }
    return 0;
}

static void parse_metadata(struct metadata *metadata, struct input *input, struct interner *strings)
{
    struct csv_row header = {0};
    struct csv_row row = {0};
    struct slice head = input_peek(input, HEAD_BYTES);
    struct slice text = head;
    char separator = take_header(&text, &header);
    metadata->found = separator != 0;
    if (metadata->found) {
        input_skip(input, head.length - text.length);
        for (text = input_rest(input); text.length;) {
            csv_take_row(&text, separator, &row);
            /* A shorter one was cut, perhaps inside the service. */
            if (row.fields.count >= FIELD_LABELS)
                add_row(metadata, &header, &row, strings);
        }
    }
    csv_row_free(&header);
    csv_row_free(&row);
}

void metadata_read(struct metadata *metadata, const char *folder, struct interner *strings)
{
    struct text path = {0};
    text_format(&path, "%s/" METADATA_NAME, folder);
    int descriptor = open_regular(text_string(&path), NULL);
    text_free(&path);
    if (descriptor < 0)
        return;
    struct error error = {0};
    struct input *input = input_open(descriptor, NULL, &error);
    parse_metadata(metadata, input, strings);
    input_close(input);
    close(descriptor);
    error_clear(&error);
}

void metadata_free(struct metadata *metadata)
{
    interner_free(&metadata->names);
    VEC_FREE(&metadata->rows);
    metadata->found = false;
}
