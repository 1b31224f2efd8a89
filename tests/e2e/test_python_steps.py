"""Breakpoints and steps on Python's lines, against the interpreter's own tracing."""

import ast
import os
import re
import subprocess

import pytest

from support import batch, python, targets
from support.python import DEBIAN, EACH_VERSION, FOLDER, LATEST, at, commands, line_of, names
from support.screen import wait_until

each_version = pytest.mark.parametrize("interpreter", EACH_VERSION, ids=str)


def traced(interpreter):
    command = [interpreter.program, FOLDER / "shop.py", "trace"]
    printed = subprocess.check_output(command, env={**os.environ, **interpreter.environment()})
    return [tuple(each) for each in ast.literal_eval(printed.decode())]


def walk(interpreter, start, *motions, options=()):
    """The report, and the innermost Python frame after each motion."""
    asked = commands(*(line for motion in motions for line in (motion, "py-bt")))
    parsed = interpreter.report("-b", start, *options, *asked)
    stops = []
    for each in parsed["commands"][1::2]:
        line, function = re.findall(r"line (\d+), in (.*)", each["output"])[-1]
        stops.append((function, int(line)))
    return parsed, stops


def without_repeats(stops):
    return [stop for i, stop in enumerate(stops) if i == 0 or stop != stops[i - 1]]


@each_version
def test_next_visits_the_lines_that_tracing_reports(interpreter):
    expected = without_repeats([stop for stop in traced(interpreter) if stop[0] == "tour"])
    parsed, stops = walk(interpreter, at("# begins the tour"), *["next"] * len(expected))
    assert stops == [*expected[1:], ("main", line_of("# tours"))]
    assert not python.warnings(parsed)


@each_version
def test_step_enters_calls_generators_and_callbacks(interpreter):
    expected = traced(interpreter)
    expected = expected[: expected.index(("tour", line_of("squares = "))) + 1]
    _, stops = walk(interpreter, at("# begins the tour"), *["step"] * 72)
    stops = stops[: stops.index(expected[-1]) + 1]
    # A step also stops where a call returns, and where a generator is resumed.
    remaining = iter(stops)
    assert all(stop in remaining for stop in expected[1:]), stops
    assert set(stops) <= set(expected)


@each_version
def test_a_breakpoint_is_hit_each_time_that_its_line_begins(interpreter):
    logs = [at("# restocks") + ' log "{count} {price}"', at("# counts") + ' log "from {start}"']
    parsed = interpreter.report("-b", logs[0], "-b", logs[1])
    said = [line.split("] ")[1] for line in parsed["logs"]]
    assert said == [f"from {n}" for n in (3, 2, 1, 0)] + [f"{n} {n}" for n in range(300)]


@each_version
def test_finish_leaves_python_and_c_in_turn(interpreter):
    asked = commands("finish", "p result != 0", "finish")
    parsed = interpreter.report("-b", at("# in the callback"), *asked)
    assert parsed["commands"][1]["output"]
    assert [(frame["function"], frame["line"]) for frame in batch.logical(parsed)][0] == (
        "tour",
        line_of("# is called back"),
    )
    parsed = interpreter.report("-b", at("# in the callback"), "-x", "finish")
    assert names(parsed["threads"][0]["logical"])[:2] == ["call_back", "tour"]


@each_version
def test_finish_waits_for_its_own_call_and_tells_of_an_exception(interpreter):
    options = ["-b", at("# descends") + " if depth == 3"]
    _, stops = walk(interpreter, "Shop.__init__ if name == 'corner'", "finish")
    assert stops == [("tour", line_of("# begins the tour"))]
    motions = ["finish", "next", "c", "finish"]
    parsed, stops = walk(interpreter, at("# refuses"), *motions, options=options)
    assert stops == [
        ("relay", line_of("    refuse(reason)")),
        ("tour", line_of("# handles it")),
        ("descend", line_of("# descends")),
        ("tour", line_of("# recurses")),
    ]
    assert "ValueError was raised" in parsed["warnings"]


@each_version
def test_step_enters_an_extension_and_next_comes_back(interpreter):
    parsed = interpreter.report("-b", at("# calls C"), "-x", "step")
    top = batch.logical(parsed)[0]
    assert (top["function"], top["line"]) == ("twice", line_of("/* reads the number", "probe.c"))
    parsed = interpreter.report("-b", at("# calls C"), *commands("step", *["next"] * 3))
    top = batch.logical(parsed)[0]
    assert (top["function"], top["line"]) == ("tour", line_of("# calls C"))


@each_version
def test_next_stays_with_its_task_across_an_await(interpreter):
    motions = ["next", "next", "next", "p value", "next"]
    parsed, stops = walk(interpreter, at("# fetches") + " if key == 1", *motions)
    assert stops[:3] == [
        ("fetch", line_of("# has fetched")),
        ("handle", line_of("# handles a request")),
        ("handle", line_of("# has handled")),
    ]
    assert parsed["commands"][6]["output"] == "(int) 2\n"
    assert parsed["stop"]["description"] == "the task has ended"


def test_step_library_enters_what_is_folded():
    _, stops = walk(DEBIAN, at("contextlib.suppress"), "step-library", "next")
    assert [function for function, _ in stops] == ["suppress.__init__", "tour"]


def test_a_process_outlives_an_ltui_that_is_killed_while_it_watches(tmp_path):
    with DEBIAN.started("ticker.py") as (pid, _):
        with targets.held(tmp_path, ["-b", at("# ticks", "ticker.py"), "-p", pid]) as held:
            held.process.kill()
            wait_until(lambda: targets.is_free(pid), lambda: "it is still traced")
        again = batch.report("--no-git", "-b", "tick", "-x", "c", "-x", "c", "-p", pid)
        assert again["stop"]["reason"] == "breakpoint"


def test_a_breakpoint_finds_code_that_is_loaded_and_leaves_the_process_as_it_was():
    with DEBIAN.started("ticker.py") as (pid, _):
        place = at("# ticks", "ticker.py") + " if count % 5 == 0"
        parsed = batch.report("--no-git", "-b", place, "-x", "next", "-x", "p count % 5", "-p", pid)
        assert batch.logical(parsed)[0]["line"] == line_of("# ticks", "ticker.py") + 1
        assert parsed["commands"][1]["output"] == "(int) 0\n"
        again = batch.report("--no-git", "-b", "tick", "-p", pid)
        assert again["stop"]["reason"] == "breakpoint"
        assert targets.is_free(pid) and not targets.changed_code(pid)


def test_what_the_watchpoints_cannot_serve_is_refused():
    places = [at(each) for each in ("# tours", "# opens", "# sells", "# refuses", "# descends")]
    parsed = DEBIAN.report(*(word for place in places for word in ("-b", place)), "-x", "next")
    assert any(re.match(r"breakpoint 5 .* is not set: .*too few", w) for w in parsed["warnings"])
    assert "too few are free" in parsed["commands"][0]["output"]
    assert batch.logical(parsed)[0]["line"] == line_of("# tours")


def test_disabling_a_breakpoint_makes_room_for_another():
    places = [at(each) for each in ("# tours", "# opens", "# sells", "# descends", "# restocks")]
    asked = commands("breakpoint disable 2", "breakpoint delete 3", "breakpoint disable 4", "c")
    parsed = DEBIAN.report(*(word for place in places for word in ("-b", place)), *asked)
    assert parsed["stop"]["description"] == "breakpoint 5"


def test_a_breakpoint_is_refused_under_the_jit():
    parsed = LATEST.report("-b", at("# sells"), PYTHON_JIT="1")
    assert parsed["stop"]["signal"] == "SIGSEGV"
    assert [warning for warning in parsed["warnings"] if "PYTHON_JIT=0" in warning]
