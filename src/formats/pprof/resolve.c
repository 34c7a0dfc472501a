/* Joins mappings, functions and locations by their ids, and repairs what producers get wrong. */
#include "pprof.h"

#include <inttypes.h>

#define PREFETCH_AHEAD 8

struct resolver {
    struct pprof_reader *reader;
    struct id_table modules;   /* to the module plus one */
    struct id_table functions; /* to the function, which is its place in the file plus one */
    struct id_table scripts;   /* from a file's string to its module plus one */
    VEC(struct frame) frames;
    bool is_ours; /* an export, which says how its functions are told apart */
    size_t missing_functions;
    size_t missing_locations;
};

/* A record that is repeated exactly does no harm. */
static void refuse_repeated_id(struct pprof_reader *reader, const char *kind, uint64_t id)
{
    error_record(reader->error, "%s %" PRIu64 ": defined twice, as when " CONCATENATED, kind, id);
}

static void resolve_mappings(struct resolver *resolver, const Pprof__Profile *rest)
{
    struct pprof_reader *reader = resolver->reader;
    for (size_t i = 0; i < rest->n_mapping; i++) {
        const Pprof__Mapping *mapping = rest->mapping[i];
        struct module module = {mapping->memory_start, mapping->memory_limit, mapping->file_offset,
                                pprof_table_string(reader, mapping->filename),
                                .build_id = pprof_table_string(reader, mapping->build_id)};
        if (!mapping->id)
            continue;
        uint32_t known = id_table_get(&resolver->modules, mapping->id);
        uint32_t index = builder_module(reader->builder, module) + 1;
        if (known && known != index)
            refuse_repeated_id(reader, "mapping", mapping->id);
        id_table_set(&resolver->modules, mapping->id, index);
    }
}

static void resolve_functions(struct resolver *resolver)
{
    struct pprof_reader *reader = resolver->reader;
    bool by_position = reader->functions.count > 1;
    for (size_t i = 0; by_position && i < reader->functions.count; i++)
        by_position = reader->functions.items[i].id == 0;
    if (by_position)
        builder_note(reader->builder, "every function has id 0, so they were numbered by position");
    for (size_t i = 0; i < reader->functions.count; i++) {
        struct function *function = &reader->functions.items[i].function;
        uint64_t id = by_position ? i + 1 : reader->functions.items[i].id;
        function->system_name = pprof_table_string(reader, function->system_name);
        function->name = pprof_table_string(reader, function->name);
        function->name = function->name ? function->name : function->system_name;
        function->file = pprof_table_string(reader, function->file);
        uint32_t known = id_table_get(&resolver->functions, id);
        if (known && !slice_equal(BYTES_OF(reader->functions.items[known - 1].function),
                                  BYTES_OF(*function)))
            refuse_repeated_id(reader, "function", id);
        id_table_set(&resolver->functions, id, builder_append_function(reader->builder, *function));
    }
}

static uint32_t placeholder(struct builder *builder, const char *name, string_id file)
{
    struct function function = {.name = builder_string(builder, slice_of(name)), .file = file};
    return builder_function(builder, function);
}

/* Puts functions in place of their ids. False if no line names one: the location is then as good
 * as an unsymbolized address. */
static bool resolve_lines(struct resolver *resolver, const struct raw_location *raw)
{
    struct pprof_reader *reader = resolver->reader;
    bool named = false;
    for (size_t i = 0; i < raw->line_count; i++) {
        struct raw_line *line = &reader->lines.items[raw->first_line + i];
        uint32_t index = id_table_get(&resolver->functions, line->function);
        struct function function =
            index ? reader->functions.items[index - 1].function : (struct function){0};
        resolver->missing_functions += !index;
        named |= function.name || (function.file && !raw->address);
        line->function =
            function.name ? index : placeholder(reader->builder, "[unknown]", function.file);
    }
    return named;
}

static bool is_script(struct slice file)
{
    static const char *const endings[] = {".js", ".mjs", ".cjs", ".jsx", ".ts", ".tsx", ".py"};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (slice_ends(file, endings[i]))
            return true;
    return slice_starts(file, "node:");
}

/* A script's names are not qualified: `(anonymous)` and `<module>` are in every file. So the file
 * is the module of a location that has none, and tells its functions from their namesakes. */
static uint32_t module_of_script(struct builder *builder, string_id file)
{
    if (!is_script(builder_text(builder, file)))
        return 0;
    builder->recording->modules_split_functions = builder->recording->places_split_functions = true;
    return builder_module(builder, (struct module){.path = file});
}

static uint32_t module_of(struct resolver *resolver, const struct raw_location *raw, string_id file)
{
    uint32_t module = id_table_get(&resolver->modules, raw->mapping);
    if (module > 1 || resolver->is_ours || !raw->line_count)
        return module ? module - 1 : 0;
    if (!id_table_get(&resolver->scripts, file))
        id_table_set(&resolver->scripts, file,
                     module_of_script(resolver->reader->builder, file) + 1);
    return id_table_get(&resolver->scripts, file) - 1;
}

/* Leaves a module in place of its mapping's id. */
static void resolve_location(struct resolver *resolver, struct raw_location *raw)
{
    struct pprof_reader *reader = resolver->reader;
    if (!raw->id)
        builder_note(reader->builder,
                     "a location has id 0, which pprof refuses; it was taken as an ordinary id");
    uint32_t innermost =
        raw->line_count
            ? id_table_get(&resolver->functions, reader->lines.items[raw->first_line].function)
            : 0;
    if (!resolve_lines(resolver, raw))
        raw->line_count = 0;
    raw->mapping = module_of(resolver, raw,
                             innermost ? reader->functions.items[innermost - 1].function.file : 0);
}

static void append_location(struct resolver *resolver, const struct raw_location *raw)
{
    resolver->frames.count = 0;
    for (size_t i = 0; i < raw->line_count; i++) {
        struct raw_line line = resolver->reader->lines.items[raw->first_line + i];
        VEC_PUSH(&resolver->frames, (struct frame){.function = (uint32_t)line.function,
                                                   .line = line.line,
                                                   .column = line.column});
    }
    builder_append_location(resolver->reader->builder, (uint32_t)raw->mapping, raw->address,
                            resolver->frames.items, resolver->frames.count);
}

static void append_missing_location(struct resolver *resolver)
{
    struct builder *builder = resolver->reader->builder;
    resolver->missing_locations++;
    builder_append_location(
        builder, 0, 0, &(struct frame){.function = placeholder(builder, "[missing location]", 0)},
        1);
}

static bool locations_agree(const struct pprof_reader *reader, const struct raw_location *a,
                            const struct raw_location *b)
{
    bool agree =
        a->mapping == b->mapping && a->address == b->address && a->line_count == b->line_count;
    for (size_t i = 0; agree && i < a->line_count; i++)
        agree = slice_equal(BYTES_OF(reader->lines.items[a->first_line + i]),
                            BYTES_OF(reader->lines.items[b->first_line + i]));
    return agree;
}

/* For each location in use, the place of its record plus one, or 0. Some spare ones follow. */
static uint32_t *find_definitions(struct pprof_reader *reader)
{
    uint32_t *definitions =
        allocate((size_t)reader->used_locations + 1 + 2 * PREFETCH_AHEAD, sizeof *definitions);
    for (uint32_t i = 0; i < reader->locations.count; i++) {
        const struct raw_location *raw = &reader->locations.items[i];
        uint32_t index = id_table_get(&reader->location_ids, raw->id);
        if (index && definitions[index] &&
            !locations_agree(reader, raw, &reader->locations.items[definitions[index] - 1]))
            refuse_repeated_id(reader, "location", raw->id);
        definitions[index] = i + 1;
    }
    definitions[0] = 0;
    return definitions;
}

/* They are resolved in the file's order, which reads memory straight through, and then appended in
 * the order in which the samples numbered them. Unused ones are left out. */
static void resolve_locations(struct resolver *resolver)
{
    struct pprof_reader *reader = resolver->reader;
    struct raw_location *raws = reader->locations.items;
    uint32_t *definitions = find_definitions(reader);
    for (uint32_t i = 0; i < reader->locations.count; i++)
        if (definitions[id_table_get(&reader->location_ids, raws[i].id)] == i + 1)
            resolve_location(resolver, &raws[i]);
    for (uint32_t index = 1; index <= reader->used_locations; index++) {
        uint32_t later = definitions[index + 2 * PREFETCH_AHEAD],
                 soon = definitions[index + PREFETCH_AHEAD];
        if (later)
            __builtin_prefetch(&raws[later - 1]);
        if (soon && raws[soon - 1].line_count)
            __builtin_prefetch(&reader->lines.items[raws[soon - 1].first_line]);
        if (definitions[index])
            append_location(resolver, &raws[definitions[index] - 1]);
        else
            append_missing_location(resolver);
    }
    free(definitions);
}

void pprof_resolve_code(struct pprof_reader *reader, const Pprof__Profile *rest)
{
    struct resolver resolver = {.reader = reader, .is_ours = rest->ncprof != NULL};
    const Pprof__Graph *graph = rest->ncprof ? rest->ncprof->graph : NULL;
    for (size_t i = 0; graph && i < graph->n_node_location; i++)
        pprof_number_location(reader, graph->node_location[i]);
    resolve_mappings(&resolver, rest);
    resolve_functions(&resolver);
    if (!reader->error->failed)
        resolve_locations(&resolver);
    if (resolver.missing_functions)
        builder_note(reader->builder,
                     "lines that name a function that the file lacks: %zu; they are shown by "
                     "address, or as [unknown]",
                     resolver.missing_functions);
    if (resolver.missing_locations)
        builder_note(reader->builder,
                     "locations that samples use and the file lacks: %zu; their weight is under "
                     "[missing location]",
                     resolver.missing_locations);
    id_table_free(&resolver.modules);
    id_table_free(&resolver.functions);
    id_table_free(&resolver.scripts);
    VEC_FREE(&resolver.frames);
}
