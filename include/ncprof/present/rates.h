/* A total in words, with what its duration implies. */
#ifndef NCPROF_PRESENT_RATES_H
#define NCPROF_PRESENT_RATES_H
#include "ncprof/analysis/view.h"

/* "1.97 cores" or "12.5MB/s". False, adding nothing, where a rate would say nothing. */
bool describe_rate(const struct view *view, amount figure, int64_t duration, struct text *out);

/* "118.4s in 11,838 samples, 2.87 cores for 41.2s", or "16.5s -> 10.3s (-37.4%)". */
void describe_total(const struct view *view, struct text *out);

#endif
