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
