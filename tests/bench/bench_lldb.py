"""Launch, attach, a large program and a deep stack, beside the lldb that ltui drives."""

import subprocess
import threading
import time
from functools import partial
from pathlib import Path
from typing import Iterator, Sequence

from bench.measure import Cost, Row, cost_of, medians
from support.paths import LTUI, PROGRAMS
from support.programs import CLANG, at, build, cached
from support.targets import DEEDS, VALUES, Server, lldb_tool, serving

# The large program is copies of one unit that is rich in templates, each under names of its own.
UNIT = PROGRAMS / "targets" / "unit.cpp"
LARGE_BYTES = 200_000_000
PLACEHOLDER = b"UNIT0000"


def ltui(*arguments: object) -> Cost:
    return cost_of(LTUI, "--batch", "--no-git", *arguments)


def lldb(commands: Sequence[str], *arguments: object) -> Cost:
    options = [word for command in commands for word in ("-o", command)]
    return cost_of(lldb_tool("lldb"), "-x", "-b", *options, *arguments)


def gdb(commands: Sequence[str], *arguments: object) -> Cost:
    options = [word for command in commands for word in ("-ex", command)]
    return cost_of("gdb", "-nx", "-batch", *options, *arguments)


def launch_rows() -> Iterator[Row]:
    program, place = build(VALUES), at(VALUES, "// twice")
    commands = [f"b {place}", "run", "bt"]
    ours, lldbs, gdbs = medians(
        [
            lambda: ltui("-b", place, program),
            lambda: lldb(commands, program),
            lambda: gdb(commands, program),
        ],
        rounds=5,
    )
    yield Row("launch, run to a breakpoint, print", ours, "lldb", lldbs, 0.6)
    yield Row("launch, run to a breakpoint, print", ours, "gdb", gdbs)


def standstill(server: Server, attach: "partial[Cost]") -> Cost:
    """The longest that the server keeps a client waiting, while a debugger comes and goes."""
    debugger = threading.Thread(target=attach)
    debugger.start()
    longest = 0.0
    while debugger.is_alive():
        asked = time.perf_counter()
        server.send(1)
        server.answer()
        longest = max(longest, time.perf_counter() - asked)
        time.sleep(0.001)
    return Cost(longest)


def attach_rows(threads: int) -> Iterator[Row]:
    with serving(threads - 1) as server:
        ours = partial(ltui, "-p", server.pid)
        theirs = partial(lldb, ["bt all"], "-p", server.pid)
        costs = medians(
            [ours, theirs, *(partial(standstill, server, way) for way in (ours, theirs))]
        )
    yield Row(f"attach to {threads} threads, report, detach", costs[0], "lldb", costs[1], 0.6)
    yield Row(f"the standstill of those {threads} threads", costs[2], "lldb", costs[3], 0.6)


def deep_row(frames: int, rounds: int) -> Row:
    command = [build(DEEDS), "deep", frames]
    ours, theirs = medians(
        [
            lambda: cost_of(LTUI, "--json", "--no-git", "-b", "landmark", *command),
            lambda: lldb(["b landmark", "run", "bt"], "--", *command),
        ],
        rounds,
    )
    return Row(f"{frames:,} native frames, printed", ours, "lldb", theirs, 0.3, "whole run, JSON")


def link_large(output: Path, size: int) -> None:
    unit = output.with_suffix(".o")
    subprocess.run([CLANG, "-g", "-c", UNIT, "-o", unit], check=True)
    template = unit.read_bytes()

    def link(count: int) -> int:
        copies = [output.with_name(f"{number}.o") for number in range(count)]
        for number, copy in enumerate(copies):
            copy.write_bytes(template.replace(PLACEHOLDER, b"UNIT%04d" % number))
        subprocess.run(
            [CLANG, "-g", "-fuse-ld=lld", PROGRAMS / VALUES, *copies, "-o", output], check=True
        )
        for copy in copies:
            copy.unlink()
        return output.stat().st_size

    each = (link(4) - link(2)) // 2
    link(size // each + 1)


def large_row(size: int, rounds: int) -> Row:
    program = cached("large", [UNIT, PROGRAMS / VALUES], size, partial(link_large, size=size))
    ours, theirs = medians(
        [lambda: ltui("-b", "twice", program), lambda: lldb(["b twice", "run", "bt"], program)],
        rounds,
    )
    memory = f"{ours.peak_bytes / theirs.peak_bytes:.2f} times the memory; goal 1.15"
    work = f"a program of {program.stat().st_size / 1e6:.0f} MB to its first stack"
    return Row(work, ours, "lldb", theirs, 1.0, memory)


def rows() -> Iterator[Row]:
    yield from launch_rows()
    yield from attach_rows(8)
    yield from attach_rows(80)
    yield large_row(LARGE_BYTES, rounds=3)
    yield large_row(LARGE_BYTES * 10, rounds=1)
    yield deep_row(10_000, rounds=3)
    yield deep_row(100_000, rounds=1)
