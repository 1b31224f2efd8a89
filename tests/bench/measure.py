"""What a benchmark needs. Each bench_NAME.py beside this file has `rows() -> Iterator[Row]`."""

import os
import shutil
import statistics
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Sequence


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_bytes: int = 0


@dataclass(frozen=True)
class Row:
    work: str
    ltui: Cost
    peer_name: str
    peer: Cost
    # The most that ltui's time may be, as a multiple of the peer's.
    goal: float | None = None
    remark: str = ""


def cost_of(*command: object, may_fail: bool = False) -> Cost:
    """Wall time and peak memory of a command that must succeed."""
    start = time.perf_counter()
    process = subprocess.Popen(
        [str(word) for word in command],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0 and not may_fail:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return Cost(seconds, usage.ru_maxrss * 1024)


def cold(run: Callable[[], Cost]) -> Cost:
    """With nothing in ltui's cache. The files themselves are in the kernel's."""
    shutil.rmtree(Path(os.environ["XDG_CACHE_HOME"]) / "ltui", ignore_errors=True)
    return run()


def medians(contenders: Sequence[Callable[[], Cost]], rounds: int = 3) -> list[Cost]:
    """Takes turns, so that a busy moment of the machine falls on all alike."""
    results = [[contender() for contender in contenders] for _ in range(rounds)]
    return [
        Cost(
            statistics.median(cost.seconds for cost in costs),
            max(cost.peak_bytes for cost in costs),
        )
        for costs in zip(*results)
    ]
