"""The tables of the browser: the first screen, each key, slow keys, and the cursor."""
import re
import statistics
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bench.inputs import PPROF_SHAPES
from bench.mangled import KINDS, mangled_profile
from bench.markdown import duration, ratio, size
from bench.suite import Profile, Suite
from bench.terminal import Browser, Drawing
from bench.timing import Command, Failure

FIRST_SCREEN_FASTER, FIRST_SCREEN_OVER_TOP = 40, 1.5
KEY_FASTER, KEY_TRIES = 85, 3
FROZEN_SECONDS, PATIENCE_SECONDS = 0.2, 30
MOVE_SECONDS, MOVE_BYTES = 0.016, 2000
MOVES, HELD_KEYS, HELD_SECONDS = 40, 500, 0.1
IDLE_SECONDS = 2.0

KEYS = [("flat pane", "2"), ("sort", "s"), ("callers pane", "3"), ("flame pane", "4"),
        ("source pane", "5"), ("stacks pane", "6"), ("tree pane", "1"), ("invert", "i"),
        ("invert back", "i"), ("search", "/e\r"), ("next match", "n"), ("focus", "f"), ("undo", "u"),
        ("merge into caller", "m"), ("undo", "u"), ("drop", "d"), ("undo", "u"),
        ("collapse recursion", "r"), ("undo", "u"), ("hide by pattern", ":hide [0-4a-m]$\r"),
        ("undo", "u"), ("open all below", "*"), ("close all", "-")]
NAME_KEYS = {"flat pane": ["2"], "sort by name": ["2", ":sort name", "\r"], "Tab": [":focus 7777(", "\t"],
             "search": ["/", "q"], "search again": ["/q", "x"], "hide by pattern": [":hide 7\\(", "\r"],
             "focus": ["f"], "by package": [":by packages", "\r"], "own code": ["M"]}
PROGRESS, CANCELLED = re.compile(rb"Esc *cancels"), re.compile(rb"Cancelled")


def open_browser(suite: Suite, profile: Profile) -> Browser:
    return Browser([suite.ncprof, *profile.arguments])


def time_first_screen(suite: Suite, profile: Profile) -> float:
    with open_browser(suite, profile) as browser:
        return browser.first_screen()


def screen(suite: Suite) -> None:
    suite.report.table("The first screen", "Profile", "First screen", "Over our `--top`", "Faster than pprof")
    for profile in suite.profiles(*PPROF_SHAPES):
        with suite.report.attempt(profile.name):
            runs = min(7, suite.stopwatch.most_runs)
            seconds = statistics.median(time_first_screen(suite, profile) for _ in range(runs))
            over_top = seconds / suite.stopwatch.cost([suite.ncprof, "--top", *profile.arguments]).seconds
            peer = suite.stopwatch.peer(profile.pprof_top)
            target, met = f"at most {FIRST_SCREEN_OVER_TOP}x `--top`", over_top <= FIRST_SCREEN_OVER_TOP
            if profile.is_large_heap and peer:
                target += f"; {FIRST_SCREEN_FASTER}x pprof"
                met = met and peer.seconds / seconds >= FIRST_SCREEN_FASTER
            suite.report.row(profile.name, duration(seconds), ratio(over_top),
                             ratio(peer.seconds / seconds) if peer else "", target=target, met=met)


def press_each_key(suite: Suite, profile: Profile) -> list[Drawing]:
    with open_browser(suite, profile) as browser:
        browser.first_screen()
        browser.press(f"/{profile.pattern}\r")  # so that the work does not depend on where the cursor starts
        return [browser.press(pressed) for _, pressed in KEYS]


def keys(suite: Suite) -> None:
    """Each try is in a browser of its own, since a key may find the work of an earlier one at hand."""
    tries = min(KEY_TRIES, suite.stopwatch.most_runs)
    suite.report.table(f"Keys, until the screen settles: the least of {tries}", "Key", "Time", "Sent",
                       "Faster than pprof")
    for profile in suite.profiles("heap", "wide"):
        if profile.path in suite.files and not profile.is_large_heap:
            continue
        peer = suite.stopwatch.peer(profile.pprof_top)
        with suite.report.attempt(profile.name):
            for (name, _), *drawings in zip(KEYS, *(press_each_key(suite, profile) for _ in range(tries))):
                drawn = min((drawn for drawn in drawings if drawn.sent), key=lambda drawn: drawn.seconds, default=None)
                if not drawn:
                    suite.report.row(f"{profile.name}: {name}", "changes nothing")
                    continue
                faster = peer.seconds / drawn.seconds if peer else None
                suite.report.row(f"{profile.name}: {name}", duration(drawn.seconds), size(drawn.sent),
                                 ratio(faster) if faster else "", met=faster >= KEY_FASTER if faster else None,
                                 target=f"{KEY_FASTER}x" if profile.is_large_heap else "")


@contextmanager
def browser_after(command: Command, typed: list[str]) -> Iterator[Browser]:
    with Browser(command) as browser:
        browser.first_screen()
        for text in typed:
            browser.press(text, wait=PATIENCE_SECONDS)
        yield browser


def name_row(suite: Suite, name: str, path: Path, typed: list[str]) -> None:
    """Times the last of `typed` in one browser, and cancels it in another."""
    *before, last = typed
    with browser_after([suite.ncprof, path], before) as browser:
        drawn = browser.press(last, wait=PATIENCE_SECONDS)
    if not drawn.sent:
        suite.report.row(name, "changes nothing")
        return
    with browser_after([suite.ncprof, path], before) as browser:
        shown = browser.press_until(last, PROGRESS, drawn.seconds)
        answered = shown and browser.press_until("\x1b", CANCELLED, drawn.seconds)
    # Work that ends soon after its progress shows leaves nothing to cancel.
    frozen = max(drawn.first_seconds, answered or drawn.seconds - (shown or 0))
    suite.report.row(name, duration(drawn.seconds), duration(shown) if shown else "",
                     duration(answered) if answered else "",
                     target=f"answers in {duration(FROZEN_SECONDS)}", met=frozen <= FROZEN_SECONDS)


def names(suite: Suite) -> None:
    suite.report.table("Keys that work on every name", "Key", "Time", "Until progress shows", "From Esc to the answer")
    for kind in KINDS:
        path = mangled_profile(suite.inputs, kind)
        for key, typed in NAME_KEYS.items():
            with suite.report.attempt(f"{kind}: {key}"):
                name_row(suite, f"{kind}: {key}", path, typed)


def moves(browser: Browser) -> list[Drawing]:
    browser.press("g", wait=0.3)
    drawings = [browser.press("j", quiet=0.03, wait=0.3) for _ in range(MOVES)]
    if not any(drawn.sent for drawn in drawings):
        raise Failure("the cursor does not move")
    return [drawn for drawn in drawings if drawn.sent]


def cursor_rows(suite: Suite, name: str, browser: Browser) -> None:
    for pane, key in (("tree", "1"), ("flat", "2")):
        browser.press(key, wait=0.3)
        drawings = moves(browser)
        seconds, sent = max(drawn.seconds for drawn in drawings), max(drawn.sent for drawn in drawings)
        suite.report.row(f"{name}: worst of {len(drawings)} moves, {pane}", duration(seconds), size(sent),
                         target=f"{duration(MOVE_SECONDS)}, {size(MOVE_BYTES)}",
                         met=seconds <= MOVE_SECONDS and sent <= MOVE_BYTES)

    held = browser.press("j" * HELD_KEYS)
    suite.report.row(f"{name}: {HELD_KEYS} moves at once", duration(held.seconds), size(held.sent),
                     target=f"no queue: {duration(HELD_SECONDS)}", met=held.seconds <= HELD_SECONDS)

    before = browser.cpu_seconds()
    idle = browser.press("", wait=IDLE_SECONDS, quiet=0)
    after = browser.cpu_seconds()
    busy = None if before is None or after is None else after - before
    suite.report.row(f"{name}: idle for {duration(IDLE_SECONDS)}", "" if busy is None else f"{duration(busy)} of CPU",
                     size(idle.sent), target="nothing", met=not idle.sent and not busy)


def cursor(suite: Suite) -> None:
    suite.report.table("The cursor, at 80x24", "Work", "Time", "Sent")
    for profile in suite.profiles("heap", "deep", "wide", "recursive"):
        with suite.report.attempt(profile.name), open_browser(suite, profile) as browser:
            browser.first_screen()
            cursor_rows(suite, profile.name, browser)
