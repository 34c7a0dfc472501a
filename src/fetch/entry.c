#include "entry.h"

#include <inttypes.h>

#include "listing.h"
#include "ncprof/base/alloc.h"
#include "ncprof/base/number.h"
#include "ncprof/base/printable.h"

/* FNV-1a. */
uint64_t fingerprint(struct slice bytes)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    for (size_t i = 0; i < bytes.length; i++)
        hash = (hash ^ (unsigned char)bytes.start[i]) * UINT64_C(0x100000001b3);
    return hash;
}

/* In the standard alphabet or the URL-safe one; -1 if in neither. */
static int base64_digit(char c)
{
    if (c >= 'A' && c <= 'Z')
        return c - 'A';
    if (c >= 'a' && c <= 'z')
        return c - 'a' + 26;
    if (is_digit(c))
        return c - '0' + 52;
    if (c == '+' || c == '-')
        return 62;
    return c == '/' || c == '_' ? 63 : -1;
}

static bool decode_base64(struct slice digits, struct text *out)
{
    slice_take_suffix(&digits, "=");
    slice_take_suffix(&digits, "=");
    char *at = text_extend(out, digits.length * 3 / 4);
    unsigned bits = 0;
    unsigned held = 0;
    for (size_t i = 0; i < digits.length; i++) {
        int digit = base64_digit(digits.start[i]);
        if (digit < 0)
            return false;
        bits = (bits << 6 | (unsigned)digit) & 0xffff;
        held += 6;
        if (held >= 8) {
            held -= 8;
            *at++ = (char)(bits >> held);
        }
    }
    return digits.length % 4 != 1;
}

/* Printable, and never a formula to a spreadsheet. */
static void add_inert(struct text *out, struct slice raw)
{
    raw = slice_trim(raw);
    if (raw.length && strchr("=+-@", raw.start[0]))
        text_add_char(out, '\'');
    text_add_printable(out, raw, false);
}

static void add_field(struct text *out, struct slice field)
{
    bool quoted =
        slice_contains(field, ",") || slice_contains(field, "\"") || slice_contains(field, ";");
    text_add_string(out, quoted ? ",\"" : ",");
    for (size_t i = 0; i < field.length; i++)
        text_add_repeated(out, field.start[i], field.start[i] == '"' ? 2 : 1);
    text_add_string(out, quoted ? "\"" : "");
}

static void add_cell(struct text *out, const char *raw)
{
    struct text inert = {0};
    add_inert(&inert, slice_of(raw));
    add_field(out, text_slice(&inert));
    text_free(&inert);
}

/* The service gives a name or a number. */
static void add_type(struct text *out, const json_t *profile)
{
    static const char *const names[] = {
        "PROFILE_TYPE_UNSPECIFIED",
        "CPU",
        "WALL",
        "HEAP",
        "THREADS",
        "CONTENTION",
        "PEAK_HEAP",
        "HEAP_ALLOC",
    };
    const json_t *type = json_object_get(profile, "profileType");
    unsigned long long number = (unsigned long long)json_integer_value(type);
    if (json_is_string(type))
        add_cell(out, json_string_value(type));
    else if (number < COUNT_OF(names))
        add_cell(out, names[number]);
    else
        text_format(out, ",%llu", number);
}

/* From "10.012s" to protobuf's text, which Google's own export folders hold. */
static void add_duration(struct text *out, struct slice duration)
{
    const int64_t second = power_of_ten(9);
    struct decimal seconds;
    int64_t nanoseconds;
    text_add_char(out, ',');
    if (!slice_take_suffix(&duration, "s") || !parse_decimal(duration, &seconds) ||
        !decimal_times(seconds, second, &nanoseconds) || nanoseconds <= 0)
        return;
    if (nanoseconds >= second)
        text_format(out, "seconds:%" PRId64 "%s", nanoseconds / second,
                    nanoseconds % second ? " " : "");
    if (nanoseconds % second)
        text_format(out, "nanos:%" PRId64, nanoseconds % second);
}

static void add_labels(struct text *out, const json_t *labels)
{
    char *text = json_object_size(labels)
                     ? json_dumps(labels, JSON_COMPACT | JSON_SORT_KEYS | JSON_ENSURE_ASCII)
                     : NULL;
    add_cell(out, text ? text : "null");
    free(text);
}

bool entry_read(struct entry *entry, const json_t *profile)
{
    *entry = (struct entry){0};
    const json_t *deployment = json_object_get(profile, "deployment");
    const json_t *place = json_object_get(deployment, "labels");
    struct text *details = &entry->details;
    add_type(details, profile);
    add_cell(details, json_text(deployment, "target"));
    add_duration(details, slice_of(json_text(profile, "duration")));
    add_labels(details, json_object_get(profile, "labels"));
    add_cell(details, json_text(place, *json_text(place, "zone") ? "zone" : "region"));
    add_cell(details, json_text(place, "version"));
    add_cell(details, json_text(profile, "startTime"));

    struct slice encoded = slice_of(json_text(profile, "profileBytes"));
    add_inert(&entry->name, slice_of(json_text(profile, "name")));
    if (!entry->name.length)
        text_format(&entry->name, "unnamed/%016" PRIx64 "%016" PRIx64, fingerprint(encoded),
                    fingerprint(text_slice(details)));
    return encoded.length && decode_base64(encoded, &entry->bytes) && entry->bytes.length;
}

void entry_free(struct entry *entry)
{
    text_free(&entry->name);
    text_free(&entry->details);
    text_free(&entry->bytes);
}

void entry_end_row(const struct entry *entry, struct text *row)
{
    add_field(row, text_slice(&entry->name));
    text_add(row, text_slice(&entry->details));
    text_add_char(row, '\n');
}
