"""Fresh recordings, held against `perf report` and addr2line. ncprof runs without perf in its PATH."""
import os
import re
import shutil
import subprocess
from collections import Counter

from support import FIXTURES
from toolchain import ToolCase

SOURCES = FIXTURES / "perf"
FRAME_POINTERS = "-fno-omit-frame-pointer"


class RecordCase(ToolCase):
    def setUp(self):
        super().setUp()
        self.with_perf = {**os.environ, "HOME": str(self.folder), "DEBUGINFOD_URLS": ""}
        self.without_perf = {"HOME": str(self.folder), "PATH": str(self.folder)}

    def record(self, *options, program="./work", event="cpu-clock"):
        if not shutil.which("perf"):
            self.skipTest("perf is not installed")
        with open(self.folder / "piped", "wb") as piped:
            done = subprocess.run(["perf", "record", "-o", "perf.data", "-e", event, *options, program],
                                  cwd=self.folder, stdout=piped, stderr=subprocess.PIPE, env=self.with_perf)
        if done.returncode:
            self.skipTest(f"perf cannot record with {options} here")

    def perf(self, command, *options, name="perf.data"):
        return self.tool("perf", command, "-i", name, *options, env=self.with_perf)

    def assert_self_agrees(self, *expected, name="perf.data", env=None):
        """By function, for all that perf can name. The rest go together, with the stubs of the PLT, some of
        which perf takes for `_init`."""
        report = self.perf("report", "--stdio", "--no-children", "--no-demangle", "--no-inline", "-g", "none",
                           "--fields=period,symbol", name=name)
        theirs = Counter()
        for period, function in re.findall(r"(?m)^ *(\d+) +\[.\] (\S+)", report):
            theirs["" if re.fullmatch(r"0x\w+|0+|.*@plt|_init", function) else function] += int(period)
        ours = Counter()
        for row in self.table("--top", "--noinlines", name, env=env or self.without_perf):
            unnamed = re.search(r"(^|\+)0x|@plt$|^_init$", row["function"])
            ours["" if unnamed else row["function"]] += int(row["self"] or 0)
        self.assertEqual((ours - theirs, theirs - ours), ({}, {}))
        for part in expected:
            self.assertTrue(any(part in function for function in +ours), part)

    def assert_lines_agree(self, program):
        """For each sampled address and return address in a program that is not position-independent."""
        chains = [[int(word, 16) for word in sample.split()]
                  for sample in re.findall(r"FP chain: nr:\d+\n((?:\.+ +\d+: \w+\n)+)", self.perf("report", "-D"))
                  for sample in [re.sub(r"\.+ +\d+:", "", sample)]]
        totals = Counter()
        places = self.places(program, {address - step for chain in chains for address in chain for step in (0, 1)})
        for chain in chains:
            addresses = [address - (before < 2**64 - 4096) for before, address in zip(chain, chain[1:])]
            totals.update({place for address in addresses for place in places.get(address, ())})
        ours = {}
        for row in self.table("--top", "--by=lines", "--metric=samples", "perf.data", env=self.without_perf):
            if row["module"] == program and (place := re.search(r"([^/ ]+):([1-9]\d*)$", row["function"])):
                ours.setdefault(place.groups(), []).append(int(row["total"]))
        self.assertEqual(set(ours), set(totals))
        self.assertGreater(len(ours), 3)
        for place, rows in ours.items():  # a template's line has a row for each instance
            self.assertTrue(max(rows) <= totals[place] <= sum(rows), place)

    def places(self, program, addresses):
        """{address: [(file name, line)]}, with the places that its code was inlined into."""
        low = [f"{address:x}" for address in addresses if 0x200000 <= address < 2**28]
        found = {}
        for line in self.tool("addr2line", "-a", "-i", "-s", "-e", program, input="\n".join(low)).splitlines():
            if line.startswith("0x"):
                places = found[int(line, 16)] = []
            elif place := re.match(r"(.+):([1-9]\d*)", line):
                places.append(place.groups())
        return found


class Languages(RecordCase):
    def test_c(self):
        for flags in ("-fPIE", "-pie"), ("-fno-PIE", "-no-pie"):
            self.compile(SOURCES / "work.c", "work", "-O1", FRAME_POINTERS, *flags)
            self.record("-g")
            self.assert_self_agrees("heavy", "light")
        self.assert_lines_agree("work")

    def test_cxx_with_threads_a_fork_and_a_library(self):
        self.compile(SOURCES / "work.c", "libwork.so", "-O1", FRAME_POINTERS, "-shared", "-fPIC", "-Dmain=library_work")
        for flags in ("-fPIE", "-pie"), ("-fno-PIE", "-no-pie"):
            self.tool("c++", "-g", "-O2", FRAME_POINTERS, *flags, "-pthread", SOURCES / "mixed.cc", "-o", "mixed", "-L.",
                      "-lwork", "-Wl,-rpath,$ORIGIN")
            self.record("-g", program="./mixed")
            self.assert_self_agrees("heavy", "tally")
        self.assert_lines_agree("mixed")

    def test_rust(self):
        for model in "pie", "static":
            self.tool("rustc", "-g", "-O", "-Cforce-frame-pointers=yes", f"-Crelocation-model={model}",
                      SOURCES / "words.rs", "-o", "words")
            self.record("-g", program="./words")
            self.assert_self_agrees("5count")
        self.assert_lines_agree("words")


class Options(RecordCase):
    def setUp(self):
        super().setUp()
        self.compile(SOURCES / "work.c", "work", "-O1", FRAME_POINTERS)

    def test_flat_with_a_fixed_period(self):
        self.record("-c", "200000")
        self.assert_self_agrees("heavy")

    def test_compressed(self):
        self.record("-g", "-z")
        if b"lacks that" in self.run_ncprof("--top", "perf.data").stderr:
            self.skipTest("ncprof was built without libzstd")
        self.assert_self_agrees("heavy")

    def test_threads(self):
        self.record("-g", "--threads")
        self.assert_self_agrees("heavy")

    def test_build_ids_in_mappings(self):
        self.record("-g", "--buildid-mmap")
        self.assert_self_agrees("heavy")

    def test_pipe_mode(self):
        self.record("-g", "-o", "-")
        self.assert_self_agrees("heavy", name="piped")
        self.assertEqual(self.top("-", input=(self.folder / "piped").read_bytes()), self.top("piped"))

    def test_a_group(self):
        self.record(event="{cpu-clock,page-faults}:S")
        sums = Counter()
        for period, event in re.findall(r"(\d+) +([\w-]+)", self.perf("script", "-F", "period,event")):
            sums[event] += int(period)
        self.assertEqual({event: int(self.info("perf.data", f"--metric={event}")["total"]) for event in sums}, sums)
        self.assertEqual(len(sums), 2)

    def test_dwarf_stacks_get_lines_and_inlining(self):
        self.compile(SOURCES / "work.c", "work", "-O1", "-fomit-frame-pointer")
        self.record("--call-graph", "dwarf", "-F", "500")
        if "main" not in self.perf("script"):
            self.skipTest("this perf cannot unwind")
        self.assert_self_agrees("heavy", env=self.with_perf)
        rows = self.table("--top", "--by=lines", "perf.data", env=self.with_perf)
        source = (SOURCES / "work.c").read_text().splitlines()
        self.assertEqual({source[int(row["function"].rpartition(":")[2]) - 1].strip() for row in rows
                          if row["function"].startswith("main ")},
                         {"heavy();", "light();"})
        self.assertEqual({row["module"] for row in rows if row["function"].startswith("mix ")}, {"work"})
        self.assertEqual(self.top("-", input=(self.folder / "perf.data").read_bytes(), env=self.with_perf),
                         self.top("perf.data", env=self.with_perf))

    def test_a_program_that_was_rebuilt_comes_from_the_cache(self):
        self.record("-g")
        before = self.top("perf.data", env=self.without_perf)
        self.compile(SOURCES / "work.c", "work", "-O0", "-Dheavy=renamed")
        self.assertEqual(self.top("perf.data", env=self.without_perf), before)
        self.assertNotIn("renamed", self.top("perf.data", env={"HOME": "/nonexistent"}))

    def test_without_a_build_id_a_rebuilt_program_is_not_used(self):
        self.record("-g", "-o", "-")
        self.compile(SOURCES / "work.c", "work", "-O1", FRAME_POINTERS, "-Dheavy=renamed")
        self.assertNotIn("renamed", self.top("piped", env=self.without_perf))
        self.tool("sh", "-c", "lsattr -v work && touch has-generations; true")
        if (self.folder / "has-generations").exists():
            self.assertNotIn("renamed", self.top("-", input=(self.folder / "piped").read_bytes()))
