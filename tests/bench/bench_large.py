"""Large programs to their first stack, beside lldb, gdb and eu-stack.

LTUI_BENCH_SERVER adds one of your own: a function to stop at, then the command of a server.
"""

import os
import shlex
import socket
import subprocess
import tempfile
import time
import uuid
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Callable, Iterator, Sequence

from bench.bench_lldb import eu_stack, gdb, lldb, ltui
from bench.measure import Cost, Row, cold, medians
from support import batch
from support.cores import core_of_process
from support.paths import PROGRAMS
from support.programs import CLANG, cached
from support.targets import SERVER, running

# The generated program is copies of one unit that is rich in templates, under names of their own.
UNIT = PROGRAMS / "targets" / "unit.cpp"
PLACEHOLDER = b"UNIT0000"
GENERATED_BYTES = 2_000_000_000
START_SECONDS = 3


@dataclass(frozen=True)
class Subject:
    name: str
    function: str  # that it soon calls
    command: Sequence[object]  # that goes on to wait
    rounds: int


def compare(
    work: str, own: Callable[[], Cost], peers: dict[str, Callable[[], Cost]], rounds: int
) -> tuple[Row, Row]:
    """Cold and warm, against the first peer. The others' times are in the remarks."""
    first, again, *costs = medians([partial(cold, own), own, *peers.values()], rounds)
    others = [
        f"{name} {cost.seconds:.2f} s, {cost.peak_bytes / 1e6:.0f} MB"
        for name, cost in list(zip(peers, costs))[1:]
    ]
    peer = next(iter(peers))
    return (
        Row(f"{work}, cold", first, peer, costs[0], remark="; ".join(others)),
        Row(f"{work}, warm", again, peer, costs[0]),
    )


def with_goals(rows: Sequence[Row], *goals: float) -> list[Row]:
    return [replace(row, goal=goal) for row, goal in zip(rows, goals)]


def look_rows(subject: Subject, folder: Path) -> Iterator[Row]:
    with running(subject.command) as process:
        time.sleep(START_SECONDS)
        assert process.poll() is None, process.communicate()
        attach = ["-p", process.pid]
        peers: dict[str, Callable[[], Cost]] = {
            "eu-stack": partial(eu_stack, *attach),
            "lldb": partial(lldb, ["bt all"], *attach),
            "gdb": partial(gdb, ["thread apply all bt"], *attach),
        }
        rows = compare(f"{subject.name}: attach", partial(ltui, *attach), peers, subject.rounds)
        yield from with_goals(rows, 1, 1)
        core = core_of_process(folder / "core", process.pid)
    own = partial(ltui, "--core", core, subject.command[0])
    peers = {"eu-stack": partial(eu_stack, "--core", core, "-e", subject.command[0])}
    yield from with_goals(compare(f"{subject.name}: core", own, peers, subject.rounds), 1)
    core.unlink()


def launch_rows(subject: Subject) -> Iterator[Row]:
    def rows_at(place: str, kind: str, with_gdb: bool) -> list[Row]:
        commands = [f"b {place}", "run", "bt"]
        peers: dict[str, Callable[[], Cost]] = {
            "lldb": partial(lldb, commands, "--", *subject.command)
        }
        if with_gdb:
            peers["gdb"] = partial(gdb, commands, "--args", *subject.command)
        own = partial(ltui, "-b", place, *subject.command)
        work = f"{subject.name}: launch to a {kind}"
        return with_goals(compare(work, own, peers, subject.rounds), 0.3, 0.1)

    report = batch.report("--no-git", "-b", subject.function, *subject.command)
    assert report["stop"]["reason"] == "breakpoint", report["stop"]
    frame = next(each for each in report["threads"][0]["native"] if not each["inlined"])
    yield from rows_at(subject.function, "name", with_gdb=True)
    yield from rows_at(f"{Path(frame['file']).name}:{frame['line']}", "line", with_gdb=False)


def link_generated(output: Path) -> None:
    unit, server = output.with_suffix(".o"), output.with_name("server.o")
    subprocess.run([CLANG, "-g", "-c", UNIT, "-o", unit], check=True)
    subprocess.run([CLANG, "-g", "-c", "-xc", PROGRAMS / SERVER, "-o", server], check=True)
    template = unit.read_bytes()

    def link(count: int) -> int:
        copies = [output.with_name(f"{number}.o") for number in range(count)]
        for number, copy in enumerate(copies):
            copy.write_bytes(template.replace(PLACEHOLDER, b"UNIT%04d" % number))
        subprocess.run([CLANG, "-g", "-fuse-ld=lld", server, *copies, "-o", output], check=True)
        for copy in copies:
            copy.unlink()
        return output.stat().st_size

    each = (link(4) - link(2)) // 2
    link(GENERATED_BYTES // each + 1)


def ceph_command(folder: Path, monitor: socket.socket) -> list[object]:
    """An OSD in memory, whose monitor never answers."""
    command: list[object] = ["/usr/bin/ceph-osd", "-c", os.devnull, "-i", 0, "--no-mon-config"]
    command += ["--osd-objectstore", "memstore", "--osd-data", folder, "--run-dir", folder]
    command += ["--fsid", uuid.uuid4(), "--osd-uuid", uuid.uuid4(), "--log-file", folder / "log"]
    command += ["--mon-host", "%s:%d" % monitor.getsockname(), "--public-addr", "127.0.0.1"]
    for party in "cluster", "service", "client":
        command += [f"--auth-{party}-required", "none"]
    subprocess.run([*map(str, command), "--mkfs"], capture_output=True, check=True)
    return [*command, "-f"]


def rows() -> Iterator[Row]:
    generated = cached("large", [UNIT, PROGRAMS / SERVER], GENERATED_BYTES, link_generated)
    with tempfile.TemporaryDirectory() as name, socket.create_server(("127.0.0.1", 0)) as monitor:
        sleeper = ["/usr/bin/python3-dbg", "-c", "import time; time.sleep(3600)"]
        subjects = [
            Subject("ceph-osd", "global_pre_init", ceph_command(Path(name), monitor), 1),
            Subject("python3-dbg", "time_sleep", sleeper, 3),
            Subject("2 GB, generated", "idle", [generated], 1),
        ]
        if words := shlex.split(os.environ.get("LTUI_BENCH_SERVER", "")):
            subjects.append(Subject(Path(words[1]).name, words[0], words[1:], 3))
        for subject in subjects:
            yield from look_rows(subject, Path(name))
            yield from launch_rows(subject)
