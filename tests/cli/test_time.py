"""Rates, series of profiles, ranges of time and the timeline."""
import json
import random
from collections import Counter
from decimal import Decimal

from pprof_records import DURATION, PERIOD, PERIOD_TYPE, TIME, Profile
from support import Case

SECOND = 10**9
EPOCH = 1_800_000_000 * SECOND
HEAP = "alloc_space/bytes", "inuse_space/bytes"


def cpu(stacks, seconds, at=0):
    """Values are seconds, sampled at 100 Hz."""
    profile = Profile("samples/count", "cpu/nanoseconds")
    for stack, value in stacks.items():
        profile.stack(stack, round(value * 100), round(value * SECOND))
    profile.add(PERIOD_TYPE, profile.value_type("cpu/nanoseconds")).add(PERIOD, SECOND // 100)
    return bytes(profile.add(TIME, EPOCH + at * SECOND).add(DURATION, round(seconds * SECOND)))


def heap(stacks, at):
    """Values are (allocated, in use)."""
    profile = Profile(*HEAP)
    for stack, values in stacks.items():
        profile.stack(stack, *values)
    return bytes(profile.add(TIME, EPOCH + at * SECOND))


def perf_text(samples):
    """Each is (milliseconds, thread, stack from the root)."""
    return "".join(f"app 1/{thread} {100 + at / 1000:.6f}: 1000000 cpu-clock:\n"
                   + "".join(f"\t1000 {name}+0x1 (/bin/app)\n" for name in reversed(stack.split(";"))) + "\n"
                   for at, thread, stack in samples)


def slow_phase():
    """One thread that is always busy, and from 3 s to 4 s busy with something else."""
    return perf_text((at, 1, "main;serve;rebuild" if 3000 <= at < 4000 and at % 40 else
                      "main;serve;parse" if at % 30 else "main;serve;render") for at in range(0, 8000, 10))


class TimeCase(Case):
    def selfs(self, *args):
        return {name: own for name, (own, _) in self.top(*args).items() if own}

    def title(self, *args):
        return self.output("--top", *args).split("\n")[0]

    def minutes(self, count, spike=None):
        return [self.write(f"cpu/{(n * 7) % count}", cpu({"main;f": 2} | ({"main;g": 6} if n == spike else {}), 10, 60 * n))
                for n in range(count)]

    def leak(self, count):
        return [self.write(f"heap/{n}", heap({"main;leak": (1000 * n, 1000 * n), "main;pool": (9000 * n, 50000 + 9000 * (n % 2))},
                                             60 * n)) for n in range(1, count + 1)]


class Rates(TimeCase):
    def compare(self, before, after, *args):
        return "--diff", self.write("old", cpu({"f": 10}, before)), self.write("new", cpu({"f": 12}, after)), *args

    def test_the_title_and_the_details_give_the_rate(self):
        path = self.write("p", cpu({"f": 45}, 30))
        self.assertIn("1.50 cores for 30.0s", self.title(path))
        self.assertEqual(self.info(path)["rate"], "1.50 cores")
        bytes_ = self.write("b", bytes(Profile("alloc_space/bytes").stack("f", 30 << 20).add(DURATION, 10 * SECOND)))
        self.assertIn("3.00MB/s for 10.0s", self.title(bytes_))

    def test_windows_of_different_lengths_compare_per_second(self):
        self.assertEqual(self.selfs(*self.compare(15, 30)), {"f": -4 * SECOND})
        self.assertIn("-40.0% per second (+20.0% per run)", self.title(*self.compare(15, 30)))
        self.assertEqual(self.selfs(*self.compare(15, 30, "--per=run")), {"f": 2 * SECOND})

    def test_what_is_a_window(self):
        for before, after, basis in ((1, 2, "second"), (3, 60.25, "second"), (30, 30.2, "run"), (15, 30.3, "run"),
                                     (4, 30, "run"), (8.64, 11, "run")):
            with self.subTest(before=before, after=after):
                self.assertEqual(self.info(*self.compare(before, after))["basis"], f"per {basis}")

    def test_a_side_of_several_files_adds_their_lengths(self):
        old = self.write("old", cpu({"f": 2}, 10))
        new = [self.write(f"new{n}", cpu({"f": 2}, 10.1, n * 60)) for n in range(3)]
        self.assertAlmostEqual(self.selfs("--diff", old, *new)["f"], Decimal(2 * SECOND) * (Decimal(30) / Decimal("30.3") - 1), 0)

    def test_noise_follows_the_basis(self):
        both = "--diff", self.write("old", cpu({"f": 10}, 15)), self.write("new", cpu({"f": 20.1}, 30))
        self.assertEqual(self.table("--top", *both)[0]["change"], "noise")
        self.assertEqual(self.table("--top", "--per=run", *both)[0]["change"], "")

    def test_the_export_holds_the_figures_shown(self):
        self.output("--export=pprof", "-o", "out", *self.compare(15, 30))
        self.assertEqual(self.selfs("out"), {"f": -4 * SECOND})

    def test_per_second_needs_durations(self):
        both = "--diff", self.write("old", "f 1\n"), self.write("new", "f 2\n")
        self.assertIn("duration", self.refusal("--top", "--per=second", *both, status=2))
        self.assertIn("comparison", self.refusal("--top", "--per=run", "new", status=2))


class Series(TimeCase):
    def test_many_files_are_in_order_of_time_each_with_its_label(self):
        files = self.minutes(100, spike=77)
        rows = self.table("--timeline", "cpu")
        self.assertEqual([row["file"] for row in rows], [name[4:] for name in files])
        self.assertEqual((rows[77]["start"], rows[77]["end"], rows[77]["weight"]),
                         (str(77 * 60 * SECOND), str((77 * 60 + 10) * SECOND), str(8 * SECOND)))
        self.assertEqual(self.selfs("--time=77m:78m", "cpu"), {"f": 2 * SECOND, "g": 6 * SECOND})
        self.assertEqual(self.selfs(f"--tagfocus=file=={files[77][4:]}", "cpu"), {"f": 2 * SECOND, "g": 6 * SECOND})

    def test_a_sum_keeps_no_series(self):
        self.minutes(100)
        self.assertEqual(self.info("cpu")["stacks"], "1")

    def test_a_row_or_a_step_that_names_a_file_has_its_own_figure(self):
        self.leak(12)
        for metric, own in ("inuse_space", 55000 + 9000), ("alloc_space", 50000):
            with self.subTest(metric):
                args = f"--metric={metric}", "heap"
                self.assertEqual(self.top("--tagfocus=file==5", *args)["main"][1], own)
                self.assertEqual(self.top("--time=4m:5m", *args)["main"][1], own)
                self.assertEqual(self.top("--tagroot=file", *args)["file=5"][1], own)
                self.assertEqual({row["value"]: int(row["weight"]) for row in self.table("--labels", *args)}["5"], own)
                tree = self.table("--tree", "--tagroot=file", *args)
                at = [row["function"] for row in tree].index("file=5")
                self.assertEqual([int(row["total"]) for row in tree[at:at + 2]], [own, own])
                self.assertEqual(self.top("--tagroot=file", *args)["main"], self.top(*args)["main"])

    def test_the_counters_of_one_process_are_its_last(self):
        for count in 3, 40:
            with self.subTest(count):
                files = self.leak(count)
                self.assertEqual(self.selfs("--metric=alloc_space", *files), {"leak": 1000 * count, "pool": 9000 * count})
                self.assertIn(f"the last of {count} snapshots", self.title("--metric=alloc_space", *files))
                self.output("--export=pprof", "-o", "out", *files)
                self.assertEqual(self.top("--metric=alloc_space", "out"), self.top("--metric=alloc_space", *files))
                self.assertEqual(self.top("--metric=inuse_space", "out"), self.top("--metric=inuse_space", *files))

    def test_unrelated_processes_add_up(self):
        for count in 3, 40:
            files = self.leak(count) + [self.write("restarted", heap({"main;leak": (7, 7), "main;pool": (10**9, 1)}, 90))]
            self.assertEqual(self.selfs("--metric=alloc_space", *files)["leak"], 7 + 500 * count * (count + 1))
        self.assertFalse(any(row["labels"] for row in self.table("--traces", "--metric=alloc_space", *files)))

    def test_a_leak_comes_before_a_caller_that_grows_a_little_more(self):
        for n in range(1, 9):
            self.write(f"heap/{n}", heap({"main;serve;leak": (0, 1000 * n), "main;serve": (0, 20 * n)}, 60 * n))
        rows = self.table("--top", "--sort=growth", "--metric=inuse_space", "heap")
        self.assertEqual([row["function"] for row in rows], ["leak", "serve", "main"])

    def test_growth_is_what_rises_and_stays(self):
        self.leak(12)
        self.write("heap/spike", heap({"main;leak": (6000, 6000), "main;pool": (54000, 50000), "main;burst": (0, 10**9)}, 370))
        rows = self.table("--top", "--sort=growth", "--metric=inuse_space", "heap")
        self.assertEqual((rows[0]["function"], rows[0]["growth"]), ("leak", "5000"))
        self.assertEqual({row["growth"] for row in rows if row["function"] in ("pool", "burst")}, {"0"})

    def test_mutex_and_block_profiles_are_not_one_group(self):
        for name, leaf in ("mutex", "sync.(*Mutex).Unlock"), ("block", "runtime.chanrecv1"):
            self.write(f"both/{name}", bytes(Profile("contentions/count", "delay/nanoseconds").stack(f"main;{leaf}", 1, 5)))
        self.assertIn("type=BLOCK", self.refusal("--top", "both"))
        self.assertEqual(self.selfs("--select=type=BLOCK", "both"), {"runtime.chanrecv1": 5})


class Ranges(TimeCase):
    def test_a_range_holds_its_start_and_not_its_end(self):
        path = self.write("p", perf_text([(0, 1, "a"), (500, 1, "b"), (1000, 1, "c"), (61500, 1, "d")]))
        for span, names in ((":500ms", "a"), ("500ms:1s", "b"), ("0.5:", "bcd"), ("1m1.5s:1h", "d"), ("500000001ns:1000001us", "c")):
            self.assertEqual("".join(sorted(self.selfs(f"--time={span}", path))), names, span)

    def test_an_event_across_the_edge_is_divided(self):
        path = self.write("p", json.dumps({
            "$schema": "https://www.speedscope.app/file-format-schema.json", "shared": {"frames": [{"name": "f"}]},
            "profiles": [{"type": "evented", "name": "main", "unit": "milliseconds", "startValue": 0, "endValue": 100,
                          "events": [{"type": "O", "frame": 0, "at": 0}, {"type": "C", "frame": 0, "at": 100}]}]}))
        self.assertEqual(self.selfs("--time=25ms:50ms", path), {"f": 25 * 10**6})

    def test_any_split_adds_up_to_the_whole_under_any_steps(self):
        steps = ["--focus=a", "--ignore=b", "--hide=c", "--show-from=b", "--collapse=a", "--collapse-recursion",
                 "--tagfocus=tid=2", "--tagroot=thread", "--prune-from=c"]
        for seed in range(12):
            dice = random.Random(seed)
            inputs = [self.write("p", perf_text((dice.randrange(9000), dice.randrange(1, 4), ";".join(dice.choices("abcd", k=3)))
                                                for _ in range(5000 if seed == 0 else 200)))]
            chosen = dice.sample(steps, dice.randrange(3))
            if seed % 2:
                inputs = [self.write(f"{n}", cpu({";".join(dice.choices("abcd", k=3)): 1 for _ in range(5)}, 1, dice.randrange(9)))
                          for n in range(6)]
                chosen = [step for step in chosen if "tag" not in step]
            edges = ["", *(f"{at}ms" for at in sorted(dice.sample(range(1, 9000), 3))), ""]
            with self.subTest(seed=seed, steps=chosen, edges=edges):
                whole, parts = self.stacks(*chosen, *inputs), Counter()
                for start, end in zip(edges, edges[1:]):
                    parts.update(self.stacks(*chosen, f"--time={start}:{end}", *inputs))
                self.assertEqual(dict(parts), whole)
                self.assertEqual(sum(int(row["weight"]) for row in self.table("--timeline", *chosen, *inputs)), sum(whole.values()))

    def test_a_range_against_the_rest_per_second(self):
        rows = {row["function"]: row for row in self.table("--top", "--diff-time=3s:4s", self.write("p", slow_phase()))}
        self.assertEqual((rows["rebuild"]["change"], rows["serve"]["change"]), ("new", "noise"))
        self.minutes(10, spike=4)
        self.assertEqual(self.selfs("--diff-time=4m:5m", "cpu"), {"g": 54 * SECOND})

    def test_an_export_holds_the_range_in_every_metric(self):
        self.output("--export=pprof", "-o", "out", "--time=3s:4s", self.write("p", slow_phase()))
        self.assertEqual(self.top("--metric=samples", "out")["rebuild"][0], 75)
        self.assertEqual(self.info("out")["duration"], str(SECOND))

    def test_the_timeline_marks_a_phase_that_leaves_the_total_alone(self):
        lines = self.output("--timeline", "--limit=8", self.write("p", slow_phase())).splitlines()
        self.assertEqual([line.split()[0] for line in lines if line.endswith("spike")], ["3s"])

    def test_without_times_it_says_which_recordings_have_them(self):
        self.write("p", "f 1\n")
        self.assertIn("perf", self.refusal("--top", "--time=1s:", "p", status=2))
        self.assertIn("perf", self.refusal("--timeline", "p"))

    def test_bad_ranges(self):
        for span in "1s", "2s:1s", "1x:", "-1s:", "99999999999h:":
            self.assertIn("range", self.refusal("--top", f"--time={span}", "absent", status=2))


class Warnings(Case):
    def test_a_step_that_matches_nothing_says_so_with_every_output(self):
        path = self.write("p", perf_text([(0, 1, "main;f")]))
        for output in ["--top"], ["--top", "--format=tsv"], ["--export=folded"]:
            self.assertIn(b"the step hide nosuch matches nothing", self.run_ncprof(*output, "--hide=nosuch", path).stderr)
            self.assertEqual(self.run_ncprof(*output, "--hide=main", path).stderr, b"")
        self.assertIn(b"no label 'user'; its labels are thread", self.run_ncprof("--top", "--tagignore=user=x", path).stderr)

    def test_a_range_with_enough_samples_is_not_called_too_few(self):
        self.assertEqual(self.run_ncprof("--top", "--time=1s:", self.write("p", slow_phase())).stderr, b"")
        self.assertNotIn("too few", self.output("--info", "--time=1s:", "p"))

    def test_what_a_short_range_misses_by_chance_is_noise(self):
        """`rare` is one sample in a hundred, and the range has 37."""
        path = self.write("p", perf_text((at, 1, "rare" if at % 100 == 50 else "usual") for at in range(5000)))
        rows = {row["function"]: row["change"] for row in self.table("--top", "--diff-time=0s:37ms", path)}
        self.assertEqual(rows["rare"], "noise")

    def test_a_cut_file_says_so_beside_tsv(self):
        done = self.run_ncprof("--top", "--format=tsv", self.write("p", perf_text([(0, 1, "main;f")] * 3)[:-8]))
        self.assertIn(b"cut short", done.stderr)

    def test_a_name_that_is_a_bad_pattern(self):
        self.assertIn("'=main.(*T).f'", self.refusal("--top", "--focus=main.(*T).f", self.write("p", "main.(*T).f 1\n"), status=2))

    def test_after_no_waiting_shares_are_of_the_busy_samples(self):
        profile = Profile("wall/nanoseconds").stack("main;work", 10, labels={"thread": "a"}).stack("main;poll", 30, labels={"thread": "a"})
        self.assertRegex(self.output("--top", "--no-waiting", self.write("p", bytes(profile))), r"10ns +100%.* work")
        self.assertIn("25.0% busy", self.output("--labels", "--no-waiting", "p"))
