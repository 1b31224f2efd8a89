"""Dyno's Chapel stack at a later stop: read from memory, against expressions for each call."""

import re
import subprocess
from pathlib import Path
from typing import Iterator

from bench.measure import Cost, Row, cost_of, medians
from support.dyno import AT_PRIMITIVE, stand_in
from support.paths import LTUI

PEER = Path(__file__).with_name("dyno_by_expressions.py")


def by_expressions(command: list[object], calls: int) -> Cost:
    stack = f"script {PEER.stem}.print_stack(lldb.debugger)"
    steps = [f"command script import '{PEER}'", f"b {AT_PRIMITIVE[1]}", "run", stack, "c", stack]
    options = [word for step in steps for word in ("-o", step)]
    output = subprocess.run(
        ["lldb-22", "-x", "-b", *options, "--", *map(str, command)],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=True,
    ).stdout
    _, later = re.findall(rf"^{calls} calls in (\S+) seconds", output, re.MULTILINE)
    return Cost(float(later))


def from_memory(command: list[object], stops: int) -> Cost:
    """What `dbt` adds to each of many stops: it needs the whole logical stack, unwinding too."""

    def run(*commands: str) -> float:
        steps = [word for step in ("dbt", *commands * stops) for word in ("-x", step)]
        return cost_of(LTUI, "--batch", "--no-git", *AT_PRIMITIVE, *steps, *command).seconds

    return Cost((run("continue", "dbt") - run("continue")) / stops)


def rows() -> Iterator[Row]:
    program = stand_in("-DACCESSORS")
    for calls, stops, rounds in ((5, 400, 3), (50, 60, 1)):
        command: list[object] = [program, "deep", calls]
        ltui, peer = medians(
            [lambda: from_memory(command, stops), lambda: by_expressions(command, calls)], rounds
        )
        work = f"Dyno's stack at a later stop, {calls} calls"
        yield Row(work, ltui, "lldb, expressions", peer, goal=0.01, remark="on the stand-in")
