"""Adding, comparing and subtracting profiles."""
import os
import random
import unittest
from collections import Counter
from decimal import Decimal

from stack_profiles import HEAP, pprof
from support import Case

FEW_FILES = 32


def random_stacks(rng):
    return {";".join(rng.choices("abcdef", k=rng.randint(1, 5))): rng.randint(1, 1000)
            for _ in range(rng.randint(1, 30))}


def folded(stacks):
    return "".join(f"{stack} {count}\n" for stack, count in stacks.items())


def nonzero(figures):
    return {key: value for key, value in figures.items() if value not in (0, (0, 0))}


def callgrind(main, work):
    return (f"# callgrind format\nevents: Ir\nfn=main\n1 {main}\ncfn=work\ncalls=2 1\n1 {work}\n"
            f"fn=work\n1 {work}\n")


class Properties(Case):
    def random_files(self, rng, count):
        """Files in a mix of formats, and their stacks."""
        contents = [random_stacks(rng) for _ in range(count)]
        names = [self.write(f"{i}.txt", folded(stacks)) if rng.random() < 0.5 else
                 self.write(f"{i}.pb.gz", pprof({s: (n, n * 10) for s, n in stacks.items()},
                                                start=rng.randint(1, 99) << 20))
                 for i, stacks in enumerate(contents)]
        return names, contents

    def test_merging_equals_concatenating_in_any_order(self):
        for seed, count in enumerate([2, 3, 7, FEW_FILES, FEW_FILES + 1, 60]):
            with self.subTest(seed=seed):
                rng = random.Random(seed)
                names, contents = self.random_files(rng, count)
                whole = self.write("whole.txt", "".join(map(folded, contents)))
                for _ in range(2):
                    self.assertEqual(self.stacks("--metric=samples", *names),
                                     sum(map(Counter, contents), Counter()))
                    self.assertEqual(self.top("--metric=samples", *names), self.top(whole))
                    rng.shuffle(names)

    def test_a_file_against_itself_is_all_zero(self):
        names, _ = self.random_files(random.Random(1), 6)
        for name in names:
            self.assertEqual(nonzero(self.top(f"--diff={name}", name)), {})
            self.assertEqual(nonzero(self.top(f"-base={name}", name)), {})
            self.assertEqual(self.info(f"-base={name}", name)["total"], "0")

    def test_a_difference_is_after_less_before(self):
        for seed, count in enumerate([4, FEW_FILES + 4]):
            names, contents = self.random_files(random.Random(seed), count)
            change = sum(map(Counter, contents[2:]), Counter())
            change.subtract(sum(map(Counter, contents[:2]), Counter()))
            for option in ("--diff", "-base"):
                args = ["--metric=samples", f"{option}={names[0]}", f"{option}={names[1]}"]
                self.assertEqual(nonzero(self.stacks(*args, *names[2:])), nonzero(change))

    @unittest.skipUnless(hasattr(os, "sched_setaffinity"), "needs sched_setaffinity")
    def test_one_core_gives_the_same_result_and_error(self):
        names, _ = self.random_files(random.Random(2), 40)
        broken = self.write("broken.gz", pprof({"a": (1, 1)})[:30])
        core = {min(os.sched_getaffinity(0))}
        for files in (names, [*names[:20], broken, "absent", *names[20:]]):
            many = self.run_ncprof("--traces", *files)
            one = self.run_ncprof("--traces", *files,
                                  preexec_fn=lambda: os.sched_setaffinity(0, core))
            self.assertEqual((many.stdout, many.stderr), (one.stdout, one.stderr))
        self.assertIn(b"broken.gz", many.stderr)


class Metrics(Case):
    def test_units_convert_to_the_finest(self):
        coarse = self.write("a", pprof({"f": (2,)}, [("cpu", "seconds")]))
        fine = self.write("b", pprof({"f": (5,)}, [("cpu", "ms")]))
        for files in ((coarse, fine), (fine, coarse)):
            self.assertEqual(self.stacks(*files), {"f": 2005})
            self.assertEqual(self.info(*files)["unit"], "ms")

    def test_an_overflow_in_the_finer_unit_is_refused(self):
        coarse = self.write("a", pprof({"f": (2**40,)}, [("cpu", "seconds")]))
        fine = self.write("b", pprof({"f": (5,)}, [("cpu", "nanoseconds")]))
        self.assertIn("overflow", self.refusal(coarse, fine))
        self.assertIn("overflow", self.refusal(fine, coarse))

    def test_fractions_are_kept(self):
        files = [self.write("a", "f;g 1.25\n"), self.write("b", "f;g 2\n"),
                 self.write("c", "f;g 0.5\n")]
        self.assertEqual(self.stacks(*files), {"f;g": Decimal("3.75")})
        self.assertEqual(self.stacks(*reversed(files)), {"f;g": Decimal("3.75")})

    def test_metrics_pair_by_name_and_not_by_position(self):
        a = self.write("a", pprof({"f": (1, 20)}))
        b = self.write("b", pprof({"f": (300, 7, 4)}, [("cpu-time", "ns"), ("odd", ""),
                                                       ("sample", "")]))
        self.assertEqual(self.stacks("--metric=cpu", a, b), {"f": 320})
        self.assertEqual(self.stacks("--metric=samples", a, b), {"f": 5})
        notes = " ".join(self.info(a, b)["note"])
        self.assertIn("only some files have: odd", notes)
        self.assertIn("cpu-time of some files is counted as cpu", notes)

    def test_nothing_in_common_names_both_sides(self):
        message = self.refusal(self.write("one", pprof({"f": (1, 1)})),
                               self.write("two", pprof({"f": (1, 1)}, HEAP)))
        for word in ("one", "two", "samples", "cpu", "alloc_space", "inuse_space"):
            self.assertIn(word, message)

    def test_namesakes_in_unlike_units_do_not_add(self):
        message = self.refusal(self.write("a", pprof({"f": (1,)}, [("cpu", "cycles")])),
                               self.write("b", pprof({"f": (1,)}, [("cpu", "ns")])))
        self.assertIn("cpu (cycles)", message)

    def test_the_default_is_that_of_most_files(self):
        idle = self.write("idle", pprof({"f": (5, 0)}, HEAP))
        busy = self.write("busy", pprof({"f": (5, 6)}, HEAP))
        self.assertEqual(self.info(idle, idle, busy)["metric"], "inuse_space")
        self.assertEqual(self.info(idle, idle)["metric"], "alloc_space")
        declared = self.write("declared", pprof({"f": (5, 6)}, HEAP, default="alloc_space"))
        self.assertEqual(self.info(declared, declared)["metric"], "alloc_space")

    def test_snapshots_average_and_the_rest_add(self):
        a, b, c = (self.write(str(n), pprof({"f": (n, n)}, HEAP)) for n in (10, 21, 50))
        self.assertEqual(self.stacks(a, b, c), {"f": 27})
        self.assertEqual(self.stacks("--metric=alloc_space", a, b, c), {"f": 81})
        for option in ("--diff", "-base"):
            self.assertEqual(self.top(f"{option}={a}", f"{option}={b}", c)["f"][0], 34.5)
            self.assertEqual(self.top(f"{option}={a}", b, c)["f"][0], 25.5)

    def test_only_selected_bases_count_towards_their_mean(self):
        self.write("old/cpu", pprof({"f": (1, 1)}))
        self.write("old/heap", pprof({"f": (1, 10)}, HEAP))
        new = self.write("new", pprof({"f": (1, 50)}, HEAP))
        for option in ("--diff", "-base"):
            self.assertEqual(self.top("--select=type=HEAP", f"{option}=old", new), {"f": (40, 40)})


class Samples(Case):
    def files(self, *args):
        return {row["value"]: int(row["weight"]) for row in self.table("--labels", *args)
                if row["key"] == "file"}

    def test_each_sample_names_its_file(self):
        names = [self.write("x/a", "f;g 1\n"), self.write("y/a", "f;g 2\n"),
                 self.write("y/b", "f;g 4\n")]
        self.assertEqual(self.files(*names), {"x/a": 1, "y/a": 2, "b": 4})

    def test_in_a_sum_of_many_equal_stacks_are_summed_wherever_the_code_was_loaded(self):
        names = [self.write(f"p{i}", pprof({"main;0x10": (1, 1)}, start=(i + 1) << 24))
                 for i in range(FEW_FILES + 1)]
        self.assertEqual(len(self.files(*names)), len(names))
        self.assertEqual(self.info(*names)["stacks"], "1")
        self.assertEqual(self.top("--by=addresses", *names).keys(),
                         self.top("--by=addresses", names[0]).keys())
        self.assertEqual(self.stacks(*names), {"main;app+0x10": len(names)})

    def test_builds_compare_by_name(self):
        old = self.write("old", pprof({"main;f": (1, 10), "main;gone": (1, 5)}))
        new = self.write("new", pprof({"main;f": (1, 30)}, shift=64, start=1 << 30))
        self.assertEqual(self.top(f"--diff={old}", new),
                         {"main": (0, 15), "f": (20, 20), "gone": (-5, -5)})

    def test_subtraction_cancels_by_names_and_lines(self):
        old = self.write("old", pprof({"f:1": (1, 10), "f:2": (1, 7)}, labels={"a": "1", "b": "2"}))
        new = self.write("new", pprof({"f:1": (1, 30), "f:2": (1, 4)}, labels={"b": "2", "a": "1"},
                                      shift=64))
        self.assertEqual(self.top(f"-base={old}", new), {"f": (17, 17)})
        self.assertEqual(self.info(f"-base={old}", new)["total"], "23")

    def test_a_saved_comparison_merges_but_is_no_base(self):
        saved = self.write("saved", "f;g 1 5\n")
        self.assertEqual(self.top(saved, saved)["g"], (8, 8))
        self.assertIn("comparison", self.refusal(f"--diff={saved}", self.write("new", "f;g 3\n")))

    def test_notes_name_their_files(self):
        noisy = "f;g 1\nf;h 2\nf;i 3\nnot a stack\n"
        files = [self.write("clean", "f;g 1\n"), self.write("a", noisy), self.write("b", noisy)]
        self.assertIn("a and 1 more: skipped 1 line", " ".join(self.info(*files)["note"]))


class Graphs(Case):
    def test_nodes_arcs_and_calls_add(self):
        files = [self.write("a", callgrind(1, 10)), self.write("b", callgrind(2, 30))]
        self.assertEqual(self.top(*files), {"main": (3, 43), "work": (40, 40)})
        calls = {row["function"]: row["calls"] for row in self.table("--top", *files)}
        self.assertEqual(calls["work"], "4")
        for option in ("--diff", "-base"):
            self.assertEqual(self.top(f"{option}={files[0]}", files[1]),
                             {"main": (1, 21), "work": (20, 20)})

    def test_stacks_count_into_a_graph_and_become_estimates(self):
        graph = self.write("a", callgrind(1, 10))
        stacks = self.write("b", pprof({"main;work;main;work": (100,), "main;0x10": (1000,)},
                                       [("Ir", "count")]))
        for files in ((graph, stacks), (stacks, graph)):
            self.assertEqual(self.top(*files),
                             {"main": (1, 1111), "work": (110, 110), "app+0x10": (1000, 1000)})
            edges = {(row["relation"], row["other"]): row["weight"]
                     for row in self.table("--peek=^work$", *files)}
            self.assertEqual(edges, {("caller", "main"): "110", ("callee", "main"): "100"})
            self.assertIn("~", self.output("--tree", *files))
        many = [stacks, graph] * FEW_FILES
        self.assertEqual(self.top(*many)["main"], (FEW_FILES, 1111 * FEW_FILES))
