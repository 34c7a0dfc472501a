/* The functions that threads are made of. */
#ifndef NCPROF_MODEL_PRIMITIVES_H
#define NCPROF_MODEL_PRIMITIVES_H

#include "ncprof/model/profile.h"

/* Whether a function only implements waiting, locking or the start of a thread, and so does not
 * say what the thread is for. A program may have its own: `base::ConditionVariable::Wait`. */
bool is_thread_primitive(const struct profile *profile, uint32_t frame);

#endif
