"""Writes perf.data, so that its tests need neither perf nor the right to record."""
import struct
from dataclasses import dataclass

IP, TID, TIME, ADDR, READ, CALLCHAIN, ID, CPU, PERIOD, STREAM_ID, RAW, BRANCH_STACK, REGS_USER, STACK_USER = (
    1 << bit for bit in range(14))
IDENTIFIER = 1 << 16
USUAL = IP | TID | TIME | CALLCHAIN | PERIOD
READ_ENABLED, READ_RUNNING, READ_ID, READ_GROUP, READ_LOST = (1 << bit for bit in range(5))

KERNEL, USER, GUEST_USER = 1, 2, 5
IN_KERNEL, IN_USER = 2**64 - 128, 2**64 - 512
KERNEL_TEXT = 0xffffffff81000000
BUILD_ID, HOSTNAME, CMDLINE, EVENT_DESC, DIR_FORMAT, CLOCK_DATA = 2, 3, 11, 12, 24, 29
ATTRIBUTE_BYTES = 128


def padded(text):
    raw = text.encode()
    return raw + bytes(8 - len(raw) % 8)


def zstd_blocks(data, size):
    """An unfinished zstd frame, as perf leaves it, in pieces that each hold one uncompressed block."""
    blocks = [data[at:at + size] for at in range(0, len(data), size)]
    pieces = [(len(block) << 3).to_bytes(3, "little") + block for block in blocks]
    return [b"\x28\xb5\x2f\xfd\x00\x48" + pieces[0], *pieces[1:]]


@dataclass
class Event:
    name: str | None = "cycles:u"
    fields: int = USUAL
    id: int = 1
    type: int = 0
    config: int = 0
    period: int = 0  # or else a frequency
    read_fields: int = 0
    branches: int = 0
    has_trailers: bool = True


class Recording:
    """Each method that makes a record adds it to `records`, and returns it."""

    def __init__(self, *events, order="<"):
        self.events = events or [Event()]
        self.order = order
        self.records = []
        self.features = {}

    def pack(self, layout, *values):
        return struct.pack(self.order + layout, *values)

    def string(self, text):
        return self.pack("I", len(padded(text))) + padded(text)

    def framed(self, kind, body, misc=0):
        return self.pack("IHH", kind, misc, 8 + len(body)) + body

    def add(self, kind, body, misc=0):
        self.records.append(self.framed(kind, body, misc))
        return self.records[-1]

    def chosen(self, event, *pairs):
        return b"".join(value if isinstance(value, bytes) else self.pack("Q", value)
                        for field, value in pairs if event.fields & field)

    def add_timed(self, kind, body, time, misc=0, event=None):
        event = event or self.events[0]
        trailer = self.chosen(event, (TID, 0), (TIME, time), (ID, event.id), (STREAM_ID, 0), (CPU, 0),
                              (IDENTIFIER, event.id))
        return self.add(kind, body + (trailer if event.has_trailers else b""), misc)

    def comm(self, name, pid=7, tid=None, time=0, is_exec=False):
        return self.add_timed(3, self.pack("ii", pid, tid or pid) + padded(name), time, is_exec << 13)

    def fork(self, pid, parent, time, tid=None):
        return self.add_timed(7, self.pack("iiiiQ", pid, parent, tid or pid, parent, time), time)

    def mmap(self, path, start, length=0x1000, offset=0, pid=7, time=0, inode=0, build_id=None, misc=USER, event=None):
        identity = self.pack("B3x20s", len(build_id), build_id) if build_id else self.pack("8xQ8x", inode)
        body = self.pack("iiQQQ", pid, pid, start, length, offset) + identity + self.pack("II", 5, 2) + padded(path)
        return self.add_timed(10, body, time, misc | bool(build_id) << 14, event)

    def kernel(self, path="[kernel.kallsyms]_text", start=KERNEL_TEXT, length=0x1000000):
        return self.add_timed(1, self.pack("iiQQQ", -1, 0, start, length, start) + padded(path), 0, KERNEL)

    def sample(self, *chain, time=1000, period=1, pid=7, tid=None, event=None, ip=None, mode=None, read=()):
        """`chain` is innermost first, and in the user's context unless it says otherwise."""
        event = event or self.events[0]
        chain = chain if chain[0] in (IN_KERNEL, IN_USER) else (IN_USER, *chain)
        body = self.chosen(event, (IDENTIFIER, event.id), (IP, ip or chain[1]), (TID, self.pack("ii", pid, tid or pid)),
                           (TIME, time), (ADDR, 5), (ID, event.id), (STREAM_ID, 6), (CPU, 1), (PERIOD, period),
                           (READ, self.pack(f"{len(read)}Q", *read)),
                           (CALLCHAIN, self.pack(f"Q{len(chain)}Q", len(chain), *chain)),
                           (RAW, self.pack("I4s", 4, b"raw!")), (BRANCH_STACK, 0), (REGS_USER, 0), (STACK_USER, 0))
        return self.add(9, body, mode or (KERNEL if chain[0] == IN_KERNEL else USER))

    def build_id(self, path, digest, mode=USER):
        entry = self.framed(67, self.pack("i20sB3x", -1, digest, len(digest)) + padded(path), mode | 1 << 15)
        self.features[BUILD_ID] = self.features.get(BUILD_ID, b"") + entry

    def command(self, *words):
        self.features[CMDLINE] = self.pack("I", len(words)) + b"".join(map(self.string, words))

    def compress(self, size, is_aligned=False):
        """As `perf record -z`, with a record for each `size` bytes."""
        pieces = zstd_blocks(b"".join(self.records), size)
        self.records = [self.framed(83, self.pack("Q", len(piece)) + piece + bytes(-len(piece) % 8)) if is_aligned
                        else self.framed(81, piece) for piece in pieces]

    def attribute(self, event):
        flags = [bit for bit, is_set in ((10, not event.period), (18, event.has_trailers)) if is_set]
        bits = sum(1 << (63 - bit if self.order == ">" else bit) for bit in flags)
        return self.pack("IIQQQQQ24xQ", event.type, ATTRIBUTE_BYTES, event.config, event.period or 4000, event.fields,
                         event.read_fields, bits, event.branches).ljust(ATTRIBUTE_BYTES, b"\0")

    def all_features(self):
        features = dict(self.features)
        if all(event.name for event in self.events):
            features[EVENT_DESC] = self.pack("II", len(self.events), ATTRIBUTE_BYTES) + b"".join(
                self.attribute(event) + self.pack("I", 1) + self.string(event.name) + self.pack("Q", event.id)
                for event in self.events)
        return dict(sorted(features.items()))

    def magic(self):
        return self.pack("Q", int.from_bytes(b"PERFILE2", "little"))

    def file(self, is_finished=True):
        ids = b"".join(self.pack("Q", event.id) for event in self.events)
        attributes = b"".join(self.attribute(event) + self.pack("QQ", 104 + 8 * index, 8)
                              for index, event in enumerate(self.events))
        data, features = b"".join(self.records), self.all_features()
        start = 104 + len(ids) + len(attributes)
        header = self.magic() + self.pack("6Q16xQ24x", 104, ATTRIBUTE_BYTES + 16, 104 + len(ids), len(attributes),
                                          start, len(data) * is_finished, sum(1 << bit for bit in features))
        table, at = b"", start + len(data) + 16 * len(features)
        for content in features.values():
            table += self.pack("QQ", at, len(content))
            at += len(content)
        return header + ids + attributes + data + (table + b"".join(features.values()) if is_finished else b"")

    def pipe(self):
        head = [self.framed(64, self.attribute(event) + self.pack("Q", event.id)) for event in self.events]
        head += [self.framed(80, self.pack("Q", bit) + content) for bit, content in self.all_features().items()]
        return self.magic() + self.pack("Q", 16) + b"".join(head + self.records)
