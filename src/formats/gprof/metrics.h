/* What gmon.out and gprof's reports have in common: a metric of samples, and one of calls. */
#ifndef NCPROF_FORMATS_GPROF_METRICS_H
#define NCPROF_FORMATS_GPROF_METRICS_H

#include "ncprof/base/date.h"
#include "ncprof/model/builder.h"

extern const char gprof_meaning[];

#define GPROF_SAMPLED 0 /* the metric's index */

/* Adds the default metric, for a histogram that counts in `dimension`, usually "seconds". Returns
 * the factor that turns a figure in that dimension into a value. */
int64_t gprof_sampled_metric(struct builder *builder, struct slice dimension);

/* Adds the metric of calls to a complete graph. `period` is the value of one sample, or 0. */
bool gprof_finish(struct builder *builder, int64_t period);

#endif
