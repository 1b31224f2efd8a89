"""The variables of Dyno's rows, and its values as text. The real frontend gave the same forms."""

import pytest

from support import batch
from support.dyno import AT_PRIMITIVE, BUILDS, EXAMPLES, stand_in
from support.manual import blocks


def variables(*arguments, scenario, program=None):
    command = (program or stand_in(), scenario, "orders.chpl")
    report = batch.report("--locals", *arguments, *command, cwd=EXAMPLES)
    return [
        {variable["name"]: variable["value"] for variable in frame["locals"]}
        for frame in batch.logical(report)
        if frame["kind"] == "dyno"
    ]


def printed(*expressions, scenario="chain", stop="orders.chpl:10"):
    steps = [word for expression in expressions for word in ("-x", f"p {expression}")]
    report = batch.report("-b", stop, *steps, stand_in(), scenario, "orders.chpl", cwd=EXAMPLES)
    return [command["output"].strip().split(") ", 1)[1] for command in report["commands"]]


@pytest.mark.parametrize("build", BUILDS)
def test_a_call_has_its_actuals_and_the_chosen_candidate(build):
    rows = variables(*AT_PRIMITIVE, scenario="chain", program=BUILDS[build]())
    assert rows[0] == {"actual0": "var int(64)", "actual1": "var int(64)"}
    assert rows[2] == {
        "actual0": "var int(64)",
        "factor": "param int(64) = 3",
        "chosen": "scale(x: int(64), factor: param 3) at orders.chpl:6",
    }
    assert rows[3]["this"] == "var Crate(int(64))"
    assert list(rows[3]) == ["this", "chosen_ref", "chosen_value"]
    manual = blocks("docs/dyno.md", "text")[1]
    assert all(f"{name} = {value}" in manual for name, value in rows[2].items())


def test_a_call_that_has_just_begun_has_no_candidates_yet():
    assert variables("-b", "orders.chpl:7", scenario="chain")[0] == {
        "actual0": "var int(64)",
        "candidates": "<not gathered yet>",
    }


@pytest.mark.parametrize(
    "stage, name, value",
    [
        ("doIsCandidateApplicableInitial", "trying", "Orders.total at orders.chpl:16"),
        ("findMostSpecificCandidates", "candidate0", "total(x: param 42) at orders.chpl:16"),
    ],
)
def test_the_candidates_in_hand_are_listed(stage, name, value):
    row = variables("-b", stage, scenario="chain")[0]
    assert row == {"actual0": "param int(64) = 42", name: value}


def test_a_where_clause_shows_who_is_being_tried_and_a_signature_its_formals():
    rows = variables("--detail", *AT_PRIMITIVE, scenario="errors")
    pick = "pick(x: (int(64), real(64))) at input.chpl:2"
    assert rows[1] == {"x": "var (int(64), real(64))"}
    assert rows[2] == {"actual0": "var (int(64), real(64))", "candidate0": pick, "trying": pick}


@pytest.mark.parametrize("build", BUILDS)
def test_a_failed_call_says_why_each_candidate_was_rejected(build):
    assert variables("-b", "debuggerBreakHere", scenario="rejects", program=BUILDS[build]())[0] == {
        "actual0": "const ref [domain(1, int(64))] real(64)",
        "actual1": "const c_ptrConst(int(64))",
        "rejected0": "fill(x: int(64)) at input.chpl:2: cannot pass to x (cannot convert)",
        "rejected2": "Rejects.fill#1 at input.chpl:3: where clause",
    }


def test_an_actual_that_cannot_be_read_says_why():
    row = variables(*AT_PRIMITIVE, scenario="wild")[2]
    assert (row["actual0"], row["factor"]) == (
        "<cannot read memory at 0xbad8>",
        "param int(64) = 3",
    )


def test_the_resolvers_own_values_read_as_text():
    name, node_id, actual, node, type_, info = printed(
        "ci.name_", "call->id_", "ci.actuals_[1]", "call", "ci.actuals_[0].type_.type_", "ci"
    )
    assert (name, node_id) == ('"scale"', "Orders@7")
    assert actual == '{type_ = param int(64) = 3, byName_ = "factor"}'
    assert node.endswith(" (FnCall Orders@7)") and type_.endswith(" (int(64))")
    assert info.startswith('{name_ = "scale", calledType_ = unknown, ')


def test_a_value_that_cannot_be_read_is_left_to_its_members():
    (name,) = printed("ci.name_", scenario="wild", stop="orders.chpl:17")
    assert name.startswith("{s = {i = ")
