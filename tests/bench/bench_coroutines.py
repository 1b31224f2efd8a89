"""A deep await chain, against an LLDB Python walk of it and against a shallow one."""

import re
import subprocess
from pathlib import Path
from typing import Iterator

from bench.measure import Cost, Row, cost_of, medians
from support import programs
from support.paths import LTUI

PEER = Path(__file__).with_name("await_walk.py")
SHALLOW = 10
WALKS = 20


def batch_run(program: Path, depth: int, *commands: str) -> Cost:
    options = [word for command in commands for word in ("-x", command)]
    return cost_of(
        LTUI, "--batch", "--no-git", "-b", "checkpoint", *options, program, "deep", depth
    )


def one_walk(program: Path, depth: int) -> Cost:
    """Writing to memory makes ltui forget the stop, so each `abt` walks and prints the chain."""
    forget = "memory write -s 4 &noise 0"
    with_walks = batch_run(program, depth, *[forget, "abt"] * WALKS)
    without = batch_run(program, depth, *[forget] * WALKS)
    return Cost((with_walks.seconds - without.seconds) / WALKS)


def python_walk(program: Path, depth: int) -> Cost:
    commands = ["b checkpoint", "run", f"command script import {PEER}"]
    options = [word for command in commands for word in ("-o", command)]
    command = ["lldb", "-x", "-b", *options, "--", program, "deep", str(depth)]
    output = subprocess.run(list(map(str, command)), capture_output=True, text=True).stdout
    found = re.search(rf"walked {depth + 1} frames in (\S+) s", output)
    assert found, output
    return Cost(float(found[1]))


def rows() -> Iterator[Row]:
    program = programs.build("coroutines/chains.cpp")
    for depth, rounds in ((10_000, 3), (100_000, 1)):
        ltui, peer, deep, shallow = medians(
            [
                lambda: one_walk(program, depth),
                lambda: python_walk(program, depth),
                lambda: batch_run(program, depth),
                lambda: batch_run(program, SHALLOW),
            ],
            rounds,
        )
        work = f"{depth:,} awaiting frames"
        yield Row(f"{work}, with their lines", ltui, "LLDB Python walk", peer, goal=0.05)
        goal = 2 if depth == 10_000 else None
        yield Row(f"{work}, a whole batch run", deep, f"ltui, {SHALLOW} frames", shallow, goal)
