"""The frames of a deep stack must be those that LLDB finds, with its tail calls at any depth."""

import re
import shutil

import pytest
from support.batch import logical, report, run
from support.cores import core_of_crash
from support.programs import GCC, build
from support.targets import DEEDS, VALUES, functions

DEPTHS = "targets/depths.c"
LLDB_BACKTRACE = [
    "-x",
    r"settings set frame-format '@${frame.index} {${line.number}}{${frame.is-artificial}tail}\n'",
    "-x",
    "bt",
]


def lines_by_lldb(parsed):
    """Without tail calls, of which it misses those of gcc."""
    rows = re.findall(r"@\d+ (\d*)(tail)?$", parsed["commands"][-1]["output"], re.MULTILINE)
    return [int(line or 0) or None for line, is_tail_call in rows if not is_tail_call]


def lines_by_ltui(parsed):
    native = parsed["threads"][0]["native"]
    assert [frame["index"] for frame in native] == list(range(len(native)))
    return [frame["line"] for frame in native if "tail call" not in (frame["note"] or "")]


def values_of(parsed, name):
    frames = parsed["threads"][0]["logical"]
    variables = [each for frame in frames for each in frame["locals"] or []]
    return [each["value"] for each in variables if each["name"] == name]


@pytest.mark.parametrize(
    "compiler, level, arguments",
    [
        ("gcc", "-O0", [1]),
        ("gcc", "-O2", [2]),
        ("clang", "-O2", [3]),
        ("clang", "-O2", [4, "signal"]),
        ("gcc", "-O2", [5, "smash"]),
    ],
)
def test_frames_and_their_variables_are_lldbs(compiler, level, arguments):
    program = build(DEPTHS, compiler, [level])
    parsed = report("--no-git", "--locals", *LLDB_BACKTRACE, program, *arguments)
    assert lines_by_ltui(parsed) == lines_by_lldb(parsed)
    twist = arguments[1:]
    levels = range(1, 400) if twist == ["smash"] else range(1, 701)
    wanted = [str(level) for level in levels if not twist or level != 400]
    assert values_of(parsed, "level")[: len(wanted)] == wanted
    if twist != ["smash"]:
        assert values_of(parsed, "bottom") == ["42"]
        assert functions(parsed["threads"][0]["native"]).count("leaves_by_tail_call") == 1


def test_the_console_and_a_step_reach_a_frame_past_a_tail_call():
    program = build(DEPTHS, "clang", ["-O2"])
    parsed = report("--no-git", *LLDB_BACKTRACE, program, 3)
    output = parsed["commands"][-1]["output"]
    tail_call = int(re.search(r"@(\d+) \d*tail$", output, re.MULTILINE)[1])
    commands = [f"frame select {tail_call + 1}", "v bottom", "down", "finish"]
    parsed = report("--no-git", *[word for each in commands for word in ("-x", each)], program, 3)
    assert parsed["commands"][1]["output"].split()[-1] == "42"
    assert (parsed["stop"]["reason"], logical(parsed)[0]["function"]) == ("step", "main")


def test_an_overflow_is_read_whole_from_a_core(tmp_path):
    program = build(DEEDS)
    core = core_of_crash(tmp_path / "core", program, "deep", 10**9)
    native = run("--batch", "--no-git", "--core", core, program).stdout.split("Native")[1]
    assert int(re.search(r"that frame (\d+) more times", native)[1]) > 100_000
    assert re.findall(r"0x\w+  (\w+)  at", native)[-3:] == ["descend", "deep", "main"]


def test_the_tables_of_a_rebuilt_program_are_not_believed(tmp_path):
    program = shutil.copy(build(DEPTHS, "gcc", ["-O0"]), tmp_path)
    other = shutil.copy(build(DEPTHS, "gcc", ["-O2"]), tmp_path / "other")
    parsed = report("--no-git", "-x", f"shell mv {other} {program}", *LLDB_BACKTRACE, program, 1)
    assert lines_by_ltui(parsed) == lines_by_lldb(parsed)


def test_a_split_function_is_unwound():
    program = build(VALUES, GCC, ["-O2", "-freorder-blocks-and-partition"])
    parsed = report("--no-git", "-b", "__cxa_throw", program)
    assert "main" in functions(parsed["threads"][0]["native"]) and parsed["warnings"] == []
