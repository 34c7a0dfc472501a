"""gprof's text reports."""
import textwrap

from support import FIXTURES, Case
from toolchain import ToolCase

TICK = 10_000_000
FLAT = """\
Flat profile:

Each sample counts as 0.01 seconds.
  %   cumulative   self              self     total
 time   seconds   seconds    calls  ms/call  ms/call  name
 60.00      0.60     0.60        4   150.00   150.00  fill(int (&) [3])
 20.00      0.80     0.20        2   100.00   250.00  even
 10.00      0.90     0.10        1   100.00   100.00  odd
 10.00      1.00     0.10                             main
"""
GRAPH = """\
index % time    self  children    called     name
                                                 <spontaneous>
[1]    100.0    0.10    0.90                 main [1]
                0.30    0.30       1/1           even <cycle 1> [4]
                0.30    0.00       2/4           fill(int (&) [3]) [3]
-----------------------------------------------
[2]     60.0    0.30    0.30       1+2       <cycle 1 as a whole> [2]
                0.20    0.30       2             even <cycle 1> [4]
                0.10    0.00       1             odd <cycle 1> [5]
-----------------------------------------------
                              3000000000             fill(int (&) [3]) [3]
                0.30    0.00       2/4           main [1]
                0.30    0.00       2/4           even <cycle 1> [4]
[3]     60.0    0.60    0.00       4+3000000000 fill(int (&) [3]) [3]
                              3000000000             fill(int (&) [3]) [3]
-----------------------------------------------
                                   1             odd <cycle 1> [5]
                0.30    0.30       1/1           main [1]
[4]     50.0    0.20    0.30       2         even <cycle 1> [4]
                0.30    0.00       2/4           fill(int (&) [3]) [3]
                                   1             odd <cycle 1> [5]
-----------------------------------------------
                                   1             even <cycle 1> [4]
[5]     10.0    0.10    0.00       1         odd <cycle 1> [5]
                                   1             even <cycle 1> [4]
-----------------------------------------------
"""
INDEX = "\f\nIndex by function name\n\n   [4] even      [5] odd      [2] <cycle 1>\n"
FILL = "fill(int (&) [3])"
TOP = {"main": (10 * TICK, 100 * TICK), FILL: (60 * TICK, 60 * TICK),
       "even": (20 * TICK, 50 * TICK), "odd": (10 * TICK, 10 * TICK)}


def single_spaced(text, space=" "):
    return "\n".join(space.join(line.split()) for line in text.splitlines())


class Reports(ToolCase):
    def test_every_form_gives_the_same_figures(self):
        whole = FLAT + "\f\n" + GRAPH + INDEX
        forms = {
            "whole": whole,
            "graph alone": GRAPH,
            "BSD": GRAPH.replace("\n---", "\n\n---")
            + FLAT.replace("even", "even <cycle 1> [4]").replace("main", "main (1)"),
            "Hungarian": whole.replace("<cycle 1 as a whole>", "<1. ciklus teljes egészében>")
            .replace("<cycle 1>", "<1. ciklus>").replace("Each sample counts as", "Egy minta:"),
            "pasted": "I got this:\n```\n" + single_spaced(whole) + "\n```\nWhy?",
            "no-break spaces": single_spaced(whole, "\u00a0"),
            "quoted": "".join("> " + line for line in whole.splitlines(True)),
            "blank rows": whole.replace("\n", "\r\n\r\n"),
            "decimal commas": whole.replace("0.", "0,").replace("1.", "1,"),
            "file names": whole.replace("odd", "odd (a b.c:7)"),
            "entry left out": GRAPH.replace("[3]) [3]", "[3]) (3)").replace("\n[3] ", "\n(3) "),
        }
        for name, text in forms.items():
            with self.subTest(name):
                report = self.write("report", text)
                self.assertEqual(self.top(report), TOP)
                self.assertEqual(self.calls(report), {FILL: 4, "even": 2, "odd": 1})
                self.assertNotIn("skipped", " ".join(self.info(report)["note"]))

    def test_arcs_are_the_reports_own(self):
        report = self.write("report", FLAT + GRAPH)
        self.assertEqual(self.edges("callee", "main", report), {"even": 60 * TICK, FILL: 30 * TICK})
        self.assertEqual(self.stacks(report), {
            "main": 10 * TICK, "main;even": 20 * TICK, "main;even;odd": 10 * TICK,
            f"main;{FILL}": 30 * TICK, f"main;even;{FILL}": 30 * TICK})

    def test_a_function_without_an_entry_is_known_by_its_arcs(self):
        entries = GRAPH.split("-" * 47 + "\n")
        report = self.write("report", "----\n".join(entries[:2] + entries[3:]))
        self.assertEqual(self.top(report), TOP)
        self.assertEqual(self.calls(report)[FILL], 4)

    def test_flat_table_has_totals_from_the_time_per_call(self):
        self.assertEqual(self.top(self.write("report", FLAT))["even"], TOP["even"])

    def test_rows_without_their_headings(self):
        report = self.write("report", single_spaced(FLAT.split("name\n")[1]))
        self.assertEqual(self.top(report)[FILL][0], 60 * TICK)

    def test_rows_of_lines_add_up_and_are_passed_to_callers(self):
        report = self.write("report", """\
 75.00      0.03     0.03                             leaf (t.c:4 @ 11cb)
 25.00      0.04     0.01                             leaf (t.c:5 @ 11db)
  0.00      0.04     0.00        2     0.00     0.00  leaf (t.c:3 @ 11b9)
                0.00    0.00       1/2          main (t.c:8 @ 137b) [11]
                0.00    0.00       1/2          main (t.c:9 @ 138b) [12]
[7]      0.0    0.00    0.00       2         leaf (t.c:3 @ 11b9) [7]
""")
        self.assertEqual(self.top(report), {"leaf": (4 * TICK, 4 * TICK), "main": (0, 4 * TICK)})

    def test_namesakes_do_not_count_each_other_twice(self):
        report = self.write("report", """\
[1]    100.0    0.01    0.02       1         A::~A() [1]
                0.02    0.00       1/1           A::~A() [12345]
-----
                0.02    0.00       1/1           A::~A() [1]
[12345  66.7    0.02    0.00       1         A::~A() [12345]
""")
        self.assertEqual(self.top(report), {"A::~A()": (3 * TICK, 3 * TICK)})

    def test_calls_are_the_metric_when_no_time_accumulated(self):
        report = self.write("report", "Each sample counts as 0.01 seconds.\n no time accumulated\n\n"
                                      "  0.00  0.00  0.00  12  0.00  0.00  step\n")
        self.assertEqual(self.info(report)["metric"], "calls")
        self.assertEqual(self.top(report)["step"][0], 12)

    def test_kilocycles_are_not_seconds(self):
        report = self.write("report", """\
  %      cycles     cycles    calls     /call      /call  name
           (K)        (K)                (K)        (K)
80.00      8.00       8.00        2      4.00       4.00  copy
20.00     10.00       2.00        1      2.00      10.00  main
""")
        self.assertEqual(self.info(report)["metric"], "cycles")
        self.assertEqual(self.top(report)["main"], (2000, 10000))

    def test_an_excerpt_keeps_the_runs_total(self):
        report = self.write("report", GRAPH.split("----")[0].replace("0.30    0.30", "0.10    0.50"))
        self.assertEqual(self.top(report)["[not listed]"][0], 50 * TICK)
        self.assertEqual(self.top(self.write("flat", FLAT.split(" 20.00")[0]))["[not listed]"][0], 40 * TICK)

    def test_rows_wrapped_by_mail_are_joined(self):
        for text in (FLAT, GRAPH):
            for quote in ("", "> "):
                lines = [piece for line in text.splitlines() for piece in textwrap.wrap(line, 64)]
                wrapped = "".join(quote + line + "\n" for line in lines).replace(" odd", "\n" + quote + "odd")
                self.assertEqual(self.top(self.write("a", wrapped)), self.top(self.write("b", text)))

    def test_two_reports_are_not_added_up(self):
        for text in (FLAT, GRAPH, FLAT + GRAPH + INDEX):
            self.assertIn("second report", self.refusal(self.write("a", text + "\nAfter the change:\n" + text)))

    def test_a_table_may_have_rows_left_out(self):
        cut = FLAT.replace(" 20.00      0.80", "[snip]\n 20.00      0.80")
        self.assertEqual(self.top(self.write("a", cut)), self.top(self.write("b", FLAT)))

    def test_a_broken_row_is_reported(self):
        report = self.write("report", FLAT + "  0.00      1.00     0.00        7     0.0\n")
        self.assertIn("line 10", " ".join(self.info(report)["note"]))

    def test_cut_short(self):
        for text, names in ((FLAT[:FLAT.index("ven")], {FILL}), (FLAT[:FLAT.index(" 20.00")], {FILL}),
                            (FLAT[:FLAT.index("100.00   250")], {FILL}),
                            (GRAPH[:GRAPH.index("[2]")], {"main", "even", FILL}),
                            (FLAT + GRAPH[:GRAPH.rindex("n <cycle")], set(TOP))):
            with self.subTest(text[-30:]):
                report = self.write("report", text)
                self.assertEqual(set(self.top(report)) - {"[not listed]"}, names)
                self.assertIn("cut short", self.output("--info", report))
        for text in FLAT, GRAPH, FLAT + GRAPH + INDEX:
            report = self.write("report", text.rstrip())
            self.assertEqual(set(self.top(report)), set(TOP))
            self.assertNotIn("cut short", self.output("--info", report))

    def test_refusals_name_the_cause(self):
        empty = self.write("empty", FLAT.split(" 60.00")[0])
        self.assertIn("lists no functions", self.refusal(empty))
        self.assertIn("dashes", self.refusal(self.write("joined", GRAPH.replace("-", ""))))

    def test_recorded_report(self):
        report = FIXTURES / "gprof" / "shop.gprof.txt"
        self.assertEqual(self.calls(report)["weigh"], 14)
        for metric in ("cpu", "calls"):
            self.assert_stacks_conserve_self(f"--metric={metric}", report)


class Rounding(Case):
    HEADINGS = ("  %   cumulative   self              self     total\n"
                " time   seconds   seconds    calls   s/call   s/call  name\n")

    def report(self, period, rows):
        return self.write("report", f"Each sample counts as {period} seconds.\n{self.HEADINGS}{rows}")

    def test_percentages_keep_what_hundredths_of_a_second_lose(self):
        rows = (" 62.00      0.03     0.03        5     0.01     0.01  pack\n"
                " 30.00      0.05     0.02        5     0.00     0.00  scan\n"
                "  8.00      0.05     0.00        5     0.00     0.00  emit\n")
        selves = {name: own for name, (own, _) in self.top(self.report("0.001", rows)).items()}
        self.assertEqual(selves, {"pack": 31_000_000, "scan": 15_000_000, "emit": 4_000_000})
        self.assertEqual(self.top(self.report("0.01", rows))["pack"][0], 30_000_000)

    def test_a_flat_table_has_only_estimated_totals(self):
        report = self.report("0.01", "100.00      2.00     2.00  9000000     0.00     0.00  hash\n")
        self.assertEqual([row["estimated"] for row in self.table("--top", report)], ["total"])
