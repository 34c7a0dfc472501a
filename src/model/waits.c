#include "ncprof/model/waits.h"

#include "ncprof/model/labels.h"
#include "ncprof/model/states.h"

/* How far from the leaf, or from the kernel's frames, a function can say what a wait is for. */
#define FRAMES_SEARCHED 10

/* The nearest function that gives a purpose decides. Failing one, the nearest mechanism does: a
 * join, for instance, is built on a lock. */
enum evidence {
    MECHANISM,
    PURPOSE
};

static const struct {
    enum wait_kind wait;
    enum evidence evidence;
    const char *names; /* between commas */
} rules[] = {
    {WAIT_MUTEX, PURPOSE,
     "__psynch_mutexwait,psynch_mtxcontinue,pthread_mutex_lock,__pthread_mutex_lock,"
     "___pthread_mutex_lock,_os_unfair_lock_lock_slow,sync.(*Mutex).Lock,sync.(*Mutex).lockSlow,"
     "java.util.concurrent.locks.ReentrantLock.lock"},
    {WAIT_RW_LOCK, PURPOSE,
     "__psynch_rw_rdlock,__psynch_rw_wrlock,pthread_rwlock_rdlock,pthread_rwlock_wrlock,"
     "sync.(*RWMutex).Lock,sync.(*RWMutex).RLock"},
    {WAIT_LOCK, MECHANISM,
     "__ulock_wait,__ulock_wait2,__lll_lock_wait,__lll_lock_wait_private,lck_mtx_sleep,"
     "lck_mtx_sleep_deadline,futex_wait"},
    {WAIT_LOCK, PURPOSE, "acquire_timed,lock_PyThread_acquire_lock"},
    {WAIT_FILE_LOCK, PURPOSE, "flock"},
    {WAIT_GIL, PURPOSE, "take_gil"},
    {WAIT_ONCE, PURPOSE, "_dispatch_once_wait,__cxa_guard_acquire"},
    {WAIT_SEMAPHORE, MECHANISM,
     "semaphore_wait_trap,semaphore_timedwait_trap,semaphore_wait_signal_trap,"
     "semaphore_timedwait_signal_trap,semaphore_wait_continue,sem_wait,sem_timedwait,"
     "runtime.semacquire1"},
    {WAIT_CONDITION, MECHANISM,
     "__psynch_cvwait,psynch_cvcontinue,_pthread_cond_wait,pthread_cond_wait,"
     "pthread_cond_timedwait,pthread_cond_clockwait,__pthread_cond_wait,__pthread_cond_timedwait,"
     "__pthread_cond_wait_common,sync.(*Cond).Wait,java.lang.Object.wait,java.lang.Object.wait0"},
    {WAIT_QUEUE, PURPOSE,
     "__DISPATCH_WAIT_FOR_QUEUE__,_dispatch_sync_f_slow,_dispatch_sync_wait,"
     "_dispatch_barrier_sync_f_slow"},
    {WAIT_GROUP, PURPOSE,
     "_dispatch_group_wait_slow,sync.(*WaitGroup).Wait,-[NSOperation waitUntilFinished],"
     "-[NSOperationQueue waitUntilAllOperationsAreFinished]"},
    {WAIT_FUTURE, PURPOSE,
     "std::__1::__assoc_sub_state::wait,java.util.concurrent.FutureTask.get,"
     "java.util.concurrent.CompletableFuture.get"},
    {WAIT_THREAD, PURPOSE,
     "pthread_join,_pthread_join,__pthread_clockjoin_ex,java.lang.Thread.join"},
    {WAIT_CHILD, PURPOSE,
     "__wait4,__wait4_nocancel,wait4,waitid,waitpid,std::process::Child::wait_with_output,"
     "java.lang.ProcessHandleImpl.waitForProcessExit0,os.(*Process).Wait,os.(*Process).wait"},
    {WAIT_REPLY, PURPOSE,
     "xpc_connection_send_message_with_reply_sync,"
     "dispatch_mach_send_with_result_and_wait_for_reply"},
    {WAIT_MESSAGE, MECHANISM,
     "mach_msg_trap,mach_msg2_trap,mach_msg_overwrite_trap,ipc_mqueue_receive_continue"},
    {WAIT_READ, PURPOSE,
     "read,__read_nocancel,read$UNIX2003,__libc_read,__GI___libc_read,recv,recvfrom,recvmsg,"
     "__recvfrom,__recvfrom_nocancel,__recvmsg,__recvmsg_nocancel,__libc_recv,"
     "internal/poll.(*FD).Read,java.net.SocketInputStream.socketRead0"},
    {WAIT_CONNECT, PURPOSE, "connect,__connect,__connect_nocancel"},
    {WAIT_ACCEPT, PURPOSE,
     "accept,accept4,__accept,__accept_nocancel,accept$UNIX2003,__libc_accept,"
     "internal/poll.(*FD).Accept,sun.nio.ch.Net.accept,java.net.PlainSocketImpl.socketAccept,"
     "sun.nio.ch.ServerSocketChannelImpl.accept0"},
    {WAIT_IO, MECHANISM, "internal/poll.runtime_pollWait"},
    {WAIT_EVENTS, MECHANISM,
     "kevent,kevent64,kevent_id,kevent_qos,poll,ppoll,__poll,__GI___poll,__poll_nocancel,select,"
     "pselect,__select,__select_nocancel,__pselect,__GI___select,select$DARWIN_EXTSN,epoll_wait,"
     "epoll_pwait,epoll_pwait2,sun.nio.ch.EPoll.wait,sun.nio.ch.EPollArrayWrapper.epollWait,"
     "sun.nio.ch.KQueue.poll,io.netty.channel.epoll.Native.epollWait,__pselect_nocancel,"
     "select$DARWIN_EXTSN$NOCANCEL,sun.nio.ch.WEPoll.wait,sun.nio.ch.KQueueArrayWrapper.kevent0,"
     "sun.nio.ch.Net.poll,io.netty.channel.epoll.Native.epollWait0"},
    {WAIT_EVENTS, PURPOSE, "__CFRunLoopServiceMachPort"},
    {WAIT_WORK, MECHANISM,
     "__workq_kernreturn,start_wqthread,workq_unpark_continue,wq_unpark_continue,"
     "wq_unsuspend_continue"},
    {WAIT_WORK, PURPOSE, "java.util.concurrent.ThreadPoolExecutor.getTask"},
    {WAIT_SLEEP, PURPOSE,
     "nanosleep,__nanosleep,clock_nanosleep,__clock_nanosleep,__GI___clock_nanosleep,usleep,"
     "mach_wait_until,time.Sleep,java.lang.Thread.sleep"},
    {WAIT_SIGNAL, PURPOSE,
     "pause,sigwait,__sigwait,sigsuspend,__sigsuspend,__sigsuspend_nocancel,sigtimedwait,"
     "__sigtimedwait,os/signal.signal_recv"},
    {WAIT_SEND, PURPOSE, "runtime.chansend"},
    {WAIT_RECEIVE, PURPOSE, "runtime.chanrecv"},
    {WAIT_SELECT, PURPOSE, "runtime.selectgo"},
    {WAIT_FOREVER, PURPOSE, "runtime.block"},
};

/* How a goroutine's state starts. A traceback leaves out the runtime's frames, which would say. */
static const struct {
    const char *start;
    enum wait_kind wait;
} goroutine_states[] = {
    {"chan send (nil", WAIT_NIL_CHANNEL},
    {"chan receive (nil", WAIT_NIL_CHANNEL},
    {"chan send", WAIT_SEND},
    {"chan receive", WAIT_RECEIVE},
    {"select (no cases)", WAIT_FOREVER},
    {"select", WAIT_SELECT},
    {"sync.Mutex", WAIT_MUTEX},
    {"sync.RWMutex", WAIT_RW_LOCK},
    {"sync.WaitGroup", WAIT_GROUP},
    {"sync.Cond", WAIT_CONDITION},
    {"sleep", WAIT_SLEEP},
    {"GC assist", WAIT_COLLECTOR},
};

/* These states say less than the stack may. */
static enum wait_kind wait_of_vague_state(struct slice state)
{
    if (slice_starts(state, "semacquire"))
        return WAIT_SEMAPHORE;
    if (slice_starts(state, "IO wait"))
        return WAIT_IO;
    return slice_starts(state, "syscall") ? WAIT_SYSTEM_CALL : WAIT_UNKNOWN;
}

void wait_finder_start(struct wait_finder *finder, const struct profile *profile)
{
    *finder =
        (struct wait_finder){.profile = profile,
                             .rule_of = allocate(profile->functions.count, sizeof *finder->rule_of),
                             .state_key = profile_find_key(profile, SLICE(LABEL_STATE))};
    for (uint32_t i = 0; i < COUNT_OF(rules); i++)
        for (struct slice names = slice_of(rules[i].names), name;
             slice_take_field(&names, ',', &name);)
            if (interner_add(&finder->names, name) == finder->rules.count)
                VEC_PUSH(&finder->rules, i);
}

/* NO_INDEX if there is none. */
static uint32_t rule_of_frame(struct wait_finder *finder, uint32_t frame)
{
    const struct profile *profile = finder->profile;
    uint32_t *known = &finder->rule_of[profile->frames.items[frame].function];
    if (!*known) {
        struct slice name = profile_string(profile, profile_function(profile, frame)->name);
        uint32_t index = interner_find(&finder->names, name);
        if (index == NO_INDEX)
            index = interner_find(&finder->names, name_without_signature(name));
        *known = index < finder->rules.count ? finder->rules.items[index] + 1 : NO_INDEX;
    }
    return *known == NO_INDEX ? NO_INDEX : *known - 1;
}

static enum wait_kind wait_of_stack(struct wait_finder *finder, struct stack locations)
{
    enum wait_kind mechanism = WAIT_UNKNOWN, in_kernel = WAIT_UNKNOWN;
    for (size_t i = 0, seen = 0; i < locations.depth && seen < FRAMES_SEARCHED; i++) {
        const struct location *location = &finder->profile->locations.items[locations.items[i]];
        bool is_kernel = is_kernel_address(location->address);
        seen += !is_kernel;
        for (uint32_t at = 0; at < location->frame_count; at++) {
            uint32_t rule = rule_of_frame(finder, location->first_frame + at);
            if (rule == NO_INDEX)
                continue;
            if (rules[rule].evidence == PURPOSE && !is_kernel)
                return rules[rule].wait;
            if (is_kernel && in_kernel == WAIT_UNKNOWN)
                in_kernel = rules[rule].wait;
            if (!is_kernel && mechanism == WAIT_UNKNOWN)
                mechanism = rules[rule].wait;
        }
    }
    return mechanism != WAIT_UNKNOWN ? mechanism : in_kernel;
}

/* A writer queues on a mutex inside a read-write lock. */
static bool is_in_rw_lock(struct wait_finder *finder, struct stack locations)
{
    for (size_t i = 0; i < MIN(locations.depth, FRAMES_SEARCHED); i++) {
        const struct location *location = &finder->profile->locations.items[locations.items[i]];
        for (uint32_t at = 0; at < location->frame_count; at++) {
            uint32_t rule = rule_of_frame(finder, location->first_frame + at);
            if (rule != NO_INDEX && rules[rule].wait == WAIT_RW_LOCK)
                return true;
        }
    }
    return false;
}

static enum wait_kind nearest_wait(struct wait_finder *finder, const struct sample *sample,
                                   struct stack locations)
{
    const struct profile *profile = finder->profile;
    struct slice state =
        profile_string(profile, profile_label_text(profile, sample->label_set, finder->state_key));
    for (size_t i = 0; state.length && i < COUNT_OF(goroutine_states); i++)
        if (slice_starts(state, goroutine_states[i].start))
            return goroutine_states[i].wait;
    enum wait_kind wait = wait_of_stack(finder, locations);
    return wait != WAIT_UNKNOWN ? wait : wait_of_vague_state(state);
}

enum wait_kind wait_of(struct wait_finder *finder, const struct sample *sample,
                       struct stack locations)
{
    enum wait_kind wait = nearest_wait(finder, sample, locations);
    return wait == WAIT_MUTEX && is_in_rw_lock(finder, locations) ? WAIT_RW_LOCK : wait;
}

void wait_finder_free(struct wait_finder *finder)
{
    interner_free(&finder->names);
    VEC_FREE(&finder->rules);
    free(finder->rule_of);
}
