"""Times ncprof beside its peers, and prints Markdown tables with the targets.

Usually run as: make bench [BENCH_FILES='FILE...'] [BENCH_ROWS='TABLE...'] [BENCH_SCALE=0.1]
Exits 1 if ncprof fails at something; a missed target is only reported.
"""
import argparse
import os
import platform
import re
import sys
from pathlib import Path

from bench import batch, browser, features, timeline
from bench.inputs import Inputs
from bench.markdown import Report
from bench.suite import Suite
from bench.timing import ENOUGH_SECONDS, MOST_RUNS, Stopwatch

TABLES = {table.__name__: table for table in (
    batch.top, batch.commands, batch.merge, batch.text, batch.peers, batch.growth, features.features,
    browser.screen, browser.keys, browser.cursor, timeline.time)}


def hardware() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text() if cpuinfo.exists() else "")
    return f"{model[1] if model else platform.machine()}, {os.cpu_count()} cores, {platform.system()}"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rows", default="", help=f"the tables to print, of: {' '.join(TABLES)}")
    parser.add_argument("--scale", type=float, default=1, help="shrinks or grows the generated inputs")
    parser.add_argument("--runs", type=int, default=MOST_RUNS, help="the most runs of one command")
    parser.add_argument("--no-peers", action="store_true", help="time ncprof alone")
    parser.add_argument("--cache", type=Path, help="for generated inputs; by default BUILD/bench/cache")
    parser.add_argument("build", type=Path, help="the folder that holds ncprof and bench/measure")
    parser.add_argument("files", type=Path, nargs="*", help="more profiles to time")
    options = parser.parse_args()
    if unknown := set(options.rows.split()) - set(TABLES):
        parser.error(f"no table {unknown.pop()}; there are: {' '.join(TABLES)}")
    return options


def main() -> int:
    options = parse_arguments()
    build = options.build.resolve()
    stopwatch = Stopwatch(build / "bench/measure", options.runs, not options.no_peers)
    suite = Suite(build / "ncprof", Inputs(options.cache or build / "bench/cache", options.scale),
                  options.files, stopwatch, Report())
    print(f"On {hardware()}, with generated inputs at scale {options.scale:g}. A command's time is the wall\n"
          f"time of the whole process, the median of up to {options.runs} runs that fill {ENOUGH_SECONDS:g} s; "
          "its memory is the peak resident size.")
    for name in options.rows.split() or TABLES:
        TABLES[name](suite)
    verdicts = suite.report.verdicts
    print(f"\nTargets: {verdicts['met']} met, {verdicts['missed']} missed, {verdicts['no peer']} without a peer. "
          f"Failures: {verdicts['failed']}.")
    return 1 if verdicts["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
