"""pprof's older forms, and Go's text."""
import json
import math
import os
import re
import shutil
import struct
import subprocess

from support import FIXTURES, Case

LEGACY = FIXTURES / "legacy"
MAP = "00400000-00500000 r-xp 00000000 08:01 12 /bin/app\n"


def binary_cpu(records, code="<Q", java=0, trailer=MAP):
    words = [0, 3, java, 10000, 0]
    for count, *stack in records:
        words += [count, len(stack), *stack]
    words += [0, 1, 0]
    return struct.pack(f"{code[0]}{len(words)}{code[1]}", *words) + trailer.encode()


def unsampled(value, size, rate):
    return int(value * (1 / (1 - math.exp(-size / rate))))


class BinaryCpu(Case):
    RECORDS = [(3, 0x400010, 0x400101), (2, 0x400020, 0x400020, 0x400201)]

    def test_every_size_and_order_of_word(self):
        for code in ("<Q", ">Q", "<I", ">I"):
            with self.subTest(code):
                self.assertEqual(self.stacks(self.write("in", binary_cpu(self.RECORDS, code))),
                                 {"app+0x100;app+0x10": 30_000_000, "app+0x200;app+0x20": 20_000_000})

    def test_a_shared_caller_is_the_signal_handler(self):
        self.write("in", binary_cpu([(1, 0x400010, 0x400901, 0x400101),
                                     (1, 0x400020, 0x400901, 0x400201)]))
        self.assertEqual(set(self.stacks("in")), {"app+0x100;app+0x10", "app+0x200;app+0x20"})
        self.assertIn("signal handler", "\n".join(self.info("in")["note"]))

    def test_a_shared_caller_stays_if_it_is_known_to_be_no_handler(self):
        records = [(1, 0x400010, 0x400901, 0x400101), (1, 0x400020, 0x400901, 0x400201)]
        self.write("in", binary_cpu(records))
        for name, depth in ("loop", 3), ("CpuProfiler::prof_handler", 2), ("__restore_rt", 2):
            self.write("nm", f"00400000 T leaf\n00400100 T main\n00400900 T {name}\n00400a00 T last\n")
            self.assertEqual({stack.count(";") + 1 for stack in self.stacks("--symbols=nm", "in")}, {depth})
        self.write("in", binary_cpu(records, trailer=MAP + "700000-800000 r-xp 0 08:01 13 /lib/libprofiler.so.0\n"))
        self.assertIn("app+0x100;app+0x900;app+0x10", self.stacks("in"))

    def test_listed_names(self):
        names = b"--- symbol\nbinary=app\n0x400010 leaf\n0x400100 main\n---\n--- profile\n"
        self.write("in", names + binary_cpu(self.RECORDS))
        self.assertEqual(self.stacks("in")["main;leaf"], 30_000_000)
        self.write("in", names + struct.pack("<9Q", 0, 3, 0, 1, 0, 7, 2, 0x400010, 0x400100))
        self.assertEqual(self.stacks("in"), {"main;leaf": 7})
        self.assertNotIn("cut short", self.output("--info", "in"))

    def test_cut_short(self):
        info = self.info(self.write("in", binary_cpu(self.RECORDS)[:90]))
        self.assertEqual(info["total"], "30000000")
        self.assertIn("cut short", "\n".join(info["note"]))

    def test_nonsense(self):
        self.assertIn("byte 40", self.refusal(self.write("in", binary_cpu([(2**63, 1)]))))
        self.assertIn("limit", self.refusal(self.write("in", binary_cpu([])[:48] + b"\xff" * 8)))

    def test_java(self):
        names = "\n 0x3 GC\n 0x4 a.B.run (B.java:7)\n 0x5 a.B.main (B.java:2)\n"
        self.write("in", binary_cpu([(1, 3), (2, 4, 5)], java=1, trailer=names))
        self.assertEqual(self.stacks("in", "--metric=samples"), {"GC": 1, "a.B.main;a.B.run": 2})

    def test_recording(self):
        info = self.info(LEGACY / "work.binary-cpu.bin")
        self.assertEqual((info["format"], info["total"]), ("binary-cpu", "156000000"))
        self.assertNotIn("skipped", "\n".join(info["note"]))


class Heap(Case):
    def test_recording(self):
        path = LEGACY / "work.heap.txt"
        self.assertEqual(self.info(path)["metric"], "inuse_space")
        self.assertNotIn("skipped", self.output("--info", path))
        for metric, total in (("inuse_space", "300072"), ("alloc_objects", "7")):
            self.assertEqual(self.info(path, f"--metric={metric}")["total"], total)

    def test_unsampling(self):
        for kind, total in (("heap_v2/4096", unsampled(2000, 1000, 4096)), ("growthz", 2000),
                            ("heap/4096", unsampled(2000, 1000, 2048)), ("heap/2", 2000),
                            ("heapprofile", 2000)):
            with self.subTest(kind):
                self.write("in", f"heap profile: 2: 2000 [2: 2000] @ {kind}\n"
                                 f"2: 2000 [2: 2000] @ 0x400011\nMAPPED_LIBRARIES:\n{MAP}")
                self.assertEqual(self.stacks("in", "--metric=space", "--tagfocus=bytes=1000b"),
                                 {"app+0x10": total})

    def test_forms_of_memory_map(self):
        for text in ("build=/bin/app\n400000-500000 r-xp 0 08:01 12 $build",
                     "source=/bin\n400000-500000: $source/app",
                     "0x400000-0x500000 /bin/app (@0) abc123def456",
                     "I0101 maps.cc:12] 400000-500000: /bin/app",
                     "400000-480000 r-xp 0 00:00 0 /anon_hugepage (deleted)\n"
                     "480000-500000 r-xp 80000 08:01 12 /bin/app"):
            with self.subTest(text):
                self.write("in", "heap profile: 1: 8 [1: 8] @ heapprofile\n1: 8 [1: 8] @ 0x400011\n"
                                 f"--- Memory map: ---\n{text}\n")
                self.assertEqual(self.stacks("in"), {"app+0x10": 8})

    def test_bad_input_has_its_place(self):
        header = "heap profile: 1: 8 [1: 8] @ heap_v2/4096\n"
        for line in ("0: 8 [0: 8] @ 0x1", "1: 8 [1: 8] @ 0xnope", header,
                     f"{2**62}: {2**62} [0: 0] @ 0x1"):
            with self.subTest(line):
                self.assertIn("line 2", self.refusal(self.write("in", header + line)))

    def test_jemalloc(self):
        path = LEGACY / "small.jemalloc.txt"
        self.assertEqual(self.stacks(path), {
            "my server+0x1230;my server+0x1120;my server+0x1010": unsampled(2**20, 2**20, 2**19),
            "my server+0x1230;my server+0x1020": unsampled(4096, 2048, 2**19)})
        self.assertNotIn("skipped", self.output("--info", path))

    def test_an_allocator_without_symbols_is_dropped(self):
        self.write("in", "heap_v2/1\nt*: 1: 8 [0: 0]\n@ 0x700010 0x700021 0x400011\nt*: 1: 8 [0: 0]\n"
                         f"MAPPED_LIBRARIES:\n{MAP}700000-800000 r-xp 0 08:01 13 /lib/libjemalloc.so.2\n")
        self.assertEqual(self.stacks("in"), {"app+0x10": 8})

    def test_listed_names_and_dropped_allocators(self):
        self.write("in", "--- symbol\nbinary=app\n0x0000000000000010 prof_backtrace\n"
                         "0x0000000000000020 _rjem_malloc\n0x0000000000000030 main<00000000000011f6>--grow\n---\n"
                         "--- heap\nheap_v2/1\nt*: 1: 8 [0: 0]\n@ 0x10 0x21 0x31\nt*: 1: 8 [0: 0]\n")
        self.assertEqual(self.stacks("in"), {"main": 8})

    def test_java(self):
        self.assertEqual(self.stacks(LEGACY / "small.java-heap.txt"), {
            "org.demo.Main.main;org.demo.Cache.grow": unsampled(2**20, 2**20, 2**19),
            "org.demo.Main.main;STUB;inflate": unsampled(64, 32, 2**19)})


class Contention(Case):
    def test_cycles_become_time(self):
        self.write("in", "--- contentionz 1 ---\ncycles/second = 2000000000\nsampling period = 10\n"
                         f"ms since reset = 5\n 600 3 @ 0x400011\n--- Memory map: ---\n{MAP}")
        self.assertEqual(self.stacks("in"), {"app+0x10": 3000})
        self.assertEqual(self.stacks("in", "--metric=contentions"), {"app+0x10": 30})

    def test_java(self):
        self.write("in", "--- contentionz 1 ---\nformat = java\nresolution = microseconds\n"
                         "sampling period = 100\n 7 2 @ 0x3\n\n 0x3 a.B.lock (B.java:7)\n")
        self.assertEqual(self.stacks("in"), {"a.B.lock": 700})
        self.assertEqual(self.info("in")["unit"], "microseconds")

    def test_cycles_of_no_known_length_are_not_time(self):
        info = self.info(self.write("in", "--- contentionz 1 ---\nsampling period = 10\n 600 3 @ 0x400011\n"))
        self.assertEqual((info["total"], info["unit"]), ("6000", "cycles"))

    def test_go_mutex_is_scaled_once(self):
        for count, total in ((3, 15), (10, 10)):
            self.write("in", f"--- mutex:\ncycles/second=1000000000\nsampling period=5\n60 {count} @ 0x11\n"
                             "#\t0x10\tmain.f+0x1\tf.go:3\n")
            self.assertEqual(self.stacks("in", "--metric=contentions"), {"main.f": total})

    def test_go_block(self):
        top = self.top(LEGACY / "waiters.contention.txt")
        self.assertEqual(top["sync.(*Mutex).Lock"][0], int(52359606 / 2.596079235))


class Threads(Case):
    def test_threadz(self):
        path = LEGACY / "small.threadz.txt"
        self.assertEqual(self.stacks(path), {"main;poll(int, int)": 1, "server+0x1230;server+0x1020": 2})
        self.assertEqual(sum(self.stacks(path, "--tagfocus=thread=worker/102").values()), 1)

    def test_go_counts_take_names_from_comments(self):
        top = self.top(LEGACY / "waiters.go-counts.txt")
        self.assertEqual((top["main.(*queue).receive"], top["main.main"]), ((3, 3), (0, 1)))

    def test_go_labels_and_missing_stacks(self):
        self.write("in", 'goroutine profile: total 9\n2 @ 0x11\n# labels: {"a":"x \\"y\\"", "b":"z"}\n'
                         "#\t0x10\tmain.f+0x1\t\t/my src/f.go:3\n")
        self.assertEqual([row["labels"] for row in self.table("--traces", "in")], ['a=x "y", b=z'])
        self.assertIn("/my src/f.go:3", self.output("--top", "--by=lines", "--names=raw", "in"))
        self.assertIn("add up to 2", "\n".join(self.info("in")["note"]))

    def test_goroutine_dump(self):
        path = LEGACY / "waiters.go-traceback.txt"
        self.assertEqual(self.stacks(path, "--tagfocus=state=chan receive"),
                         {"main.(*queue).receive": 3})
        self.assertEqual((self.info(path)["total"], self.info(path)["note"]), ("4", []))

    PANIC = ("panic: boom\n\n"
             "goroutine 1 gp=0xc000002380 m=0 mp=0x5a0 [running, locked to thread]:\n"
             "panic({0x4a, 0x4b})\n\t/go/panic.go:8 +0x1 fp=0xc0 sp=0xc1 pc=0x43\n"
             "main.Map[...](...)\n\tC:/my src/m.go:3\n...12 frames elided...\n"
             "main.main()\n\t/src/m.go:9 +0x1d\n\n"
             "goroutine 5 [chan receive (nil chan), 12 minutes]:\nmain.(*T).wait(0x1)\n\t/src/m.go:20 +0x5\n"
             "created by main.main in goroutine 1\n\t/src/m.go:8 +0x1\n\n"
             "goroutine 6 [running]:\n\tgoroutine running on other thread; stack unavailable\n\n"
             "rax    0xca\nexit status 2\n")

    def test_panic_as_printed_logged_and_pasted(self):
        for margin in ("", "    ", "Mar 01 12:00:00 app[7]: "):
            with self.subTest(margin):
                self.write("in", re.sub(r"(?m)^(?=.)", margin, self.PANIC))
                self.assertEqual(self.stacks("in"), {"main.main;[frames elided];main.Map[...];panic": 1,
                                                     "main.(*T).wait": 1, "[no stack]": 1})

    def test_margins_of_logs(self):
        lines = ("goroutine 7 [running]:", "runtime/debug.Stack()", "\t/s.go:1 +0x1",
                 "example.org/project/server.handle(0x1)", "\t/x.go:3 +0x1")
        for text in ("2026/03/01 12:00:00 goroutine dump: " + "\n".join(lines),
                     "".join(f"2026-03-01T12:00:00.{'5' * (9 - i)}Z {line}\n" for i, line in enumerate(lines)),
                     "".join(f"Mar  1 12:00:00 app[7]: {line}\n" for line in lines).replace("\t", "#011")):
            with self.subTest(text):
                self.assertEqual(self.stacks(self.write("in", text), "--by=lines"),
                                 {"example.org/project/server.handle /x.go:3;runtime/debug.Stack /s.go:1": 1})

    def test_what_a_panic_says(self):
        self.write("in", self.PANIC)
        self.assertEqual(self.info("in")["cause"], "panic: boom")
        self.assertIn("2 lines", "\n".join(self.info("in")["note"]))
        self.assertEqual(self.stacks("in", "--tagfocus=minutes=10:", "--tagfocus=created_by=main"),
                         {"main.(*T).wait": 1})


class Dumps(Case):
    STACK = "main.f(0x1)\n\t/src/m.go:20 +0x5\n"

    def dump(self, *headers):
        return "".join(f"goroutine {header}:\n{self.STACK}\n" for header in headers)

    def test_states(self):
        for state, waiting in (("running", "0"), ("GC assist marking", "0"), ("GC worker (idle)", "1"),
                               ("sync.Mutex.Lock", "1"), ("chan send (leaked)", "1"), ("syscall, 3 minutes", "1")):
            with self.subTest(state):
                info = self.info(self.write("in", self.dump("1 [running]", f"2 [{state}]")))
                self.assertEqual(info.get("waiting", "0"), waiting)

    def test_goroutine_0_is_none(self):
        self.write("in", "SIGQUIT: quit\n\ngoroutine 0 gp=0x5a0 m=0 mp=0x5b0 [idle]:\nruntime.futex(0x1)\n"
                         "\t/go/sys.s:5 +0x21 fp=0x7f sp=0x7e pc=0x47\n\n" + self.dump("1 [select]"))
        self.assertEqual((self.stacks("in"), self.info("in")["note"]), ({"main.f": 1}, []))

    def test_labels(self):
        for header in ('7 [select] {route: /cart, who: "a]b, \\"c\\"}"}',
                       '7 [select labels:{"route": "/cart", "who": "a]b, \\"c\\"}"}]'):
            self.assertEqual([row["labels"] for row in self.table("--traces", self.write("in", self.dump(header)))],
                             ['state=select, route=/cart, who=a]b, "c"}'])

    def test_a_dump_escaped_onto_one_line(self):
        dump = self.dump("1 [running]", '7 [select] {who: "a b"}').replace("/src/m.go", "<autogenerated>", 1)
        expected = self.table("--traces", "--by=lines", self.write("in", dump))
        logfmt = f'level=info msg="goroutine dump" stack={json.dumps(dump.rstrip())} id=3'
        for line in (logfmt, json.dumps({"msg": "stacks\n" + dump}).replace("<", "\\u003c"),
                     json.dumps({"log": logfmt + "\n"}), "app[7]: " + dump.replace("\n", "#012").replace("\t", "#011")):
            with self.subTest(line):
                self.write("in", f"ready\n{line}\ndone\n")
                self.assertEqual(self.table("--traces", "--by=lines", "in"), expected)
                self.assertNotIn("cut short", self.output("--info", "in"))


class CutShort(Case):
    def assert_cuts_are_seen(self, text, start, end, *args, silent=()):
        """No cut leaves a stack that the whole lacks. Only those after a `silent` ending may go unseen."""
        whole = self.stacks(self.write("in", text), *args)
        self.assertEqual(self.stacks(self.write("in", text.rstrip()), *args), whole)
        self.assertNotIn("cut short", self.output("--info", "in"))
        for length in range(text.index(start), text.rindex(end), 3):
            with self.subTest(text[:length][-40:]):
                stacks = self.stacks(self.write("in", text[:length]), *args)
                if not text[:length].rstrip().endswith(silent):
                    self.assertLessEqual(set(stacks), set(whole))
                    self.assertIn("cut short", self.output("--info", "in"))

    def test_heap(self):
        self.assert_cuts_are_seen("heap profile: 6: 600 [6: 600] @ heapprofile\n2: 200 [2: 200] @ 0x4011a0 0x401400\n"
                                  "3: 300 [3: 300] @ 0x4012b0 0x401400\n1: 100 [1: 100] @ 0x4013c0\n", "3: 300", "@")

    def test_jemalloc(self):
        text = (LEGACY / "small.jemalloc.txt").read_text()
        self.assert_cuts_are_seen(text[:text.index("MAPPED")], "@", "t*")

    def test_go_counts(self):
        self.assert_cuts_are_seen((LEGACY / "waiters.go-counts.txt").read_text(), "1 @", ".go:290")

    def test_go_contention(self):
        text = (LEGACY / "waiters.contention.txt").read_text()
        self.assert_cuts_are_seen(text, "#\t0x415431\truntime.chanrecv1+0x11\t\t\truntime/chan.go:509\n#\t0x429333", ".go:290")

    def test_java_heap(self):
        text = (LEGACY / "small.java-heap.txt").read_text()
        self.assertIn("cut short", self.output("--info", self.write("in", text[:text.rindex(" 0x")])))

    def test_traceback(self):
        one = ("[select]:\nmain.(*T).wait(0x1, {0x2, 0x3})\n\t/src/m.go:20 +0x5\nmain.serve()\n\t/src/m.go:30 +0x5\n"
               "created by main.main in goroutine 1\n\t/src/m.go:8 +0x1\n\n")
        text = f"goroutine 5 {one}goroutine 6 {one}"
        self.assert_cuts_are_seen(text, "oroutine 6", ":8")


class Fresh(Case):
    """New recordings, against pprof."""

    def tool(self, *command, **variables):
        if not (self.folder / command[0]).exists() and not shutil.which(command[0]):
            self.skipTest(f"needs {command[0]}")
        return subprocess.run(command, cwd=self.folder, capture_output=True, text=True,
                              env={**os.environ, "DEBUGINFOD_URLS": "", **variables})

    def agree(self, ours, theirs, metric, names, slack=0):
        unit = self.info(*ours, f"--metric={metric}")["unit"]
        done = self.tool("pprof", "-top", "-trim=false", "-symbolize=local", f"-unit={unit}",
                         f"-sample_index={metric}", *theirs)
        rows = re.findall(r"(?m)^ *(\d+)\S* +\S+% +\S+% +(\d+)\S* +\S+% +(\S+)", done.stdout)
        expected = {name: (int(own), int(total)) for own, total, name in rows}
        top = self.top(*ours, f"--metric={metric}")
        for name in names:
            for got, wanted in zip(top[name], expected[name]):
                self.assertLessEqual(abs(got - wanted), slack, f"{metric} of {name}")

    def test_gperftools(self):
        if self.tool("cc", "-O1", "-g", "-fno-omit-frame-pointer", LEGACY / "work.c", "-o", "work",
                     "-Wl,--no-as-needed", "-lprofiler", "-ltcmalloc").returncode:
            self.skipTest("needs gperftools")
        self.tool("./work", CPUPROFILE="cpu", CPUPROFILE_FREQUENCY="250")
        self.tool("./work", HEAPPROFILE="h")
        names = ("main", "keep", "discard")
        self.agree(["work", "cpu"], ["work", "cpu"], "cpu", (*names, "spin"))
        self.agree(["work", "h.0001.heap"], ["work", "h.0001.heap"], "alloc_space", names)

    def test_jemalloc_is_whole_without_its_memory_map(self):
        if self.tool("cc", "-O1", LEGACY / "work.c", "-o", "work", "-Wl,--no-as-needed", "-ljemalloc").returncode:
            self.skipTest("needs jemalloc")
        self.tool("./work", MALLOC_CONF="prof:true,prof_final:true,lg_prof_sample:12,prof_prefix:dump")
        dump = next(self.folder.glob("dump.*"), None) or self.skipTest("needs a jemalloc that profiles")
        self.write("in", dump.read_text().split("MAPPED_LIBRARIES")[0])
        self.assertNotIn("cut short", self.output("--info", "in"))

    def test_go_text_agrees_with_its_protobuf(self):
        built = self.tool("go", "build", LEGACY / "waiters.go", GOTOOLCHAIN="local")
        self.assertEqual(built.returncode, 0, built.stderr)
        self.tool("./waiters")
        self.agree(["heap.1"], ["heap.0"], "inuse_space", ["main.allocate"], slack=3)
        self.agree(["block.1"], ["block.0"], "delay", ["main.contend.func1"], slack=3)
        self.agree(["mutex.1"], ["mutex.0"], "delay", ["main.contend"], slack=3)
        self.agree(["waiters", "heap.1"], ["waiters", "heap.1"], "alloc_space", ["main.allocate"])
        for dump in ("goroutine.1", "goroutine.2"):
            self.assertEqual(self.top(dump)["main.(*queue).receive"], (3, 3))
