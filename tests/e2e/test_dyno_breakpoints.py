"""The hits that a Dyno line breakpoint passes, and the warning about the compiler driver."""

import subprocess

import pytest

from support import batch, programs
from support.dyno import BUILDS, stand_in


@pytest.mark.parametrize("build", BUILDS)
def test_a_call_elsewhere_halts_the_compiler_only_once(build):
    """A step over the breakpoint, by the relay or by LLDB, would be a second halt."""
    report = batch.report("-b", "input.chpl:2", "-x", "p halts", BUILDS[build](), "many", 1000)
    top = batch.logical(report)[0]
    assert (top["function"], top["file"], top["line"]) == ("last", "input.chpl", 2)
    assert 1000 <= int(report["commands"][0]["output"].split()[-1]) < 1200


@pytest.mark.parametrize("line", [3, 4], ids=["new context", "new revision"])
def test_a_call_that_has_moved_is_not_missed(line):
    report = batch.report("-b", f"input.chpl:{line}", "-x", "p turn", stand_in(), "moved")
    assert batch.logical(report)[0]["line"] == line
    assert report["commands"][0]["output"].split()[-1] == "0"


def test_a_condition_narrows_a_line_breakpoint():
    report = batch.report("-b", "input.chpl:3 if turn == 2", "-x", "p turn", stand_in(), "moved")
    assert report["commands"][0]["output"].split()[-1] == "2"


def test_a_passed_hit_leaves_the_registers_as_its_instruction_would():
    program = programs.build("dyno/moves.c", flags=("-O0", "-no-pie"))
    symbols = subprocess.run(["nm", program], capture_output=True, text=True, check=True).stdout
    labels = [line.split()[0] for line in symbols.splitlines() if " at_" in line]
    options = [word for label in labels for word in ("-b", f"*0x{label} if never")]
    assert len(labels) == 13
    assert batch.report(*options, program)["stop"]["description"] == "exited with 0"


@pytest.mark.parametrize(
    "name, arguments, warns",
    [
        ("chpl", (), True),
        ("chpl", ("--no-compiler-driver",), False),
        ("chpl", ("--driver-compilation-phase",), False),
        ("other", (), False),
    ],
)
def test_the_driver_is_told_what_to_add(name, arguments, warns):
    report = batch.report(programs.build("dyno/chpl.c", name=name), *arguments, "orders.chpl")
    advice = [line.split(",")[0] for line in report["warnings"]]
    assert advice == ["add --no-compiler-driver after chpl"] * warns
