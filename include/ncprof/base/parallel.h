/* Splits a loop between the cores. */
#ifndef NCPROF_BASE_PARALLEL_H
#define NCPROF_BASE_PARALLEL_H

#include <stddef.h>

#include "ncprof/base/progress.h"

#define MAX_WORKERS 8

/* Handles the items from `begin` up to `end`. No two calls with the same `worker` overlap. */
typedef void parallel_body(void *context, size_t worker, size_t begin, size_t end);

struct parallel_loop {
    size_t count;
    size_t batch; /* items in a call; batches start in order */
    parallel_body *body;
    void *context;
    struct progress *progress; /* may be NULL */
    const char *activity;
    size_t most_workers; /* 0 for as many as there are cores */
};

/* The cores that this process may use, up to MAX_WORKERS. Inside a parallel loop, the calling
 * thread's share of them. */
size_t parallel_workers(void);

/* The calling thread is worker 0. False if the loop was cancelled. */
bool parallel_run(const struct parallel_loop *loop);

/* Waits on a condition, but not for so long that progress would go unreported. False on a time-out.
 */
bool await_briefly(pthread_cond_t *condition, pthread_mutex_t *lock);

/* Starts a thread that leaves signals to the main one. */
bool thread_start(pthread_t *thread, void *(*run)(void *), void *argument);

#endif
