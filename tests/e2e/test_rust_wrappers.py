"""Code that a macro wraps is still the user's."""

import pytest
from support import rust
from support.batch import logical, report
from support.traces import places

SOURCE = "bin/wrapped"
FUNCTIONS = {
    "charge": "wrapped::charge",
    "round": "wrapped::round",
    "load": "<wrapped::Disk as wrapped::Store>::load",
}


@pytest.fixture(scope="module")
def program():
    return rust.build(program="wrapped")


def lines(*marks):
    return [("wrapped.rs", rust.line(SOURCE, f"// {mark}")) for mark in marks]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_function_is_one_frame_and_begins_at_its_first_line(program, name):
    first = lines(f"{name} first")
    for place in (
        name,
        rust.at(SOURCE, f"// {name} first"),
        rust.at(SOURCE, f"fn {name}(" + "&self, key: u32) -> u32 {" * (name == "load")),
    ):
        assert places(program, [place], ["continue"])[0] == first
    stepped, parsed = places(program, [rust.at(SOURCE, f"// calls {name}")], ["step"])
    assert stepped[1:] == first
    assert [frame["function"] for frame in logical(parsed)] == [FUNCTIONS[name], "wrapped::main"]


def test_next_stays_in_the_file(program):
    marks = ["charge first", "charge logs", "charge waits", "charge last", "calls round"]
    assert places(program, ["wrapped::charge"], ["next"] * 4)[0] == lines(*marks)


@pytest.mark.parametrize("mark", ["charge logs", "main last"])
def test_a_macros_line_stops_once(program, mark):
    assert places(program, [rust.at(SOURCE, f"// {mark}")], ["continue"])[0] == lines(mark)


def test_only_the_library_step_enters_a_library(program):
    start = [rust.at(SOURCE, "// calls the library")]
    assert places(program, start, ["step"])[0] == lines("calls the library", "calls split")
    assert places(program, start, ["step-library"])[0][1][0] == "string.rs"


def test_finish_leaves_a_function_whose_result_is_an_enum(program):
    stops, parsed = places(program, ["split"], ["finish"])
    assert stops[0:1] == lines("split first")
    assert stops[1][1] - rust.line(SOURCE, "// calls split") in (0, 1)
    assert parsed["stop"]["reason"] == "step"


def test_a_breakpoint_on_a_test_stops_in_its_body():
    parsed = report(
        "--no-git", "-b", "charges_a_tenth", "-x", "frame info", rust.build_tests("wrapped")
    )
    assert [(frame["function"], frame["line"]) for frame in logical(parsed)] == [
        ("wrapped::charges_a_tenth", rust.line(SOURCE, "// test first"))
    ]


def test_a_step_ends_where_its_task_is_aborted(program):
    _, parsed = places(program, [rust.at(SOURCE, "// never resumes")], ["next"])
    assert parsed["stop"]["description"] == "wrapped::main is being dropped, so the step ends here"
