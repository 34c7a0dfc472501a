"""Python's saved statistics, and cProfile's printed table."""
import io
import marshal
import pstats
import struct
import subprocess
import sys
from collections import Counter

from support import FIXTURES
from toolchain import ToolCase

SAVED = FIXTURES / "pstats" / "small.pstats.bin"
TABLE = FIXTURES / "pstats" / "small.pstats-table.txt"
MS = 10**6
MAIN, WORK, LEN = ("app.py", 1, "main"), ("app.py", 9, "work"), ("~", 0, "<built-in method len>")
STATS = {MAIN: (1, 1, 0.25, 1.0, {}),
         WORK: (2, 7, 0.5, 0.75, {MAIN: (2, 2, 0.25, 0.75), WORK: (5, 1, 0.25, 0.5)}),
         LEN: (2**40, 2**40, 0.25, 0.25, {WORK: (2**40, 2**40, 0.25, 0.25)})}
TOP = {"main": (250 * MS, 1000 * MS), "work": (500 * MS, 750 * MS), LEN[2]: (250 * MS, 250 * MS)}


class Saved(ToolCase):
    def save(self, stats, version=4):
        return self.write("in", marshal.dumps(stats, version))

    def test_every_version_of_marshal(self):
        for version in range(5):
            with self.subTest(version):
                name = self.save(STATS, version)
                self.assertEqual(self.top(name), TOP)
                self.assertEqual(self.calls(name), {"main": 1, "work": 7, LEN[2]: 2**40})
                self.assertEqual(self.edges("callee", "main", name), {"work": 750 * MS})
                self.assertEqual(self.stacks(name)[f"main;work;{LEN[2]}"], 250 * MS)

    def test_python_2_refers_to_strings(self):
        def key(file, name):
            return b"(\3\0\0\0" + file + b"i\1\0\0\0" + name

        def entry(seconds):
            return b"(\5\0\0\0i\1\0\0\0I" + struct.pack("<q", 1) + (b"g" + struct.pack("<d", seconds)) * 2 + b"{0"

        self.write("in", b"{" + key(b"t\4\0\0\0a.py", b"s\1\0\0\0f") + entry(2)
                   + key(b"R\0\0\0\0", b"t\1\0\0\0g") + entry(1) + b"0")
        self.assertEqual([(row["function"], row["module"]) for row in self.table("--top", "in")],
                         [("f", "a.py"), ("g", "a.py")])

    def test_file_and_first_line_tell_namesakes_apart(self):
        keys = [("a/__init__.py", 1, "run"), ("b/__init__.py", 1, "run"), ("b/__init__.py", 7, "run")]
        self.save({key: (1, 1, seconds, seconds, {}) for seconds, key in enumerate(keys, 1)})
        self.output("--export=pprof", "-o", "out", "in")
        for names, factor in (["in"], 1), (["out"], 1), (["in", "out"], 2):
            self.assertEqual([int(row["self"]) for row in self.table("--top", *names)],
                             [seconds * factor * 10**9 for seconds in (3, 2, 1)])

    def test_namesakes_say_where_they_are(self):
        first, second = ("/app/models.py", 4, "__init__"), ("/app/models.py", 20, "__init__")
        (self.folder / self.save({first: (1, 1, 4, 4, {})})).rename(self.folder / "one")
        both = self.save({first: (1, 1, 1, 1, {}), second: (1, 1, 2, 2, {})})
        self.assertEqual(self.top("--names=full", "one"), {"__init__": (4000 * MS, 4000 * MS)})
        self.assertEqual({name: own for name, (own, _) in self.top("--names=full", "one", both).items()},
                         {"__init__ (in models.py:4)": 5000 * MS, "__init__ (in models.py:20)": 2000 * MS})

    def test_one_long_name_for_many_functions_is_refused(self):
        name = "f" * 2**20
        saved = self.save({("a.py", line, name): (1, 1, 1, 1, {}) for line in range(1, 1100)})
        self.assertIn("past the limit of 1,073,741,824 bytes in the names", self.refusal(saved))

    def test_yappi_swaps_the_counts(self):
        self.assertEqual(self.calls(self.save({WORK: (7, 2, 1.0, 1.0, {})})), {"work": 7})

    def test_callers_with_counts_alone_are_estimates(self):
        code = compile("def f(): return {1: (2.5, None)}", "app.py", "exec")
        name = self.save({("profile", 0, code): (1, 1, 0, 0.25, {}), MAIN: (1, 1, 0, 0.75, {}),
                          WORK: (4, 4, 1.0, 1.0, {MAIN: 3, ("profile", 0, code): 1})})
        self.assertEqual(self.edges("caller", "work", name), {"main": 750 * MS, "<module>": 250 * MS})
        self.assertIn("~", self.output("--peek=work", name))

    def test_samples_are_by_line(self):
        main, first, second = ("app.py", 3, "main"), ("app.py", 10, "work"), ("app.py", 12, "work")
        name = self.save({main: (0, 5, 0.0, 0.005, {}), first: (2, 2, 0.002, 0.002, {second: 2}),
                          second: (3, 5, 0.003, 0.005, {main: 5}), ("__sampled__",): True})
        self.assertEqual(self.top(name), {"main": (0, 5 * MS), "work": (5 * MS, 5 * MS)})
        self.assertEqual({row["line"]: int(row["self"]) for row in self.table("--list=work", name)},
                         {"10": 2 * MS, "12": 3 * MS})
        self.assertEqual(self.info(name)["samples"], "5")
        self.assertNotIn("calls", self.table("--top", name)[0])

    def test_no_total_passes_the_whole(self):
        self.assertEqual(self.top(self.save({MAIN: (1, 1, 1.0, 1.01, {})})), {"main": (10**9, 10**9)})

    def test_damage_has_its_place(self):
        whole = marshal.dumps(STATS)
        for length in range(3, len(whole), 7):
            self.assertRegex(self.refusal(self.write("in", whole[:length])), r"byte \d+: .*cut short")
        for content, cause in [(whole + whole, "joined"), (b"{)\3r\5\0\0\0", "reference"), (b"{)\3?", "no known type"),
                               (marshal.dumps({MAIN: [1]}), "shape"),
                               (marshal.dumps({MAIN: (1, 1, float("nan"), 0, {})}), "shape")]:
            self.assertIn(cause, self.refusal(self.write("in", content)))

    def test_a_fresh_run_agrees_with_pstats(self):
        for module in "cProfile", "profile":
            with self.subTest(module):
                subprocess.run([sys.executable, "-m", module, "-o", module, SAVED.with_name("work.py")],
                               cwd=self.folder, check=True)
                stats = pstats.Stats(str(self.folder / module)).stats
                rows = self.table("--top", module)
                self.assertEqual(len(rows), len(stats))
                self.assertEqual(sum(row["function"] == "run" for row in rows), 2)
                top, calls = self.top(module), self.calls(module)
                for (_, _, name), (_, count, own, total, _) in stats.items():
                    if name in ("fibonacci", "ping", "pong"):
                        self.assertEqual(calls[name], count)
                        self.assertAlmostEqual(float(top[name][0]), own * 1e9, delta=1)
                        self.assertAlmostEqual(float(top[name][1]), total * 1e9, delta=1)


class Printed(ToolCase):
    def printed(self, *restrictions, order="tottime"):
        self.write("saved", marshal.dumps({**STATS, LEN: (9, 9, 0.25, 0.25, {})}))
        out = io.StringIO()
        pstats.Stats(str(self.folder / "saved"), stream=out).sort_stats(order).print_stats(*restrictions)
        return out.getvalue().split("\n", 1)[1]  # without the date

    def test_the_table_has_the_saved_figures(self):
        for text in self.printed(), self.printed().rstrip(), self.printed() + self.printed(order="name"):
            name = self.write("in", text)
            self.assertEqual((self.top(name), self.info(name)["note"]), (TOP, []))
            self.assertEqual(self.calls(name), {"main": 1, "work": 7, LEN[2]: 9})

    def test_fixtures_agree(self):
        def counts(path):
            return Counter((row["function"], row["calls"]) for row in self.table("--top", path) if row["calls"])

        self.assertEqual(counts(TABLE).total(), 3)
        self.assertLessEqual(counts(TABLE), counts(SAVED))

    def test_rows_that_are_left_out_keep_their_share(self):
        name = self.write("in", self.printed(1))
        self.assertEqual(self.top(name), {"work": TOP["work"], "[not listed]": (500 * MS, 500 * MS)})
        self.assertNotIn("cut short", self.output("--info", name))

    def test_cut_short(self):
        text = self.printed(order="cumtime").rstrip()
        for cut in text[:-5], text[:text.rindex("\n") + 1]:
            name = self.write("in", cut)
            self.assertEqual(set(self.top(name)), {"main", "work", "[not listed]"})
            self.assertIn("cut short", self.output("--info", name))

    def test_places(self):
        name = self.write("in", "3 0.003 0.001 0.003 0.001 C:\\my app (x86)\\a.py:4(<lambda>)\n"
                                "1 0.002 0.002 0.002 0.002 <frozen os>:5(f)\n"
                                "1 0.001 0.001 0.001 0.001 :0(exec)\n0 0.000 0.000 profile:0(profiler)\n")
        self.assertEqual([(row["function"], row["module"]) for row in self.table("--top", name)],
                         [("<lambda>", "a.py"), ("f", "<frozen os>"), ("exec", ""), ("profiler", "profile")])

    def test_two_runs_are_not_mixed(self):
        self.assertIn("another run", self.refusal(self.write("in", self.printed() + TABLE.read_text())))
