/* The `Key: value` lines that head the reports of `sample` and spindump. */
#ifndef NCPROF_FORMATS_APPLE_HEADER_H
#define NCPROF_FORMATS_APPLE_HEADER_H

#include "ncprof/model/builder.h"

/* Keeps a known field as a detail, and the earliest date as the profile's time. */
void read_header_field(struct builder *builder, struct slice line);

/* Takes a number and its unit of time, as in `10ms` or `3 seconds`. */
bool take_time_span(struct slice *text, int64_t *nanoseconds);

/* Sets the period, and the detail `interval`. */
void set_sampling_interval(struct builder *builder, int64_t nanoseconds);

void note_reports(struct builder *builder, size_t count);

#endif
