"""From a frame's index to the keyword at which it waits, on every build."""

import shutil

import pytest

from support import batch, programs, random_coroutines
from support.compilers import MATRIX, PLAIN, Build
from support.paths import PROGRAMS
from support.points_oracle import POINTS, Keywords, observe, score_of


@pytest.mark.parametrize("build", MATRIX, ids=str)
def test_positions_agree_with_the_awaiters_own(build):
    generated = [random_coroutines.source(seed=1, count=6)] if build.level == "-O2" else []
    score = score_of(build, [POINTS, *generated])
    assert score.points >= 100
    assert score.wrong_but_exact == 0, score.misses
    assert score.lines == score.points, score.misses
    assert score.columns >= 0.98 * score.points, score.misses
    assert score.exact >= (1 if build.level == "-O0" else 0.95) * score.points, score.misses


@pytest.mark.parametrize("build", [*PLAIN, Build("clang-19", "-O2"), Build("gcc", "-O2")], ids=str)
def test_names_states_and_lists_of_points(build):
    frames = [frame for _, frame in observe(POINTS, build.of(POINTS, "-w"))]
    by_name = {frame["function"]: frame for frame in frames}
    assert {"shop::Basket::total", "generic<int, true>", "main::<lambda>"} < set(by_name)

    def listed(function):
        return [(at["line"], at["column"]) for at in by_name[function]["suspension_points"]]

    def written(first, end):
        lines = range(programs.line_of(POINTS, first), programs.line_of(POINTS, end))
        return [place for place in Keywords(POINTS).places if place[0] in lines]

    assert listed("straight") == written("Lazy straight", "Lazy nested")
    assert listed("spanning") == written("Lazy spanning", "Lazy macros")
    assert listed("shop::Basket::total") == written("int sum =", "int main")
    assert set(written("int a = WAIT", "#if 0")) < set(listed("macros"))
    assert listed("never") == []

    never = by_name["never"]
    assert (never["state"], never["exact"]) == ("not_started", True)
    assert never["line"] == programs.line_of(POINTS, "Lazy never")


def copy_of_points(folder, build):
    for name in ("points.cpp", "oracle.h"):
        shutil.copy(PROGRAMS / "coroutines" / name, folder)
    return "--source-map", f"{PROGRAMS / 'coroutines'}={folder}", build.of(POINTS, "-w")


def waiting(*options):
    frames = batch.logical(batch.report("--no-git", "-b", "surveyed", *options))
    return [frame for frame in frames if frame["state"] == "waiting"]


@pytest.mark.parametrize("build", PLAIN, ids=str)
@pytest.mark.parametrize("fate", ["missing", "shifted"])
def test_no_wrong_position_is_exact_without_the_true_source(build, fate, tmp_path):
    truth = waiting(build.of(POINTS, "-w"))
    options = copy_of_points(tmp_path, build)
    source = tmp_path / "points.cpp"
    source.write_text("\n\n" + source.read_text())
    if fate == "missing":
        source.unlink()
    found = waiting(*options)
    assert len(found) == len(truth)
    for frame, true in zip(found, truth):
        assert frame["line"] == true["line"] or (not frame["exact"] and frame["note"])
    if fate == "missing":
        right = sum(frame["line"] == true["line"] for frame, true in zip(found, truth))
        assert right >= 0.9 * len(truth)


def test_an_enum_index_names_its_own_positions():
    frames = batch.logical(
        batch.report("--no-git", "-b", "checkpoint", programs.build("coroutines/named_index.cpp"))
    )
    first, second, third = frames[2:5]
    assert (first["function"], first["line"], first["column"]) == ("serve", 23, 36)
    assert (second["line"], second["column"], second["exact"]) == (24, 5, True)
    assert third["state"] == "not_started"
