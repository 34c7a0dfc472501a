"""What every table works with, and the row that sets ncprof beside a peer."""
import gzip
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from bench.inputs import Inputs
from bench.markdown import Report, duration, ratio, size
from bench.timing import Command, Failure, Stopwatch

PPROF: Command = ["pprof", "-symbolize=none"]
GROWTH_TIME, GROWTH_MEMORY = 12, 11


def unpacked(path: Path) -> bytes:
    data = path.read_bytes()
    return gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data


def count_pprof_samples(path: Path) -> int:
    """The records in the file, which is more than ncprof keeps where they repeat. 0 if it cannot tell."""
    data = unpacked(path)
    at = count = 0

    def varint() -> int:
        nonlocal at
        value = shift = 0
        while data[at] > 127:
            value, shift, at = value | (data[at] & 127) << shift, shift + 7, at + 1
        at += 1
        return value | data[at - 1] << shift

    try:
        while at < len(data):
            tag, number = varint(), varint()
            at += number if tag & 7 == 2 else 0
            count += tag >> 3 == 2
    except IndexError:
        return 0
    return count if at == len(data) else 0


@dataclass(frozen=True)
class Target:
    faster: float = 0
    smaller: float = 0

    def __str__(self) -> str:
        speed = f"{self.faster:g}x" if self.faster else ""
        return speed + (f", 1/{self.smaller:g} of the memory" if self.smaller else "")


@dataclass(frozen=True)
class Profile:
    name: str
    path: Path
    is_pprof: bool
    samples: int
    functions: list[str]  # by total, falling
    metric: str  # to ask for, if not the default
    scale: float  # a scaled input keeps the target of the one that it stands for

    @property
    def is_large(self) -> bool:
        return self.samples >= round(80_000 * self.scale)

    @property
    def is_large_heap(self) -> bool:
        return bool(self.metric) and self.samples >= 200_000 * self.scale

    @property
    def arguments(self) -> Command:
        """In a spelling that both programs take."""
        return [f"-sample_index={self.metric}", self.path] if self.metric else [self.path]

    @property
    def pattern(self) -> str:
        """For one function that has a good part of the weight."""
        name = self.functions[min(20, len(self.functions) - 1)]
        return "^" + re.sub(r"[][\\.*+?^$(){}|]", r"\\\g<0>", name) + "$"

    @property
    def pprof_top(self) -> Command:
        return [*PPROF, "-top", *self.arguments] if self.is_pprof else []


@dataclass
class Suite:
    ncprof: Path
    inputs: Inputs
    files: list[Path]
    stopwatch: Stopwatch
    report: Report

    def tsv(self, *arguments: str | Path) -> list[dict[str, str]]:
        done = subprocess.run([self.ncprof, "--format=tsv", *arguments], capture_output=True, text=True)
        if done.returncode:
            raise Failure(done.stderr)
        header, *lines = done.stdout.rstrip("\n").split("\n")
        return [dict(zip(header.split("\t"), line.split("\t"))) for line in lines]

    def describe(self, name: str, path: Path, scale: float) -> Profile:
        info = self.tsv("--info", path)
        facts = {row["key"]: row["value"] for row in info}
        metric = "alloc_space" if any("alloc_space" in row["value"] for row in info) else ""
        functions = [row["function"] for row in self.tsv("--top", "--sort=total", "--names=raw", path)]
        is_pprof = facts["format"] == "pprof"
        samples = max(int(facts.get("stacks", 0)), count_pprof_samples(path) if is_pprof else 0)
        return Profile(name, path, is_pprof, samples, functions, metric, scale)

    def profiles(self, *shapes: str) -> list[Profile]:
        """Those generated shapes, and the files that were named."""
        named = [(shape, self.inputs.pprof(shape), self.inputs.scale) for shape in shapes]
        profiles = []
        for name, path, scale in named + [(path.name, path, 1) for path in self.files]:
            with self.report.attempt(name):
                profiles.append(self.describe(name, path, scale))
        return profiles

    def growths(self, title: str) -> None:
        self.report.table(title, "Work", "Sizes", "Times", "Peaks", "Time for 10x", "Memory for 10x")

    def grow(self, name: str, *commands: Command) -> None:
        """Each of the two commands ends in its input."""
        small, large = (self.stopwatch.cost([self.ncprof, *arguments]) for arguments in commands)
        # Ten times the stacks is not exactly ten times the bytes.
        sizes = [len(unpacked(Path(arguments[-1]))) for arguments in commands]
        to_tenfold = 10 * sizes[0] / sizes[1]
        slower = large.seconds / small.seconds * to_tenfold
        larger = large.peak_bytes / small.peak_bytes * to_tenfold
        self.report.row(name, ", ".join(map(size, sizes)), f"{duration(small.seconds)}, {duration(large.seconds)}",
                        f"{size(small.peak_bytes)}, {size(large.peak_bytes)}", ratio(slower), ratio(larger),
                        target=f"at most {GROWTH_TIME}x and {GROWTH_MEMORY}x",
                        met=slower <= GROWTH_TIME and larger <= GROWTH_MEMORY)

    def races(self, title: str, peer: str) -> None:
        self.report.table(title, "Work", "ncprof", "Memory", peer, "Its memory", "Faster", "Smaller")

    def race(self, name: str, arguments: Command, peer_command: Command, target: Target = Target()) -> None:
        with self.report.attempt(name):
            ours = self.stopwatch.cost([self.ncprof, *arguments])
            cells, met = [name, duration(ours.seconds), size(ours.peak_bytes)], None
            if peer := self.stopwatch.peer(peer_command):
                faster, smaller = peer.seconds / ours.seconds, peer.peak_bytes / ours.peak_bytes
                cells += [duration(peer.seconds), size(peer.peak_bytes), ratio(faster), ratio(smaller)]
                met = faster >= target.faster and smaller >= target.smaller
            self.report.row(*cells, target=str(target), met=met)
