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


def listening_vm(turns: int, depth: int) -> sbpf.Vm:
    vm = sbpf.Vm(sbpf.build(WORK), struct.pack("<QQ", turns, depth).hex(), units=10**9)
    wait_until(lambda: "Waiting" in vm.log(), vm.log)
    return vm


def under_ltui(turns: int, depth: int, *arguments: str) -> Cost:
    program = sbpf.build(WORK)
    with listening_vm(turns, depth) as vm:
        cost = cost_of(LTUI, "--batch", "--sbpf", vm.address, *arguments, program)
        assert vm.result() == f"Ok({depth})"
        return cost


def under_bare_stub(turns: int) -> Cost:
    with listening_vm(turns, 1) as vm:
        start = time.perf_counter()
        with socket.create_connection((sbpf.HOST, vm.port)) as connection:
            assert Line(connection).ask("c") == "W01"
        return Cost(time.perf_counter() - start)


def rows() -> Iterator[Row]:
    native = programs.build(ROOT / "docs" / "examples" / "server.cpp")
    to_bottom = ("-b", programs.at(WORK, "at the bottom"))
    first, deep, lldb = medians(
        [
            lambda: under_ltui(0, 1),
            lambda: under_ltui(0, 60, *to_bottom),
            lambda: cost_of("lldb-22", "-x", "-b", "-o", "b main", "-o", "run", "-o", "bt", native),
        ]
    )
    yield Row("SBPF: from start to the first stack", first, "lldb, to a native main", lldb, 0.4)
    yield Row("SBPF: a stack of 61 frames, walked", deep, "lldb, to a native main", lldb)

    for units in (USUAL_BUDGET, 10 * USUAL_BUDGET):
        turns = units // UNITS_PER_TURN
        ltui, stub = medians(
            [lambda: under_ltui(turns, 1, *to_bottom), lambda: under_bare_stub(turns)]
        )
        yield Row(f"SBPF: {units:,} instructions to a breakpoint", ltui, "the bare stub", stub, 1.2)

    turns = USUAL_BUDGET // 10 // UNITS_PER_TURN
    shadow, slow, stub = medians(
        [
            lambda: under_ltui(turns, 1, "--sbpf-stack=shadow", *to_bottom),
            lambda: under_ltui(turns, 1, "-x", "run-to-fault"),
            lambda: under_bare_stub(turns),
        ],
        rounds=1,
    )
    work = f"SBPF: {USUAL_BUDGET // 10:,} instructions"
    yield Row(f"{work} with {turns} calls, shadow stack", shadow, "the bare stub", stub)
    yield Row(f"{work}, run-to-fault", slow, "the bare stub", stub)
