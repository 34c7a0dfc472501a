/* Python's `marshal` format, of every version from 2.7 on, read one value at a time. Reading that
 * goes wrong sets the error and yields MARSHAL_END, so callers check where convenient. */
#ifndef NCPROF_FORMATS_PSTATS_MARSHAL_H
#define NCPROF_FORMATS_PSTATS_MARSHAL_H

#include "ncprof/base/error.h"
#include "ncprof/base/hash.h"

enum marshal_kind {
    MARSHAL_END, /* of a dict */
    MARSHAL_OTHER,
    MARSHAL_NUMBER,
    MARSHAL_STRING,
    MARSHAL_TUPLE, /* or a list, a set or a slice: `count` values follow */
    MARSHAL_DICT,  /* keys and values follow, up to MARSHAL_END */
    MARSHAL_CODE
};

struct marshal_value {
    enum marshal_kind kind;
    uint32_t count;
    uint32_t shared; /* in marshal.shared if it may be met again; else NO_INDEX */
    uint32_t resume; /* where reading goes on after a reference; else 0 */
    double number;
    struct slice text;
};

struct marshal_shared {
    uint32_t offset;
    uint32_t memo; /* for the caller, to remember what it made of the value; NO_INDEX at first */
};

/* Start with the first two set. There are at most 4 GiB. */
struct marshal {
    struct slice bytes;
    struct error *error;
    size_t at;
    size_t work;                       /* bytes read, some of them again */
    VEC(struct marshal_shared) shared; /* in order of offset */
    index_vec slots;                   /* what Python 3's references mean, in `shared` */
    index_vec interned;                /* and Python 2's */
};

/* Follows a reference. After the members of a tuple, a dict or code, call marshal_leave. */
struct marshal_value marshal_next(struct marshal *marshal);

static inline void marshal_leave(struct marshal *marshal, const struct marshal_value *value)
{
    if (value->resume)
        marshal->at = value->resume;
}

/* Passes over the members of a value, and leaves it. Returns the name, if it is code. */
struct slice marshal_skip(struct marshal *marshal, struct marshal_value value);

void marshal_fail(struct marshal *marshal, const char *cause);
void marshal_free(struct marshal *marshal);

#endif
