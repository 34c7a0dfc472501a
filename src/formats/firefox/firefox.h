/* The Firefox Profiler's processed JSON as it has been read. Its versions keep the same tables in
 * different places, so a thread and `shared` are read alike, and may each have any of them. */
#ifndef NCPROF_FORMATS_FIREFOX_FIREFOX_H
#define NCPROF_FORMATS_FIREFOX_FIREFOX_H

#include "ncprof/formats/json/document.h"
#include "ncprof/formats/json/scripts.h"
#include "ncprof/model/call_tree.h"

enum firefox_column {
    SAMPLE_STACK,
    SAMPLE_TIME,
    SAMPLE_TIME_DELTA,
    SAMPLE_WEIGHT,
    SAMPLE_CPU,
    STACK_FRAME,
    STACK_PREFIX,
    STACK_PREFIX_OFFSET,
    STACK_CATEGORY,
    FRAME_FUNCTION,
    FRAME_ADDRESS,
    FRAME_LINE,
    FRAME_LIBRARY,
    FRAME_CATEGORY,
    FUNCTION_NAME,
    FUNCTION_FILE,
    FUNCTION_SOURCE,
    FUNCTION_LINE,
    FUNCTION_RESOURCE,
    RESOURCE_LIBRARY,
    SOURCE_FILE,
    FIREFOX_COLUMNS
};

struct firefox_tables {
    VEC(double) columns[FIREFOX_COLUMNS]; /* null is NaN */
    VEC(struct slice) strings;            /* as the file spells them */
    struct thread_names names;            /* the builder's strings */
    struct slice weight_type;
    struct call_tree tree; /* beside the table of stacks */
    index_vec stacks;      /* by row: the builder's, or NO_INDEX until it is needed */
};

struct firefox_library {
    struct module module;
    string_id debug_id;
};

struct firefox {
    struct json json;
    struct builder *builder;
    struct firefox_tables shared;
    VEC(struct firefox_tables) threads;
    VEC(struct firefox_library) libraries;
    struct scripts scripts;
    VEC(enum state) category_states;
    struct id_map sidecar_names; /* strings, by debug id and address */
    bool lacks_names;
    int64_t version;
    amount start_time; /* in milliseconds */
    struct slice cpu_unit;
};

void firefox_read(struct firefox *firefox);
void firefox_free(struct firefox *firefox);

/* NaN for null, and where the file lacks the whole column. Sets the error past a column's end. */
double firefox_cell(struct firefox *firefox, const struct firefox_tables *tables,
                    enum firefox_column column, size_t row);

/* A cell that is a row of another table of `count` rows. NO_INDEX for none, and with the error set.
 */
uint32_t firefox_index(struct firefox *firefox, const struct firefox_tables *tables,
                       enum firefox_column column, size_t row, size_t count);

/* Fills in `tables->tree`. The strings are those of `tables`, or else the shared ones. */
void firefox_build_tree(struct firefox *firefox, struct firefox_tables *tables);

/* The same for each spelling of a library's id. */
string_id firefox_debug_id(struct builder *builder, struct slice spelled);

/* Reads the names that samply saved beside the profile at `path`, if it did. */
void firefox_read_sidecar(struct firefox *firefox, const char *path);

#endif
