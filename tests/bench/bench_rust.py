"""Listing many Tokio tasks against listing few, start-up included."""

from typing import Iterator

from bench.measure import Row, cost_of, medians
from support import batch, rust
from support.paths import LTUI

FEW = 100


def listing(tasks: int) -> list[object]:
    options = ["--no-git", "--tasks", "-b", "demo::pause"]
    return [*options, rust.build("release"), "parked", "multi", tasks]


def rows() -> Iterator[Row]:
    for tasks, goal in [(100_000, 3), (1_000_000, None)]:
        assert batch.report(*listing(tasks))["tasks"][0]["count"] == tasks
        many, few = medians(
            [
                lambda: cost_of(LTUI, "--json", *listing(tasks)),
                lambda: cost_of(LTUI, "--json", *listing(FEW)),
            ]
        )
        yield Row(f"launch, and list {tasks:,} Tokio tasks", many, f"ltui, {FEW} tasks", few, goal)
