"""Processes to attach to, debug servers, and a batch that can be held between two commands."""

import ctypes
import json
import os
import re
import socket
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Iterator, Sequence

from support.batch import PATIENCE_SECONDS, Json
from support.paths import LTUI
from support.programs import build
from support.screen import wait_until

DEEDS = "targets/deeds.c"
SERVER = "targets/server.c"
VALUES = "targets/values.cpp"
PRCTL = ctypes.CDLL(None).prctl
PR_SET_PTRACER = 0x59616D61


def status(pid: int, field: str) -> str:
    found = re.search(rf"^{field}:\t(.*)$", Path(f"/proc/{pid}/status").read_text(), re.MULTILINE)
    assert found
    return found[1]


def is_gone(pid: int) -> bool:
    try:
        return status(pid, "State").startswith("Z")
    except (FileNotFoundError, ProcessLookupError):
        return True


def is_free(pid: int) -> bool:
    """Neither traced nor stopped."""
    return status(pid, "TracerPid") == "0" and status(pid, "State")[0] not in "tT"


def changed_code(pid: int) -> list[str]:
    """The files whose code in that process differs from the disk's."""
    changed = []
    # Opened first, so that after an exec it reads as empty and not as the new program.
    with open(f"/proc/{pid}/mem", "rb", buffering=0) as memory:
        maps = Path(f"/proc/{pid}/maps").read_text()
        for start, end, offset, path in re.findall(r"(\w+)-(\w+) r-xp (\w+) .* (/.*)", maps):
            code = os.pread(memory.fileno(), int(end, 16) - int(start, 16), int(start, 16))
            if not code.startswith(Path(path).read_bytes()[int(offset, 16) :][: len(code)]):
                changed.append(path)
    return changed


def child_named(pid: int, name: str) -> int | None:
    for entry in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            if re.match(rf"\d+ \({name}\) . {pid} ", entry.read_text(errors="replace")):
                return int(entry.parent.name)
    return None


def functions(frames: list[Json]) -> list[str]:
    return [frame["function"] for frame in frames if frame["function"]]


def allow_attach() -> None:
    """For a child before its exec: under Yama, as on Ubuntu, only its parents could attach."""
    PRCTL(PR_SET_PTRACER, ctypes.c_long(-1))


@contextmanager
def running(command: Sequence[object]) -> Iterator["subprocess.Popen[str]"]:
    """A process with pipes for its three streams, killed at the end."""
    pipe = subprocess.PIPE
    words = [str(word) for word in command]
    with subprocess.Popen(
        words, stdin=pipe, stdout=pipe, stderr=pipe, text=True, preexec_fn=allow_attach
    ) as process:
        try:
            yield process
        finally:
            process.kill()


class Server:
    """The program of server.c, which is running."""

    def __init__(self, process: "subprocess.Popen[str]") -> None:
        self.process = process
        self.pid = process.pid
        assert self.answer() == "ready"

    def send(self, amount: int) -> None:
        assert self.process.stdin
        print(amount, file=self.process.stdin, flush=True)

    def answer(self) -> str:
        assert self.process.stdout
        return self.process.stdout.readline().strip()

    def tracer(self) -> int:
        return int(status(self.pid, "TracerPid"))

    def total_after(self, amount: int) -> int:
        """Proves that it still serves, and that nobody holds it."""
        self.send(amount)
        answer = self.answer()
        assert answer, f"the server ended with {self.process.wait()}"
        wait_until(lambda: self.tracer() == 0, lambda: "the server is still traced")
        return int(answer)


@contextmanager
def serving(threads: int = 2) -> Iterator[Server]:
    with running([build(SERVER), threads]) as process:
        yield Server(process)


def free_address() -> str:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"127.0.0.1:{probe.getsockname()[1]}"


class Held:
    """A batch that has done its options' commands, and does those of `then` after `finish`."""

    def __init__(self, process: "subprocess.Popen[str]", gate: int) -> None:
        self.process = process
        self._gate = gate

    def finish(self) -> subprocess.CompletedProcess[str]:
        os.close(self._gate)
        output, errors = self.process.communicate(timeout=PATIENCE_SECONDS)
        return subprocess.CompletedProcess([], self.process.returncode, output, errors)

    def report(self) -> Json:
        result = self.finish()
        assert result.returncode == 0, result.stderr
        parsed: Json = json.loads(result.stdout)
        return parsed


@contextmanager
def held(folder: Path, options: Sequence[object], then: Sequence[object] = ()) -> Iterator[Held]:
    gate = folder / "gate"
    os.mkfifo(gate)
    hold = f"platform shell -t {PATIENCE_SECONDS} -- cat {gate}"
    with running([LTUI, "--json", "--no-git", *options, "-x", hold, *then]) as process:
        opened: list[int] = []

        def reaches_gate() -> bool:
            assert process.poll() is None, process.communicate()
            try:
                opened.append(os.open(gate, os.O_WRONLY | os.O_NONBLOCK))
            except OSError:
                return False
            return True

        wait_until(reaches_gate, lambda: "the batch never reached its gate")
        yield Held(process, opened[0])
