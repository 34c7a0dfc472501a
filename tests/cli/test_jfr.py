"""Java Flight Recorder. Run this file with an argument to write the small fixture there."""
import gzip
import json
import re
import shutil
import struct
import subprocess
import sys
import unittest
from collections import Counter
from decimal import Decimal
from pathlib import Path

from support import FIXTURES, Case

RECORDING = FIXTURES / "jfr" / "work.jfr.gz"

# A field is "name:type"; * marks a key into a pool, and [] an array.
TYPES = {
    "long": "", "int": "", "boolean": "", "double": "", "java.lang.String": "",
    "Symbol": "string:java.lang.String",
    "Class": "name:Symbol*",
    "Method": "type:Class* name:Symbol* descriptor:Symbol*",
    "Frame": "method:Method* lineNumber:int",
    "Trace": "truncated:boolean frames:Frame[]",
    "Thread": "osName:java.lang.String load:double javaName:java.lang.String",
    "State": "name:java.lang.String",
    "jdk.ExecutionSample": "sampledThread:Thread* stackTrace:Trace*",
    "profiler.WallClockSample": "sampledThread:Thread* stackTrace:Trace* samples:int state:State*",
    "jdk.CPUTimeSample": "stackTrace:Trace* eventThread:Thread* samplingPeriod:long",
    "jdk.ObjectAllocationSample": "stackTrace:Trace* objectClass:Class* weight:long",
    "jdk.ObjectAllocationInNewTLAB": "stackTrace:Trace* allocationSize:long tlabSize:long",
    "jdk.ObjectAllocationOutsideTLAB": "stackTrace:Trace* allocationSize:long",
    "jdk.JavaMonitorEnter": "duration:long stackTrace:Trace*",
    "jdk.ActiveSetting": "id:long name:java.lang.String value:java.lang.String",
}
BIG_KEY = 0xFEDCBA9876543210
COPY = "app.Main$Job.run;java.util.Arrays.copyOf"
NATIVE = "app.Main$Job.run;JVM_Sleep"


def integer(value):
    value &= 2**64 - 1
    out = b""
    while value > 127 and len(out) < 8:
        out += bytes([value & 127 | 128])
        value >>= 7
    return out + bytes([value])


def encode(*values):
    return b"".join(integer(v) if isinstance(v, int) else v if isinstance(v, bytes)
                    else b"\3" + integer(len(v.encode())) + v.encode() for v in values)


def record(*values):
    body = encode(*values)
    size = len(body) + 3
    return bytes([size & 127 | 128, size >> 7 & 127 | 128, size >> 14]) + body


def metadata(types, ids):
    strings = {}

    def element(tag, attributes, children=()):
        tag, *pairs = [strings.setdefault(str(text), len(strings))
                       for text in (tag, *sum(attributes.items(), ()))]
        return encode(tag, len(attributes), *pairs, len(children), *children)

    def field(text):
        name, kind = text.split(":")
        extra = {"*": {"constantPool": "true"}, "]": {"dimension": 1}}.get(kind[-1], {})
        return element("field", {"name": name, "class": ids[kind.rstrip("*[]")], **extra})

    classes = [element("class", {"name": name, "id": ids[name]}, [field(f) for f in fields.split()])
               for name, fields in types.items()]
    root = element("root", {}, [element("metadata", {}, classes), element("region", {})])
    return record(0, 0, 0, 0, len(strings), *strings, root)


def chunk(*events, first_id=20, version=(2, 1), types=TYPES):
    """Stack 1 is COPY and stack 2 is NATIVE. The constants come after the events."""
    ids = {name: first_id + i for i, name in enumerate(types)}
    units = struct.unpack("<4H", "é-🧵".encode("utf-16-le"))
    pools = {
        "java.lang.String": [(9, "copyOf")],
        "Symbol": [(1, "java/util/Arrays"), (2, b"\2", 9), (3, "app/Main$Job"), (4, b"\5\3run"),
                   (5, "()V"), (6, "libjvm.so"), (7, "JVM_Sleep"), (8, "()L;"), (9, "[[I")],
        "Class": [(1, 1), (2, 3), (3, 6), (4, 9)],
        "Method": [(BIG_KEY, 1, 2, 5), (2, 2, 4, 5), (3, 3, 7, 8)],
        "Trace": [(1, 0, 2, BIG_KEY, 3512, 2, 7), (2, 0, 2, 3, -1, 2, 8), (3, 1, 1, 2, 7)],
        "Thread": [(1, "os", bytes(8), b"\4", 4, *units), (2, "GC", bytes(8), b"\0")],
        "State": [(1, "STATE_RUNNABLE"), (2, "STATE_SLEEPING")],
        "Frame": [],
    }
    body = b"".join(record(*[ids.get(value, value) for value in event]) for event in events)
    checkpoint = 68 + len(body)
    body += record(1, 0, 0, 0, 0, len(pools), *[
        encode(ids[name], len(pool), *sum(pool, ())) for name, pool in pools.items()])
    described = 68 + len(body)
    body += metadata(types, ids)
    return b"FLR\0" + struct.pack(">HHQQQQQQQI", *version, 68 + len(body), checkpoint, described,
                                  10**18, 10**9, 0, 2 * 10**9, 1) + body


SAMPLE = ("jdk.ExecutionSample", 1, 1)
SMALL = chunk(SAMPLE, SAMPLE, ("jdk.ExecutionSample", 2, 2), ("jdk.JavaMonitorEnter", 5000, 2),
              ("jdk.ObjectAllocationSample", 1, 4, 4096),
              ("jdk.ActiveSetting", "jdk.ExecutionSample", "period", "20 ms"))


class Written(Case):
    def test_metrics_and_labels(self):
        name = self.write("a", SMALL)
        self.assertEqual(self.info(name)["metric"], "samples")
        self.assertEqual({(r["stack"], r["labels"], r["weight"]) for r in self.table("--traces", name)},
                         {(COPY, "thread=é-🧵", "2"), (NATIVE, "thread=GC", "1")})
        self.assertEqual(self.stacks("--metric=lock", name), {NATIVE: 2500})
        self.assertEqual([(r["labels"], r["weight"])
                          for r in self.table("--traces", "--metric=alloc_space", name)],
                         [("class=int[][]", "4096")])

    def test_a_wait_that_began_before_the_recording(self):
        """The clock ticks twice in a nanosecond."""
        types = {**TYPES, "jdk.ThreadPark": "startTime:long duration:long stackTrace:Trace*"}
        name = self.write("a", chunk(("jdk.ThreadPark", -160 * 10**9, 162 * 10**9, 1), types=types))
        self.assertEqual(self.stacks(name), {COPY: 81 * 10**9})
        self.assertEqual(self.stacks("--time=0.5s:", name), {COPY: 10**9 // 2})

    def test_lines_and_modules(self):
        name = self.write("a", SMALL)
        self.assertIn("Arrays.java:3512", self.output("--top", "--by=lines", name))
        modules = {row["function"]: row["module"] for row in self.table("--top", name)}
        self.assertEqual(modules["JVM_Sleep"], "libjvm.so")

    def test_each_chunk_has_its_own_types(self):
        old = {name.replace("jdk.", "com.oracle.jdk."): fields for name, fields in TYPES.items()}
        second = chunk(("com.oracle.jdk.ExecutionSample", 1, 2), first_id=23, version=(1, 0), types=old)
        self.assertEqual(self.stacks(self.write("a", chunk(SAMPLE) + second)), {COPY: 1, NATIVE: 1})

    def test_default_without_execution_samples(self):
        for event, metric, total in [(("profiler.WallClockSample", 1, 1, 7, 1), "wall", "7"),
                                     (("jdk.CPUTimeSample", 1, 1, 900), "cpu", "450")]:
            info = self.info(self.write("a", chunk(("jdk.JavaMonitorEnter", 2, 1), event)))
            self.assertEqual((info["metric"], info["total"]), (metric, total))

    def test_sleeping_threads_are_waiting(self):
        name = self.write("a", chunk(("profiler.WallClockSample", 1, 1, 2, 1),
                                     ("profiler.WallClockSample", 1, 1, 30, 2)))
        self.assertEqual(self.top(name)["java.util.Arrays.copyOf"], (32, 32))
        self.assertEqual(self.top("--no-waiting", name)["java.util.Arrays.copyOf"], (2, 2))

    def test_allocation_counts_once(self):
        name = self.write("a", chunk(("jdk.ObjectAllocationSample", 1, 4, 5000),
                                     ("jdk.ObjectAllocationInNewTLAB", 1, 16, 4096),
                                     ("jdk.ObjectAllocationOutsideTLAB", 2, 900)))
        self.assertEqual(self.stacks(name), {COPY: 4096, NATIVE: 900})

    def test_missing_and_truncated_stacks(self):
        name = self.write("a", chunk(("jdk.ExecutionSample", 0, 0), ("jdk.ExecutionSample", 1, 3)))
        self.assertEqual(self.top(name), {"[no stack]": (1, 1), "app.Main$Job.run": (1, 1)})
        self.assertIn("1 of 2 stacks", "\n".join(self.info(name)["note"]))

    def test_a_last_chunk_that_is_not_whole(self):
        unflushed = SMALL[:24] + bytes(8) + SMALL[32:]
        for tail, cause in [(SMALL[:30], "truncated"), (SMALL[:-1], "truncated"),
                            (unflushed, "still being written")]:
            info = self.info(self.write("a", SMALL + tail))
            self.assertEqual(info["total"], "3")
            self.assertRegex("\n".join(info["note"]), "cut short.*" + cause)
            self.assertIn(cause, self.refusal(self.write("b", tail)))

    def test_events_that_are_not_read_are_named(self):
        types = {**TYPES, "jdk.OldObjectSample": "stackTrace:Trace*", "jdk.ThreadStart": "stackTrace:Trace*"}
        others = ("jdk.OldObjectSample", 1), ("jdk.ThreadStart", 1)
        notes = self.info(self.write("a", chunk(SAMPLE, *others, types=types)))["note"]
        self.assertIn("these events have stacks but are not read: OldObjectSample", notes)
        message = self.refusal(self.write("a", chunk(*others, types=types)))
        self.assertIn("OldObjectSample", message)
        self.assertNotIn("longer", message)

    def test_refusals(self):
        for content, cause in [(chunk(SAMPLE, version=(0, 9)), "JFR version 0.9"),
                               (chunk(), "no samples"),
                               (chunk(("jdk.ExecutionSample", 1)), "past the end of its record"),
                               (chunk(SAMPLE, types={**TYPES, "Frame": "next:Frame"}), "contains itself"),
                               (SMALL[:68] + b"\0" + SMALL[69:], "byte 68")]:
            self.assertIn(cause, self.refusal(self.write("a", content)))

    def test_the_fixture_is_current(self):
        self.assertEqual((FIXTURES / "jfr" / "small.jfr.bin").read_bytes(), SMALL)


def nanoseconds(duration):
    return int(Decimal(re.fullmatch(r"PT([\d.]+)S", duration)[1]) * 10**9)


class Recorded(Case):
    def test_recording(self):
        top = self.top(RECORDING)
        self.assertEqual(max(top, key=lambda name: top[name][0]), "Work.fibonacci")
        self.assertEqual(self.info(RECORDING)["total"], "15")
        self.assertIn("wörker 🧵", {row["value"] for row in self.table("--labels", RECORDING)})

    def check_against_jfr_print(self, name):
        printed = subprocess.run(["jfr", "print", "--json", "--stack-depth", "2048", name],
                                 cwd=self.folder, check=True, capture_output=True).stdout
        events = json.loads(printed.decode(errors="replace"))["recording"]["events"]
        for kind, metric, weigh in [("ExecutionSample", "samples", lambda e: 1),
                                    ("ObjectAllocationSample", "alloc_space", lambda e: e["weight"]),
                                    ("JavaMonitorEnter", "lock", lambda e: nanoseconds(e["duration"])),
                                    ("ThreadPark", "park", lambda e: nanoseconds(e["duration"]))]:
            expected = Counter()
            chosen = [event["values"] for event in events if event["type"] == "jdk." + kind]
            for event in chosen:
                methods = [frame["method"] for frame in (event["stackTrace"] or {"frames": []})["frames"]]
                names = [m["type"]["name"].replace("/", ".") + "." + m["name"] for m in methods]
                expected[";".join(reversed(names)) or "[no stack]"] += weigh(event)
            if not chosen and metric != "samples":
                continue
            found = self.stacks("--metric=" + metric, name)
            self.assertEqual(found.keys(), (+expected).keys())
            # `jfr print` rounds both ends of a duration down to a nanosecond.
            slack = 2 * len(chosen) if metric in ("lock", "park") else 0
            for stack, value in found.items():
                self.assertAlmostEqual(value, expected[stack], delta=slack, msg=stack)

    @unittest.skipUnless(shutil.which("jfr"), "needs the JDK's jfr")
    def test_recording_against_jfr_print(self):
        self.check_against_jfr_print(self.write("a.jfr", gzip.decompress(RECORDING.read_bytes())))

    @unittest.skipUnless(shutil.which("jfr") and shutil.which("java"), "needs a JDK")
    def test_fresh_recording_against_jfr_print(self):
        for name in ("Work.java", "work.jfc"):
            shutil.copy(FIXTURES / "jfr" / name, self.folder)
        subprocess.run(["java", "-XX:StartFlightRecording=settings=work.jfc,filename=a.jfr", "Work.java"],
                       cwd=self.folder, check=True, capture_output=True)
        self.check_against_jfr_print("a.jfr")


if __name__ == "__main__":
    Path(sys.argv[1]).write_bytes(SMALL)
