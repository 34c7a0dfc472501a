/* The format of Valgrind's Callgrind and Cachegrind, which Xdebug and others write too. */
#include <inttypes.h>

#include "ncprof/base/number.h"
#include "reader.h"

#define FIRST_LINE "# callgrind format"
#define PROBED_LINES 1000
#define SAFE_DIGITS 18 /* so many always fit in 64 bits */

/* "(12) name" gives a name a number, and "(12)" uses it. Each kind has numbers of its own. */
enum name_kind {
    NAME_OBJECT,
    NAME_FILE,
    NAME_FUNCTION,
    NAME_KIND_COUNT
};

static string_id read_name(struct callgrind_reader *reader, enum name_kind kind, struct slice text)
{
    struct slice rest = text = slice_trim(text);
    int64_t number;
    if (!slice_take_prefix(&rest, "(") || !take_integer(&rest, &number) ||
        !slice_take_prefix(&rest, ")"))
        return builder_string(reader->builder, text);
    index_vec *names = &reader->names;
    uint32_t place = id_map_add(&reader->numbered, (uint64_t)number * NAME_KIND_COUNT + kind,
                                (uint32_t)names->count);
    if (place == names->count) {
        VEC_PUSH(names, 0);
        builder_within(reader->builder, names->count, LIMIT_ITEMS, "names");
        if (!rest.length && kind == NAME_FUNCTION)
            loader_fail(reader->loader, "function (%" PRId64 ") is used before it is named",
                        number);
    }
    if (rest.length)
        names->items[place] = builder_string(reader->builder, slice_trim_start(rest));
    return names->items[place];
}

void callgrind_check_size(struct callgrind_reader *reader)
{
    size_t count = reader->costs.defined.count + reader->costs.lines.count;
    builder_within(reader->builder, count, LIMIT_ITEMS, "functions and lines");
    builder_within(reader->builder, count * builder_metric_count(reader->builder), LIMIT_VALUES,
                   "values");
}

static uint32_t function_of(struct callgrind_reader *reader, struct function_key key)
{
    key.name = key.name ? key.name : reader->unknown;
    key.object = key.object == reader->unknown ? 0 : key.object;
    key.file = key.file == reader->unknown ? 0 : key.file;
    uint32_t function = interner_add(&reader->costs.functions, BYTES_OF(key));
    if (function == reader->costs.defined.count) {
        VEC_PUSH(&reader->costs.defined, false);
        callgrind_check_size(reader);
    }
    return function;
}

static void enter_function(struct callgrind_reader *reader, string_id name)
{
    reader->place.name = name;
    reader->next.file = reader->place.file;
    reader->next.function = function_of(reader, reader->place);
    reader->next.callee = NO_INDEX;
    reader->costs.defined.items[reader->next.function] = true;
}

static bool read_call(struct callgrind_reader *reader, struct slice text)
{
    struct function_key target = reader->target;
    reader->target = (struct function_key){0};
    target.object = target.object ? target.object : reader->place.object;
    target.file = target.file ? target.file : reader->next.file;
    if (target.name)
        reader->callee = function_of(reader, target);
    text = slice_trim_start(text);
    if (!take_integer(&text, &reader->calls) || reader->calls < 0)
        return loader_fail(reader->loader, "calls= has no count");
    if (reader->next.function == NO_INDEX || reader->callee == NO_INDEX)
        return loader_fail(reader->loader, "calls= comes before fn= and cfn= have named both ends");
    reader->next.callee = reader->callee;
    return true;
}

/* False if the key is unknown. Jumps matter only for the names that they number. */
static bool read_assignment(struct callgrind_reader *reader, struct slice line)
{
    if (slice_take_prefix(&line, "calls="))
        read_call(reader, line);
    else if (slice_take_prefix(&line, "cfn="))
        reader->target.name = read_name(reader, NAME_FUNCTION, line);
    else if (slice_take_prefix(&line, "cfi=") || slice_take_prefix(&line, "cfl="))
        reader->target.file = read_name(reader, NAME_FILE, line);
    else if (slice_take_prefix(&line, "cob="))
        reader->target.object = read_name(reader, NAME_OBJECT, line);
    else if (slice_take_prefix(&line, "fn="))
        enter_function(reader, read_name(reader, NAME_FUNCTION, line));
    else if (slice_take_prefix(&line, "fl="))
        reader->next.file = reader->place.file = read_name(reader, NAME_FILE, line);
    else if (slice_take_prefix(&line, "fi=") || slice_take_prefix(&line, "fe="))
        reader->next.file = read_name(reader, NAME_FILE, line);
    else if (slice_take_prefix(&line, "ob="))
        reader->place.object = read_name(reader, NAME_OBJECT, line);
    else if (slice_take_prefix(&line, "jfi="))
        read_name(reader, NAME_FILE, line);
    else if (slice_take_prefix(&line, "jfn=") || slice_take_prefix(&line, "frfn="))
        read_name(reader, NAME_FUNCTION, line);
    else
        return slice_starts(line, "jump=") || slice_starts(line, "jcnd=");
    return true;
}

/* Old versions of Cachegrind write a dot for nothing. Some converters write fractions. */
static bool parse_cost(struct slice word, int64_t *cost)
{
    uint64_t bits;
    struct decimal fraction;
    if (parse_integer(word, cost))
        return true;
    if (slice_starts(word, "0x") && parse_hex(word, &bits) && bits <= INT64_MAX) {
        *cost = (int64_t)bits;
        return true;
    }
    *cost = 0;
    return slice_is(word, ".") ||
           (parse_decimal(word, &fraction) && decimal_times(fraction, 1, cost));
}

static bool is_next_line(const void *context, uint32_t index)
{
    const struct callgrind_reader *reader = context;
    return slice_equal(BYTES_OF(reader->costs.lines.items[index].key), BYTES_OF(reader->next));
}

/* A line has a row for each of its instructions, so it is often that of the row before. */
static void find_line(struct callgrind_reader *reader)
{
    struct line_key key = reader->next;
    uint32_t fresh = (uint32_t)reader->costs.lines.count;
    if (fresh && is_next_line(reader, reader->latest))
        return;
    uint64_t hash = hash_words(id_pair(key.function, key.callee), id_pair(key.file, key.line));
    reader->latest = hash_index_find(&reader->line_index, hash, is_next_line, reader, fresh);
    if (reader->latest == fresh) {
        VEC_PUSH(&reader->costs.lines, (struct cost_line){key, 0});
        callgrind_check_size(reader);
    }
}

static void add_cost(struct callgrind_reader *reader, size_t column, int64_t cost)
{
    value_vec *values = &reader->costs.events[reader->columns.items[column]].values;
    VEC_PAD(values, (size_t)reader->latest + 1);
    builder_add(reader->builder, &values->items[reader->latest], cost);
    if (reader->next.callee == NO_INDEX && !column)
        builder_add(reader->builder, &reader->part_total, cost);
}

/* Most of a file is these lines, so a plain number is taken in one pass. */
static bool take_cost(struct callgrind_reader *reader, struct slice *line, int64_t *cost)
{
    size_t at = 0;
    for (*cost = 0; at < MIN(line->length, SAFE_DIGITS) && is_digit(line->start[at]); at++)
        *cost = *cost * 10 + (line->start[at] - '0');
    if (at == line->length || line->start[at] == ' ') {
        *line = slice_from(*line, at);
        return true;
    }
    struct slice word;
    slice_take_word(line, &word);
    bool relative = slice_is(word, "*") || slice_starts(word, "+");
    return parse_cost(word, cost) ||
           loader_fail(reader->loader, "the cost \"%.*s\" is %s", SLICE_EXCERPT(word),
                       relative ? "relative, which only a position may be" : "not a 64-bit number");
}

static struct slice take_position(struct slice *line)
{
    size_t at = 0;
    while (at < line->length && !is_blank(line->start[at]))
        at++;
    struct slice position = slice_head(*line, at);
    *line = slice_trim_start(slice_from(*line, at));
    return position;
}

/* `*` repeats the last line, and a sign makes the number relative to it. */
static uint32_t line_at(struct slice position, uint32_t last)
{
    bool relative = slice_take_prefix(&position, "+") || slice_starts(position, "-");
    int64_t number;
    if (slice_starts(position, "*") || !parse_cost(position, &number))
        return last;
    return (relative ? last : 0) + (uint32_t)number;
}

static void read_costs(struct callgrind_reader *reader, struct slice line)
{
    if (reader->next.function == NO_INDEX)
        enter_function(reader, 0);
    for (size_t i = 0; i < reader->positions; i++) {
        struct slice position = take_position(&line);
        if (i == reader->line_column)
            reader->next.line = line_at(position, reader->next.line);
    }
    find_line(reader);
    if (reader->next.callee != NO_INDEX) {
        builder_add(reader->builder, &reader->costs.lines.items[reader->latest].calls,
                    reader->calls);
        reader->costs.records_calls = true;
    }
    /* Old Xdebug writes a column that no event names. */
    int64_t cost;
    for (size_t column = 0;
         column < reader->columns.count && line.length && take_cost(reader, &line, &cost);
         column++) {
        if (cost)
            add_cost(reader, column, cost);
        line = slice_trim_start(line);
    }
    reader->next.callee = NO_INDEX;
}

/* A position is "*", or a number that may be relative or hexadecimal. Prose does not pass. */
static bool starts_with_position(struct slice line)
{
    size_t at = line.start[0] == '+' || line.start[0] == '-';
    if (line.start[0] == '*')
        return line.length == 1 || is_blank(line.start[1]);
    return at < line.length && is_digit(line.start[at]);
}

static void read_line(struct callgrind_reader *reader, struct slice line)
{
    if (slice_starts(line, FIRST_LINE))
        reader->has_header = reader->costs.records_calls = true;
    /* Xdebug puts a rule of equals signs between the runs that it appends to one file. */
    if (!line.length || line.start[0] == '#' || line.start[0] == '=')
        return;
    if (reader->columns.count && starts_with_position(line))
        read_costs(reader, line);
    else if (read_assignment(reader, line) || callgrind_read_header(reader, line))
        reader->has_header = true;
    else
        loader_skip_line(reader->loader, line, "outside the callgrind format");
}

/* Whether a last line that lacks its newline is in the midst of a part. No part ends in a name. */
static bool stops_short(const struct callgrind_reader *reader, struct slice line)
{
    if (reader->ending && !reader->has_ended)
        return !slice_starts(line, reader->ending);
    struct slice key = slice_head(line, slice_find(line, "="));
    return reader->columns.count && key.length && key.length < line.length &&
           key.length <= strlen("calls") && !slice_contains(key, " ");
}

static void read_lines(struct callgrind_reader *reader)
{
    struct input *input = reader->loader->input;
    bool cut = false;
    for (struct slice line; !cut && input_line(input, &line);) {
        line = slice_trim_start(line);
        cut = input_lacks_newline(input) && stops_short(reader, line);
        if (!cut)
            read_line(reader, line);
    }
    if (reader->ending && !reader->has_ended)
        builder_cut_short(reader->builder, "the line of totals that should end it is missing");
    else if (cut || reader->next.callee != NO_INDEX)
        builder_cut_short(reader->builder, "it ends before the costs of a function or a call");
}

static void reader_free(struct callgrind_reader *reader)
{
    id_map_free(&reader->numbered);
    VEC_FREE(&reader->names);
    VEC_FREE(&reader->columns);
    interner_free(&reader->costs.functions);
    VEC_FREE(&reader->costs.defined);
    VEC_FREE(&reader->costs.lines);
    hash_index_free(&reader->line_index);
    id_map_free(&reader->units);
    for (size_t i = 0; i < COUNT_OF(reader->costs.events); i++)
        VEC_FREE(&reader->costs.events[i].values);
}

static bool load(struct loader *loader)
{
    struct callgrind_reader reader = {.loader = loader,
                                      .builder = loader->builder,
                                      .unknown = builder_string(loader->builder, SLICE("???")),
                                      .positions = 1,
                                      .callee = NO_INDEX,
                                      .next = {.function = NO_INDEX, .callee = NO_INDEX}};
    read_lines(&reader);
    if (!reader.columns.count)
        error_record(loader->error, "no \"events:\" line says what the costs are");
    if (!loader->error->failed)
        costs_build_graph(&reader.costs, loader->builder);
    reader_free(&reader);
    return !loader->error->failed;
}

/* The first line is optional, and so is every header but one. They all come before the costs. */
static enum match probe(struct slice head)
{
    bool has_events = false;
    struct slice line;
    for (size_t count = 0; count < PROBED_LINES && slice_take_line(&head, &line); count++) {
        line = slice_trim(line);
        if (slice_is(line, FIRST_LINE) || slice_starts(line, "creator: callgrind-") ||
            slice_starts(line, "creator: xdebug") || (has_events && slice_starts(line, "fn=")))
            return MATCH_SURE;
        has_events |= slice_starts(line, "events:");
    }
    return MATCH_NO;
}

const struct format callgrind_format = {
    .name = "callgrind",
    .title = "callgrind (also from Cachegrind and Xdebug)",
    .probe = probe,
    .load = load,
    .modules_split_functions = true,
    .meaning = "A callgrind file holds what was counted in each function, and in each of its calls "
               "to another, so self, totals and callers are measured. It holds no stacks: figures "
               "along a longer path are estimates. Valgrind counts instructions (Ir) and simulated "
               "cache events, not time, and sees neither waiting nor the kernel. A name that ends "
               "in '2 stands for the recursive calls of that function.",
};
