/* How long work tells its caller that it is under way, and learns that it should stop.
 *
 * Every loop whose length grows with the input ticks. Once the work is cancelled every tick fails,
 * so each loop ends at once and leaves a result that is safe to use and to free, but means nothing.
 * Whoever would keep or show a result asks progress_cancelled first; those between need not. */
#ifndef NCPROF_BASE_PROGRESS_H
#define NCPROF_BASE_PROGRESS_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* Shows the progress, if it is time to. `total` is 0 when unknown. Returns false to cancel. */
typedef bool progress_reporter(void *context, const char *activity, uint64_t done, uint64_t total);

struct progress {
    progress_reporter *report;
    void *context;
    pthread_t owner;
    atomic_bool cancelled;
};

/* `report` will be called on this thread only. */
void progress_start(struct progress *progress, progress_reporter *report, void *context);

/* False once the work is cancelled. Any thread may call it, and `progress` may be NULL. */
bool progress_tick(struct progress *progress, const char *activity, uint64_t done, uint64_t total);
bool progress_cancelled(struct progress *progress);

#define PROGRESS_STRIDE 64

/* For each turn of a loop whose items are too cheap to tick for. */
static inline bool progress_step(struct progress *progress, const char *activity, uint64_t done,
                                 uint64_t total)
{
    return done % PROGRESS_STRIDE || progress_tick(progress, activity, done, total);
}

struct text;

/* "reading 40%"; or "reading 12MB" where the total is unknown, and what is done must be bytes. */
void describe_progress(struct text *out, const char *activity, uint64_t done, uint64_t total);

/* On a clock that only goes forward. */
int64_t milliseconds_now(void);

#endif
