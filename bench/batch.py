"""The tables of whole commands: reports, steps, exports, merging and the formats."""
import re
import sys
from pathlib import Path

from bench.inputs import PPROF_SHAPES, formats
from bench.markdown import size
from bench.suite import PPROF, Profile, Suite, Target
from bench.timing import Command

MANY_FUNCTIONS = 20_000
TRACE_BYTES = 100_000_000
FASTER_COMMANDS = ("--focus", "--show-from", "--export=pprof")


def top_target(profile: Profile) -> Target:
    if not profile.is_pprof:
        return Target()
    if profile.is_large_heap:
        return Target(100, 10)
    if profile.name.startswith("pyroscope"):
        return Target(35, 6)
    if profile.is_large:
        return Target(50, 8)
    return Target(15 if len(profile.functions) >= MANY_FUNCTIONS * profile.scale else 3)


def top(suite: Suite) -> None:
    suite.races("The flat report", "`pprof -top`")
    for profile in suite.profiles(*PPROF_SHAPES):
        suite.race(f"{profile.name} ({profile.samples:,} samples)", ["--top", *profile.arguments],
                   profile.pprof_top, top_target(profile))


def command_pairs(profile: Profile, base: Path) -> list[tuple[Command, Command]]:
    """Our arguments, and pprof's for the same work if it can do it."""
    pattern = profile.pattern
    steps = [(step, pattern) for step in ("focus", "ignore", "hide", "show-from", "prune-from")]
    steps.append(("show", "[a-m]$|[0-4]$"))
    if profile.name == "labelled":
        steps += [("tagfocus", "key0=value1"), ("tagignore", "key0=value1"), ("tagroot", "key1")]
    pairs: list[tuple[Command, Command]] = [
        ([f"--peek={pattern}"], [f"-peek={pattern}"]), (["--traces"], ["-traces"]),
        (["--export=pprof"], ["-proto"]), ([f"--diff={base}", "--top"], [f"-diff_base={base}", "-top"])]
    pairs += [([f"--{step}={value}", "--top"], [f"-{step.replace('-', '_')}={value}", "-top"])
              for step, value in steps]
    return pairs + [(list(arguments), []) for arguments in (
        ["--tree"], ["--tree", "--invert"], [f"--list={pattern}"], ["--labels"], ["--info"],
        ["--by=lines", "--top"], [f"--path={profile.functions[0]}", "--top"],
        ["--collapse-module=.", "--top"], ["--collapse-recursion", "--top"], ["--no-waiting", "--top"],
        ["--export=folded"], ["--export=speedscope"])]


def commands(suite: Suite) -> None:
    suite.races("Reports, steps, comparison and exports", "The same in pprof")
    for profile in suite.profiles("heap", "labelled"):
        if not profile.is_pprof or not profile.is_large:
            continue
        base = profile.path if profile.path in suite.files else suite.inputs.pprof(profile.name, seed=2)
        for ours, theirs in command_pairs(profile, base):
            words = " ".join(re.sub(r"^(?!--export|--by)(.*?)=.*", r"\1", str(word))
                             for word in ours if word != "--top")
            suite.race(f"{profile.name} `{words}`", [*ours, *profile.arguments],
                       theirs and [*PPROF, *theirs, *profile.arguments],
                       Target(30 if words in FASTER_COMMANDS else 15) if theirs else Target())


def merge(suite: Suite) -> None:
    suite.races("Merging", "`pprof -top`")
    for files, kind in (suite.inputs.replicas(), "most"), (suite.inputs.fleet(), "few"):
        suite.race(f"{len(files)} files that share {kind} of their stacks", ["--top", *files],
                   [*PPROF, "-top", *files], Target(20, 6))


def text(suite: Suite) -> None:
    suite.races("Text formats", "`LC_ALL=C wc -w`")
    for name in ("sample", "folded", "perf"):
        path = suite.inputs.long_text(name)
        suite.race(f"{name}, {size(path.stat().st_size)}", ["--top", path], ["wc", "-w", path], Target(1))


def peers(suite: Suite) -> None:
    suite.races("Formats with a reader of their own", "That reader")
    readers = {"jfr": ("jfr print", Target(10)), "callgrind": ("callgrind_annotate", Target(20)),
               "gmon": ("gprof -b", Target()), "pstats": ("pstats.Stats", Target(10))}
    commands = {"pstats": [sys.executable, "-c",
                           "import pstats, sys; pstats.Stats(sys.argv[1]).sort_stats('tottime').print_stats()"]}
    for name, (reader, target) in readers.items():
        if name in formats():
            files = suite.inputs.sized(name)
            suite.race(f"{name}, {size(files[-1].stat().st_size)}, beside `{reader}`",
                       ["--top", *files], [*commands.get(name, reader.split()), *files], target)
    for repeats, kind in (20, "each stack 20 times"), (1, "no stack twice"):
        trace = suite.inputs.long_text("chrome", TRACE_BYTES, repeats)
        suite.race(f"chrome, {size(trace.stat().st_size)}, {kind}, beside Node's `JSON.parse`", ["--top", trace],
                   ["node", "-e", "JSON.parse(fs.readFileSync(process.argv[1], 'utf8'))", trace], Target(2, 4))
    if suite.inputs.can_record():
        with suite.report.attempt("perf-data"):
            path = suite.inputs.recording()
            for options, target in ([], Target(5)), (["--no-children", "-g", "none"], Target(2)):
                reader_words = ["perf", "report", "--stdio", *options]
                suite.race(f"perf-data, {size(path.stat().st_size)}, beside `{' '.join(reader_words)}`",
                           ["--top", path], [*reader_words, "-i", path], target)


def growth(suite: Suite) -> None:
    suite.growths("Formats, on ten times the input")
    for name in formats():
        with suite.report.attempt(name):
            suite.grow(name, *(["--top", *suite.inputs.sized(name, factor)] for factor in (0.1, 1)))
