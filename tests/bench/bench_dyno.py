"""Dyno's Chapel stack at a later stop, and the calls that a line breakpoint passes."""

import re
import subprocess
from pathlib import Path
from typing import Callable, Iterator

from bench.bench_lldb import gdb, ltui
from bench.measure import Cost, Row, cost_of, medians
from support.dyno import AT_PRIMITIVE, stand_in
from support.paths import LTUI

PEER = Path(__file__).with_name("dyno_by_expressions.py")
PASSED_CALLS = 10_000


def by_expressions(command: list[object], calls: int) -> Cost:
    stack = f"script {PEER.stem}.print_stack(lldb.debugger)"
    steps = [f"command script import '{PEER}'", f"b {AT_PRIMITIVE[1]}", "run", stack, "c", stack]
    options = [word for step in steps for word in ("-o", step)]
    output = subprocess.run(
        ["lldb", "-x", "-b", *options, "--", *map(str, command)],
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


def passed_call() -> Row:
    """The peer has the easier task: its condition only looks at a parameter."""

    def each(run: Callable[[int], Cost]) -> Cost:
        return Cost((run(PASSED_CALLS).seconds - run(0).seconds) / PASSED_CALLS)

    command = [stand_in(), "many"]
    steps = ["b chpl::resolution::resolveFnCall if call == 0", "run"]
    ours, peer = medians(
        [
            lambda: each(lambda calls: ltui("-b", "input.chpl:2", *command, calls)),
            lambda: each(lambda calls: gdb(steps, "--args", *command, calls)),
        ]
    )
    work = "a call that a Dyno line breakpoint passes"
    return Row(work, ours, "gdb, a false condition", peer, goal=1.0, remark="on the stand-in")


def rows() -> Iterator[Row]:
    yield passed_call()
    program = stand_in("-DACCESSORS")
    for calls, stops, rounds in ((5, 400, 3), (50, 60, 1)):
        command: list[object] = [program, "deep", calls]
        ours, peer = medians(
            [lambda: from_memory(command, stops), lambda: by_expressions(command, calls)], rounds
        )
        work = f"Dyno's stack at a later stop, {calls} calls"
        yield Row(work, ours, "lldb, expressions", peer, goal=0.01, remark="on the stand-in")
