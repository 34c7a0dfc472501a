/* What a thread that waits is waiting for, as far as its stack or its state label says. */
#ifndef NCPROF_MODEL_WAITS_H
#define NCPROF_MODEL_WAITS_H

#include "ncprof/model/profile.h"

enum wait_kind {
    WAIT_UNKNOWN,
    WAIT_MUTEX,
    WAIT_RW_LOCK,
    WAIT_LOCK, /* of a kind that is not known */
    WAIT_FILE_LOCK,
    WAIT_GIL,
    WAIT_ONCE,
    WAIT_SEMAPHORE,
    WAIT_CONDITION,
    WAIT_QUEUE,
    WAIT_GROUP,
    WAIT_FUTURE,
    WAIT_THREAD,
    WAIT_CHILD,
    WAIT_REPLY,
    WAIT_MESSAGE,
    WAIT_READ,
    WAIT_CONNECT,
    WAIT_ACCEPT,
    WAIT_IO,
    WAIT_EVENTS,
    WAIT_WORK,
    WAIT_SLEEP,
    WAIT_SIGNAL,
    WAIT_SEND,
    WAIT_RECEIVE,
    WAIT_NIL_CHANNEL,
    WAIT_SELECT,
    WAIT_FOREVER,
    WAIT_COLLECTOR,
    WAIT_SYSTEM_CALL,
    WAIT_COUNT
};

/* Whether it is for something that another thread of the program holds, and should soon release. */
static inline bool wait_is_for_lock(enum wait_kind wait)
{
    return wait == WAIT_MUTEX || wait == WAIT_RW_LOCK || wait == WAIT_LOCK || wait == WAIT_ONCE ||
           wait == WAIT_QUEUE;
}

/* Looks each name up once. It borrows the profile. */
struct wait_finder {
    const struct profile *profile;
    struct interner names;
    index_vec rules; /* by name */
    uint32_t
        *rule_of; /* by function: its rule plus one, NO_INDEX for none, or 0 if not yet asked */
    string_id state_key;
};

void wait_finder_start(struct wait_finder *finder, const struct profile *profile);
/* `locations` is the sample's whole stack. */
enum wait_kind wait_of(struct wait_finder *finder, const struct sample *sample,
                       struct stack locations);
void wait_finder_free(struct wait_finder *finder);

#endif
