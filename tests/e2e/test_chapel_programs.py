"""Stops, variables, errors and tasks of a compiled Chapel program, on the stand-in."""

import pytest
from support import batch
from support.chapel import MARKET, market
from support.cores import core_of_process
from support.programs import at, line_of
from support.waits import hung


@pytest.fixture(params=["c", "llvm"])
def program(request):
    return market(request.param)


def line(marker):
    return line_of(MARKET, f"// {marker}")


def places(frames):
    return [(frame["function"], frame["line"]) for frame in batch.shown(frames)]


def stop(program, *options, commands=(), mode="look"):
    options += tuple(word for command in commands for word in ("-x", command))
    return batch.report("--no-git", *options, program, mode)


def stack(parsed):
    return places(parsed["threads"][0]["logical"]) if parsed["threads"] else []


def values(frame):
    return {each["name"]: each["value"] for each in frame["locals"]}


@pytest.mark.parametrize(
    "subject, function, marker",
    [
        ("main", "main", "starts"),
        ("look", "look", "pairs"),
        ("twice", "twice", "doubles"),
        (at(MARKET, "// starts"), "main", "starts"),
        (at(MARKET, "// writes"), "look", "writes"),
        (at(MARKET, "proc look"), "look", "pairs"),
    ],
)
def test_breakpoints_stop_at_the_users_statements(program, subject, function, marker):
    assert stack(stop(program, "-b", subject))[0] == (function, line(marker))


def test_a_line_stops_as_often_as_it_runs(program):
    assert stack(stop(program, "-b", at(MARKET, "// writes"), commands=["c"])) == []
    assert stack(stop(program, "-b", at(MARKET, "// adds"), commands=["c"]))
    assert stack(stop(program, "-b", at(MARKET, "// adds"), commands=["c", "c"])) == []


def test_the_line_of_an_inlined_iterator_does_not_slide_into_the_next_procedure(program):
    parsed = stop(program, "-b", at(MARKET, "// yields"))
    assert parsed["stop"]["reason"] == "exit" and "matches no code" in parsed["warnings"][0]


def test_variables_are_the_programmers_and_read_as_chapel(program):
    commands = ["p A[3]", "p A[0]", "p Stock", "p left$", "p right$", "p flag", "p stall.wheels"]
    parsed = stop(program, "--locals", "-b", at(MARKET, "// writes"), commands=commands)
    assert values(batch.logical(parsed)[0]) == {
        "title": '"stock "',
        "A": "[10, 20, 30]",
        "D": "{1..2, 0..3}",
        "r": "5..9 by 2",
        "pair": "(3, 4.5)",
        "colour": "green",
        "item": '(name = "tea", price = 2.0)',
        "stall": '{owner = "Ada", wheels = 4}',
        "total": "12",
        "spare": "<optimised out>",
    }
    endings = ["30", "not in its domain", "[10, 20, 30]", "empty", "full(7)", "false", "4"]
    for command, ending in zip(parsed["commands"], endings, strict=True):
        assert command["output"].strip().endswith(ending)


def test_a_modules_statement_stops_after_those_before_it(program):
    frame = batch.logical(stop(program, "--locals", "-b", at(MARKET, "// opens")))[0]
    assert frame["function"] == "<module Market initialiser>"
    assert (values(frame)["odds"], values(frame)["open$"]) == (".. by 2 align 1", "full(true)")


def test_an_iterators_own_variable_is_not_taken_for_the_index(program):
    frame = batch.logical(stop(program, "--locals", "-b", at(MARKET, "// adds")))[0]
    assert "iterator's own" in values(frame)["i"]


def test_an_index_over_a_range_is_told_from_its_inlined_namesakes(program):
    parsed = stop(program, "--locals", "-b", at(MARKET, "// counts"), commands=["c"])
    assert values(batch.logical(parsed)[0]) == {"i": "3"}


def test_the_end_of_a_block_does_not_count_as_its_last_line(program):
    assert stack(stop(program, "-b", at(MARKET, "// never runs"))) == []


def test_paths_are_written_as_in_chapel(program):
    commands = ["p Grid[2, 1]", "p Grid(1, 3)", "p pair(1)", "p till.open$"]
    parsed = stop(program, "-b", at(MARKET, "// writes"), commands=commands)
    shown = [command["output"].split()[-1] for command in parsed["commands"]]
    assert shown == ["21", "13", "4.5", "false"]


def test_a_condition_takes_chapels_names(program):
    parsed = stop(program, "--locals", "-b", "twice if x == 4 && Stock[1] == 10")
    assert values(batch.logical(parsed)[0]) == {"x": "4"}


def landings(program, subject, command, count, mode="look"):
    runs = [stop(program, "-b", subject, commands=[command] * i, mode=mode) for i in range(count)]
    return [stack(parsed)[0] for parsed in runs]


def test_steps_pass_over_the_library_and_what_the_compiler_wrote(program):
    first = line("pairs")
    expected = [("look", number) for number in range(first + 2, first + 7)]
    expected += [("twice", line("doubles")), ("look", line("adds"))]
    assert landings(program, f"market.chpl:{first + 2}", "step", 7) == expected


def test_steps_go_through_a_forall_and_on_to_its_spawner(program):
    body, head = ("<forall task>", line("is spread")), ("<forall task>", line("spreads"))
    expected = [("fill", line("spreads")), body, head, ("fill", line("has filled"))]
    assert landings(program, "fill", "next", 4, mode="1") == expected


def test_a_failed_check_stops_in_the_task_under_its_spawner(program):
    parsed = stop(program, "--locals", mode="4")
    assert parsed["stop"]["reason"] == "exception"
    assert parsed["stop"]["description"].endswith("out of bounds; note: index was 4")
    assert [name for name, _ in stack(parsed)] == ["store", "<forall task>", "fill", "main"]
    assert stack(parsed)[0] == ("store", line("stores"))
    assert [values(frame) for frame in batch.logical(parsed)[:3]] == [
        {"i": "4"},
        {"i": "4"},
        {"last": "4"},
    ]


def test_an_uncaught_error_stops_at_its_throw(program):
    parsed = stop(program, mode="throw")
    assert parsed["stop"]["description"] == "uncaught Error: bad"
    assert stack(parsed) == [("parse", line("throws"))]


def check_tasks(parsed):
    below = [("hang", line("forks")), ("main", line("starts") + 1)]
    taking = ("take", line("takes"))
    found = [
        (task["count"], places(task["frames"]), task["spawned_at"], task["wait"]["name"])
        for task in parsed["tasks"]
    ]
    forked, begun = ({"file": str(MARKET), "line": line(mark)} for mark in ("forks", "begins"))
    assert sorted(found, key=lambda task: task[1]) == [
        (1, below, None, None),
        (1, [taking, ("<begin task>", line("begins")), *below], begun, "left$"),
        (3, [taking, ("<coforall task>", line("is forked")), *below], forked, "left$"),
    ]
    # `hang` waits for the coforall first.
    doubts = [task for task in parsed["tasks"] if not all(f["exact"] for f in task["frames"])]
    assert [task["spawned_at"] for task in doubts] == [begun]
    assert parsed["deadlocks"] == []


def test_parked_tasks_go_on_into_their_awaiters_live_and_in_a_core(program, tmp_path):
    with hung(program, "hang") as (pid, _):
        check_tasks(batch.report("--no-git", "--tasks", "-p", pid))
        core = core_of_process(tmp_path / "core", pid)
    check_tasks(batch.report("--no-git", "--tasks", "--core", core, program))


def test_tasks_that_have_not_started_say_where_they_were_spawned(program):
    parsed = stop(program, "--tasks", "-b", "take", mode="hang")
    (task,) = [task for task in parsed["tasks"] if task["state"] == "not_started"]
    assert (task["count"], places(task["frames"])[0]) == (3, ("<coforall task>", line("forks")))
