"""Folded stacks."""
from decimal import Decimal

from support import FIXTURES, Case


class Folded(Case):
    def read(self, text):
        return self.stacks(self.write("in", text))

    def test_a_quoted_paste(self):
        self.assertEqual(self.read("> main;a 3\n> > main;b 2\n"), {"main;a": 3, "main;b": 2})

    def test_fixture(self):
        path = FIXTURES / "folded" / "server.folded.txt"
        info = self.info(path)
        self.assertEqual((info["format"], info["metric"], info["unit"], info["note"]),
                         ("folded", "samples", "count", []))
        top = self.top(path)
        self.assertEqual(top["render"], (Decimal("2.5"), Decimal("2.5")))
        self.assertEqual(top["fill::<[u8; 2]>"], (7, 7))
        self.assertEqual(top["step 2"], (3, 3))
        self.assertEqual(top["main"], (0, Decimal("24.5")))

    def test_repeated_and_related_stacks(self):
        self.assertEqual(self.read("a;b 1\na;bc 2\na;b;c 4\na 8\na;b 16\na;b;c;d 32\nab;b 64\n"),
                         {"a;b": 17, "a;bc": 2, "a;b;c": 4, "a": 8, "a;b;c;d": 32, "ab;b": 64})

    def test_spellings_of_counts(self):
        self.assertEqual(self.read("m;a 2\nm;b\t0.125\nm;c -3\nm;d 1.5e+03\nm;e 25e-03\nm;f +1"),
                         {"m;a": 2, "m;b": Decimal("0.125"), "m;c": -3, "m;d": 1500,
                          "m;e": Decimal("0.025"), "m;f": 1})

    def test_long_fractions_give_way_to_large_counts(self):
        self.assertEqual(self.read("m;a 0.333333333\nm;b 1000000000000\n"),
                         {"m;a": Decimal("0.333333"), "m;b": 10**12})
        self.assertIn("rounded", "\n".join(self.info("in")["note"]))

    def test_overflow(self):
        self.assertIn("line 2", self.refusal(self.write("in", "m;a 1\nm;b " + "9" * 30 + "\n")))
        self.refusal(self.write("in", f"m;a {2**62}\n" * 3))

    def test_brackets(self):
        top = self.top(self.write("in", "m;[B;f<[u8; 2]>;g_[k] 1\nm;[B;f<[u8; 2]>;h 2\nm;x[;y 4\n"
                                        "m;x[;y] 8\n"))
        self.assertEqual({name: total for name, (_, total) in top.items()},
                         {"m": 15, "[B": 3, "f<[u8; 2]>": 3, "g_[k]": 1, "h": 2, "x[": 4, "y": 4,
                          "x[;y]": 8})

    def test_no_stack_and_no_callers(self):
        self.assertEqual(self.read("a 6\n 4\n#<Class:File> 1\n"),
                         {"a": 6, "[no stack]": 4, "#<Class:File>": 1})

    def test_no_stack_under_a_label(self):
        stacks = {"user=bo;[no stack]": 5, "user=bo;main": 2}
        self.assertEqual(self.read("user=bo;[no stack] 5\nuser=bo;;main 2\n"), stacks)
        self.assertEqual(self.top("in")["user=bo"], (0, 7))
        for export in ("pprof", "folded", "speedscope"):
            self.output(f"--export={export}", "--output=out", "in")
            self.assertEqual(self.stacks("out"), stacks)

    def test_two_counts_compare(self):
        top = self.top(FIXTURES / "folded" / "change.folded.txt")
        self.assertEqual((top["parse"], top["render"], top["flush"], top["main"]),
                         ((8, 8), (-7, -7), (4, 4), (0, 5)))

    def test_names_that_end_in_numbers(self):
        for text in ("m;step 2 3\nm;other 4\n", "m;other 4\nm;step 2 3\n",
                     "m;step 1 4\nm;step 2 3\n", "m;step 2 3\nm;step 2;part 1 4\n",
                     "m;step 2;part 1 4\nm;step 2 3\n"):
            with self.subTest(text):
                self.assertEqual(self.read(text)["m;step 2"], 3)

    def test_other_lines_are_counted(self):
        self.assertEqual(self.read("My profile:\n\nm;a 1\nm;b\nm;c 2\n"), {"m;a": 1, "m;c": 2})
        self.assertRegex("\n".join(self.info("in")["note"]), "2 lines .* line 1")

    def test_prose_around_a_code_fence(self):
        self.assertEqual(self.read("Taken on build 12\n```\nm;a 1\n```\nSee ticket 7\n"), {"m;a": 1})

    def test_prose_and_tables_are_not_stacks(self):
        for text in ("Dear all,\nwe meet in room 12\nat noon.\n", "1\n2\n3\n", "a;b;3\nc;d;4\n",
                     "It rained; we left at 5\nThen it stopped.\n"):
            with self.subTest(text):
                self.refusal(self.write("in", text))

    def test_a_first_line_longer_than_the_probe_sees(self):
        self.assertEqual(self.top(self.write("in", "frame;" * 50000 + "leaf 3\n"))["leaf"], (3, 3))

    def test_frames_of_scripts_have_a_file_and_a_line(self):
        self.write("in", "<module> (a/app.py:40);render (my (old) app.py:10) 273\n"
                         "<module> (a/app.py:41);render (my (old) app.py:12) 250\n"
                         "<module> (a/app.py);<module> (b/app.py:1);block in each - /lib/set.rb:7 4\n")
        self.assertEqual([(row["function"], row["total"]) for row in self.table("--top", "in")],
                         [("render", "523"), ("block in each", "4"), ("<module>", "527"), ("<module>", "4")])
        self.assertEqual({row["line"]: row["total"] for row in self.table("--list=render", "in")},
                         {"10": "273", "12": "250"})

    def test_namesakes_in_files_of_one_name(self):
        name = self.write("in", "<module> (re/__init__.py:1) 1\n<module> (re/__init__.py:9) 2\n"
                                "<module> (json/__init__.py:1) 4\n")
        self.assertEqual(self.stacks("--names=full", name),
                         {"<module> (in re/__init__.py)": 3, "<module> (in json/__init__.py)": 4})

    def test_other_parentheses_are_part_of_the_name(self):
        stack = "thread (0x7F3A);f (in a.py);void (*)(int);g (libc.so.6);h (a.js:3:14);a - b"
        self.assertEqual(self.read(stack + " 1\n"), {stack: 1})

    def test_cut_short(self):
        for start, half in (("main;a 1\nmain;b 2\n", "main;rend"), ("main;a 1\nmain;b 2\n", "ma"),
                            ("main;a 1 5\nmain;b 2 7\n", "main;c 3")):
            with self.subTest(half):
                self.assertEqual(self.read(start + half), self.read(start))
                self.assertIn("cut short", self.output("--info", self.write("in", start + half)))
        for whole in "main;a 1\nmain;b 2", "main;a 1\nmain;b 2\nThanks":
            self.assertNotIn("cut short", self.output("--info", self.write("in", whole)))
