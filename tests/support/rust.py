"""Builds tests/programs/rust with cargo, on the real tokio crate."""

import json
import shutil
import socket
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Iterator

from support import emulator, programs
from support.paths import CACHE, PROGRAMS
from support.screen import wait_until

CRATE = PROGRAMS / "rust"
AARCH64 = "aarch64-unknown-linux-gnu"
# Debian's own compiler, since the library for AArch64 is Debian's.
CROSS_CARGO = [
    "/usr/bin/cargo",
    '--config=build.rustc="/usr/bin/rustc"',
    f'--config=target.{AARCH64}.linker="aarch64-linux-gnu-gcc-12"',
    f'--config=target.{AARCH64}.rustflags=["--sysroot={emulator.LIBRARIES}"]',
]


def build(profile: str = "debug", program: str = "demo", crate: Path = CRATE) -> Path:
    """The program in the profile "debug" or "release", with debug info; "aarch64-" may precede."""
    is_cross = profile.startswith("aarch64-")
    profile = profile.removeprefix("aarch64-")
    target = CACHE / ("cargo-aarch64" if is_cross else "cargo")
    cargo = CROSS_CARGO if is_cross else ["cargo"]
    command = [*cargo, "build", "--quiet", "--locked", "--target-dir", str(target)]
    command += ["--bin", program]
    command += ["--release"] if profile == "release" else []
    command += ["--target", AARCH64] if is_cross else []
    version = subprocess.run([cargo[0], "-V"], cwd=CRATE, capture_output=True, check=True).stdout

    def make(output: Path) -> None:
        subprocess.run(command, cwd=crate, check=True)
        shutil.copy(target / (AARCH64 if is_cross else "") / profile / program, output)

    inputs = [*crate.glob("Cargo.*"), *crate.glob("src/**/*.rs")]
    return programs.cached(program, inputs, (command, version), make)


def build_tests(program: str) -> Path:
    """The executable that `cargo test` makes of that program."""
    command = ["cargo", "test", "--no-run", "--locked", "--message-format=json", "--bin", program]
    command += ["--target-dir", str(CACHE / "cargo")]
    output = subprocess.run(command, cwd=CRATE, capture_output=True, check=True).stdout
    paths = [json.loads(message).get("executable") for message in output.splitlines()]
    return Path(next(filter(None, paths)))


def line(module: str, marker: str) -> int:
    return programs.line_of(f"rust/src/{module}.rs", marker)


def at(module: str, marker: str) -> str:
    return programs.at(f"rust/src/{module}.rs", marker)


def wait_until_idle(pid: int) -> None:
    """Until two looks in a row find every thread asleep, and none has run in between."""
    earlier: list[str] = []

    def is_idle() -> bool:
        nonlocal earlier
        threads = [path.read_text() for path in sorted(Path(f"/proc/{pid}/task").glob("*/status"))]
        idle = threads == earlier and all("State:\tS" in status for status in threads)
        earlier = threads
        return idle

    wait_until(is_idle, lambda: f"process {pid} never came to rest")


@contextmanager
def hung_server(profile: str) -> Iterator[tuple[subprocess.Popen[str], list[socket.socket]]]:
    """Four clients have connected and reached the lock in turn, and none sends its request."""
    with ExitStack() as stack:
        command = [str(build(profile)), "server"]
        server = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        stack.callback(server.kill)
        assert server.stdout
        address = ("127.0.0.1", int(server.stdout.readline().split(":")[1]))
        clients = []
        for _ in range(4):
            clients.append(stack.enter_context(socket.create_connection(address)))
            assert server.stdout.readline().startswith("accepted")
            wait_until_idle(server.pid)
        yield server, clients
