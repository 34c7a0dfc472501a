"""The table of time: ranges of a long recording, and series of many files."""
import random
from dataclasses import replace
from pathlib import Path

from bench.markdown import duration, size
from bench.suite import Suite, unpacked
from bench.terminal import Browser
from bench.workload import Shape, Workload, cpp_name
from bench.writers.pprof import pprof
from bench.writers.wire import varint

EVENTS, EVENT_BYTES, RANGE_SECONDS = 5_000_000, 16, 0.1
SERIES_FILES, SERIES_SHAPE = 10_000, Shape(100, 300, depth=12, heap=True)
TIME_FIELD = 9

KEYS = [("open the pane", "7"), ("next bar", "h"), ("choose one bar", "\r"), ("undo", "u"), ("back to the pane", "7"),
        ("mark", " "), ("widen the range", "<<<<<<"), ("choose most of it", "\r"), ("back to the pane", "7"),
        ("compare with the rest", "D"), ("undo", "u"), ("back to the pane", "7"), ("zoom in", "+")]


def recording(work: Workload) -> bytes:
    """perf's text, at 10 kHz on eight threads, with `repeats` samples for each stack."""
    chance = random.Random(work.shape.seed)
    stacks = ["".join(f"\t{f * 64:x} {cpp_name(f)} (a)\n" for f in stack[:-3:-1]) for stack, _ in work.samples]
    return "".join(f"app {4000 + at % 8} {100 + at / 10000:.6f}: 100000 cpu-clock:\n{chance.choice(stacks)}\n"
                   for at in range(len(stacks) * work.shape.repeats)).encode()


def series(suite: Suite, count: int) -> Path:
    folder = suite.inputs.cache / f"series-{count}"
    if not folder.exists():
        plain = [suite.inputs.file("snapshot", pprof, replace(SERIES_SHAPE, seed=seed)) for seed in range(5)]
        bodies = [unpacked(path) for path in plain]
        folder.mkdir()
        for at in range(count):
            (folder / f"{at}.pb").write_bytes(bodies[at % 5] + varint(TIME_FIELD << 3) + varint((1_800_000_000 + 60 * at) * 10**9))
    return folder


def long_recording(suite: Suite) -> None:
    shapes = [Shape(5_000, 5_000, depth=4, repeats=max(round(EVENTS * suite.inputs.scale * part / 5_000), 1))
              for part in (0.1, 1)]
    short, long = (suite.inputs.file("timed", recording, shape) for shape in shapes)
    counts = [shape.stacks * shape.repeats for shape in shapes]
    costs = [suite.stopwatch.cost([suite.ncprof, "--top", path]) for path in (short, long)]
    each = (costs[1].peak_bytes - costs[0].peak_bytes) / max(counts[1] - counts[0], 1)
    suite.report.row(f"{counts[1]:,} samples: `--top`", duration(costs[1].seconds), size(costs[1].peak_bytes))
    suite.report.row("memory for each sample, in two metrics", "", f"{each:.1f} B", target=f"{EVENT_BYTES} B",
                     met=each <= EVENT_BYTES)
    for arguments in ["--top", "--time=1s:2s"], ["--top", "--diff-time=1s:2s"], ["--timeline"]:
        cost = suite.stopwatch.cost([suite.ncprof, *arguments, long])
        suite.report.row(f"`{arguments[-1]}`", duration(cost.seconds), size(cost.peak_bytes))
    with Browser([suite.ncprof, long]) as browser:
        browser.first_screen()
        browser.press("", wait=1)
        for name, keys in KEYS:
            drawn = browser.press(keys, quiet=0.3)
            chooses = keys in "\rD"
            suite.report.row(f"key: {name}", duration(drawn.first_seconds), "",
                             target=duration(RANGE_SECONDS) if chooses else "",
                             met=drawn.first_seconds <= RANGE_SECONDS if chooses else None)


def time(suite: Suite) -> None:
    suite.report.table("Time", "Work", "Time", "Memory")
    with suite.report.attempt("a long recording"):
        long_recording(suite)
    with suite.report.attempt("a series"):
        for count in (max(round(SERIES_FILES * suite.inputs.scale * part), 3) for part in (0.1, 1)):
            for arguments in ["--top"], ["--timeline"], ["--top", "--sort=growth"]:
                cost = suite.stopwatch.cost([suite.ncprof, *arguments, series(suite, count)])
                suite.report.row(f"{count:,} heaps: `{arguments[-1]}`", duration(cost.seconds), size(cost.peak_bytes))
