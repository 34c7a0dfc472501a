/* Reads the members of a Firefox Profiler file that a profile needs. */
#include <math.h>

#include "firefox.h"
#include "ncprof/base/limits.h"

static const struct {
    const char *table;
    const char *name;
} columns[FIREFOX_COLUMNS] = {
    [SAMPLE_STACK] = {"samples", "stack"},
    [SAMPLE_TIME] = {"samples", "time"},
    [SAMPLE_TIME_DELTA] = {"samples", "timeDeltas"},
    [SAMPLE_WEIGHT] = {"samples", "weight"},
    [SAMPLE_CPU] = {"samples", "threadCPUDelta"},
    [STACK_FRAME] = {"stackTable", "frame"},
    [STACK_PREFIX] = {"stackTable", "prefix"},
    [STACK_PREFIX_OFFSET] = {"stackTable", "prefixOffset"},
    [STACK_CATEGORY] = {"stackTable", "category"},
    [FRAME_FUNCTION] = {"frameTable", "func"},
    [FRAME_ADDRESS] = {"frameTable", "address"},
    [FRAME_LINE] = {"frameTable", "line"},
    [FRAME_LIBRARY] = {"frameTable", "lib"},
    [FRAME_CATEGORY] = {"frameTable", "category"},
    [FUNCTION_NAME] = {"funcTable", "name"},
    [FUNCTION_FILE] = {"funcTable", "fileName"},
    [FUNCTION_SOURCE] = {"funcTable", "source"},
    [FUNCTION_LINE] = {"funcTable", "lineNumber"},
    [FUNCTION_RESOURCE] = {"funcTable", "resource"},
    [RESOURCE_LIBRARY] = {"resourceTable", "lib"},
    [SOURCE_FILE] = {"sources", "filename"},
};

double firefox_cell(struct firefox *firefox, const struct firefox_tables *tables,
                    enum firefox_column column, size_t row)
{
    if (row < tables->columns[column].count)
        return tables->columns[column].items[row];
    if (tables->columns[column].count && row != NO_INDEX)
        error_record(firefox->builder->error, "%s.%s has no row %zu", columns[column].table,
                     columns[column].name, row);
    return NAN;
}

uint32_t firefox_index(struct firefox *firefox, const struct firefox_tables *tables,
                       enum firefox_column column, size_t row, size_t count)
{
    double index = firefox_cell(firefox, tables, column, row);
    if (index >= (double)count)
        error_record(firefox->builder->error, "%s.%s[%zu] refers to row %.0f of a table of %zu",
                     columns[column].table, columns[column].name, row, index, count);
    return index >= 0 && index < (double)count ? (uint32_t)index : NO_INDEX;
}

static void read_column(struct firefox *firefox, struct firefox_tables *tables, size_t column)
{
    struct json *json = &firefox->json;
    for (json_open(json, '['); json_item(json);) {
        bool null = json_peek(json) == 'n';
        double cell = (double)json_number(json);
        if (builder_within(firefox->builder, tables->columns[column].count + 1, LIMIT_SAMPLES,
                           "rows in a table"))
            VEC_PUSH(&tables->columns[column], null ? NAN : cell);
    }
}

static void read_table(struct firefox *firefox, struct firefox_tables *tables, struct slice table)
{
    struct json *json = &firefox->json;
    struct slice key;
    for (json_open(json, '{'); json_member(json, &key);) {
        size_t column = 0;
        while (column < FIREFOX_COLUMNS &&
               !(slice_is(table, columns[column].table) && slice_is(key, columns[column].name)))
            column++;
        if (column < FIREFOX_COLUMNS)
            read_column(firefox, tables, column);
        else if (slice_is(table, "samples") && slice_is(key, "weightType"))
            tables->weight_type = json_spelled(json);
        else
            json_skip(json);
    }
}

static string_id take_string(struct firefox *firefox)
{
    return builder_string(firefox->builder,
                          json_decode(&firefox->json, json_spelled(&firefox->json)));
}

static void read_tables(struct firefox *firefox, struct firefox_tables *tables)
{
    struct json *json = &firefox->json;
    struct slice key;
    for (json_open(json, '{'); json_member(json, &key);) {
        if (slice_is(key, "stringArray"))
            for (json_open(json, '['); json_item(json);)
                VEC_PUSH(&tables->strings, json_spelled(json));
        else if (slice_is(key, "name"))
            tables->names.thread = builder_text(firefox->builder, take_string(firefox));
        else if (slice_is(key, "processName"))
            tables->names.process = builder_text(firefox->builder, take_string(firefox));
        else if (slice_is(key, "pid"))
            tables->names.pid = json_spelled(json);
        else if (slice_is(key, "tid"))
            tables->names.tid = json_spelled(json);
        else if (json_peek(json) == '{')
            read_table(firefox, tables, key);
        else
            json_skip(json);
    }
}

/* A module is called after its path, so the path is kept only if it ends in the name. */
static void read_library(struct firefox *firefox)
{
    struct json *json = &firefox->json;
    struct firefox_library library = {0};
    string_id name = 0;
    struct slice key;
    for (json_open(json, '{'); json_member(json, &key);) {
        if (slice_is(key, "name"))
            name = take_string(firefox);
        else if (slice_is(key, "path"))
            library.module.path = take_string(firefox);
        else if (slice_is(key, "codeId"))
            library.module.build_id = take_string(firefox);
        else if (slice_is(key, "breakpadId"))
            library.debug_id = firefox_debug_id(firefox->builder, json_spelled(json));
        else
            json_skip(json);
    }
    struct slice path = builder_text(firefox->builder, library.module.path);
    if (name && !slice_equal(slice_base_name(path), builder_text(firefox->builder, name)))
        library.module.path = name;
    VEC_PUSH(&firefox->libraries, library);
}

/* `Stalled` is Vernier's, for a thread that waits for Ruby's global lock. */
static void read_category(struct firefox *firefox)
{
    struct json category = firefox->json;
    struct slice name = json_find_member(&category, "name") ? json_spelled(&category) : SLICE("");
    enum state state = STATE_RUNNING;
    if (slice_is(name, "Idle"))
        state = STATE_IDLE;
    else if (slice_is(name, "Stalled"))
        state = STATE_BLOCKED;
    VEC_PUSH(&firefox->category_states, state);
    json_skip(&firefox->json);
}

static void read_meta(struct firefox *firefox)
{
    struct json *json = &firefox->json;
    struct slice key;
    for (json_open(json, '{'); json_member(json, &key);) {
        struct json units = *json;
        if (slice_is(key, "sampleUnits") && json_find_member(&units, "threadCPUDelta"))
            firefox->cpu_unit = json_spelled(&units);
        if (slice_is(key, "preprocessedProfileVersion"))
            firefox->version = json_integer(json);
        else if (slice_is(key, "startTime"))
            firefox->start_time = json_number(json);
        else if (slice_is(key, "product"))
            builder_detail(firefox->builder, "product", json_string(json));
        else if (slice_is(key, "categories"))
            for (json_open(json, '['); json_item(json);)
                read_category(firefox);
        else
            json_skip(json);
    }
}

static void tables_free(struct firefox_tables *tables)
{
    for (size_t i = 0; i < FIREFOX_COLUMNS; i++)
        VEC_FREE(&tables->columns[i]);
    VEC_FREE(&tables->strings);
    call_tree_free(&tables->tree);
    VEC_FREE(&tables->stacks);
}

static void read_threads(struct firefox *firefox)
{
    for (json_open(&firefox->json, '['); json_item(&firefox->json);) {
        struct firefox_tables thread = {0};
        read_tables(firefox, &thread);
        if (thread.columns[SAMPLE_STACK].count)
            VEC_PUSH(&firefox->threads, thread);
        else
            tables_free(&thread);
    }
}

void firefox_read(struct firefox *firefox)
{
    struct json *json = &firefox->json;
    struct slice key;
    for (json_open(json, '{'); json_member(json, &key);) {
        if (slice_is(key, "meta"))
            read_meta(firefox);
        else if (slice_is(key, "shared"))
            read_tables(firefox, &firefox->shared);
        else if (slice_is(key, "threads"))
            read_threads(firefox);
        else if (slice_is(key, "libs"))
            for (json_open(json, '['); json_item(json);)
                read_library(firefox);
        else
            json_skip(json);
    }
}

void firefox_free(struct firefox *firefox)
{
    for (size_t i = 0; i < firefox->threads.count; i++)
        tables_free(&firefox->threads.items[i]);
    tables_free(&firefox->shared);
    VEC_FREE(&firefox->threads);
    VEC_FREE(&firefox->libraries);
    scripts_free(&firefox->scripts);
    VEC_FREE(&firefox->category_states);
    id_map_free(&firefox->sidecar_names);
}
