"""What the screen does when the process, the terminal or a symbol server fails it."""

import re
import os
import signal
import socket

import pytest
from support.programs import at, build
from support.screen import wait_until
from support.targets import DEEDS, SERVER, child_named, is_gone, serving


def test_an_attached_process_outlives_a_closed_terminal(screen):
    with serving() as server:
        ltui = screen("--no-git", "-p", server.pid, "-b", at(SERVER, "/* add */"))
        ltui.expect("running")
        server.send(1)
        ltui.expect("breakpoint 1")
        ltui.close()
        assert server.answer() == "1"
        assert server.total_after(2) == 3


def test_a_program_killed_while_stopped_is_noticed_and_can_be_restarted(screen):
    ltui = screen("--no-git", "-b", "landmark", build(DEEDS), "deep", 1)
    ltui.expect("breakpoint 1")
    os.kill(child_named(ltui.pid(), "deeds"), signal.SIGKILL)
    ltui.expect("was killed by SIGKILL")
    ltui.press("r")
    ltui.expect("breakpoint 1", "descend")


def test_the_death_of_lldb_server_is_told_on_screen_and_on_leaving(screen):
    ltui = screen("--no-git", "-b", "landmark", build(DEEDS), "deep", 1)
    ltui.expect("breakpoint 1")
    program = child_named(ltui.pid(), "deeds")
    os.kill(child_named(ltui.pid(), "lldb-server"), signal.SIGKILL)
    ltui.expect("lost: lldb-server died")
    ltui.press("q")
    ltui.expect("ltui: lldb-server died", "ltui ended with 1")
    wait_until(lambda: is_gone(program), lambda: "the program is left behind")


def test_a_silent_symbol_server_freezes_neither_the_keys_nor_leaving(screen, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        env = {
            "DEBUGINFOD_URLS": f"http://127.0.0.1:{silent.getsockname()[1]}",
            "DEBUGINFOD_CACHE_PATH": str(tmp_path),
            "DEBUGINFOD_TIMEOUT": "3600",
            "no_proxy": "127.0.0.1",
        }
        program = build(DEEDS, flags=["-g0", "-Wl,--build-id"])
        ltui = screen("--no-git", "--debuginfod", program, "hangs", env=env)
        silent.settimeout(90)
        with silent.accept()[0]:
            ltui.press("?")
            ltui.expect("Help")
            ltui.press("?")
            ltui.expect_gone("Help")
            ltui.press("q")
            ltui.expect("ltui ended with 0")


@pytest.mark.parametrize("keys", ["cr", "fr"])
def test_a_restart_may_follow_any_motion_at_once(screen, keys):
    terminal = screen("--no-git", "-b", "beat", build("targets/helpers.c"), "none", 0)
    for _ in range(10):
        pid = re.search(r"pid \d+", terminal.expect("stopped at breakpoint 1", "keep_beating"))[0]
        terminal.type(keys)
        terminal.wait(lambda text, old=pid: "pid" in text and old not in text, "another process")
