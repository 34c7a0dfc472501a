"""The table of reports, steps and groupings, each on an input and on ten times as much."""
from dataclasses import replace
from pathlib import Path

from bench.inputs import PPROF_SHAPES
from bench.suite import Suite
from bench.timing import Command
from bench.writers.pprof import pprof

# By the input that they need: a shape of pprof profile, or a format. BASE is another run of the same.
FEATURES = {
    "heap": ["--summary", "--mine --top", "--own=pkg1 --mine --top", "--noinlines --top", "--by=packages --top",
             "--by=generics --top", "--mean --top", "--unit=kB --divide-by=2 --top", "--export=svg",
             "--diff=BASE --export=svg", "--diff=BASE --drop-negative --top", "--diff=BASE --fail-over=1000%"],
    "wide": ["--summary", "--mine --top", "--by=packages --top", "--sort=name --top"],
    "labelled": ["--tagleaf=key1 --top", "--labels"],
    "sample": ["--threads", "--summary"],
    "go-traceback": ["--threads"],
    "perf": ["--timeline", "--time=0s:1s --top", "--diff-time=0s:1ms --top"],
}


def input_of(suite: Suite, name: str, factor: float, seed: int = 1) -> Path:
    if name not in PPROF_SHAPES:
        return suite.inputs.sized(name, factor)[-1]
    return suite.inputs.file(name, pprof, replace(PPROF_SHAPES[name].scaled(suite.inputs.scale * factor), seed=seed))


def arguments_of(suite: Suite, feature: str, name: str, factor: float) -> Command:
    words: Command = [f"--diff={input_of(suite, name, factor, seed=2)}" if word == "--diff=BASE" else word
                      for word in feature.split()]
    return [*words, input_of(suite, name, factor)]


def features(suite: Suite) -> None:
    suite.growths("Features, on ten times the input")
    for name, listed in FEATURES.items():
        for feature in listed:
            with suite.report.attempt(f"{name} `{feature}`"):
                suite.grow(f"{name} `{feature}`", *(arguments_of(suite, feature, name, factor) for factor in (0.1, 1)))
    if suite.inputs.can_record():
        with suite.report.attempt("perf-data"):
            for option in "--top", "--list=^main$", "--disasm=^main$":
                suite.grow(f"perf-data `{option}`", *([option, suite.inputs.recording(factor)] for factor in (0.1, 1)))
