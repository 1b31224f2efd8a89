"""Listing many Tokio tasks against listing few, start-up included."""

from typing import Iterator

from bench.measure import Row, cost_of, medians
from support import batch, rust
from support.paths import LTUI

FEW = 100
MANY = 100_000


def listing(tasks: int) -> list[object]:
    options = ["--no-git", "--tasks", "-b", "demo::pause"]
    return [*options, rust.build("release"), "parked", "multi", tasks]


def rows() -> Iterator[Row]:
    assert batch.report(*listing(MANY))["tasks"][0]["count"] == MANY
    many, few = medians(
        [
            lambda: cost_of(LTUI, "--json", *listing(MANY)),
            lambda: cost_of(LTUI, "--json", *listing(FEW)),
        ]
    )
    yield Row(f"launch, and list {MANY:,} Tokio tasks", many, f"ltui, {FEW} tasks", few, 3)
