"""Steps follow one instance across its suspensions, and never show the event loop."""

import pytest

from support import batch
from support.compilers import OPTIMISED, PLAIN, Build
from support.traces import trace

STEPS = "coroutines/steps.cpp"
ECHO = "coroutines/echo_server.cpp"
FORGET = "breakpoint delete --force"


def instances(stops, function):
    return {f.address for stack in stops.stacks for f in stack if f.function == function}


@pytest.mark.parametrize("build", [*PLAIN, *OPTIMISED], ids=str)
def test_next_stays_in_one_instance_while_another_runs(build):
    stops = trace(STEPS, build.of(STEPS), ["// session first"], [FORGET, *["next"] * 20])
    marks = [mark.removeprefix("session ") for mark in stops.marks]
    assert marks[:13] == [
        *["first", "fetch", "parse", *["for", "loop"] * 3, "for"],
        *["pair", "create", "later"],
    ]
    assert marks[14:16] == ["fail", "caught"]
    assert marks[17:20] == ["last", "serve await", "serve last"]
    assert len(instances(stops, "session")) == len(instances(stops, "serve")) == 1
    assert stops.report["warnings"] == [
        'std::runtime_error ("refused") was thrown, and is caught here',
        "serve has finished, and no coroutine of yours awaits it",
    ]


@pytest.mark.parametrize("build", [*PLAIN, *OPTIMISED], ids=str)
def test_step_enters_the_awaited_body_and_finish_comes_back(build):
    commands = [FORGET, "step", "finish", "next", "step"]
    stops = trace(STEPS, build.of(STEPS), ["// session fetch"], commands)
    assert stops.marks == [
        *["session fetch", "fetch first", "session fetch", "session parse", "parse body"]
    ]
    assert len(instances(stops, "session")) == 1


@pytest.mark.parametrize("build", PLAIN, ids=str)
def test_step_enters_each_of_two_awaits_and_a_task_made_earlier(build):
    commands = [FORGET, "step", "finish", "step", "next", "next", "next", "next", "next", "step"]
    stops = trace(STEPS, build.of(STEPS), ["// session pair"], commands)
    assert stops.marks == [
        *["session pair", "fetch first", "session pair"],
        *["prefetch first", "prefetch turn", "prefetch last", "session pair"],
        *["session create", "session later", "fetch first"],
    ]
    assert len(instances(stops, "session")) == 1


@pytest.mark.parametrize("build", PLAIN, ids=str)
def test_finish_follows_an_exception_to_the_awaiter(build):
    stops = trace(STEPS, build.of(STEPS), ["// throws"], [FORGET, "finish", "next"])
    assert stops.marks == ["throws", "session fail", "session caught"]


@pytest.mark.parametrize("build", PLAIN, ids=str)
def test_a_generator_runs_under_its_consumer(build):
    commands = [FORGET, "next", "next", "finish", "next"]
    stops = trace(STEPS, build.of(STEPS), ["// numbers work"], commands, "generator")
    assert [frame.mark for frame in stops.stacks[0][:3]] == [
        *["numbers work", "consume pull", "report await"]
    ]
    assert stops.marks[1:] == ["numbers yield", "numbers for", "consume pull", "consume add"]


@pytest.mark.parametrize("build", [*PLAIN, Build("clang", "-O2")], ids=str)
def test_next_follows_the_instance_to_another_thread(build):
    stops = trace(STEPS, build.of(STEPS), ["// hop away"], ["next"], "hop")
    assert [frame.mark for frame in stops.stacks[1][:2]] == ["hop landed", "travel await"]
    assert stops.stacks[0][0].address == stops.stacks[1][0].address
    assert "main" not in [frame["function"] for frame in batch.logical(stops.report)]


@pytest.mark.parametrize("build", PLAIN, ids=str)
def test_destruction_or_a_breakpoint_ends_a_step_with_a_message(build):
    program = build.of(STEPS)
    report = trace(STEPS, program, ["// session first"], ["next"], "cancel").report
    assert report["warnings"] == ["session is being destroyed, so the step ends here"]
    assert batch.logical(report)[0]["note"] == "being destroyed"

    stops = trace(STEPS, program, ["// session first"], ["next"])
    assert stops.marks == ["session first"] * 2 and len(instances(stops, "session")) == 2
    assert stops.report["warnings"] == ["the step ended early, at breakpoint 1"]


@pytest.mark.parametrize("build", PLAIN, ids=str)
def test_an_asio_session_line_by_line_with_two_clients(build):
    program = build.of(ECHO)
    stops = trace(ECHO, program, ["session"], [FORGET, *["next"] * 9])
    assert [mark.removeprefix("session ") for mark in stops.marks] == [
        *["greet", *["for", "receive", "send"] * 2, "for", "close", "end"]
    ]
    assert len(instances(stops, "session")) == 1

    commands = [FORGET, "step", "step", "step", "step", "step", "step", "finish"]
    stops = trace(ECHO, program, ["// session receive"], commands)
    assert stops.marks == [
        *["session receive", "receive first", "receive read", "receive last"],
        *["session receive", "session send", "send write", "session send"],
    ]
    assert len(instances(stops, "session")) == 1
    shown = {frame.function for stack in stops.stacks for frame in stack}
    assert shown == {"receive", "send", "session", "main"}


def test_code_that_is_computed_again_is_no_new_run_of_its_line():
    program = Build("clang", "-O2").of(STEPS)
    stops = trace(STEPS, program, ["// tally pair"], [FORGET, "step", "finish", "next"], "tally")
    assert stops.marks == ["tally pair", "fetch first", "tally pair", "tally work"]


@pytest.mark.parametrize("build", PLAIN, ids=str)
def test_a_lambda_inside_a_template(build):
    stops = trace(STEPS, build.of(STEPS), ["// tally last"], ["step", "step"], "tally")
    assert [frame.mark for frame in stops.stacks[2][:2]] == ["fetch first", "tally lambda"]
    assert all(frame["exact"] for frame in batch.logical(stops.report))
