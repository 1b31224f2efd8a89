"""Whatever happens to ltui or its terminal, the terminal and an attached process are left well."""

import os
import random
import re
import signal
import subprocess

import pytest

from support.boxes import expect_row, rows_of
from support.history import git
from support.paths import LTUI, PROGRAMS
from support.programs import build, line_of
from support.random_keys import SAFE_CONFIG, random_keys
from support.raw_terminal import OWN_THREADS, RawTerminal
from support.screen import wait_until
from support.targets import child_named, is_gone, status

CALLS = "screen/calls.c"
HOSTILE, SPELT_OUT = "\x1b]2;\x07\x9b", r"\x1b]2;\x07\x9b"
ENTER_SCREEN, LEAVE_SCREEN = b"\x1b[?1049h", b"\x1b[?1049l"


def assert_restored(terminal):
    assert terminal.modes() == terminal.first_modes
    assert terminal.output.rfind(LEAVE_SCREEN) > terminal.output.rfind(ENTER_SCREEN) >= 0
    assert terminal.output.rfind(b"1000l") > terminal.output.rfind(b"1000h") >= 0
    assert terminal.output.rfind(b"2004l") > terminal.output.rfind(b"2004h") >= 0


def last_words(terminal):
    return terminal.output[terminal.output.rfind(LEAVE_SCREEN) :].decode()


def is_asleep(pid):
    return status(pid, "State").startswith("S")


def test_a_program_that_cannot_be_opened_leaves_one_line(tmp_path):
    with RawTerminal(tmp_path / "absent") as terminal:
        assert terminal.end() == 1
        assert_restored(terminal)
        assert last_words(terminal).count("\n") == 1 and "absent" in last_words(terminal)


@pytest.mark.parametrize("name", ["dumb", ""])
def test_a_terminal_that_cannot_show_the_screen_is_refused(name):
    with RawTerminal(build(CALLS), env={"TERM": name}) as terminal:
        assert terminal.end() == 2
        assert f"type '{name}'" in terminal.output.decode()


def test_a_terminal_without_a_description_here_is_drawn_on():
    with RawTerminal("--no-git", build(CALLS), env={"TERM": "xterm-unheard-of"}) as terminal:
        terminal.await_picture("first in main")


def test_a_crash_restores_the_terminal_and_says_what_to_report():
    with RawTerminal("--no-git", build(CALLS)) as terminal:
        terminal.await_picture("first in main")
        subprocess.run(["prlimit", "--core=0", f"--pid={terminal.process.pid}"], check=True)
        with open(f"/proc/{terminal.process.pid}/fd/2", "w") as stray:
            stray.write("\x1b[2Jstray words\n")
        terminal.press("j")
        assert b"stray words" not in terminal.output
        terminal.send("M")
        terminal.await_picture("\\x1b[2Jstray words")
        assert terminal.end(signal.SIGABRT) != 0
        assert_restored(terminal)
        assert "ltui crashed with SIGABRT. Please report it" in last_words(terminal)
        assert "abruptly" not in last_words(terminal)


def test_a_death_that_no_handler_sees_restores_the_terminal_too():
    with RawTerminal("--no-git", build(CALLS)) as terminal:
        terminal.await_picture("first in main")
        watcher = child_named(terminal.process.pid, "ltui-terminal")
        os.killpg(terminal.process.pid, signal.SIGKILL)
        wait_until(lambda: is_gone(watcher), lambda: "the watcher stays")
        terminal.end()
        assert_restored(terminal)
        assert "ltui ended abruptly" in last_words(terminal)


def test_a_closed_terminal_lets_an_attached_process_run_on():
    with subprocess.Popen([build(CALLS), "wait"]) as waiter:
        try:
            wait_until(lambda: is_asleep(waiter.pid), lambda: "it never waited")
            with RawTerminal("--no-git", "-p", waiter.pid) as terminal:
                terminal.await_picture("/* waits */")
                terminal.hang_up()
                assert terminal.end() == 0
            wait_until(lambda: is_asleep(waiter.pid), lambda: "it does not run on")
        finally:
            waiter.kill()


def test_an_idle_screen_sleeps_at_a_stop_and_while_the_program_waits():
    with RawTerminal(build(CALLS), "wait") as terminal:
        terminal.await_picture("first in main")
        assert OWN_THREADS <= set(terminal.threads().values())
        terminal.await_quiet(1.1)
        terminal.press("c")
        terminal.await_picture("The program is running")
        terminal.await_quiet(1.1)
        assert terminal.end(signal.SIGTERM) == 0
        assert_restored(terminal)


def test_escape_sequences_stay_text_in_every_pane(tmp_path):
    source = tmp_path / f"{HOSTILE}folder" / f"{HOSTILE}file.c"
    source.parent.mkdir()
    source.write_bytes((PROGRAMS / "screen/hostile.c").read_bytes())
    git(tmp_path, "init", "-q")
    git(tmp_path, "add", ".")
    git(tmp_path, "commit", "-qm", f"{HOSTILE}summary", author=f"An {HOSTILE}author")
    program = tmp_path / f"{HOSTILE}run"
    subprocess.run(["gcc", "-g", "-pthread", source, "-o", program], check=True)
    with RawTerminal("-r", program, HOSTILE, size=(250, 50)) as terminal:
        for keys, shown in [
            ("", "run"),
            ("", "file.c"),
            ("t", "t"),
            (":thread list\r", "t'"),
            (f"+{line_of('screen/hostile.c', 'raise')}\r", "file.c"),
            ("2d", "author"),
            ("", "summary"),
        ]:
            terminal.send(keys)
            terminal.await_picture(SPELT_OUT + shown)
        terminal.send("v")
        terminal.await_picture('value"')
        terminal.send("T")
        terminal.await_picture("2 arguments")
        terminal.send("o")
        terminal.expect("folder", len(terminal.output))
        assert not re.search(b"\x1b]2;|\xc2\x9b", terminal.output)


def test_ten_thousand_random_keys_at_random_sizes(tmp_path):
    (tmp_path / "config.ini").write_text(SAFE_CONFIG)
    arguments = ["--config", tmp_path / "config.ini", "-b", "leaf", build(CALLS), "deep", 40]
    chance = random.Random(1)
    with RawTerminal(*arguments) as terminal:
        terminal.await_picture("third in leaf")
        for _ in range(200):
            terminal.resize(chance.randint(1, 170), chance.randint(1, 60))
            terminal.send(random_keys(chance, 50))
            terminal.settle()
        assert terminal.end(signal.SIGTERM) == 0
        assert_restored(terminal)


def test_the_screen_follows_the_terminal_down_to_10x3_and_back(screen):
    terminal = screen("--no-git", "-b", "leaf", build(CALLS))
    terminal.expect("stopped at breakpoint 1")
    terminal.press("t")
    terminal.resize(60, 16)
    terminal.wait(lambda text: len(rows_of(text, "calls.c")) == 4 and "Threads" in text)
    terminal.press("t")
    terminal.resize(30, 8)
    terminal.wait(lambda text: "┌[2 Logical]" + "─" * 17 + "┐" in text and "Native" not in text)
    terminal.resize(10, 3)
    terminal.expect("┌[2 Log…]┐")
    terminal.press("j", "Tab")
    terminal.resize(80, 24)
    assert "[3 calls.c]" in expect_row(terminal, "calls.c", "^ ▶.*calls leaf")
    terminal.press("O")
    terminal.expect_gone("Logical")
    terminal.press("O")
    terminal.expect("Logical")


def test_ctrl_z_goes_to_the_shell_and_fg_comes_back(screen):
    terminal = screen("--version")
    terminal.tmux("respawn-pane", "-k", "env", "PS1=shell> ", "sh", "-i")
    terminal.expect("shell>")
    terminal.type(f"{LTUI} --no-git {build(CALLS)}\n")
    terminal.expect("first in main")
    terminal.press("C-z")
    terminal.expect("Stopped")
    terminal.type("fg\n")
    terminal.expect("first in main", "[2 Logical]")
    terminal.press("n")
    terminal.expect("stopped: step")
    terminal.press("q")
    terminal.expect_gone("Logical")
