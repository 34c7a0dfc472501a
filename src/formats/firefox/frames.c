/* From the tables of frames and stacks to a call tree. */
#include "firefox.h"
#include "ncprof/formats/locate.h"

static struct slice string_at(struct firefox *firefox, const struct firefox_tables *strings,
                              const struct firefox_tables *tables, enum firefox_column column,
                              uint32_t row)
{
    uint32_t index = firefox_index(firefox, tables, column, row, strings->strings.count);
    return index == NO_INDEX ? SLICE("")
                             : json_decode(&firefox->json, strings->strings.items[index]);
}

/* 0 for null and for nonsense. */
static int64_t whole_cell(struct firefox *firefox, const struct firefox_tables *tables,
                          enum firefox_column column, uint32_t row)
{
    int64_t value = 0;
    round_to_integer(firefox_cell(firefox, tables, column, row), &value);
    return MAX(value, 0);
}

static struct function read_function(struct firefox *firefox, const struct firefox_tables *tables,
                                     uint32_t row)
{
    struct builder *builder = firefox->builder;
    const struct firefox_tables *shared = &firefox->shared;
    const struct firefox_tables *strings = tables->strings.count ? tables : shared;
    uint32_t source =
        firefox_index(firefox, tables, FUNCTION_SOURCE, row, shared->columns[SOURCE_FILE].count);
    struct function function = {
        .name = builder_string(builder, string_at(firefox, strings, tables, FUNCTION_NAME, row)),
        .start_line = line_number(whole_cell(firefox, tables, FUNCTION_LINE, row))};
    struct slice file = source == NO_INDEX
                            ? string_at(firefox, strings, tables, FUNCTION_FILE, row)
                            : string_at(firefox, shared, shared, SOURCE_FILE, source);
    function.file = script_file(builder, file);
    return function;
}

static uint32_t find_library(struct firefox *firefox, const struct firefox_tables *tables,
                             uint32_t frame, uint32_t function)
{
    size_t count = firefox->libraries.count;
    if (tables->columns[FRAME_LIBRARY].count)
        return firefox_index(firefox, tables, FRAME_LIBRARY, frame, count);
    if (!tables->columns[RESOURCE_LIBRARY].count)
        return NO_INDEX;
    uint32_t resource = firefox_index(firefox, tables, FUNCTION_RESOURCE, function,
                                      tables->columns[RESOURCE_LIBRARY].count);
    return firefox_index(firefox, tables, RESOURCE_LIBRARY, resource, count);
}

/* Where there is no symbol, a function is named by its address. */
static uint32_t locate(struct firefox *firefox, const struct firefox_tables *tables, uint32_t row)
{
    struct builder *builder = firefox->builder;
    uint32_t function_row =
        firefox_index(firefox, tables, FRAME_FUNCTION, row, tables->columns[FUNCTION_NAME].count);
    if (function_row == NO_INDEX)
        return NO_INDEX;
    struct function function = read_function(firefox, tables, function_row);
    uint32_t library = find_library(firefox, tables, row, function_row);
    int64_t line = whole_cell(firefox, tables, FRAME_LINE, row);
    if (library == NO_INDEX && function.file) {
        struct script_function script = {function.name, .file = function.file};
        return scripts_location(&firefox->scripts, scripts_add(&firefox->scripts, script), line);
    }
    uint64_t address = (uint64_t)whole_cell(firefox, tables, FRAME_ADDRESS, row), named;
    uint32_t module = 0;
    if (library != NO_INDEX) {
        const struct firefox_library *own = &firefox->libraries.items[library];
        struct slice name = builder_text(builder, function.name);
        module = builder_module(builder, own->module);
        if (parse_address_name(name, &named) && named == address) {
            uint32_t saved =
                id_map_get(&firefox->sidecar_names, id_pair(own->debug_id, (uint32_t)address));
            function.name = saved == NO_INDEX ? 0 : saved;
            firefox->lacks_names |= !function.name;
        }
    }
    return locate_function(builder, module, address, function, line_number(line));
}

static uint32_t find_caller(struct firefox *firefox, const struct firefox_tables *tables,
                            uint32_t row)
{
    if (!tables->columns[STACK_PREFIX_OFFSET].count)
        return firefox_index(firefox, tables, STACK_PREFIX, row,
                             tables->columns[STACK_FRAME].count);
    uint32_t offset = firefox_index(firefox, tables, STACK_PREFIX_OFFSET, row, (size_t)row + 1);
    return offset && offset != NO_INDEX ? row - offset : NO_INDEX;
}

void firefox_build_tree(struct firefox *firefox, struct firefox_tables *tables)
{
    const struct error *error = firefox->builder->error;
    index_vec locations = {0};
    for (uint32_t row = 0; row < tables->columns[FRAME_FUNCTION].count && !error->failed; row++)
        VEC_PUSH(&locations, locate(firefox, tables, row));
    for (uint32_t row = 0; row < tables->columns[STACK_FRAME].count && !error->failed; row++) {
        uint32_t frame = firefox_index(firefox, tables, STACK_FRAME, row, locations.count);
        call_tree_add(&tables->tree, find_caller(firefox, tables, row),
                      frame < locations.count ? locations.items[frame] : NO_INDEX);
        VEC_PUSH(&tables->stacks, NO_INDEX);
    }
    VEC_FREE(&locations);
}
