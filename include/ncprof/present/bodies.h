/* The compiled functions that hold a profile's addresses, disassembled. A zeroed set, given its
 * profile, is empty. */
#ifndef NCPROF_PRESENT_BODIES_H
#define NCPROF_PRESENT_BODIES_H

#include "ncprof/symbols/code.h"
#include "ncprof/symbols/disassemble.h"

/* With a fault, it stands for the addresses that cannot be shown for that reason. */
struct body {
    struct slice fault;
    uint32_t module; /* one that maps it */
    struct code *code;
    struct slice name; /* raw */
    struct code_range range;
    struct code_line *lines; /* by instruction */
};

struct program {
    struct code *code; /* NULL, with a fault, if it cannot be opened */
    struct slice fault;
};

struct bodies {
    const struct profile *profile;
    VEC(struct body) list;
    struct interner keys;
    VEC(struct program) programs;
    struct interner program_keys;
    struct arena arena;
};

/* Each returns the index of a body: that of a location, of an address in a module's program, or of
 * a fault. */
uint32_t bodies_add_location(struct bodies *bodies, uint32_t location);
uint32_t bodies_add_address(struct bodies *bodies, uint32_t module, uint64_t address);
uint32_t bodies_add_fault(struct bodies *bodies, struct slice fault);

/* Call it once, when all are added. Those that it fails on get a fault. False if cancelled. */
bool bodies_disassemble(struct bodies *bodies, struct progress *progress);

/* The last instruction that starts at or before an address, in a body with no fault. */
uint32_t body_instruction_at(const struct body *body, uint64_t address);

/* The same for a location, whose address may lie inside a call. */
uint32_t body_instruction_of(const struct bodies *bodies, const struct body *body,
                             uint32_t location);

static inline bool body_holds(const struct body *body, uint64_t address)
{
    return address - body->range.address < body->range.bytes.length;
}

void bodies_free(struct bodies *bodies);

#endif
