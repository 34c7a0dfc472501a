"""The flags and habits that people bring from pprof, held against pprof where it is installed."""
import os
import re
import unittest
from pathlib import Path

from loopback import Reply, Server
from pprof_records import Profile, profile_of
from support import FIXTURES, NCPROF
from toolchain import ToolCase

MS = 10**6
REQUESTS = {
    "-seconds=2 HOST/heap": ("/heap", {"seconds": "2"}),
    "-seconds 3 http://HOST/heap?seconds=9&gc=1": ("/heap", {"gc": "1", "seconds": "3"}),
    "-seconds=0 HOST/heap?seconds=9": ("/heap", {"seconds": "9"}),
    "-seconds=-1 HOST/heap": ("/heap", {}),
    "-seconds=2 -diff_base=HOST/heap HOST/heap": ("/heap", {"seconds": "2"}),
    "-seconds=2 HOST": ("/debug/pprof/profile", {"seconds": "2"}),
    "-seconds=2 http://HOST/": ("/debug/pprof/profile", {"seconds": "2"}),
    "HOST": ("/debug/pprof/profile", {}),
}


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
        profile.stack("main@/src/app/m.c@1;lock@/src/app/l.c@2", 2, 6000 * MS, labels={"user": "ann", "zone": "east"})
        self.write("later", bytes(profile))
        self.write("old", profile_of({"m;up": 1000 * MS, "m;down": 5000 * MS, "m;down;leaf": 1000 * MS}))
        self.write("new", profile_of({"m;up": 2000 * MS, "m;down": 1000 * MS, "m;down;leaf": 3000 * MS}))

    def columns(self, names, *args):
        return {tuple(row[name] for name in names.split()) for row in self.table(*args)}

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
        self.assertEqual(self.top("-mean_delay", "p"), self.top("-mean", "p"))
        self.assertEqual(self.top("-mean=false", "p"), self.top("p"))
        self.assertEqual(self.stacks("-mean", "-tagfocus=user=ann", "p"), {"main;lock": 2000 * MS, "main;wait": 3000 * MS})
        self.assertIn("means over contentions, and shares are of the mean of all, 800ms", self.output("-mean", "p"))
        self.assertEqual(self.top("-mean", "-tagfocus=user=bob", "-focus=lock", "p"), {})

    def test_means_of_lines_and_labels(self):
        self.assertEqual(self.columns("function line total", "-mean", "-list=.", "p"),
                         {("main", "1", str(800 * MS)), ("lock", "2", str(500 * MS)), ("wait", "3", str(3000 * MS))})
        self.assertLessEqual({("east", str(800 * MS)), ("bob", "142857142.857")}, self.columns("value weight", "-mean", "-tags", "p"))

    def test_the_mean_of_a_comparison_is_that_of_what_was_added(self):
        for base in "-base=p", "-diff_base=p":
            self.assertEqual(self.milliseconds("-mean", base, "later")["lock"], (3000, 3000))
        self.assertIn("shares are of the mean before, 800ms", self.output("-mean", "-diff_base=p", "later"))
        for other in "-normalize", "--per=run", "--fail-over=5%":
            self.assertIn("--mean", self.refusal("-mean", other, "-diff_base=p", "later", status=2))

    def test_drop_negative(self):
        comparison = "-drop_negative", "-diff_base=old", "new"
        self.assertEqual(set(self.top(*comparison)), {"up", "leaf"})
        self.assertEqual(set(self.stacks(*comparison)), {"m;up", "m;down;leaf"})
        self.assertEqual(self.columns("function", "-list=.", *comparison), {("up",), ("leaf",)})
        self.assertNotIn("down\n", self.output("--summary", *comparison).partition("Hot")[0])
        self.assertEqual(self.columns("function other", "--peek=.", "-drop_negative", "-diff_base=new", "old"),
                         {("m", "down"), ("down", "m")})
        self.assertEqual(self.columns("value", "-tags", "-drop_negative", "-base=later", "-tagfocus=user=ann", "p"), set())

    def test_drop_negative_keeps_the_way_to_what_grew(self):
        self.write("old", "m;a;b;up 1\nm;a;b 9\nm;a;down 5\nm;c;down 9\nm;d 1\n")
        self.write("new", "m;a;b;up 2\nm;d 2\n")
        for limit in "--limit=0", "--limit=20":
            rows = self.table("--tree", limit, "-drop_negative", "-diff_base=old", "new")
            self.assertEqual([row["depth"] + row["function"] for row in rows], ["1m", "2a", "3b", "4up", "2d"])

    def test_a_flag_that_cannot_apply_is_a_note(self):
        for flag in "-mean", "-drop_negative", "-seconds=2":
            for output in "-proto", "--info":
                done = self.run_ncprof(flag, output, "p")
                self.assertEqual((done.returncode, done.stdout), (0, self.run_ncprof(output, "p").stdout))
                self.assertIn(b"has no effect", done.stderr)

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
                     "-files -trim_path=/src/app p", "-mean_delay p", "-mean -base=p later", "-mean -diff_base=p later"):
            table = self.tool("pprof", "-top", "-unit=ms", "-nodefraction=0", "-symbolize=none", *args.split())
            rows = [line.split() for line in table.partition("cum%\n")[2].splitlines()]
            theirs = {row[5]: (float(row[0].removesuffix("ms")), float(row[3].removesuffix("ms"))) for row in rows}
            ours = {name.rpartition("=")[2]: pair for name, pair in self.milliseconds(*args.split()).items()}
            self.assertEqual(ours, theirs, args)

    def test_units_agree(self):
        self.write("heap", profile_of({"a": 90378665}, "space/bytes"))
        self.write("cpu", profile_of({"a": 7290_410 * MS}))
        for name, figures in (("cpu", {"ns": "7290410000000ns", "us": "7290410000us", "ms": "7290410ms", "s": "7290.41s",
                                       "Seconds": "7290.41s", "hours": "2.03h"}),
                              ("heap", {"b": "90378665B", "kB": "88260.42kB", "mbyte": "86.19MB", "GB": "0.08GB"})):
            for unit, figure in figures.items():
                args = "-top", f"-unit={unit}", name
                self.assertEqual(self.output(*args).splitlines()[-1].split()[0], figure)
                self.assertEqual(self.tool("pprof", *args).splitlines()[-1].split()[0].removesuffix("rs"), figure)

    def test_every_flag_is_taken_or_answered(self):
        self.tool("pprof", "-top", "p")
        flags = set(re.findall(r"^ +(-[a-z_]+)", self.tool("sh", "-c", "pprof -h 2>&1; true"), re.MULTILINE))
        self.assertGreater(len(flags), 50)
        unanswered = {flag for flag in flags if f"no option {flag}\n".encode() in self.run_ncprof(flag).stderr}
        self.assertEqual(unanswered, set())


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

    def check_requests(self, run):
        host = self.server.url.removeprefix("http://")
        for args, (path, query) in REQUESTS.items():
            self.server.requests.clear()
            run("-top", *args.replace("HOST", host).split())
            self.assertEqual({(request.path, tuple(sorted(request.query.items()))) for request in self.server.requests},
                             {(path, tuple(sorted(query.items())))}, args)

    def test_seconds(self):
        self.check_requests(self.output)
        self.assertIn("whole count", self.refusal("-seconds=soon", self.address, status=2))

    def test_pprof_asks_for_the_same(self):
        environment = {**os.environ, "PPROF_TMPDIR": str(self.folder)}
        self.check_requests(lambda *args: self.tool("pprof", "-symbolize=none", *args, env=environment))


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
