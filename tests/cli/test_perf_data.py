"""perf.data, on files that the tests write. test_perf_record.py has those that perf writes."""
import gzip
import os
import random
import re
from collections import Counter

from perf_records import (ADDR, BRANCH_STACK, CALLCHAIN, CLOCK_DATA, CPU, DIR_FORMAT, GUEST_USER, HOSTNAME, ID,
                          IDENTIFIER, IN_KERNEL, IN_USER, IP, KERNEL, KERNEL_TEXT, PERIOD, RAW, READ, READ_ENABLED,
                          READ_GROUP, READ_ID, READ_LOST, REGS_USER, STACK_USER, STREAM_ID, TID, TIME, USUAL,
                          Event, Recording, padded)
from support import FIXTURES, Case
from toolchain import ToolCase

APP, LIB = 0x55000000, 0x7f000000
SMALL_STACKS = {"app+0x1020;lib.so+0x10": 500, "app+0x1020;app+0x1100": 300,
                "app+0x1020;lib.so+0x10;[kernel.kallsyms]+0x80;[kernel.kallsyms]+0x40": 200}


def started(*events, **options):
    recording = Recording(*events, **options)
    recording.comm("app")
    recording.mmap("/no/app", APP, offset=0x1000)
    return recording


def small(order="<"):
    cycles = Event(fields=USUAL | IDENTIFIER)
    faults = Event("page-faults", USUAL | IDENTIFIER | ADDR, id=2, type=1, config=2)
    recording = started(cycles, faults, order=order)
    recording.kernel()
    recording.sample(LIB + 0x10, APP + 0x21, time=2000, period=500)
    recording.mmap("/no/lib.so", LIB, time=1500)
    recording.fork(8, 7, time=2500)
    recording.sample(APP + 0x100, APP + 0x21, time=3000, period=300, pid=8)
    recording.sample(IN_KERNEL, KERNEL_TEXT + 0x40, KERNEL_TEXT + 0x81, IN_USER, LIB + 0x10, APP + 0x21, time=4000,
                     period=200)
    recording.sample(APP + 0x100, time=5000, period=2, event=faults)
    recording.build_id("/no/app", bytes(range(1, 21)))
    recording.features[HOSTNAME] = recording.string("demo")
    recording.command("perf", "record", "./app")
    return recording


class DataCase(Case):
    def save(self, recording):
        return self.write("perf.data", recording.file())

    def notes(self, *args, **options):
        return "\n".join(self.info(*args, **options)["note"])

    def threads(self, recording):
        return {(row["labels"].split(",")[0], row["stack"]): int(row["weight"])
                for row in self.table("--traces", self.save(recording))}

    def needs_zstd(self):
        recording = small()
        recording.compress(1000)
        if b"lacks that" in self.run_ncprof("--top", self.save(recording)).stderr:
            self.skipTest("ncprof was built without libzstd")


class Containers(DataCase):
    def assert_small(self, *args, **options):
        self.assertEqual(self.stacks(*args, **options), SMALL_STACKS)
        info = self.info(*args, **options)
        self.assertEqual((info["format"], info["metric"], info["host"], info["command"]),
                         ("perf-data", "cycles", "demo", "perf record ./app"))
        self.assertNotIn("cut short", "\n".join(info["note"]))

    def test_the_fixtures_are_current(self):
        self.assertEqual((FIXTURES / "perf" / "small.perf-data.bin").read_bytes(), small().file())
        self.assertEqual((FIXTURES / "perf" / "pipe.perf-data.bin").read_bytes(), small(">").pipe())

    def test_file_and_pipe_mode_in_either_byte_order_and_compressed(self):
        for order in "<>":
            for mode in "file", "pipe":
                with self.subTest(order + mode):
                    content = getattr(small(order), mode)()
                    self.assert_small(self.write("in", content), env={"PATH": ""})
                    self.assert_small("-", input=content)
                    self.assert_small(self.write("in", gzip.compress(content)))

    def test_records_are_split_between_compressed_ones(self):
        self.needs_zstd()
        for size, is_aligned in (5, False), (100, False), (100, True), (60000, False):
            with self.subTest(size):
                recording = small()
                recording.compress(size, is_aligned)
                self.assert_small(self.save(recording))

    def test_data_that_follows_a_record_is_skipped(self):
        recording = small()
        recording.records.insert(0, recording.framed(66, recording.pack("I4x", 80000)) + b"\xff" * 80000)
        self.assert_small(self.write("in", recording.pipe()))

    def test_the_folder_of_threads(self):
        recording = small()
        records, recording.records = recording.records, []
        recording.add(68, b"")
        recording.features[DIR_FORMAT] = recording.pack("Q", 1)
        self.write("run/data", recording.file())
        for index, part in enumerate([records[3::2], [], records[:3] + records[4::2]]):
            self.write(f"run/data.{index}", b"".join(part))
        for name in "run", "run/", "run/data":
            self.assert_small(name)
        self.assertEqual(self.info("run/")["profile"], "run")
        self.assertIn("whole folder", self.refusal(self.write("alone", recording.file())))
        self.write("run/data.1", bytes(8))
        self.assertIn("data.1: byte 0", self.refusal("run"))

    def test_the_folder_of_kcore_names_the_kernel(self):
        recording = small()
        recording.features[DIR_FORMAT] = recording.pack("Q", 0)
        self.write("run/data", recording.file())
        self.write("run/kcore_dir/kallsyms", "".join(f"{KERNEL_TEXT + offset:x} T {name}\n" for offset, name in (
            (0, "_text"), (0x30, "copy"), (0x70, "sys_read"), (0x81, "after_the_call"), (0x100, "_etext"))))
        self.assertEqual(self.stacks("run")["app+0x1020;lib.so+0x10;sys_read;copy"], 200)


class Samples(DataCase):
    def test_every_choice_of_fields(self):
        optional = [IP, TIME, ADDR, ID, CPU, PERIOD, STREAM_ID, RAW, BRANCH_STACK, IDENTIFIER]
        chance = random.Random(1)
        for _ in range(40):
            fields = TID | CALLCHAIN | sum(field for field in optional if chance.random() < 0.5)
            with self.subTest(fields):
                recording = started(Event(fields=fields, period=9, has_trailers=chance.random() < 0.5))
                recording.sample(APP + 4, APP + 9, period=5)
                self.assertEqual(self.stacks(self.save(recording)), {"app+0x1008;app+0x1004": 5 if fields & PERIOD else 9})

    def test_without_call_chains(self):
        recording = started(Event(fields=USUAL & ~CALLCHAIN))
        recording.sample(APP + 4)
        self.assertEqual(self.stacks(self.save(recording)), {"app+0x1004": 1})

    def test_self_goes_to_the_samples_own_address(self):
        recording = started()
        recording.kernel()
        recording.sample(APP + 8, APP + 0x21, ip=APP + 4)
        recording.sample(APP + 8, APP + 0x21, ip=KERNEL_TEXT + 1, mode=KERNEL)
        self.assertEqual(set(self.stacks(self.save(recording))),
                         {"app+0x1020;app+0x1004", "app+0x1020;app+0x1008;[kernel.kallsyms]+0x1"})

    def test_a_guests_addresses_are_not_the_hosts(self):
        recording = started(Event(fields=USUAL & ~CALLCHAIN))
        recording.sample(APP + 4, mode=GUEST_USER)
        self.assertEqual(self.stacks(self.save(recording)), {"0x55000004": 1})

    def test_events_are_never_added(self):
        for field in ID, IDENTIFIER:
            events = [Event(name, USUAL | field, id=id) for id, name in enumerate(("faults", "dummy:u", "cycles:P"), 5)]
            recording = started(*events)
            for event, period in (0, 2), (0, 3), (2, 700):
                recording.sample(APP, event=events[event], period=period)
            self.assertEqual(self.info(self.save(recording))["metric"], "cycles")
            self.assertNotIn("dummy", self.info("perf.data")["metrics"])
            for metric, total in ("cycles", 700), ("faults", 5), ("faults_samples", 2):
                self.assertEqual(self.stacks("perf.data", f"--metric={metric}"), {"app+0x1000": total})

    def test_unnamed_events_get_their_usual_names(self):
        for kind, config, metric, unit in (1, 0, "cpu-clock", "nanoseconds"), (0, 1, "instructions", "count"), (
                4, 0xc0, "event-4-0xc0", "count"):
            recording = started(Event(None, type=kind, config=config))
            recording.sample(APP, period=5)
            info = self.info(self.save(recording))
            self.assertEqual((info["metric"], info["unit"]), (metric, unit))

    def test_a_group_is_weighed_by_what_each_counter_gained(self):
        events = [Event(name, USUAL | ID | READ, id=id, read_fields=READ_GROUP | READ_ID | READ_ENABLED | READ_LOST)
                  for id, name in ((1, "cycles"), (2, "instructions"))]
        recording = started(*events)
        for offset, cycles, instructions in (0, 100, 40), (1, 250, 40), (2, 300, 47):
            recording.sample(APP + offset, period=999, read=(2, 5, cycles, 1, 0, instructions, 2, 0))
        self.assertEqual(self.stacks(self.save(recording)), {"app+0x1000": 100, "app+0x1001": 150, "app+0x1002": 50})
        self.assertEqual(self.stacks("perf.data", "--metric=instructions"), {"app+0x1000": 40, "app+0x1002": 7})

    def test_losses_are_counted_once(self):
        recording = started()
        recording.sample(APP)
        recording.add_timed(2, recording.pack("QQ", 1, 3), 2000)
        recording.add_timed(13, recording.pack("Q", 3), 0)
        self.assertIn("lost 3 samples (75", self.notes(self.save(recording)))

    def test_the_same_as_its_text(self):
        recording = started(Event("cpu-clock:u"))
        recording.features[CLOCK_DATA] = recording.pack("IIQQ", 1, 1, 1772366400 * 10**9, 10**9)
        text = "# reference time: 2026-03-01 12:00:00.000000 = 1772366400.000000 (TOD) = 1.000000000 (monotonic)\n"
        for tid, seconds in (7, 6), (7, 5), (9, 8):
            recording.fork(7, 7, time=1, tid=tid)
            recording.sample(APP, time=seconds * 10**9, period=10**6, tid=tid)
            text += f"app 7/{tid} {seconds}.000000: 1000000 cpu-clock:u:\n\t1000 [unknown] (/no/app)\n\n"
        names = self.save(recording), self.write("text", text)
        for report in "--traces", "--labels":
            self.assertEqual(*(self.table(report, name) for name in names))
        facts = [{key: value for key, value in self.info(name).items() if key not in ("profile", "format", "note")}
                 for name in names]
        self.assertEqual(*facts)
        self.assertIn("2026-03-01 12:00:04 UTC", facts[0].values())


class Processes(DataCase):
    def test_names_follow_forks_renames_and_execs(self):
        recording = started()
        recording.sample(APP, time=15, tid=8)
        recording.sample(APP, time=25, tid=8, period=2)
        recording.sample(APP, time=35, pid=9, period=3)
        recording.sample(APP, time=45, pid=9, period=4)
        recording.sample(APP, time=55, pid=9, period=5)
        recording.sample(APP, time=55, period=6)
        recording.sample(APP, time=55, pid=30, period=7)
        recording.fork(7, 7, time=10, tid=8)
        recording.comm("worker", tid=8, time=20)
        recording.fork(9, 7, time=30)
        recording.comm("tool", pid=9, time=40, is_exec=True)
        recording.mmap("/no/tool", APP, pid=9, time=50)
        self.assertEqual(self.threads(recording), {
            ("thread=app (8)", "app+0x1000"): 1, ("thread=worker (8)", "app+0x1000"): 2,
            ("thread=app (9)", "app+0x1000"): 3, ("thread=tool (9)", "0x55000000"): 4,
            ("thread=tool (9)", "tool+0x0"): 5, ("thread=app (7)", "app+0x1000"): 6,
            ("thread=:30 (30)", "0x55000000"): 7})

    def test_one_library_at_two_addresses(self):
        recording = Recording()
        for pid, start in (7, APP), (8, LIB):
            recording.mmap("/no/lib.so", start, pid=pid)
            recording.sample(start + 4, pid=pid)
        self.assertEqual(self.stacks(self.save(recording)), {"lib.so+0x4": 2})

    def test_random_histories_in_any_order(self):
        for seed in range(12):
            chance = random.Random(seed)
            recording = Recording(order=chance.choice("<>"))
            spaces, expected = {1: []}, Counter()
            for time in range(1, 600):
                pid, action = chance.choice(list(spaces)), chance.random()
                address = APP + 16 * chance.randrange(60)
                if action < 0.3:
                    length, path = 16 * chance.randrange(1, 9), f"m{chance.randrange(9)}"
                    recording.mmap(f"/no/{path}", address, length, 0x100, pid, time)
                    spaces[pid].insert(0, (address, length, path))
                elif action < 0.36 and (child := chance.randrange(2, 9)) != pid:
                    recording.fork(child, pid, time)
                    spaces[child] = list(spaces[pid])
                elif action < 0.37:
                    recording.comm("new", pid, time=time, is_exec=True)
                    spaces[pid] = []
                else:
                    recording.sample(address, pid=pid, time=time)
                    expected[next((f"{path}+{address - start + 0x100:#x}" for start, length, path in spaces[pid]
                                   if start <= address < start + length), f"{address:#x}")] += 1
            chance.shuffle(recording.records)
            with self.subTest(seed):
                self.assertEqual(self.stacks(self.save(recording)), dict(expected))

    def test_many_mappings_and_forks(self):
        recording = Recording()
        count = 40000
        for index in range(count):
            recording.mmap("/no/jit", LIB - 32 * index, 16, time=index)
            recording.fork(100 + index, 7, time=index)
        recording.sample(LIB - 32 * 5, pid=105, time=count)
        recording.sample(LIB - 32 * 6, pid=105, time=count)
        self.assertEqual(set(self.stacks(self.save(recording))), {"jit+0x0", f"{LIB - 32 * 6:#x}"})

    def test_generated_code(self):
        pid = 2**30
        recording = Recording()
        recording.mmap("//anon", LIB, offset=LIB, pid=pid)
        recording.add_timed(17, recording.pack("QIHH", 2**64 - 2**30, 64, 1, 0) + padded("bpf_prog_filter"), 5)
        recording.sample(IN_KERNEL, 2**64 - 2**30 + 8, IN_USER, LIB + 0x14, pid=pid)
        self.write(f"perf-{pid}.map", f"{LIB + 0x10:x} 20 JS:*render app.js:3\n")
        self.assertEqual(self.stacks(self.save(recording)), {"JS:*render app.js:3;bpf_prog_filter": 1})


class Programs(DataCase, ToolCase):
    DIGEST = bytes(range(1, 21))

    def setUp(self):
        super().setUp()
        self.compile(FIXTURES / "perf" / "work.c", "work", "-O1", "-fPIE", "-pie",
                     f"-Wl,--build-id=0x{self.DIGEST.hex()}")
        self.heavy = int(re.search(r"(\w+) t heavy", self.tool("nm", "work"))[1], 16)
        self.environment = {"HOME": str(self.folder), "PATH": ""}

    def leaves(self, listed=None, **mapping):
        recording = Recording()
        recording.mmap(str(self.folder / "work"), APP, 0x100000, **mapping)
        recording.sample(APP + self.heavy)
        if listed:
            recording.build_id(str(self.folder / "work"), listed)
        return {stack.split(";")[0] for stack in self.stacks(self.save(recording), env=self.environment)}

    def test_a_program_is_used_only_if_it_is_the_recorded_one(self):
        inode = (self.folder / "work").stat().st_ino
        for evidence in {"listed": self.DIGEST}, {"build_id": self.DIGEST}, {"inode": inode}:
            self.assertEqual(self.leaves(**evidence), {"heavy"}, evidence)
        for evidence in {"listed": b"other", "inode": inode}, {"build_id": b"other"}, {"inode": inode + 1}, {}:
            self.assertEqual(self.leaves(**evidence), {f"work+{self.heavy:#x}"}, evidence)
            self.assertIn("work", self.notes("perf.data", env=self.environment))


class Faults(DataCase):
    def test_a_file_cut_anywhere_is_never_taken_for_whole(self):
        content = small().file()
        opened = 0
        for length in range(8, len(content), 7):
            done = self.run_ncprof("--info", self.write("in", content[:length]))
            self.assertRegex(done.stdout + done.stderr, b"cut short|byte [0-9]+: truncated", length)
            opened += done.returncode == 0
        self.assertGreater(opened, 50)

    def test_a_recording_that_perf_did_not_finish(self):
        self.write("in", small().file(is_finished=False))
        self.assertEqual(self.stacks("in"), SMALL_STACKS)
        self.assertIn("cut short", self.notes("in"))
        self.assertIn("cut short", self.notes("-", input=small().pipe()[:-3]))

    def test_damage_is_placed(self):
        recording = small()
        sample = recording.records[3]
        offset = recording.file().index(sample)
        for record, cause in ((sample[:6] + b"\4\0" + sample[8:], "shorter than its own header"),
                              (sample[:6] + b"\x18\0" + sample[8:], "too short"),
                              (sample[:8] + b"\x63" + sample[9:], "no event"),
                              (sample[:40] + b"\xff" * 8 + sample[48:], "overflows"),
                              (sample[:48] + b"\xff" * 8 + sample[56:], "too short")):
            with self.subTest(cause):
                recording.records[3] = record
                self.assertRegex(self.refusal(self.save(recording)), f"perf.data: byte {offset}: .*{cause}")

    def test_damaged_compression(self):
        self.needs_zstd()
        recording = started()
        recording.add(81, b"not zstd at all")
        self.assertRegex(self.refusal(self.save(recording)), r"byte \d+: the zstd data is damaged")

    def test_no_samples(self):
        self.assertIn("no samples", self.refusal(self.save(started())))


class ThroughPerf(DataCase):
    SAMPLE = ("printf 'app 7/7 1.000001: 7 cycles:\\n\\t1004 [unknown] (/no/app)\\n"
              "\\t1020 main+0x8 (/no/app)\\n\\n'\n")

    def recording(self, **event):
        recording = started(Event(**(event or {"fields": USUAL | REGS_USER | STACK_USER})))
        recording.sample(APP + 4, period=7)
        return recording

    def with_perf(self, script):
        """An environment whose perf is this shell script."""
        self.write("bin/perf", "#!/bin/sh\n" + script)
        (self.folder / "bin" / "perf").chmod(0o755)
        return {**os.environ, "PATH": f"{self.folder / 'bin'}:{os.environ['PATH']}", "DEBUGINFOD_URLS": "unused"}

    def test_only_what_needs_decoding(self):
        env = self.with_perf(self.SAMPLE)
        traced = self.recording(fields=USUAL)
        traced.add(70, bytes(8))
        for recording in self.recording(), self.recording(fields=USUAL | BRANCH_STACK, branches=1 << 11), traced:
            self.assertEqual(self.stacks(self.save(recording), env=env), {"main;app+0x1004": 7})
        self.save(self.recording(fields=USUAL | BRANCH_STACK, branches=1 << 3))
        self.assertEqual(self.stacks("perf.data", env=env), {"app+0x1004": 7})

    def test_perf_gets_an_absolute_path_and_no_symbol_server(self):
        env = self.with_perf('printf "%s\\n" "$@" "server=$DEBUGINFOD_URLS" >arguments\n' + self.SAMPLE)
        name = self.write("-s $(x); y", self.recording().file())
        self.output("--top", "--", name, env=env)
        self.assertEqual((self.folder / "arguments").read_text().splitlines()[-2:],
                         [f"--input={self.folder / name}", "server="])

    def test_perf_gets_a_copy_of_what_it_cannot_open(self):
        env = self.with_perf('for last; do :; done; cat "${last#--input=}" >copy\n' + self.SAMPLE)
        for content in self.recording().file(), self.recording().pipe():
            for sent in content, gzip.compress(content):
                self.assertEqual(self.stacks("-", input=sent, env=env), {"main;app+0x1004": 7})
                self.assertEqual((self.folder / "copy").read_bytes(), content)

    def test_without_perf_self_is_still_known(self):
        self.assertEqual(self.stacks(self.save(self.recording()), env={"PATH": str(self.folder)}), {"app+0x1004": 7})
        self.assertRegex(self.notes("perf.data", env={"PATH": str(self.folder)}), "callers are missing.*not installed")
        traced = started()
        traced.add(70, bytes(8))
        self.assertIn("not installed", self.refusal(self.save(traced), env={"PATH": str(self.folder)}))

    def test_perf_fails_part_way(self):
        env = self.with_perf(self.SAMPLE + "echo 'bad record' >&2; exit 1\n")
        self.assertIn("bad record", self.refusal(self.save(self.recording()), env=env))

    def test_warnings_become_a_note(self):
        env = self.with_perf(self.SAMPLE + "printf 'Warning:\\nlost 2 chunks\\n' >&2\n")
        self.assertIn("perf says: Warning: lost 2 chunks", self.notes(self.save(self.recording()), env=env))

    def test_perf_finds_nothing(self):
        self.assertIn("no samples", self.refusal(self.save(self.recording()), env=self.with_perf("")))
