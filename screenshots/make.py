#!/usr/bin/env python3
"""Makes the pictures in this folder from the real program and the profiles in examples/.

Needs tmux, Pillow and the font DejaVu Sans Mono.
"""
import argparse
import sys
from pathlib import Path

sys.dont_write_bytecode = True

from picture import capture, render  # noqa: E402

HERE = Path(__file__).resolve().parent
EXAMPLES = HERE.parent / "examples"
COLUMNS = 100

# name: rows, arguments, keys as tmux spells them
PICTURES: dict[str, tuple[int, str, str]] = {
    "tree": (30, "cpu-before.pb.gz", ""),
    "flat": (24, "cpu-before.pb.gz", "2 g j"),
    "callers": (18, "cpu-before.pb.gz", "/uncheckedPutSlot Enter Escape 3 j"),
    "flame": (26, "cpu-before.pb.gz", "/main.highlight Enter Escape 4"),
    "source": (24, "cpu-before.pb.gz", "/\\.score Enter Escape 5"),
    "stacks": (24, "cpu-before.pb.gz", "/main.rank.func1 Enter Escape 6"),
    "compare": (26, "--diff cpu-before.pb.gz cpu-after.pb.gz", ""),
    "time": (24, "phases.perf.txt.gz", "7"),
    "threads": (10, "cpu-before.pb.gz", "t Space"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ncprof", type=Path, help="the program")
    program = str(parser.parse_args().ncprof.resolve())
    for name, (rows, arguments, keys) in PICTURES.items():
        screen = capture([program, *arguments.split()], keys.split(), COLUMNS, rows, EXAMPLES)
        render(screen, COLUMNS).quantize(256).save(HERE / f"{name}.png", optimize=True)


if __name__ == "__main__":
    main()
