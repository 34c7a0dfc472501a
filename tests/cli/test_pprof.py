"""The pprof format as its producers write it, their faults included."""
import gzip
import math
import random
import struct

from pprof_records import (COMMENT, DEFAULT_TYPE, DOCUMENTATION, DROP_FRAMES, DURATION, KEEP_FRAMES, PERIOD,
                           PERIOD_TYPE, SAMPLE, STRING, TIME, Profile, profile_of)
from stack_profiles import message, varint
from support import Case

STACKS = {"main;parse": 30, "main;render;copy": 50}
NOON = 1_700_000_000 * 10**9


def small():
    return Profile().stack("main;parse", 30).stack("main;render+copy", 50)


def zstd(data):
    """A frame of one stored block."""
    return b"\x28\xb5\x2f\xfd\x00\x58" + struct.pack("<I", len(data) << 3 | 1)[:3] + data


def lz4(data):
    """A frame of one stored block."""
    return b"\x04\x22\x4d\x18\x60\x40\x82" + struct.pack("<I", len(data) | 1 << 31) + data + bytes(4)


class PprofCase(Case):
    def file(self, content):
        return self.write("profile", bytes(content))

    def assert_noted(self, content, words):
        self.assertIn(words, "\n".join(self.info(self.file(content))["note"]))

    def assert_refused(self, content, words):
        self.assertRegex(self.refusal(self.file(content)), f"^ncprof: profile: .*{words}")


class Layout(PprofCase):
    def test_records_come_in_any_order(self):
        profile = small()
        for seed in range(20):
            fields = random.Random(seed).sample(profile.fields(), len(profile.fields()))
            strings = iter(profile.strings)
            fields = [(field, next(strings) if field == STRING else value) for field, value in fields]
            self.assertEqual(self.stacks(self.file(message(*fields))), STACKS, seed)

    def test_packed_and_unpacked_repeats_mix(self):
        profile = Profile("a/count", "b/count", "c/count")
        a, b, c = map(profile.place, "abc")
        profile.add(SAMPLE, message((2, 1), (1, c), (2, varint(2) + varint(3)), (1, varint(b) + varint(a))))
        profile.add(SAMPLE, message((1, varint(c)), (1, a), (2, 4), (2, 5), (2, 6)))
        self.assertEqual(self.stacks(self.file(profile)), {"a;b;c": 3, "a;c": 6})
        self.assertEqual(self.stacks("profile", "--metric=a"), {"a;b;c": 1, "a;c": 4})

    def test_repeated_samples_are_summed_unless_their_signs_differ(self):
        profile = Profile()
        for _ in range(5000):
            profile.stack("main;parse", 3).stack("main", 1)
        profile.stack("main;parse", 10000, labels={"user": "bo"}).stack("main;parse", -7)
        self.assertEqual(self.top(self.file(profile)), {"parse": (24993, 24993), "main": (5000, 29993)})
        info = self.info("profile")
        self.assertEqual((info["total"], info["stacks"]), ("30007", "4"))

    def test_ids_may_be_sparse_and_huge(self):
        ids = [1, 127, 128, 16383, 16384, 2**21, 2**32 + 1, 2**63 + 1, 2**64 - 1]
        profile = Profile().sample(ids[::-1], 5).sample(ids[::-1], 2)
        for number in ids:
            profile.mapping(number, f"m{number}").function(number, f"f{number}")
            profile.location(number, number, mapping=number)
        self.assertEqual(self.stacks(self.file(profile)), {";".join(f"f{number}" for number in ids): 7})
        self.assertEqual(self.stacks("profile", "--by=modules"), {";".join(f"m{number}" for number in ids): 7})

    def test_unknown_fields_are_skipped(self):
        profile = small().add(99, b"later").add(100, 7)
        profile.add(SAMPLE, message((1, profile.place("main")), (2, 1), (9, b"x")))
        fixed = varint(101 << 3 | 1) + bytes(8) + varint(102 << 3 | 5) + bytes(4)
        self.assertEqual(self.stacks(self.file(bytes(profile) + fixed)), STACKS | {"main": 1})

    def test_records_straddle_the_reads_of_a_large_file(self):
        profile, chance = Profile(), random.Random(1)
        places = [profile.place(f"f{number}") for number in range(3000)]
        stacks = [chance.choices(places, k=chance.randrange(1, 200)) for _ in range(500)]
        for stack in stacks:
            profile.sample(stack, 1)
        samples = message(*(record for record in profile.records if record[0] == SAMPLE))
        data = samples * 39 + bytes(profile)
        expected = {f"f{number}": 40 * sum(stack[0] == place for stack in stacks)
                    for number, place in enumerate(places[:200])}
        for content in data, gzip.compress(data, 1):
            top = self.top("-", input=content)
            self.assertEqual({name: top[name][0] for name in expected}, expected)
            self.assertEqual(sum(own for own, _ in top.values()), 20000)


class Containers(PprofCase):
    def test_gzip_in_one_member_or_several(self):
        data = bytes(small())
        for parts in [data], [data[:1], data[1:40], b"", data[40:]], [gzip.compress(data)]:
            self.assertEqual(self.stacks(self.file(b"".join(map(gzip.compress, parts)))), STACKS)

    def test_zstd_and_lz4(self):
        for wrap, library in (zstd, "libzstd"), (lz4, "liblz4"):
            with self.subTest(library):
                done = self.run_ncprof(self.write("named.pb.gz", wrap(bytes(small()))))
                if library in done.stderr.decode():
                    self.skipTest(f"built without {library}")
                self.assertEqual(self.stacks("named.pb.gz"), STACKS)
                self.assert_refused(wrap(bytes(small()))[:-5], "truncated")

    def test_a_high_ratio_is_no_fault(self):
        profile = Profile().stack("main", 1)
        data = message(profile.records[-1]) * 99999 + bytes(profile)
        self.assertEqual(self.stacks(self.file(gzip.compress(data))), {"main": 100000})


class Content(PprofCase):
    def test_namesakes_are_one_function(self):
        name = self.file(profile_of({"a.so!f@one.c@1": 1, "b.so!f@two.c@2": 2}))
        self.assertEqual(self.top(name), {"f": (3, 3)})
        self.assertEqual(self.top(name, "--by=lines"), {"f one.c:1": (1, 1), "f two.c:2": (2, 2)})

    def test_missing_parts(self):
        profile = Profile("/").mapping(1, "/bin/app", 0x1000, 0x200)
        profile.function(1, "", system_name="linker_name").function(2, "").function(3, "f", "f.c")
        profile.location(1, mapping=1, address=0x1010).location(2, address=0xbeef).location(3, mapping=1)
        profile.location(4).location(5, 1).location(6, 2, mapping=1, address=0x1020)
        profile.location(7, (3, -1), mapping=77).sample([], 8)
        for number in range(1, 8):
            profile.sample([number], number)
        self.assertEqual(self.stacks(self.file(profile), "--by=lines").get("f f.c"), 7)
        self.assertEqual(self.stacks("profile"), {"app+0x210": 1, "0xbeef": 2, "[app]": 3, "[unknown]": 4,
                                                  "linker_name": 5, "app+0x220": 6, "f": 7, "[no stack]": 8})
        self.assertEqual(self.info("profile")["metric"], "value")
        self.assert_noted(profile, "22.2% of the profile has no stack")

    def test_symbols_are_advised_only_for_addresses(self):
        self.assert_noted(Profile().location(1, address=16).sample([1], 1), "--symbols")
        self.assertEqual(self.info(self.file(Profile().location(1).sample([1], 1)))["note"],
                         ["100% of the profile ends in addresses with no symbol"])

    def test_names_hold_any_bytes(self):
        profile = Profile().function(1, b"a;\t\x1b[2J\n\xff\0" + b"x" * 16384).location(1, 1).sample([1], 1)
        shown = r"a;\t\x1b[2J\n\xff\x00" + "x" * 16384
        self.assertEqual(self.top(self.file(profile)), {shown: (1, 1)})
        for report in "--top", "--tree", "--traces", "--peek=a", "--list=a":
            self.assertIn(shown, self.output(report, "profile"))

    def test_values_may_be_negative_or_vast(self):
        name = self.file(profile_of({"main;a": 4 * 10**15 + 1, "main;b": -10**15}, "space/bytes"))
        self.assertEqual(self.top(name)["main"], (0, 3 * 10**15 + 1))
        self.assertEqual(self.info(name)["total"], str(5 * 10**15 + 1))
        self.assertRegex(self.output(name), r"3\.55PB +80\.0%")
        self.assert_refused(profile_of({"a": 2**62, "b": 2**62}), "overflow")

    def test_the_default_metric(self):
        def opened(values, declared):
            profile = Profile("a/count", "b/count", "c/count").stack("main", *values).add(DEFAULT_TYPE, declared)
            return self.info(self.file(profile))

        self.assertEqual(opened((1, 2, 3), "")["metric"], "c")
        self.assertEqual(opened((1, 2, 3), "b")["metric"], "b")
        self.assertEqual(opened((1, 2, 3), "absent")["metric"], "c")
        info = opened((0, 2, 0), "")
        self.assertEqual((info["metric"], info["note"]), ("b", ["the default metric, c, is all zero, so b opens instead"]))
        self.assertEqual(opened((0, 0, 0), "")["note"], ["every value of this metric is zero"])

    def test_metrics_with_one_name_stay_apart(self):
        name = self.file(Profile("n/count", "n/count").stack("main", 1, 2))
        self.assertEqual([self.top(name, f"--metric={at}")["main"][0] for at in (0, 1)], [1, 2])

    def test_units(self):
        for unit, shown in ("nanosecond", "2.05us"), ("ns", "2.05us"), ("Bytes", "2.00kB"), ("", "2,048"), \
                           ("mem holes", "2,048 mem holes"):
            self.assertIn(f"profile: m: {shown}\n", self.output(self.file(profile_of({"a": 2048}, f"m/{unit}"))))

    def test_labels(self):
        profile = Profile().stack("a", 1, labels={"span id": "x y", "no value": 0, "request": 64})
        profile.stack("a", 2, labels={"wait": (0, "ms"), "number": -5})
        self.assertEqual([row["labels"] for row in self.table("--traces", self.file(profile))],
                         ["wait=0ms, number=-5", "span id=x y, request=64B"])

    def test_details(self):
        profile = Profile().stack("/bin/app!main", 3 * 10**10).add(TIME, NOON).add(DURATION, 10**9)
        profile.add(PERIOD_TYPE, profile.value_type("cpu/nanoseconds")).add(PERIOD, 10**7)
        info = self.info(self.file(profile.add(COMMENT, "a remark").add(DOCUMENTATION, "see the manual")))
        expected = {"format": "pprof", "time": "2023-11-14 22:13:20 UTC", "duration": "1000000000", "period": "10000000",
                    "samples": "3000", "program": "/bin/app", "comment": "a remark", "documentation": "see the manual",
                    "note": []}
        self.assertEqual({key: info.get(key) for key in expected}, expected)

    def test_nonsense_times_are_left_out(self):
        info = self.info(self.file(small().add(TIME, NOON // 1000).add(DURATION, NOON)))
        self.assertEqual((info.get("time"), info.get("duration"), len(info["note"])), (None, None, 2))

    def test_a_saved_comparison(self):
        base = {"pprof::base": "true"}
        name = self.file(Profile().stack("main;a", 30).stack("main;a", -10, labels=base).stack("main;b", -5, labels=base))
        self.assertEqual(self.top(name), {"a": (20, 20), "b": (-5, -5), "main": (0, 15)})
        info = self.info(name)
        self.assertEqual((info["total"], info["before"], info["after"]), ("15", "15", "30"))
        self.assertEqual(self.table("--labels", name), [])

    def test_no_samples(self):
        self.assert_noted(Profile(), "the profile has no samples")
        for report in "--top", "--tree", "--traces", "--labels", "--peek=.", "--list=.":
            self.assertEqual(self.table(report, "profile"), [])
            self.assertIn("no samples", self.output(report, "profile"))


class DropFrames(PprofCase):
    def dropped(self, stack, drop, keep=""):
        profile = Profile().stack(stack, 1).add(DROP_FRAMES, drop)
        (left,) = self.stacks(self.file(profile.add(KEEP_FRAMES, keep) if keep else profile))
        return left

    def test_the_frame_and_its_callees_go(self):
        self.assertEqual(self.dropped("main;work;malloc;brk;free", "free|malloc"), "main;work")

    def test_whole_simplified_names_match(self):
        self.assertEqual(self.dropped("main;xmalloc;.malloc(int);brk", "malloc"), "main;xmalloc")
        self.assertEqual(self.dropped("main;(anonymous namespace)::f(int)", ".*::f"), "main")
        self.assertEqual(self.dropped("main;T::operator()(int)", r"T::operator\(\)"), "main")

    def test_keep_frames_wins(self):
        self.assertEqual(self.dropped("main;rt.panic;rt.alloc", r"rt\..*", r"rt\.panic"), "main;rt.panic")

    def test_matches_at_the_root_stay(self):
        self.assertEqual(self.dropped("rt.start;rt.run;main;rt.alloc", r"rt\..*"), "rt.start;rt.run;main")
        self.assertEqual(self.dropped("rt.start;rt.run", r"rt\..*"), "rt.start;rt.run")

    def test_inlined_frames(self):
        self.assertEqual(self.dropped("main;work+malloc+round;brk", "malloc"), "main;work")
        self.assertEqual(self.dropped("main;malloc+round;brk", "malloc"), "main")
        self.assertEqual(self.dropped("main+malloc+round;work", "malloc"), "main;malloc;round;work")

    def test_a_bad_pattern_drops_nothing_and_is_noted(self):
        self.assertEqual(self.dropped("main;malloc", "malloc|("), "main;malloc")
        self.assertIn("drop_frames was not applied", self.info("profile")["note"][0])


class Repairs(PprofCase):
    def test_every_function_has_id_zero(self):
        profile = Profile().function(0, "main").function(0, "work").location(1, 1).location(2, 2).sample([2, 1], 3)
        self.assertEqual(self.stacks(self.file(profile)), {"main;work": 3})
        self.assert_noted(profile, "numbered by position")

    def test_a_location_has_id_zero(self):
        profile = Profile().function(1, "work").location(0, 1)
        profile.sample([0, profile.place("main")], 3)
        self.assertEqual(self.stacks(self.file(profile)), {"main;work": 3})
        self.assert_noted(profile, "a location has id 0")

    def test_dangling_references_keep_their_weight(self):
        profile = Profile().function(1, "outer").location(1, 404, 1)
        profile.sample([1], 3).sample([404, profile.place("main")], 4)
        self.assertEqual(self.stacks(self.file(profile)), {"outer;[unknown]": 3, "main;[missing location]": 4})
        self.assert_noted(profile, "a function that the file lacks: 1")
        self.assert_noted(profile, "the file lacks: 1; their weight")


class Refusals(PprofCase):
    def test_truncation_at_every_byte(self):
        data = bytes(Profile().function(1, "main", "m.c", "_main").location(1, 1).sample([1], 30))
        for whole in data, gzip.compress(data):
            for length in range(1, len(whole)):
                with self.subTest(length=length, of=len(whole)):
                    # The first bytes alone could be the start of anything.
                    self.assert_refused(whole[:length], "truncated" if length >= 20 else "")

    def test_concatenation(self):
        for profile in small(), small().add(TIME, NOON):
            self.assert_refused(bytes(profile) * 2, "concatenated")
            self.assert_refused(gzip.compress(bytes(profile)) * 2, "concatenated")

    def test_concatenation_with_no_id_in_common(self):
        other = Profile().function(1, "other").location(1, 1).sample([1], 1)
        self.assert_refused(bytes(small()) + bytes(other), "concatenated")

    def test_empty(self):
        self.assert_refused(b"", "empty")
        self.assert_refused(gzip.compress(b""), "empty")

    def test_a_login_page(self):
        self.assert_refused(b"\n<!DOCTYPE html>\n<html><body>Sign in</body></html>\n", "HTML")

    def test_an_unknown_file_lists_the_formats(self):
        self.assertRegex(self.refusal(self.file(b"\x07\x00\xfe" * 50)), "(?s)pprof.*gprof")

    def test_gzip_that_is_spoiled(self):
        packed = gzip.compress(bytes(small()))
        self.assert_refused(packed.decode(errors="replace").encode(), "text")
        self.assert_refused(packed[:-8] + bytes(4) + packed[-4:], "(damaged|corrupt)")

    def test_other_protobuf_messages(self):
        scope = message((2, message((1, b"sampler"), (2, message((1, 1), (2, 2))))))
        dictionary = message((1, b""), (5, b""), (5, b"samples"), (5, b"count"), (7, message((1, b"\x01\x02"))))
        self.assert_refused(message((1, message((1, b"")) + scope), (2, dictionary)), "")
        self.assert_refused(message(*((STRING, text) for text in (b"first", b"\x01", b"", b"x"))), "not in pprof's format")

    def test_inconsistent_content(self):
        self.assert_refused(small().stack("main", 1, 2), r"byte \d+: a sample does not have 1 value")
        self.assert_refused(Profile("a/count", "b/count").stack("main", 1), "there are 2, but each sample has 1")
        self.assert_refused(small().add(COMMENT, 999), "string 999 is used")
        self.assert_refused(small().add(SAMPLE, message((1, b"\xff" * 11 + b"\x01"), (2, 1))), r"byte \d+: damaged")
        self.assert_refused(small().add(SAMPLE, 7), r"byte \d+: damaged")


class Meaning(Case):
    PERIOD = 2**19
    HEAP = "alloc_objects/count", "alloc_space/bytes", "inuse_objects/count", "inuse_space/bytes"

    def heap(self, name, rows):
        """Each row is {function: (real samples, size)}, scaled up as Go does."""
        profile = Profile(*self.HEAP)
        profile.add(PERIOD_TYPE, profile.value_type("space/bytes")).add(PERIOD, self.PERIOD)
        for function, (count, size) in rows.items():
            scale = 1 / (1 - math.exp(-size / self.PERIOD))
            profile.stack(function, *[int(count * scale), int(count * size * scale)] * 2)
        return self.write(name, bytes(profile))

    def test_heap_samples_follow_from_the_period(self):
        name = self.heap("in", {"small": (300, 64), "middle": (1, 400_000), "large": (7, 2**26)})
        self.assertEqual(self.info(name)["samples"], "308")
        self.assertNotIn("samples", self.info("--metric=inuse_objects", name))
        alike = self.heap("alike", {"a": (300, 64), "b": (20, 96)})
        self.assertEqual(self.info("--metric=inuse_objects", alike)["samples"], "320")

    def test_heap_noise_is_judged_for_each_row(self):
        before = self.heap("before", {"steady": (100, 64), "leak": (100, 4096), "buffers": (40, 2**28)})
        after = self.heap("after", {"steady": (120, 64), "leak": (140, 4096), "buffers": (41, 2**28)})
        self.assertEqual({row["function"]: row["change"] for row in self.table("--top", "--diff", before, after)},
                         {"steady": "noise", "leak": "", "buffers": ""})

    def kinds(self, metrics, duration, *samples):
        profile = Profile(*metrics).add(DURATION, duration)
        for number, values in enumerate(samples):
            profile.stack(f"f{number}", *values)
        self.write("in", bytes(profile))
        return [self.info("in", f"--metric={metric.split('/')[0]}")["metric kind"].split()[0] for metric in metrics]

    def test_kinds_of_metric(self):
        pair, second = self.HEAP[1::2], 10**9
        self.assertEqual(self.kinds(pair, 0, (9, 4)), ["counter", "level"])
        self.assertEqual(self.kinds(pair, second, (9, 4), (0, -3)), ["amount", "amount"])
        self.assertEqual(self.kinds(pair, second, (9, 4)), ["amount", "amount"])
        self.assertEqual(self.kinds(pair, second, (9, 4), (0, 3)), ["amount", "level"])
        self.assertEqual(self.kinds(["delay/nanoseconds"], 0, (9,), (-2,)), ["amount"])
        self.assertEqual(self.kinds(["alloc-size/bytes"], 0, (9,)), ["amount"])
        self.assertEqual(self.kinds(["goroutineleak/count"], 0, (9,)), ["level"])

    def test_functions_of_scripts_are_told_apart_by_file(self):
        self.write("in", profile_of({"main@a/index.js;(anonymous)@a/index.js": 3, "(anonymous)@b/index.js": 2}))
        self.output("--export=pprof", "-o", "out", "in")
        for name in "in", "out":
            self.assertEqual([row["self"] for row in self.table("--top", name)], ["3", "2", "0"])
        self.assertEqual(self.top(self.write("in", profile_of({"init@a.c": 3, "init@b.c": 2}))), {"init": (5, 5)})

    def test_records_may_be_repeated_exactly(self):
        profile = Profile().sample([1], 5)
        for _ in range(2):
            profile.mapping(1, "app").function(1, "scan").location(1, 1, mapping=1)
        self.assertEqual(self.stacks(self.write("in", bytes(profile))), {"scan": 5})
        self.assertIn("function 1: defined twice", self.refusal(self.write("in", bytes(profile.function(1, "other")))))

    def test_time_labels_give_the_start_and_the_duration(self):
        start, profile = 1_700_000_000 * 10**9, Profile()
        profile.stack("a", 3, labels={"end_timestamp_ns": start}).stack("b", 4)
        profile.stack("c", 5, labels={"timestamp": (start // 10**6 + 2000, "milliseconds")})
        info = self.info(self.write("in", bytes(profile)))
        self.assertEqual((info["time"], info["duration"], info["total"]), ("2023-11-14 22:13:20 UTC", "2000000000", "12"))
