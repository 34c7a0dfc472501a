/* The figures in a call tree copied from Instruments, as the Mac's region writes them. */
#ifndef NCPROF_FORMATS_APPLE_FIGURE_H
#define NCPROF_FORMATS_APPLE_FIGURE_H

#include "ncprof/base/slice.h"

struct instruments_metric {
    const char *name;
    const char *unit;
};

extern const struct instruments_metric instruments_time;
extern const struct instruments_metric instruments_space;

/* A rounded figure. */
struct figure {
    const struct instruments_metric *metric;
    int64_t value;
    int64_t step; /* of its last digit */
};

/* Takes a percentage off the end of a cell. */
bool take_share(struct slice *cell, struct slice *share);

/* The decimal mark of a row, from its share if it has one. */
char decimal_point(struct slice share, struct slice weight);
bool parse_share(struct slice share, char point, int64_t *tenths);

/* `4.93 s`, `4273.0ms`, `-`. A number with no unit takes `implied`. */
bool parse_figure(struct slice cell, char point, struct slice implied, struct figure *figure);

#endif
