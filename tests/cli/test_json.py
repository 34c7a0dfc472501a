"""V8's .cpuprofile and .heapprofile, and speedscope's JSON."""
import json
import shutil
import subprocess
import unittest
from collections import Counter
from decimal import Decimal

from support import FIXTURES, Case

CPU = FIXTURES / "json" / "small.cpuprofile.txt"
HEAP = FIXTURES / "json" / "small.heapprofile.txt"
SPEEDSCOPE = FIXTURES / "json" / "small.speedscope.txt"
MAIN = "(anonymous main.js:1)"
CPU_TIMES = {MAIN + ";parse": 300_000, MAIN + ";(anonymous main.js:20)": 500_000, "(idle)": 200_000}


class JsonCase(Case):
    def document(self, value, **options):
        return self.write("a", json.dumps(value, **options))


class V8(JsonCase):
    def setUp(self):
        super().setUp()
        self.profile = json.loads(CPU.read_text())

    def test_a_sample_lasts_until_the_next_in_time(self):
        self.assertEqual(self.stacks(CPU), CPU_TIMES)
        self.assertEqual(self.top("--metric=samples", CPU)["parse"], (3, 3))

    def test_the_last_sample_lasts_for_the_rounded_mean(self):
        name = self.document({"nodes": [{"id": 1, "callFrame": {"functionName": "f"}}],
                              "samples": [1, 1, 1, 1], "timeDeltas": [0, 1, 2, 2]})
        self.assertEqual(self.stacks(name), {"f": 5000 + 1667})

    def test_lines_share_a_functions_self(self):
        lines = self.top("--by=lines", CPU)
        self.assertEqual([[own for name, (own, _) in lines.items() if f"main.js:{line}" in name]
                          for line in (11, 12)], [[200_000], [100_000]])

    def test_as_saved_and_pasted(self):
        for text in [json.dumps(self.profile, sort_keys=True, indent=2),
                     json.dumps({"id": 3, "result": {"profile": self.profile}}),
                     "Here it is:\n```json\n" + CPU.read_text() + "```\nThanks\n"]:
            self.assertEqual(self.stacks(self.write("a", text)), CPU_TIMES)

    def test_parents_in_place_of_children(self):
        for node in self.profile["nodes"]:
            for child in node.pop("children", []):
                self.profile["nodes"][child - 1]["parent"] = node["id"]
        self.assertEqual(self.stacks(self.document(self.profile)), CPU_TIMES)

    def test_hit_counts_without_samples(self):
        del self.profile["samples"], self.profile["timeDeltas"]
        self.assertEqual(self.top(self.document(self.profile))["parse"], (660_000, 660_000))

    def test_old_nested_form(self):
        leaf = {"functionName": "f", "url": "a.js", "lineNumber": 4, "id": 2, "children": []}
        old = {"head": {"functionName": "(root)", "id": 1, "children": [leaf]},
               "startTime": 7, "endTime": 7, "samples": [2, 2], "timestamps": [7000100, 7000350]}
        self.assertEqual(self.stacks(self.document(old)), {"f": 500_000})

    def test_namesakes_in_two_files_stay_apart(self):
        self.profile["nodes"][3]["callFrame"].update(functionName="parse", url="other.js")
        rows = self.table("--top", self.document(self.profile))
        self.assertEqual(sorted(r["self"] for r in rows if r["function"] == "parse"), ["300000", "500000"])

    def places(self, *frames):
        """A profile in which the Nth of these (name, url, line, column) has N samples."""
        keys = ["functionName", "url", "lineNumber", "columnNumber"]
        return self.document({"nodes": [
            {"id": number, "callFrame": dict(zip(keys, frame)), "hitCount": number}
            for number, frame in enumerate(frames, 1)]})

    def test_namesakes_say_where_they_are(self):
        for frames, names in [
            ([("run", "/a/app.js", 3, 5), ("run", "/a/app.js", 12, 5), ("stop", "/a/app.js", 3, 9)],
             ["run (in app.js:4)", "run (in app.js:13)", "stop"]),
            ([("e", "https://x.test/min.js?v=1", 0, 5), ("e", "https://x.test/min.js?v=1", 0, 50)],
             ["e (in min.js:1:6)", "e (in min.js:1:51)"]),
            ([("f", "/m/ab/lib/index.js", 0, 0), ("f", "/m/ac/lib/index.js", 0, 0)],
             ["f (in ab/lib/index.js:1)", "f (in ac/lib/index.js:1)"]),
            ([("", "/m/a/index.js", 0, 0), ("", "/m/b/index.js", 0, 0), ("", "/m/b/index.js", 7, 0)],
             ["(anonymous a/index.js:1)", "(anonymous b/index.js:1)", "(anonymous index.js:8)"]),
            ([("", "a.js", 0, 4), ("", "a.js", 0, 20)], ["(anonymous a.js:1:5)", "(anonymous a.js:1:21)"]),
        ]:
            self.assertEqual(self.stacks("--metric=samples", "--names=full", self.places(*frames)),
                             {name: count for count, name in enumerate(names, 1)})

    def test_namesakes_stay_apart_in_steps_and_exports(self):
        name = self.places(("run", "a.js", 3, 5), ("run", "a.js", 12, 5))
        expected = {"run (in a.js:4)": 1, "run (in a.js:13)": 2}
        self.assertEqual([row["function"] for row in self.table("--top", "--metric=samples", name)], ["run", "run"])
        self.assertEqual(self.stacks("--metric=samples", "--names=full", "--focus=^run$", name), expected)
        self.assertEqual(self.stacks("--metric=samples", "--focus==run (in a.js:13)", name), {"run": 2})
        for export in ("pprof", "folded", "speedscope"):
            self.output("--metric=samples", f"--export={export}", "-o", export, name)
            self.assertEqual(self.stacks("--metric=samples", "--names=full", export), expected)

    def test_namesakes_are_those_of_all_files_together(self):
        early, late = ("run", "a.js", 3, 5), ("run", "a.js", 12, 5)
        minified = [("e", "min.js", 0, 5), ("e", "min.js", 0, 50)]
        for first, second, expected in [
            ([early], [late], {"run (in a.js:4)": 1, "run (in a.js:13)": 1}),
            ([early], [early, late], {"run (in a.js:4)": 2, "run (in a.js:13)": 2}),
            ([early], [early], {"run": 2}),
            (minified, minified, {"e (in min.js:1:6)": 2, "e (in min.js:1:51)": 4}),
        ]:
            (self.folder / self.places(*first)).rename(self.folder / "first")
            self.assertEqual(self.stacks("--metric=samples", "--names=full", "first", self.places(*second)), expected)

    def test_the_last_sample_lasts_for_the_rounded_mean(self):
        name = self.document({"nodes": [{"id": 1, "callFrame": {"functionName": "f"}}],
                              "samples": [1, 1, 1, 1], "timeDeltas": [0, 1, 2, 2]})
        self.assertEqual(self.stacks(name), {"f": 5000 + 1667})

    def test_lines_share_a_long_time_exactly(self):
        ticks = [{"line": 1, "ticks": 2**60}, {"line": 2, "ticks": 1}]
        node = {"id": 1, "callFrame": {"functionName": "f", "url": "a.js"}, "positionTicks": ticks}
        name = self.document({"nodes": [node], "samples": [1, 1], "timeDeltas": [0, 2**51 + 3],
                              "startTime": 0, "endTime": 2**52})
        self.assertEqual(self.stacks(name), {"f": 2**52 * 1000})

    def test_namesakes_that_an_edit_moved_still_compare(self):
        (self.folder / self.places(("run", "a.js", 3, 5), ("run", "a.js", 12, 5))).rename(self.folder / "old")
        rows = self.table("--top", "--metric=samples", "--diff=old", self.places(("run", "a.js", 4, 5)))
        self.assertEqual(len(rows), 1)

    def test_namesakes_in_two_scripts_compare_apart(self):
        one, two = ("run", "/v1/a.js", 3, 5), ("run", "/v1/b.js", 3, 5)
        (self.folder / self.places(one, two, ("draw", "app.1f.js", 0, 0))).rename(self.folder / "old")
        new = self.places(("run", "/v2/b.js", 3, 5), ("run", "/v2/a.js", 3, 5), ("draw", "app.9c.js", 0, 0))
        self.output("--diff=old", "--export=pprof", "-o", "saved", new)
        for inputs in ["--diff=old", new], ["saved"]:
            rows = self.table("--top", "--metric=samples", *inputs)
            self.assertCountEqual([(row["function"], row["total_before"], row["total_after"]) for row in rows],
                                  [("run", "1", "2"), ("run", "2", "1"), ("draw", "3", "3")])
        rows = self.table("--top", "--metric=samples", "--diff=old", "--focus==run (in b.js)", new)
        self.assertEqual([(row["module"], row["total"]) for row in rows], [("b.js", "-1")])
        rows = self.table("--top", "--metric=samples", "--base=old", "--focus=run", new)
        self.assertEqual({row["module"]: row["total"] for row in rows}, {"a.js": "1", "b.js": "-1"})

    def test_file_urls_are_paths(self):
        for url, path in [("file:///my%20app/caf%C3%A9%25.js", "/my app/café%.js"), ("file:///C:/a.js", "C:/a.js"),
                          ("file:///100%/%zz%4", "/100%/%zz%4"), ("/as%20named.js", "/as%20named.js")]:
            self.assertEqual(list(self.top("--by=files", "--metric=samples", self.places(("f", url, 0, 0)))), [path])

    def test_cut_anywhere(self):
        for path in (CPU, HEAP, SPEEDSCOPE):
            text = path.read_bytes().rstrip()
            for length in range(16, len(text), 7):
                self.assertIn("cut short", self.refusal(self.write("a", text[:length])), text[:length])

    def test_names_that_are_not_unicode(self):
        for spelled, shown in [(b"a\xffb", r"a\xffb"), (rb"a\u0000b", r"a\x00b"), (rb"a\ud800", "ud800")]:
            names = self.top(self.write("a", CPU.read_bytes().replace(b"parse", spelled)))
            self.assertTrue(any(shown in name.lower() for name in names), names)

    def test_refusals(self):
        text = CPU.read_text()
        for content, cause in [(text[:-30], "truncated"), (text[:400], "truncated"),
                               (text + text, "second JSON document"),
                               (text.replace("[3, 4]", "[3, 9]"), "node 9"),
                               (text.replace("[3, 4]", "[3, 4, 1]"), "own ancestor"),
                               (text.replace('"id": 4', '"id": 3'), "same id"),
                               (text.replace("-100, ", ""), "times for only 4"),
                               (text.replace("-100", "1e300"), "overflows"),
                               (text.replace("-100,", "-100"), "expected a comma")]:
            self.assertIn(cause, self.refusal(self.write("a", content)))

    def test_heap(self):
        self.assertEqual(self.stacks(HEAP), {"load": 64, "load;split": 4096, "draw": 512})
        self.assertEqual(self.info(HEAP)["unit"], "bytes")

    def test_deep_heap(self):
        node = '{"callFrame":{"functionName":"%s"},"selfSize":%d,"children":['
        name = self.write("a", '{"head":' + node % ("f", 0) * 50_000 + node % ("g", 8) + "]}" * 50_001 + "}")
        self.assertEqual(self.top(name), {"f": (0, 8), "g": (8, 8)})

    @unittest.skipUnless(shutil.which("node"), "needs node")
    def test_fresh_recordings(self):
        subprocess.run(["node", "--cpu-prof", "--cpu-prof-name=cpu", "--heap-prof", "--heap-prof-name=heap",
                        "--heap-prof-interval=4096", FIXTURES / "json" / "work.js"], cwd=self.folder, check=True)
        cpu = json.loads((self.folder / "cpu").read_text())
        names = {node["id"]: node["callFrame"]["functionName"] for node in cpu["nodes"]}
        samples = Counter(names[node] for node in cpu["samples"])
        self.assertGreater(samples["fibonacci"], 0)
        self.assertEqual(self.top("--metric=samples", "cpu")["fibonacci"][0], samples["fibonacci"])
        self.assertEqual(int(self.info("--metric=samples", "cpu")["total"]), len(cpu["samples"]))
        self.assertAlmostEqual(int(self.info("cpu")["total"]) / 1000,
                               cpu["endTime"] - cpu["startTime"] - cpu["timeDeltas"][0], delta=20_000)
        nodes = [json.loads((self.folder / "heap").read_text())["head"]]
        for node in nodes:
            nodes.extend(node["children"])
        self.assertEqual(int(self.info("heap")["total"]), sum(node["selfSize"] for node in nodes))
        self.assertGreater(self.top("heap")["hoard"][1], 1_000_000)


class Speedscope(JsonCase):
    def sampled(self, unit, weights):
        return self.document({"shared": {"frames": [{"name": "a"}, {"name": "b"}]}, "profiles": [
            {"type": "sampled", "unit": unit, "samples": [[0], [0, 1]], "weights": weights}]})

    def test_sampled_and_evented(self):
        self.assertEqual({(r["labels"], r["stack"]): int(r["weight"]) for r in self.table("--traces", SPEEDSCOPE)},
                         {("thread=reader", "main;read"): 20_000_000, ("thread=reader", "main"): 10_000_000,
                          ("thread=writer", "main"): 1_500_000, ("thread=writer", "main;écrire"): 2_500_000,
                          ("thread=writer", "écrire"): 2_000_000})

    def test_dotnet_methods_keep_their_own_time(self):
        names = ["App!Main()", "CPU_TIME", "UNMANAGED_CODE_TIME"]
        events = [("O", 0, 1), ("O", 1, 1), ("C", 1, 4), ("O", 2, 4), ("C", 2, 6), ("C", 0, 6)]
        for end in (6, "6"):  # older versions quote it
            name = self.document({"shared": {"frames": [{"name": name} for name in names]}, "profiles": [
                {"type": "evented", "unit": "milliseconds", "endValue": end,
                 "events": [dict(zip(["type", "frame", "at"], event)) for event in events]}]})
            self.assertEqual(self.stacks(name), {"App!Main()": 3_000_000,
                                                 "App!Main();UNMANAGED_CODE_TIME": 2_000_000})

    def test_namesakes_in_files_of_one_name(self):
        frames = [{"name": "<module>", "file": f"/lib/{package}/__init__.py", "line": line}
                  for package, line in [("re", 1), ("re", 9), ("json", 1)]]
        name = self.document({"shared": {"frames": frames}, "profiles": [{"samples": [[0], [1], [2]]}]})
        self.assertEqual(self.stacks("--names=full", name),
                         {"<module> (in re/__init__.py)": 2, "<module> (in json/__init__.py)": 1})

    def test_units(self):
        for unit, weights, expected in [("none", [3, 0.25], [3, Decimal("0.25")]),
                                        ("bytes", [2**60 + 1, 1], [2**60 + 1, 1]),
                                        ("microseconds", [1, 0.5], [1000, 500])]:
            self.assertEqual(self.stacks(self.sampled(unit, weights)), dict(zip(["a", "a;b"], expected)))

    def test_our_own_export(self):
        for source in (CPU, HEAP, SPEEDSCOPE):
            self.write("a", self.output("--export=speedscope", source))
            self.assertEqual(self.top("a"), self.top(source))

    def test_refusals(self):
        self.assertIn("more samples than weights", self.refusal(self.sampled("none", [1])))
        self.assertIn("more weights than samples", self.refusal(self.sampled("none", [1, 2, 3])))
        text = SPEEDSCOPE.read_text()
        for content, cause in [(text.replace("[0]]", "[3]]"), "shared frames"),
                               (text.replace('"at": 4', '"at": 1'), "earlier"),
                               (text.replace('"C", "frame": 2', '"C", "frame": 1'), "innermost"),
                               (text[:300], "truncated")]:
            self.assertIn(cause, self.refusal(self.write("a", content)))
