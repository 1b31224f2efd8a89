"""A look at a Python process, against py-spy's; and what 100,000 tasks add to one."""

from functools import partial
from typing import Iterator

from bench.measure import Row, cost_of, medians
from support import batch
from support.paths import LTUI, TOOLS
from support.python import DEBIAN, LATEST

ROUNDS = 7
PY_SPY = TOOLS / "py-spy/bin/py-spy"


def rows() -> Iterator[Row]:
    attach = partial(cost_of, LTUI, "--json", "--no-git", "-p")
    for interpreter in (DEBIAN, LATEST):
        name = f"Python 3.{interpreter.minor}"
        with interpreter.hung("waits.py", "threads") as (pid, _):
            dump = partial(cost_of, PY_SPY, "dump", "--native", "--pid", pid)
            ours, theirs = medians([partial(attach, pid), dump], ROUNDS)
        work = f"a batch attach to {name} with 14 threads"
        yield Row(work, ours, "py-spy dump --native", theirs, goal=2)

        with interpreter.hung("crowd.py", 100_000) as (large, _):
            with interpreter.hung("crowd.py", 100) as (small, _):
                counts = [task["count"] for task in batch.report("--tasks", "-p", large)["tasks"]]
                assert counts == [100_000, 1], counts
                listings = [partial(attach, pid, "--tasks") for pid in (large, small)]
                many, few = medians(listings, ROUNDS)
        yield Row(f"the same with 100,000 asyncio tasks, on {name}", many, "100 tasks", few, goal=5)
