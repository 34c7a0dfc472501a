#include "ncprof/model/states.h"

#include "ncprof/model/labels.h"

/* How far from the leaf a caller can say what a wait is for. */
#define CALLERS_SEARCHED 8

/* A function may be several of these. */
enum clue {
    CLUE_BLOCKS = 1 << 0, /* as the leaf */
    CLUE_IDLES = 1 << 1,
    CLUE_HALTS = 1 << 2,        /* a processor's idle loop, which a file may call running */
    CLUE_BLOCKS_BELOW = 1 << 3, /* as a caller of a leaf that waits */
    CLUE_IDLES_BELOW = 1 << 4,
    CLUE_BLOCKS_MAIN = 1 << 5, /* on the main thread, unless an event loop is the caller */
    CLUE_EVENT_LOOP = 1 << 6,  /* its callers say nothing more */
    CLUE_HANDLER = 1 << 7,     /* any wait below it holds up an event loop */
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
     "__semwait_signal __semwait_signal_nocancel __workq_kernreturn start_wqthread thread_start "
     "kevent kevent64 "
     "kevent_id kevent_qos __select __select_nocancel __pselect __pselect_nocancel "
     "select$DARWIN_EXTSN select$DARWIN_EXTSN$NOCANCEL __poll_nocancel __accept __accept_nocancel "
     "accept$UNIX2003 __sigwait __sigsuspend __sigsuspend_nocancel"},
    {CLUE_BLOCKS_BELOW,
     "__DISPATCH_WAIT_FOR_QUEUE__ _dispatch_sync_f_slow _dispatch_sync_wait "
     "_dispatch_group_wait_slow xpc_connection_send_message_with_reply_sync _pthread_join "
     "pthread_join dispatch_mach_send_with_result_and_wait_for_reply pthread_mutex_lock "
     "-[NSOperation waitUntilFinished] -[NSOperationQueue waitUntilAllOperationsAreFinished] "
     "std::__1::__assoc_sub_state::wait std::process::Child::wait_with_output take_gil"},
    {CLUE_IDLES_BELOW, "_dispatch_worker_thread caulk::concurrent::details::worker_thread::run"},
    /* macOS: event loops */
    {CLUE_BLOCKS_MAIN, "__psynch_cvwait _pthread_cond_wait"},
    {CLUE_EVENT_LOOP,
     "__CFRunLoopRun nsThread::ProcessNextEvent base::MessagePumpDefault::Run "
     "runtime.asmcgocall runtime.asmcgocall.abi0 tokio::runtime::park::Inner::park"},
    {CLUE_HANDLER,
     "-[NSApplication sendEvent:] -[NSApplication(NSEvent) sendEvent:] "
     "-[NSApplication(NSEventRouting) sendEvent:] -[UIApplication sendEvent:] "
     "__CFRUNLOOP_IS_SERVICING_THE_MAIN_DISPATCH_QUEUE__ __CFRUNLOOP_IS_CALLING_OUT_TO_A_BLOCK__ "
     "__CFRUNLOOP_IS_CALLING_OUT_TO_A_SOURCE0_PERFORM_FUNCTION__ "
     "__CFRUNLOOP_IS_CALLING_OUT_TO_A_SOURCE1_PERFORM_FUNCTION__ "
     "__CFRUNLOOP_IS_CALLING_OUT_TO_A_TIMER_CALLBACK_FUNCTION__ "
     "__CFRUNLOOP_IS_CALLING_OUT_TO_AN_OBSERVER_CALLBACK_FUNCTION__"},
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

/* By string, and what else bears on every sample of a profile. */
struct state_rules {
    const struct profile *profile;
    uint8_t *clues; /* NULL if the profile has none of the names */
    bool has_handlers;
    string_id queue_key;
};

/* An Objective-C method has a blank in its name. */
static bool take_name(struct slice *names, struct slice *name)
{
    struct slice selector;
    if (!slice_take_word(names, name))
        return false;
    if (slice_starts(*name, "-[") && slice_take_word(names, &selector))
        name->length += 1 + selector.length;
    return true;
}

struct slice name_without_signature(struct slice name)
{
    const size_t hash_length = strlen("::h0123456789abcdef");
    struct slice plain = slice_head(name, slice_find(name, "("));
    if (name.length > hash_length &&
        slice_starts(slice_from(name, name.length - hash_length), "::h"))
        return slice_head(name, name.length - hash_length);
    return slice_contains(plain, ".") || slice_contains(plain, "::") ? plain : name;
}

bool is_known_wait(struct slice name)
{
    name = name_without_signature(name);
    for (size_t i = 0; i < COUNT_OF(clues); i++)
        for (struct slice names = slice_of(clues[i].names), listed;
             clues[i].clue <= CLUE_HALTS && take_name(&names, &listed);)
            if (slice_equal(name, listed))
                return true;
    return false;
}

static void add_clue(struct state_rules *rules, string_id name, unsigned clue)
{
    if (!rules->clues)
        rules->clues = allocate(rules->profile->strings.keys.count, 1);
    rules->clues[name] |= (uint8_t)clue;
    rules->has_handlers |= (clue & CLUE_HANDLER) != 0;
}

/* Going through every function is worth its cost only where a metric counts waiting. */
static void find_clues(struct state_rules *rules, bool by_plain_name)
{
    const struct profile *profile = rules->profile;
    struct interner listed = {0};
    index_vec listed_clues = {0};
    for (size_t i = 0; i < COUNT_OF(clues); i++) {
        for (struct slice names = slice_of(clues[i].names), name; take_name(&names, &name);) {
            string_id id = interner_find(&profile->strings, name);
            if (id != NO_INDEX)
                add_clue(rules, id, clues[i].clue);
            if (by_plain_name && interner_add(&listed, name) == listed_clues.count)
                VEC_PUSH(&listed_clues, clues[i].clue);
        }
    }
    for (size_t i = 0; by_plain_name && i < profile->functions.count; i++) {
        string_id name = profile->functions.items[i].name;
        uint32_t index =
            interner_find(&listed, name_without_signature(profile_string(profile, name)));
        if (index < listed_clues.count)
            add_clue(rules, name, listed_clues.items[index]);
    }
    interner_free(&listed);
    VEC_FREE(&listed_clues);
}

static unsigned clue_of(const struct state_rules *rules, uint32_t frame)
{
    return rules->clues ? rules->clues[profile_function(rules->profile, frame)->name] : 0;
}

static const struct location *location_at(const struct state_rules *rules, struct stack stack,
                                          size_t index)
{
    return &rules->profile->locations.items[stack.items[index]];
}

/* The nearest caller that says what a wait is for overrules its leaf. */
static enum state kind_of_wait(const struct state_rules *rules, struct stack stack,
                               bool on_main_thread, enum state by_leaf)
{
    bool blocks_main = false, all_named = true;
    size_t reach = rules->has_handlers ? stack.depth : MIN(stack.depth, CALLERS_SEARCHED);
    for (size_t i = 0; i < reach; i++) {
        const struct location *location = location_at(rules, stack, i);
        bool near = i < CALLERS_SEARCHED;
        all_named &= !near || !location->unsymbolized;
        for (uint32_t at = 0; at < location->frame_count; at++) {
            unsigned clue = clue_of(rules, location->first_frame + at);
            if ((clue & CLUE_HANDLER) || (near && (clue & CLUE_BLOCKS_BELOW)))
                return STATE_BLOCKED;
            if (near && (clue & CLUE_IDLES_BELOW))
                return STATE_IDLE;
            if (clue & CLUE_EVENT_LOOP)
                return !near && blocks_main && all_named ? STATE_BLOCKED : by_leaf;
            blocks_main |= near && on_main_thread && (clue & CLUE_BLOCKS_MAIN);
        }
    }
    return blocks_main && all_named ? STATE_BLOCKED : by_leaf;
}

/* The system call says more of a wait than the place where the kernel parks the thread, which
 * often has no name. A thread of the kernel itself keeps all its frames. */
static struct stack without_kernel(const struct state_rules *rules, struct stack stack)
{
    if (!is_kernel_address(location_at(rules, stack, 0)->address))
        return stack;
    for (size_t i = 0; i < stack.depth; i++)
        if (location_at(rules, stack, i)->address &&
            !is_kernel_address(location_at(rules, stack, i)->address))
            return (struct stack){stack.items + i, stack.depth - i};
    return stack;
}

static struct slice module_of(const struct profile *profile, const struct location *location)
{
    return profile_module_name(profile, location->module);
}

/* On macOS every system call is made from here, so a leaf elsewhere is in none. */
static bool makes_system_calls(struct slice module)
{
    return slice_is(module, "libsystem_kernel.dylib") || slice_is(module, "libSystem.B.dylib");
}

/* The recording names one. That of any other process is known by its queue. */
static bool is_main_thread(const struct state_rules *rules, const struct sample *sample)
{
    const struct profile *profile = rules->profile;
    string_id thread =
        profile_label_text(profile, sample->label_set, profile->recording.thread_key);
    string_id queue = profile_label_text(profile, sample->label_set, rules->queue_key);
    return (thread && thread == profile->recording.main_thread) ||
           slice_is(profile_string(profile, queue), "com.apple.main-thread");
}

/* STATE_UNSETTLED if the leaf has no name to go by. */
static enum state state_of(const struct state_rules *rules, const struct sample *sample,
                           struct slice said, uint32_t *buffer)
{
    const struct stacks *stacks = rules->profile->samples.stacks;
    uint32_t innermost = stacks_leaf(stacks, sample->stack);
    const struct location *leaf = &rules->profile->locations.items[innermost];
    unsigned clue = clue_of(rules, leaf->first_frame);
    if (clue & CLUE_HALTS)
        return STATE_IDLE;
    if (slice_is(said, "running") || slice_is(said, "runnable"))
        return STATE_RUNNING;
    if (!(clue & (CLUE_BLOCKS | CLUE_IDLES)) && !slice_is(said, "waiting")) {
        if (innermost == NO_STACK)
            return STATE_UNKNOWN;
        if (!leaf->unsymbolized)
            return STATE_RUNNING;
        return makes_system_calls(module_of(rules->profile, leaf)) ? STATE_UNKNOWN
                                                                   : STATE_UNSETTLED;
    }
    struct stack stack = without_kernel(rules, stacks_read(stacks, sample->stack, buffer));
    const struct location *call = location_at(rules, stack, 0);
    unsigned call_clue = clue_of(rules, call->first_frame);
    if (call_clue & (CLUE_BLOCKS | CLUE_IDLES))
        clue = call_clue;
    /* Most waits are idle, so one that has no name is not called blocked. */
    bool idles = (clue & CLUE_IDLES) ||
                 (!(clue & CLUE_BLOCKS) && (call->unsymbolized || stack.items[0] == NO_STACK));
    return kind_of_wait(rules, stack, is_main_thread(rules, sample),
                        idles ? STATE_IDLE : STATE_BLOCKED);
}

static bool any_counts_waiting(const struct profile *profile)
{
    bool any = false;
    for (size_t i = 0; i < profile->metrics.count; i++)
        any |= metric_counts_waiting(&profile->metrics.items[i]);
    return any;
}

static bool has_macos_symbols(const struct profile *profile)
{
    for (size_t i = 0; i < profile->locations.count; i++) {
        const struct location *location = &profile->locations.items[i];
        struct slice module = module_of(profile, location);
        if (!location->unsymbolized &&
            (slice_starts(module, "libsystem_") || slice_is(module, "dyld") ||
             slice_is(module, "libdyld.dylib")))
            return true;
    }
    return false;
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

/* If some samples wait by name, or the system's libraries have names, a leaf without a symbol is
 * none of their functions. Otherwise it could be any. */
void settle_states(struct profile *profile)
{
    struct sample_table *table = &profile->samples;
    struct state_rules rules = {profile, .queue_key = profile_find_key(profile, SLICE("queue"))};
    bool counts_waiting = any_counts_waiting(profile);
    if (!all_run(profile, true))
        find_clues(&rules, counts_waiting);
    string_id key = profile_find_key(profile, SLICE(LABEL_STATE));
    bool running = all_run(profile, rules.clues || key);
    bool unnamed_run = running || (counts_waiting && has_macos_symbols(profile));
    uint32_t *buffer = reallocate(NULL, stacks_deepest(table->stacks) + 1, sizeof *buffer);
    for (size_t i = 0; i < table->list.count && !running; i++) {
        struct sample *sample = &table->list.items[i];
        if (sample->state != STATE_UNSETTLED)
            continue;
        string_id said = key ? profile_label_text(profile, sample->label_set, key) : 0;
        sample->state = state_of(&rules, sample, profile_string(profile, said), buffer);
        unnamed_run |= state_waits(sample->state);
    }
    for (size_t i = 0; i < table->list.count; i++)
        if (table->list.items[i].state == STATE_UNSETTLED)
            table->list.items[i].state = unnamed_run ? STATE_RUNNING : STATE_UNKNOWN;
    free(buffer);
    free(rules.clues);
}
