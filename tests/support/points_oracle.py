"""Scores ltui's positions against those that a program's awaiters have recorded.

As a program, prints the figures of docs/coroutines.md, for each build:
    python3 -m support.points_oracle FIRST_SEED LAST_SEED
"""

import bisect
import json
import re
import sys
from dataclasses import dataclass, field
from pathlib import Path

from support import batch, random_coroutines
from support.compilers import COMPILERS, CROSS_COMPILERS, LEVELS, Build
from support.paths import PROGRAMS

POINTS = PROGRAMS / "coroutines" / "points.cpp"
Place = tuple[int, int]


@dataclass
class Score:
    points: int = 0
    lines: int = 0
    columns: int = 0
    exact: int = 0
    wrong_but_exact: int = 0
    misses: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        counts = (self.points, self.lines, self.columns, self.exact, self.wrong_but_exact)
        return " | ".join(map(str, counts))


class Keywords:
    """Every place in a file at which a suspension point is written."""

    def __init__(self, source: Path) -> None:
        def blank(match: re.Match[str]) -> str:
            return " " * len(match[0])

        self.lines = re.sub(r'//.*|/\*.*?\*/|".*?"', blank, source.read_text()).split("\n")
        self.places = [
            (number, match.start() + 1)
            for number, line in enumerate(self.lines, 1)
            for match in re.finditer(r"\b(co_await|co_yield|WAIT)\b", line)
        ]

    def of_awaiter(self, line: int, column: int, outward: int) -> Place:
        """An awaiter is written after its keyword; g++ puts a macro's arguments at its name."""
        in_macro = self.lines[line - 1].startswith("CHECK", column - 1)
        return self.places[bisect.bisect(self.places, (line, column)) - 1 - outward + in_macro]


def observe(source: Path, program: Path) -> list[tuple[Place | None, batch.Json]]:
    """Where each instance has parked, or None if it has not started, and ltui's frame for it."""
    result = batch.run("--json", "--no-git", "-b", "surveyed", program)
    assert result.returncode == 0, result.stderr
    report = json.loads(result.stdout)
    assert report["warnings"] == []
    frames = {frame["address"]: frame for frame in batch.logical(report)}
    keywords = Keywords(source)
    pairs = []
    for address, *numbers in re.findall(r"parked (\w+) (\d+) (\d+) (-?\d+)", result.stderr):
        line, column, outward = map(int, numbers)
        place = keywords.of_awaiter(line, column, outward) if line else None
        pairs.append((place, frames[address]))
    assert pairs
    return pairs


def add_score(score: Score, source: Path, program: Path) -> None:
    """A point counts once, and as right only if it is so for every instance that waits there."""
    verdicts: dict[tuple[str, Place | None], list[tuple[bool, bool, bool]]] = {}
    for place, frame in observe(source, program):
        shown = None if frame["note"] == "not started" else (frame["line"], frame["column"])
        same_line = (shown and shown[0]) == (place and place[0])
        verdict = (same_line, shown == place, frame["exact"])
        verdicts.setdefault((frame["function"], place), []).append(verdict)
        if not all(verdict):
            score.misses.append(f"{program} {frame['function']} {place}: {shown} {verdict[2]}")
    for found in verdicts.values():
        score.points += 1
        score.lines += all(line for line, _, _ in found)
        score.columns += all(column for _, column, _ in found)
        score.exact += all(exact for _, _, exact in found)
        score.wrong_but_exact += any(exact and not column for _, column, exact in found)


def score_of(build: Build, sources: list[Path]) -> Score:
    score = Score()
    for source in sources:
        add_score(score, source, build.of(source, "-w"))
    return score


def main(first_seed: int, last_seed: int) -> None:
    sources = [POINTS, *map(random_coroutines.source, range(first_seed, last_seed + 1))]
    print("| build | points | line right | column right | marked exact | exact but wrong |")
    print("| --- | --- | --- | --- | --- | --- |")
    for compiler in COMPILERS | CROSS_COMPILERS:
        for level in LEVELS:
            score = score_of(Build(compiler, level), sources)
            print(f"| {compiler} {level} | {score} |", flush=True)
            print(*dict.fromkeys(score.misses), sep="\n", file=sys.stderr)


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]))
