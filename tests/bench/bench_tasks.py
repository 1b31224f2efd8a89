"""Listing every parked coroutine, against a bare read of the heap that holds them."""

import subprocess
from functools import partial
from pathlib import Path
from typing import Iterator

from bench.measure import Cost, Row, cost_of, medians
from support import batch, parked, programs
from support.paths import LTUI

ROUNDS = 5


def bare_read(pid: int) -> Cost:
    reader = programs.build("tasks/read_heap.c", flags=["-O2"])
    return Cost(float(subprocess.check_output([str(reader), str(pid)]).split()[0]))


def listing(crowd: Path, count: int) -> tuple[Cost, Cost]:
    """What --tasks adds to a run that attaches, and the bare read."""
    with parked.hung(crowd, count) as pid:
        listed = parked.counts(batch.report("--tasks", "-p", pid))
        assert listed == {"waiting read_message session": count // 2}, listed
        attach = partial(cost_of, LTUI, "--json", "--no-git", "-p", pid)
        whole, without, bare = medians(
            [partial(attach, "--tasks"), attach, partial(bare_read, pid)], ROUNDS
        )
    return Cost(whole.seconds - without.seconds, whole.peak_bytes - without.peak_bytes), bare


def rows() -> Iterator[Row]:
    crowd = programs.build("tasks/crowd.cpp", programs.GCC, ["-O2"])
    for count in (100_000, 1_000_000, 10_000_000):
        added, bare = listing(crowd, count)
        yield Row(
            f"{count:,} parked coroutines listed and grouped, once attached",
            added,
            "a bare read of the heap",
            bare,
            goal=5 if count >= 1_000_000 else None,
            remark=f"{added.peak_bytes / count:.0f} bytes each",
        )

    run = partial(cost_of, LTUI, "--json", "--no-git", "--tasks", "-b", "checkpoint", crowd)
    many, few = medians([partial(run, 100_000), partial(run, 100)], ROUNDS)
    yield Row("a whole batch run with 100,000 parked coroutines", many, "one with 100", few, goal=3)
