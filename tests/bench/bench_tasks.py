"""Listing every parked coroutine or Tokio task, against a bare read of the heap."""

import subprocess
from functools import partial
from pathlib import Path
from typing import Iterator

from bench.measure import Cost, Row, cost_of, medians
from support import batch, parked, programs, rust
from support.paths import LTUI

ROUNDS = 5
MILLION = 1_000_000


def bare_read(pid: int) -> Cost:
    reader = programs.build("tasks/read_heap.c", flags=["-O2"])
    return Cost(float(subprocess.check_output([str(reader), str(pid)]).split()[0]))


def listing(expected: int, *command: object) -> tuple[Cost, Cost, str]:
    """What --tasks adds to a run that attaches, the bare read, and a remark."""
    with parked.hung(Path(str(command[0])), *command[1:]) as pid:
        report = batch.report("--tasks", "-p", pid)
        assert max(parked.counts(report).values()) == expected, parked.counts(report)
        attach = partial(cost_of, LTUI, "--json", "--no-git", "-p", pid)
        whole, without, bare = medians(
            [partial(attach, "--tasks"), attach, partial(bare_read, pid)], ROUNDS
        )
    added = Cost(whole.seconds - without.seconds, whole.peak_bytes - without.peak_bytes)
    return added, bare, f"it stands still for {report['standstill']['seconds'] * 1000:.0f} ms"


def rows() -> Iterator[Row]:
    crowd = programs.build("tasks/crowd.cpp", programs.GCC, ["-O2"])
    costs = {count: listing(count // 2, crowd, count) for count in (MILLION, 10 * MILLION)}
    for count, (added, bare, remark) in costs.items():
        work = f"{count:,} parked coroutines listed and grouped, once attached"
        yield Row(work, added, "a bare read of the heap", bare, 3, remark)

    added, _, remark = listing(MILLION, rust.build("release"), "parked", "multi", MILLION, "hang")
    work = f"{MILLION:,} Tokio tasks of two frames each, likewise"
    yield Row(work, added, f"{MILLION:,} coroutines", costs[MILLION][0], 5, remark)

    run = partial(cost_of, LTUI, "--json", "--no-git", "--tasks", "-b", "checkpoint", crowd)
    many, few = medians([partial(run, 100_000), partial(run, 100)], ROUNDS)
    yield Row("a whole batch run with 100,000 parked coroutines", many, "one with 100", few, goal=3)
