/* Machine code as text, by objdump or llvm-objdump. */
#ifndef NCPROF_SYMBOLS_DISASSEMBLE_H
#define NCPROF_SYMBOLS_DISASSEMBLE_H

#include "ncprof/base/arena.h"
#include "ncprof/base/error.h"
#include "ncprof/base/progress.h"
#include "ncprof/base/vec.h"

enum flow {
    FLOW_ONWARD,
    FLOW_JUMP,
    FLOW_CALL
};

struct instruction {
    uint64_t address;
    uint64_t target; /* of a jump or a call; 0 if that is worked out as it runs */
    enum flow flow;
    struct slice text;
};

/* The caller gives the first two, and frees the instructions. */
struct code_range {
    uint64_t address;
    struct slice bytes; /* not empty */
    VEC(struct instruction) instructions;
};

/* `architecture` is as code_architecture gives it. The texts are kept in the arena. The error says
 * what to install, if that is the cause. */
bool disassemble(const char *architecture, struct code_range *const *ranges, size_t count,
                 struct arena *arena, struct progress *progress, struct error *error);

#endif
