"""Reports of spindump: hangs, and excessive use of a resource."""
from sample_states import modules, states
from support import FIXTURES, Case

HANG = (FIXTURES / "apple" / "hang.spindump.txt").read_text()
STACKS = {"main;trace(int)": 6, "main;read;kernel+0x1000": 4, "<truncated backtrace>;flush": 3}

RESOURCE = """\
{"app_name":"render","bug_type":"202"}
Steps:           8

Heaviest stack for the target process:
  8  ??? (render + 256) [0x100000100]

Powerstats for:  render [412]
Num samples:     8 (100%)
Primary state:   6 samples Non-Frontmost App
  6  ??? (render + 256) [0x100000100]
    4  write + 8 (libsystem_kernel.dylib + 8) [0x180000008]
      3  <Kernel mode>
  2  ??? [0x4800047383]
"""


def thread(*frames, heading="Thread 0x1"):
    """One stack of 5 samples."""
    return f"  {heading}    5 samples (1-5)    priority 31 (base 31)\n" + "".join(
        f"  {'  ' * depth}5  {frame}\n" for depth, frame in enumerate(frames))


def user(name):
    return f"{name} + 8 (app + 16) [0x1010]"


def kernel(name="???"):
    return f"{name} (kernel + 16) [0xffffff8000200010]"


class Spindump(Case):
    def test_the_heaviest_stack_is_not_counted_again(self):
        self.assertEqual(self.stacks(self.write("a", HANG)), STACKS)

    def test_header(self):
        info = self.info(self.write("a", HANG))
        self.assertEqual([info[key] for key in ("format", "total", "interval", "event")],
                         ["spindump", "13", "100 ms", "hang"])
        self.assertFalse([note for note in info["note"] if "skipped" in note])

    def test_labels(self):
        rows = self.table("--labels", self.write("a", HANG))
        self.assertEqual({(row["key"], row["value"]): int(row["weight"]) for row in rows}, {
            ("process", "render [412]"): 10, ("process", "store [77]"): 3,
            ("thread", "com.apple.main-thread (Thread 0x385)"): 10,
            ("thread", "store: 2 samples (Thread 0x99)"): 3,
            ("queue", "com.apple.main-thread"): 10,
            ("state", "running"): 5, ("state", "runnable"): 4, ("state", "waiting"): 4})

    def test_an_unnamed_kernel_frame_can_be_waiting(self):
        self.assertEqual(self.stacks("--no-waiting", self.write("a", HANG)),
                         {"main;trace(int)": 6, "<truncated backtrace>;flush": 3})

    def test_modules_and_lines(self):
        name = self.write("a", HANG)
        modules = {row["function"]: row["module"] for row in self.table("--top", name)}
        self.assertEqual((modules["main"], modules["flush"]), ("render", "Store Helper (GPU)"))
        self.assertIn("main.cpp:12", self.output("--top", "--by=lines", name))

    def test_one_thread_pasted_in_prose(self):
        thread = HANG[HANG.index("Thread 0x99"):]
        self.assertEqual(self.stacks(self.write("a", f"Thread 1 has 5 samples:\n```\n{thread}```\n2 days ago\n")),
                         {"<truncated backtrace>;flush": 3})

    def test_old_threads_with_nothing_after_their_id(self):
        text = "Steps: 8 (100ms sampling interval)\n\nProcess: app [5]\n" + "".join(
            f"\n  Thread {fields}\n  User stack:\n    8 {name} + 4 (in app) [0x1004]\n"
            for fields, name in [("2a01   DispatchQueue 1", "f"), ("2a02   ", "g")])
        self.assertEqual(self.stacks(self.write("a", text)), {"f": 8, "g": 8})

    def test_resource_report(self):
        self.assertEqual(self.stacks(self.write("a", RESOURCE)),
                         {"render+0x100;write": 4, "render+0x100": 2, "0x4800047383": 2})

    def test_a_list_of_thread_ids(self):
        self.assertEqual(self.stacks(self.write("a", thread(user("f"), heading="Thread 0xa,0xb"))), {"f": 5})

    def test_a_frame_at_address_zero(self):
        name = self.write("a", thread(user("f"), "??? [0]", user("g")))
        self.assertEqual(self.stacks(name), {"f;[unknown];g": 5})
        self.assertFalse([note for note in self.info(name)["note"] if "short" in note])

    def test_a_swift_task_is_not_counted_again(self):
        heading = "Thread 0x1    Swift Task 7"
        text = thread(user("main"), user("f"), heading=heading) + thread(
            user("task"), f"<callstack in another call tree for Thread 0x1: {user('f')}>", heading=heading)
        self.assertEqual(self.stacks(self.write("a", text)), {"main;f": 5})

    def test_states(self):
        in_kernel = "Process: kernel_task [0]\n"
        expected = [
            ("idle", in_kernel + thread(kernel() + " (running)", heading='Thread 0x1  Thread name "idle #3"')),
            ("idle", in_kernel + thread(kernel("idle_thread + 4"), kernel() + " (running)")),
            ("running", in_kernel + thread(kernel() + " (running)", heading='Thread 0x1  Thread name "pager"')),
            ("running", thread(user("f") + " (suspended, running)")),
            ("running", thread(user("f") + " (suspended, runnable)")),
            ("idle", thread(user("kevent") + " (suspended)")),
            ("idle", thread(user("kevent"), kernel())),
            ("idle", thread(user("poll"), *[kernel()] * 9, kernel("machine_switch_context + 4"))),
            ("idle", thread("??? (libsystem_kernel.dylib + 8) [0x2008]", kernel())),
            ("blocked", thread(user("fsync"), kernel())),
            ("blocked", thread(user("mach_msg_trap"), kernel() + " (blocked by turnstile waiting for store [77])")),
        ]
        for state, text in expected:
            with self.subTest(text):
                self.assertEqual(states(self, self.write("a", text)), {state: 5})

    def test_each_process_has_its_own_images(self):
        self.assertLessEqual({("/usr/local/bin/render", 0x100000000, "0" * 31 + "1"),
                              ("/Applications/Store Helper (GPU)", 0x104000000, "0" * 31 + "2")},
                             modules(self, self.write("a", HANG)))

    def test_several_reports_add_up(self):
        name = self.write("a", HANG + HANG)
        self.assertEqual(self.stacks(name), {stack: 2 * count for stack, count in STACKS.items()})
        self.assertEqual(self.info(name)["duration"], "2000000000")

    def test_a_cut_is_noticed_and_invents_nothing(self):
        names = {name for stack in STACKS for name in stack.split(";")}
        for end in range(HANG.index("    2   trace"), HANG.index("  Binary Images"), 7):
            with self.subTest(end):
                name = self.write("a", HANG[:end])
                self.assertIn("cut short", self.info(name))
                self.assertLessEqual(set(self.top(name)), names)
        self.assertNotIn("cut short", self.info(self.write("a", HANG.rstrip())))

    def test_refusals(self):
        causes = {
            "Heaviest stack": HANG[:HANG.index("Process:")],
            "indentation": "\n".join(line.strip() for line in HANG.replace(
                "10  main", "6  main").splitlines()),
        }
        for cause, text in causes.items():
            with self.subTest(cause):
                self.assertIn(cause, self.refusal(self.write("a", text)))
