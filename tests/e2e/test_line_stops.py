"""Line breakpoints and `next`, against programs that count their own lines."""

import pytest
from support import random_lines
from support.programs import CLANG, GCC
from support.traces import places

BUILDS = {
    "clang": ("c++", [CLANG]),
    "gcc": ("c++", [GCC]),
    "gcc without PIE": ("c++", [GCC, "-fno-pie", "-no-pie"]),
    "rust": ("rust", ["rustc", "--edition=2021"]),
    "async rust": ("async rust", ["rustc", "--edition=2021"]),
}


@pytest.fixture(params=[(name, seed) for name in BUILDS for seed in range(3)], ids=str)
def counting(request):
    name, seed = request.param
    language, command = BUILDS[name]
    source, program = random_lines.build(language, seed, command)
    return source, program, random_lines.marked_lines(source), random_lines.begun_lines(program)


def test_a_breakpoint_stops_once_each_time_that_its_line_is_begun(counting):
    source, program, marked, begun = counting
    breakpoints = [f"{source.name}:{line}" for line in marked]
    stops, report = places(program, breakpoints, ["continue"] * len(begun))
    assert [line for _, line in stops] == begun
    assert (report["stop"]["reason"], report["warnings"]) == ("exit", [])


def test_next_visits_each_line_once(counting):
    source, program, marked, begun = counting
    stops, _ = places(program, [f"{source.name}:{begun[0]}"], ["breakpoint delete"] + ["next"] * 5 * len(begun))
    assert {file for file, _ in stops} == {source.name}
    assert [line for _, line in stops[1:] if line in marked] == begun
