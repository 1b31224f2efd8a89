"""Listing many parked fibers against listing few, in whole runs that attach."""

from functools import partial
from typing import Iterator

from bench.measure import Row, cost_of, medians
from support import batch, fibers, parked
from support.compilers import Build
from support.paths import LTUI

FEW = 100
MANY = 100_000


def rows() -> Iterator[Row]:
    programs = {
        "ucontext": fibers.ucontext("-O2"),
        "Boost.Context": fibers.with_boost(fibers.CONTEXT, Build("gcc", "-O2")),
    }
    attach = partial(cost_of, LTUI, "--json", "--no-git", "--tasks", "-p")
    for name, program in programs.items():
        with parked.hung(program, MANY, "hang") as many, parked.hung(program, FEW, "hang") as few:
            assert batch.report("--tasks", "-p", many)["tasks"][0]["count"] == MANY
            ours, theirs = medians([partial(attach, many), partial(attach, few)], 5)
        yield Row(f"attach, and list {MANY:,} fibers of {name}", ours, f"{FEW} fibers", theirs, 5)
