"""Slow work shows its progress, and Esc or Ctrl-C stops it. test_cancel.c cancels each key at each tick."""
import os
import signal

from pseudo_terminal import TerminalCase
from screen_case import ScreenCase

# Each name takes milliseconds to turn down, and so all of them take minutes.
SLOW_PATTERN = "^(a|a)*$"


def slow_names(count=200_000):
    return "main;work 1000000\n" + "".join(f"main;{'a' * 19}{i} 1\n" for i in range(count))


class Keys(ScreenCase):
    def open_flat(self):
        self.open("--pane=flat", self.write("p", slow_names()))
        self.press("g j j")
        return self.wait_until(lambda lines: "3 of 200,002" in lines[2] and any("100%  main" in line for line in lines))

    def expect_unchanged(self, before):
        self.wait_until(lambda lines: lines[:-1] == before[:-1] and "Cancelled" in lines[-1], "\n".join(before))

    def test_escape_and_ctrl_c_cancel_a_step(self):
        before = self.open_flat()
        for key in "Escape", "C-c":
            self.command(f"hide {SLOW_PATTERN}", bottom="(Esc cancels)")
            self.press(key)
            self.expect_unchanged(before)
        self.press("u", bottom="No step to undo")

    def test_escape_cancels_a_search_and_closes_its_prompt(self):
        before = self.open_flat()
        self.pane("send-keys", "-l", f"/{SLOW_PATTERN}")
        self.expect(bottom="(Esc cancels)")
        self.press("Escape")
        self.expect_unchanged(before)
        self.press("n", bottom="Nothing to look for")


class Reports(TerminalCase):
    def test_one_shows_progress_after_loading_and_ctrl_c_stops_it(self):
        self.start("--top", f"--hide={SLOW_PATTERN}", "-o", "out", self.write("p", slow_names()))
        self.wait_for("ncprof: matching")
        self.type("\x03")
        self.finish(-signal.SIGINT)
        self.assertFalse((self.folder / "out").exists())

    def test_the_line_of_progress_is_gone_before_the_first_row(self):
        source, pipe = os.pipe()
        self.start("--top", "--format=tsv", "-", stdin=source)
        os.close(source)
        self.wait_for("Ctrl-C stops")
        with open(pipe, "w") as feed:
            feed.write(slow_names(5000))
        self.finish()
        progress, _, report = bytes(self.sent).partition(b" \rself\t")
        self.assertRegex(progress, rb"stops\)\r {53}\Z")
        self.assertEqual(report.count(b"\n"), 5003)
        self.assertNotIn(b"ncprof:", report)
