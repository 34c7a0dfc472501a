"""Reports of macOS's `sample`, intact and as people paste them."""
import html
import random
import re
import textwrap

from sample_states import modules, states
from support import FIXTURES, Case

REPORT = (FIXTURES / "apple" / "render.sample.txt").read_text()
TRACE = "scene::trace(scene::Ray const&, unsigned int)"
STACKS = {
    f"main;{TRACE};{TRACE};sqrt": 40,
    f"main;{TRACE};+[Palette(Mixing) mix:with:]": 30,
    f"main;{TRACE}": 20,
    "main;libpng.dylib+0x1e27;0x344e2239cf47": 10,
    "thread_start;Queue.wait(in:);__psynch_cvwait": 60,
    "thread_start;sqrt": 40,
}


def each_line(change, text=REPORT):
    return "".join(change(line) + "\n" for line in text.splitlines())


def cut_at(width):
    return lambda line: "\n".join(line[at:at + width] for at in range(0, len(line), width))


def random_tree(rng, count, margin, path, stacks):
    """Yields the rows of a tree as `sample` draws it, and fills in its stacks."""
    cuts = sorted(rng.sample(range(1, count), min(rng.randrange(3), count - 1)))
    counts = sorted((b - a for a, b in zip([0] + cuts, cuts + [count])), reverse=True)
    for index, part in enumerate(counts):
        name = f"f{len(path)}_{index}"
        yield f"{margin}{part} {name}  (in app) + 4  [0x1004]"
        rule = "+!:|"[len(margin.replace(" ", "")) % 4] if index + 1 < len(counts) else " "
        if len(path) < 6 and rng.random() < 0.7:
            yield from random_tree(rng, part, margin + rule + " ", path + [name], stacks)
        else:
            stacks[";".join(path + [name])] = part


def thread(*frames, heading="Thread_1"):
    """One stack of 5 samples."""
    return f"    5 {heading}\n" + "".join(f"      {'  ' * depth}5 {frame}\n" for depth, frame in enumerate(frames))


class SampleCase(Case):
    def save(self, text):
        return self.write("report.txt", text)

    def notes(self, text):
        return " | ".join(self.info(self.save(text))["note"])


class Intact(SampleCase):
    def test_stacks(self):
        self.assertEqual(self.stacks(self.save(REPORT)), STACKS)

    def test_header(self):
        info = self.info(self.save(REPORT))
        self.assertEqual([info[key] for key in ("format", "metric", "total", "interval", "process")],
                         ["sample", "samples", "200", "1 ms", "render [412]"])
        self.assertIn("2025-03-01 12:00:00", info["time"])
        self.assertNotIn("version", info)
        self.assertNotIn("top of stack", self.notes(REPORT))

    def test_namesakes_in_two_modules_stay_apart(self):
        rows = self.table("--top", self.save(REPORT))
        self.assertEqual({row["module"] for row in rows if row["function"] == "sqrt"},
                         {"render", "libsystem_m.dylib"})
        self.assertIn("Paint Kit (GPU)", {row["module"] for row in rows})

    def test_lines(self):
        rows = self.output("--top", "--by=lines", self.save(REPORT))
        self.assertIn("scene.cpp:44", rows)

    def test_a_thread_on_two_queues_is_one_thread(self):
        rows = self.table("--traces", self.save(
            "    3 Thread_7: Main Thread   DispatchQueue_<multiple>\n      3 a\n"
            "    2 Thread_7   DispatchQueue_9: io: disk  (concurrent)\n      2 b\n"
            "    1 Thread_8\n      1 c\n"))
        self.assertEqual({row["stack"]: set(row["labels"].split(", ")) for row in rows}, {
            "a": {"thread=Main Thread (Thread_7)", "queue=<multiple>"},
            "b": {"thread=Main Thread (Thread_7)", "queue=io: disk"},
            "c": {"thread=Thread_8"}})

    def test_leaves_are_doubled_only_before_10_6(self):
        tree = "Call graph:\n    9 Thread_0f1f\n      9 main\n        9 f\n          9 f\n"
        old = "Analysis of sampling pid 5 every 10.000000 milliseconds\n"
        self.assertEqual(self.stacks(self.save(old + tree)), {"main;f": 9})
        self.assertEqual(self.info(self.save(old + tree))["interval"], "10 ms")
        self.assertEqual(self.stacks(self.save(tree)), {"main;f;f": 9})
        title = "Analysis of sampling app (pid 5) every 1 millisecond\n"
        self.assertEqual(self.stacks(self.save(title + tree)), {"main;f": 9})
        self.assertEqual(self.stacks(self.save(title + "Process: app [5]\n" + tree)), {"main;f;f": 9})

    def test_a_doubled_leaf_beside_a_callee(self):
        text = ("Analysis of sampling pid 5 every 10.000000 milliseconds\n"
                "    9 Thread_0f1f\n      9 f\n        6 g\n          6 g\n        3 f\n")
        self.assertEqual(self.stacks(self.save(text)), {"f;g": 6, "f": 3})

    def test_a_tree_without_its_thread_line(self):
        rows = ["+ 9 start", "+   6 f", "+   ! 6 g", "+   3 h"]
        text = each_line(lambda row: f"    {row}  (in app) + 4  [0x1004]", "\n".join(rows))
        for pasted in (text, text.lstrip(), re.sub(" +", " ", text)):
            self.assertEqual(self.stacks(self.save(pasted)), {"start;f;g": 6, "start;h": 3})
        self.assertEqual(self.stacks(self.save(text + "\nThe whole report:\n" + REPORT)), STACKS)

    def test_symbolicated_frames(self):
        name = self.save("2 Thread_1\n  2 -[A b] (in App) (main.m:39) [0x102270e30]\n")
        self.assertEqual(self.stacks(name), {"-[A b]": 2})
        self.assertIn("main.m:39", self.output("--top", "--by=lines", name))

    def test_a_stripped_module_is_named_by_address(self):
        text = thread("Main + 134  [0x110004086]", "Main + 9000  [0x110006328]", "Main + 9445676  [0x11090612c]",
                      "Main + 24114620  [0x1117035bc]").replace(" + ", "  (in Engine) + ")
        images = "Binary Images:\n 0x110000000 - 0x117ffffff +Engine (0) <6828FA3C-67A0-3828-FA3C-67A036828FA3> /Engine\n"
        self.assertEqual(self.stacks(self.save(text + images)),
                         {"Main;Engine+0x6328;Engine+0x90612c;Engine+0x17035bc": 5})
        self.assertEqual(self.stacks(self.save(text)), {"Main;0x110006328;0x11090612c;0x1117035bc": 5})

    def test_a_long_function_keeps_its_name(self):
        self.assertEqual(self.stacks(self.save(REPORT.replace("+ 8  [0x180002008]", "+ 77152  [0x180002008]"))), STACKS)

    def test_modules_have_their_load_address_and_uuid(self):
        self.assertLessEqual({("/usr/local/bin/render", 0x100000000, "0" * 31 + "1"), ("libpng.dylib", 0x101000000, "")},
                             modules(self, self.save(REPORT)))

    def test_duration_is_ticks_times_interval(self):
        self.assertEqual(self.info(self.save(REPORT))["duration"], "100000000")

    def test_several_reports_add_up(self):
        second = REPORT.replace("0x10000", "0x20000").replace("13:00:00", "12:30:00")
        name = self.save(REPORT + "And again:\n" + second)
        self.assertEqual(self.stacks(name), {stack: 2 * count for stack, count in STACKS.items()})
        info = self.info(name)
        self.assertEqual(info["duration"], "200000000")
        self.assertIn("11:30:00", info["time"])
        self.assertEqual([note for note in info["note"] if "reports" in note or "top of stack" in note],
                         ["the file holds 2 reports, which are added up"])
        self.assertEqual(self.stacks(self.save("3 Thread_1\n  3 a\n4 Thread_1\n  4 a\n")), {"a": 7})

    def test_empty_call_graph(self):
        empty = re.sub(r"(?s)((?:Call graph|>= 5\)):\n).*?\n\n", r"\1\n", REPORT)
        self.assertEqual(self.info(self.save(empty))["total"], "0")

    def test_leaks_report_is_not_taken(self):
        leaks = "Process:  render [412]\nReport Version:  7\n----\n\nleaks Report Version: 4.0\n"
        self.assertNotIn("`sample` report", self.refusal(self.save(leaks)))


class Pasted(SampleCase):
    def test_the_same_stacks_come_back(self):
        tree = REPORT[REPORT.index("100 Thread_901"):REPORT.index("\n\nTotal")]
        pastes = {
            "prose": f"It hangs: 2 times a day.\n```\n{REPORT}```\n3 things I tried\n",
            "tree alone": tree,
            "tree, then prose": f"{tree}\n\n      3 things I tried\n",
            "quoted again": f"{tree}\nWhat is this?\n    100 main  (in render) + 40  [0x100003f28]\n",
            "thread quoted first": f"100 Thread_902{tree.split('worker: 1')[1]}\nAll of it:\n{REPORT}",
            "thread quoted last": f"{REPORT}\nNote this:\n{tree}\n",
            "tree twice": f"{tree}\nAgain:\n{tree}\n",
            "html": f"<p>Look:</p><pre><code>{html.escape(REPORT)}</code></pre>",
            "no-break spaces": REPORT.replace("  ", "\xa0\xa0"),
            "indented": each_line(lambda line: "    " + line),
            "mail quotation": each_line(lambda line: "> " + line),
            "trailing blanks": each_line(lambda line: line + "  "),
            "double spacing": each_line(lambda line: line + "\n"),
            "dedented": each_line(str.lstrip),
            "collapsed": each_line(lambda line: " ".join(line.split())),
            "word wrap": each_line(lambda line: textwrap.fill(line, 72, break_on_hyphens=False)),
        }
        for kind, text in pastes.items():
            with self.subTest(kind):
                self.assertEqual(self.stacks(self.save(text)), STACKS)

    def test_hard_wrap(self):
        for width in range(48, 120, 3):
            for trim in (str, str.rstrip):
                with self.subTest(width=width, trim=trim):
                    name = self.save(each_line(trim, each_line(cut_at(width))))
                    self.assertEqual(self.stacks(name), STACKS)

    def test_hard_wrap_of_a_report_longer_than_the_reader_holds(self):
        names = [f"function_with_a_long_name_{i}" for i in range(12_000)]
        text = f"    {len(names)} Thread_1\n" + "".join(
            f"      1 {name}  (in libsomething.dylib) + 4  [0x100001004]\n" for name in names)
        for saved in (text, each_line(cut_at(50), text)):
            self.assertTrue(self.stacks(self.save(saved)) == dict.fromkeys(names, 1))

    def test_random_trees_survive_lost_indentation(self):
        for seed in range(20):
            stacks = {}
            rows = random_tree(random.Random(seed), 12, "      ", [], stacks)
            text = "\n".join(["    12 Thread_1", *rows])
            for change in (str, str.lstrip, lambda line: " ".join(line.split())):
                with self.subTest(seed=seed, change=change):
                    self.assertEqual(self.stacks(self.save(each_line(change, text))), stacks)

    def test_lost_indentation_without_rules(self):
        self.assertEqual(self.stacks(self.save("3 Thread_1\n3 a\n3 b\n")), {"a;b": 3})
        self.assertIn("indentation", self.refusal(self.save("3 Thread_1\n2 a\n1 b\n1 c\n1 d\n")))

    def test_cut_short(self):
        cut = REPORT[:REPORT.index("dylib) + 4,8")]
        self.assertEqual(self.stacks(self.save(cut)), {f"main;{TRACE};{TRACE}": 40, f"main;{TRACE}": 30, "main": 30})
        self.assertEqual(states(self, self.save(cut)), {"unknown": 100})

    def test_a_cut_anywhere_is_noticed_and_invents_nothing(self):
        names = {name for stack in STACKS for name in stack.split(";")} | {"[no stack]"}
        for end in range(REPORT.index("    +   70"), REPORT.index("Total number"), 11):
            with self.subTest(end):
                self.assertIn("cut short", self.notes(REPORT[:end]))
                self.assertLessEqual(set(self.top("report.txt")), names)
        self.assertNotIn("cut short", self.notes(REPORT.rstrip()))

    def test_rows_left_out(self):
        notes = self.notes(re.sub(r".*! : 40 sqrt.*", "[snip]", REPORT))
        self.assertIn("skipped 1 line", notes)
        self.assertIn("sqrt has 40 there and 0 here", notes)

    def test_callers_left_out(self):
        for dots in ("...", "…", "[...]", "... 12 frames ..."):
            text = (f"9 Thread_3\n+ 9 start (in dyld)\n+   {dots}\n+       6 save (in app) + 120\n"
                    "+         6 read (in libsystem_kernel.dylib)\n+       3 draw (in app)\n")
            self.assertEqual(self.stacks(self.save(text)),
                             {"start;<frames left out>;save;read": 6, "start;<frames left out>;draw": 3})

    def test_thread_ids_that_are_struck_out(self):
        for struck in ("...", "XXXX", "<redacted>", "12**", "…"):
            text = thread("a", heading=f"Thread_{struck}") + thread("b", heading=f"Thread_{struck}")
            self.assertEqual(self.stacks(self.save(text)), {"a": 5, "b": 5})

    def test_the_table_of_leaves_alone(self):
        rows = self.table("--top", self.save(REPORT[REPORT.index("Sort by"):REPORT.index("Binary")]))
        self.assertEqual([(row["function"], row["self"]) for row in rows if row["self"] in ("60", "10")],
                         [("__psynch_cvwait", "60"), ("0x344e2239cf47", "10")])
        self.assertEqual(self.info("report.txt")["waiting"], "60")

    def test_refusals(self):
        causes = {
            "line breaks": " ".join(REPORT.split()),
            "truncated": REPORT[:REPORT.index("Call graph")],
            "no thread": "  + 3 main  (in app) + 4  [0x1004]\n",
            "line 21: a frame has 35 samples": REPORT.replace("20 scene", "35 scene"),
            "wrapped": each_line(cut_at(40), "    2 Thread_1\n" + f"      1 {TRACE}\n" * 2),
            "interrupts": REPORT.replace("    +   20 scene", "Odd:\n    +   35 scene"),
            "overflow": "".join(f"{2**63 - 1} Thread_{n}\n" for n in (1, 2)),
        }
        for cause, text in causes.items():
            with self.subTest(cause):
                self.assertIn(cause, self.refusal(self.save(text)))


class States(SampleCase):
    def state(self, stack, main=True):
        heading = "Thread_1   DispatchQueue_1: com.apple.main-thread  (serial)" if main else "Thread_2"
        (state,) = states(self, self.save(thread(*stack.split(";"), heading=heading)))
        return state

    def test_the_main_thread(self):
        loop, wait = "main;__CFRunLoopRun;", "__CFRunLoopServiceMachPort;mach_msg;mach_msg2_trap"
        handler = loop + "__CFRUNLOOP_IS_CALLING_OUT_TO_A_TIMER_CALLBACK_FUNCTION__;" + "f;" * 20
        expected = {
            loop + wait: "idle",
            handler + "nanosleep;__semwait_signal": "blocked",
            handler + "CGSGetWindowBounds;mach_msg2_trap": "blocked",
            handler + "-[NSAlert runModal];__CFRunLoopRun;" + wait: "idle",
            handler + "draw": "running",
            "main;-[NSApplication(NSEventRouting) sendEvent:];save;poll": "blocked",
            "main;finish;_pthread_cond_wait;__psynch_cvwait": "blocked",
            "main;nsThread::ProcessNextEvent(bool, bool*);_pthread_cond_wait;__psynch_cvwait": "idle",
            "main;std::process::Child::wait_with_output::h0123456789abcdef;poll": "blocked",
            "main;uv_run;kevent": "idle",
            "main;poll(Sensor&)": "running",
        }
        self.assertEqual({stack: self.state(stack) for stack in expected}, expected)

    def test_other_threads(self):
        expected = {"work;_pthread_cond_wait;__psynch_cvwait": "idle", "start_wqthread": "idle", "thread_start": "idle",
                    "_dispatch_worker_thread;semaphore_timedwait_trap": "idle", "work;__psynch_mutexwait": "blocked"}
        self.assertEqual({stack: self.state(stack, main=False) for stack in expected}, expected)

    def test_leaves_with_no_name(self):
        def unnamed(module):
            return f"???  (in {module})  load address 0x1000 + 0x10  [0x1010]"

        start = "start  (in dyld) + 4  [0x9004]"
        self.assertEqual(self.state(f"{unnamed('dyld')};{unnamed('app')}"), "unknown")
        self.assertEqual(self.state(f"{start};{unnamed('libsystem_kernel.dylib')}"), "unknown")
        self.assertEqual(self.state(f"{start};{unnamed('app')}"), "running")
