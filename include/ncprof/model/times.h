/* What a builder works out about time when it finishes. */
#ifndef NCPROF_MODEL_TIMES_H
#define NCPROF_MODEL_TIMES_H
#include "ncprof/model/profile.h"

/* Gives what has no time of its own an event at the start of its file, so that the events of a
 * metric add up to its values; and fills in the timing of a profile that is no merge. */
void settle_times(struct profile *profile);

#endif
