"""A task counts once, whatever its branches, and columns tell it from the others."""

import re

import pytest

from support import batch, parked, rust
from support.fibers import UCONTEXT, ucontext
from support.programs import CLANG, GCC, at, build

CLIENTS = "tasks/clients.cpp"


def options(*columns):
    return ["--no-git", *(word for column in columns for word in ("--task-column", column))]


def in_cpp(compiler=CLANG):
    return "-b", "checkpoint", build(CLIENTS, compiler), 3


def in_rust(profile="debug"):
    return "-b", "clients::pause", rust.build(profile, "clients"), 3


def table(group):
    """Each instance's values, or why it has none."""
    rows = [instance["values"] for instance in group["instances"]]
    return sorted([cell["value"] or cell["note"] for cell in row] for row in rows)


def branches(report, group):
    """The count of each, by its outermost function that is not its task's."""
    shared = len(batch.shown(group["frames"]))
    counts = {}
    for branch in group["branches"]:
        frames = batch.shown(report["tasks"][branch["chain"]]["frames"])
        counts[frames[-shared - 1]["function"]] = branch["count"]
    return counts


@pytest.mark.parametrize("compiler", [CLANG, GCC])
def test_a_column_is_read_in_the_frame_that_has_its_name(compiler):
    report = batch.report(*options("id", "bytes", "side", "parked", "peer"), *in_cpp(compiler))
    clients, running = report["task_groups"]
    assert report["task_columns"] == ["id", "bytes", "side", "parked", "peer"]
    assert (clients["count"], clients["wait"]) == (3, None)
    assert branches(report, clients) == {"read_request": 3, "watchdog": 3}
    assert sum(parked.counts(report).values()) == 6, "`tasks` still has each chain"
    assert [[*row[:2], sorted(row[2].split(" | ")), row[3]] for row in table(clients)] == [
        [str(id), str(10 * id), ["1", "2"], "6"] for id in range(3)
    ]
    assert table(clients)[1][4] == '"peer-1"'
    functions = [cell["function"] for cell in clients["instances"][0]["values"]]
    assert functions == ["session", "serve", None, None, "serve"]
    assert (running["state"], table(running)[0][0]) == ("running", "777")


def test_a_column_says_why_it_has_no_value_and_calls_nothing():
    report = batch.report(
        *options("reply", "nosuch", "peer.port", "counted()", "parked"), *in_cpp()
    )
    cells = report["task_groups"][0]["instances"][2]["values"]
    assert [cell["value"] for cell in cells] == [None, None, None, None, "6"]
    reasons = ["has no value here", "no frame has nosuch", "no member 'port'", "a call needs"]
    assert all(reason in cell["note"] for reason, cell in zip(reasons, cells))


@pytest.mark.parametrize("profile", ["debug", "release"])
def test_the_streams_that_a_select_polls_are_among_its_branches(profile):
    report = batch.report(*options("id", "self.peer", "self.bytes", "topic"), *in_rust(profile))
    clients = report["task_groups"][0]
    assert (clients["count"], clients["wait"]["kind"]) == (3, "timer")
    assert branches(report, clients) == {
        "clients::messages": 4,
        "clients::Reader::read": 3,
        "clients::shutdown": 3,
    }
    assert [row[:3] for row in table(clients)] == [
        [str(id), f'"peer-{id}"', str(10 * id)] for id in range(3)
    ]
    streams = table(clients["branches"][0])
    assert [(row[0], row[3]) for row in streams] == [
        ("0", "0"),
        ("1", "100"),
        ("1", "101"),
        ("2", "200"),
    ]


def test_the_filter_keeps_the_tasks_and_branches_with_that_value():
    report = batch.report(*options("self.peer", "topic"), "--task-filter", "101", *in_rust())
    (clients,) = report["task_groups"]
    assert [row[0] for row in table(clients)] == ['"peer-1"']
    assert table(clients["branches"][0]) == [['"peer-1"', "101"]]
    assert sum(task["count"] for task in report["tasks"]) == 10


def test_the_filter_takes_a_branchs_function_but_no_reason():
    by_name = batch.report("--no-git", "--task-filter", "WATCHDOG", *in_cpp())["task_groups"]
    assert [(group["count"], group["instances"]) for group in by_name] == [(3, None)]
    result = batch.run("--batch", *options("nosuch"), "--task-filter", "nosuch", *in_cpp())
    assert "No task matches the filter." in result.stdout


def test_the_text_report_has_the_table_and_the_branches():
    text = batch.run("--batch", *options("peer", "id"), *in_cpp()).stdout
    tasks = text[text.index("\nTasks\n") :]
    assert re.search(r"^  3 waiting, \d+ bytes, on operator\|\|$", tasks, re.M)
    assert re.search(r"^    task  address +peer +id$", tasks, re.M)
    assert re.search(r'^    #\d    0x\w+  "peer-1" +1 +a branch on timer', tasks, re.M)
    assert tasks.count("branch: 3 waiting") == 2 and tasks.count("session  waiting") == 1
    assert "\033" not in text


def test_a_fibers_column_is_read_from_its_stack():
    stop = at(UCONTEXT, "// all parked")
    report = batch.report(*options("client"), "-b", stop, ucontext(), 5)
    assert len({int(row[0]) for row in table(report["task_groups"][0])}) == 5


@pytest.mark.parametrize("column", ["", "(id", "id\nid"])
def test_a_column_that_is_no_expression_is_refused(column):
    result = batch.run("--batch", *options(column), "/bin/true")
    assert result.returncode == 2 and "--task-column: " in result.stderr
