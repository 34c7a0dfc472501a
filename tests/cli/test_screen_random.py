"""Seeded random keys, commands, clicks and resizes must never crash or hang the browser.

RANDOM_KEYS and RANDOM_SEED in the environment make a longer run, or another one.
"""
import os
import random

from pseudo_terminal import TerminalCase
from stack_profiles import pprof
from support import FIXTURES

COUNT = int(os.environ.get("RANDOM_KEYS", 1500))
SEED = os.environ.get("RANDOM_SEED", "1")

SEQUENCES = [f"\x1b[{end}" for end in "A B C D H F Z 3~ 5~ 6~ 1;5A 99~".split()]
KEYS = [*"jjjkkhhllgG112344556to e*-isvVb%aAA<>nNfFdmcCrwuuuuuuUpPxIyYR?:" "\r\r\r\t\t\x7f\x7f\x1b\x1b",
        *"\x01\x02\x04\x05\x06\x0b\x0c\x15\x17" "(\\=;é漢", *SEQUENCES]
COMMANDS = ["hide a", "focus .", "ignore (", "show e", "show-from r", "prune-from e", "collapse a",
            "tagroot thread", "tagroot phase", "tagroot", "tagfocus x", "tagignore phase=load", "path main",
            "by lines", "by files", "by modules", "by addresses", "by functions", "names raw", "sort name",
            "sort calls", "sort self", "metric 0", "normalize", "invert", "pane flame", "source-path .",
            "collapse-module .", "export folded out", "export pprof out", "help", "focus \t", "\t\t", ""]
SEARCHES = ["a", "main", "e\r", "r\r", "thread\r", "(", ".*\r", "zzz\r", "漢\r"]
SIZES = [(1, 1), (2, 2), (1, 30), (90, 1), (7, 4), (20, 6), (40, 10), (80, 15), (80, 24), (80, 24), (200, 60)]
NAMES = ["main", "read", "parse", "eval", "alloc", "漢字", "e\u0301\x1b[2J", "Long<int>." * 40 + "f()"]


def random_key(chance):
    """A slash only ever follows Enter, which closes any prompt, and no name in these profiles has
    one: so no export can name a file outside the test's folder."""
    kind = chance.random()
    if kind < 0.05:
        return "\r/" + chance.choice(SEARCHES)
    if kind < 0.11:
        return f":{chance.choice(COMMANDS)}\r"
    if kind < 0.18:
        place = f"{chance.randint(1, 82)};{chance.randint(1, 25)}"
        button = chance.choice([0, 0, 0, 64, 65])
        return f"\x1b[<{button};{place}M\x1b[<{button};{place}m" * chance.randint(1, 2)
    return chance.choice(KEYS)


def random_profile(seed, **options):
    chance = random.Random(seed)
    frames = [f"{name}:{line}" for name in NAMES for line in (3, 9)] + ["0x10"]
    return pprof({";".join(["main:1", *chance.choices(frames, k=chance.choice([0, 1, 2, 3, 5, 60]))]):
                  (chance.randint(0, 2), chance.randint(0, 50) ** 4) for _ in range(60)}, **options)


class RandomKeys(TerminalCase):
    def press_at_random(self, *args):
        chance = random.Random(SEED + self.id().split(".")[-1])
        self.start("--mouse", *args)
        self.wait_for("quit")
        left = COUNT
        while left > 0:
            keys = [random_key(chance) for _ in range(chance.choice([1, 1, 2, 3, 12]))]
            left -= len(keys)
            self.type("".join(keys))
            if chance.random() < 0.1:
                self.set_size(*chance.choice(SIZES))
            self.repaint()
        self.type("\rqqq")
        self.finish()

    def test_plain(self):
        self.press_at_random(self.write("a", random_profile(1, labels={"phase": "load"})))

    def test_negative_values(self):
        self.press_at_random("--base", self.write("a", random_profile(1)), self.write("b", random_profile(2)))

    def test_comparison(self):
        self.press_at_random("--diff", self.write("a", random_profile(1)), self.write("b", random_profile(2)))

    def copy(self, fixture):
        return self.write(fixture.replace("/", "-"), (FIXTURES / fixture).read_text().replace("/", "_")
                          .replace("Date_Time", "Date/Time").replace("s_call", "s/call"))

    def test_threads(self):
        self.press_at_random(self.copy("apple/render.sample.txt"))

    def test_call_graph(self):
        self.press_at_random(self.copy("gprof/shop.gprof.txt"))

    def test_list(self):
        self.press_at_random(self.copy("yourkit/list.yourkit.txt"))

    def test_empty(self):
        self.press_at_random(self.write("a", pprof({})))

    def test_folder(self):
        for seed in range(3):
            self.write(f"cpu{seed}", random_profile(seed))
        for fixture in ("apple/render.sample.txt", "gprof/shop.gprof.txt", "yourkit/list.yourkit.txt"):
            self.copy(fixture)
        self.write("broken", random_profile(4)[:40])
        self.press_at_random(".")
