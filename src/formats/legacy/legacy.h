/* What pprof's older forms share. Each has records of values and addresses, and only after them
 * the memory map or the names that explain the addresses. So a loader gathers records here, and
 * legacy_finish hands them to the builder. */
#ifndef NCPROF_FORMATS_LEGACY_LEGACY_H
#define NCPROF_FORMATS_LEGACY_LEGACY_H

#include "ncprof/base/number.h"
#include "ncprof/formats/format.h"
#include "ncprof/formats/module_list.h"

#define LEGACY_METRICS 4
#define LEGACY_NAMES_MARK "--- symbol"

struct legacy_place {
    uint64_t address;
    struct frame frame; /* its function is 0 while it has no name */
    string_id name;     /* if it came from a list of names */
};

struct legacy_record {
    int64_t values[LEGACY_METRICS];
    size_t first; /* in legacy.stacks, leaf first */
    uint32_t depth;
    uint32_t label_set;
    enum state state;
    bool named; /* its addresses have given way to Go's `#` lines */
};

struct memory_map {
    module_list modules;       /* the executable ones */
    struct interner variables; /* a line NAME=VALUE says what $NAME stands for in a path */
    index_vec values;          /* strings, by variable */
};

/* What shows whether a text ends inside a record. */
struct legacy_ending {
    uint64_t record_line;  /* the last that belonged to a record */
    uint64_t outermost[2]; /* the last record's addresses, of which Go may name only the inner */
    bool names_reach_root; /* Go's `#` lines have come to one of those */
    bool has_go_names;
    bool stops_short; /* the last line is part of one */
    bool has_trailer;
};

/* Whether a trimmed line starts a profile in one of the text forms. */
typedef bool legacy_header_test(struct slice line);

struct legacy {
    struct loader *loader;
    struct builder *builder;
    legacy_header_test *is_header;
    VEC(struct legacy_record) records;
    index_vec stacks; /* of places */
    VEC(struct legacy_place) places;
    struct id_map place_at;
    struct interner named_lines;
    index_vec place_of_line;
    struct memory_map map;
    struct legacy_ending ending;
    bool addresses_are_ids; /* as in the Java forms: they mean nothing once named */
    bool drops_allocator_libraries;
};

/* How far addresses move back, from after a call into it. */
enum legacy_adjustment {
    ADJUST_NONE,
    ADJUST_CALLERS,
    ADJUST_ALL
};

/* Builds the samples, with a value for each of the builder's metrics, and frees the rest. False if
 * the error is set. */
bool legacy_finish(struct legacy *legacy);

struct metric *legacy_metric(struct legacy *legacy, const char *name, const char *unit);

/* Starts a record, to which the next addresses belong. It is valid until the next one starts. */
struct legacy_record *legacy_add_record(struct legacy *legacy);
void legacy_add_address(struct legacy *legacy, uint64_t address, enum legacy_adjustment adjustment);

/* Adds a list such as ` 0x4005d0 0x400712`. Anything else there is an error. */
void legacy_add_addresses(struct legacy *legacy, struct slice list,
                          enum legacy_adjustment adjustment);

/* Adds a frame that the file names in place. `line` identifies it. */
void legacy_add_named(struct legacy *legacy, struct slice line, const struct site *site);

/* Names an address wherever it occurs. */
void legacy_name_address(struct legacy *legacy, const struct site *site);

/* Takes the leaf's caller out of a record that has one. */
void legacy_remove_caller(struct legacy *legacy, struct legacy_record *record);

/* A handler may get the leaf from the signal, and again from the stack. */
void legacy_remove_repeated_leaf(struct legacy *legacy, struct legacy_record *record);

/* Removes a caller that nearly every leaf shares, unless it is known to be no signal handler. */
void legacy_remove_signal_handler(struct legacy *legacy);

/* Sets the patterns for the frames of the profiler itself, or of what it watches. */
void legacy_drop_allocators(struct legacy *legacy);
void legacy_drop_unlocking(struct legacy *legacy);
void legacy_drop_signal_handlers(struct legacy *legacy);

/* False if the line is no part of a memory map. */
bool memory_map_read_line(struct memory_map *map, struct builder *builder, struct slice line);

/* Sorts the map and adds its modules to the profile. It may be called again. */
void memory_map_finish(struct memory_map *map, struct builder *builder);

/* The mapping of a finished map that holds the address; zeroed if none does. */
struct module memory_map_find(const struct memory_map *map, uint64_t address);

enum match legacy_probe(struct slice head, legacy_header_test *is_header);

/* Reads up to the header, and returns it. If there is none, the error quotes `form`. */
struct slice legacy_find_header(struct legacy *legacy, legacy_header_test *is_header,
                                const char *form);

/* Takes the next line, trimmed, that is neither blank nor a comment. */
bool legacy_next_line(struct legacy *legacy, struct slice *line);

/* Deals with a line that is not one of the form's own. */
void legacy_read_other(struct legacy *legacy, struct slice line);

/* After the last line. Marks the profile as cut short if there is `evidence` of that, which may be
 * NULL, or if it ends inside a record, which is then dropped. */
void legacy_check_ending(struct legacy *legacy, const char *evidence);

/* Reads a line of what follows the records: a memory map, or a list of names. */
bool legacy_read_trailer(struct legacy *legacy, struct slice line);

/* Reads a line of the list that `jeprof --raw` and gperftools' `pprof --raw` put first, after
 * LEGACY_NAMES_MARK: ADDRESS FUNCTION--INLINED. The address is charged to the function. */
bool legacy_read_listed_name(struct legacy *legacy, struct slice line);

/* Takes blanks and a number, then blanks and `mark`, which may be empty. */
bool legacy_take_number(struct slice *text, int64_t *value, const char *mark);

/* Whether the line is `KEY = VALUE` for this key. */
bool legacy_read_setting(struct slice line, const char *key, struct slice *value);

#endif
