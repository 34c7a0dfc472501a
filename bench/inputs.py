"""The generated inputs, each made once and kept in a folder."""
import random
import shutil
import zlib
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from bench.workload import Shape, Workload
from bench.writers import flight, legacy, native, pprof, python, recorded, text, web, xctrace

Writer = Callable[[Workload], bytes]

PPROF_SHAPES = {
    "heap": Shape(240_000, 12_000, depth=48, heap=True),
    "deep": Shape(80_000, 5_000, depth=300),
    "wide": Shape(150_000, 100_000, depth=20),
    "labelled": Shape(100_000, 5_000, labels=12),
    "recursive": Shape(100_000, 2_000, depth=100, recursion=0.8),
    "repeated": Shape(2_000, 1_000, depth=15, repeats=1_000),
    "many-functions": Shape(25_000, 23_000, depth=20),
    "small": Shape(200, 300, depth=12),
}
MERGED_FILES = 400
MERGED_SHAPE = Shape(1_500, 3_000)
REPLICA_SHAPE, REPLICA_SHARE = Shape(1_700, 1_700), 0.9
RECORDED_SAMPLES = 150_000
TEXT_BYTES = 50_000_000
LARGE = Shape(50_000, 20_000, depth=20)

WRITERS: dict[str, Writer] = {writer.__name__.replace("_", "-"): writer for writer in (
    pprof.pprof, legacy.binary_cpu, legacy.heap, legacy.jemalloc, legacy.java_heap, legacy.contention,
    legacy.threadz, legacy.go_counts, text.go_traceback,
    text.sample, text.spindump, text.instruments, text.folded, text.perf, native.perf_data,
    native.gmon, native.gprof, text.callgrind, flight.jfr, text.yourkit_csv, text.yourkit_xml,
    python.pstats, python.pstats_table, xctrace.xctrace,
    web.cpuprofile, web.heapprofile, web.speedscope, web.chrome, web.firefox)}


def formats() -> list[str]:
    """Those that can be had here. Where gprof is installed, cc makes the ELF program for gmon."""
    tools = {"gmon": "gprof", "gprof": "gprof"}
    return [name for name in WRITERS if name not in tools or shutil.which(tools[name])]


def replica(seed: int, work: Workload) -> bytes:
    """One run of many of the same program: most of its stacks, in an order of its own."""
    work.samples = random.Random(seed).sample(work.samples, round(len(work.samples) * REPLICA_SHARE))
    return pprof.pprof(work)


class Inputs:
    def __init__(self, cache: Path, scale: float) -> None:
        here = Path(__file__).parent
        generators = [here / "workload.py", *sorted(here.glob("writers/*.py"))]
        self.version = b"".join(path.read_bytes() for path in generators)
        self.cache, self.scale = cache, scale
        cache.mkdir(parents=True, exist_ok=True)

    def file(self, name: str, writer: Writer, shape: Shape) -> Path:
        path = self.cache / f"{zlib.crc32(self.version + repr(shape).encode()):08x}.{name}"
        if not path.exists():
            unfinished = path.with_name(f"{path.name}.partial")
            unfinished.write_bytes(writer(Workload(shape)))
            unfinished.rename(path)
        return path

    def pprof(self, name: str, seed: int = 1) -> Path:
        return self.file(name, pprof.pprof, replace(PPROF_SHAPES[name].scaled(self.scale), seed=seed))

    def fleet(self) -> list[Path]:
        return [self.file("fleet", pprof.pprof, replace(MERGED_SHAPE.scaled(self.scale), seed=seed))
                for seed in range(MERGED_FILES)]

    def replicas(self) -> list[Path]:
        return [self.file(f"replica{seed}", partial(replica, seed), REPLICA_SHAPE.scaled(self.scale))
                for seed in range(MERGED_FILES)]

    def long_text(self, format_name: str, size: int = TEXT_BYTES, repeats: int = 1) -> Path:
        """About that size, going by the size of a trial."""
        writer, trial = WRITERS[format_name], Shape(5_000 // repeats, 10_000, repeats=repeats)
        factor = size * self.scale / self.file(format_name, writer, trial).stat().st_size
        return self.file(format_name, writer, replace(trial, stacks=round(trial.stacks * factor)))

    @staticmethod
    def can_record() -> bool:
        return bool(shutil.which("perf") and shutil.which("c++"))

    def recording(self, factor: float = 1) -> Path:
        """A real perf.data, and the program beside it. Both are kept, as their build ids must agree."""
        folder = self.cache / f"{zlib.crc32(self.version + repr(self.scale * factor).encode()):08x}.recording"
        if not (folder / "perf.data").exists():
            recorded.record(folder, round(RECORDED_SAMPLES * self.scale * factor))
        return folder / "perf.data"

    def sized(self, format_name: str, factor: float = 1) -> list[Path]:
        """A file of the format, after the program that names its addresses if it needs one."""
        shape = LARGE.scaled(self.scale * factor)
        program = [self.file("program", native.program, shape)] if format_name == "gmon" else []
        return [*program, self.file(format_name, WRITERS[format_name], shape)]
