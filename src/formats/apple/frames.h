/* The frames of `sample` and spindump: how each tool spells one, and the location it becomes. */
#ifndef NCPROF_FORMATS_APPLE_FRAMES_H
#define NCPROF_FORMATS_APPLE_FRAMES_H

#include "ncprof/model/builder.h"

struct apple_frame {
    struct site site;       /* with no name where the report has `???` */
    uint64_t symbol_offset; /* the `+ 10` */
    uint64_t module_start;  /* 0 if unknown */
    struct slice remarks;   /* what follows the address */
};

/* Each reads as much as there is, and returns whether that was a whole frame. */
bool parse_sample_frame(struct slice text, struct apple_frame *frame);
bool parse_spindump_frame(struct slice text, struct apple_frame *frame);

/* Takes the `  (in MODULE)` off the end of a `sample` symbol. */
bool take_sample_module(struct slice *text, struct slice *module);

/* `stripped` holds the modules that have a note. */
uint32_t locate_frame(struct builder *builder, const struct apple_frame *frame,
                      struct id_map *stripped);

/* For format.explain_line. */
void explain_apple_line(const struct profile *profile, const struct location *location,
                        int64_t count, struct text *out);

#endif
