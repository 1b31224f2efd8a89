"""lldb-server and gdbserver, and remotes that are absent, die or fall silent."""

import os
import signal
import socket

import pytest
from support import parked
from support.batch import logical, report, run
from support.programs import at, build
from support.targets import (
    DEEDS,
    SERVER,
    changed_code,
    free_address,
    functions,
    held,
    running,
    serving,
)


def lldb_server(address, *command):
    return running(["lldb-server", "gdbserver", address, "--", *command])


def gdbserver(address, *command):
    return running(["gdbserver", "--once", "--no-startup-with-shell", address, *command])


def remote(address):
    """The time-out lets a slow server start."""
    return ["--no-git", "--timeout", 60, "--remote", address]


each_server = pytest.mark.parametrize("stub", [lldb_server, gdbserver])


@each_server
def test_breakpoints_steps_and_values(stub):
    address = free_address()
    with stub(address, build(DEEDS), "deep", 2):
        commands = ["-b", "landmark", "-x", "finish", "--locals"]
        parsed = report(*remote(address), *commands, build(DEEDS))
    assert parsed["stop"]["reason"] == "step"
    assert functions(logical(parsed)) == ["descend"] * 3 + ["deep", "main"]
    assert [frame["locals"][0]["value"] for frame in logical(parsed)[:3]] == ["0", "1", "2"]
    assert any("libc" in (frame["module"] or "") for frame in parsed["threads"][0]["native"])


@each_server
def test_the_program_need_not_be_named_and_its_end_is_told(stub):
    address = free_address()
    with stub(address, build(DEEDS), "killed"):
        parsed = report(*remote(address), "-b", "killed", "-x", "frame info", "-x", "continue")
    assert "deeds.c" in parsed["commands"][0]["output"]
    assert (parsed["stop"]["reason"], parsed["stop"]["signal"]) == ("exit", "SIGKILL")


@each_server
def test_parked_tasks_are_those_of_a_launch(stub):
    """gdbserver gives LLDB no map of memory."""
    command = [build("tasks/population.cpp"), 20, 4000, 4]
    address = free_address()
    with stub(address, *command):
        parsed = report(*remote(address), "--tasks", "-b", "checkpoint", command[0])
    launched = parked.counts(report("--no-git", "--tasks", "-b", "checkpoint", *command))
    assert launched.total() > 200
    assert (parked.counts(parsed), parsed["warnings"]) == (launched, [])


@each_server
def test_an_exit_code(stub):
    address = free_address()
    with stub(address, build(DEEDS), "leaves"):
        assert report(*remote(address), "-r", build(DEEDS))["stop"]["exit_code"] == 7


@pytest.mark.parametrize("tool", ["lldb-server", "gdbserver"])
def test_leaving_lets_the_remote_process_run_on(tool):
    address = free_address()
    with serving() as server:
        stubs = {
            "lldb-server": [tool, "gdbserver", address, "--attach", server.pid],
            "gdbserver": [tool, "--once", "--attach", address, server.pid],
        }
        with running(stubs[tool]):
            commands = ["-x", f"break {at(SERVER, '/* add */')}"]
            parsed = report(*remote(address), *commands, build(SERVER))
            assert (parsed["stop"]["reason"], len(parsed["threads"])) == ("attach", 3)
            assert server.total_after(5) == 5


@each_server
def test_a_running_remote_can_be_interrupted(stub):
    address = free_address()
    with stub(address, build(DEEDS), "hangs"):
        commands = ["-b", "hangs", "-x", "continue"]
        parsed = report(*remote(address), "--timeout", 8, *commands, build(DEEDS))
    os.kill(parsed["stop"]["thread"], signal.SIGKILL)  # ltui has let it run on
    assert parsed["stop"]["reason"] == "interrupt"


@pytest.mark.parametrize(
    "number, cause",
    [(signal.SIGKILL, "closed the connection"), (signal.SIGSTOP, "does not answer")],
)
def test_a_remote_that_dies_or_falls_silent(tmp_path, number, cause):
    address = free_address()
    with gdbserver(address, build(DEEDS), "leaves") as stub:
        with held(
            tmp_path, [*remote(address), "-b", "leaves"], ["-x", "next", build(DEEDS)]
        ) as ltui:
            stub.send_signal(number)
            result = ltui.finish()
    assert (result.returncode, result.stderr) == (1, f"ltui: the remote {address} {cause}\n")


def test_an_address_that_is_no_debug_server():
    def refusal(address):
        result = run("--batch", "--timeout", 0.3, "--remote", address)
        assert (result.returncode, result.stderr.count("\n")) == (1, 1), result.stderr
        return result.stderr

    assert "Connection refused" in refusal(free_address())
    with socket.create_server(("127.0.0.1", 0)) as mute:
        assert "does not answer" in refusal(f"127.0.0.1:{mute.getsockname()[1]}")


@pytest.mark.parametrize("server", ["lldb-server", "gdbserver"])
def test_a_remote_process_outlives_an_ltui_that_is_killed(server, tmp_path):
    address = free_address()
    command = ["gdbserver"] if server == "gdbserver" else [server, "gdbserver"]
    with serving() as process, running([*command, address, "--attach", process.pid]):
        with held(tmp_path, [*remote(address), "-x", "b handle"]) as ltui:
            assert changed_code(process.pid)
            ltui.process.kill()
        assert process.total_after(2) == 2
