"""Runs programs for AArch64 under qemu-user, whose stub ltui connects to."""

import resource
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Iterator, Sequence

from support.paths import PROGRAMS, TOOLS

SYSROOT = Path("/usr/aarch64-linux-gnu")
# The libraries for AArch64 that tests/setup.sh unpacks.
LIBRARIES = TOOLS / "aarch64/usr"
# The cipher with which Arm signs pointers is slow to emulate.
QEMU = ["qemu-aarch64", "-cpu", "max,pauth-impdef=on", "-L", str(SYSROOT)]
# These flags have return addresses signed, and prepare a program for the next.
SIGNED = ["-mbranch-protection=standard", "-include", str(PROGRAMS / "unchecked_tags.h")]
# With this in QEMU's environment, glibc puts a tag into every pointer from malloc.
TAGGED = {"QEMU_SET_ENV": "GLIBC_TUNABLES=glibc.mem.tagging=1"}
NO_MAP = "the target gives no map of its memory"


def is_for_aarch64(argument: object) -> bool:
    if not isinstance(argument, Path) or not argument.is_file():
        return False
    with open(argument, "rb") as file:
        header = file.read(20)
    return header.startswith(b"\x7fELF") and header[16:] in (b"\x02\0\xb7\0", b"\x03\0\xb7\0")


def command(words: Sequence[object]) -> list[str]:
    """What runs that program, for whichever processor it is."""
    return [*(QEMU if is_for_aarch64(words[0]) else []), *map(str, words)]


def split_launch(arguments: Sequence[object]) -> tuple[Sequence[object], Sequence[object]] | None:
    """ltui's options and the program's command, where they ask to launch such a program."""
    for index, argument in enumerate(arguments):
        if argument in ("--remote", "--core"):
            break
        if is_for_aarch64(argument):
            return arguments[:index], arguments[index:]
    return None


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


@dataclass
class Remote:
    options: list[str]
    log: IO[str]

    def output(self) -> str:
        return Path(self.log.name).read_text(errors="replace")


@contextmanager
def serving(program: Sequence[object]) -> Iterator[Remote]:
    port = str(free_port())
    words = [*QEMU, "-g", port, *map(str, program)]
    with tempfile.NamedTemporaryFile("w") as log:
        with subprocess.Popen(words, stdin=subprocess.DEVNULL, stdout=log, stderr=log) as qemu:
            try:
                yield Remote(["--remote", f"127.0.0.1:{port}", "--sysroot", str(SYSROOT)], log)
            finally:
                qemu.kill()


def core_of_crash(folder: Path, program: Path, *arguments: object) -> Path:
    """QEMU writes it, as a kernel would."""

    def allow_core() -> None:
        hard = resource.getrlimit(resource.RLIMIT_CORE)[1]
        resource.setrlimit(resource.RLIMIT_CORE, (hard, hard))
        # QEMU then dies of the same signal, and its own memory is of no use.
        Path("/proc/self/coredump_filter").write_text("0")

    words = command([program, *arguments])
    subprocess.run(words, cwd=folder, capture_output=True, preexec_fn=allow_core)
    [core] = folder.glob("qemu_*.core")
    return core
