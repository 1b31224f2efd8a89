"""What tasks wait for, and deadlocks that they are in."""

import pytest
from support import libraries
from support.batch import report, run, shown
from support.compilers import PLAIN, Build
from support.cores import core_of_process
from support.waits import cycles, holder_functions, hung, rust_scenes, short, task_waits

LONG = pytest.approx(5000, abs=600)
PROFILES = ["debug", "release"]
NAMED_BUILDS = [*PLAIN, Build("gcc-current", "-O2")]
TOKIO = {
    "on_mutex": ("mutex", "shop.till", ["hoard"]),
    "on_rwlock": ("rwlock", "shop.prices", ["hoard"]),
    "on_semaphore": ("semaphore", "seats", ["hoard"]),
    "on_notify": ("event", "shop.bell", []),
    "on_recv": ("channel", "orders", ["hoard"]),
    "on_send": ("channel", "replies", ["hoard"]),
    "on_oneshot": ("channel", "answer", ["hoard"]),
    "on_watch": ("channel", "news", ["hoard"]),
    "on_join": ("join", None, ["hoard"]),
    "on_read": ("socket", "reader", []),
    "on_accept": ("socket", "listener", []),
    "hoard": ("timer", None, []),
}
TASK_CYCLES = [["neglect"], ["ping", "pong"], ["read_twice", "write_between"]]


def outline(parsed, wanted):
    waits = task_waits(parsed)
    assert all(waits[name]["exact"] for name in wanted)
    return {n: (waits[n]["kind"], waits[n]["name"], holder_functions(waits[n])) for n in wanted}


@pytest.mark.parametrize("profile", PROFILES)
def test_tokios_waits(profile):
    with hung(rust_scenes(profile), "tokio") as (pid, (port, till)):
        parsed = report("--no-git", "--tasks", "--locals", "-p", pid)
    assert outline(parsed, TOKIO) == TOKIO
    waits = task_waits(parsed)
    assert (waits["on_mutex"]["address"], waits["hoard"]["due_in"]) == (till, LONG)
    assert waits["on_read"]["peer"] == waits["on_accept"]["local"] == f"127.0.0.1:{port}"
    mixed = [["block_thread", "block_worker"]]
    assert cycles(parsed) in ([mixed + TASK_CYCLES] + [TASK_CYCLES] * (profile == "release"))
    both = [t["wait"] for t in parsed["tasks"] if "take_both" in str(shown(t["frames"])[:1])]
    assert sorted(wait["due_in"] or 0 for wait in both) == [0, LONG]
    values = [v["value"] for t in parsed["tasks"] for f in shown(t["frames"]) for v in f["locals"]]
    assert f"fd {waits['on_accept']['fd']}, listening on 127.0.0.1:{port}" in values


def test_tokios_waits_in_a_core(tmp_path):
    program = rust_scenes("debug")
    with hung(program, "tokio") as (pid, _):
        core = core_of_process(tmp_path / "core", pid)
    parsed = report("--no-git", "--tasks", "--core", core, program)
    assert outline(parsed, TOKIO) == TOKIO and cycles(parsed)[1:] == TASK_CYCLES
    assert task_waits(parsed)["on_read"]["fd"] > 2 and not task_waits(parsed)["on_read"]["peer"]


def test_without_the_source_a_guard_is_only_inferred(tmp_path):
    program = rust_scenes("debug")
    with hung(program, "tokio") as (pid, _):
        folder = next(
            frame["file"].rsplit("/", 1)[0]
            for frame in report("--no-git", "-p", pid)["threads"][0]["logical"]
            if frame["file"]
        )
        parsed = report("--no-git", "--tasks", "--source-map", f"{folder}={tmp_path}", "-p", pid)
    wait = task_waits(parsed)["on_mutex"]
    assert (holder_functions(wait), wait["exact"]) == (["hoard"], False)
    assert all(cycle in TASK_CYCLES for cycle in cycles(parsed))


@pytest.mark.parametrize("profile", PROFILES)
def test_smol(profile):
    with hung(rust_scenes(profile), "smol") as (pid, (port,)):
        parsed = report("--no-git", "--tasks", "-p", pid)
    wanted = {
        "dine": ("mutex", "far", ["dine"]),
        "join": ("join", None, ["doze"]),
        "doze": ("timer", None, []),
        "read": ("socket", "stream", []),
    }
    assert outline(parsed, wanted) == wanted and cycles(parsed) == [["dine", "dine"]]
    waits = task_waits(parsed)
    assert (waits["doze"]["due_in"], waits["read"]["peer"]) == (LONG, f"127.0.0.1:{port}")


def counts(parsed):
    named = [(shown(task["frames"]), task["count"]) for task in parsed["tasks"]]
    return {short(frames[0]["function"]): count for frames, count in named if frames}


@pytest.mark.parametrize("profile", PROFILES)
def test_async_std(profile):
    with hung(rust_scenes(profile), "async-std") as (pid, (port,)):
        parsed = report("--no-git", "--tasks", "-p", pid)
    assert counts(parsed) == {"nap": 3, "accept": 1}
    waits = task_waits(parsed)
    assert (waits["nap"]["due_in"], waits["accept"]["local"]) == (LONG, f"127.0.0.1:{port}")


@pytest.mark.parametrize("profile", PROFILES)
def test_a_runtime_that_only_a_static_holds(profile):
    with hung(rust_scenes(profile), "static") as (pid, _):
        assert counts(report("--no-git", "--tasks", "-p", pid)) == {"forgotten": 2}


@pytest.mark.parametrize("chosen", NAMED_BUILDS, ids=str)
def test_a_cycle_of_a_thread_and_a_coroutine(chosen):
    with hung(chosen.of("waits/bank.cpp")) as (pid, _):
        parsed = report("--no-git", "--tasks", "-p", pid)
        text = run("--batch", "--no-git", "--tasks", "-p", pid).stdout
        assert report("--no-git", "-p", pid)["deadlocks"] == []
    waits = task_waits(parsed)
    assert (waits["pay_rent"]["name"], waits["pay_rent"]["kind"]) == ("payday", "other")
    assert waits["pay_rent"]["address"] == waits["pay_wages"]["address"]
    thread = next(each["wait"] for each in parsed["threads"] if each["wait"]["kind"] == "mutex")
    assert (thread["name"], holder_functions(thread)) == ("ledger", ["audit"])
    if chosen.level == "-O0":
        assert cycles(parsed) == [["audit", "post_entry"]]
        assert "behind it: 312 tasks  serve  bank.cpp:" in text


@pytest.mark.parametrize("chosen", [Build("clang", "-O0"), Build("gcc-current", "-O2")], ids=str)
def test_asios_waits(chosen):
    with hung(libraries.ASIO.program(chosen, "waits/asio.cpp")) as (pid, (port,)):
        parsed = report("--no-git", "--tasks", "--locals", "-p", pid)
    wanted = {
        "accept_one": ("socket", "door", []),
        "read_all": ("socket", "peer", []),
        "read_deferred": ("socket", "peer", []),
        "doze": ("timer", "alarm", []),
        "receive": ("channel", "orders", []),
    }
    assert outline(parsed, wanted) == wanted
    waits = task_waits(parsed)
    server = f"127.0.0.1:{port}"
    assert waits["read_all"]["peer"] == waits["read_deferred"]["local"] == server
    assert waits["doze"]["due_in"] == LONG
    values = [v["value"] for t in parsed["tasks"] for f in shown(t["frames"]) for v in f["locals"]]
    assert f"fd {waits['read_all']['fd']}, peer {server}" in values


@pytest.mark.parametrize("chosen", [Build("clang", "-O0"), Build("gcc-current", "-O2")], ids=str)
def test_follys_waits(chosen):
    with hung(libraries.FOLLY.program(chosen, "waits/folly.cpp")) as (pid, _):
        parsed = report("--no-git", "--tasks", "-p", pid)
    wanted = {
        "from_left": ("mutex", "right", ["from_right"]),
        "from_right": ("mutex", "left", ["from_left"]),
        "idle": ("event", "never", []),
    }
    assert outline(parsed, wanted) == wanted and cycles(parsed) == [["from_left", "from_right"]]
