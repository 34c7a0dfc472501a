"""Steps and comparisons from the command line. tests/unit/test_properties.c has them at random."""
from decimal import Decimal

from pprof_records import Profile, profile_of
from support import Case


class Frames(Case):
    def left(self, stacks, *steps):
        """What the steps leave of some stacks, which are between blanks."""
        name = self.write("p", profile_of(dict.fromkeys(stacks.split(), 1)))
        return " ".join(sorted(self.stacks(name, *steps)))

    def test_each_step(self):
        for step, expected in {
            "--focus=b": "a;b;c;b;d", "--ignore=b": "a;e", "--hide=[be]": "a a;c;d", "--show=[bd]": "b;b;d",
            "--show-from=b": "b;c;b;d", "--prune-from=b": "a;b;c;b a;e", "--collapse=b": "a;b a;e",
            "--collapse-recursion": "a;b;d a;e", "--path=a;e": "a;e", "--path=b": "", "--path=*;b;d": "a;b;c;b;d",
        }.items():
            self.assertEqual(self.left("a;b;c;b;d a;e", step), expected, step)

    def test_steps_apply_in_the_order_given(self):
        self.assertEqual(self.left("a;b a;c", "--focus=b", "--hide=b"), "a")
        self.assertEqual(self.left("a;b a;c", "--hide=b", "--focus=b"), "")
        self.assertIn("Steps: hide b; focus b; nothing is left\n", self.output("p", "--hide=b", "--focus=b"))
        self.assertIn("Steps: focus b; 50.0% is left\n", self.output("p", "--focus=b"))

    def test_a_pattern_is_tried_on_function_file_and_module(self):
        stacks = "a@src/x.c /lib/libz.so!b c"
        self.assertEqual(self.left(stacks, "--focus=^src/"), "a")
        self.assertEqual(self.left(stacks, "--focus=^/lib/"), "b")
        self.assertEqual(self.left(stacks, r"--focus=(?i)^(?:C|\d)$"), "c")

    def test_inlined_frames_are_cut_one_by_one(self):
        self.assertEqual(self.left("a+b+c;d", "--hide=b"), "a;c;d")
        self.assertEqual(self.left("a+b+c;d", "--prune-from=b"), "a;b")
        self.assertEqual(self.left("a+b+c;d", "--show-from=b"), "b;c;d")

    def test_prune_from_reads_whole_and_simplified_names(self):
        self.assertEqual(self.left("f(int);g", "--prune-from=^f$"), "f(int)")
        self.assertEqual(self.left("http.(*conn).serve;g", "--prune-from=serve"), "http.(*conn).serve")

    def test_exact_names(self):
        self.assertEqual(self.left("f(*) f(*)2 g h", "--focus==f(*);g"), "f(*) g")
        self.assertEqual(self.left("a@x.c b@xx.c", "--focus==files:x.c"), "a")

    def test_collapse_module(self):
        self.assertEqual(self.left("app!a;libc!b;libc!c;app!d;app!e;libc!f", "--collapse-module=libc"), "a;b;d;e;f")

    def test_no_waiting(self):
        self.assertEqual(self.left("a;epoll_wait epoll_wait;b a;epoll_waiter", "--no-waiting"), "a;epoll_waiter epoll_wait;b")
        self.write("wall", profile_of({"a;epoll_wait": 3, "a": 1}, "wall/seconds"))
        self.assertIn("wall: 4.00s; 75.0% waiting\n", self.output("wall"))

    def test_a_bad_pattern_is_bad_usage(self):
        self.left("a")
        for step in "focus ignore hide show show-from prune-from collapse collapse-module tagfocus tagignore".split():
            self.assertIn(f"{step}: bad pattern '['", self.refusal(f"--{step}=[", "p", status=2))


class Labels(Case):
    def setUp(self):
        super().setUp()
        profile = Profile().stack("a", 1, labels={"user": "ann", "zone": "east", "bytes": 512})
        profile.stack("b", 1, labels={"user": "bob", "zone": "east", "bytes": 4096, "wait": (1500, "microseconds")})
        profile.stack("c", 1, labels={"user": "anna", "wait": (2, "seconds"), "tries": 3}).stack("d", 1)
        self.write("p", bytes(profile))

    def assert_picks(self, cases):
        for argument, picked in cases.items():
            with self.subTest(argument):
                self.assertEqual(set(self.stacks("p", f"--tagfocus={argument}")), set(picked))
                self.assertEqual(set(self.stacks("p", f"--tagignore={argument}")), set("abcd") - set(picked))

    def test_with_a_key_any_pattern_will_do_and_without_all_must(self):
        self.assert_picks({"user=ann": "ac", "user=^ann$,bob": "ab", "user==ann": "a", "zone=": "ab", "east": "ab",
                           "ann,east": "a", "^user:b": "b", "absent=x": ""})

    def test_ranges_and_units(self):
        self.assert_picks({"bytes=512": "a", "bytes=4kb": "b", "bytes=512b:4KB": "ab", "bytes=513:": "b", ":1kb": "a",
                           "bytes=0.5kb:1mb": "ab", "wait=1ms:2ms": "b", "1s:": "c", "wait=:2000ms": "bc", "wait=1kb:": "",
                           "tries=-5:3": "c", "tries=4:": "", "bytes=512,4096": "ab"})

    def test_a_range_tells_long_numbers_apart(self):
        profile = Profile()
        for offset, name in enumerate("abcd"):
            profile.stack(name, 1, labels={"id": 2**60 + offset})
        self.write("p", bytes(profile))
        self.assert_picks({f"id={2**60 + 1}:{2**60 + 2}": "bc", f"id={2**60 + 3}:": "d"})

    def test_tagroot(self):
        self.assertEqual(set(self.stacks("p", "--tagroot=zone,user")),
                         {"zone=east;user=ann;a", "zone=east;user=bob;b", "[no zone];user=anna;c", "[no zone];[no user];d"})
        self.assertEqual(set(self.stacks("p", "--tagroot=zone", "--focus=east")), {"zone=east;a", "zone=east;b"})
        self.assertIn("user, zone", self.refusal("p", "--tagroot=absent", status=2))


class Comparisons(Case):
    def compare(self, before, after, metric="samples/count"):
        return "--diff", self.write("old", profile_of(before, metric)), self.write("new", profile_of(after, metric))

    def usual(self):
        return self.compare({"main;same": 500, "main;grew": 100, "main;left": 400},
                            {"main;same": 510, "main;grew": 1290, "main;came": 200})

    def test_rows_are_changes_largest_first(self):
        rows = self.table("--top", "--limit=4", *self.usual())
        self.assertEqual([(row["function"], row["self"], row["self_before"], row["self_after"], row["change"]) for row in rows],
                         [("grew", "1190", "100", "1290", ""), ("left", "-400", "400", "0", "gone"), ("came", "200", "0", "200", "new"),
                          ("same", "10", "500", "510", "noise")])

    def test_as_text(self):
        text = self.output(*self.usual())
        self.assertTrue(text.startswith("old -> new: samples: 1,000 -> 2,000 (+100%)\n"), text)
        self.assertRegex(text, r"\+1,190 +\+119% +100 +1,290 .* grew\n +-400 +-40\.0% +400 +- .* gone +left\n")

    def test_every_report_has_both_sides(self):
        args = *self.usual(), "--focus=grew"
        for report in "--tree", "--peek=grew", "--traces", "--list=grew":
            row = self.table(report, *args)[0]
            self.assertEqual((row.get("weight") or row["total"], row["total_before"], row["total_after"]), ("1190", "100", "1290"))
        info = self.info(*args)
        self.assertEqual([info[key] for key in ("before", "after", "samples before", "samples after")], ["1000", "2000"] * 2)

    def test_only_real_samples_have_noise(self):
        args = self.compare({"a": 500}, {"a": 510}, "alloc_space/bytes")
        self.assertEqual(self.table("--top", *args)[0]["change"], "")

    def test_normalize_compares_shares(self):
        top = self.top(*self.usual(), "--normalize")
        self.assertEqual((top["main"], top["same"], top["grew"]), ((0, 0), (-245, -245), (545, 545)))
        self.assertEqual(self.top(*self.compare({"a": 1}, {"a": 1, "b": 3}), "--normalize")["b"][0], Decimal("0.75"))

    def test_base_subtracts_stack_by_stack(self):
        self.usual()
        self.assertEqual(self.stacks("--base=old", "new"), {"main;grew": 1190, "main;left": -400, "main;came": 200, "main;same": 10})
        self.assertEqual(self.info("--base=old", "new")["total"], "1800")

    def test_several_bases_add_up(self):
        self.usual()
        self.write("older", profile_of({"main;grew": 90}, "samples/count"))
        self.assertEqual(self.top("--diff=old", "--diff=older", "new")["grew"], (1100, 1100))

    def test_builds_compare_by_name(self):
        for before, after in (("one!f@a.c@1", "two!f@b.c@2"),
                              ("app::run::h0123456789abcdef", "app::run::hfedcba9876543210"),
                              ("App$$Lambda$12/0x0000000800c01234.run", "App$$Lambda$14/0x0000000800c05678.run")):
            with self.subTest(before):
                self.assertEqual(list(self.top(*self.compare({before: 10}, {after: 25})).values()), [(15, 15)])

    def test_mangled_rust_names_compare_without_their_hashes(self):
        args = self.compare({"_ZN3app3run17h0123456789abcdefE": 10}, {"_ZN3app3run17hfedcba9876543210E": 25})
        if "_ZN" in self.output("old"):
            self.skipTest("built without libiberty")
        self.assertEqual(list(self.top(*args).values()), [(15, 15)])

    def test_a_step_on_one_name_takes_both_builds(self):
        old, new = "app::run::h0123456789abcdef", "app::run::hfedcba9876543210"
        args = self.compare({old: 10, "other": 1}, {new: 25, "other": 1})
        (shown,) = set(self.top(*args)) - {"other"}
        self.assertEqual(list(self.top(*args, f"--focus=={shown}").values()), [(15, 15)])
