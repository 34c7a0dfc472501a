"""Drives the browser on a pseudo-terminal of 80x24, and times what it draws."""
import fcntl
import os
import pty
import re
import select
import struct
import subprocess
import termios
import time
from dataclasses import dataclass
from pathlib import Path

from bench.timing import Command, Failure

ESCAPE = re.compile(rb"\x1b(\[[0-?]*[ -/]*[@-~]|[()].|[^\[()])|[\0\x0e\x0f]")
LAST_LINE = re.compile(rb"q *quit")
LOAD_SECONDS = 120
ANSWER_SECONDS = 2.0
QUIET_SECONDS = 0.3  # longer than the browser works without showing progress


@dataclass(frozen=True)
class Drawing:
    seconds: float  # until the last byte
    sent: int
    first_seconds: float  # until the first


class Browser:
    def __init__(self, command: Command, kind: str = "xterm-256color") -> None:
        self.shown = b""  # up to the end of the first screen
        self.terminal, far_end = pty.openpty()
        fcntl.ioctl(far_end, termios.TIOCSWINSZ, struct.pack("HHHH", 24, 80, 0, 0))
        environment = {key: value for key, value in os.environ.items() if key not in ("LINES", "COLUMNS")}
        self.process = subprocess.Popen(
            command, stdin=far_end, stdout=far_end, stderr=far_end, start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
            env=environment | {"TERM": kind, "LC_ALL": "C.UTF-8"})
        self.started = time.perf_counter()  # Popen returns when the program has replaced Python
        os.close(far_end)

    def __enter__(self) -> "Browser":
        return self

    def __exit__(self, *exception: object) -> None:
        self.process.kill()
        os.close(self.terminal)
        self.process.wait()

    def read(self, seconds: float) -> bytes:
        """What comes next, or nothing if it takes longer."""
        if not select.select([self.terminal], [], [], seconds)[0]:
            return b""
        try:
            if data := os.read(self.terminal, 1 << 16):
                return data
        except OSError:
            pass
        raise Failure(f"the browser exits {self.process.wait()}: {self.shown[-160:]!r}")

    def first_screen(self) -> float:
        # Taking the escapes out after every read would add to the time, and the more so the fuller the screen.
        while not (b"quit" in self.shown and LAST_LINE.search(ESCAPE.sub(b"", self.shown))):
            if not (data := self.read(LOAD_SECONDS)):
                raise Failure("the browser shows no first screen")
            seconds = time.perf_counter() - self.started
            self.shown += data
        while self.read(QUIET_SECONDS):
            pass
        return seconds

    def press(self, keys: str, quiet: float = QUIET_SECONDS, wait: float = ANSWER_SECONDS) -> Drawing:
        start = first = last = time.perf_counter()
        os.write(self.terminal, keys.encode())
        sent = 0
        while data := self.read(quiet if sent else wait):
            last = time.perf_counter()
            first = first if sent else last
            sent += len(data)
        return Drawing(last - start, sent, first - start)

    def press_until(self, keys: str, wanted: re.Pattern[bytes], wait: float) -> float | None:
        """The time until that text is drawn; None if the browser falls silent first."""
        start = time.perf_counter()
        os.write(self.terminal, keys.encode())
        sent = b""
        while not wanted.search(ESCAPE.sub(b"", sent)):
            if not (data := self.read(wait + QUIET_SECONDS)):
                return None
            sent += data
        return time.perf_counter() - start

    def cpu_seconds(self) -> float | None:
        """Of the threads that are alive; None where there is no /proc."""
        files = list(Path(f"/proc/{self.process.pid}/task").glob("*/schedstat"))
        return sum(int(file.read_text().split()[0]) for file in files) / 1e9 if files else None
