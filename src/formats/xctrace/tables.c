/* A value is written once, as an element with an `id`, and after that as an empty one with a `ref`.
 * So each element is reduced to a number when it ends, and that is given to its parent. */
#include "tables.h"

#include "../apple/images.h"
#include "ncprof/base/limits.h"
#include "ncprof/formats/locate.h"
#include "ncprof/io/xml.h"

/* With what the value is. */
enum xctrace_tag {
    TAG_FRAME,  /* a location */
    TAG_BINARY, /* a module */
    TAG_ROW,
    TAG_BACKTRACE, /* a stack */
    TAG_TAGGED_BACKTRACE,
    TAG_THREAD, /* a string, as are the next three */
    TAG_PROCESS,
    TAG_STATE,
    TAG_PATH,
    TAG_SOURCE,    /* a file and a line */
    TAG_ADDRESSES, /* a start and a count in `addresses` */
    TAG_TIME,      /* a number, as are the next two */
    TAG_WEIGHT,
    TAG_CYCLES,
    TAG_SENTINEL, /* none: an empty cell */
    TAG_SCHEMA,
    TAG_MNEMONIC,
    TAG_OTHER /* a number, if its text is one */
};

static const char *const tag_names[TAG_OTHER] = {
    "frame",   "binary",       "row",      "backtrace", "tagged-backtrace", "thread",
    "process", "thread-state", "path",     "source",    "text-addresses",   "sample-time",
    "weight",  "cycle-weight", "sentinel", "schema",    "mnemonic"};

struct xctrace_value {
    uint64_t number;
    enum xctrace_tag tag;
};

/* One that is open. */
struct xctrace_element {
    struct xctrace_value value;
    int64_t id; /* -1 if it has none */
    bool is_reference;
    string_id name; /* of a frame, or of a backtrace's innermost */
    uint32_t module;
    uint64_t source;
    uint64_t address;
};

struct xctrace_reader {
    struct builder *builder;
    struct xctrace_samples *samples;
    VEC(struct xctrace_element) open;
    struct id_map ids; /* to an index in `values` */
    VEC(struct xctrace_value) values;
    index_vec addresses; /* as locations */
    index_vec frames;    /* of the open backtrace, innermost first */
    size_t columns;
    size_t weight_column; /* plus one, as is the next */
    size_t stack_column;
    size_t tables;
    struct xctrace_row row;
    size_t cells; /* of the row, so far */
};

static enum xctrace_tag tag_named(const char *name)
{
    enum xctrace_tag tag = 0;
    while (tag < TAG_OTHER && (name[0] != tag_names[tag][0] || strcmp(name, tag_names[tag]) != 0))
        tag++;
    return tag;
}

static uint32_t read_binary(struct builder *builder, const char **attributes)
{
    struct slice name = xml_attribute(attributes, "name"), path = xml_attribute(attributes, "path");
    struct module module = {.build_id = uuid_build_id(builder, xml_attribute(attributes, "UUID"))};
    module.path = builder_string(builder, slice_equal(name, slice_base_name(path)) ? path : name);
    parse_hex(xml_attribute(attributes, "load-addr"), &module.start);
    return builder_module(builder, module);
}

static string_id read_name(struct builder *builder, struct slice name)
{
    uint64_t address = 0;
    return parse_address_name(name, &address) ? 0 : builder_string(builder, name);
}

static void read_attributes(struct xctrace_reader *reader, struct xctrace_element *element,
                            const char **attributes)
{
    struct builder *builder = reader->builder;
    struct slice shown = xml_attribute(attributes, "fmt");
    int64_t line = 0;
    switch (element->value.tag) {
    case TAG_FRAME:
        element->name = read_name(builder, xml_attribute(attributes, "name"));
        parse_hex(xml_attribute(attributes, "addr"), &element->address);
        break;
    case TAG_BINARY:
        element->value.number = read_binary(builder, attributes);
        break;
    case TAG_BACKTRACE:
        element->name = read_name(builder, slice_head(shown, slice_find_last(shown, " \u2190 (")));
        break;
    case TAG_THREAD:
    case TAG_PROCESS:
    case TAG_STATE:
        element->value.number = builder_string(builder, shown);
        break;
    case TAG_SOURCE:
        parse_integer(xml_attribute(attributes, "line"), &line);
        element->value.number = line_number(line);
        break;
    case TAG_SCHEMA:
        reader->columns = reader->weight_column = reader->stack_column = 0;
        break;
    default:
        break;
    }
}

static void start_element(struct xml_reader *xml, const char *tag, const char **attributes)
{
    struct xctrace_reader *reader = xml->context;
    struct xctrace_element element = {.value.tag = tag_named(tag), .id = -1};
    struct slice reference = xml_attribute(attributes, "ref");
    if (reference.length) {
        int64_t id = -1;
        parse_integer(reference, &id);
        uint32_t index = id_map_get(&reader->ids, (uint64_t)id);
        if (index == NO_INDEX || reader->values.items[index].tag != element.value.tag) {
            error_record_at(xml->error, "line", xml_line(xml),
                            "no <%.80s> above has the id %.*s; rows refer to earlier ones, so open "
                            "the whole export",
                            tag, SLICE_EXCERPT(reference));
            return;
        }
        element.value = reader->values.items[index];
        element.is_reference = true;
    } else {
        parse_integer(xml_attribute(attributes, "id"), &element.id);
        read_attributes(reader, &element, attributes);
    }
    VEC_PUSH(&reader->open, element);
}

static uint32_t locate(struct builder *builder, const struct xctrace_element *frame)
{
    struct function function = {.name = frame->name, .file = (string_id)(frame->source >> 32)};
    return locate_function(builder, frame->module, frame->address, function,
                           (uint32_t)frame->source);
}

/* They are decimal, and a 0 may end them. */
static uint64_t read_addresses(struct xctrace_reader *reader, struct slice text)
{
    size_t first = reader->addresses.count;
    for (struct slice word; slice_take_word(&text, &word);) {
        uint64_t address = 0;
        for (size_t i = 0; i < word.length && is_digit(word.start[i]); i++)
            address = 10 * address + (uint64_t)(word.start[i] - '0');
        if (address && builder_within(reader->builder, reader->addresses.count, LIMIT_FRAMES,
                                      "frames in all stacks"))
            VEC_PUSH(&reader->addresses, builder_location(reader->builder, 0, address, NULL, 0));
    }
    return id_pair((uint32_t)first, (uint32_t)(reader->addresses.count - first));
}

/* Where a backtrace has only addresses, its own text names the innermost. */
static stack_id end_backtrace(struct xctrace_reader *reader, struct xctrace_element *backtrace)
{
    struct builder *builder = reader->builder;
    index_vec *frames = &reader->frames;
    if (backtrace->address) {
        builder_note(builder, "this version of xctrace names only the innermost frames; export "
                              "with Xcode 14.3 or later to name their callers");
        frames->items[0] = locate(builder, backtrace);
    }
    stack_id stack = builder_stack(builder, frames->items, frames->count);
    frames->count = 0;
    return stack;
}

static void read_mnemonic(struct xctrace_reader *reader, struct slice text)
{
    reader->columns++;
    if (slice_is(text, "weight"))
        reader->weight_column = reader->columns;
    else if (slice_is(text, "stack"))
        reader->stack_column = reader->columns;
}

static void read_content(struct xml_reader *xml, struct xctrace_element *element, struct slice text)
{
    struct xctrace_reader *reader = xml->context;
    struct xctrace_value *value = &element->value;
    bool has_samples = reader->weight_column && reader->stack_column;
    int64_t number = 0;
    if (value->tag == TAG_FRAME) {
        value->number = locate(reader->builder, element);
    } else if (value->tag == TAG_BACKTRACE || value->tag == TAG_TAGGED_BACKTRACE) {
        if (reader->frames.count)
            value->number = end_backtrace(reader, element);
    } else if (value->tag == TAG_PATH) {
        value->number = builder_string(reader->builder, text);
    } else if (value->tag == TAG_ADDRESSES) {
        value->number = read_addresses(reader, text);
    } else if (value->tag == TAG_MNEMONIC) {
        read_mnemonic(reader, slice_trim(text));
    } else if (value->tag == TAG_SCHEMA) {
        reader->tables += has_samples;
    } else if (value->tag == TAG_ROW) {
        if (has_samples)
            xctrace_add_row(reader->samples, &reader->row);
        else
            builder_skip_line(reader->builder, xml_line(xml),
                              "of a table with no weights or no stacks");
        reader->row = (struct xctrace_row){0};
        reader->cells = reader->frames.count = 0;
    } else if (value->tag >= TAG_TIME && parse_integer(slice_trim(text), &number) && number >= 0) {
        value->number = (uint64_t)number;
    } else if (value->tag >= TAG_TIME && value->tag <= TAG_CYCLES) {
        error_record_at(xml->error, "line", xml_line(xml),
                        "\"%.*s\" is not a number of zero or more", SLICE_EXCERPT(text));
    }
}

static void set_cell(struct xctrace_reader *reader, struct xctrace_value value)
{
    struct xctrace_row *row = &reader->row;
    size_t column = ++reader->cells;
    if (column == reader->weight_column && value.tag != TAG_SENTINEL) {
        row->weight = (int64_t)value.number;
        row->metric = value.tag == TAG_CYCLES ? "cycles" : "events";
        if (value.tag == TAG_WEIGHT)
            row->metric = "cpu";
    } else if (column == reader->stack_column &&
               (value.tag == TAG_BACKTRACE || value.tag == TAG_TAGGED_BACKTRACE)) {
        row->stack = (stack_id)value.number;
    } else if (value.tag == TAG_TIME) {
        row->time = (int64_t)value.number;
        row->has_time = true;
    } else if (value.tag == TAG_THREAD) {
        row->thread = (string_id)value.number;
    } else if (value.tag == TAG_PROCESS) {
        row->process = (string_id)value.number;
    } else if (value.tag == TAG_STATE) {
        row->state = (string_id)value.number;
    }
}

static void add_frames(struct xctrace_reader *reader, const uint32_t *locations, size_t count)
{
    if (builder_within(reader->builder, reader->frames.count + count, LIMIT_DEPTH,
                       "frames in one stack"))
        VEC_APPEND(&reader->frames, locations, count);
}

static void give_to_parent(struct xctrace_reader *reader, struct xctrace_element *parent,
                           struct xctrace_value value)
{
    enum xctrace_tag holder = parent->value.tag;
    uint32_t low = (uint32_t)value.number;
    if (holder == TAG_ROW) {
        set_cell(reader, value);
    } else if (value.tag == TAG_FRAME) {
        add_frames(reader, &low, 1);
    } else if (holder == TAG_BACKTRACE && value.tag == TAG_ADDRESSES && low) {
        const uint32_t *locations = reader->addresses.items + (value.number >> 32);
        if (!reader->frames.count)
            parent->address = builder_site_at(reader->builder, locations[0]).address;
        add_frames(reader, locations, low);
    } else if (holder == TAG_FRAME && value.tag == TAG_BINARY) {
        parent->module = low;
    } else if (holder == TAG_FRAME && value.tag == TAG_SOURCE) {
        parent->source = value.number;
    } else if (holder == TAG_SOURCE && value.tag == TAG_PATH) {
        parent->value.number = id_pair(low, (uint32_t)parent->value.number);
    } else if (holder == TAG_TAGGED_BACKTRACE && value.tag == TAG_BACKTRACE) {
        parent->value.number = value.number;
    }
}

static void end_element(struct xml_reader *xml, struct slice text)
{
    struct xctrace_reader *reader = xml->context;
    struct xctrace_element *element = &reader->open.items[--reader->open.count];
    if (!element->is_reference)
        read_content(xml, element, text);
    if (element->id >= 0 &&
        builder_within(reader->builder, reader->values.count, LIMIT_VALUES, "values")) {
        uint32_t index =
            id_map_add(&reader->ids, (uint64_t)element->id, (uint32_t)reader->values.count);
        VEC_PAD(&reader->values, (size_t)index + 1);
        reader->values.items[index] = element->value;
    }
    if (reader->open.count)
        give_to_parent(reader, &VEC_LAST(&reader->open), element->value);
}

static void pass_over(struct xml_reader *xml, uint64_t line)
{
    const struct xctrace_reader *reader = xml->context;
    builder_skip_line(reader->builder, line, "outside the XML");
}

size_t xctrace_read_tables(struct loader *loader, struct xctrace_samples *samples)
{
    struct xctrace_reader reader = {.builder = loader->builder, .samples = samples};
    xml_read(&(struct xml_reader){.input = loader->input,
                                  .error = loader->error,
                                  .root = XCTRACE_ROOT,
                                  .context = &reader,
                                  .start = start_element,
                                  .end = end_element,
                                  .pass_over = pass_over});
    VEC_FREE(&reader.open);
    id_map_free(&reader.ids);
    VEC_FREE(&reader.values);
    VEC_FREE(&reader.addresses);
    VEC_FREE(&reader.frames);
    return reader.tables;
}
