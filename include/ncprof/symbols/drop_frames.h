/* pprof's drop_frames rule: a profile may ask that its profiler's own frames be cut from each
 * stack. */
#ifndef NCPROF_SYMBOLS_DROP_FRAMES_H
#define NCPROF_SYMBOLS_DROP_FRAMES_H

#include "ncprof/model/builder.h"

/* The start of a demangled name that pprof's drop_frames and prune_from patterns are tried on. */
struct slice simplified_name(struct slice name);

/* Cuts frames whose names match `drop` and not `keep` (which may be 0), with their callees. */
void drop_frames(struct builder *builder, string_id drop, string_id keep);

#endif
