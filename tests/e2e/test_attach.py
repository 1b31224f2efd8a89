"""Attaching, and what becomes of the process however ltui or lldb-server ends."""

import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest
from support.batch import PATIENCE_SECONDS, logical, report, run
from support.paths import LTUI
from support.programs import at, build
from support.screen import wait_until
from support.targets import (
    DEEDS,
    SERVER,
    Server,
    child_named,
    functions,
    held,
    is_gone,
    running,
    serving,
)

SYS_PAUSE = 34
ADD = at(SERVER, "/* add */")


@pytest.fixture
def server():
    with serving() as started:
        yield started


def test_attach_reports_every_thread_and_lets_go(server):
    parsed = report("--no-git", "-p", server.pid)
    assert parsed["stop"]["reason"] == "attach"
    assert parsed["threads"][0]["id"] == server.pid
    assert "main" in functions(logical(parsed))
    assert ["idle" in functions(each["native"]) for each in parsed["threads"]] == [
        False,
        True,
        True,
    ]
    assert server.total_after(4) == 4


def test_a_conditional_breakpoint_and_a_changed_variable(server, tmp_path):
    options = ["-p", server.pid, "-x", "break handle if amount == 2"]
    with held(tmp_path, options, ["--locals", "-x", "continue", "-x", "expr amount = 20"]) as ltui:
        server.send(1)
        server.send(2)
        assert logical(ltui.report())[0]["locals"][0]["value"] == "20"
    assert [server.answer(), server.answer()] == ["1", "21"]
    assert server.total_after(2) == 23


def test_an_instruction_step_right_after_attaching(server, tmp_path):
    with held(tmp_path, ["-p", server.pid], ["-x", "stepi"]) as ltui:
        server.send(1)
        stop = ltui.report()["stop"]
    assert (stop["reason"], stop["thread"]) == ("step", server.pid)


def test_a_process_whose_program_was_rebuilt_is_read_as_it_runs(tmp_path):
    program = shutil.copy(build(SERVER), tmp_path)
    with running([program]) as process:
        server = Server(process)
        os.remove(program)
        shutil.copy(build(DEEDS), program)
        parsed = report("--no-git", "-p", server.pid)
    assert "idle" in functions(parsed["threads"][1]["native"])


def test_an_expression_that_never_returns_is_given_up_on_leaving(server):
    command = [LTUI, "--batch", "-p", server.pid, "-x", "expr (int)pause()"]
    with running(command) as ltui:
        wait_until(lambda: child_named(ltui.pid, "ltui-guardian"), lambda: "ltui never attached")
        calls = Path(f"/proc/{server.pid}/syscall")
        wait_until(lambda: calls.read_text().startswith(f"{SYS_PAUSE} "), calls.read_text)
        ltui.terminate()
        assert ltui.wait(PATIENCE_SECONDS) == 1
    assert server.total_after(2) == 2


def stopped_with_traps(server, folder):
    """A step has just ended, with a breakpoint and a watchpoint still set."""
    send = f"platform shell sh -c 'echo 1 > /proc/{server.pid}/fd/0'"
    commands = [f"break {ADD}", send, "continue", "stepi"]
    options = [word for line in [*commands, "watch set var total"] for word in ("-x", line)]
    return held(folder, ["-p", server.pid, *options], ["-x", "bt", "-x", "continue"])


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP, signal.SIGKILL, signal.SIGSEGV])
def test_the_process_outlives_ltui(server, tmp_path, number):
    with stopped_with_traps(server, tmp_path) as ltui:
        lldb_server = server.tracer()
        ltui.process.send_signal(number)
        ltui.finish()
    assert server.answer() == "1"
    assert server.total_after(2) == 3
    wait_until(lambda: is_gone(lldb_server), lambda: "lldb-server is left behind")


def test_the_process_outlives_lldb_server(server, tmp_path):
    with stopped_with_traps(server, tmp_path) as ltui:
        os.kill(server.tracer(), signal.SIGKILL)
        assert server.answer() == "1"
        result = ltui.finish()
    assert result.returncode == 1
    assert result.stderr == "ltui: lldb-server died, and the process is lost to ltui\n"
    assert server.total_after(2) == 3


@pytest.mark.parametrize("victim", ["ltui", "lldb-server"])
def test_a_running_process_with_a_breakpoint_is_saved(server, victim):
    with running([LTUI, "--batch", "-p", server.pid, "-b", f"{ADD} if amount < 0"]) as ltui:
        wait_until(lambda: child_named(ltui.pid, "ltui-guardian"), lambda: "ltui has no guardian")
        server.send(1)
        assert server.answer() == "1"
        tracer = server.tracer()
        os.kill(ltui.pid if victim == "ltui" else tracer, signal.SIGKILL)
        wait_until(lambda: is_gone(tracer), lambda: "lldb-server is left behind")
        ltui.wait()
    assert server.total_after(2) == 3


@pytest.mark.parametrize("while_stopped", [False, True])
def test_an_attached_process_is_killed(server, tmp_path, while_stopped):
    with held(tmp_path, ["-p", server.pid], ["-x", "continue"]) as ltui:
        if while_stopped:
            server.process.kill()
            server.process.wait()
            stop = ltui.report()["stop"]
        else:
            server.process.send_signal(signal.SIGPROF)
            stop = ltui.report()["stop"]
    assert (stop["reason"], stop["signal"]) == ("exit", "SIGKILL" if while_stopped else "SIGPROF")


def refusal(*arguments):
    result = run("--batch", *arguments)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1), result.stderr
    return result.stderr


def test_refusals_name_the_cause(server, tmp_path):
    assert "no such process" in refusal("-p", 2**22 + 1)
    thread = max(
        int(name) for name in os.listdir(f"/proc/{server.pid}/task") if name != str(server.pid)
    )
    assert f"attach to its process, {server.pid}" in refusal("-p", thread)
    with held(tmp_path, ["-p", server.pid]) as first:
        assert f"already traced by process {server.tracer()}" in refusal("-p", server.pid)
        first.report()


def test_another_users_process_is_refused_with_the_cure(server):
    is_root = os.geteuid() == 0
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        result = subprocess.run(
            [shutil.copy(LTUI, folder), "--batch", "-p", str(server.pid if is_root else 1)],
            user=65534 if is_root else None,
            env={"ASAN_OPTIONS": "detect_leaks=0"},
            capture_output=True,
            text=True,
        )
    assert result.returncode == 1
    assert "belongs to another user" in result.stderr and "sudo" in result.stderr
