"""Drives the real binary in a private tmux server. Tests wait for content, never for time."""

import os
import re
import shlex
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Callable, Mapping

from support.paths import LTUI

PATIENCE_SECONDS = 90
POLL_SECONDS = 0.03


def wait_until(condition: Callable[[], object], describe: Callable[[], str]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline, describe()
        time.sleep(POLL_SECONDS)


class Screen:
    """When ltui ends, the shell around it prints `ltui ended with N` and stays."""

    def __init__(
        self,
        *arguments: object,
        size: tuple[int, int] = (120, 40),
        env: Mapping[str, str] | None = None,
        cwd: Path | None = None,
    ) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="ltui-")
        self._socket = f"{self._folder.name}/tmux"
        settings = [f"{name}={value}" for name, value in (env or {}).items()]
        command = shlex.join(["env", *settings, str(LTUI), *map(str, arguments)])
        self.tmux(
            *("new-session", "-d", "-x", str(size[0]), "-y", str(size[1])),
            *("-c", str(cwd or Path.cwd())),
            *("sh", "-c", f'{command}; echo "ltui ended with $?"; exec cat'),
        )

    def tmux(self, *arguments: str) -> str:
        return subprocess.run(
            ["tmux", "-u", "-f", "/dev/null", "-S", self._socket, *arguments],
            env={**os.environ, "LC_ALL": "C.UTF-8"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            check=True,
        ).stdout

    def text(self, colours: bool = False) -> str:
        return self.tmux("capture-pane", "-p", *(["-e"] if colours else []))

    def press(self, *keys: str) -> None:
        """Keys by tmux's names: j, Enter, C-c, BTab."""
        self.tmux("send-keys", "--", *keys)

    def type(self, text: str) -> None:
        self.tmux("send-keys", "-l", "--", text)

    def paste(self, text: str) -> None:
        file = Path(self._folder.name, "paste")
        file.write_text(text)
        self.tmux("load-buffer", str(file), ";", "paste-buffer", "-p")

    def resize(self, columns: int, rows: int) -> None:
        self.tmux("resize-window", "-x", str(columns), "-y", str(rows))

    def wait(self, condition: Callable[[str], object], what: str = "a condition") -> str:
        """The first screen that meets the condition."""
        seen = ""

        def look() -> object:
            nonlocal seen
            seen = self.text()
            return condition(seen)

        wait_until(look, lambda: f"never saw {what} in:\n{seen}")
        # That may have been half of a paint.
        settled = self.text()
        return settled if condition(settled) else seen

    def expect(self, *parts: str) -> str:
        return self.wait(lambda text: all(part in text for part in parts), repr(parts))

    def expect_match(self, pattern: str) -> str:
        return self.wait(lambda text: re.search(pattern, text, re.MULTILINE), pattern)

    def expect_gone(self, part: str) -> str:
        return self.wait(lambda text: part not in text, f"the end of {part!r}")

    def pid(self) -> int:
        """ltui's own."""
        shell = self.tmux("display-message", "-p", "#{pane_pid}").strip()
        return int(Path(f"/proc/{shell}/task/{shell}/children").read_text().split()[0])

    def close(self) -> None:
        """Hangs up, as a closed terminal does."""
        if Path(self._socket).exists():
            self.tmux("kill-server")
        self._folder.cleanup()
