"""YourKit's exports and snapshots."""
import csv
import io
import re
import shlex

from sample_states import states
from support import FIXTURES, Case

TREE = FIXTURES / "yourkit" / "tree.yourkit.txt"
XML = FIXTURES / "yourkit" / "tree-xml.yourkit.txt"
LIST = FIXTURES / "yourkit" / "list.yourkit.txt"
MS = 1_000_000
MAIN, ADD = "shop.Shop.main(String[])", "shop.Cart.add(Item, int)"
TREE_TOP = {
    MAIN: (300 * MS, 2500 * MS),
    ADD: (1839.5 * MS, 2240 * MS),
    "java.util.ArrayList.add(Object)": (250 * MS, 400 * MS),
    "shop.Item.<init>()": (150 * MS, 150 * MS),
    "java.io.FileOutputStream.write(byte[])": (0.5 * MS, 0.5 * MS),
    "java.lang.Thread.run()": (0, 40 * MS),
}
METHODS = '''"Method","Time (ms)","Own Time (ms)"
"a.Job.call() Job.java","90","0"
"a.Job.call() Job.java","90","30"
"a.Job.sorts by name() Job.kt","60","60"
'''


def resaved(separator, group, point):
    out = io.StringIO()
    for name, time, level in csv.reader(TREE.read_text().splitlines()):
        time = f"{int(time):,}".replace(",", group) if time.isdigit() else time.replace(".", point)
        csv.writer(out, delimiter=separator).writerow([name, time, level, ""])
    return out.getvalue()


class Tables(Case):
    def test_call_tree(self):
        self.assertEqual(self.top(TREE), TREE_TOP)
        self.assertEqual({(r["value"], int(r["weight"])) for r in self.table("--labels", TREE)},
                         {("main", 2500 * MS), ("pool (1)", 40 * MS)})
        self.assertEqual(self.info(TREE)["note"], [])

    def test_a_place_is_the_call_site_in_the_parent(self):
        lines = {match[0]: figures for name, figures in self.top("--by=lines", TREE).items()
                 if (match := re.search(r"\w+\.java:[1-9]\d*", name))}
        self.assertEqual(lines, {"Shop.java:10": (0, 1200 * MS), "Shop.java:14": (0, 1000 * MS),
                                 "Cart.java:31": (700 * MS, 700 * MS), "Cart.java:33": (0, 400 * MS),
                                 "Cart.java:35": (0, 0.5 * MS)})

    def test_through_a_spreadsheet(self):
        for style in [(";", ".", ","), (",", ",", "."), ("\t", "\u202f", ","), (";", "'", ".")]:
            text = "My export\n\n" + resaved(*style) + style[0] * 3 + "\n"
            self.assertEqual(self.top(self.write("a", text)), TREE_TOP, style)
        self.assertEqual(self.top(self.write("a", TREE.read_text().replace("\n", "\r"))), TREE_TOP)

    def test_refusals(self):
        text = TREE.read_text()
        for content, cause in [(text.replace('"', ""), "line 4: the row has more columns"),
                               (text.replace(',"700"', ""), "fewer columns"), (text + text, "second table"),
                               (text.replace('"700","4"', '"700","6"'), "jumps from 3 to 6"),
                               (text.replace('"1200"', '"1.2E+03"'), "spreadsheet"),
                               (text.replace('"1200"', '"1200.000"'), "three decimals"),
                               (text.replace('"1200"', '"soon"'), "not a number"),
                               (text.replace('"1200"', '"99999999999999999"'), "overflows"),
                               (text.splitlines()[0], "empty"),
                               ("| Call Tree | Time (ms) |\n| a.B.c() | 1 |\n", "CSV"),
                               ('"Allocation","Objects Created","Level"\n"int[]","4","1"\n', "classes")]:
            self.assertIn(cause, self.refusal(self.write("a", content)))

    def test_a_half_row_is_dropped(self):
        text = TREE.read_text()
        self.assertIn("cut short", self.info(self.write("a", text[:-12])))
        self.assertEqual(self.top("a"), self.top(self.write("b", text[:text.rindex("\n", 0, -1)])))

    def test_children_that_exceed_their_parent(self):
        name = self.write("a", '"Call Tree","Time (ms)","Level"\n"a.B.c()","9","1"\n"a.B.d()","2","2"\n"a.B.e()","5","3"\n')
        self.assertEqual(self.stacks(name), {"a.B.c()": 4 * MS, "a.B.c();a.B.d();a.B.e()": 5 * MS})
        self.assertIn("less than the rows below", " ".join(self.info(name)["note"]))

    def test_a_cut_between_rows(self):
        self.assertNotIn("cut short", self.info(TREE))
        self.assertIn("cut short", self.info(self.write(
            "a", '"Call Tree","Time (ms)","Level"\n"<All threads>","900","1"\n"a.B.c()","500","2"\n')))

    def test_only_time_by_the_clock_can_be_waiting(self):
        name = self.write("a", '"Call Tree","Time (ms)","Level"\n"a.B.c()","7","1"\n'
                               '"B.java:3 [Wall Time] java.lang.Thread.sleep(long)","4","2"\n'
                               '"B.java:4 [Wall Time] a.Net.send(byte[])","2","2"\n')
        self.assertEqual(states(self, name), {"running": MS, "idle": 4 * MS, "unknown": 2 * MS})

    def test_allocation_tree(self):
        name = self.write("a", '"Call Tree","Avg. Objects / sec","Recorded Objects","Size","Level"\n'
                               '"<All threads>","1","5","96","1"\n"a.B.c()","1","5","96","2"\n'
                               '"B.java:3 a.B.d()","0.2","2","64","3"\n')
        self.assertEqual(self.stacks(name), {"a.B.c()": 32, "a.B.c();a.B.d()": 64})
        self.assertEqual(self.stacks("--metric=alloc_objects", name), {"a.B.c()": 3, "a.B.c();a.B.d()": 2})

    def test_repeated_method_adds_self_but_not_total(self):
        self.assertEqual(self.top(self.write("a", METHODS)),
                         {"a.Job.call()": (30 * MS, 90 * MS), "a.Job.sorts by name()": (60 * MS, 60 * MS)})

    def test_hot_spots_have_only_totals(self):
        name = self.write("a", '"Method","Time (ms)","Count"\n"a.B.c() B.java","9","1"\n"a.B.d()","7","30"\n')
        self.assertEqual({r["function"]: (int(r["total"]), r["calls"]) for r in self.table("--top", name)},
                         {"a.B.c()": (9 * MS, "1"), "a.B.d()": (7 * MS, "30")})

    def test_plain_text_list(self):
        rows = {r["function"]: (int(r["self"]), int(r["total"]), r["calls"]) for r in self.table("--top", LIST)}
        self.assertEqual(rows[ADD], (1200 * MS, 2200 * MS, "4000"))
        self.assertEqual(rows["java.lang.Thread.sleep(long)"], (1000 * MS, 1000 * MS, "2"))
        self.assertEqual(self.info(LIST)["note"], [])

    def test_a_share_may_have_a_space_before_its_sign(self):
        text = "| Name | Time (ms) | Own Time (ms) |\n| a.B.c() | 1,200  100 % | 7 |\n"
        self.assertEqual(self.top(self.write("a", text)), {"a.B.c()": (7_000_000, 1_200_000_000)})

    def test_a_drawn_tree_is_not_read_as_a_list(self):
        text = "| Name | Time (ms) | Own Time (ms) |\n|  +---a.B.c() | 9 | 7 |\n|    +---a.B.d() | 2 | 2 |\n"
        self.assertIn("as CSV", self.refusal(self.write("a", text)))

    def test_folder_opens_only_its_best_view(self):
        self.write("export/1.csv", METHODS)
        self.write("export/2.csv", TREE.read_text())
        self.write("export/3.xml", XML.read_text())
        self.assertEqual(self.top("export"), TREE_TOP)

    def test_snapshot_gets_its_export_command(self):
        message = self.refusal(self.write("it's $mine.snapshot", b"YOURKIT_FILE_60000\0\0"))
        self.assertEqual(shlex.split(re.search("`(.*?)`", message)[1]),
                         ["profiler.sh", "-export", "it's $mine.snapshot", "it's $mine-export"])


class Xml(Case):
    def setUp(self):
        super().setUp()
        if b"without expat" in self.run_ncprof("--info", XML).stderr:
            self.skipTest("built without expat")

    def test_call_tree(self):
        for metric, own, callee in [("time", 40 * MS, 60 * MS), ("samples", 4, 6), ("calls", 1, 25)]:
            self.assertEqual(self.stacks("--metric=" + metric, XML), {MAIN: own, MAIN + ";shop.Item.<init>()": callee})
        self.assertEqual(self.info(XML)["metric"], "time")

    def test_pasted(self):
        name = self.write("a", "Look:\n```xml\n" + XML.read_text() + "```\nWhy <so> slow?\n")
        self.assertEqual(self.top(name), self.top(XML))
        self.assertRegex("\n".join(self.info(name)["note"]), "2 lines .* line 1")

    def test_cut_short(self):
        name = self.write("a", XML.read_text()[:-20])
        self.assertIn("cut short", self.info(name))
        self.assertEqual(self.top(name), self.top(XML))

    def test_old_attribute_names(self):
        name = self.write("a", '''<?xml version="1.0"?>\n<view description="Call tree (by thread)">
            <node name="main native ID: 0x2AA group: 'main'" time_ms="5" own_time_ms="">
            <node name="a.B.c()" time_ms="5" own_time_ms="5"/></node></view>''')
        self.assertEqual([(r["stack"], r["labels"]) for r in self.table("--traces", name)], [("a.B.c()", "thread=main")])

    def test_deep_and_long(self):
        name = self.write("a", '<view description="Call tree">' + '<node call_tree="a.B.c()" time_ms="2">' * 30_000
                          + "</node>" * 30_000 + "</view>\n")
        self.assertEqual(self.top(name), {"a.B.c()": (2 * MS, 2 * MS)})
        self.assertEqual(self.info(name)["note"], [])

    def test_refusals(self):
        text = XML.read_text()
        for content, cause in [(text + text, "line 9: a second document"),
                               (text.replace("&lt;init", "<init"), "line 4: bad XML"),
                               ('<view description="Threads"><node name="main" time_ms="1"/></view>', "no methods")]:
            self.assertIn(cause, self.refusal(self.write("a", content)))
