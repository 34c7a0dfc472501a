#include "ncprof/base/parallel.h"

#include <sched.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

#include "ncprof/base/alloc.h"

/* As much as the main thread has; the default on macOS and musl is too little for demangling. */
#define STACK_BYTES ((size_t)8 << 20)

#define BRIEF_NANOSECONDS 25000000

struct team {
    const struct parallel_loop *loop;
    size_t cores_each;
    atomic_size_t next;
    atomic_size_t finished; /* threads, besides the caller's */
    pthread_mutex_t lock;
    pthread_cond_t changed;
};

struct worker {
    struct team *team;
    size_t number;
    pthread_t thread;
};

/* The cores that fall to this thread while it is one of a team; else 0. */
static _Thread_local size_t own_cores;

size_t parallel_workers(void)
{
    if (own_cores)
        return own_cores;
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

/* Linux often queues a new thread behind its maker until the next tick of the clock, though other
 * cores are idle. That is 2 ms on average, which is much of a pass. */
static void move_to_another_core(pthread_t thread)
{
#ifdef __linux__
    cpu_set_t allowed;
    int own = sched_getcpu();
    if (own < 0 || sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return;
    cpu_set_t others = allowed;
    CPU_CLR((size_t)own, &others);
    pthread_setaffinity_np(thread, sizeof others, &others);
    pthread_setaffinity_np(thread, sizeof allowed, &allowed);
#else
    (void)thread;
#endif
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
    if (started)
        move_to_another_core(*thread);
    return started;
}

static void take_batches(struct team *team, size_t worker)
{
    const struct parallel_loop *loop = team->loop;
    for (;;) {
        size_t begin = atomic_fetch_add(&team->next, loop->batch);
        if (begin >= loop->count ||
            !progress_tick(loop->progress, loop->activity, begin, loop->count))
            return;
        loop->body(loop->context, worker, begin, MIN(begin + loop->batch, loop->count));
    }
}

static void *work(void *argument)
{
    const struct worker *worker = argument;
    struct team *team = worker->team;
    own_cores = team->cores_each;
    take_batches(team, worker->number);
    pthread_mutex_lock(&team->lock);
    team->finished++;
    pthread_cond_signal(&team->changed);
    pthread_mutex_unlock(&team->lock);
    return NULL;
}

/* Only the calling thread reports, so it must go on doing that while another has a slow batch. */
static void await_threads(struct team *team, size_t count)
{
    const struct parallel_loop *loop = team->loop;
    while (loop->progress && team->finished < count) {
        pthread_mutex_lock(&team->lock);
        bool is_late = team->finished < count && !await_briefly(&team->changed, &team->lock);
        pthread_mutex_unlock(&team->lock);
        if (is_late)
            progress_tick(loop->progress, loop->activity, loop->count - 1, loop->count);
    }
}

static void run_on_threads(struct team *team, size_t wanted)
{
    struct worker workers[MAX_WORKERS];
    pthread_mutex_init(&team->lock, NULL);
    pthread_cond_init(&team->changed, NULL);
    size_t started = 0;
    for (; started < wanted; started++) {
        workers[started] = (struct worker){team, .number = started + 1};
        if (!thread_start(&workers[started].thread, work, &workers[started]))
            break;
    }
    size_t former_cores = own_cores;
    own_cores = team->cores_each;
    take_batches(team, 0);
    own_cores = former_cores;
    await_threads(team, started);
    for (size_t i = 0; i < started; i++)
        pthread_join(workers[i].thread, NULL);
    pthread_cond_destroy(&team->changed);
    pthread_mutex_destroy(&team->lock);
}

bool parallel_run(const struct parallel_loop *loop)
{
    size_t batches = (loop->count + loop->batch - 1) / loop->batch;
    size_t wanted = loop->most_workers ? MIN(batches, loop->most_workers) : batches;
    size_t cores = wanted > 1 ? parallel_workers() : 1;
    size_t workers = MAX(MIN(wanted, cores), 1);
    struct team team = {loop, .cores_each = cores / workers};
    if (workers > 1)
        run_on_threads(&team, workers - 1);
    else
        take_batches(&team, 0);
    return !progress_cancelled(loop->progress);
}
