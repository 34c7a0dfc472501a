/* A .trace bundle is a closed format, from which `xctrace export` writes XML. */
#ifndef NCPROF_FORMATS_XCTRACE_H
#define NCPROF_FORMATS_XCTRACE_H

#include "ncprof/base/error.h"

bool is_trace_bundle(const char *folder);

/* Sets an error that gives the command to export it. */
void refuse_trace_bundle(struct error *error, const char *folder);

#endif
