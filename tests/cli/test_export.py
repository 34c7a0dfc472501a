"""Exports: seeded round trips, what each format cannot hold, and how files are written."""
import gzip
import json
import os
import pty
import random
import re
import resource
import shutil
import signal
import stat
import subprocess
import unittest
from collections import defaultdict
from decimal import Decimal

from support import Case

SEEDS = range(8)
CPU = [("samples", "count"), ("cpu", "nanoseconds")]
HEAP = [("alloc_space", "bytes"), ("inuse_objects", "count"), ("inuse_space", "bytes")]
NAMES = ["main", "run", "parse", "pkg.(*T).Method", "-[NSView draw]", "f(int, char)", "größe", "𝒳",
         'say "hi" \\', "std::vector<int>::at", "alloc", "free"]
STEPS = [[], ["--hide=parse|alloc"], ["--focus=run", "--ignore=free"], ["--show-from=run"],
         ["--tagroot=user"], ["--collapse-recursion", "--tagfocus=user=ann"]]


def varint(value):
    value %= 1 << 64
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def message(*fields):
    return b"".join(varint(number << 3) + varint(value) if isinstance(value, int) else
                    varint(number << 3 | 2) + varint(len(value)) + value for number, value in fields)


def pprof(types, samples, *extra):
    """A sample is (locations from the root, values, labels); a location, names from the outermost."""
    strings, functions, locations = {b"": 0}, {}, {}

    def string(text):
        return strings.setdefault(text.encode() if isinstance(text, str) else text, len(strings))

    def label(key, value):
        return message((1, string(key)), *([(2, string(value))] if isinstance(value, str) else
                                           [(3, value), (4, string("bytes"))]))

    fields = [(1, message((1, string(name)), (2, string(unit)))) for name, unit in types]
    for stack, values, labels in samples:
        ids = [locations.setdefault(place, len(locations) + 1) for place in reversed(stack)]
        fields.append((2, message(*((1, n) for n in ids), *((2, value) for value in values),
                                  *((3, label(*item)) for item in labels.items()))))
    for place, number in locations.items():
        lines = [(4, message((1, functions.setdefault(name, len(functions) + 1)), (2, 10 + len(place))))
                 for name in reversed(place)]
        fields.append((4, message((1, number), (2, 1), (3, 0x1000 + sum(map(len, place))), *lines)))
    fields += [(5, message((1, number), (2, string(name)), (4, string(f"src/{len(name)}.c"))))
               for name, number in functions.items()]
    fields.append((3, message((1, 1), (2, 0x1000), (3, 0x9000), (5, string("/bin/app")), (7, 1))))
    fields.append((11, message((1, string("cpu")), (2, string("nanoseconds")))))
    return message(*fields, *extra, *((6, text) for text in strings))


def plain(types, stacks):
    """From {"root;leaf": value}, which every type gets."""
    return pprof(types, [([(name,) for name in stack.split(";")], [value] * len(types), {})
                         for stack, value in stacks.items()])


def random_profile(seed, types=CPU, low=0):
    """With inlining, recursion, labels, bare addresses, empty stacks and zeros."""
    dice = random.Random(seed)
    places = [tuple(dice.choices(NAMES, k=dice.choice([1, 1, 2, 3]))) for _ in range(12)] + [()]
    samples = [(dice.choices(places, k=dice.randrange(7)),
                [dice.choice([0, 1, dice.randrange(low, 1000), dice.randrange(10**12)]) for _ in types],
                dice.choice([{}, {"user": "ann"}, {"user": "bo", "size": dice.choice([0, 64])}]))
               for _ in range(60)]
    return pprof(types, samples, (9, 1_700_000_000 * 10**9), (10, 10**10), (12, 10**7))


def speedscope_stacks(document):
    """{profile's name: {"root;leaf": weight}}"""
    frames = document["shared"]["frames"]
    return {profile["name"]: {";".join(frames[index]["name"] for index in stack): weight
                              for stack, weight in zip(profile["samples"], profile["weights"], strict=True)}
            for profile in document["profiles"]}


class ExportCase(Case):
    def export(self, kind, *args, to="out"):
        self.assertEqual(self.output(f"--export={kind}", "-o", to, *args), "")
        return to

    def text(self, kind, *args):
        return self.output(f"--export={kind}", *args)

    def traces(self, *args):
        """{(stack, labels): weight}, without the label that names a merged file."""
        sums = defaultdict(Decimal)
        for row in self.table("--traces", *args):
            labels = sorted(item for item in row["labels"].split(", ") if item and item[:5] != "file=")
            sums[row["stack"], *labels] += Decimal(row["weight"])
        return {key: round(weight, 1) for key, weight in sums.items() if round(weight, 1)}

    def reads(self, format_name):
        if "built without" in self.run_ncprof(f"--input-format={format_name}", "out").stderr.decode():
            self.skipTest(f"this build cannot read {format_name}")


class RoundTrips(ExportCase):
    def test_pprof_keeps_every_metric_label_line_and_address(self):
        for seed in SEEDS:
            source = self.write("in", random_profile(seed, low=-1000))
            for steps in STEPS:
                with self.subTest(seed=seed, steps=steps):
                    out = self.export("pprof", source, *steps)
                    for shape in ["--metric=samples"], ["--by=lines"], ["--by=addresses"]:
                        if "--collapse-recursion" not in steps or "--by" not in shape[0]:
                            self.assertEqual(self.traces(out, *shape), self.traces(source, *steps, *shape))

    def test_pprof_keeps_the_facts_and_opens_on_the_views_metric(self):
        source = self.write("in", random_profile(0))
        out = self.export("pprof", source, "--metric=samples")
        self.assertEqual(gzip.decompress((self.folder / out).read_bytes())[0], 0x0a)
        before, after = self.info(source, "--metric=samples"), self.info(out)
        for key in "metric", "unit", "total", "period", "duration", "program":
            self.assertEqual(after[key], before[key])

    def test_pprof_holds_nothing_that_a_step_removed(self):
        source = self.write("in", plain(CPU, {"main;secret;leaf": 1, "main;private": 2}))
        out = self.export("pprof", source, "--hide=^sec", "--ignore=^pri")
        self.assertNotRegex(gzip.decompress((self.folder / out).read_bytes()), b"secret|private")

    def test_folded_and_speedscope_keep_the_views_stacks(self):
        for kind in "folded", "speedscope":
            for seed in SEEDS:
                source = self.write("in", random_profile(seed, low=-1000 if kind == "folded" else 0))
                for steps in STEPS + [["--by=files"]]:
                    with self.subTest(kind=kind, seed=seed, steps=steps):
                        expected = {stack: n for stack, n in self.stacks(source, *steps).items() if n}
                        out = self.export(kind, source, *steps)
                        self.reads(kind)
                        if expected:
                            self.assertEqual(self.stacks(out), expected)

    def test_comparisons(self):
        for kind in "pprof", "folded":
            for seed in SEEDS:
                with self.subTest(kind=kind, seed=seed):
                    both = ["--diff", self.write("old", random_profile(seed)),
                            self.write("new", random_profile(seed + 100))]
                    out = self.export(kind, *both)
                    self.assertEqual(self.top(out), self.top(*both))
                    self.assertEqual(self.info(out)["total"], self.info(*both)["total"])

    def test_merging_exports_equals_merging_their_inputs(self):
        for types in CPU, HEAP:
            for seed in SEEDS:
                files = [self.write(f"in{n}", random_profile(seed * 10 + n % 5, types)) for n in range(7)]
                parts = [self.export("pprof", *files[:3], to="a"), self.export("pprof", *files[3:6], to="b")]
                parts = [self.export("pprof", *parts, to="ab"), files[6]]
                for metric, _ in types:
                    with self.subTest(seed=seed, metric=metric):
                        self.assertEqual(self.traces(*parts, f"--metric={metric}"),
                                         self.traces(*files, f"--metric={metric}"))

    def test_estimated_stacks_say_so(self):
        source = self.write("in", "events: Ir\nfn=main\n1 5\ncfn=work\ncalls=1 1\n1 7\nfn=work\n1 7\n")
        self.assertRegex(self.text("folded", source), "^# .*estimated")
        self.assertIn("estimated", json.loads(self.text("speedscope", source))["name"])
        self.assertIn("are estimates", self.output("--tree", self.export("pprof", source)))

    def test_large_and_deep(self):
        dice = random.Random(1)
        stacks = {";".join(f"f{dice.randrange(5000)}" for _ in range(40)): n + 1 for n in range(8000)}
        stacks[";".join(["deep", "er"] * 50000)] = 1
        source = self.write("in", "".join(f"{stack} {count}\n" for stack, count in stacks.items()))
        self.assertEqual(self.text("folded", self.export("pprof", source)), (self.folder / source).read_text())


class Fractions(ExportCase):
    def test_pprof_takes_a_finer_unit_for_a_normalised_figure(self):
        types = [("cpu", "seconds")]
        out = self.export("pprof", "--normalize", "--diff", self.write("old", plain(types, {"a": 1})),
                          self.write("new", plain(types, {"a": 1, "b": 3})))
        self.assertEqual(self.info(out)["unit"], "nanoseconds")
        self.assertEqual(self.top(out), {"a": (-750_000_000,) * 2, "b": (750_000_000,) * 2})

    def test_rounding_does_not_add_up_and_is_stated(self):
        new = plain(CPU, {f"main;f{n}": 1 for n in range(300)})
        out = self.export("pprof", "--normalize", "--diff", self.write("old", plain(CPU, {"old": 100})),
                          self.write("new", new))
        self.assertEqual(self.top(out)["main"], (0, 100))
        self.assertIn("rounded", self.output("--info", out))

    def test_only_pprof_cannot_hold_fractions_of_a_count(self):
        source = self.write("in", "a;b 1.25\na 0.000001\n")
        self.assertIn("whole numbers", self.refusal("--export=pprof", source, "-o", "out"))
        self.assertEqual(os.listdir(self.folder), ["in"])
        self.assertEqual(self.text("folded", source), "a;b 1.25\na 0.000001\n")
        self.assertEqual(speedscope_stacks(json.loads(self.text("speedscope", source))),
                         {"samples": {"a;b": 1.25, "a": 0.000001}})

    def test_a_mean_is_exported_as_shown(self):
        files = [self.write(f"in{n}", plain(HEAP, {"a": n})) for n in (1, 2)]
        self.assertEqual(self.text("folded", *files), "a 1.5\n")
        self.assertEqual(self.text("folded", *files, "--metric=alloc_space"), "a 3\n")


class Folded(ExportCase):
    def test_equal_stacks_are_summed(self):
        source = self.write("in", "a;x;b 1\na;c 5\na;y;b 2\n")
        self.assertEqual(self.text("folded", source, "--hide=^[xy]$"), "a;b 3\na;c 5\n")

    def test_a_comparison_has_before_then_after(self):
        self.assertEqual(
            sorted(self.text("folded", "--diff", self.write("old", "a;b 1\na;gone 4\n"),
                             self.write("new", "a;b 2\n")).splitlines()), ["a;b 1 2", "a;gone 4 0"])

    def test_any_name_reads_back_as_one_frame(self):
        names = ["a;b", "open[", "]close", "[u8; 2]", "two\nlines", "\x1b[2J\u202e",
                 " padded ", b"stray\xff\0"]
        source = self.write("in", pprof(CPU, [([(name,) for name in names[n:]], [1, 1], {}) for n in range(8)]))
        self.assertRegex(self.text("folded", source), r"\A[ -~\n]*\Z")
        totals = sorted(total for _, total in self.top(self.export("folded", source)).values())
        self.assertEqual(totals, list(range(1, 9)))

    def test_a_hash_is_escaped_only_where_it_would_start_a_comment(self):
        self.assertEqual(self.text("folded", self.write("in", plain(CPU, {"#a;#b": 1, "```": 2}))),
                         "\\x23a;#b 1\n\\x60`` 2\n")

    def test_namesakes_of_different_modules_stay_apart(self):
        source = self.write("in", "app 1 1.000000: 5 cycles:\n\t10 init (/lib/a.so)\n\t20 init (/lib/b.so)\n"
                            "\t30 main (/bin/app)\n\n")
        self.assertEqual(self.text("folded", source), "main;init (in b.so);init (in a.so) 5\n")
        self.assertEqual(len(self.table("--top", self.export("pprof", source))), 3)

    def test_names_that_end_in_a_number_make_no_comparison(self):
        out = self.export("folded", self.write("in", plain(CPU, {"a;worker 1": 10, "b;worker 2": 30})))
        self.assertEqual(self.stacks(out), {"a;worker 1": 10, "b;worker 2": 30})


class Speedscope(ExportCase):
    def test_the_document(self):
        names = ['q"\\', "tab\t\x1b\x85\u202e𝒳", b"stray\xff\0"]
        source = self.write("in", pprof([("wall", "ms")], [([(name,) for name in names], [7], {})]))
        text = self.text("speedscope", source)
        self.assertRegex(text, r"\A[ -~\n]*\Z")
        document = json.loads(text)
        self.assertEqual(document["$schema"], "https://www.speedscope.app/file-format-schema.json")
        profile, = document["profiles"]
        self.assertEqual([profile[key] for key in ("type", "unit", "startValue", "endValue")],
                         ["sampled", "milliseconds", 0, 7])
        self.assertEqual(speedscope_stacks(document), {"wall": {";".join(names[:2]) + ";stray\\xff\\x00": 7}})

    def test_a_unit_that_it_lacks_is_converted(self):
        profile, = json.loads(self.text("speedscope", self.write("in", plain([("a", "kB")], {"f": 3}))))["profiles"]
        self.assertEqual((profile["unit"], profile["weights"]), ("bytes", [3072]))

    def test_a_profile_for_each_thread(self):
        source = self.write("in", "Analysis of sampling app (pid 1) every 1 millisecond\nCall graph:\n"
                            "    5 Thread_1\n    + 5 main  (in app) + 4  [0x1004]\n"
                            "    5 Thread_2\n      5 work  (in app) + 4  [0x2004]\n")
        threads = speedscope_stacks(json.loads(self.text("speedscope", source)))
        self.assertEqual(list(threads.values()), [{"main": 5}, {"work": 5}])
        self.assertIn("Thread_2", list(threads)[1])

    def test_an_empty_view(self):
        document = json.loads(self.text("speedscope", self.write("in", "a;b 1\n"), "--ignore=a"))
        self.assertEqual(speedscope_stacks(document), {"samples": {}})

    def test_says_what_it_cannot_hold(self):
        self.assertIn("a comparison", self.refusal("--export=speedscope", self.write("two", "a;b 1 2\n")))
        self.assertIn("negative", self.refusal("--export=speedscope", self.write("less", "a;b -1\n")))


@unittest.skipUnless(shutil.which("pprof"), "Google's pprof is not on PATH")
class GooglesPprof(ExportCase):
    def its_top(self, name, unit):
        text = subprocess.run(["pprof", "-top", "-symbolize=none", "-trim=false", f"-unit={unit}", name],
                              cwd=self.folder, check=True, capture_output=True, text=True).stdout
        rows = re.findall(r"^ *(-?\d+)[a-zA-Z]* +\S+% +\S+% +(-?\d+)[a-zA-Z]* +\S+%  (.*?)(?: \(\S*inline\))?$", text, re.M)
        return {name: (int(flat), int(total)) for flat, total, name in rows if name in NAMES}

    def our_top(self, *args):
        return {name: row for name, row in self.top(*args).items() if name in NAMES and any(row)}

    def test_reads_the_same_figures(self):
        new, old = self.write("new", random_profile(1)), self.write("old", random_profile(2))
        for args in [[new, *steps] for steps in STEPS] + [["--diff", old, new], [old, new]]:
            with self.subTest(args=args):
                self.assertTrue(self.our_top(*args))
                self.assertEqual(self.its_top(self.export("pprof", *args), "ns"), self.our_top(*args))

    def test_reads_a_mean(self):
        files = [self.write(f"in{n}", plain(HEAP, {"main;run": n})) for n in (10, 20, 60)]
        self.assertEqual(self.its_top(self.export("pprof", *files), "B"), {"main": (0, 30), "run": (30, 30)})


class Files(ExportCase):
    CONTENT = "a;b 1\n"

    def setUp(self):
        super().setUp()
        self.write("in", self.CONTENT)

    def test_an_input_is_never_replaced(self):
        self.write("dir/one", self.CONTENT)
        os.symlink("in", self.folder / "soft")
        os.link(self.folder / "in", self.folder / "hard")
        cases = [["in", "-o", name] for name in ("in", "./dir/../in", "soft", "hard")]
        cases += [["dir", "-o", "dir/one"], ["--diff", "in", "dir/one", "-o", "in"], ["-", "-o", "in"]]
        for args in cases:
            with open(self.folder / "in") as source:
                self.assertIn("one of the inputs", self.refusal("--export=pprof", *args, stdin=source))
        for name in "in", "dir/one":
            self.assertEqual((self.folder / name).read_text(), self.CONTENT)

    def test_permissions(self):
        self.output("--export=folded", "in", "-o", "new", umask=0o027)
        self.assertEqual(stat.S_IMODE((self.folder / "new").stat().st_mode), 0o640)
        (self.folder / "new").chmod(0o604)
        self.export("folded", "in", to="new")
        self.assertEqual(stat.S_IMODE((self.folder / "new").stat().st_mode), 0o604)

    def test_a_link_stays_a_link_even_if_it_dangles(self):
        (self.folder / "dir").mkdir()
        os.symlink("../target", self.folder / "dir/link")
        for _ in range(2):
            self.export("folded", "in", to="dir/link")
            self.assertTrue((self.folder / "dir/link").is_symlink())
            self.assertEqual((self.folder / "target").read_text(), self.CONTENT)

    def test_a_fifo_is_written_directly(self):
        os.mkfifo(self.folder / "fifo")
        with open(os.open(self.folder / "fifo", os.O_RDONLY | os.O_NONBLOCK)) as reader:
            self.export("folded", "in", to="fifo")
            self.assertEqual(reader.read(), self.CONTENT)

    def test_dev_stdout_appends_to_a_redirected_file(self):
        with open(self.folder / self.write("log", "first\n"), "a") as log:
            self.run_ncprof("--export=folded", "in", "-o", "/dev/stdout", stdout=log)
        self.assertEqual((self.folder / "log").read_text(), "first\n" + self.CONTENT)

    def test_a_full_disk_leaves_the_old_file_and_nothing_else(self):
        self.write("in", random_profile(0))
        self.write("out", "old")
        for kind in "pprof", "folded", "speedscope":
            message = self.refusal(f"--export={kind}", "in", "-o", "out",
                                   preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)))
            self.assertIn("out: File too large", message)
            self.assertEqual((self.folder / "out").read_text(), "old")
            self.assertEqual(sorted(os.listdir(self.folder)), ["in", "out"])

    def test_a_bad_path_is_named(self):
        self.assertIn("absent/out: No such file", self.refusal("--export=folded", "in", "-o", "absent/out"))
        self.assertIn("Is a directory", self.refusal("--export=folded", "in", "-o", "."))

    def test_a_closed_pipe_ends_quietly(self):
        reader, writer = os.pipe()
        os.close(reader)
        done = self.run_ncprof("--export=folded", "in", stdout=writer)
        os.close(writer)
        self.assertEqual((done.returncode, done.stderr), (-signal.SIGPIPE, b""))

    def test_binary_is_kept_from_a_terminal(self):
        controller, terminal = pty.openpty()
        self.addCleanup(os.close, controller)
        self.addCleanup(os.close, terminal)
        self.assertIn("use -o", self.refusal("--export=pprof", "in", stdout=terminal))
        self.assertEqual(self.run_ncprof("--export=folded", "in", stdout=terminal).returncode, 0)
