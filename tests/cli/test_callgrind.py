"""Callgrind, Cachegrind and Xdebug files, and the stacks that are estimated from their arcs."""
import re
from collections import Counter

from support import FIXTURES
from toolchain import ToolCase


def graph(costs, arcs):
    """A file from {function: self} and {(caller, callee): inclusive cost}."""
    lines = ["events: Ir"] + [f"fn={name}\n1 {cost}" for name, cost in costs.items()]
    lines += [f"fn={caller}\ncfn={callee}\ncalls=1 1\n1 {cost}" for (caller, callee), cost in arcs.items()]
    return "\n".join(lines)


class Format(ToolCase):
    def test_compression_positions_jumps_and_parts(self):
        profile = self.write("profile", """\
positions: instr line
events: Ir Dr
ob=(1) /bin/shop
fl=(1) shop.c
fn=(1) (below main)
0x10 3 5 1
jfn=(2) work
jcnd=1/2 +8 *
* *
+2 -1 0x10
cfn=(2)
calls=2 0x40 9
* * 70 7
cob=(2) /lib/libc.so.6
cfi=(2) ???
cfn=(3) copy
calls=1 0x90 0
+4 * 9
fn=(2)
0x40 9 30 7
fi=(3) inline.h
+1 +40 40 .
ob=(2)
fl=(2)
fn=(3)
0x90 0 9
totals: 100 8

part: 2
positions: line
events: Dr Ir
ob=(1)
fl=(1)
fn=(1)
cfn=(2)
calls=0 9
3 1 4
fn=(2)
9 1 4
totals: 1 4
""")
        self.assertEqual(self.top(profile), {"(below main)": (21, 104), "work": (74, 74), "copy": (9, 9)})
        self.assertEqual(self.top("--metric=Dr", profile)["(below main)"], (1, 9))
        self.assertEqual(self.calls(profile), {"work": 2, "copy": 1})
        self.assertEqual(self.info(profile)["note"], [])

    def test_xdebug_has_units(self):
        profile = FIXTURES / "callgrind" / "page.callgrind.txt"
        self.assertEqual(self.top(profile),
                         {"{main}": (500, 3000), "render": (2000, 2300), "php::strlen": (500, 500)})
        self.assertEqual(self.info("--metric=Memory_(bytes)", profile)["unit"], "bytes")

    def test_old_xdebug_does_not_say_where_a_callee_is(self):
        profile = self.write("profile", "events: Time\nfl=a.php\nfn=work\n1 7 0\n"
                                        "fl=b.php\nfn={main}\nsummary: 9\n0 2\ncfn=work\ncalls=1 0 0\n3 7\n")
        self.assertEqual(self.stacks(profile), {"{main}": 2, "{main};work": 7})

    def test_namesakes_in_different_scripts_stay_apart(self):
        profile = self.write("profile", "events: Ticks\nfl=a.py\nfn=run\n1 1\ncfl=b.py\ncfn=run\n"
                                        "calls=1 1\n1 4\nfl=b.py\nfn=run\n1 4\n")
        self.assertEqual({row["module"]: row["total"] for row in self.table("--top", profile)},
                         {"a.py": "5", "b.py": "4"})

    def test_cachegrind_adds_up_a_functions_files(self):
        profile = self.write("profile", "desc: I1 cache\ncmd: ./a\nevents: Ir Dr\nfl=a.c\nfn=f\n1 3 1\n"
                                        "fl=a.h\nfn=f\n2 4 0\nsummary: 7 1\n")
        self.assertEqual(self.stacks(profile), {"f": 7})

    def test_recursion_does_not_pass_the_whole(self):
        profile = self.write("profile", graph({"main": 10, "a": 30, "b": 60}, {
            ("main", "a"): 90, ("a", "a"): 500, ("a", "b"): 400, ("b", "a"): 300}))
        self.assertEqual(self.top(profile), {"main": (10, 100), "a": (30, 90), "b": (60, 90)})
        self.assertEqual(self.stacks(profile), {"main": 10, "main;a": 30, "main;a;b": 60})

    def lines(self, name, *args):
        return {(row["file"], int(row["line"])): (int(row["self"] or 0), int(row["total"] or 0))
                for row in self.table(f"--list=^{name}$", *args)}

    def test_lines(self):
        profile = self.write("profile", """\
positions: instr line
events: Ir
fl=a.c
fn=main
0x10 10 1
+4 +2 2
cfn=work
calls=1 0x40 90
* * 30
+4 -1 4
cfn=work
calls=1 +8 +9
* * 10
fi=a.h
+1 5 8
fe=a.c
+1 10 16
fn=work
0x40 90 40
""")
        self.output("--export=pprof", "-o", "out", profile)
        for name in profile, "out":
            self.assertEqual(self.lines("main", name), {("a.c", 10): (17, 17), ("a.c", 12): (2, 32),
                                                        ("a.c", 11): (4, 14), ("a.h", 5): (8, 8)})
            self.assertEqual(self.edges("callee", "main", name), {"work": 40})
        self.assertEqual(self.lines("work", profile, "out"), {("a.c", 90): (80, 80)})

    def test_lines_without_calls(self):
        body = "events: Ir\nfl=a.c\nfn=f\n10 3\n+2 4\n* 5\n"
        self.assertEqual(self.lines("f", self.write("a", "# callgrind format\n" + body)),
                         {("a.c", 10): (3, 3), ("a.c", 12): (9, 9)})
        cachegrind = self.write("b", f"cmd: ./a\n{body}summary: 12\n")
        self.assertEqual(self.lines("f", cachegrind), {("a.c", 10): (3, 0), ("a.c", 12): (9, 0)})

    def test_system_time_has_a_unit(self):
        for description, factor in (("", 10**6), ("event: sysTime : sysTime (elapsed us)\n", 1000),
                                    ("event: sysTime : sysTime (elapsed ns)\n", 1)):
            profile = self.write("profile", description + "events: Ir sysCount sysTime\nfn=f\n1 5 2 7\n")
            info = self.info("--metric=sysTime", profile)
            self.assertEqual((info["unit"], int(info["total"])), ("nanoseconds", 7 * factor))

    def test_cut_short(self):
        body = "events: Ir\nfn=f\n1 5\n"
        for start, half, end in (("creator: callgrind-3.19.0\n", "2 71", "totals: 5"),
                                 ("creator: xdebug 3.3.1\n", "fn=(4", "summary: 5"), ("cmd: ./a\n", "", "summary: 5"),
                                 ("", "fn=rend", ""), ("", "cfn=g\ncalls=", "2 0")):
            with self.subTest(start + half):
                profile = self.write("profile", start + body + half)
                self.assertEqual(self.stacks(profile), {"f": 5})
                self.assertIn("cut short", self.output("--info", profile))
                self.assertEqual(self.info(self.write("profile", start + body + end))["note"], [])

    def test_damage_is_named(self):
        start = "creator: callgrind-3.19.0\nevents: Ir\nfn=f\n1 5\n"
        for rest, note in [("", "cut short"), ("totals: 6\n", "do not add up"), ("what\ntotals: 5", "line 5")]:
            self.assertIn(note, " ".join(self.info(self.write("profile", start + rest))["note"]))
        for rest, cause in [("fn=(4)\n", "line 5: function (4)"), ("1 many\n", "many"),
                            ("calls=1 1\n", "cfn="), ("1 9223372036854775807\n", "64")]:
            self.assertIn(cause, self.refusal(self.write("profile", start + rest)))


class EstimatedStacks(ToolCase):
    def test_a_shared_function_passes_on_its_callers_shares(self):
        profile = self.write("profile", graph({"a": 0, "b": 0, "shared": 40, "leaf": 80}, {
            ("a", "shared"): 90, ("b", "shared"): 30, ("shared", "leaf"): 80}))
        self.assertEqual(self.stacks(profile),
                         {"a;shared": 30, "b;shared": 10, "a;shared;leaf": 60, "b;shared;leaf": 20})

    def test_cost_beyond_the_arcs_has_no_caller(self):
        profile = self.write("profile", graph({"a": 0, "b": 10}, {("a", "b"): 4}))
        self.assertEqual(self.stacks(profile), {"a;b": 4, "b": 6})

    def test_cycle_without_callers_and_arcs_without_cost(self):
        profile = self.write("profile", graph({"a": 5, "b": 2, "c": -1}, {
            ("a", "b"): 0, ("b", "a"): 0, ("b", "c"): 0}))
        self.assertEqual(self.stacks(profile), {"a": 5, "a;b": 2, "a;b;c": -1})

    def test_dense_graph_stays_small_and_keeps_its_totals(self):
        layers = [[f"f{depth}_{i}" for i in range(8)] for depth in range(30)]
        arcs = {(caller, callee): 1000 * (29 - depth)
                for depth in range(29) for caller in layers[depth] for callee in layers[depth + 1]}
        profile = self.write("profile", graph({name: 8000 for layer in layers for name in layer}, arcs))
        self.assert_stacks_conserve_self(profile)
        stacks = self.stacks(profile)
        self.assertLess(len(stacks), 20000)
        for name in layers[0]:
            total = sum(weight for stack, weight in stacks.items() if stack.split(";")[0] == name)
            self.assertAlmostEqual(total, 240000, delta=240)

    def test_long_chain_is_cut_and_loses_nothing(self):
        count = 20000
        profile = self.write("profile", graph({f"f{i}": 1 for i in range(count)}, {
            (f"f{i}", f"f{i + 1}"): count - 1 - i for i in range(count - 1)}))
        info = self.info(profile)
        self.assertEqual(info["total"], str(count))
        self.assertIn("outermost callers", " ".join(info["note"]))


class AgainstValgrind(ToolCase):
    def annotated(self, *flags):
        """{function: cost} in the program's own file."""
        report = self.tool("callgrind_annotate", "--threshold=100", "--auto=no", *flags, "profile")
        return {name: int(cost.replace(",", ""))
                for cost, name in re.findall(r"(?m)^ *([\d,]+) .*shop\.c:(\S+)", report)}

    def test_fresh_recording(self):
        self.tool("cc", "-gdwarf-4", FIXTURES / "gprof" / "shop.c", "-o", "shop")
        self.tool("valgrind", "--tool=callgrind", "--callgrind-out-file=profile", "./shop", 1000)
        top, info = self.top("profile"), self.info("profile")
        own, inclusive = self.annotated(), self.annotated("--inclusive=yes")
        self.assertIn("count_ways'2", own)
        self.assertEqual({name: top[name][0] for name in own}, own)
        outermost = {name: cost for name, cost in inclusive.items() if "'" not in name}
        self.assertEqual({name: top[name][1] for name in outermost}, outermost)
        self.assertIn(f"totals: {info['total']}\n", (self.folder / "profile").read_text())
        self.assertLess(top["count_ways'2"][1], top["count_ways"][1])
        self.assertEqual(max(total for _, total in top.values()), int(info["total"]))
        self.assertEqual(self.calls("profile")["weigh"], 14)
        source = FIXTURES / "gprof" / "shop.c"
        listing = self.tool("callgrind_annotate", "--auto=no", "--context=99", "profile", source)
        costs = [int(cost.replace(",", "")) for cost in
                 re.findall(r"(?m)^ *([\d,]+) \([ \d.]+%\)  (?!=>)", listing.split("annotated source")[1])]
        by_line = Counter()
        for row in self.table("--list=.", "profile"):
            if row["file"].endswith("shop.c") and int(row["self"] or 0):
                by_line[int(row["line"])] += int(row["self"])
        self.assertEqual([by_line[line] for line in sorted(by_line)], costs[:-1])
