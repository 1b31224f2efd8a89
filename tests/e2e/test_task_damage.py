"""Seeded damage to the memory under links, variables and the scan."""

import pytest

from support import batch, parked, programs
from support.programs import CLANG, GCC

BUILDS = [(CLANG, "-O0"), (GCC, "-O0"), (CLANG, "-O2")]


@pytest.mark.parametrize("seed", range(2, 8))
def test_good_frames_stay_once_each_and_the_damage_is_named(seed):
    compiler, level = BUILDS[seed // 2 % len(BUILDS)]
    program = programs.build("tasks/promises.cpp", compiler, [level])
    report = batch.report("--tasks", "--locals", "-b", "checkpoint", program, seed)

    for task in report["tasks"]:
        addresses = [frame["address"] for frame in batch.shown(task["frames"])]
        assert len(set(addresses)) == len(addresses)
    assert len(report["tasks"]) > 10

    listed = parked.counts(report)
    witnesses = "waiting witness witness"
    warnings = "\n".join(report["warnings"])
    if seed % 2:
        assert listed[witnesses] == 6
        assert "link to the awaiter is damaged" in warnings
    else:
        assert listed[witnesses] >= 5, "those before the damage are verified"
        assert listed[witnesses] + listed[f"?{witnesses}"] == 6
        assert "heap is damaged" in warnings
