/* The frames at many addresses of one program. They are copied, and outlive its images. */
#ifndef NCPROF_SYMBOLS_LOOKUP_H
#define NCPROF_SYMBOLS_LOOKUP_H

#include "program.h"

struct source_frame {
    struct slice name; /* may be empty */
    struct slice file;
    uint32_t line;
    uint32_t start_line;
    bool mangled; /* the name is the linker's */
};

/* Zeroed, it is empty. */
struct lookup {
    VEC(uint64_t) addresses;         /* the program's own */
    index_vec ends;                  /* by address: where its frames end */
    VEC(struct source_frame) frames; /* of each address, innermost first */
    struct interner strings;
    struct error fault; /* why lines are missing that the program should have */
};

/* Fills in the frames of the addresses, at least one for each. The function that holds an address
 * is named as by addr2line, or as by `perf report`. */
void look_up(struct lookup *lookup, const struct program *program, bool as_perf);
void lookup_free(struct lookup *lookup);

static inline uint32_t lookup_first_frame(const struct lookup *lookup, size_t address)
{
    return address ? lookup->ends.items[address - 1] : 0;
}

/* For the readers of debug information, which go through the addresses in order and may give up. */
void lookup_add_frame(struct lookup *lookup, struct source_frame frame);
void lookup_end_address(struct lookup *lookup);

void debug_info_look_up(struct image *image, struct lookup *lookup);
void debug_info_free(struct debug_info *info);

/* Runs llvm-symbolizer or atos on a Mach-O file. */
void symbolizer_look_up(const struct image *image, struct lookup *lookup);

#endif
