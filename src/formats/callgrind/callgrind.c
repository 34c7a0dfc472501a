/* The format of Valgrind's Callgrind and Cachegrind, which Xdebug and others write too. */
#include <inttypes.h>

#include "costs.h"
#include "ncprof/base/number.h"
#include "ncprof/formats/format.h"

/* "(12) name" gives a name a number, and "(12)" uses it. Each kind has numbers of its own. */
enum name_kind {
    NAME_OBJECT,
    NAME_FILE,
    NAME_FUNCTION,
    NAME_KIND_COUNT
};

struct callgrind_reader {
    struct loader *loader;
    struct builder *builder;
    struct costs costs;
    struct id_map numbered; /* by number and kind, to a place in `names` */
    index_vec names;
    string_id unknown; /* Valgrind's word for a name that it lacks */

    size_t positions;  /* the columns before the costs */
    index_vec columns; /* the metric of each cost */
    bool xdebug;
    bool awaits_totals; /* its writer ends each part with them */
    int64_t part_total; /* of the first column */

    struct function_key place;  /* of the function */
    struct function_key target; /* of the next call: what is 0 is as here */
    string_id current_file;     /* differs from the function's within inlined code */
    uint32_t function;
    uint32_t callee;
    uint32_t call; /* that the next line of costs belongs to, or NO_INDEX */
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

static void check_size(struct callgrind_reader *reader)
{
    size_t count = reader->costs.defined.count + reader->costs.calls.count;
    builder_within(reader->builder, count, LIMIT_ITEMS, "functions and calls");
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
        check_size(reader);
    }
    return function;
}

static void enter_function(struct callgrind_reader *reader, string_id name)
{
    reader->place.name = name;
    reader->current_file = reader->place.file;
    reader->function = function_of(reader, reader->place);
    reader->costs.defined.items[reader->function] = true;
    reader->call = NO_INDEX;
}

static bool read_call(struct callgrind_reader *reader, struct slice text)
{
    struct costs *costs = &reader->costs;
    struct function_key target = reader->target;
    reader->target = (struct function_key){0};
    target.object = target.object ? target.object : reader->place.object;
    target.file = target.file ? target.file : reader->current_file;
    if (target.name)
        reader->callee = function_of(reader, target);
    int64_t count;
    text = slice_trim_start(text);
    if (!take_integer(&text, &count) || count < 0)
        return loader_fail(reader->loader, "calls= has no count");
    if (reader->function == NO_INDEX || reader->callee == NO_INDEX)
        return loader_fail(reader->loader, "calls= comes before fn= and cfn= have named both ends");
    reader->call = id_map_add(&costs->call_index, id_pair(reader->function, reader->callee),
                              (uint32_t)costs->calls.count);
    if (reader->call == costs->calls.count) {
        VEC_PUSH(&costs->calls, (struct callgrind_call){reader->function, reader->callee, 0});
        check_size(reader);
    }
    builder_add(reader->builder, &costs->calls.items[reader->call].count, count);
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
        reader->current_file = reader->place.file = read_name(reader, NAME_FILE, line);
    else if (slice_take_prefix(&line, "fi=") || slice_take_prefix(&line, "fe="))
        reader->current_file = read_name(reader, NAME_FILE, line);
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

static void add_cost(struct callgrind_reader *reader, size_t column, int64_t cost)
{
    struct event_costs *event = &reader->costs.events[reader->columns.items[column]];
    bool own = reader->call == NO_INDEX;
    value_vec *values = own ? &event->self : &event->calls;
    size_t index = own ? reader->function : reader->call;
    VEC_PAD(values, index + 1);
    builder_add(reader->builder, &values->items[index], cost);
    if (own && !column)
        builder_add(reader->builder, &reader->part_total, cost);
}

/* Most of a file is these lines, so a plain number is taken in one pass. */
static bool take_cost(struct callgrind_reader *reader, struct slice *line, int64_t *cost)
{
    size_t at = 0;
    for (*cost = 0; at < MIN(line->length, 18) && is_digit(line->start[at]); at++)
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

static struct slice without_position(struct slice line)
{
    size_t at = 0;
    while (at < line.length && !is_blank(line.start[at]))
        at++;
    return slice_trim_start(slice_from(line, at));
}

static void read_costs(struct callgrind_reader *reader, struct slice line)
{
    if (reader->function == NO_INDEX)
        enter_function(reader, 0);
    for (size_t i = 0; i < reader->positions; i++)
        line = without_position(line);
    /* Old Xdebug writes a column that no event names. */
    int64_t cost;
    for (size_t column = 0;
         column < reader->columns.count && line.length && take_cost(reader, &line, &cost);
         column++) {
        if (cost)
            add_cost(reader, column, cost);
        line = slice_trim_start(line);
    }
    reader->call = NO_INDEX;
}

/* A position is "*", or a number that may be relative or hexadecimal. Prose does not pass. */
static bool starts_with_position(struct slice line)
{
    size_t at = line.start[0] == '+' || line.start[0] == '-';
    if (line.start[0] == '*')
        return line.length == 1 || is_blank(line.start[1]);
    return at < line.length && is_digit(line.start[at]);
}

/* Units are in the name, as in "Time_(10ns)", "cpu(ms)" and "Microseconds", or else implied. */
static struct unit event_unit(const struct callgrind_reader *reader, struct slice name)
{
    int64_t multiple = 1;
    if (slice_take_suffix(&name, ")")) {
        name = slice_from(name, slice_find_last(name, "(") + 1);
        take_integer(&name, &multiple);
    } else if (slice_is(name, "Time") && reader->xdebug) {
        name = SLICE("us");
    } else if (slice_is(name, "Memory") && reader->xdebug) {
        name = SLICE("bytes");
    } else if (name.length < 2 || (name.length == 2 && name.start[1] != 's')) {
        name = SLICE("count");
    }
    struct unit unit = unit_named(name);
    if (multiple < 1 || __builtin_mul_overflow(unit.factor, multiple, &unit.factor))
        return unit_named(SLICE("count"));
    return unit;
}

static void read_events(struct callgrind_reader *reader, struct slice names)
{
    reader->columns.count = 0;
    reader->part_total = 0;
    for (struct slice name; slice_take_word(&names, &name);) {
        struct unit unit = event_unit(reader, name);
        static const char *const units[] = {[UNIT_OTHER] = "count",
                                            [UNIT_COUNT] = "count",
                                            [UNIT_TIME] = "nanoseconds",
                                            [UNIT_BYTES] = "bytes"};
        uint32_t metric = builder_metric(reader->builder, name, slice_of(units[unit.family]));
        if (reader->loader->error->failed)
            return;
        reader->costs.events[metric].factor = unit.factor;
        VEC_PUSH(&reader->columns, metric);
    }
    reader->builder->recording->default_metric = 0;
    check_size(reader);
}

static void check_totals(struct callgrind_reader *reader, struct slice totals)
{
    int64_t stated;
    if (take_integer(&totals, &stated) && stated != reader->part_total)
        builder_note(reader->builder, "the costs do not add up to the totals that the file states");
    reader->part_total = 0;
    reader->awaits_totals = false;
}

static const char *const other_headers[] = {"version", "pid",   "thread", "part",
                                            "desc",    "event", "summary"};

/* False if the key is unknown. */
static bool read_header(struct callgrind_reader *reader, struct slice line)
{
    struct slice key;
    struct slice word;
    slice_take_field(&line, ':', &key);
    line = slice_trim(line);
    if (slice_is(key, "events")) {
        read_events(reader, line);
    } else if (slice_is(key, "positions")) {
        for (reader->positions = 0; reader->positions < 8 && slice_take_word(&line, &word);)
            reader->positions++;
    } else if (slice_is(key, "totals")) {
        check_totals(reader, line);
    } else if (slice_is(key, "cmd")) {
        if (!builder_find_detail(reader->builder, "command").length)
            builder_detail(reader->builder, "command", line);
    } else if (slice_is(key, "creator")) {
        if (!builder_find_detail(reader->builder, "creator").length)
            builder_detail(reader->builder, "creator", line);
        reader->xdebug = slice_starts(line, "xdebug");
        reader->awaits_totals = slice_starts(line, "callgrind-");
    } else {
        for (size_t i = 0; i < COUNT_OF(other_headers); i++)
            if (slice_is(key, other_headers[i]))
                return true;
        return false;
    }
    return true;
}

static void read_line(struct callgrind_reader *reader, struct slice line)
{
    /* Xdebug puts a rule of equals signs between the runs that it appends to one file. */
    if (!line.length || line.start[0] == '#' || line.start[0] == '=')
        return;
    if (reader->columns.count && starts_with_position(line))
        read_costs(reader, line);
    else if (!read_assignment(reader, line) && !read_header(reader, line))
        loader_skip_line(reader->loader, line, "outside the callgrind format");
}

static void reader_free(struct callgrind_reader *reader)
{
    id_map_free(&reader->numbered);
    VEC_FREE(&reader->names);
    VEC_FREE(&reader->columns);
    interner_free(&reader->costs.functions);
    VEC_FREE(&reader->costs.defined);
    VEC_FREE(&reader->costs.calls);
    id_map_free(&reader->costs.call_index);
    for (size_t i = 0; i < COUNT_OF(reader->costs.events); i++) {
        VEC_FREE(&reader->costs.events[i].self);
        VEC_FREE(&reader->costs.events[i].calls);
    }
}

static bool load(struct loader *loader)
{
    struct callgrind_reader reader = {.loader = loader,
                                      .builder = loader->builder,
                                      .unknown = builder_string(loader->builder, SLICE("???")),
                                      .positions = 1,
                                      .function = NO_INDEX,
                                      .callee = NO_INDEX,
                                      .call = NO_INDEX};
    for (struct slice line; input_line(loader->input, &line);)
        read_line(&reader, slice_trim_start(line));
    if (!reader.columns.count)
        error_record(loader->error, "no \"events:\" line says what the costs are");
    if (reader.awaits_totals || reader.call != NO_INDEX)
        builder_note(loader->builder, "the file is cut short, so some costs are missing");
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
    for (size_t count = 0; count < 1000 && slice_take_line(&head, &line); count++) {
        line = slice_trim(line);
        if (slice_is(line, "# callgrind format") || slice_starts(line, "creator: callgrind-") ||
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
