/* A server's loop that runs for eight seconds, and is slow for one of them. */
#include <pthread.h>
#include <time.h>

#define SECONDS 8
#define APART __attribute__((noinline))

static _Thread_local volatile unsigned state;
static double started;

static double elapsed(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9 - started;
}

#define WORK(name, rounds)                        \
    APART static void name(void)                  \
    {                                             \
        for (unsigned i = 0; i < (rounds); i++)   \
            state = state * 1664525 + 1013904223; \
    }

WORK(parse_request, 30000)
WORK(render_page, 50000)
WORK(write_log, 10000)
WORK(rebuild_cache, 300000)
WORK(compress_chunk, 3000000)

APART static void look_up(void)
{
    if ((int)elapsed() == 5)
        rebuild_cache();
}

APART static void handle_request(void)
{
    parse_request();
    look_up();
    render_page();
    write_log();
}

static void *archive(void *unused)
{
    while (elapsed() < SECONDS) {
        compress_chunk();
        nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
    }
    return unused;
}

int main(void)
{
    pthread_t archiver;
    started = elapsed();
    if (pthread_create(&archiver, NULL, archive, NULL) != 0)
        return 1;
    while (elapsed() < SECONDS)
        handle_request();
    return pthread_join(archiver, NULL);
}
