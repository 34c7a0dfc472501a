"""The Firefox Profiler's processed JSON."""
import json
import re
import shutil
import subprocess
import sys
import unittest

from support import FIXTURES, Case

SMALL = FIXTURES / "firefox" / "small.firefox.txt"
SAMPLES = {"start;demo+0x1a0": 2, "start;render": 1, "[no stack]": 1, "start": 7}
SIDECAR = {"data": [{"known_addresses": [[416, 0]], "debug_id": "01234567-89ab-cdef-0123-456789abcdef",
                     "symbol_table": [{"rva": 400, "size": 64, "symbol": 1}]}], "string_table": ["UNKNOWN", "hash"]}


class Firefox(Case):
    def setUp(self):
        super().setUp()
        self.profile = json.loads(SMALL.read_text())
        self.thread = self.profile["threads"][0]

    def saved(self):
        return self.write("profile.json", json.dumps(self.profile))

    def test_weights_and_cpu(self):
        self.assertEqual(self.stacks(SMALL), SAMPLES)
        self.assertEqual(self.stacks("--metric=cpu", SMALL), {"start;demo+0x1a0": 2_000_000, "start;render": 1_000_000})
        self.assertIn("render app.py:12", self.top("--by=lines", "--names=full", SMALL))

    def test_a_thread_that_used_no_cpu_waits(self):
        self.assertEqual(self.stacks("--no-waiting", SMALL).keys(), SAMPLES.keys() - {"start"})
        self.thread["samples"]["threadCPUDelta"] = [0] * 5
        self.assertEqual(self.stacks("--no-waiting", self.saved()), SAMPLES)

    def test_an_idle_frame_waits(self):
        del self.thread["samples"]["threadCPUDelta"]
        self.profile["meta"]["categories"].append({"name": "Idle"})
        self.thread["frameTable"]["category"][2] = 1
        self.assertEqual(self.stacks("--no-waiting", self.saved()).keys(), SAMPLES.keys() - {"start;render"})
        self.thread["stackTable"]["category"] = [1, 0, 0]
        self.assertEqual(self.stacks("--no-waiting", self.saved()).keys(), SAMPLES.keys() - {"start"})

    def test_each_change_of_layout(self):
        thread, shared = self.thread, self.profile.setdefault("shared", {})

        def same():
            self.assertEqual(self.table("--top", "--by=lines", self.saved()), self.table("--top", "--by=lines", SMALL))

        del thread["samples"]["time"]
        thread["samples"]["timeDeltas"] = [10, 1, 1.5, 0.5, 7]
        same()
        self.assertEqual(self.info("profile.json")["duration"], self.info(SMALL)["duration"])
        shared["stringArray"] = thread.pop("stringArray")
        same()
        del thread["funcTable"]["fileName"]
        thread["funcTable"]["source"], shared["sources"] = [None, None, 0], {"filename": [3]}
        same()
        shared.update({name: thread.pop(name) for name in list(thread) if name.endswith("Table")})
        same()
        shared["stackTable"] = {"frame": [0, 1, 2], "prefixOffset": [0, 1, 2]}
        same()
        del shared["resourceTable"]["lib"]
        shared["frameTable"]["lib"] = [0, 0, -1]
        same()
        self.profile = dict(reversed(self.profile.items()))
        same()

    def test_kinds_of_weight(self):
        for kind, weights, metric, total in [("tracing-ms", [0.5] * 5, "time", 2_500_000), ("samples", None, "samples", 5),
                                             ("bytes", [8] * 5, "space", 40)]:
            self.thread["samples"].update(weightType=kind, weight=weights)
            info = self.info(self.saved())
            self.assertEqual((info["metric"], int(info["total"])), (metric, total))

    def test_namesakes_in_files_of_one_name(self):
        self.thread["stringArray"] = ["<module>", "/lib/re/__init__.py", "/lib/os/__init__.py"]
        self.thread["funcTable"] = {"name": [0, 0, 0], "fileName": [1, 2, 2]}
        self.assertEqual(self.top("--names=full", self.saved())["<module> (in os/__init__.py)"], (3, 3))

    def test_names_from_the_sidecar(self):
        self.assertIn("name the program", str(self.info(SMALL)["note"]))
        self.write("profile.syms.json", json.dumps(SIDECAR))
        self.assertEqual(self.stacks(self.saved())["start;hash"], 2)
        self.write("profile.syms.json", json.dumps(SIDECAR).replace("01234567-", "76543210-"))
        self.assertEqual(self.stacks("profile.json"), SAMPLES)
        self.write("profile.syms.json", json.dumps(SIDECAR)[:-9])
        self.assertRegex(self.refusal("profile.json"), r"profile\.syms\.json: byte \d+: truncated")

    def test_refusals(self):
        text = SMALL.read_text()
        for content, cause in [(text[:-40], "truncated"), (text.replace(": 49", ": 40"), "older than version 41"),
                               (text.replace("[1, 2, 1,", "[1, 9, 1,"), "samples.stack[1] refers to row 9"),
                               (text.replace("[null, 0, 0]", "[1, 0, 0]"), "own ancestor"),
                               (text.replace(", 13, 20]", "]"), "samples.time has no row 3"),
                               (text.replace("1, 7]", "1, 1e30]"), "overflows"),
                               (text.replace("[1, 2, 1, null, 0]", "[]"), "no samples")]:
            self.assertIn(cause, self.refusal(self.write("a", content)))

    @unittest.skipUnless(shutil.which("cc") and shutil.which("nm") and sys.platform == "linux", "needs cc and nm")
    def test_names_from_the_program_that_it_names(self):
        self.write("a.c", "void hash(void) {}\nint main(void) { hash(); }\n")
        for flags in (["-fPIE", "-pie"], ["-no-pie"]):
            subprocess.run(["cc", *flags, "-Wl,--build-id=0x" + "ab" * 20, "-o", "demo", "a.c"], cwd=self.folder, check=True)
            listing = subprocess.run(["nm", "demo"], cwd=self.folder, check=True, capture_output=True, text=True).stdout
            start = int(re.search(r"(\w+) T hash", listing)[1], 16)
            address = start % 0x10000 + 1  # from the first segment, which a linker aligns so
            self.thread["frameTable"]["address"][1], self.thread["stringArray"][1] = address, hex(address)
            self.profile["libs"][0].update(path=str(self.folder / "demo"), codeId="ab" * 20)
            if "built without" in self.run_ncprof("--top", "demo", self.saved()).stderr.decode():
                self.skipTest("ELF files cannot be read")
            self.assertEqual(self.stacks("profile.json")["start;hash"], 2)
            self.profile["libs"][0].update(codeId="cd" * 20)
            self.assertEqual(self.stacks(self.saved())[f"start;demo+{address:#x}"], 2)
