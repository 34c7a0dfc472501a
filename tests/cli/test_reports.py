"""Every report as text and TSV, the options that shape them, and exit statuses."""
import os
import re
import textwrap
import unittest

from pprof_records import Profile, profile_of
from pseudo_terminal import TerminalCase
from support import Case

MS = 10**6
REPORTS = ["--top", "--tree", "--peek=.", "--traces", "--list=.", "--labels", "--info"]


class ReportCase(Case):
    def setUp(self):
        super().setUp()
        profile = Profile("samples/count", "cpu/nanoseconds")
        for stack, count, thread in (("main@m.c@2;parse@p.c@5", 300, "ui"), ("main@m.c@3;draw@d.c@1;copy@d.c@9", 500, "ui"),
                                     ("main@m.c@3;draw@d.c@2", 100, "io"), ("copy@d.c@9", 100, "io")):
            profile.stack(stack, count, count * 10 * MS, labels={"thread": thread})
        self.write("p", bytes(profile))

    def assert_prints(self, args, expected):
        """Runs of blanks between words count as one."""
        def words(text):
            return [line.split() for line in text.strip().splitlines()]
        self.assertEqual(words(self.output(*args.split())), words(expected))

    def column(self, name, *args):
        return [row[name] for row in self.table(*args)]


class Text(ReportCase):
    def test_top(self):
        self.assertEqual(self.output("--top", "p"), textwrap.dedent("""\
            p: cpu: 10.0s in 1,000 samples
               SELF         SUM  TOTAL        FUNCTION
              6.00s 60.0% 60.0%  6.00s 60.0%  copy
              3.00s 30.0% 90.0%  3.00s 30.0%  parse
              1.00s 10.0%  100%  6.00s 60.0%  draw
                  -        100%  9.00s 90.0%  main
            """))

    def test_tree(self):
        self.assertEqual(self.output("--tree", "p"), textwrap.dedent("""\
            p: cpu: 10.0s in 1,000 samples
              TOTAL         SELF        FUNCTION
              9.00s 90.0%      -        main
              6.00s 60.0%  1.00s 10.0%   draw
              5.00s 50.0%  5.00s 50.0%    copy
              3.00s 30.0%  3.00s 30.0%   parse
              1.00s 10.0%  1.00s 10.0%  copy
            """))

    def test_peek_gives_shares_of_the_function(self):
        self.assertEqual([line.split() for line in self.output("--peek=draw", "p").splitlines()[3:]],
                         [["6.00s", "100%", "1.00s", "16.7%", "caller", "main"],
                          ["6.00s", "60.0%", "1.00s", "10.0%", "draw"],
                          ["5.00s", "83.3%", "5.00s", "83.3%", "callee", "copy"]])

    def test_traces(self):
        self.assert_prints("--traces --limit=1 p", """
            p: cpu: 10.0s in 1,000 samples
            TOTAL STACK, leaf first

            5.00s 50.0% thread=ui
            copy
            draw
            main""")
        self.assertTrue(self.output("--traces", "--limit=1", "--invert", "p").endswith("main\n    draw\n    copy\n"))

    def test_labels(self):
        self.assert_prints("--labels p", """
            p: cpu: 10.0s in 1,000 samples
            TOTAL VALUE

            thread:
            8.00s 80.0% ui
            2.00s 20.0% io""")

    def test_info(self):
        self.assert_prints("--info --ignore=parse p", """
            profile p
            format pprof
            metric cpu
            unit nanoseconds
            metric kind amount
            total 10.0s
            step ignore parse
            left 7.00s
            samples 1,000
            metrics samples, cpu
            stacks 4""")

    def test_an_empty_answer_says_so(self):
        for args in ["--peek=absent"], ["--list=absent"]:
            self.assertIn("Nothing in this view matches 'absent'", self.output(*args, "p"))
        self.assertIn("No sample in this view has a label", self.output("--labels", "--focus=absent", "p"))

    def test_few_samples_are_noted(self):
        self.assertIn("Note: too few samples (40) for fine distinctions: a share of 10% could be off by 10 points",
                      self.output(self.write("few", profile_of({"a": 40}, "samples/count"))))


class Tsv(ReportCase):
    def assert_rows(self, report, *rows):
        table = self.table(report, "--metric=samples", "p")
        self.assertEqual([" ".join(table[0])] + [" ".join(row.values()).strip() for row in table], list(rows))

    def test_every_report(self):
        self.assert_rows("--top", "self total function module", "600 600 copy", "300 300 parse", "100 600 draw", "0 900 main")
        self.assert_rows("--tree", "depth total self function module", "1 900 0 main", "2 600 100 draw", "3 500 500 copy",
                         "2 300 300 parse", "1 100 100 copy")
        self.assert_rows("--peek=draw", "function relation other weight self", "draw caller main 600 100", "draw callee copy 500 500")
        self.assert_rows("--traces", "weight stack labels", "500 main;draw;copy thread=ui", "300 main;parse thread=ui",
                         "100 main;draw thread=io", "100 copy thread=io")
        self.assert_rows("--list=draw", "function file line self total source", "draw d.c 1 0 500", "draw d.c 2 100 100")
        self.assert_rows("--labels", "key value weight", "thread ui 800", "thread io 200")

    def test_values_are_unscaled(self):
        self.assertEqual(self.top("p")["copy"], (6000 * MS, 6000 * MS))
        self.assertEqual(self.info("p")["total"], str(10000 * MS))

    def test_no_cell_is_a_formula(self):
        self.write("odd", profile_of({"=cmd()": 2, "-[View draw]": 1}))
        self.assertEqual(self.column("function", "--top", "odd"), ["'=cmd()", "-[View draw]"])
        self.assertEqual(self.column("stack", "--traces", "odd"), ["'=cmd()", "-[View draw]"])


class Shape(ReportCase):
    def test_sort(self):
        for key, order in ("self", "copy parse draw main"), ("total", "main copy draw parse"), ("name", "copy draw main parse"):
            self.assertEqual(self.column("function", "--top", f"--sort={key}", "p"), order.split())
        self.assertEqual(self.column("function", "--tree", "--sort=self", "p"), "copy main parse draw copy".split())

    def test_limit(self):
        for report, rows in ("--top", 1), ("--tree", 1), ("--traces", 1), ("--labels", 1), ("--peek=.", 2), ("--list=.", 2):
            self.assertEqual(len(self.table(report, "--limit=1", "p")), rows, report)
        self.assertEqual(self.column("function", "--tree", "--limit=4", "p"), "main draw copy parse".split())

    def test_invert(self):
        self.assertEqual([row["depth"] + row["function"] for row in self.table("--tree", "--invert", "p")],
                         "1copy 2draw 3main 1parse 2main 1draw 2main".split())

    def test_by(self):
        self.write("q", profile_of({"/bin/app!main@m.c@2;/bin/app!f@m.c@7": 1}))
        for grouping, stack in (("functions", "main;f"), ("lines", "main m.c:2;f m.c:7"), ("files", "m.c"), ("modules", "app"),
                                ("addresses", "main m.c:2 0x3f2;f m.c:7 0x3e8")):
            self.assertEqual(self.stacks("q", f"--by={grouping}"), {stack: 1})

    def test_a_listing_is_of_functions_even_by_lines(self):
        self.assertEqual(self.output("--list=draw$", "--by=lines", "p"), self.output("--list=draw$", "p"))

    def test_names(self):
        self.write("q", profile_of({"example.org/shop/cart.(*Cart).Add": 1}))
        self.assertEqual(list(self.top("q", "--names=full")), ["example.org/shop/cart.(*Cart).Add"])
        self.assertEqual(list(self.top("q", "--names=short")), ["cart.(*Cart).Add"])

    def test_relative(self):
        self.assertRegex(self.output("--focus=draw", "p"), r"6\.00s +60\.0%  main")
        self.assertRegex(self.output("--focus=draw", "--relative", "p"), r"6\.00s +100%  main")

    def test_ascii(self):
        self.write("q", profile_of({"café": 1}))
        self.assertIn("café", self.output("q"))
        for report in REPORTS:
            self.assertTrue(self.output(report, "--ascii", "q").isascii())

    def test_output_file(self):
        self.assertEqual(self.output("--tree", "p", "-o", "out"), "")
        self.assertEqual((self.folder / "out").read_text(), self.output("--tree", "p"))
        self.assertIn("input", self.refusal("p", "--output=p"))
        self.assertEqual(self.info("p")["stacks"], "4")


class Spellings(ReportCase):
    def assert_same(self, given, usual):
        self.assertEqual(self.output(*given.split()), self.output(*usual.split()), given)

    def test_the_forms_of_an_option(self):
        self.assert_same("p", "--top p")
        self.assert_same("p --focus draw --tree", "--tree --focus=draw p")
        self.assertEqual(self.top("-", input=(self.folder / "p").read_bytes()), self.top("p"))
        self.assertEqual(self.top("--", self.write("-odd", profile_of({"a": 1}))), {"a": (1, 1)})

    def test_pprof_spellings(self):
        self.write("base", profile_of({"main": MS}))
        for given, usual in {
            "-top": "", "-text": "", "-top=true": "", "-tags": "--labels", "-peek draw": "--peek=draw", "-cum": "--sort=total",
            "-tree -flat": "--tree --sort=self", "-nodecount=2": "--limit=2", "-nodecount=0": "", "-nodecount=-1": "",
            "-sample_index=0": "--metric=samples", "-lines": "--by=lines", "-files": "--by=files", "-addresses": "--by=addresses",
            "-lines -functions": "", "-granularity=files": "--by=files", "-show_from=draw": "--show-from=draw",
            "-prune_from=draw": "--prune-from=draw", "-focus=": "", "-focus=draw -relative_percentages": "--focus=draw --relative",
            "-diff_base=base": "--diff=base", "-symbolize=none -trim=false -nodefraction=0 -edgefraction 0": "",
        }.items():
            self.assert_same(f"{given} p", f"{usual} p")
        self.output("-proto", "-output", "copy", "p")
        self.assertEqual(self.top("copy"), self.top("p"))

    def test_pprof_spellings_of_metrics(self):
        names = "alloc_objects alloc_space inuse_objects inuse_space contentions delay".split()
        self.write("q", bytes(Profile(*(f"{name}/count" for name in names)).stack("a", *range(1, 7))))
        for name in names:
            self.assertEqual(self.info("-total_delay" if name == "delay" else f"-{name}", "q")["metric"], name)
        self.write("q", bytes(Profile("space/bytes", "objects/count").stack("a", 1, 2)))
        self.assertEqual(self.info("-inuse_space", "q")["metric"], "space")

    def test_help_and_version(self):
        self.assertTrue(self.output("-h").startswith("Usage: ncprof "))
        self.assertIn("undo", self.output("--help=keys").lower())
        self.assertRegex(self.output("--version"), r"^ncprof \d")


class Statuses(ReportCase):
    def test_bad_usage(self):
        for args, words in {
            "": "name a profile", "--diff p": "--diff OLD NEW", "--colour p": "no option --colour", "p --focus": "needs a value",
            "--invert=no p": "takes no value", "--sort=size p": "self, total, name", "--format=csv p": "text, tsv",
            "--by=x p": "functions, lines", "--names=x p": "full, short, raw", "--pane=x p": "tree, flat",
            "--export=x p": "pprof, folded", "--input-format=x p": "pprof, ", "--limit=few p": "count of rows",
            "--limit=-2 p": "count of rows", "--top --tree p": "choose one", "--top --export=folded p": "choose one",
            "--format=tsv --export=folded p": "for reports", "--metric=heap p": "it has samples, cpu",
            "--metric=2 p": "it has samples, cpu", "--normalize p": "--diff", "--normalize --base=p p": "not with --base",
            "--peek=( p": "peek: bad pattern", "--list=( p": "list: bad pattern", "--help=me": "keys",
        }.items():
            with self.subTest(args):
                self.assertIn(words, self.refusal(*args.split(), status=2))

    def test_bad_input(self):
        for args in ["absent"], ["p", "absent"], ["--diff=absent", "p"]:
            self.assertRegex(self.refusal(*args), "^ncprof: absent: .*No such file")
        self.assertRegex(self.refusal("--input-format=folded", "p"), "^ncprof: p: ")

    def test_messages_are_printable(self):
        self.assertIn(r"\x1b[2J", self.refusal("\x1b[2J"))

    @unittest.skipUnless(os.path.exists("/dev/full"), "needs /dev/full")
    def test_a_full_disk(self):
        with open("/dev/full", "wb") as full:
            for report in [*REPORTS, "--help"]:
                self.assertIn("No space left", self.refusal(report, "p", stdout=full))


class Source(Case):
    def listed(self, path, *args, lines=(2,)):
        self.write("p", profile_of({f"f@{path}@{line}": 1 for line in lines}))
        return self.output("--list=f", "p", *args)

    def test_the_longest_tail_wins(self):
        self.write("x.c", "1\nshort tail\n")
        self.write("lib/x.c", "1\nlong tail\n")
        self.write("elsewhere/x.c", "1\nasked for\n")
        self.assertRegex(self.listed("/build/lib/x.c"), r"(?s) lib/x\.c\n.*2  long tail")
        self.assertIn("long tail", self.listed(r"C:\build\lib\x.c"))
        self.assertIn("asked for", self.listed("/build/lib/x.c", "--source-path=absent", "-source_path", "elsewhere/"))
        self.assertIn("asked for", self.listed(self.folder / "elsewhere" / "x.c"))

    def test_context_and_gaps(self):
        self.write("x.c", "".join(f"line{number}\n" for number in range(1, 100)))
        shown = [line.split()[-1] for line in self.listed("x.c", lines=(10, 40)).splitlines()[5:]]
        self.assertEqual(shown, [*(f"line{n}" for n in range(5, 16)), "...", *(f"line{n}" for n in range(35, 46))])

    def test_source_text_is_made_plain(self):
        self.write("x.c", b"\xef\xbb\xbfone\r\n\ta\tb\x1b[2J\xff")
        self.assertRegex(self.listed("x.c"), r"1  one\n.* 2      a   b\\x1b\[2J\\xff\n$")
        self.assertEqual(self.table("--list=f", "p")[0]["source"], r"a\tb\x1b[2J\xff")

    def test_without_the_right_source_the_figures_remain(self):
        self.assertRegex(self.listed("gone.c"), r"--source-path=DIR: gone\.c\n.*100% +2\n")
        self.assertIn("does not name the source file", self.listed(""))
        self.assertIn("no line numbers", self.listed("gone.c", lines=(0,)))
        self.write("x.c", "one line\n")
        self.assertRegex(self.listed("x.c"), r"(?s)too short.*100% +2\n")

    def test_only_regular_files_of_bounded_size_are_read(self):
        os.mkfifo(self.folder / "fifo.c")
        (self.folder / "folder.c").mkdir()
        (self.folder / "device.c").symlink_to("/dev/zero")
        os.truncate(self.folder / self.write("huge.c", "1\n2\n"), 2**24 + 1)
        for path in "fifo.c", "folder.c", "device.c", "huge.c":
            self.assertIn("no source", self.listed(path), path)


class OnATerminal(TerminalCase):
    LONG = "shop::Basket<std::map<std::string, std::vector<int> > >::add(std::string const&, unsigned long)"

    def printed(self, *args):
        self.start(*args, self.write("p", f"main;{self.LONG};{'界' * 60} 5000\n"))
        self.finish()
        return self.sent.decode().splitlines()

    def test_names_are_shortened_to_the_width(self):
        for report in "--top", "--tree", "--peek=.", "--traces":
            lines = self.printed(report)
            self.assertLessEqual(max(len(line) + line.count("界") for line in lines), 80, lines)
            self.assertTrue(any(re.search("Basket.*::add", line) for line in lines), lines)

    def test_names_stay_whole_when_asked_for_and_for_scripts(self):
        for option in "--names=full", "--format=tsv":
            self.assertIn(self.LONG, "".join(self.printed("--top", option)))
        self.assertIn(self.LONG, self.output("--top", "p"))


class Estimates(Case):
    def test_a_share_too_small_to_show_has_no_mark(self):
        tree = self.output("--tree", self.write("p", "events: Ir\nfn=main\n1 100000\ncfn=f\ncalls=1 1\n1 2\nfn=f\n1 2\n"))
        self.assertRegex(tree, r"~2 +<0.1%")
