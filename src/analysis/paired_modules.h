/* The modules that both sides of a comparison have. */
#ifndef NCPROF_ANALYSIS_PAIRED_MODULES_H
#define NCPROF_ANALYSIS_PAIRED_MODULES_H

#include "ncprof/base/progress.h"
#include "ncprof/model/profile.h"

/* By module, for the caller to free. `name_of_module` numbers their names, from 0. */
bool *find_paired_modules(const struct profile *profile, const uint32_t *name_of_module,
                          struct progress *progress);

#endif
