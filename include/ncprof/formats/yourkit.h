/* A YourKit export is a folder of several views of the same data, of which only one is opened. */
#ifndef NCPROF_FORMATS_YOURKIT_H
#define NCPROF_FORMATS_YOURKIT_H

#include "ncprof/base/slice.h"

/* From the first bytes of a file: 0 if it is no view that we open, else higher for a better view.
 * The best is the CPU call tree by thread. */
int yourkit_view_rank(struct slice head);

#endif
