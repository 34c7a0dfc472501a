"""Chrome traces: spans, and V8's samples."""
import json
import random
import shutil
import subprocess
import unittest
from collections import Counter

from support import FIXTURES, Case

SPANS = FIXTURES / "chrome" / "small.chrome.txt"
SAMPLED = FIXTURES / "chrome" / "sampled.chrome.txt"
SPAN_TIMES = {"Compile": 199_500, "Compile;Source": 70_000, "Compile;Source;Source": 30_000,
              "Compile;Instantiate": 100_500}


def span(name, start, length, **more):
    return {"ph": "X", "pid": 1, "tid": 1, "name": name, "ts": start, "dur": length, **more}


def mark(phase, time, name="", **more):
    return {"ph": phase, "pid": 1, "tid": 1, "name": name, "ts": time, **more}


CLANG_TOTAL = span("Total Source", 0, 1, tid=2, args={"avg ms": 0})


class ChromeCase(Case):
    def trace(self, *events):
        return self.write("a", json.dumps(events))

    def microseconds(self, *events):
        return {stack: time / 1000 for stack, time in self.stacks(self.trace(*events)).items()}

    def calls(self, *args):
        return {row["function"]: int(row["calls"] or 0) for row in self.table("--top", *args)}


class Spans(ChromeCase):
    def test_self_labels_and_calls(self):
        self.assertEqual(self.stacks(SPANS), SPAN_TIMES)
        self.assertEqual({row["labels"] for row in self.table("--traces", SPANS)}, {"thread=main, process=cc"})
        self.assertEqual(self.calls(SPANS), {"Compile": 1, "Source": 2, "Instantiate": 1})

    def test_a_hidden_span_keeps_its_calls(self):
        self.assertEqual(self.calls("--hide=Source", SPANS), {"Compile": 1, "Instantiate": 1})

    def test_which_header_costs_most(self):
        self.assertEqual(self.top("--by=files", "--show=^Source$", SPANS),
                         {"inc/a.h": (70_000, 100_000), "inc/b.h": (30_000, 30_000)})

    def test_a_build_folder_adds_up(self):
        for name in "ab":
            self.write(f"build/{name}.json", SPANS.read_text())
        self.write("build/compile_commands.json", '[{"file": "a.c"}]')
        self.assertEqual(self.stacks("build"), {stack: 2 * time for stack, time in SPAN_TIMES.items()})
        self.assertEqual(self.calls("build")["Source"], 4)

    def test_marks_that_do_not_pair(self):
        self.assertEqual(self.microseconds(mark("E", 0), mark("B", 1, "open"), mark("B", 2, "a"), mark("E", 5, "b"),
                                           span("c", 6, 4), mark("X", 7, "no length"), mark("b", 7, "async")),
                         {"open": 2, "open;a": 3, "open;c": 4})

    def test_a_span_that_outlasts_its_parent(self):
        self.assertEqual(self.microseconds(span("a", 0, 10), span("b", 4, 20)), {"a": 4, "a;b": 6})
        self.assertIn("1 span outlasted", self.info("a")["note"][0])

    def test_an_overlap_from_rounding(self):
        self.assertEqual(self.microseconds(span("a", 0, 10.001), span("b", 10, 20)), {"a": 10, "b": 20})

    def test_equal_spans(self):
        self.assertEqual(self.microseconds(span("a", 0, 5), span("b", 0, 5)), {"a;b": 5})
        self.assertEqual(self.microseconds(span("a", 0, 5), span("b", 0, 5), CLANG_TOTAL), {"b;a": 5})

    def test_headers_as_asynchronous_pairs(self):
        name = self.trace(mark("b", 20, "Source", args={"detail": "inner.h"}), mark("e", 30, "Source"),
                          span("Parse", 0, 15), mark("b", 10, "Source", args={"detail": "outer.h"}),
                          mark("e", 50, "Source"), CLANG_TOTAL)
        self.assertEqual(self.top("--by=files", "--show=Source", name),
                         {"outer.h": (30_000, 40_000), "inner.h": (10_000, 10_000)})

    def test_threads_are_pairs_of_any_ids(self):
        name = self.trace(span("a", 0, 5), span("b", 1, 2, pid="GPU"), span("c", "1", "3", tid=-4))
        self.assertEqual(self.stacks(name), {"a": 5000, "b": 2000, "c": 3000})
        self.assertEqual(self.stacks("--tagfocus=pid=GPU", name), {"b": 2000})

    def test_nanoseconds_since_1970(self):
        name = self.write("a", '[{"ph":"B","ts":1700000000000000.001,"name":"a"},{"ph":"E","ts":1700000000000000.004}]')
        self.assertEqual(self.stacks(name), {"a": 3})

    def test_an_array_left_open(self):
        event = json.dumps(span("a", 0, 5))
        for text in ["[" + event, f"[\n{event},\n", f"[{{}},{event},]", f"```\n[{event},\n```\n"]:
            self.assertEqual(self.stacks(self.write("a", text)), {"a": 5000})
            self.assertEqual(self.info("a")["note"], [])
        self.assertIn("cut short", self.info(self.write("a", '{"traceEvents":[' + event))["note"][0])

    def test_refusals(self):
        text = SPANS.read_text()
        for content, cause in [(text[:200], "byte 200: truncated"), (text[:-20], "truncated"),
                               (text + text, "line 12: a second JSON document"),
                               (text.replace("400.5},", "400.5}"), "expected a comma"),
                               (text.replace("400.5", "1e30"), "overflows"),
                               (json.dumps([mark("i", 0)]), "neither V8 samples nor spans")]:
            self.assertIn(cause, self.refusal(self.write("a", content)))

    def test_every_level_of_a_deep_nest_has_its_own_stack(self):
        names = [f"f{depth}" for depth in range(200)]
        events = [span(name, depth, 2 * (len(names) - depth)) for depth, name in enumerate(names)]
        self.assertEqual(self.microseconds(*events), {";".join(names[:depth]): 2 for depth in range(1, 201)})

    def test_random_trees_in_a_long_file(self):
        """The file is many buffers long, and one event is longer than any."""
        chance = random.Random(1)
        events, expected, opened, now = [], Counter(), [], 0
        while opened or len(events) < 60_000:
            if opened and (chance.random() < 0.55 or len(events) >= 60_000):
                name, start = opened.pop()
                events += chance.choice([[span(name, start, now - start, args={"x": None, "y": ['"]\\']})],
                                         [mark("B", start, name), mark("E", now, id=None)]])
            else:
                opened.append((chance.choice(['a', 'b', 'c"', 'é']), now))
            step = chance.randrange(4, 40) / 4
            now += step
            if opened:
                expected[";".join(name for name, _ in opened)] += int(1000 * step)
        events.append(mark("i", 0, args={"picture": "x" * 6_000_000}))
        chance.shuffle(events)
        text = json.dumps({"traceEvents": events, "after": "y" * 500_000}, indent=0)
        self.assertEqual(self.stacks(self.write("a", text)), expected)
        self.assertEqual(self.stacks("-", input=text.encode()), expected)
        fault = text.rindex('"ph":') + len('"ph"')
        self.assertIn(f"byte {fault}: bad JSON", self.refusal(self.write("a", text[:fault] + ";" + text[fault:])))
        lines = text.count("\n") + 2
        self.assertIn(f"line {lines}: a second", self.refusal(self.write("a", text + "\n{}")))

    @unittest.skipUnless(shutil.which("clang"), "needs clang")
    def test_a_fresh_build(self):
        self.write("a.h", "struct point { int x, y; };\n")
        self.write("a.c", '#include "a.h"\nint f(struct point p) { return p.x; }\n')
        subprocess.run(["clang", "-ftime-trace", "-ftime-trace-granularity=0", "-c", "a.c"], cwd=self.folder, check=True)
        events = json.loads((self.folder / "a.json").read_text())["traceEvents"]
        whole = next(event["dur"] for event in events if event["name"] == "ExecuteCompiler")
        self.assertEqual(self.top("a.json")["ExecuteCompiler"][1], 1000 * whole)
        self.assertIn("a.h", self.top("--by=files", "--show=^Source$", "a.json"))


class Samples(ChromeCase):
    def test_chunks_join_in_order_of_time(self):
        self.assertEqual(self.stacks(SAMPLED), {"main": 400_000, "main;draw": 500_000})
        self.assertEqual({row["labels"] for row in self.table("--traces", SAMPLED)}, {"thread=CrRendererMain"})

    def test_one_id_in_two_processes(self):
        events = json.loads(SAMPLED.read_text())
        name = self.trace(*events, *({**event, "pid": 2} for event in events))
        self.assertEqual(self.stacks("--metric=samples", "--tagfocus=pid=2", name), {"main": 2, "main;draw": 1})
        self.assertNotIn("counted twice", str(self.info(name)["note"]))

    def test_two_profiles_of_one_thread(self):
        events = json.loads(SAMPLED.read_text())
        self.assertIn("counted twice", self.info(self.trace(*events, *({**e, "id": 2} for e in events)))["note"][0])

    def test_a_whole_profile_in_one_event(self):
        path = FIXTURES / "json" / "small.cpuprofile.txt"
        name = self.trace(mark("I", 0, "CpuProfile", args={"data": {"cpuProfile": json.loads(path.read_text())}}))
        self.assertEqual(self.stacks(name), self.stacks(path))
