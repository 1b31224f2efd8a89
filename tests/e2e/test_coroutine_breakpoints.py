"""A breakpoint in a coroutine stops once each time that its line runs."""

from collections import Counter

import pytest

from support import batch, programs
from support.compilers import OPTIMISED, PLAIN, Build
from support.random_coroutines import lines_run_and_stopped_at
from support.traces import trace

STEPS = "coroutines/steps.cpp"


@pytest.mark.parametrize("build", [*PLAIN, *OPTIMISED], ids=str)
def test_each_line_stops_as_often_as_it_runs(build):
    runs = {
        "session first": 2,
        "session loop": 6,
        "session pair": 2,
        "session caught": 2,
        "session last": 2,
        "fetch turn": 6,
        "prefetch first": 4,
        "serve last": 2,
    }
    places = [f"// {mark}" for mark in runs]
    stops = trace(STEPS, build.of(STEPS), places, ["continue"] * sum(runs.values()))
    assert Counter(stops.marks) == runs
    assert stops.report["stop"]["reason"] == "exit"


@pytest.mark.parametrize("build", [*PLAIN, *OPTIMISED], ids=str)
def test_a_function_stops_once_at_its_first_line(build):
    program = build.of(STEPS)
    stops = trace(STEPS, program, ["serve", "fetch", "prefetch"], ["continue"] * 12)
    assert Counter(stops.marks) == {"serve await": 2, "fetch first": 6, "prefetch first": 4}
    assert stops.report["stop"]["reason"] == "exit"
    assert trace(STEPS, program, ["poll"], ["continue"], "poll").marks == ["poll while"]


@pytest.mark.parametrize("build", PLAIN, ids=str)
def test_the_lines_of_the_braces_stand_for_the_start_and_the_end(build):
    head = programs.line_of(STEPS, "Task fetch(")
    places = ["-b", f"steps.cpp:{head}", "-b", f"steps.cpp:{head + 4}"]
    report = batch.report(
        "--no-git", *places, *["-x", "abt", "-x", "continue"] * 12, build.of(STEPS)
    )
    tops = Counter(entry["output"].split(",")[0] for entry in report["commands"][::2])
    assert tops == {f"fetch at steps.cpp:{head + 1}": 6, f"fetch at steps.cpp:{head + 4}": 6}
    assert report["stop"]["reason"] == "exit"


@pytest.mark.parametrize("build", PLAIN, ids=str)
def test_a_condition_sees_the_parameters(build):
    place = programs.at(STEPS, "// session fetch") + " if client == 2"
    report = batch.report("--no-git", "--locals", "-b", place, build.of(STEPS))
    session = batch.logical(report)[0]
    assert (session["line"], session["exact"]) == (programs.line_of(STEPS, "session fetch"), True)
    assert {local["name"]: local["value"] for local in session["locals"]}["client"] == "2"


# The last two start with an await that is inlined into a caller, or mixed with the ramp's own code.
@pytest.mark.parametrize(
    "build, seed, count",
    [
        *[(build, 1, 8) for build in [*PLAIN, Build("gcc-current", "-O0"), Build("clang", "-O2")]],
        (Build("clang", "-O2"), 11, 2),
        (Build("gcc", "-O2"), 12, 2),
    ],
    ids=str,
)
def test_random_coroutines_stop_in_the_order_that_they_run(build, seed, count):
    run, stopped_at = lines_run_and_stopped_at(build, seed, count)
    assert len(run) > (40 if seed == 1 else 5)
    assert stopped_at == run
