/* The contents of a gmon.out, whatever its layout. */
#ifndef NCPROF_FORMATS_GPROF_GMON_H
#define NCPROF_FORMATS_GPROF_GMON_H

#include "ncprof/formats/format.h"
#include "ncprof/symbols/table.h"

/* A bin of a histogram that has ticks in it. Like gprof, we place bins to the nearest two bytes. */
struct gmon_bin {
    uint64_t start;
    uint64_t limit;
    double ticks_per_byte;
};

struct gmon_arc {
    uint64_t caller;
    uint64_t callee;
    int64_t calls;
};

struct gmon {
    const char *layout;
    unsigned address_size;
    bool big_endian;
    bool has_block_counts;
    uint64_t low; /* the addresses that the histograms cover; both 0 if there is none */
    uint64_t high;
    uint32_t rate; /* ticks in one unit of the dimension */
    struct slice dimension;
    VEC(struct gmon_bin) bins;
    VEC(struct gmon_arc) arcs;
};

enum match gmon_probe(struct slice head);

/* The bytes must outlive the result, which the caller frees. */
bool gmon_read(struct gmon *gmon, struct slice bytes, struct error *error);
void gmon_free(struct gmon *gmon);

/* The symbols of the program that wrote it. NULL, with the error set, if none were given. */
const struct symbol_table *gmon_find_program(const struct gmon *gmon, struct loader *loader);

#endif
