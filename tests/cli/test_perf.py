"""The text of `perf script`."""
import re

from support import FIXTURES, Case

STACK = "\t            1165 leaf+0xc (/bin/app)\n\t            1249 main+0x8 (/bin/app)\n\n"


def reported(report):
    """{function: samples} from `perf report -n`."""
    return {name: int(count) for count, name in re.findall(r"%\s+(\d+)\s+\[.\] (\S+)", report)}


class Script(Case):
    def traces(self, text, *args):
        return [(row["weight"], row["stack"], row["labels"])
                for row in self.table("--traces", self.write("in", text), *args)]

    def test_recording_agrees_with_perf_report(self):
        path = FIXTURES / "perf" / "work.perf.txt"
        report = (FIXTURES / "perf" / "work.report").read_text()
        info = self.info(path)
        self.assertEqual((info["format"], info["metric"], info["unit"]),
                         ("perf", "cpu-clock", "nanoseconds"))
        self.assertNotIn("skipped", self.output("--info", path))
        self.assertIn(f"(approx.): {info['total']}\n", report)
        top = self.top(path, "--metric=samples")
        self.assertEqual({name: top[name][1] for name in ("heavy", "light")}, reported(report))
        self.assertEqual(top["mix"][0], top["main"][1])

    def test_headers(self):
        for header, weight, thread in (
                ("app 12 100.000001: 7 cycles:u: ", 7, "app (12)"),
                ("app 11/12 [003] 100.000001:          7 cycles:ppp: ", 7, "app (12)"),
                ("app 12 [003] 100.000001: cycles: ", 1, "app (12)"),
                ("app 1 1.0: 5 cycles: ", 5, "app (1)"),
                ("app 1.0: x 12 100.000001: 7 cycles: ", 7, "app 1.0: x (12)"),
                ("app 12 cycles: ", 1, "app (12)"),
                ("app    12          7 cycles: ", 7, "app (12)"),
                ("app 12 [003] 7 cycles: ", 7, "app (12)"),
                ("worker 3 12 cycles: ", 1, "worker 3 (12)"),
                ("[ET_NET 0] 12 [001] 100.000001: 7 cycles: ", 7, "[ET_NET 0] (12)"),
                ("K 12 100.000001: 7 cycles: ", 7, "K (12)"),
                ("dd 12 100.000001: 7 cycles: ", 7, "dd (12)"),
                ("db: 5 writer: 12 100.000001: 7 cycles: ", 7, "db: 5 writer: (12)"),
                (":-1    -1 [000] 100.000001: 7 cycles: ", 7, ":-1 (-1)"),
                ("app 11/12 U      100.000001037: 7 cycles: ", 7, "app (12)"),
                ("app 12 2026-03-01 12:00:00.000001 100.000001: 7 cycles: ", 7, "app (12)"),
                ("app 12 100.000001: 7 cycles:     7f0000001000", 7, "app (12)"),
                ("app\t12/12 [000] 100.000001: 7 cycles:", 7, "app (12)"),
                ("app 11/12 100.000001: ", 1, "app (12)"),
                ("app cycles: ", 1, "app"),
                ("app 12 ", 1, "app (12)"),
                ("app ", 1, "app")):
            with self.subTest(header):
                [(value, stack, labels)] = self.traces((header + "\n" + STACK) * 2)
                self.assertEqual((int(value), stack), (2 * weight, "main;leaf"))
                self.assertIn(f"thread={thread},", labels)

    def test_ids_are_labels(self):
        self.write("in", f"app 11/12 1.000001: 7 cycles:\n{STACK}app 11/13 1.000002: 2 cycles:\n{STACK}")
        self.assertEqual(self.stacks("in", "--tagfocus=tid=13"), {"main;leaf": 2})
        self.assertEqual(self.stacks("in", "--tagfocus=pid=11"), {"main;leaf": 9})

    def test_no_headers(self):
        self.assertEqual(self.stacks(self.write("in", "\n" + STACK * 3)), {"main;leaf": 3})
        lines = "     5639557d7165 leaf (/bin/app)\n" * 2 + "     5639557d7200 main (/bin/app)\n"
        self.assertEqual(self.stacks(self.write("in", lines)), {"leaf": 2, "main": 1})

    def test_fewest_fields(self):
        for text, expected in (("     5639557d7165 leaf\n" * 2, {"leaf": 2}),
                               ("              dd    12      5639557d7165 leaf\n" * 2, {"leaf": 2}),
                               (f"         7 \n{STACK}" * 2, {"main;leaf": 14})):
            with self.subTest(text):
                self.assertEqual(self.stacks(self.write("in", text)), expected)

    def test_without_call_graphs(self):
        text = ("              dd 12 1.000001:          7 cycles:      5639557d7165 add+0xc (/bin/dd)\n"
                "  src/add.c:4\n"
                "              dd 12 1.000002:          2 cycles:  ffffffff8187cfb8 read ([kernel.kallsyms])\n"
                "dd 12 1.000003: 1 cycles: 5639557d7165 add (/bin/dd)\n")
        self.assertEqual(self.stacks(self.write("in", text)), {"add": 8, "read": 2})

    def test_tracepoints(self):
        head = "app 12 [001] 1.000001: sched:sched_switch: prev_comm=app prev_pid=12 ==> next_pid=0"
        text = f"{head}\n{STACK}{head} ffffffff81448372 schedule ([kernel.kallsyms])\n{head}\n"
        self.assertEqual(self.stacks(self.write("in", text), "--metric=sched:sched_switch"),
                         {"main;leaf": 1, "schedule": 1, "[no stack]": 1})

    def test_events_are_never_added(self):
        events = ("1 page-faults", "5 page-faults", "700 cycles:u", "30 cpu_atom/cycles/P")
        self.write("in", "".join(f"app 12 1.000001: {event}:\n{STACK}" for event in events))
        self.assertEqual(self.info("in")["metric"], "cycles")
        for metric, total in (("cycles", 700), ("page-faults", 6), ("page-faults_samples", 2),
                              ("cpu_atom/cycles/", 30)):
            self.assertEqual(self.stacks("in", f"--metric={metric}"), {"main;leaf": total})

    def test_frames(self):
        frames = ("10 f(int (*)(char)) const+0x1f (/my (old) dir/a.so (deleted))",
                  "20 Lcom/A;.run ([JIT app cache])", "30 [unknown] (/lib/b.so)",
                  "40 same (/lib/b.so)", "50 same (/lib/c.so+0x50)", "60 g(int)")
        self.write("in", "app 12 1.000001: 7 cycles:\n" + "".join(f"\t{f}\n" for f in frames))
        self.assertEqual({(row["function"], row["module"]) for row in self.table("--top", "in")},
                         {("f(int (*)(char)) const", "a.so (deleted)"), ("b.so+0x30", "b.so"),
                          ("Lcom/A;.run", "[JIT app cache]"), ("same", "b.so"), ("same", "c.so"),
                          ("g(int)", "")})

    def test_source_lines_and_inlining(self):
        self.write("in", "app 12 1.000001: 7 cycles:\n"
                         "\t            1165 mix+0xc\n  /src/w.h:4 (inlined)\n"
                         "\t            1165 heavy+0xc (/bin/app)\n  /src/w.c:5\n"
                         "\t            1200 main+0x8 (/bin/app)\n  app[1200]\n"
                         "\t            1090 _start+0x20 (/bin/app)\n  ??:0\n\n")
        self.assertEqual(self.stacks("in"), {"_start;main;heavy;mix": 7})
        self.assertEqual({row["module"] for row in self.table("--top", "in")}, {"app"})
        self.assertRegex(self.output("--top", "--by=lines", "in"), r"w\.h:4")
        self.assertNotIn("skipped", self.output("--info", "in"))

    def test_file_header_and_other_records(self):
        info = self.info(self.write("in", "# ========\n# cmdline : perf record ./app \n#\n"
                                          "app 12 1.000000: PERF_RECORD_COMM exec: app:12/12\n"
                                          f"app 12 1.000001: 7 cycles:\n{STACK}"))
        self.assertEqual((info["total"], info["command"]), ("7", "perf record ./app"))
        self.assertRegex("\n".join(info["note"]), "1 line .* line 4")

    def test_pasted(self):
        clean = f"app 12 1.000001: 7 cycles:\n{STACK}" * 2
        for name, text in (
                ("prose", f"We saw 2 things: see\n```\n{clean}```\nadd a comment\n"),
                ("spaces for tabs", clean.expandtabs()),
                ("no indentation", re.sub(r"(?m)^[ \t]+", "", clean)),
                ("indented", re.sub(r"(?m)^", "    ", clean)),
                ("indented by a tab", re.sub(r"(?m)^", "\t", clean)),
                ("blank rows", clean.replace("\n", "\n\n")),
                ("no blank rows", clean.replace("\n\n", "\n")),
                ("starts in a stack", STACK + clean)):
            with self.subTest(name):
                self.assertEqual(self.stacks(self.write("in", text)), {"main;leaf": 14})

    def test_perf_report_is_named(self):
        self.assertIn("perf script", self.refusal(FIXTURES / "perf" / "work.report"))


class CutShort(Case):
    def is_cut(self, name):
        return any("cut short" in note for note in self.info(name)["note"])

    def assert_every_cut_is_seen(self, sample, header_length=0):
        """Within a line, that is. The half sample is dropped, and the whole ones stay."""
        whole = self.stacks(self.write("in", sample * 2))
        for length in range(1, len(sample.rstrip("\n"))):
            kept = sample[:length]
            at_line_end = "\n" in sample[length - 1:length + 1] and length > header_length
            if at_line_end or not kept.strip():
                continue
            with self.subTest(kept):
                self.write("in", sample * 2 + kept)
                self.assertEqual(self.stacks("in"), whole)
                self.assertTrue(self.is_cut("in"))

    def test_with_call_graphs(self):
        header = "my app 12 [001] 1.000001: 7 cycles:u: \n"
        self.assert_every_cut_is_seen(header + "\t    1165 f<void (int)>(char)+0xc (/bin/app)\n"
                                               "\t    1249 main+0x8 (/bin/app)\n\n", len(header))

    def test_without_call_graphs(self):
        self.assert_every_cut_is_seen("      dd 12 1.000001:          7 cycles:      5639557d7165 add+0xc (/bin/dd)\n")

    def test_without_modules(self):
        sample = "app 12 1.000001: 7 cycles:\n\t1165 leaf\n\t1249 main\n\n"
        self.assertEqual(self.stacks(self.write("in", sample + sample[:-4])), {"main;leaf": 7})
        self.assertTrue(self.is_cut("in"))

    def test_half_a_line_that_was_ended_afterwards(self):
        sample = f"app 12 1.000001: 7 cycles:\n{STACK}"
        for text in sample[:-6] + "\n", sample[:-20] + "\n", sample[:-6] + "\n```\n\nAny idea?\n", sample[:-6] + "\n\n":
            with self.subTest(text):
                self.assertEqual(self.stacks(self.write("in", sample + text)), {"main;leaf": 7})
                self.assertTrue(self.is_cut("in"))

    def test_in_a_new_commands_header_or_the_only_sample(self):
        sample = f"app 12 1.000001: 7 cycles:\n{STACK}"
        self.assertTrue(self.is_cut(self.write("in", sample + "other 13 [005] 1.0")))
        self.assertIn("cut short", self.refusal(self.write("in", sample[:-6])))

    def test_a_last_sample_may_have_no_stack_where_others_have_none(self):
        header = "app 12 1.000001: 7 cycles:\n"
        self.assertEqual(self.stacks(self.write("in", f"{header}\n{header}{STACK}{header}")),
                         {"main;leaf": 7, "[no stack]": 14})
        self.assertFalse(self.is_cut("in"))

    def test_a_whole_text_needs_no_last_newline(self):
        for text in (f"app 12 1.000001: 7 cycles:\n{STACK}app 12 1.000002: 7 cycles:\n\t12 new+0x1 (/bin/new)\n\n",
                     "app 12 1.000001: 7 cycles:\n\t1165 leaf\n\napp 12 1.000002: 7 cycles:\n\t12 new\n\n",
                     "app 12 1.000001: 7 cycles:\n\t1165 leaf+0x1 (/bin/app)\n  a.c:4\n\n" * 2,
                     "dd 12 1.000001: 7 cycles: 5639557d7165 add (/bin/dd)\n" * 2,
                     "app 12 1.000001: 7 sched:sched_switch: prev_pid=12\n" * 2,
                     f"app 12 1.000001: 7 cycles:\n{STACK}" * 2 + "app is slow here\n"):
            with self.subTest(text):
                whole = self.stacks(self.write("in", text))
                self.assertEqual(sum(whole.values()), 14)
                for trimmed in text[:-1], text.rstrip():
                    self.assertEqual(self.stacks(self.write("in", trimmed)), whole)
                    self.assertFalse(self.is_cut("in"))


class Functions(Case):
    def rows(self, *stacks):
        self.write("in", "".join("app 12 1.000001: 1 cycles:\n" + "".join(f"\t{frame}\n" for frame in stack) + "\n"
                                 for stack in stacks))
        return sorted((row["function"], row["module"], int(row["total"])) for row in self.table("--top", "in"))

    def test_inlined_frames_without_a_module_join_their_function(self):
        main = "900 main+0x8 (/bin/app)"
        self.assertEqual(self.rows(["30 pad+0x2 (inlined)", "30 other+0x2 (inlined)", main],
                                   ["20 pad+0x2 (inlined)", "20 clone+0x2 (inlined)", main],
                                   ["10 encode+0x1 (inlined)", "10 clone+0x1 (inlined)", main],
                                   ["50 encode+0x1 (inlined)", "50 render+0x1 (/bin/app)", main]),
                         [("clone", "app", 2), ("encode", "app", 2), ("main", "app", 4), ("other", "app", 1),
                          ("pad", "app", 2), ("render", "app", 1)])

    def test_a_module_is_not_guessed_from_the_caller_alone(self):
        self.assertIn(("__GI_memcpy", "", 1), self.rows(["10 __GI_memcpy+0x1 (inlined)", "900 main+0x8 (/bin/app)"]))

    def test_the_caller_decides_between_modules(self):
        rows = self.rows(["10 size+0x1 (inlined)", "10 f+0x1 (/bin/app)"], ["20 size+0x1 (inlined)", "20 g+0x1 (/b.so)"],
                         ["30 size+0x1 (inlined)", "30 clone+0x1 (inlined)", "40 g+0x21 (/b.so)"])
        self.assertEqual([row for row in rows if row[0] == "size"], [("size", "app", 1), ("size", "b.so", 2)])

    def test_frames_far_from_a_stripped_modules_symbol_go_by_address(self):
        rows = self.rows(["2901804 Main+0x2900804 (/opt/engine)", "31000 Main+0x30000 (/opt/engine)",
                          "1020 Main+0x20 (/opt/engine)", "32000 interpret+0x30000 (/bin/app)"],
                         ["ffffffff8103ce3b halt+0x800047c0200b ([kernel.kallsyms])"])
        self.assertEqual({row[0] for row in rows}, {"engine+0x2901804", "engine+0x31000", "Main", "interpret", "halt"})
        self.assertRegex("\n".join(self.info("in")["note"]), "engine is stripped")


class Times(Case):
    def duration(self, event, *times, command=""):
        text = "".join(f"app 12 {time}: 10000000 {event}:\n{STACK}" for time in times)
        return int(self.info(self.write("in", f"# cmdline : {command}\n{text}"))["duration"]) / 10**9

    def test_duration(self):
        self.assertEqual(self.duration("cycles", "6.000000", "5.000000", "8.000000", "7.000000"), 3)
        self.assertEqual(self.duration("cpu-clock", "5.010000", "8.000000"), 3)

    def test_a_window_lasts_as_long_as_its_sleep(self):
        for seconds, expected in ("3", 3), ("30", 2.9), ("2", 2.9):
            self.assertEqual(self.duration("cycles", "5.100000", "8.000000", command=f"perf record -a -- sleep {seconds}"),
                             expected)
