"""A condition is evaluated as it was written, or refused."""

import pytest
from support.batch import report, run
from support.programs import CLANG, GCC, at, build

SOURCE = "stops/conditions.cpp"


@pytest.fixture(params=[CLANG, GCC])
def program(request):
    return build(SOURCE, request.param)


@pytest.mark.parametrize(
    "spec",
    [
        "by_pointer if job.id == 2",
        "by_pointer if job->id == 2",
        "by_pointer if job.next.next->weight > 10",
        "by_pointer if job->share",
        "by_reference if job.id == 2",
        "by_reference if job.stage == running",
        "by_reference if name[4] == '2' && tickets == 0",
        'by_reference if (int)strcmp(name, "job 2") == 0',
        "by_reference if job.twice() == 4",
        "by_reference if take_ticket() == 2",
        "by_reference if ++tickets == 3",
        at(SOURCE, "// method") + " if id == 2 && weight == 20",
    ],
)
def test_it_stops_where_the_condition_first_holds(program, spec):
    parsed = report("--no-git", "-b", spec, "-x", "up", "-x", "p id", program)
    assert (parsed["stop"]["description"], parsed["warnings"]) == ("breakpoint 1", [])
    assert parsed["commands"][1]["output"].split()[-1] == "2"


def test_a_condition_has_its_effect_once_for_each_hit(program):
    result = run("--batch", "-b", "by_reference if take_ticket() % 2", *["-x", "c"] * 2, program)
    assert "4 tickets" in result.stderr


@pytest.mark.parametrize(
    "condition, cause",
    [
        ("jbo == 2", "nothing is named 'jbo'"),
        ("jbo->id == 2", "nothing is named 'jbo'"),
        ("job->di == 2", "Job has no member 'di'"),
        ("job.next.di == 2", "Job has no member 'di'"),
        ("job->id ==", "lacks its operand"),
        ("(job->id == 2", "not closed"),
    ],
)
def test_one_that_can_have_no_value_is_refused(program, condition, cause):
    parsed = report("--no-git", "-b", f"by_pointer if {condition}", program)
    assert parsed["stop"]["reason"] == "exit"
    (warning,) = parsed["warnings"]
    assert "is disabled" in warning and cause in warning

    typed = report(
        "--no-git", "-b", "main", "-x", f"b by_pointer if {condition}", "-x", "c", program
    )
    assert cause in typed["commands"][0]["output"]
    assert typed["stop"]["reason"] == "exit"


@pytest.mark.parametrize("condition, calls", [("job->id == 9", 4), ("*job == 2", 0), ("JOB", 0)])
def test_one_that_fails_at_a_hit_stops_there_with_the_error(program, condition, calls):
    counter = ["-b", "by_reference if take_ticket() < 0"]
    parsed = report(
        "--no-git", "-b", f"by_pointer if {condition}", *counter, "-x", "p tickets", program
    )
    assert parsed["stop"]["description"].startswith(
        f"breakpoint 1: its condition '{condition}' failed: "
    )
    assert parsed["commands"][0]["output"].split()[-1] == str(calls)


def test_among_threads_and_signals_no_true_hit_is_passed():
    """One stop may stand for several threads, so each is asked where it is."""
    show = ["-x", "thread list", "-x", "c"]
    spec = "pass if round == 100 * worker + 50"
    parsed = report("--no-git", "-b", spec, *show * 4, build("values/crowd.c"))
    lists = "".join(command["output"] for command in parsed["commands"])
    assert all(f"worker={worker}, round={100 * worker + 50})" in lists for worker in range(4))
    assert (parsed["stop"]["reason"], parsed["stop"]["exit_code"]) == ("exit", 0)


def test_the_console_shows_and_changes_a_condition(program):
    commands = [
        "b by_pointer if job->id == 1",
        "breakpoint list",
        "breakpoint modify -c 'job.id == 2' 2",
    ]
    commands += ["c", "p job.id", "breakpoint modify -c '' 2", "c", "p job.id"]
    options = [word for command in commands for word in ("-x", command)]
    outputs = [
        each["output"] for each in report("--no-git", "-b", "main", *options, program)["commands"]
    ]
    assert "Condition: job->id == 1" in outputs[1]
    assert (outputs[4], outputs[7]) == ("(int) 2\n", "(int) 3\n")
