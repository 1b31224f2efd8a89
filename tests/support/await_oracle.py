"""Compares ltui's await chains with a program's own record (programs/libraries/record.h)."""

import json
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from support import batch
from support.batch import Json

Chain = tuple[str, ...]
Records = dict[int, tuple[str, int]]  # by address: a name, and the awaiter's address or 0


@dataclass
class Comparison:
    report: Json
    links: int  # that the program has recorded
    missing: Counter[Chain]
    false: list[str]
    inferred: int  # chains that have an inferred frame


def recorded_chains(records: Records) -> list[list[int]]:
    """From each leaf up to its root."""
    chains = [[leaf] for leaf in records.keys() - {awaiter for _, awaiter in records.values()}]
    for chain in chains:
        while records[chain[-1]][1]:
            chain.append(records[chain[-1]][1])
    return chains


def wrong_instances(frames: list[Json], records: Records) -> bool:
    """A frame's record is the first of its name at or after its address."""
    own = [
        min(
            (at for at, (name, _) in records.items() if name == frame["function"] and at >= start),
            default=0,
        )
        for frame in frames
        for start in [int(frame["address"], 16)]
    ]
    return not all(own) or any(records[inner][1] != outer for inner, outer in zip(own, own[1:]))


def compare(program: Path, *arguments: str) -> Comparison:
    result = batch.run("--json", "--tasks", "--no-git", "-b", "checkpoint", program, *arguments)
    assert result.returncode == 0, result.stderr
    report = json.loads(result.stdout)
    records = {
        int(address, 16): (name, int(awaiter, 16))
        for address, name, awaiter in re.findall(r"record (\w+) (\w+) (\w+)", result.stderr)
    }
    assert records, result.stderr
    expected = Counter(tuple(records[at][0] for at in chain) for chain in recorded_chains(records))
    listed: Counter[Chain] = Counter()
    false = []
    for task in report["tasks"]:
        frames = batch.shown(task["frames"])
        chain = tuple(frame["function"] for frame in frames)
        if wrong_instances(frames, records):
            false.append(f"{task['state']} {' '.join(chain)}")
        # A library's own branch, such as the timer of a timeout, has no record.
        if chain in expected:
            listed[chain] += task["count"]
    return Comparison(
        report,
        sum(awaiter != 0 for _, awaiter in records.values()),
        expected - listed,
        false + [f"{count} too many: {chain}" for chain, count in (listed - expected).items()],
        sum(t["count"] for t in report["tasks"] if not all(f["exact"] for f in t["frames"])),
    )
