"""--fail-over, which makes a comparison a gate."""
import random
import unittest
from collections import Counter

from stack_profiles import pprof
from support import Case

MS = 10**6
PROGRAM = {"main;parse;lex": 20, "main;parse": 10, "main;draw": 40, "main;draw;copy": 25,
           **{f"main;small{i}": 0.1 for i in range(50)}}


class Gate(Case):
    def record(self, name, counts, seconds=0):
        return self.write(name, pprof({stack: (count, count * 10 * MS) for stack, count in counts.items()},
                                      duration=seconds * 1000 * MS))

    def sample(self, name, seed, **extra):
        """A run of PROGRAM, with more samples in some functions."""
        counts = Counter(random.Random(seed).choices(list(PROGRAM), PROGRAM.values(), k=2000))
        return self.record(name, counts + Counter({f"main;{leaf}": count for leaf, count in extra.items()}))

    def gate(self, limit, *args):
        """The exit status, and the names of the rows."""
        done = self.run_ncprof(f"--fail-over={limit}", "--format=tsv", "--diff=old", "new", *args)
        return done.returncode, [line.split("\t")[-2] for line in done.stdout.decode().splitlines()[1:]]

    def test_runs_of_one_program_pass_and_a_planted_regression_fails(self):
        for seed in range(0, 40, 2):
            self.sample("old", seed)
            self.sample("new", seed + 1)
            self.assertEqual(self.gate("5%"), (0, []), seed)
            self.sample("new", seed + 1, planted=300)
            self.assertEqual(self.gate("5%"), (3, ["[total]", "planted", "main"]), seed)

    def test_one_of_many_functions_outside_the_usual_margin_is_chance(self):
        even = {f"f{i}": 100 for i in range(40)}
        self.record("old", even)
        self.record("new", even | {"f0": 135, "f1": 65})
        self.assertEqual(self.table("--top", "--diff=old", "new", "--focus==f0")[0]["change"], "")
        self.assertEqual(self.gate("0.5%"), (0, []))
        self.record("new", even | {"f0": 170, "f1": 30})
        self.assertEqual(self.gate("0.5%"), (3, ["f0"]))

    def test_chance_fails_about_one_gate_in_a_hundred(self):
        """With no limit, and a total that varies as much as its rows do."""
        chance = random.Random(1)

        def run(name):
            drawn = chance.choices([*PROGRAM, None], [*PROGRAM.values(), 900], k=10000)
            self.record(name, Counter(filter(None, drawn)))

        failures = 0
        for _ in range(200):
            run("old")
            run("new")
            failures += self.gate("0%")[0] != 0
        self.assertLessEqual(failures, 3)

    def test_the_total_has_a_wider_margin_too(self):
        self.record("old", {f"f{i}": 10 for i in range(100)})
        self.record("new", {f"f{i}": 11 for i in range(100)})
        self.assertEqual(self.gate("5%"), (0, []))
        self.record("new", {f"f{i}": 12 for i in range(100)})
        self.assertEqual(self.gate("5%"), (3, ["[total]"]))

    def test_go_preemption_is_the_time_of_what_it_interrupted(self):
        self.record("old", {"main;sort": 90, "main;sort;runtime.asyncPreempt": 4})
        self.record("new", {"main;sort": 50, "main;sort;runtime.asyncPreempt": 45})
        self.assertEqual(self.gate("5%"), (0, []))
        self.assertEqual(self.run_ncprof("--fail-over=5%", "--diff=new", "old").returncode, 0)
        self.record("new", {"main;sort": 90, "main;sort;runtime.asyncPreempt": 90})
        self.assertEqual(self.gate("5%"), (3, ["[total]", "sort", "main"]))

    def test_a_short_job_that_takes_twice_as_long_fails(self):
        self.record("old", {"a": 100}, 1)
        self.record("new", {"a": 200}, 2)
        self.assertEqual(self.gate("5%"), (3, ["[total]", "a"]))
        self.assertEqual(self.gate("5%", "--per=second"), (0, []))

    def test_growth_within_noise_passes(self):
        self.record("old", {"a": 20})
        self.record("new", {"a": 26})
        self.assertEqual(self.gate("1%"), (0, []))
        self.record("old", {"a": 2000})
        self.record("new", {"a": 2600})
        self.assertEqual(self.gate("1%"), (3, ["[total]", "a"]))

    def test_the_limit_is_a_share_of_the_old_total_and_may_be_reached(self):
        self.write("old", "a 90000\nb 10000\n")
        self.write("new", "a 83000\nb 17000\n")
        self.assertEqual(self.gate("7%"), (0, []))
        self.assertEqual(self.gate("6.9"), (3, ["b"]))
        self.assertEqual(self.gate("50%", "--focus=b"), (0, []))
        self.assertEqual(self.gate("50%", "--focus=b", "--relative"), (3, ["[total]", "b"]))

    def test_self_counts_where_the_total_is_unchanged(self):
        self.write("old", "a;b 9000\na 1000\n")
        self.write("new", "a;b 5000\na 5000\n")
        self.assertEqual(self.gate("5%"), (3, ["a"]))

    def test_windows_of_different_lengths_compare_per_second(self):
        self.record("old", {"a": 1000}, 10)
        self.record("new", {"a": 3000}, 30)
        self.assertEqual(self.gate("5%")[0], 0)
        self.assertEqual(self.gate("5%", "--per=run")[0], 3)
        self.assertEqual(self.gate("5%", "--normalize")[0], 0)

    def test_nothing_to_compare_is_never_a_pass(self):
        self.write("old", "a 9000\ngone 1000\n")
        self.write("new", "a 9000\nfresh 1000\n")
        for step, side in ("absent", "either side"), ("gone", "the new side"), ("fresh", "the old side"):
            self.assertIn(f"the steps leave nothing of {side}",
                          self.refusal("--fail-over=50%", "--diff=old", "new", f"--focus={step}", status=2))
        self.assertEqual(self.gate("5%", "--focus=fresh"), (3, ["[total]", "fresh"]))

    def test_bad_usage(self):
        self.write("old", "a 1\n")
        self.assertIn("add --diff", self.refusal("--fail-over=5%", "old", status=2))
        for limit in "", "%", "-1%", "five", "5%%":
            self.assertIn("a percentage", self.refusal(f"--fail-over={limit}", "--diff=old", "old", status=2))

    def test_the_verdict_is_printed_alone_or_beside_other_output(self):
        self.write("old", "a 1000\n")
        self.write("new", "a 2000\n")
        self.assertIn("Passed: nothing grew by more than 5% of the old total (100)",
                      self.output("--fail-over=5%", "--diff=new", "old"))
        done = self.run_ncprof("--fail-over=5%", "--diff=old", "new", "--export=folded")
        self.assertEqual((done.returncode, done.stdout), (3, b"a 1000 2000\n"))
        self.assertIn(b"Failed: these rows grew", done.stderr)


if __name__ == "__main__":
    unittest.main()
