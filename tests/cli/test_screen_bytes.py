"""What the browser sends to the terminal, and the state that it leaves it in."""
import base64
import os
import random
import re
import resource
import shlex
import signal
import subprocess
import sys
import unittest
from pathlib import Path

from pseudo_terminal import ENTER_SCREEN, ESCAPE, TerminalCase
from screen_case import SHOP
from stack_profiles import pprof
from support import FIXTURES, NCPROF

CLIPBOARD = re.compile(rb"\x1b\]52;c;([A-Za-z0-9+/=]*)\a")
HOSTILE = ["a\x1b]0,title\a", "b\x1b[41m\x9b2J", "c\u202eright\r\n", "$(touch pwned)", "`touch pwned`", "it's",
           'say "x"', "back\\slash", "-dash", "=exact", "*", "!bang", "a b", "漢字"]


class BrowserCase(TerminalCase):
    def open(self, *args, **options):
        self.start(*args, **options)
        self.wait_for("q quit")

    def open_shop(self, **options):
        self.open(self.write("shop", SHOP), **options)

    def copied(self, keys):
        start = len(self.sent)
        self.type(keys)
        self.wait_until(lambda: CLIPBOARD.search(self.sent, start))
        return base64.b64decode(CLIPBOARD.search(self.sent, start)[1], validate=True).decode()

    def write_hostile(self):
        return self.write("-my 'file'", pprof({f"main;{name};{other}": (1, 7 * i + 1) for i, (name, other)
                                               in enumerate(zip(HOSTILE, HOSTILE[3:] + HOSTILE))},
                                              labels={"who\x1b[41m": "$USER\x9b'"}))


class Sharing(BrowserCase):
    def test_the_pane_is_copied_as_text(self):
        self.open_shop()
        self.assertRegex(self.copied("2y"), r"(?m)^ +26 26\.0% .* read$")

    def test_the_command_names_the_view(self):
        self.open_shop()
        self.assertEqual(shlex.split(self.copied("fki2sY")),
                         ["ncprof", "--focus==escape", "--invert", "--pane=flat", "--sort=total",
                          "--cursor=render", "shop"])
        self.repaint()
        self.wait_for("--focus='=escape'")

    def check_commands(self, *args):
        """After random steps, a shell runs the command, which must export what the browser does."""
        self.write("bin/ncprof", f'#!/bin/sh\nexec {shlex.quote(NCPROF)} "$@"\n')
        (self.folder / "bin/ncprof").chmod(0o755)
        self.open(*args)
        chance = random.Random(1)
        for turn in range(12):
            keys = "u" * 12 + "".join(chance.choices([*"jjjkl*fFdmmcCrwvbi12", "tr", "tjd1"], k=12))
            command = self.copied(f"{keys}1:export pprof {turn}\rY")
            self.type("q")
            self.assertTrue(command.isprintable(), command)
            done = subprocess.run(["bash", "-c", f"{command} --export=pprof -o again"], cwd=self.folder,
                                  env=os.environ | {"PATH": f"bin:{os.environ['PATH']}"}, capture_output=True)
            self.assertEqual(done.returncode, 0, (command, done.stderr))
            self.assertEqual(self.table("--traces", "again"), self.table("--traces", turn), command)
        self.assertFalse((self.folder / "pwned").exists())

    def test_the_command_gives_the_same_figures_with_hostile_names(self):
        self.check_commands("--", self.write_hostile())

    def test_the_command_gives_the_same_figures_with_threads(self):
        self.check_commands(FIXTURES / "apple/render.sample.txt")

    def test_control_characters_reach_neither_the_terminal_nor_the_clipboard(self):
        self.open("--", self.write_hostile())
        copies = ""
        for keys in ["g*", "2", "3", "4", "5", "6", "t", "qI", "q2/title\rx", "qf", "u:focus \t\t\r"]:
            copies += self.copied(keys + "y")
        self.assertIn("title", copies)
        self.assertTrue(copies.replace("\n", "").isprintable())
        for sequence in ["\x1b]0", "\x1b[41m", "\x9b", "\u202e"]:
            self.assertNotIn(sequence.encode(), self.sent)
        self.assertNotIn(b"\a", ESCAPE.sub(b"", self.sent))


class Ending(BrowserCase):
    def test_q_quits_and_escape_does_not(self):
        self.open_shop()
        self.type("\x1b")
        self.repaint()
        self.assertIn("called by", self.copied("3y"))
        self.type("q")
        self.finish()

    def test_ctrl_c(self):
        self.open_shop()
        self.type(":focus\x03")
        self.finish(-signal.SIGINT)

    def test_being_told_to_end(self):
        for number in (signal.SIGTERM, signal.SIGHUP):
            self.open_shop()
            self.process.send_signal(number)
            self.finish(-number)

    def test_a_dropped_connection(self):
        self.open_shop()
        self.near.close()
        self.assertIn(self.process.wait(60), (0, -signal.SIGHUP))

    def test_a_dropped_connection_with_no_signal(self):
        self.open_shop(before=lambda: signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGHUP]))
        self.near.close()
        self.assertEqual(self.process.wait(60), 0)

    @unittest.skipUnless(sys.platform == "linux", "needs prlimit")
    def test_running_out_of_memory(self):
        if re.search(rb"__[at]san_init", Path(NCPROF).read_bytes()):
            self.skipTest("a sanitizer cannot run under a limit on memory")
        self.open_shop()
        self.write("shop", "".join(f"main;{i}{'x' * 1000} 1\n" for i in range(20000)))
        resource.prlimit(self.process.pid, resource.RLIMIT_DATA, (4 << 20, 4 << 20))
        self.type("R")
        self.finish(1)
        self.assertTrue(self.sent.endswith(b"ncprof: out of memory\r\n"), self.sent[-200:])

    def test_a_terminal_that_cannot_show_the_browser(self):
        for kind, cause in [("dumb", "cannot show the browser"), ("absent", "is unknown"), ("", "is unknown")]:
            self.start(self.write("shop", SHOP), TERM=kind)
            self.finish(1)
            self.assertRegex(self.sent.decode(), f"ncprof: .*{cause}.*--top")

    def test_an_unknown_relative_of_xterm_works(self):
        self.open_shop(TERM="xterm-absent")


class SlowInput(BrowserCase):
    def feed_until(self, pipe, text):
        def fed():
            os.write(pipe, b"main;work 1\n" * 5000)
            return text in self.sent
        self.wait_until(fed)

    def test_loading_shows_progress_and_ctrl_c_stops_it(self):
        source, pipe = os.pipe()
        self.addCleanup(os.close, pipe)
        self.start("-", stdin=source)
        os.close(source)
        self.feed_until(pipe, b"Ctrl-C stops")
        self.type("\x03")
        self.finish(-signal.SIGINT)
        self.assertNotIn(ENTER_SCREEN, self.sent)


class Traffic(BrowserCase):
    def test_a_move_sends_little_even_when_the_tree_scrolls_and_slides(self):
        chance = random.Random(1)
        names = [f"package{i}.{'Function' * (1 + i % 4)}" for i in range(4)]
        self.open(self.write("p", "".join(
            f"{';'.join(chance.choices(names, [12, 1, 1, 1], k=40))} {chance.randint(1, 999)}\n" for _ in range(400))))
        self.copied("g*y")
        for _ in range(80):
            start = len(self.sent)
            self.copied("jy")
            self.assertLess(len(CLIPBOARD.sub(b"", self.sent[start:])), 2000 + 200)  # y has its message

    def test_keys_that_are_waiting_are_drawn_once(self):
        self.open("--pane=flat", self.write("p", "".join(f"main;f{i} {i}\n" for i in range(1, 2000))))
        self.process.send_signal(signal.SIGSTOP)
        os.waitpid(self.process.pid, os.WUNTRACED)
        self.type("j" * 1000 + "x")
        start = len(self.sent)
        self.process.send_signal(signal.SIGCONT)
        self.wait_for("999 samples", start)
        self.assertLess(len(self.sent) - start, 6000)
