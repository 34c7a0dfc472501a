#include "ncprof/model/states.h"

#include "ncprof/model/labels.h"

/* How far from the leaf a caller can say what a wait is for. */
#define TELLING_CALLERS 8

enum clue {
    CLUE_NONE,
    CLUE_BLOCKS, /* as the leaf */
    CLUE_IDLES,
    CLUE_HALTS,        /* a processor's idle loop, which a file may call running */
    CLUE_BLOCKS_BELOW, /* as a caller of a leaf that waits */
    CLUE_IDLES_BELOW,
};

/* A call is listed if it exists to wait, or if, like `read` and `accept`, it spends nearly all of
 * its time waiting for another party. Calls that mostly work in the kernel are not: `open`, `stat`,
 * `pread`, `write`, `fsync`. Neither are spin locks and yields, which keep a core busy. */
static const struct {
    enum clue clue;
    const char *names;
} clues[] = {
    /* macOS: Mach traps and system calls */
    {CLUE_BLOCKS,
     "semaphore_wait_trap semaphore_timedwait_trap semaphore_wait_signal_trap "
     "semaphore_timedwait_signal_trap __psynch_mutexwait __psynch_rw_rdlock __psynch_rw_wrlock "
     "__ulock_wait __ulock_wait2 __connect __connect_nocancel __read_nocancel read$UNIX2003 "
     "__recvfrom __recvfrom_nocancel __recvmsg __recvmsg_nocancel __wait4 __wait4_nocancel"},
    {CLUE_IDLES,
     "mach_msg_trap mach_msg2_trap mach_msg_overwrite_trap mach_wait_until __psynch_cvwait "
     "__semwait_signal __semwait_signal_nocancel __workq_kernreturn start_wqthread kevent kevent64 "
     "kevent_id kevent_qos __select __select_nocancel __pselect __pselect_nocancel "
     "select$DARWIN_EXTSN select$DARWIN_EXTSN$NOCANCEL __poll_nocancel __accept __accept_nocancel "
     "accept$UNIX2003 __sigwait __sigsuspend __sigsuspend_nocancel"},
    {CLUE_BLOCKS_BELOW,
     "__DISPATCH_WAIT_FOR_QUEUE__ _dispatch_sync_f_slow _dispatch_sync_wait "
     "_dispatch_group_wait_slow xpc_connection_send_message_with_reply_sync _pthread_join"},
    /* macOS: where the kernel parks a thread, as spindump shows it */
    {CLUE_BLOCKS,
     "psynch_mtxcontinue psynch_rw_rdcontinue psynch_rw_wrcontinue semaphore_wait_continue "
     "ulock_wait_continue wait1continue waitidcontinue _sleep_continue machine_switch_context "
     "Switch_context thread_block_reason lck_mtx_sleep lck_mtx_sleep_deadline"},
    {CLUE_IDLES,
     "ipc_mqueue_receive_continue psynch_cvcontinue kqueue_scan_continue workq_unpark_continue "
     "wq_unpark_continue wq_unsuspend_continue mach_wait_until_continue selcontinue sigcontinue"},
    /* POSIX and the C libraries of Linux */
    {CLUE_BLOCKS, "read connect recv recvfrom recvmsg wait4 waitid waitpid flock sem_wait "
                  "sem_timedwait pthread_join __pthread_clockjoin_ex __futex_abstimed_wait_common "
                  "__futex_abstimed_wait_common64 __futex_abstimed_wait_cancelable64 futex_wait "
                  "futex_wait_cancelable futex_abstimed_wait_cancelable __lll_lock_wait "
                  "__lll_lock_wait_private __libc_read __GI___libc_read __libc_recv"},
    {CLUE_IDLES,
     "accept accept4 poll ppoll select pselect epoll_wait epoll_pwait epoll_pwait2 nanosleep "
     "clock_nanosleep usleep pause sigsuspend sigwait sigtimedwait pthread_cond_wait "
     "pthread_cond_timedwait pthread_cond_clockwait __pthread_cond_wait __pthread_cond_timedwait "
     "__poll __GI___poll __GI___select __nanosleep __clock_nanosleep __GI___clock_nanosleep "
     "__libc_accept __sigtimedwait"},
    {CLUE_IDLES_BELOW, "__pthread_cond_wait_common"},
    /* The idle loops of Linux and macOS */
    {CLUE_HALTS, "default_idle native_safe_halt pv_native_safe_halt intel_idle mwait_idle "
                 "acpi_idle_do_entry cpu_do_idle machine_idle"},
    /* Go */
    {CLUE_IDLES, "runtime.gopark runtime.goparkunlock runtime.notetsleepg runtime.futexsleep "
                 "runtime.usleep runtime.epollwait runtime.kevent runtime.pthread_cond_wait "
                 "runtime.pthread_cond_timedwait_relative_np runtime.sigNoteSleep"},
    {CLUE_BLOCKS_BELOW,
     "runtime.chansend runtime.chanrecv runtime.semacquire1 internal/poll.(*FD).Read"},
    /* The JVM */
    {CLUE_BLOCKS,
     "java.net.SocketInputStream.socketRead0 java.lang.ProcessHandleImpl.waitForProcessExit0"},
    {CLUE_IDLES,
     "java.lang.Object.wait java.lang.Object.wait0 java.lang.Thread.sleep java.lang.Thread.sleep0 "
     "java.lang.Thread.sleepNanos0 java.lang.ref.Reference.waitForReferencePendingList "
     "jdk.internal.misc.Unsafe.park sun.misc.Unsafe.park sun.nio.ch.EPoll.wait "
     "sun.nio.ch.EPollArrayWrapper.epollWait sun.nio.ch.KQueue.poll "
     "sun.nio.ch.KQueueArrayWrapper.kevent0 sun.nio.ch.WEPoll.wait sun.nio.ch.Net.poll "
     "sun.nio.ch.Net.accept sun.nio.ch.ServerSocketChannelImpl.accept0 "
     "java.net.PlainSocketImpl.socketAccept io.netty.channel.epoll.Native.epollWait "
     "io.netty.channel.epoll.Native.epollWait0"},
    {CLUE_BLOCKS_BELOW, "java.util.concurrent.locks.ReentrantLock.lock"},
    /* V8 */
    {CLUE_IDLES, "(idle)"},
};

/* By string, for the caller to free. NULL if the profile has none of the names. */
static uint8_t *find_clues(const struct profile *profile)
{
    uint8_t *found = NULL;
    for (size_t i = 0; i < COUNT_OF(clues); i++) {
        for (struct slice names = slice_of(clues[i].names), name; slice_take_word(&names, &name);) {
            string_id id = interner_find(&profile->strings, name);
            if (id == NO_INDEX)
                continue;
            found = found ? found : allocate(profile->strings.keys.count, 1);
            found[id] = (uint8_t)clues[i].clue;
        }
    }
    return found;
}

static enum clue clue_of(const struct profile *profile, const uint8_t *found, uint32_t frame)
{
    return found ? found[profile_function(profile, frame)->name] : CLUE_NONE;
}

/* The nearest caller that says what a wait is for overrules its leaf. */
static enum state kind_of_wait(const struct profile *profile, const uint8_t *found,
                               struct stack stack, enum state otherwise)
{
    for (size_t i = 0; i < MIN(stack.depth, TELLING_CALLERS); i++) {
        const struct location *location = &profile->locations.items[stack.items[i]];
        for (uint32_t at = 0; at < location->frame_count; at++) {
            enum clue clue = clue_of(profile, found, location->first_frame + at);
            if (clue == CLUE_BLOCKS_BELOW || clue == CLUE_IDLES_BELOW)
                return clue == CLUE_BLOCKS_BELOW ? STATE_BLOCKED : STATE_IDLE;
        }
    }
    return otherwise;
}

/* STATE_UNSETTLED if the leaf has no name to go by. */
static enum state state_of(const struct profile *profile, const uint8_t *found, struct stack stack,
                           struct slice said)
{
    const struct location *leaf = &profile->locations.items[stack.items[0]];
    enum clue clue = clue_of(profile, found, leaf->first_frame);
    if (clue == CLUE_HALTS)
        return STATE_IDLE;
    if (slice_is(said, "running") || slice_is(said, "runnable"))
        return STATE_RUNNING;
    if (clue == CLUE_IDLES)
        return kind_of_wait(profile, found, stack, STATE_IDLE);
    if (clue == CLUE_BLOCKS || slice_is(said, "waiting"))
        return kind_of_wait(profile, found, stack, STATE_BLOCKED);
    if (stack.items[0] == NO_STACK)
        return STATE_UNKNOWN;
    return leaf->unsymbolized ? STATE_UNSETTLED : STATE_RUNNING;
}

/* Memory is allocated by a thread that runs, whatever its function is called. */
static bool all_run(const struct profile *profile, bool has_clues)
{
    for (size_t i = 0; i < profile->metrics.count; i++) {
        const struct metric *metric = &profile->metrics.items[i];
        bool of_memory = metric->subject == SUBJECT_MEMORY || metric->subject == SUBJECT_ALLOCATION;
        if (metric_counts_waiting(metric) || (has_clues && !of_memory))
            return false;
    }
    return true;
}

/* If some samples wait by name, the system's functions have symbols, and a leaf without one is none
 * of them. Otherwise it could be any. */
void settle_states(struct profile *profile)
{
    struct sample_table *table = &profile->samples;
    uint8_t *found = find_clues(profile);
    string_id key = profile_find_key(profile, SLICE(LABEL_STATE));
    bool running = all_run(profile, found || key), some_wait = false;
    uint32_t *buffer = reallocate(NULL, stacks_deepest(table->stacks) + 1, sizeof *buffer);
    for (size_t i = 0; i < table->list.count && !running; i++) {
        struct sample *sample = &table->list.items[i];
        if (sample->state != STATE_UNSETTLED)
            continue;
        uint32_t label = key ? profile_find_label(profile, sample->label_set, key) : NO_INDEX;
        string_id said = label == NO_INDEX ? 0 : profile->labels.items[label].text;
        sample->state = state_of(profile, found, stacks_read(table->stacks, sample->stack, buffer),
                                 profile_string(profile, said));
        some_wait |= state_waits(sample->state);
    }
    for (size_t i = 0; i < table->list.count; i++)
        if (table->list.items[i].state == STATE_UNSETTLED)
            table->list.items[i].state = running || some_wait ? STATE_RUNNING : STATE_UNKNOWN;
    free(buffer);
    free(found);
}
