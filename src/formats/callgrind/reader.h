/* The state of reading a callgrind file. headers.c reads the lines `KEY: VALUE` that open and close
 * each part, and callgrind.c the rest. */
#ifndef NCPROF_FORMATS_CALLGRIND_READER_H
#define NCPROF_FORMATS_CALLGRIND_READER_H

#include "costs.h"
#include "ncprof/formats/format.h"

struct callgrind_reader {
    struct loader *loader;
    struct builder *builder;
    struct costs costs;
    struct id_map numbered; /* by number and kind, to a place in `names` */
    index_vec names;
    string_id unknown; /* Valgrind's word for a name that it lacks */

    size_t positions;    /* the columns before the costs */
    size_t line_column;  /* which of them is the source line; SIZE_MAX if none is */
    index_vec columns;   /* the metric of each cost */
    struct id_map units; /* by event, from its description */
    bool has_header;
    bool xdebug;
    const char *ending; /* the key with which its writer ends each part, or NULL */
    bool has_ended;
    int64_t part_total; /* of the first column */

    struct function_key place;  /* of the function */
    struct function_key target; /* of the next call: what is 0 is as here */
    uint32_t callee;            /* the latest */
    struct line_key next;       /* of the next costs */
    int64_t calls;              /* that the next costs are for */
    uint32_t latest;            /* in costs.lines */
    struct hash_index line_index;
};

/* Sets the error if the costs have passed a limit. */
void callgrind_check_size(struct callgrind_reader *reader);

/* False if the key is unknown. */
bool callgrind_read_header(struct callgrind_reader *reader, struct slice line);

#endif
