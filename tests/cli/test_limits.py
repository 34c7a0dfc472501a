"""Input past a limit is refused, naming it, under caps on memory and CPU time. Input below the limits
opens. A failing machine ends the program cleanly."""
import contextlib
import gzip
import json
import os
import resource
import signal
import subprocess
import sys
import unittest
from pathlib import Path

from optional import AnyFormatCase
from stack_profiles import message, pprof, varint
from support import NCPROF

MIB = 2**20
DEPTH = 1_000_000
REPORTS = ("--top", "--tree", "--peek=.", "--traces", "--labels", "--info")
EXPORTS = ("--export=pprof", "--export=folded", "--export=speedscope")

# Sanitizers reserve terabytes of addresses, and macOS ignores the cap.
SANITIZED = any(mark in Path(NCPROF).read_bytes() for mark in (b"__asan_init", b"__tsan_init"))
CAPS_MEMORY = not SANITIZED and sys.platform == "linux"
CPU_SECONDS = 100 if SANITIZED else 20

SAMPLE = "Call graph:\n    1 Thread_1\n"
SAMPLE_ROW = "      1 f  (in app) + 4  [0x1004]\n"
PERF = "app 1 1.000001: 1 cycles:\n"
PERF_FRAME = "\t1165 f+0xc (/bin/app)\n"
GO = "goroutine 1 [running]:\n"
GO_FRAME = "main.f()\n\t/f.go:1 +0x1\n"
YOURKIT = '"Call Tree","Time (ms)","Level"\n'
PPROF = message((1, message((1, 1), (2, 1))), (6, b""), (6, b"count"))


def caps(mebibytes):
    def apply():
        resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
        if CAPS_MEMORY:
            resource.setrlimit(resource.RLIMIT_AS, (mebibytes * MIB, mebibytes * MIB))
    return apply


def bomb(start, piece, count):
    """gzip of `start` and `count` pieces. The members of a gzip file read as one stream."""
    start, piece = (part.encode() if isinstance(part, str) else part for part in (start, piece))
    return gzip.compress(start) + gzip.compress(piece) * count


def heap_profile(depth):
    node = '{"callFrame":{"functionName":"f"},"selfSize":%d,"children":['
    return '{"head":' + node % 0 * (depth - 1) + node % 1 + "]}" * depth + "}"


def yourkit_tree(depth, leaves):
    return (YOURKIT + "".join(f'"a.f()","{leaves}","{level}"\n' for level in range(1, depth))
            + f'"a.g()","1","{depth}"\n' * leaves)


def cpu_profile(depth, leaves):
    nodes = [{"id": i, "parent": min(i - 1, depth), "callFrame": {"functionName": "f"},
              "hitCount": int(i > depth)} for i in range(1, depth + leaves + 1)]
    del nodes[0]["parent"]
    return json.dumps({"nodes": nodes, "startTime": 0, "endTime": 1})


class CappedCase(AnyFormatCase):
    def refuses(self, content, words, *args, mebibytes=768):
        self.assertIn(words, self.refusal("--top", self.write("in", content), *args, preexec_fn=caps(mebibytes)))

    def start(self, *args, mebibytes=768, **options):
        return subprocess.Popen([NCPROF, *args], cwd=self.folder, stdout=subprocess.DEVNULL,
                                stderr=subprocess.PIPE, preexec_fn=caps(mebibytes), **options)

    def assert_ends(self, process, words):
        said = process.stderr.read().decode()
        self.assertEqual(process.wait(), 1, said)
        self.assertRegex(said, f"^ncprof: .*{words}")

    def refuses_endless(self, start, piece, words, *args, **options):
        with self.start("--top", "-", *args, stdin=subprocess.PIPE, bufsize=0, **options) as process:
            block = piece.encode() * (MIB // len(piece) + 1)
            with contextlib.suppress(BrokenPipeError):
                process.stdin.write(start.encode())
                while True:
                    process.stdin.write(block)
            self.assert_ends(process, words)


class Sizes(CappedCase):
    def test_endless_zeros(self):
        self.refuses_endless("", "\0", "not a profile")
        self.refuses_endless("", "\0", "limit of 64 MiB in one line", "--input-format=folded")

    def test_endless_valid_lines(self):
        self.refuses_endless("", "main;" + "f" * 4000 + " 1\n", "limit of 4 GiB")

    def test_a_decompression_bomb(self):
        packed = gzip.compress(bomb("main;f 1\n", ("#" * 4095 + "\n") * 4096, 1000))
        self.assertLess(len(packed), MIB)
        self.refuses(packed, "limit of 4 GiB of decompressed")

    def test_a_format_that_is_read_whole(self):
        self.refuses(bomb('{"nodes":[{"id":1,"callFrame":', " " * 8 * MIB, 200), "limit of 1 GiB", mebibytes=3072)

    def test_a_long_line(self):
        for start in ("main;f 1\n" * 20, PERF + PERF_FRAME, GO + GO_FRAME, YOURKIT, SAMPLE + SAMPLE_ROW,
                      "events: Ir\nfn=f\n1 1\n", "heap profile: 1: 1 [1: 1] @ heapprofile\n"):
            with self.subTest(start):
                self.refuses(bomb(start, "x" * MIB, 70), "limit of 64 MiB in one line")

    def test_a_long_record(self):
        self.refuses(bomb(PPROF + b"\x32" + varint(70 * MIB), "x" * MIB, 70), "limit of 64 MiB")

    def test_compression_inside_compression(self):
        packed = b"main;f 1\n"
        for _ in range(4):
            packed = gzip.compress(packed)
        self.assertEqual(self.stacks(self.write("in", packed)), {"main;f": 1})
        self.refuses(gzip.compress(packed), "limit of 4 layers")


class Counts(CappedCase):
    def test_a_deep_stack(self):
        for name, content in (
                ("folded", "f;" * DEPTH + "f 1\n"),
                ("pprof", PPROF + message((4, message((1, 1))), (2, message((1, b"\1" * (DEPTH + 1)), (2, 1))))),
                ("heap", "heap profile: 1: 1 [1: 1] @ heapprofile\n1: 1 [1: 1] @" + " 0x10" * (DEPTH + 1)),
                ("speedscope", json.dumps({"shared": {"frames": [{"name": "f"}]},
                                           "profiles": [{"samples": [[0] * (DEPTH + 1)]}]}))):
            with self.subTest(name):
                self.refuses(content, "limit of 1,000,000 frames")

    def test_a_stack_that_never_ends(self):
        for start, frame in ((PERF, PERF_FRAME), (GO, GO_FRAME)):
            with self.subTest(start):
                self.refuses_endless(start, frame, "limit of 1,000,000 frames")

    def test_deep_nesting(self):
        self.refuses(heap_profile(DEPTH + 2), "limit of 1,000,000")
        self.refuses(yourkit_tree(DEPTH + 1, 1), "limit of 1,000,000 levels")

    def test_a_tree_that_repeats_a_deep_stack(self):
        for tree in (yourkit_tree, cpu_profile):
            with self.subTest(tree.__name__):
                self.refuses(tree(50_000, 50_000), "limit of 500,000,000 frames in all stacks")

    def test_samples(self):
        start = '{"nodes":[{"id":1,"callFrame":{"functionName":"f"}}],"samples":['
        self.refuses(bomb(start, "1," * 1_000_000, 51), "limit of 50,000,000 samples", mebibytes=1536)

    def test_values(self):
        events = "".join(f"app 1 1.000001: 1 event{i}:\n{PERF_FRAME}\n" for i in range(250))
        threads = "".join(f"app {i} 1.000001: 1 event0:\n{PERF_FRAME}\n" for i in range(801_000))
        self.refuses(threads + events, "limit of 200,000,000 values", mebibytes=3072)

    def test_strings(self):
        self.refuses(bomb(PPROF, message((6, b"")) * 1_000_000, 21), "limit of 20,000,000 strings", mebibytes=1536)

    def test_metrics(self):
        names = [f"m{i}" for i in range(257)]
        for content in (pprof({"f": [1] * 257}, [(name, "count") for name in names]),
                        "".join(f"app 1 1.000001: 1 {name}:\n{PERF_FRAME}\n" for name in names),
                        f"events: {' '.join(names)}\nfn=f\n1 1\n"):
            with self.subTest(content[:20]):
                self.refuses(content, "limit of 256 metrics")


class DeepButAllowed(CappedCase):
    FRAMES = 100_000

    def opens_everywhere(self, names):
        stack = ";".join(names)
        self.write("in", f"{stack} 3\n")
        for report in REPORTS:
            for shape in ((), ("--format=tsv",), ("--invert", "--by=lines"), ("--collapse-recursion", "--diff=in")):
                with self.subTest(report=report, shape=shape):
                    self.output(report, *shape, "in", "--output=out", preexec_fn=caps(768))
                    self.assertLess((self.folder / "out").stat().st_size, 100 * MIB)
        for export in EXPORTS:
            with self.subTest(export):
                self.output(export, "in", "--output=out", preexec_fn=caps(768))
                self.assertTrue(self.stacks("out") == {stack: 3})

    def test_distinct_functions(self):
        self.opens_everywhere([f"f{i}" for i in range(self.FRAMES)])

    def test_recursion(self):
        self.opens_everywhere(["f", "g"] * (self.FRAMES // 2))

    def test_source_lines(self):
        self.assertIn("main.f", self.output("--list=.", self.write("in", GO + GO_FRAME * self.FRAMES)))

    def test_other_formats(self):
        for content in (PERF + PERF_FRAME * self.FRAMES, GO + GO_FRAME * self.FRAMES, heap_profile(self.FRAMES),
                        yourkit_tree(self.FRAMES, 1), cpu_profile(self.FRAMES - 1, 1),
                        pprof({";".join("f" * self.FRAMES): [1, 1]})):
            with self.subTest(content[:20]):
                [stack] = self.stacks(self.write("in", content), preexec_fn=caps(768))
                self.assertEqual(stack.count(";") + 1, self.FRAMES)


class Overflow(CappedCase):
    LARGE = 2**62

    def test_within_a_file(self):
        large = self.LARGE
        for content in (f"m;a {large}\nm;b {large}\n", f"m;a {large}\nm;a {large}\n",
                        f"m;a {large}\nm;b -{large}\nm;c {large}\n",
                        pprof({"a": [1, large], "b": [1, large]}),
                        f"app 1 1.000001: {large} cycles:\n{PERF_FRAME}\n" * 2,
                        "".join(f"    {large} Thread_{i}\n      {large} f  (in app) + 4  [0x4]\n" for i in (1, 2)),
                        f"events: Ir\nfn=f\n1 {large}\nfn=g\n1 {large}\n",
                        f'{YOURKIT}"a.f()","{large}","1"\n',
                        "heap profile: 1: 1 [1: 1] @ heapprofile\n" + f"1: {large} [1: {large}] @ 0x10\n" * 2,
                        "goroutine profile: total 1\n" + f"{large} @ 0x10\n" * 2):
            with self.subTest(content[:50]):
                self.refuses(content, "overflow")

    def test_across_files(self):
        self.write("other", f"m;b {self.LARGE}\n")
        self.refuses(f"m;a {self.LARGE}\n", "overflow", "other")

    def test_the_largest_sum_is_exact(self):
        top = self.top(self.write("in", f"m;a {self.LARGE}\nm;b {self.LARGE - 1}\n"))
        self.assertEqual(top["m"], (0, 2**63 - 1))

    def test_so_are_a_change_an_export_and_the_total(self):
        self.write("before", f"m;a {self.LARGE - 2}\n")
        self.write("after", f"m;a {self.LARGE - 1}\n")
        row = self.table("--top", "--diff=before", "after")[0]
        self.assertEqual([int(row[key]) for key in ("self", "self_before", "self_after")],
                         [1, self.LARGE - 2, self.LARGE - 1])
        self.assertEqual(self.output("--export=folded", "after"), f"m;a {self.LARGE - 1}\n")
        self.assertEqual(int(self.info("after")["total"]), self.LARGE - 1)

    def test_between_the_sides_of_a_comparison(self):
        self.write("before", f"m;a -{self.LARGE}\n")
        self.refuses(f"m;a {self.LARGE}\n", "overflow", "--diff=before")


class FailingMachine(CappedCase):
    def commands(self):
        self.write("in", "".join(f"main;f{i} 1\n" for i in range(20_000)))
        return [(command, "in") for command in REPORTS + EXPORTS]

    @unittest.skipUnless(CAPS_MEMORY, "memory cannot be capped")
    def test_out_of_memory(self):
        self.refuses_endless("goroutine profile: total 1\n", "1 @" + " 1" * 100 + "\n", "out of memory", mebibytes=128)

    def test_a_closed_pipe(self):
        for command in self.commands():
            reader, writer = os.pipe()
            os.close(reader)
            with self.subTest(command), open(writer, "wb") as pipe:
                done = self.run_ncprof(*command, stdout=pipe)
                self.assertEqual((done.returncode, done.stderr), (-signal.SIGPIPE, b""))

    @unittest.skipUnless(os.path.exists("/dev/full"), "there is no /dev/full")
    def test_a_full_disk(self):
        for command in self.commands() + [("--help",), ("--version",)]:
            with self.subTest(command), open("/dev/full", "wb") as full:
                self.assertIn("No space left", self.refusal(*command, stdout=full))

    def test_a_file_that_shrinks(self):
        """The offset of standard input is shared, and shows when reading has begun. To read it all takes far
        longer than to cut it."""
        self.write("in", bomb("", "main;f 1\n" * 400_000, 1000))
        with open(self.folder / "in", "r+b", buffering=0) as file, self.start("--top", "-", stdin=file) as process:
            while not file.tell() and process.poll() is None:
                os.sched_yield()
            os.truncate(file.fileno(), 0)
            self.assert_ends(process, "the file shrank")


class DeepTrees(CappedCase):
    def chain(self, depth):
        """With self at every level."""
        return ('<view description="Call tree (all threads together)">'
                + "".join(f'<node call_tree="a.B.f{level}()" time_ms="{depth - level}">' for level in range(depth))
                + "</node>" * depth + "</view>")

    def test_a_chain_takes_memory_in_proportion_to_its_depth(self):
        done = self.run_ncprof("--top", "--limit=1", self.write("in", self.chain(20000)), preexec_fn=caps(200))
        if b"without expat" in done.stderr:
            self.skipTest("built without expat")
        self.assertIn(b"a.B.f0()", done.stdout)
        self.refuses(self.chain(60000), "limit of 500,000,000 frames", mebibytes=200)
