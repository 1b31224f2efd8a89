"""Variables, steps, watchpoints, throws and the console, on ordinary C++."""

import pytest
from support.batch import logical, report
from support.programs import CLANG, GCC, at, build, line_of
from support.targets import VALUES, functions


# clang describes less of std::string than it does from C++20 on.
STANDARD = ["-O0", "-std=c++17"]


def session(start, *commands, compiler=CLANG, options=()):
    words = [word for command in commands for word in ("-x", command)]
    return report(
        "--no-git", *options, "-b", at(VALUES, start), *words, build(VALUES, compiler, STANDARD)
    )


def place(parsed):
    return parsed["stop"]["reason"], logical(parsed)[0]["line"]


def line(marker):
    return line_of(VALUES, marker)


@pytest.mark.parametrize("compiler", [CLANG, GCC])
def test_values_are_formatted_and_bounded(compiler):
    parsed = session("// step in", compiler=compiler, options=["--locals"])
    values = {each["name"]: each["value"] for each in logical(parsed)[0]["locals"]}
    lengthy, escape = values.pop("lengthy"), values.pop("escape")
    assert values == {
        "number": "42",
        "place": "{x = 1, y = 2.5, flag = 5}",
        "small": "size=3 {1, 2, 3}",
        "huge": "size=100000 {" + "7, " * 32 + "...}",
        "text": '"hello"',
        "table": "size=1 {{first = 1, second = 2}}",
        "colour": "green",
        "nothing": "0x0",
        "calls": "1",
    }
    assert lengthy == '"' + "x" * 508 + "..."
    assert "[2Jb" in escape and "\033" not in escape


@pytest.mark.parametrize("compiler", [CLANG, GCC])
def test_values_that_trouble_lldbs_own_formatters(compiler, tmp_path):
    rule = tmp_path / "item.ini"
    rule.write_text("[item]\nfunction = main\nname = item->name\n")
    owners = "targets/owners.cpp"
    options = ["--no-git", "-b", at(owners, "// made"), build(owners, compiler)]
    parsed = report("--locals", "-x", "v item->price", *options)
    assert parsed["commands"][0]["output"].split()[-1] == "7"
    shown = {each["name"]: each for each in logical(parsed)[0]["locals"]}
    wanted = {
        "number": "4",
        "alias": "4",
        "none": "nullptr",
        "deleted": "5",
        "names": 'size=1 {{first = 1, second = "one"}}',
        "some": "3",
        "empty": "nullopt",
        "text": '"set"',
        "either": '"second"',
        "tangled": "size=2000000000 "
        "{{first = 1, second = 1}, {first = 2, second = 2}, <its links form a cycle>}",
        "unmade": "<not made yet>",
    }
    assert {name: shown[name]["value"] for name in wanted} == wanted
    assert shown["row"]["value"].startswith("0x")
    assert {name for name in shown if shown[name].get("out_of_scope")} == {"later", "unmade"}
    # LLDB keeps the first tuple that it reads, so another must come before the rule's.
    parsed = report("--rules", rule, "-x", "v number", *options)
    assert logical(parsed)[0]["function"] == "pen"


@pytest.mark.parametrize("compiler", [CLANG, GCC])
def test_a_step_passes_over_the_standard_library(compiler):
    assert place(session("// step in", "step", compiler=compiler)) == ("step", line("// twice"))


def test_a_step_that_ends_on_a_breakpoint_stops_there_once():
    parsed = session("// shown", f"break {at(VALUES, '// step in')}", "next", "next")
    assert place(parsed) == ("step", line("// step in") + 1)
    # The loop comes back to its line by a jump, which LLDB single-steps.
    parsed = session("// loop", "next", "next", "v i", "continue", "v i")
    assert [parsed["commands"][i]["output"].split()[-1] for i in (2, 4)] == ["1", "2"]


def test_next_in_an_outer_frame_and_a_step_that_a_breakpoint_cut_short():
    parsed = session("// twice", "breakpoint delete 1", "up", "next")
    assert place(parsed) == ("step", line("// step in") + 1)
    parsed = session("// step in", "break twice", "next", "breakpoint delete 2", "continue")
    assert parsed["stop"]["exit_code"] == 100


def test_a_watchpoint_tells_the_change():
    parsed = session("// shown", "watchpoint set variable counter", "continue", "continue")
    assert parsed["stop"]["reason"] == "watchpoint"
    assert "counter changed from 2 to 6" in parsed["stop"]["description"]


def test_the_consoles_own_breakpoints_and_motions_are_followed():
    parsed = session("// shown", "breakpoint set -E c++", "process continue")
    assert parsed["stop"]["reason"] == "exception"
    assert functions(logical(parsed))[-2:] == ["give_up", "main"]
    parsed = session(
        "// shown", "breakpoint set -n twice -c 'number == 3'", "c", "thread step-over"
    )
    assert place(parsed) == ("step", line("// twice") + 1)


def test_the_console_goes_by_the_users_numbers():
    # LLDB numbers its watchpoints apart from its breakpoints.
    parsed = session(
        "// shown",
        *("watchpoint set variable counter", "watchpoint delete 2", "breakpoint set -n twice"),
        *("breakpoint modify -c 'number == 3' -i 0 3", "breakpoint list 3", "breakpoint delete 2"),
        *("continue", "v number"),
    )
    outputs = [command["output"] for command in parsed["commands"]]
    assert "Watchpoint 2:" in outputs[0] and outputs[2].startswith("Breakpoint 3:")
    assert "3: name = 'twice'" in outputs[4] and "number == 3" in outputs[4]
    assert outputs[5] == "error: there is no breakpoint 2\n"
    assert (parsed["stop"]["description"], outputs[7].split()[-1]) == ("breakpoint 3", "3")


def test_commands_that_would_take_the_program_away_are_refused():
    parsed = session("// shown", "gui", "process launch", "file /bin/true", "q", "expr", "kill")
    outputs = [command["output"] for command in parsed["commands"]]
    assert all("does not work here" in output for output in outputs[:4])
    assert "on one line" in outputs[4]
    assert (parsed["stop"]["reason"], parsed["stop"]["signal"]) == ("exit", "SIGKILL")


def test_inlined_frames_share_their_callers_address():
    program = build("targets/inlined.c", flags=["-O2"])
    frames = report("--no-git", program)["threads"][0]["native"][:3]
    assert [(frame["function"], frame["line"]) for frame in frames] == [
        (name, line_of("targets/inlined.c", f"/* in {name} */"))
        for name in ("inner", "outer", "main")
    ]
    assert len({frame["pc"] for frame in frames}) == 1
