/* Which samples run and which wait, where the file has not said. docs/counting.md has the rules. */
#ifndef NCPROF_MODEL_STATES_H
#define NCPROF_MODEL_STATES_H

#include "ncprof/model/profile.h"

/* Gives a state to each sample that is STATE_UNSETTLED. */
void settle_states(struct profile *profile);

/* Whether the table has this function as one in which a thread waits. It is a slow search. */
bool is_known_wait(struct slice name);

/* A qualified name without its parameters, or Rust's hash. A plain `read(int)` keeps its own, since
 * it is not the system's. */
struct slice name_without_signature(struct slice name);

#endif
