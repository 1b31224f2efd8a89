"""Runs ltui on a bare pseudo-terminal, for the bytes that it writes and when it writes them."""

import fcntl
import os
import pty
import re
import select
import signal
import struct
import subprocess
import termios
import time
from contextlib import suppress
from pathlib import Path
from typing import Mapping

from support.paths import LTUI
from support.screen import PATIENCE_SECONDS, wait_until

# Keys that no action has: ltui answers each by naming it, after all the keys before it.
PROBES = "ЖЯ"
REDRAW = "\x0c"
OWN_THREADS = {"main", "session", "git"}


class RawTerminal:
    def __init__(
        self,
        *arguments: object,
        size: tuple[int, int] = (160, 50),
        env: Mapping[str, str] | None = None,
    ) -> None:
        self.master, self._slave = pty.openpty()
        os.set_blocking(self.master, False)
        self.resize(*size)
        self.first_modes = self.modes()
        self.output = bytearray()
        self._probes = 0
        self.process = subprocess.Popen(
            ["setsid", "--ctty", str(LTUI), *map(str, arguments)],
            stdin=self._slave,
            stdout=self._slave,
            stderr=self._slave,
            env={**os.environ, "TERM": "xterm-256color", "LC_ALL": "C.UTF-8", **(env or {})},
        )

    def __enter__(self) -> "RawTerminal":
        return self

    def __exit__(self, *_: object) -> None:
        if self.process.poll() is None:
            self.end(signal.SIGTERM)
        self.hang_up()
        os.close(self._slave)

    def modes(self) -> object:
        return termios.tcgetattr(self._slave)

    def resize(self, columns: int, rows: int) -> None:
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))

    def _read(self, seconds: float) -> bool:
        ready = select.select([self.master] if self.master >= 0 else [], [], [], seconds)[0]
        if ready:
            self.output += os.read(self.master, 1 << 16)
        return bool(ready)

    def expect(self, text: str, start: int = 0) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while self.output.find(text.encode(), start) < 0:
            alive = self._read(0.1) or self.process.poll() is None
            assert alive and time.monotonic() < deadline, (text, bytes(self.output[-3000:]))

    def send(self, keys: str) -> None:
        data = keys.encode()
        while data:
            if select.select([], [self.master], [], 0)[1]:
                data = data[os.write(self.master, data) :]
            else:
                self._read(0.1)

    def press(self, keys: str) -> float:
        """Sends keys and waits until they are painted; gives the seconds that this took."""
        self._probes += 1
        probe = PROBES[self._probes % len(PROBES)]
        start = len(self.output)
        began = time.perf_counter()
        self.send(keys + probe)
        self.expect(probe, start)
        return time.perf_counter() - began

    def await_picture(self, text: str) -> None:
        """Curses sends only what has changed, so this has it paint all until the text shows."""

        def shows() -> bool:
            start = len(self.output)
            self.press(REDRAW)
            return self.output.find(text.encode(), start) >= 0

        wait_until(shows, lambda: f"never saw {text!r} in {bytes(self.output[-3000:])!r}")

    def settle(self) -> None:
        """Waits until ltui has taken every key that was sent."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while self._read(0.001) or select.select([self._slave], [], [], 0)[0]:
            alive = self.process.poll() is None
            assert alive and time.monotonic() < deadline, bytes(self.output[-3000:])

    def status(self, field: str) -> int:
        """A number from /proc/PID/status, such as VmRSS in KiB."""
        lines = Path(f"/proc/{self.process.pid}/status").read_text().splitlines()
        return next(int(line.split()[1]) for line in lines if line.startswith(f"{field}:"))

    def threads(self) -> dict[Path, str]:
        """Each one's folder in /proc, and its name."""
        names = {}
        for thread in Path(f"/proc/{self.process.pid}/task").iterdir():
            with suppress(FileNotFoundError, ProcessLookupError):
                is_main = thread.name == str(self.process.pid)
                names[thread] = "main" if is_main else (thread / "comm").read_text().strip()
        return names

    def activity(self, own: bool = True) -> tuple[int, int]:
        """Wake-ups and nanoseconds of CPU so far, in ltui's own threads or else in LLDB's."""
        wake_ups = nanoseconds = 0
        for thread, name in self.threads().items():
            with suppress(FileNotFoundError, ProcessLookupError):
                if (name in OWN_THREADS) == own:
                    status = (thread / "status").read_text()
                    wake_ups += sum(map(int, re.findall(r"ctxt_switches:\s+(\d+)", status)))
                    nanoseconds += int((thread / "schedstat").read_text().split()[0])
        return wake_ups, nanoseconds

    def await_quiet(self, seconds: float) -> None:
        """Waits until none of ltui's own threads has woken for that long."""

        def is_quiet() -> bool:
            before = self.activity()
            while self._read(seconds):
                pass
            return self.activity() == before

        wait_until(is_quiet, lambda: "ltui keeps waking")

    def end(self, signal_number: int | None = None) -> int:
        """Waits for ltui's end, and gives its status."""
        if signal_number:
            self.process.send_signal(signal_number)
        deadline = time.monotonic() + PATIENCE_SECONDS
        while self.process.poll() is None:
            self._read(0.02)
            assert time.monotonic() < deadline, bytes(self.output[-3000:])
        while self._read(0):
            pass
        return self.process.returncode

    def hang_up(self) -> None:
        if self.master >= 0:
            os.close(self.master)
            self.master = -1
