/* Some functions' instructions, with the profile's figures. */
#ifndef NCPROF_PRESENT_ASSEMBLY_H
#define NCPROF_PRESENT_ASSEMBLY_H

#include "ncprof/analysis/instructions.h"
#include "ncprof/present/bodies.h"

/* An instruction's place is id_pair(its body, its index there). */
#define NO_PLACE (UINT64_MAX - 1)

struct assembly {
    struct view *view;
    struct bodies bodies;
    uint64_t *places; /* by location */
    struct instruction_table table;
};

static inline uint32_t place_body(uint64_t place)
{
    return (uint32_t)(place >> 32);
}

/* Of the marked groups. False if cancelled; free the assembly either way. */
bool assembly_build(struct assembly *assembly, struct view *view, const bool *marks);

/* Somewhere to go: a group or, where that is NO_INDEX, a function without samples. */
struct destination {
    uint32_t group;
    uint32_t module;
    uint64_t address; /* the program's own; 0 if unknown */
};

/* Of one destination. It has one body and no listing, if that is no group. */
bool assembly_build_one(struct assembly *assembly, struct view *view, struct destination where);
void assembly_free(struct assembly *assembly);

/* Where a call, or a jump out of its function, leads. The samples tell that of one that goes
 * through a register or a stub. False if nothing does. */
bool assembly_follow(const struct assembly *assembly, uint64_t place, struct destination *where);

#endif
