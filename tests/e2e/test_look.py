"""A batch that only looks: it tells what LLDB's target does, and the process hardly notices."""

import os
import re
import shutil
import signal
from contextlib import contextmanager, suppress

import pytest
from support import rust
from support.batch import logical, report, run, shown
from support.cores import core_of_crash, core_of_process
from support.paths import LTUI
from support.programs import CLANG, GCC, build
from support.screen import wait_until
from support.targets import SERVER, functions, is_free, running, serving, status
from support.waits import hung

BUSY = "targets/busy.c"
STORAGE = "targets/storage.c"
WITH_LLDB = ["-x", "version"]


def timeless(value):
    """Without what differs from one look to the next."""
    if isinstance(value, dict):
        ignored = ("due_in", "standstill", "commands")
        return {key: timeless(each) for key, each in value.items() if key not in ignored}
    return [timeless(each) for each in value] if isinstance(value, list) else value


def assert_same_as_with_lldb(*options):
    look = report("--no-git", "--locals", *options)
    assert timeless(look) == timeless(report("--no-git", "--locals", *WITH_LLDB, *options))
    return look


HUNG = {
    "server": lambda: [build(SERVER)],
    "static": lambda: [build(SERVER, flags=["-O2", "-static"])],
    "clang coroutines": lambda: [build("waits/bank.cpp", CLANG)],
    "gcc coroutines": lambda: [build("tasks/crowd.cpp", GCC, ["-O2"]), 1000],
    "tokio": lambda: [rust.build("release"), "parked", "multi", 100, "hang"],
}


@pytest.mark.parametrize("name", HUNG)
def test_a_process_and_its_core_read_as_they_do_with_lldb(name, tmp_path):
    command = HUNG[name]()
    with hung(*command) as (pid, _):
        for tasks in [], ["--tasks"]:
            assert assert_same_as_with_lldb(*tasks, "-p", pid)["standstill"]["stops"] <= 2
        core = core_of_process(tmp_path / "core", pid)
    assert assert_same_as_with_lldb("--tasks", "--core", core, command[0])["standstill"] is None


FAULTS = {
    "*(volatile int *)8 = 1": "address not mapped",
    "*(volatile char *)main = 1": "invalid permissions",
    "*(volatile int *)(1UL << 63) = 1": "SIGSEGV",
    "count /= count - 1": "divide by zero",
    "__builtin_trap()": "illegal operand",
    "__builtin_abort()": "SIGABRT",
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_crash_is_told_in_the_same_words(fault, tmp_path):
    (tmp_path / "fault.c").write_text(f"int main(int count, char **words) {{ {fault}; }}\n")
    program = build(tmp_path / "fault.c")
    core = core_of_crash(tmp_path / "core", program)
    assert FAULTS[fault] in assert_same_as_with_lldb("--core", core, program)["stop"]["description"]


def test_a_look_needs_no_lldb(tmp_path, monkeypatch):
    monkeypatch.setattr("support.batch.LTUI", shutil.copy(LTUI, tmp_path))
    with serving() as server:
        assert "main" in functions(logical(report("-p", server.pid)))
        result = run("--batch", *WITH_LLDB, "-p", server.pid)
    assert result.returncode == 1 and result.stderr.startswith("ltui: cannot load LLDB: ")


def test_tasks_come_with_the_standstill():
    with hung(*HUNG["gcc coroutines"]()) as (pid, _):
        assert report("--tasks", "-p", pid)["standstill"]["stops"] == 1
        text = run("--batch", "--tasks", "-p", pid).stdout
    assert float(re.search(r"^The process stood still for ([\d.]+) ms\.$", text, re.M)[1]) > 0


@pytest.mark.parametrize("options", [[], WITH_LLDB])
def test_each_thread_has_its_own_variables(options):
    library = build(STORAGE, flags=["-DLIBRARY", "-shared", "-fPIC"], name="libstorage.so")
    with hung(build(STORAGE, flags=[str(library)])) as (pid, _):
        parsed = report("--locals", *options, "-p", pid)
    values = [
        {each["name"]: each["value"] for frame in frames for each in frame["locals"]}
        for frames in (shown(thread["logical"]) for thread in parsed["threads"])
    ]
    assert [(each["own"], each["lent"]) for each in values] == [("3", "300"), ("7", "700")]


@contextmanager
def busy(mode):
    with running([build(BUSY), mode]) as process:
        assert process.stdout.readline() == "0 0\n"
        yield process


def counts(process):
    """Of the signals that it has had, and of the calls that were cut short."""
    print(file=process.stdin, flush=True)
    return tuple(map(int, process.stdout.readline().split()))


@pytest.mark.parametrize("options", [[], ["--tasks"]])
def test_the_heap_is_of_the_same_moment_as_the_stacks(options):
    texts = []
    with busy("wander") as process:
        for _ in range(8):
            parsed = report("--no-git", "--locals", *options, "-p", process.pid)
            tops = [thread["logical"][0] for thread in parsed["threads"]]
            texts += [top["locals"][0]["value"] for top in tops if top["function"] == "dwell"]
        assert counts(process) == (0, 0)
    assert texts and all(text.endswith('"fresh"') for text in texts), texts


def test_no_signal_is_lost_wherever_ltui_dies():
    sent = caught = 0
    with busy("churn") as process:
        while caught < 10:
            with running([LTUI, "--batch", "--tasks", "-p", process.pid]) as ltui:
                while ltui.poll() is None:
                    with suppress(BlockingIOError):
                        os.kill(process.pid, signal.SIGRTMIN)
                        sent += 1
                    if status(process.pid, "State").startswith("t"):
                        ltui.kill()
                        caught += ltui.wait() == -signal.SIGKILL
        wait_until(lambda: counts(process)[0] == sent, lambda: f"{counts(process)} of {sent}")
        assert is_free(process.pid)


def test_threads_that_come_and_go_are_no_obstacle():
    with busy("churn") as process:
        for _ in range(10):
            threads = report("--no-git", "-p", process.pid)["threads"]
            assert sum("poll_for_ever" in functions(each["native"]) for each in threads) > 0
        assert counts(process) == (0, 0)


def test_a_process_that_keeps_replacing_itself_lives_on():
    with running([build(BUSY), "exec"]) as process:
        results = [run("--batch", "--no-git", "-p", process.pid) for _ in range(20)]
        assert process.poll() is None
    assert all(each.returncode == 0 or "cannot attach" in each.stderr for each in results)
    assert any(each.returncode == 0 for each in results)


def test_a_stopped_process_stays_so():
    with serving() as server:
        server.process.send_signal(signal.SIGSTOP)
        wait_until(lambda: status(server.pid, "State")[0] == "T", lambda: "it runs")
        assert "main" in functions(logical(report("-p", server.pid)))
        wait_until(lambda: status(server.pid, "State")[0] == "T", lambda: "it was woken")
        server.process.send_signal(signal.SIGCONT)
        assert server.total_after(4) == 4


def test_a_thread_that_cannot_be_stopped_holds_nobody_up():
    with busy("vfork") as process:
        threads = [int(name) for name in os.listdir(f"/proc/{process.pid}/task")]
        wait_until(
            lambda: any(status(each, "State")[0] == "D" for each in threads), lambda: "no vfork"
        )
        parsed = report("--no-git", "-p", process.pid)
        assert all(status(each, "TracerPid") == "0" for each in threads)
        process.stdin.close()
    (warning,) = parsed["warnings"]
    (sleeper,) = [each for each in parsed["threads"] if f"thread {each['id']} " in warning]
    assert "cannot be interrupted" in warning and "vfork" in sleeper["native"][0]["function"]
