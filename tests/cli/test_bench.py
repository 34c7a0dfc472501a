"""The benchmark times real work: its inputs load whole, and every table gets its figures."""
import re
import subprocess
import sys
from pathlib import Path

from benchmark import LARGE, WRITERS, Inputs, Workload, formats
from support import NCPROF, ROOT, Case

SCALE = 0.002

# What one count of the workload comes to in each format's default metric.
WEIGHTS = {10**7: "pprof binary-cpu gmon gprof", 2**26: "heap jemalloc java-heap", 4096: "heapprofile",
           10**6: "instruments xctrace yourkit-csv yourkit-xml cpuprofile speedscope pstats pstats-table",
           250000: "perf perf-data",
           10**5: "chrome", 1000: "callgrind contention", 1: "sample spindump folded jfr go-counts firefox"}
UNCOUNTED = ("go-traceback", "threadz")


class Generators(Case):
    def test_every_format_has_one(self):
        known = re.findall(r"[\w-]+", self.output("--help").partition("\nFormats:")[2])
        self.assertEqual(set(known), {re.sub("-(csv|xml)$", "", name) for name in WRITERS})

    def test_each_holds_the_whole_workload(self):
        counts = [count for _, count in Workload(LARGE.scaled(SCALE)).samples]
        totals = {name: weight * sum(counts) for weight, names in WEIGHTS.items() for name in names.split()}
        totals |= dict.fromkeys(UNCOUNTED, len(counts))
        inputs = Inputs(self.folder, SCALE)
        for name in formats():
            with self.subTest(name):
                info = self.info(*inputs.sized(name))
                self.assertTrue(name.startswith(info["format"]), info["format"])
                self.assertAlmostEqual(float(info["total"]) / totals[name], 1, places=2)


class Tables(Case):
    def test_every_row_is_measured(self):
        rows = "top commands merge text growth features screen"
        done = subprocess.run([sys.executable, "-B", "-m", "bench", f"--rows={rows}", f"--scale={SCALE}",
                               "--runs=1", "--no-peers", f"--cache={self.folder}", Path(NCPROF).parent,
                               ROOT / "examples" / "heap-after.pb.gz"],
                              cwd=ROOT, capture_output=True, text=True, timeout=600)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        self.assertEqual(done.stdout.count("\n## "), len(rows.split()))
        self.assertRegex(done.stdout, r"\| heap-after\.pb\.gz \(.*\| [\d.]+ m?s \| [\d.]+ MB \|")
