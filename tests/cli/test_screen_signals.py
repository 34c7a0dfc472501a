"""However the browser ends, the terminal is as it was."""
import re
import resource
import signal
from pathlib import Path

from pseudo_terminal import TerminalCase
from screen_case import SHOP
from support import NCPROF

FAULTS = ["SIGSEGV", "SIGBUS", "SIGFPE"]
OTHERS = ["SIGABRT", "SIGILL", "SIGTRAP", "SIGSYS", "SIGUSR1", "SIGUSR2", "SIGALRM", "SIGPIPE", "SIGXCPU", "SIGVTALRM"]


class FatalSignals(TerminalCase):
    def test_each_gives_the_terminal_back_and_is_the_cause_of_death(self):
        sanitized = re.search(rb"__[at]san_init", Path(NCPROF).read_bytes())  # which handles faults itself
        for name in OTHERS if sanitized else FAULTS + OTHERS:
            with self.subTest(name):
                self.start("--mouse", self.write("shop", SHOP),
                           before=lambda: resource.setrlimit(resource.RLIMIT_CORE, (0, 0)))
                self.wait_for("q quit")
                self.process.send_signal(getattr(signal, name))
                self.finish(-getattr(signal, name))
                self.assertGreater(self.sent.rfind(b"1000l"), self.sent.rfind(b"1000h"))
                self.assertGreater(self.sent.rfind(b"\x1b[?25h"), self.sent.rfind(b"\x1b[?25l"))
