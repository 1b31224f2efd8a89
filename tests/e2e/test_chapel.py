"""The decoder of compiled Chapel programs, on a stand-in."""

import pytest

from support import batch, programs
from support.paths import PROGRAMS

FOLDER = PROGRAMS / "chapel"


def ledger(*options, flags=(), arguments=()):
    # `#line` names a relative file, which the debug info takes from the compiler's folder.
    program = programs.build(
        "chapel/ledger.cpp", flags=("-O0", f"-fdebug-compilation-dir={FOLDER}", *flags)
    )
    return batch.report(*options, program, *arguments, env={"CHPL_HOME": "/opt/chapel"})


def stacks(report):
    return [
        [(frame["kind"], frame["function"], frame["line"]) for frame in shown]
        for thread in report["threads"]
        if (shown := [frame for frame in thread["logical"] if frame["kind"] == "chapel"])
    ]


def test_procedures_tasks_and_idle_workers_have_chapel_names(tmp_path):
    config = tmp_path / "config.ini"
    config.write_text("[frames]\nunfold = halt\n")
    report = ledger()
    assert stacks(report) == [
        [
            ("chapel", "check", 3),
            ("chapel", "+", 5),
            ("chapel", "<on task>", 9),
            ("chapel", "<coforall task>", 8),
        ],
        [("chapel", "main", 7)],
        [("chapel", "<idle worker>", None)],
    ]
    kinds = {frame["kind"] for thread in report["threads"] for frame in thread["logical"]}
    assert kinds == {"chapel", "folded"}
    halt, check = batch.logical(ledger("--config", config))[:2]
    assert (halt["file"], halt["exact"]) == ("/opt/chapel/modules/standard/Errors.chpl", False)
    assert (check["file"], check["exact"]) == (str(FOLDER / "ledger.chpl"), True)


def test_without_the_table_the_suffix_is_cut_off():
    frames = batch.logical(ledger(flags=["-DNO_TABLE"]))
    assert [frame["function"] for frame in frames[:3]] == ["halt", "check", "+"]


def test_a_line_breakpoint_stops_in_a_modules_initialiser():
    assert stacks(ledger("-b", "ledger.chpl:3"))[0] == [
        ("chapel", "check", 3),
        ("chapel", "<module Ledger initialiser>", 11),
    ]


@pytest.mark.parametrize("seed", range(4))
def test_damaged_tables_cost_no_frame(seed):
    task = stacks(ledger(arguments=[seed]))[0]
    assert [line for _, _, line in task[-4:]] == [3, 5, 9, 8]
