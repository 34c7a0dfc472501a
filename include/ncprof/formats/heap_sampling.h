/* Allocators that take one sample in each period of bytes, and scale their figures up. */
#ifndef NCPROF_FORMATS_HEAP_SAMPLING_H
#define NCPROF_FORMATS_HEAP_SAMPLING_H

#include "ncprof/model/builder.h"

/* The chance that a block of `size` bytes is sampled. */
double heap_chance(double size, int64_t period);

/* Sets the real samples behind a metric of objects and the next, which is of their bytes. The
 * recording's period must be set, and the samples added. */
void heap_count_samples(struct builder *builder, uint32_t objects);

#endif
