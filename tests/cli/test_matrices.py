"""Every format is exported and reopened, and every text format is pasted.

The formats come from ncprof's own table, and their inputs from the fixtures named *.FORMAT.txt or
*.FORMAT.bin, so a new format joins by having one.
"""
import gzip
import re
import shutil
import subprocess

from optional import AnyFormatCase
from support import FIXTURES, ROOT

# This needs a program beside it. Its own tests reopen its exports.
NOT_ALONE = {"gmon"}
# What says where a profile came from, and not what it holds.
OF_THE_FILE = {"profile", "format", "stacks", "comment"}


class MatrixCase(AnyFormatCase):
    def inputs(self, *suffixes):
        names = re.search("it is one of (.*)", self.refusal("--input-format=?", "x", status=2))[1].split(", ")
        self.assertIn("folded", names)
        found = []
        for name in set(names) - NOT_ALONE:
            paths = [path for top in (FIXTURES, ROOT / "tests" / "fuzz" / "seeds") for path in top.rglob(f"*.{name}.*")
                     if path.suffix in (".txt", ".bin")]
            self.assertTrue(paths, f"{name} has no fixture")
            found += [path for path in paths if path.suffix in suffixes]
        return sorted(found)

    def whole_inputs(self):
        """pprof holds only whole counts."""
        return [path for path in self.inputs(".txt", ".bin") if path.name != "server.folded.txt"]

    def export(self, kind, *args):
        self.output(f"--export={kind}", "-o", kind, *args)
        return kind


class Exported(MatrixCase):
    def facts(self, *args):
        return sorted((row["key"], row["value"]) for row in self.table("--info", *args)
                      if row["key"] not in OF_THE_FILE)

    def test_pprof_keeps_every_table_and_fact_of_every_metric(self):
        for path in self.whole_inputs():
            with self.subTest(path.name):
                out = self.export("pprof", path)
                for metric in self.info(path)["metrics"].split(", "):
                    for shape in (["--top"], ["--tree"], ["--traces"], ["--labels"], ["--top", "--by=lines"],
                                  ["--top", "--no-waiting"]):
                        args = [*shape, "--format=tsv", f"--metric={metric}"]
                        before, after = (self.run_ncprof(*args, name) for name in (path, out))
                        self.assertEqual((after.returncode, after.stdout), (before.returncode, before.stdout), args)
                    self.assertEqual(self.facts(out, f"--metric={metric}"), self.facts(path, f"--metric={metric}"))

    def test_pprof_keeps_the_marks_on_estimates(self):
        marked = 0
        for path in self.whole_inputs():
            with self.subTest(path.name):
                before, after = (self.output("--top", name) for name in (path, self.export("pprof", path)))
                self.assertEqual(after.count("~"), before.count("~"))
                marked += "~" in before
        self.assertGreater(marked, 0)

    def test_pprof_keeps_the_steps(self):
        out = self.export("pprof", FIXTURES / "perf" / "work.perf.txt", "--hide=^main$")
        self.assertEqual(self.info(out)["exported step"], "hide ^main$")

    def test_gos_pprof_reads_every_export(self):
        if not shutil.which("pprof"):
            self.skipTest("pprof is not installed")
        for path in self.whole_inputs():
            with self.subTest(path.name):
                done = subprocess.run(["pprof", "-raw", "-symbolize=none", self.export("pprof", path)],
                                      cwd=self.folder, capture_output=True)
                self.assertEqual(done.returncode, 0, done.stderr)
                self.assertIn(b"Samples:", done.stdout)

    def test_folded_keeps_every_name(self):
        for path in self.inputs(".txt", ".bin"):
            with self.subTest(path.name):
                if self.run_ncprof("--export=folded", "-o", "folded", path).returncode == 0:
                    names = {name.split(" (in ")[0] for name in self.top("folded", "--names=full")}
                    self.assertLessEqual({name.split(" (in ")[0]
                                          for name, (_, total) in self.top(path, "--names=full").items() if total},
                                         names)

    def test_a_file_does_not_differ_from_its_folded_export(self):
        source = self.write("in", r"main;f\x3bg;h 1 7" + "\nmain;a\\x5cx41 3\n")
        self.assertEqual(set(self.stacks(source).values()), {7, 3})
        rows = self.table("--top", "--diff", source, self.export("folded", source))
        self.assertEqual({row["self"] for row in rows} | {row["total"] for row in rows}, {"0"})

    def test_a_root_of_many_labels(self):
        path = FIXTURES / "perf" / "work.perf.txt"
        step = "--tagroot=" + ",".join(["thread", "pid"] * 30)
        self.assertEqual(self.stacks(self.export("pprof", path, step)), self.stacks(path, step))
        self.assertTrue(gzip.decompress((self.folder / "pprof").read_bytes()))


class Pasted(MatrixCase):
    def assert_same(self, change):
        for path in self.inputs(".txt"):
            with self.subTest(path.name):
                pasted = self.write("pasted", change(path.read_text()))
                for report in "--traces", "--top":
                    self.assertEqual(self.table(report, pasted), self.table(report, path))

    def test_quoted(self):
        self.assert_same(lambda text: "".join("> " + line for line in text.splitlines(True)))

    def test_quoted_twice_with_blank_lines_trimmed(self):
        self.assert_same(lambda text: "".join(("> > " + line).rstrip(" ") + "\n" if line else "> >\n"
                                              for line in text.splitlines()))

    def test_fenced_in_prose(self):
        self.assert_same(lambda text: f"It hangs here, see below:\n\n```text\n{text}\n```\n\nAny idea why?\n")

    def test_coloured_by_grep(self):
        self.assert_same(lambda text: re.sub("a|1", "\x1b[01;31m\x1b[K\\g<0>\x1b[m\x1b[K", text))

    def test_angle_brackets_are_not_html(self):
        self.assertEqual(self.stacks(self.write("in", "main;walk<pre>(Node*) 3\n")), {"main;walk<pre>(Node*)": 3})
