"""Running to a parked Tokio task."""

import os

import pytest

from support import rust
from support.boxes import expect_in


@pytest.mark.parametrize("profile", ["debug", "release"])
def test_a_parked_task_is_run_to_and_finished(screen, profile):
    """Two other tasks get the lock, and run the same lines, before the chosen one."""
    with rust.hung_server(profile) as (server, clients):
        ltui = screen("--no-git", "-p", server.pid, size=(140, 45))
        ltui.expect("stopped: attached")
        ltui.press("a")
        expect_in(ltui, "Tasks", "3 × .*serve")
        ltui.press("Enter")
        expect_in(ltui, "Tasks", "#3")
        ltui.press("j")
        expect_in(ltui, "Tasks", "▶ +#1")
        ltui.press("v")
        expect_in(ltui, "Variables", "client = 4")
        ltui.press("u")
        ltui.expect("The program is running")
        for client in clients:
            client.send(b"request")
        expect_in(ltui, "Logical", rf"serve +{rust.at('server', '*bytes +=')}")
        os.set_blocking(server.stdout.fileno(), False)
        assert os.read(server.stdout.fileno(), 4096).count(b"is served") == 3
        ltui.press("f")
        ltui.expect("serve has finished")
