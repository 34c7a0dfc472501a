/* The frames of `sample` and spindump: how each tool spells one. */
#ifndef NCPROF_FORMATS_APPLE_FRAMES_H
#define NCPROF_FORMATS_APPLE_FRAMES_H

#include "ncprof/model/builder.h"

/* Starts the row at which spindump's tree of a Swift task joins that of its thread. */
#define COUNTED_ELSEWHERE "<callstack in another call tree"

struct apple_frame {
    struct site site;       /* with no name where the report has `???` */
    uint64_t symbol_offset; /* the `+ 10` */
    uint64_t module_start;  /* 0 if unknown */
    struct slice remarks;   /* what follows the address */
    bool has_offset_list;   /* as only a leaf does */
};

/* Each reads as much as there is, and returns whether that was a whole frame. */
bool parse_sample_frame(struct slice text, struct apple_frame *frame);
bool parse_spindump_frame(struct slice text, struct apple_frame *frame);

/* Takes the id of a thread: a number, a list of them, `<multiple>`, or what a person has put in its
 * place. Only a number tells one thread from another. */
bool take_thread_id(struct slice *text, bool *is_number);

/* For format.explain_line. */
void explain_apple_line(const struct profile *profile, const struct location *location,
                        int64_t count, struct text *out);

#endif
