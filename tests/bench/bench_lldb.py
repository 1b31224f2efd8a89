"""Launch, attach and a deep stack, beside the lldb that ltui drives."""

import threading
import time
from functools import partial
from typing import Iterator, Sequence

from bench.measure import Cost, Row, cost_of, medians
from support.paths import LTUI
from support.programs import at, build
from support.targets import DEEDS, VALUES, Server, serving


def ltui(*arguments: object) -> Cost:
    return cost_of(LTUI, "--batch", "--no-git", *arguments)


def lldb(commands: Sequence[str], *arguments: object) -> Cost:
    options = [word for command in commands for word in ("-o", command)]
    return cost_of("lldb", "-x", "-b", *options, *arguments)


def gdb(commands: Sequence[str], *arguments: object) -> Cost:
    options = [word for command in commands for word in ("-ex", command)]
    return cost_of("gdb", "-nx", "-batch", *options, *arguments)


def eu_stack(*arguments: object) -> Cost:
    # It fails where a stack ends in a way that it does not know, having printed all.
    return cost_of("eu-stack", "-s", "-i", *arguments, may_fail=True)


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
        time.sleep(0.0002)
    return Cost(longest)


def attach_rows(threads: int) -> Iterator[Row]:
    with serving(threads - 1) as server:
        ours = partial(ltui, "-p", server.pid)
        theirs = partial(lldb, ["bt all"], "-p", server.pid)
        ways = [ours, theirs, partial(eu_stack, "-p", server.pid)]
        costs = medians([ours, theirs, *(partial(standstill, server, way) for way in ways)], 5)
    yield Row(f"attach to {threads} threads, report, detach", costs[0], "lldb", costs[1], 0.15)
    work = f"the standstill of those {threads} threads"
    yield Row(work, costs[2], "lldb", costs[3], 0.05)
    yield Row(work, costs[2], "eu-stack", costs[4], 2)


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


def rows() -> Iterator[Row]:
    yield from launch_rows()
    yield from attach_rows(8)
    yield from attach_rows(80)
    yield deep_row(10_000, rounds=3)
    yield deep_row(100_000, rounds=1)
