"""C++ coroutines on AArch64, under QEMU: where they wait, steps and breakpoints."""

from collections import Counter

import pytest

from support import batch, emulator, programs, random_coroutines
from support.compilers import AARCH64, Build
from support.points_oracle import POINTS, score_of
from support.traces import trace

STEPS = "coroutines/steps.cpp"
FORGET = "breakpoint delete --force"


@pytest.mark.parametrize("build", [*AARCH64, Build("aarch64-clang-19", "-O2")], ids=str)
def test_positions_agree_with_the_awaiters_own(build):
    generated = [random_coroutines.source(seed=1, count=6)] if build.level == "-O2" else []
    score = score_of(build, [POINTS, *generated])
    assert score.points >= 100
    assert score.wrong_but_exact == 0, score.misses
    assert score.lines == score.columns == score.points, score.misses
    assert score.exact >= (1 if build.level == "-O0" else 0.95) * score.points, score.misses


@pytest.mark.parametrize("build", AARCH64[:3], ids=str)
def test_next_stays_in_one_instance_while_another_runs(build):
    stops = trace(STEPS, build.of(STEPS), ["// session first"], [FORGET, *["next"] * 20])
    marks = [mark.removeprefix("session ") for mark in stops.marks]
    assert marks[:13] == [
        *["first", "fetch", "parse", *["for", "loop"] * 3, "for"],
        *["pair", "create", "later"],
    ]
    assert marks[14:16] == ["fail", "caught"]
    assert marks[17:20] == ["last", "serve await", "serve last"]
    sessions = {f.address for stack in stops.stacks for f in stack if f.function == "session"}
    assert len(sessions) == 1


@pytest.mark.parametrize("build", AARCH64, ids=str)
def test_step_enters_the_awaited_body_and_finish_comes_back(build):
    commands = [FORGET, "step", "finish", "next", "step"]
    stops = trace(STEPS, build.of(STEPS), ["// session fetch"], commands)
    assert stops.marks == [
        *["session fetch", "fetch first", "session fetch", "session parse", "parse body"]
    ]


@pytest.mark.parametrize("build", AARCH64, ids=str)
def test_each_line_stops_as_often_as_it_runs(build):
    runs = {"session first": 2, "session loop": 6, "session caught": 2, "fetch turn": 6}
    places = [f"// {mark}" for mark in runs]
    stops = trace(STEPS, build.of(STEPS), places, ["continue"] * sum(runs.values()))
    assert Counter(stops.marks) == runs
    assert stops.report["stop"]["reason"] == "exit"


def test_a_chain_goes_on_under_a_signal_handler():
    program = AARCH64[3].of("coroutines/shapes.cpp")
    report = batch.report("--no-git", "-b", "checkpoint", "-x", "continue", program, "crash")
    frames = [frame for frame in batch.logical(report) if frame["kind"] == "coroutine"]
    assert [(frame["function"], frame["exact"]) for frame in frames] == [
        (name, True) for name in ("crash", "crash", "guarded", "by_macro", "after_macro")
    ]


@pytest.mark.parametrize("build", AARCH64[1:3], ids=str)
def test_signed_returns_and_tagged_pointers_change_nothing(build, monkeypatch):
    def stop(program):
        place = programs.at(STEPS, "// fetch last")
        commands = ["-x", FORGET, *["-x", "next"] * 3, "-x", "step"]
        return batch.report("--no-git", "--locals", "-b", place, *commands, program)

    def rows(frames):
        return [(frame["function"], frame["line"], frame["note"]) for frame in frames]

    plain = stop(build.of(STEPS))["threads"][0]
    for name, value in emulator.TAGGED.items():
        monkeypatch.setenv(name, value)
    guarded = stop(build.of(STEPS, *emulator.SIGNED))["threads"][0]
    assert {"session", "serve", "main"} < {frame["function"] for frame in plain["logical"]}
    assert rows(guarded["logical"]) == rows(plain["logical"])
    assert rows(guarded["native"]) == rows(plain["native"])
