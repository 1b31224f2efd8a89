"""The variables of frames that wait."""

from functools import cache

import pytest

from support import batch, programs, waiting_variables
from support.paths import ROOT
from support.programs import CLANG, GCC

WITH_NAMES = [(CLANG, "-O0"), ("clang++-19", "-O0"), (GCC, "-O0"), (GCC, "-O2")]


@cache
def locals_by_function(compiler, level):
    program = programs.build("tasks/variables.cpp", compiler, [level])
    report = batch.report("--tasks", "--locals", "-b", "checkpoint", program)
    frames = [frame for task in report["tasks"] for frame in task["frames"]]
    return {frame["function"]: frame["locals"] for frame in frames}


@pytest.fixture(params=WITH_NAMES, ids=" ".join)
def frames(request):
    return locals_by_function(*request.param)


def in_scope(rows):
    return {row["name"]: row["value"] for row in rows if not row.get("out_of_scope")}


def dimmed(rows):
    return [row["name"] for row in rows if row.get("out_of_scope")]


def test_parameters_and_locals_have_their_source_names_and_nothing_else_shows(frames):
    values = in_scope(frames["Shop::order"])
    assert values.pop("this").startswith("0x")
    assert "1, 2, 3" in values.pop("parts")
    assert "awaiter" in values.pop("(promise)")
    assert values == {
        "amount": "4",
        "item": '"bolt"',
        "total": "8",
        "cell_2_3": "23",
        "part": "1",
        "price": "71",
        "(awaited)": "{milliseconds = 250}",
    }


def test_what_is_hidden_ended_or_not_yet_made_is_dimmed(frames):
    assert dimmed(frames["Shop::order"]) == ["price", "earlier", "answer", "later"]
    assert dimmed(frames["unstarted"]) == ["doubled"]
    assert in_scope(frames["unstarted"])["seed"] == "21"


def test_a_lambda_shows_its_captures(frames):
    values = in_scope(frames["main::<lambda>"])
    assert values.keys() == {"by_value", "total", "shop", "amount", "(awaited)", "(promise)"}
    assert (values["by_value"], values["total"], values["shop"]) == ("44", "8", "{stock = 31}")


@pytest.mark.parametrize("compiler", [CLANG, "clang++-19"])
def test_optimised_clang_names_what_it_has_lost(compiler):
    rows = locals_by_function(compiler, "-O2")["Shop::order"]
    values = in_scope(rows)
    assert values["amount"] == values["item"] == "<optimised out>"
    assert "awaiter" in values["(promise)"]
    assert [row["type"] for row in rows if row["name"] == "(awaited)"] == ["Timer"]
    assert dimmed(rows) == []


@pytest.mark.parametrize("compiler", [CLANG, GCC])
def test_a_running_frame_hides_the_compilers_variables_too(compiler):
    program = programs.build("coroutines/chains.cpp", compiler)
    frames = batch.logical(batch.report("--locals", "-b", "checkpoint", program))
    running = next(frame for frame in frames if frame["kind"] == "coroutine")
    names = [row["name"] for row in running["locals"]]
    assert running["state"] == "running" and names[-1] == "(promise)"
    assert [name for name in names if name.startswith("_")] == []


@pytest.mark.parametrize("build", waiting_variables.BUILDS, ids=str)
def test_what_optimised_clang_locates_is_right_and_the_manual_has_the_share(build):
    row = waiting_variables.table_row([1, 2], build)
    assert row.endswith("| 0 |") and row in (ROOT / "docs/coroutine-libraries.md").read_text()
