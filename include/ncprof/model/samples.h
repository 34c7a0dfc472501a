/* A table of samples: what was seen, and its value in each metric. */
#ifndef NCPROF_MODEL_SAMPLES_H
#define NCPROF_MODEL_SAMPLES_H

#include "ncprof/base/hash.h"
#include "ncprof/model/metric.h"
#include "ncprof/model/stacks.h"

/* What a thread was doing. Exports store these by number, so new ones go last. */
enum __attribute__((packed)) state {
    STATE_UNSETTLED, /* only in a builder, which settles it when it finishes */
    STATE_UNKNOWN,
    STATE_RUNNING,
    STATE_BLOCKED, /* on a lock, a semaphore, another queue or a read */
    STATE_IDLE,    /* waiting for work */
    STATE_COUNT
};

static inline bool state_waits(enum state state)
{
    return state == STATE_BLOCKED || state == STATE_IDLE;
}

struct sample {
    stack_id stack; /* of locations, and never empty */
    uint32_t label_set;
    enum side side; /* the values of either are stored as measured */
    enum state state;
};

struct sample_table {
    VEC(struct sample) list;
    VEC(value_vec) values; /* by metric, and then by sample */
    struct stacks *stacks;
    /* For finding: by stack, its first sample plus one; and the few others that share a stack. */
    index_vec first_of_stack;
    struct id_map others;
    size_t depth_bound; /* no stack has more frames, inlined ones included */
    size_t locations;   /* in all the samples' stacks together */
    bool lacks_roots;   /* estimated stacks were cut short, to bound their size */
};

void samples_start(struct sample_table *table, size_t metrics);

/* Both return the sample's index; a new one has zero values. Finding sums equal samples, and
 * appending is for those known to differ. */
uint32_t samples_find(struct sample_table *table, struct sample sample);
uint32_t samples_append(struct sample_table *table, struct sample sample);
/* Frees what only finding needs. */
void samples_drop_index(struct sample_table *table);
/* Leaves the table zeroed. */
void samples_free(struct sample_table *table);

#endif
