/* libdw maps the .dwo and dwz files that it opens by itself, and a mapped file that a build has cut
 * short raises SIGBUS. Between these two calls, the calling thread reads zeros there. */
#ifndef NCPROF_SYMBOLS_MAPPING_GUARD_H
#define NCPROF_SYMBOLS_MAPPING_GUARD_H

#include <stdbool.h>

void mapping_guard_begin(void);

/* False if any zeros were put in, so that nothing that was read can be trusted. */
bool mapping_guard_end(void);

#endif
