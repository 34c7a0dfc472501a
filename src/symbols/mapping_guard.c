#include "mapping_guard.h"

#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

/* A process has one handler for a signal, so the threads that need ours share it. */
static struct {
    pthread_mutex_t lock;
    unsigned users;
    struct sigaction former;
    uintptr_t page_bytes;
} handler = {.lock = PTHREAD_MUTEX_INITIALIZER};

static _Thread_local volatile sig_atomic_t is_guarded, has_zeros;

static void supply_zeros(int number, siginfo_t *fault, void *context)
{
    (void)context;
    char *page = (char *)fault->si_addr - (uintptr_t)fault->si_addr % handler.page_bytes;
    if (is_guarded && fault->si_code == BUS_ADRERR &&
        mmap(page, handler.page_bytes, PROT_READ | PROT_WRITE,
             MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED) {
        has_zeros = true;
        return;
    }
    sigaction(number, &handler.former, NULL);
    raise(number);
}

void mapping_guard_begin(void)
{
    pthread_mutex_lock(&handler.lock);
    if (handler.users++ == 0) {
        handler.page_bytes = (uintptr_t)sysconf(_SC_PAGESIZE);
        struct sigaction action = {.sa_sigaction = supply_zeros, .sa_flags = SA_SIGINFO};
        sigaction(SIGBUS, &action, &handler.former);
    }
    pthread_mutex_unlock(&handler.lock);
    has_zeros = false;
    is_guarded = true;
}

bool mapping_guard_end(void)
{
    is_guarded = false;
    pthread_mutex_lock(&handler.lock);
    if (--handler.users == 0)
        sigaction(SIGBUS, &handler.former, NULL);
    pthread_mutex_unlock(&handler.lock);
    return !has_zeros;
}
