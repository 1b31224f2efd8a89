"""A report with a deadlock, against one of as many threads or tasks that wait for no lock."""

import subprocess
from functools import partial
from typing import Iterator

from bench.measure import Row, cost_of, medians
from support import programs
from support.paths import LTUI
from support.waits import hung

SHAPES = {"queue": "behind one deadlock", "ring": "in one cycle"}
CASES = [
    ("threads", 100, "ring", 1.2),
    ("threads", 1000, "ring", 1.2),
    ("tasks", 100_000, "queue", 1.2),
    ("tasks", 1_000_000, "queue", 1.2),
    ("tasks", 100_000, "ring", None),
    ("tasks", 1_000_000, "ring", None),
]


def cycle_length(pid: int) -> int:
    """jq reads the report, since this process's peak memory would count in that of its children."""
    command = [str(LTUI), "--json", "--no-git", "--tasks", "-p", str(pid)]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as ltui:
        return int(subprocess.check_output(["jq", ".deadlocks[] | length"], stdin=ltui.stdout))


def rows() -> Iterator[Row]:
    crowd = programs.build("waits/crowd.cpp", programs.GCC)
    attach = partial(cost_of, LTUI, "--json", "--no-git", "--tasks", "-p")
    for who, count, shape, goal in CASES:
        with hung(crowd, who, count, shape) as stuck, hung(crowd, who, count, "idle") as idle:
            assert cycle_length(stuck[0]) == (count if shape == "ring" else 2)
            ours, theirs = medians([partial(attach, stuck[0]), partial(attach, idle[0])], 5)
        yield Row(f"{count:,} {who} {SHAPES[shape]}", ours, "as many idle ones", theirs, goal)
