/* Folded stacks, as FlameGraph's stackcollapse scripts and many profilers write them. */
#include "folded.h"

#include "ncprof/base/limits.h"

#define METRIC 0 /* the only one */
#define LAYOUT_BYTES ((size_t)1 << 20)
#define BLANK_NAME (NO_INDEX - 1) /* in place of a location */

/* A search for a closing bracket may read the whole line, so few may fail on each. */
#define UNCLOSED_BRACKETS 8

struct known_name {
    uint32_t location;
    uint32_t callee; /* the name that last followed it, which most often does again */
};

struct folded_reader {
    struct loader *loader;
    struct folded_layout layout;
    uint64_t sums[SIDE_COUNT]; /* of absolute values, as stored */
    bool not_samples;          /* a count was negative or fractional */
    struct text unescaped;
    struct interner names;
    VEC(struct known_name) known; /* by name */
    uint32_t last_name;
    index_vec stack; /* root first */
};

/* The offset of the first semicolon outside square brackets, or of the end. SLICE_NOT_FOUND if a
 * bracket is left open. */
static size_t bracketed_length(struct slice text)
{
    size_t open = 0;
    for (size_t i = 0; i < text.length; i++) {
        if (text.start[i] == ';' && !open)
            return i;
        open += text.start[i] == '[';
        open -= text.start[i] == ']' && open;
    }
    return open ? SLICE_NOT_FOUND : text.length;
}

static uint32_t known_location(struct folded_reader *reader, struct slice name)
{
    uint32_t index = interner_find(&reader->names, name);
    if (index >= reader->known.count)
        return NO_INDEX;
    reader->known.items[reader->last_name].callee = index;
    reader->last_name = index;
    return reader->known.items[index].location;
}

/* Only a name whose brackets close is remembered, so that finding one
 * proves that it ends there. */
static uint32_t location_named(struct folded_reader *reader, struct slice name)
{
    uint32_t known = known_location(reader, name);
    if (known != NO_INDEX)
        return known;
    struct site site = folded_site(folded_unescape(slice_trim(name), &reader->unescaped));
    if (site.file.length) {
        struct recording *recording = reader->loader->builder->recording;
        recording->modules_split_functions = recording->places_split_functions = true;
    }
    uint32_t location =
        site.name.length ? builder_site(reader->loader->builder, &site) : BLANK_NAME;
    if (bracketed_length(name) == name.length) {
        interner_add(&reader->names, name);
        VEC_PUSH(&reader->known, (struct known_name){.location = location});
    }
    return location;
}

/* NO_INDEX unless the text starts with the usual callee of the last name. */
static uint32_t take_usual_frame(struct folded_reader *reader, struct slice *text)
{
    if (!reader->known.count)
        return NO_INDEX;
    uint32_t callee = reader->known.items[reader->last_name].callee;
    struct slice name = reader->names.keys.items[callee];
    if (name.length >= text->length || text->start[name.length] != ';' ||
        !slice_equal(name, slice_head(*text, name.length)))
        return NO_INDEX;
    reader->last_name = callee;
    *text = slice_from(*text, name.length + 1);
    return reader->known.items[callee].location;
}

static uint32_t take_frame(struct folded_reader *reader, struct slice *text, unsigned *unclosed)
{
    const char *mark = memchr(text->start, ';', text->length);
    struct slice name = mark ? slice_head(*text, (size_t)(mark - text->start)) : *text;
    uint32_t location = known_location(reader, name);
    if (location == NO_INDEX) {
        size_t length = *unclosed < UNCLOSED_BRACKETS ? bracketed_length(*text) : SLICE_NOT_FOUND;
        if (length == SLICE_NOT_FOUND)
            ++*unclosed;
        else
            name.length = length;
        location = location_named(reader, name);
    }
    *text = slice_from(*text, name.length + 1);
    return location;
}

static void read_stack(struct folded_reader *reader, struct slice text)
{
    unsigned unclosed = 0;
    reader->stack.count = 0;
    while (text.length && reader->stack.count <= LIMIT_DEPTH) {
        /* Names with semicolons in brackets are looked for only so often on a line. */
        uint32_t location =
            unclosed < UNCLOSED_BRACKETS ? take_usual_frame(reader, &text) : NO_INDEX;
        if (location == NO_INDEX)
            location = take_frame(reader, &text, &unclosed);
        if (location != BLANK_NAME)
            VEC_PUSH(&reader->stack, location);
    }
}

/* Whether the sums have room for `count` at this many decimals, of which it has no more. */
static bool fits(const struct folded_reader *reader, const struct metric *metric,
                 struct decimal count, unsigned decimals)
{
    double sum = (double)reader->sums[SIDE_AFTER] + (double)reader->sums[SIDE_BEFORE];
    sum = sum / (double)power_of_ten(metric->decimals) +
          (double)magnitude(count.digits) / (double)power_of_ten(count.places);
    return sum * (double)power_of_ten(decimals) < 0x1p62;
}

static struct ratio rescaling(unsigned from, unsigned to)
{
    return (struct ratio){power_of_ten(to - MIN(from, to)), power_of_ten(from - MIN(from, to))};
}

/* Brings the count and the metric to the same decimals: as many as either has, if they fit. */
static void align_decimals(struct folded_reader *reader, struct metric *metric,
                           struct decimal *count)
{
    struct builder *builder = reader->loader->builder;
    unsigned decimals = MAX(metric->decimals, count->places);
    for (; decimals && !fits(reader, metric, *count, decimals); decimals--)
        builder_note(builder, "fractions were rounded, as the counts are large");
    if (decimals != metric->decimals) {
        struct ratio ratio = rescaling(metric->decimals, decimals);
        builder_scale_metric(builder, METRIC, ratio);
        for (int side = 0; side < SIDE_COUNT; side++)
            reader->sums[side] =
                reader->sums[side] / (uint64_t)ratio.divisor * (uint64_t)ratio.multiplier;
        metric->decimals = decimals;
    }
    count->digits = builder_scaled(builder, count->digits, rescaling(count->places, decimals));
}

static void add_count(struct folded_reader *reader, enum side side, struct decimal count)
{
    struct builder *builder = reader->loader->builder;
    struct metric *metric = builder_metric_at(builder, METRIC);
    while (count.places && count.digits % 10 == 0)
        count = (struct decimal){count.digits / 10, count.places - 1};
    reader->not_samples |= count.places || count.digits < 0;
    if (count.places || metric->decimals)
        align_decimals(reader, metric, &count);
    reader->sums[side] += magnitude(count.digits);
    stack_id stack = builder_stack_from_root(builder, reader->stack.items, reader->stack.count);
    uint32_t sample = builder_sample(builder, (struct sample){stack, .side = side});
    builder_add_value(builder, sample, METRIC, count.digits);
}

/* Whether a line begins as the stacks before it do, and not as prose. */
static bool starts_as_stack(const struct folded_reader *reader, struct slice line)
{
    const struct interner *names = &reader->names;
    for (size_t i = 0; i < names->keys.count; i++)
        if (slice_equal(slice_head(names->keys.items[i], line.length), line))
            return true;
    return names->keys.count && folded_has_callers(line);
}

static void skip_line(struct folded_reader *reader, struct slice line, const char *reason)
{
    struct loader *loader = reader->loader;
    slice_take_suffix(&line, ";");
    if (input_lacks_newline(loader->input) && starts_as_stack(reader, line))
        builder_cut_short(loader->builder, "its last line stops before its count");
    else
        builder_skip_line(loader->builder, input_line_number(loader->input), reason);
}

static void add_line(struct folded_reader *reader, struct slice line, struct decimal after)
{
    struct decimal before = {0};
    if (reader->layout.two_counts && !folded_take_count(&line, &before)) {
        skip_line(reader, line, "with one count where the others have two");
        return;
    }
    read_stack(reader, line);
    if (before.digits)
        add_count(reader, SIDE_BEFORE, before);
    if (after.digits || !before.digits)
        add_count(reader, SIDE_AFTER, after);
}

static void read_lines(struct folded_reader *reader)
{
    struct loader *loader = reader->loader;
    bool in_prose = reader->layout.fenced;
    struct slice line;
    while (input_line(loader->input, &line)) {
        struct decimal count;
        enum folded_kind kind = folded_read_line(&line, &count);
        if (kind == FOLDED_FENCE)
            in_prose = reader->layout.fenced && !in_prose;
        else if (kind == FOLDED_STACK && !in_prose)
            add_line(reader, line, count);
        else if (kind == FOLDED_TOO_LARGE && !in_prose)
            loader_fail(loader, "the count is too large for 64 bits");
        else if (kind != FOLDED_NOTHING)
            skip_line(reader, line,
                      in_prose ? "outside the code fence" : "with no count at the end");
    }
}

static bool load(struct loader *loader)
{
    struct builder *builder = loader->builder;
    struct slice head = input_peek(loader->input, LAYOUT_BYTES);
    struct folded_reader reader = {
        .loader = loader,
        .layout = folded_find_layout(slice_head(head, LAYOUT_BYTES), head.length >= LAYOUT_BYTES),
    };
    builder_metric(builder, SLICE("samples"), SLICE("count"));
    if (reader.layout.two_counts) {
        builder->recording->files[SIDE_BEFORE] = 1;
        builder_detail(builder, "counts", SLICE("two on each line, read as before and after"));
    }
    read_lines(&reader);
    for (int side = 0; side < SIDE_COUNT && !reader.not_samples; side++)
        builder_metric_at(builder, METRIC)->samples[side] = (int64_t)reader.sums[side];
    text_free(&reader.unescaped);
    interner_free(&reader.names);
    VEC_FREE(&reader.known);
    VEC_FREE(&reader.stack);
    if (!builder_sample_count(builder))
        return error_set(loader->error, "no line is a stack followed by a count");
    return !loader->error->failed;
}

const struct format folded_format = {
    .name = "folded",
    .title = "folded stacks",
    .probe = folded_probe,
    .load = load,
    .meaning = "Each line of the file is a stack and a count. The file does not say what was "
               "counted: it is usually samples, but may be time or bytes.",
};
