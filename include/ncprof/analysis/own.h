/* Which frames are the program's own code, and which are its runtime and libraries. Each answer is
 * worked out when it is first asked for, and any thread may ask. */
#ifndef NCPROF_ANALYSIS_OWN_H
#define NCPROF_ANALYSIS_OWN_H

#include "ncprof/analysis/groups.h"

/* For groups_build and groups_free. */
struct ownership *ownership_new(const struct profile *profile);
void ownership_free(struct ownership *ownership);

/* Puts a mark for each frame in place of the table of libraries. */
void groups_set_own(struct groups *groups, const bool *marks);

/* A label's value is not own code. A group is judged by its first frame. */
bool frame_is_own(const struct groups *groups, uint32_t frame);
bool group_is_own(const struct groups *groups, uint32_t group);

/* Whether there is library code for own code to stand out from. In a large profile this looks at a
 * spread of frames, and so may miss a few. */
bool groups_have_libraries(const struct groups *groups);

#endif
