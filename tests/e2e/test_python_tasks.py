"""asyncio's tasks, and what Python's threads and tasks wait for."""

import pytest

from support import batch, cores, python, waits
from support.python import DEBIAN, EACH_VERSION, EVERY, LATEST, at, line_of, names, places

each_version = pytest.mark.parametrize("interpreter", EACH_VERSION, ids=str)


def check_tasks(parsed, told):
    listed = [
        [instance["name"], places(parsed["tasks"][group["chain"]]["frames"])]
        for group in parsed["task_groups"]
        for instance in group["instances"]
    ]
    assert sorted(listed) == sorted(told)
    assert sum(task["count"] for task in parsed["tasks"]) == len(told)
    assert not python.warnings(parsed) and not parsed["deadlocks"]


@pytest.mark.parametrize(
    "interpreter, flavour",
    [*((each, "plain") for each in EVERY), (DEBIAN, "pure"), (LATEST, "eager")],
    ids=str,
)
def test_every_pending_task_has_its_name_and_its_chain(interpreter, flavour, tmp_path):
    options = ["--no-git", "--tasks", "--task-column", "depth", *python.unfolded(tmp_path)]
    with interpreter.hung("tasks.py", interpreter.minor, flavour) as (pid, told):
        check_tasks(batch.report(*options, "-p", pid), told)
        if flavour == "plain" and interpreter in (DEBIAN, LATEST):
            core = cores.core_of_process(tmp_path / "core", pid)
            check_tasks(batch.report(*options, "--core", core, interpreter.program), told)


@each_version
def test_a_running_task_is_on_its_thread_and_the_others_are_parked(interpreter):
    options = ["--tasks", "--locals", "-b", at("# has fetched") + " if key == 0"]
    parsed = interpreter.report(*options)
    running = batch.logical(parsed)
    assert names(running) == ["fetch", "handle", "main", "<module>"]
    assert running[0]["suspension_points"] == [{"line": line_of("# fetches"), "column": 5}]
    assert running[2]["suspension_points"] is None
    found = [(task["count"], names(task["frames"]), task["waits_on"]) for task in parsed["tasks"]]
    assert found == [(2, ["fetch", "handle", "serve"], "sleep"), (1, ["serve"], "gather")]
    parked = batch.shown(parsed["tasks"][0]["frames"])[1]
    assert (parked["state"], parked["column"]) == ("waiting", 13)
    assert [each["name"] for each in parked["locals"]] == ["key"]


def summary(wait):
    return wait["kind"], wait["name"], waits.holder_functions(wait)


@each_version
def test_threads_wait_for_what_threading_makes(interpreter):
    with interpreter.hung("waits.py", "threads") as (pid, _):
        parsed = batch.report("--no-git", "-p", pid)
    found = {names(thread["logical"])[0]: thread["wait"] for thread in parsed["threads"]}
    assert {function: summary(wait) for function, wait in found.items()} == {
        "<module>": ("timer", None, []),
        "post": ("mutex", "journal", ["audit"]),
        "audit": ("mutex", "ledger", ["post"]),
        "latecomer": ("mutex", "ledger", ["post"]),
        "use_permit": ("timer", None, []),
        "want_permit": ("semaphore", "permits", ["use_permit"]),
        "await_turn": ("condition", "turn", []),
        "keep_turn": ("timer", None, []),
        "want_turn": ("mutex", "turn._lock", ["keep_turn"]),
        "Shop.await_opening": ("event", "shop.opened", []),
        "Shop.take_order": ("channel", "shop.orders['new']", []),
        "take_simply": ("channel", "inbox", []),
        "await_result": ("event", "promise", []),
        "join_poster": ("join", "first", ["post"]),
    }
    assert all(wait["exact"] for wait in found.values())
    assert 3000 < found["latecomer"]["due_in"] <= 3600
    assert waits.cycles(parsed) == [["audit", "post"]]


@each_version
def test_the_gil_has_a_holder_and_can_be_in_a_deadlock(interpreter):
    with interpreter.started("gil.py") as (pid, _):
        # The thread that wants the GIL wakes every few milliseconds, and may be caught awake.
        for _ in range(10):
            parsed = batch.report("--no-git", "-p", pid)
            if parsed["deadlocks"]:
                break
    found = {names(thread["logical"])[0]: thread["wait"] for thread in parsed["threads"]}
    assert summary(found["keeper"]) == ("mutex", "GIL", ["lock_gate"])
    assert waits.cycles(parsed) == [["keeper", "lock_gate"]]


@each_version
def test_tasks_wait_for_what_asyncio_makes(interpreter):
    with interpreter.hung("waits.py", "tasks") as (pid, told):
        parsed = batch.report("--no-git", "--tasks", "-p", pid)
    found = {task["name"]: task for task in parsed["tasks"]}
    by_chain = {" ".join(names(task["frames"])): task["wait"] for task in found.values()}
    expected = {
        "refund": ("mutex", "target", ["transfer"]),
        "transfer impatient": ("mutex", "target", ["transfer"]),
        "supervise": ("join", None, ["child", "nap"]),
        "child supervise": ("mutex", "state", ["supervise"]),
        "nap supervise": ("timer", None, []),
        "consume": ("channel", "jobs", []),
        "await_ready bounded": ("event", "ready", []),
        "await_change": ("condition", "changed", []),
        "use_slot": ("other", None, []),
        "want_slot": ("semaphore", "slots", ["use_slot"]),
        "serve": ("socket", "reader", []),
        "flood": ("socket", "writer", []),
        "read_output": ("pipe", "process.stdout", []),
        "reap": ("child", f"process {told['child']} (cat)", []),
        "main": ("socket", "servers[0]", []),
    }
    assert {chain: summary(by_chain[chain]) for chain in expected} == expected
    assert by_chain["serve"]["local"] == by_chain["main"]["local"] == f"127.0.0.1:{told['port']}"
    assert by_chain["serve"]["peer"].startswith("127.0.0.1:")
    for chain, seconds in ("nap supervise", 1000), ("transfer impatient", 1800):
        assert seconds - 600 < by_chain[chain]["due_in"] <= seconds
    assert 1400 < by_chain["await_ready bounded"]["due_in"] <= 2000
    # The cycle that has a timeout in it will end by itself.
    assert waits.cycles(parsed) == [
        ["child", "supervise"],
        ["ping", "pong"],
        ["refund", "transfer"],
    ]
