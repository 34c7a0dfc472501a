"""Writes `sample` reports and goroutine dumps whose threads do what a test says."""

KERNEL, PTHREAD, DISPATCH = "libsystem_kernel.dylib", "libsystem_pthread.dylib", "libdispatch.dylib"
MUTEX = [("_pthread_mutex_firstfit_lock_slow", PTHREAD), ("__psynch_mutexwait", KERNEL)]
CONDITION = [("_pthread_cond_wait", PTHREAD), ("__psynch_cvwait", KERNEL)]
QUEUE = [("_dispatch_sync_f_slow", DISPATCH), ("__DISPATCH_WAIT_FOR_QUEUE__", DISPATCH), ("kevent_id", KERNEL)]
MAIN = "DispatchQueue_1: com.apple.main-thread  (serial)"


def sample_report(threads):
    """Each thread is (what follows its id, {(frame, ...): count}), root first. A plain name is the program's."""
    lines = ["Analysis of sampling Editor (pid 7) every 1 millisecond", "Process:         Editor [7]",
             "Path:            /Applications/Editor.app/Contents/MacOS/Editor", "", "Call graph:"]
    for number, (name, stacks) in enumerate(threads, 1):
        lines.append(f"    {sum(stacks.values())} Thread_{number}" + (f"   {name}" if name == MAIN else name and f": {name}"))
        for stack, count in stacks.items():
            for depth, frame in enumerate(stack):
                function, module = (frame, "Editor") if isinstance(frame, str) else frame
                lines.append(f"{'  ' * (depth + 3)}{count} {function}  (in {module}) + 8  [0x1000]")
    return "\n".join(lines) + "\n\nTotal number in stack (recursive counted multiple, when >=5):\n"


def goroutine_dump(goroutines):
    """Each goroutine is (state, [function, ...]), leaf first."""
    return "".join(
        f"goroutine {number} [{state}]:\n" + "".join(f"{name}()\n\t/src/a.go:3 +0x1\n" for name in stack) + "\n"
        for number, (state, stack) in enumerate(goroutines, 1))


HANG = sample_report([
    *[(f"worker-{i}", {("work", "base::ConditionVariable::Wait()", *CONDITION): 200}) for i in range(5)],
    ("sync", {("-[Sync flush]", *QUEUE): 200}),
    ("indexer", {("index", "hash"): 90, ("scan", "compare"): 110}),
    (MAIN, {("main", "-[Doc save:]", *MUTEX): 200})])

LOCK = ["internal/sync.(*Mutex).Lock", "sync.(*Mutex).Lock"]
# The holders and their victims all started in one function, and many others outnumber the holders.
DEADLOCK = goroutine_dump([
    *[("sync.Mutex.Lock", [*LOCK, "main.lookup", "net/http.(*conn).serve"])] * 300,
    *[("chan receive", [f"main.loop{i % 20}"]) for i in range(200)],
    *[("select", ["main.worker"])] * 100,
    ("sync.Mutex.Lock", [*LOCK, "main.charge", "main.reserve", "net/http.(*conn).serve"]),
    ("sync.Mutex.Lock", [*LOCK, "main.restock", "main.refund", "net/http.(*conn).serve"])])

LEAK = goroutine_dump([
    ("sync.Mutex.Lock", ["sync.(*Mutex).Lock", "main.credit", "main.main"]),
    *[(f"chan send, {1 + i % 12} minutes", ["main.deliver", "main.leak"]) for i in range(1899)],
    ("IO wait", ["internal/poll.runtime_pollWait", "internal/poll.(*FD).Accept", "main.serve"]),
    ("syscall", ["syscall.Syscall", "main.copy"])])
