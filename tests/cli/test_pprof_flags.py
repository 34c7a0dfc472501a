"""The flags and habits that people bring from pprof, held against pprof where it is installed."""
import re
import unittest
from pathlib import Path

from loopback import Reply, Server
from pprof_records import Profile, profile_of
from support import FIXTURES, NCPROF
from toolchain import ToolCase

MS = 10**6


class FlagCase(ToolCase):
    def setUp(self):
        super().setUp()
        profile = Profile("contentions/count", "delay/nanoseconds")
        for stack, count, delay, user in (("main@/src/app/m.c@1;lock@/src/app/l.c@2", 2, 4000, "ann"),
                                          ("main@/src/app/m.c@1;lock@/src/app/l.c@2", 6, 0, "bob"),
                                          ("main@/src/app/m.c@1;wait@/src/apple/w.c@3", 1, 3000, "ann"),
                                          ("main@/src/app/m.c@1", 1, 1000, "bob")):
            profile.stack(stack, count, delay * MS, labels={"user": user, "zone": "east"})
        self.write("p", bytes(profile))
        self.write("old", profile_of({"m;up": 1000 * MS, "m;down": 5000 * MS, "m;down;leaf": 1000 * MS}))
        self.write("new", profile_of({"m;up": 2000 * MS, "m;down": 1000 * MS, "m;down;leaf": 3000 * MS}))

    def milliseconds(self, *args):
        return {name: (own / MS, total / MS) for name, (own, total) in self.top(*args).items()}


class Flags(FlagCase):
    def test_unit(self):
        self.assertRegex(self.output("-top", "-unit=ms", "p"), r"8000ms(.|\n)*4000ms +50.0%.* lock")
        self.assertIn("0.07min", self.output("-top", "-unit=minutes", "p"))
        self.assertEqual(self.top("-unit=ms", "p"), self.top("p"))
        for unit in "auto", "minimum", "MB":
            self.assertEqual(self.output(f"-unit={unit}", "p"), self.output("p"))
        self.assertIn("such as ms", self.refusal("-unit=furlong", "p", status=2))

    def test_divide_by(self):
        self.assertEqual(self.milliseconds("-divide_by=4", "p")["main"], (250, 2000))
        self.assertEqual(self.milliseconds("-divide_by=0.5", "-diff_base=old", "new")["up"], (2000, 2000))
        self.assertIn("3.50s -> 3.00s", self.output("-divide_by=2", "-diff_base=old", "new"))
        for divisor in "0", "-1", "nan", "inf", "2x", "":
            self.refusal(f"-divide_by={divisor}", "p", status=2)

    def test_mean(self):
        self.assertEqual(self.milliseconds("-mean", "p"), {"lock": (500, 500), "wait": (3000, 3000), "main": (1000, 800)})
        self.assertEqual(self.stacks("-mean", "-tagfocus=user=ann", "p"), {"main;lock": 2000 * MS, "main;wait": 3000 * MS})
        self.assertIn("means over contentions, and shares are of the mean of all, 800ms", self.output("-mean", "p"))
        self.assertIn("is for --top", self.refusal("-mean", "-proto", "p", status=2))
        self.assertIn("comparison", self.refusal("-mean", "-diff_base=p", "p", status=2))

    def test_drop_negative(self):
        self.assertEqual(set(self.top("-drop_negative", "-diff_base=old", "new")), {"up", "leaf"})
        rows = self.table("--peek=.", "-drop_negative", "-diff_base=new", "old")
        self.assertEqual({(row["function"], row["other"]) for row in rows}, {("m", "down"), ("down", "m")})
        self.assertIn("is for --top", self.refusal("-drop_negative", "--tree", "p", status=2))

    def test_tagleaf(self):
        self.assertEqual(self.stacks("-tagleaf=zone,user", "-focus=wait", "p"), {"main;wait;zone=east;user=ann": 3000 * MS})
        for report in "--tree", "--peek=.", "--list=.", "--labels", "--export=svg":
            self.output("-tagleaf=user", report, "p")
        self.output("-tagleaf=user", "-proto", "-o", "saved", "p")
        self.assertEqual(self.top("saved"), self.top("-tagleaf=user", "p"))
        self.assertIn("tagleaf", self.refusal("-tagleaf=absent", "p", status=2))

    def test_trim_path(self):
        self.assertEqual(set(self.top("-files", "-trim_path=/other:/src/app", "p")), {"m.c", "l.c", "/src/apple/w.c"})
        self.write("here/l.c", "void lock(void)\n{ spin(); }\n")
        self.assertIn("spin()", self.output("-list=lock", "-trim_path=/src/app/", "-source_path=here", "p"))

    def test_a_flag_that_only_pprof_has_names_the_nearest(self):
        for flag, nearest in ("-svg", "--export=svg"), ("-http=:8080", "ncprof FILE"), ("-call_tree", "--tree"):
            self.assertIn(nearest, self.refusal(flag, "p", status=2))
        self.assertNotIn("pprof's", self.refusal("-nonsense", "p", status=2))


class AgainstPprof(FlagCase):
    def test_figures_agree(self):
        for args in ("-mean p", "-divide_by=4 p", "-mean -divide_by=2 p", "-mean -focus=lock p", "-tagleaf=zone,user p",
                     "-drop_negative -diff_base=old new", "-drop_negative -base=new old",
                     "-files -trim_path=/src/app p"):
            table = self.tool("pprof", "-top", "-unit=ms", "-nodefraction=0", "-symbolize=none", *args.split())
            rows = [line.split() for line in table.partition("cum%\n")[2].splitlines()]
            theirs = {row[5]: (float(row[0].removesuffix("ms")), float(row[3].removesuffix("ms"))) for row in rows}
            ours = {name.rpartition("=")[2]: pair for name, pair in self.milliseconds(*args.split()).items()}
            self.assertEqual(ours, theirs, args)

    def test_every_flag_is_taken_or_answered(self):
        self.tool("pprof", "-top", "p")
        flags = set(re.findall(r"^ +(-[a-z_]+)", self.tool("sh", "-c", "pprof -h 2>&1; true"), re.MULTILINE))
        self.assertGreater(len(flags), 50)
        unanswered = {flag for flag in flags if f"no option {flag}\n".encode() in self.run_ncprof(flag).stderr}
        self.assertLessEqual(unanswered, {"-noinlines"})


@unittest.skipUnless(Path(NCPROF).with_name("ncprof-fetch").exists(), "ncprof-fetch needs libcurl and jansson")
class Endpoints(FlagCase):
    def setUp(self):
        super().setUp()
        self.server = Server(self, lambda request: Reply((self.folder / "p").read_bytes()))
        self.address = self.server.url.removeprefix("http://") + "/debug/pprof/heap"

    def test_the_scheme_may_be_left_out(self):
        self.assertEqual(self.top(self.address), self.top("p"))
        self.assertEqual(self.top("--diff", self.address, "p")["lock"], (0, 0))
        self.assertEqual([request.path for request in self.server.requests], ["/debug/pprof/heap"] * 2)

    def test_a_folder_of_that_name_comes_first(self):
        self.assertEqual(set(self.top(self.write(self.address, "local 1\n"))), {"local"})
        self.refusal(self.address + "-absent")
        self.assertEqual(self.server.requests, [])

    def test_seconds(self):
        self.output("-seconds=2", self.address)
        self.output("-seconds", "3", f"http://{self.address}?seconds=9&gc=1")
        self.assertEqual([request.query for request in self.server.requests], [{"seconds": "2"}, {"gc": "1", "seconds": "3"}])
        self.assertIn("is for a URL", self.refusal("-seconds=2", "p", status=2))
        self.assertIn("whole count", self.refusal("-seconds=0", self.address, status=2))


class NoInput(ToolCase):
    def test_gmon_out_opens_with_a_out(self):
        self.compile(FIXTURES / "gprof" / "shop.c", "a.out", "-O0", "-pg")
        self.tool("./a.out")
        self.assertEqual(self.calls(), self.calls("a.out", "gmon.out"))
        self.assertTrue(self.calls())
        self.write("perf.data", "first 1\n")
        self.assertEqual(set(self.top()), {"first"})


if __name__ == "__main__":
    unittest.main()
