"""What threads wait for, who holds that, and their deadlocks."""

import re
from pathlib import Path

import pytest
from support import rust
from support.batch import report, run
from support.compilers import Build
from support.cores import core_of_process
from support.programs import build
from support.targets import running
from support.waits import cycles, hung

BLOCKED = "waits/blocked.c"
LONG = pytest.approx(5000, abs=600)
CYCLES = [["joined", "joiner"], ["ring0", "ring1", "ring2"], ["self"]]
# By thread: the kind, the object's name, and the threads that hold it.
LOCKS = {
    "ring0": ("mutex", "recursive", ["ring1"]),
    "ring1": ("mutex", "checking", ["ring2"]),
    "ring2": ("mutex", "plain", ["ring0"]),
    "behind": ("mutex", "plain", ["ring0"]),
    "self": ("mutex", "own", ["self"]),
    "joined": ("rwlock", "joined", ["joiner"]),
    "joiner": ("join", None, ["joined"]),
    "patient0": ("mutex", "patient[1]", ["patient1"]),
    "patient1": ("mutex", "patient[0]", ["patient0"]),
    "orphan": ("mutex", "orphan", []),
    "spoilt": ("mutex", "spoilt", []),
    "inheriting": ("mutex", "inheriting", ["holder"]),
    "robust": ("mutex", "robust", ["holder"]),
    "timed": ("mutex", "timed", ["holder"]),
    "retake": ("mutex", "retaken", ["holder"]),
    "shelf": ("mutex", "shelf->locks[2]", ["holder"]),
    "reader": ("rwlock", "written", ["holder"]),
    "writer": ("rwlock", "shared", []),
    "condition": ("condition", "condition", []),
    "semaphore": ("semaphore", "semaphore", []),
    "barrier": ("barrier", "barrier", []),
    "once": ("other", "once", ["holder"]),
    "sleep": ("timer", None, []),
    "until": ("timer", None, []),
}


def waits_of(parsed):
    return {thread["name"]: thread["wait"] for thread in parsed["threads"]}


def outline(parsed, wanted):
    names = {thread["id"]: thread["name"] for thread in parsed["threads"]}
    return {
        name: (wait["kind"], wait["name"], [names[each["thread"]] for each in wait["holders"]])
        for name, wait in waits_of(parsed).items()
        if name in wanted
    }


@pytest.mark.parametrize("flags", [["-O0"], ["-O2"], ["-O2", "-static"]], ids=" ".join)
def test_locks_their_holders_and_cycles(flags, tmp_path):
    with hung(build(BLOCKED, flags=flags), tmp_path) as (pid, _):
        # The second finds the timed calls restarted.
        for _ in range(2):
            parsed = report("--no-git", "-p", pid)
            assert outline(parsed, LOCKS) == LOCKS
            assert cycles(parsed, by_thread_name=True) == CYCLES
            waits = waits_of(parsed)
            assert outline(parsed, ["stream"])["stream"][2] == ["holder"]
            assert "has exited" in waits["orphan"]["note"] and "damaged" in waits["spoilt"]["note"]
            assert [waits[name]["due_in"] for name in ("timed", "sleep", "until")] == [LONG] * 3
            assert (waits["poll"]["due_in"], waits["poll"]["exact"]) == (LONG, False)
            assert waits["ring0"]["due_in"] is None and waits["ring0"]["exact"]


def test_descriptors_and_children(tmp_path):
    with hung(build(BLOCKED), tmp_path) as (pid, (port, child)):
        waits = waits_of(report("--no-git", "-p", pid))
    server = f"127.0.0.1:{port}"

    def ends(name):
        return waits[name]["kind"], waits[name]["local"], waits[name]["peer"]

    assert ends("accept") == ("socket", server, None)
    assert ends("recv") == ("socket", waits["recv"]["local"], server)
    assert re.fullmatch(r"127\.0\.0\.1:\d+", waits["recv"]["local"])
    assert ends("local") == ends("connect") == ("socket", None, "socket")
    assert [waits[name]["kind"] for name in ("read", "write")] == ["pipe"] * 2
    for name in ("poll", "select"):
        assert (ends(name)[::2], waits[name]["due_in"]) == (("poll", server), LONG)
    watched = {(each["fd"], each["kind"]) for each in waits["epoll"]["set"]}
    assert watched == {(waits["recv"]["fd"], "socket"), (waits["read"]["fd"], "pipe")}
    locker = f"process {child} (locker)"
    assert (waits["waitpid"]["kind"], waits["waitpid"]["name"]) == ("child", locker)
    for name in ("flock", "lockf"):
        assert (waits[name]["kind"], waits[name]["name"]) == ("file", str(tmp_path / "locked"))
        assert waits[name]["note"] == f"the file is locked by {locker}"


def test_a_core_has_all_but_the_kernels_part(tmp_path):
    program = build(BLOCKED)
    with hung(program, tmp_path) as (pid, _):
        live = report("--no-git", "-p", pid)
        core = core_of_process(tmp_path / "core", pid)
    parsed = report("--no-git", "--core", core, program)
    names = {thread["id"]: thread["name"] for thread in live["threads"]}
    for thread in parsed["threads"]:
        thread["name"] = names[thread["id"]]
    assert outline(parsed, LOCKS) == LOCKS and cycles(parsed, by_thread_name=True) == CYCLES
    wait = waits_of(parsed)["recv"]
    assert (wait["kind"], wait["fd"], wait["peer"]) == (
        "socket",
        waits_of(live)["recv"]["fd"],
        None,
    )
    assert "kernel" in wait["note"] and waits_of(parsed)["timed"]["due_in"] is None


def test_owners_are_found_in_a_pid_namespace(tmp_path):
    unshare = ["unshare", "--user", "--map-root-user", "--pid", "--mount-proc", "--kill-child"]
    with hung(*unshare, build(BLOCKED), tmp_path) as (parent, _):
        pid = int(Path(f"/proc/{parent}/task/{parent}/children").read_text())
        rust.wait_until_idle(pid)
        parsed = report("--no-git", "-p", pid)
    assert outline(parsed, LOCKS) == LOCKS and cycles(parsed, by_thread_name=True) == CYCLES


def test_no_call_without_a_timeout_fails_for_an_attach(tmp_path):
    with running([build(BLOCKED), tmp_path]) as process:
        process.stdout.readline()
        for commands in ([], ["--timeout", 0.3, "-x", "continue"]):
            rust.wait_until_idle(process.pid)
            report("--no-git", *commands, "-p", process.pid)
        rust.wait_until_idle(process.pid)
        process.kill()
        assert process.communicate()[0] == ""


def test_the_text_leads_with_the_deadlocks(tmp_path):
    with hung(build(BLOCKED), tmp_path) as (pid, _):
        lines = run("--batch", "--no-git", "-p", pid).stdout.splitlines()
    assert lines[:3] == ["Stopped: attached", "", "Deadlock"]
    member = r"  thread \d+  as_ring0  blocked.c:\d+  waits for mutex recursive, held by thread \d+"
    assert re.fullmatch(member, lines[3]) and re.match(r"  behind it: thread \d+  as_beh", lines[6])


STANDARD = {
    "mutex": ("mutex", "shop.accounts[2].mutex", ["holder"]),
    "recursive": ("mutex", "till", ["holder"]),
    "timed": ("mutex", "shop.door", ["holder"]),
    "writer": ("rwlock", "shop.prices", ["holder"]),
    "condition": ("condition", "shop.bell", []),
    "semaphore": ("semaphore", "shop.baskets", []),
    "latch": ("barrier", "shop.opening", []),
    "barrier": ("barrier", "shop.round", []),
    "atomic": ("event", "shop.flag", []),
    "wide": ("event", "shop.wide", []),
    "future": ("event", "answer", []),
    "join": ("join", None, ["join"]),
}


@pytest.mark.parametrize("compiler", ["gcc", "clang", "gcc-current"])
def test_the_standard_librarys_objects_have_their_names(compiler):
    with hung(Build(compiler, "-O0").of("waits/standard.cpp")) as (pid, _):
        parsed = report("--no-git", "-p", pid)
    # The joined thread has inherited its starter's name, and comes after it.
    parsed["threads"].sort(key=lambda thread: thread["wait"]["kind"] == "join")
    assert outline(parsed, STANDARD) == STANDARD and parsed["deadlocks"] == []


@pytest.mark.parametrize("chosen", [Build("gcc", "-O2"), Build("clang", "-O2")], ids=str)
def test_other_builds_tell_the_kinds(chosen):
    with hung(chosen.of("waits/standard.cpp")) as (pid, _):
        parsed = report("--no-git", "-p", pid)
    parsed["threads"].sort(key=lambda thread: thread["wait"]["kind"] == "join")
    found = outline(parsed, STANDARD)
    assert {name: found[name][0] for name in found} == {n: STANDARD[n][0] for n in STANDARD}
    assert all(found[name][2] in ([], STANDARD[name][2]) for name in found)
