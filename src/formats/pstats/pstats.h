/* What Python's saved statistics and its printed table have in common. */
#ifndef NCPROF_FORMATS_PSTATS_PSTATS_H
#define NCPROF_FORMATS_PSTATS_PSTATS_H

#include "ncprof/formats/format.h"

#define PSTATS_TIME 0 /* the only metric */

extern const char pstats_meaning[];

/* Adds the metric. */
void pstats_start(struct builder *builder);

/* The location of a line in a function, whose file is its module. A built-in has the file `~`. */
uint32_t pstats_location(struct builder *builder, struct function function, uint32_t line);

/* A total can pass the sum of all self by a little, and is cut to that. Returns the sum. */
int64_t pstats_bound_totals(struct builder *builder);

#endif
