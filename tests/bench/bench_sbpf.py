"""An SBPF VM under ltui, against a native launch under lldb and against the bare stub."""

import socket
import struct
import time
from typing import Iterator

from bench.measure import Cost, Row, cost_of, medians
from support import programs, sbpf
from support.paths import LTUI, ROOT
from support.sbpf_relay import Line
from support.screen import wait_until

WORK = "sbpf/work.c"
UNITS_PER_TURN = 22
USUAL_BUDGET = 200_000
AMPLE_BUDGET = 10**9
EXHAUSTED = "Err(ExceededMaxInstructions)"


def listening_vm(turns: int, depth: int, units: int) -> sbpf.Vm:
    vm = sbpf.Vm(sbpf.build(WORK), struct.pack("<QQ", turns, depth).hex(), units=units)
    wait_until(lambda: "Waiting" in vm.log(), vm.log)
    return vm


def under_ltui(turns: int, depth: int, *arguments: str, units: int = AMPLE_BUDGET) -> Cost:
    program = sbpf.build(WORK)
    with listening_vm(turns, depth, units) as vm:
        cost = cost_of(LTUI, "--batch", "--sbpf", vm.address, *arguments, program)
        assert vm.result() == (f"Ok({depth})" if units == AMPLE_BUDGET else EXHAUSTED)
        return cost


def under_bare_stub(turns: int, units: int = AMPLE_BUDGET) -> Cost:
    with listening_vm(turns, 1, units) as vm:
        start = time.perf_counter()
        with socket.create_connection((sbpf.HOST, vm.port)) as connection:
            assert Line(connection).ask("c") == ("W01" if units == AMPLE_BUDGET else "X11")
        return Cost(time.perf_counter() - start)


def rows() -> Iterator[Row]:
    native = programs.build(ROOT / "docs" / "examples" / "server.cpp")
    to_bottom = ("-b", programs.at(WORK, "at the bottom"))
    first, deep, lldb = medians(
        [
            lambda: under_ltui(0, 1),
            lambda: under_ltui(0, 60, *to_bottom),
            lambda: cost_of("lldb", "-x", "-b", "-o", "b main", "-o", "run", "-o", "bt", native),
        ]
    )
    yield Row("SBPF: from start to the first stack", first, "lldb, to a native main", lldb, 0.4)
    yield Row("SBPF: a stack of 61 frames", deep, "lldb, to a native main", lldb)

    for units in (USUAL_BUDGET, 10 * USUAL_BUDGET):
        turns = units // UNITS_PER_TURN
        ltui, stub = medians(
            [lambda: under_ltui(turns, 1, *to_bottom), lambda: under_bare_stub(turns)]
        )
        work = f"SBPF: {units:,} instructions with {turns:,} calls, to a breakpoint"
        yield Row(work, ltui, "the bare stub", stub, 2)

    ltui, stub = medians(
        [
            lambda: under_ltui(USUAL_BUDGET, 1, "-r", units=USUAL_BUDGET),
            lambda: under_bare_stub(USUAL_BUDGET, USUAL_BUDGET),
        ]
    )
    work = f"SBPF: {USUAL_BUDGET:,} instructions to the end of the budget, and its stack"
    yield Row(work, ltui, "the bare stub", stub, 2)
