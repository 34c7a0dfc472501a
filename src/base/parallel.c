#include "ncprof/base/parallel.h"

#include <sched.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

#include "ncprof/base/alloc.h"

/* As much as the main thread has; the default on macOS and musl is too little for demangling. */
#define STACK_BYTES ((size_t)8 << 20)

#define BRIEF_NANOSECONDS 50000000

struct worker {
    const struct parallel_loop *loop;
    atomic_size_t *next;
    size_t number;
    pthread_t thread;
};

size_t parallel_workers(void)
{
#ifdef CPU_COUNT
    cpu_set_t allowed;
    long cores =
        sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : MAX_WORKERS;
#else
    long cores = sysconf(_SC_NPROCESSORS_ONLN);
#endif
    return (size_t)MIN(MAX(cores, 1), MAX_WORKERS);
}

bool await_briefly(pthread_cond_t *condition, pthread_mutex_t *lock)
{
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_nsec += BRIEF_NANOSECONDS;
    until.tv_sec += until.tv_nsec / 1000000000;
    until.tv_nsec %= 1000000000;
    return pthread_cond_timedwait(condition, lock, &until) == 0;
}

bool thread_start(pthread_t *thread, void *(*run)(void *), void *argument)
{
    sigset_t all, before;
    pthread_attr_t attributes;
    sigfillset(&all);
    /* A fault whose signal is blocked would end the program without its handler. */
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS};
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        sigdelset(&all, faults[i]);
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    bool started = pthread_create(thread, &attributes, run, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return started;
}

static void *work(void *argument)
{
    const struct worker *worker = argument;
    const struct parallel_loop *loop = worker->loop;
    for (;;) {
        size_t begin = atomic_fetch_add(worker->next, loop->batch);
        if (begin >= loop->count ||
            !progress_tick(loop->progress, loop->activity, begin, loop->count))
            return NULL;
        loop->body(loop->context, worker->number, begin, MIN(begin + loop->batch, loop->count));
    }
}

bool parallel_run(const struct parallel_loop *loop)
{
    size_t batches = (loop->count + loop->batch - 1) / loop->batch;
    size_t wanted = batches > 1 ? MIN(batches, parallel_workers()) : 1;
    atomic_size_t next = 0;
    struct worker workers[MAX_WORKERS] = {{.loop = loop, .next = &next}};
    size_t started = 1;
    for (; started < wanted; started++) {
        workers[started] = (struct worker){.loop = loop, .next = &next, .number = started};
        if (!thread_start(&workers[started].thread, work, &workers[started]))
            break;
    }
    work(&workers[0]);
    for (size_t i = 1; i < started; i++)
        pthread_join(workers[i].thread, NULL);
    return !progress_cancelled(loop->progress);
}
