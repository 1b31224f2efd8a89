"""The threads pane, the process picker, and the manual's example, on a running server."""

import os
import re
import shutil
import subprocess

import pytest
from support.boxes import enter, expect_in, go_to
from support.paths import ROOT
from support.programs import at, build

DOUBLER = "panes/doubler.c"


@pytest.fixture
def server(tmp_path):
    """Starts servers that share a name which no other process has."""
    program = shutil.copy(build(DOUBLER), tmp_path / f"dbl{os.getpid()}")
    started = []

    def start(workers):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        started.append(subprocess.Popen([program, str(workers)], text=True, bufsize=1, **pipes))
        assert started[-1].stdout.readline() == "ready\n"
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()


def ask(process, number):
    process.stdin.write(f"{number}\n")


def keys_in_help(ltui, *phrases):
    ltui.press("?")
    keys = []
    for phrase in phrases:
        go_to(ltui, phrase)
        text = ltui.expect_match(pattern := rf"│ +(\S+) .*  {re.escape(phrase)}")
        keys.append(re.search(pattern, text)[1])
    ltui.press("?")
    ltui.expect_gone("Help")
    return keys


def test_a_new_user_changes_a_variable_and_the_server_serves_on(screen, server):
    other, chosen = server(1), server(3)
    ltui = screen("--no-git", "-p", chosen.args[0].name, size=(80, 24))
    ltui.expect("2 processes are named", str(other.pid), str(chosen.pid))
    go_to(ltui, f" {chosen.pid} ")
    ltui.press("Enter")
    ltui.expect(f"pid {chosen.pid}", "Logical")
    break_at, variables, change = keys_in_help(
        ltui, "set a breakpoint by function", "the frame's variables", "change the value"
    )

    breakpoint = f"{at(DOUBLER, 'replies')} if request == 21"
    assert f"`{break_at}`, then `{breakpoint}`" in (ROOT / "docs/panes.md").read_text()
    enter(ltui, break_at, breakpoint)
    expect_in(ltui, "Breakpoints", breakpoint)
    ltui.press("c")
    ask(chosen, 20)
    assert chosen.stdout.readline() == "40\n"
    ask(chosen, 21)
    ltui.expect("breakpoint 1")

    ltui.press(variables)
    expect_in(ltui, "Variables of answer", "request = 21", "reply = 42")
    ltui.press("j")
    enter(ltui, change, "1000")
    expect_in(ltui, "Variables", "reply = 1000")
    ltui.press("T")
    expect_in(ltui, "Terminal", "did not launch")
    ltui.press("q")
    ltui.expect("ltui ended with 0")
    assert chosen.stdout.readline() == "1000\n"
    ask(chosen, 21)
    assert chosen.stdout.readline() == "42\n"


def test_leaving_the_picker_attaches_to_nothing(screen, server):
    server(0)
    ltui = screen("-p", server(0).args[0].name)
    ltui.expect("2 processes are named", "Enter attaches, Esc leaves")
    ltui.press("?", "Tab", "v", "x")
    ltui.expect("[2 processes are named", "x does nothing here")
    ltui.press("Escape")
    ltui.expect("no process was chosen", "ltui ended with 1")


def test_a_thousand_threads_are_three_rows(screen, server):
    process = server(998)
    ltui = screen("--no-git", "-p", process.pid, size=(80, 24))
    expect_in(ltui, "Logical", "doubler.c")
    ltui.press("v", "t")
    expect_in(
        ltui,
        "Threads 1,000",
        rf" {process.pid} .* main at doubler.c",
        rf"▸ 998 × worker +wait_for_job at {at(DOUBLER, '/* idle')}",
        r"\d+ listener +serve at doubler.c",
    )
    go_to(ltui, "998 ×")
    expect_in(ltui, "Variables of wait_for_job", "worker = ")
    ltui.press("Enter", "j", "j", "j")
    third = r"× worker.*\n +\d+ worker\n +\d+ worker\n▶ +(\d+) worker$"
    chosen = re.search(third, expect_in(ltui, "Threads", third), re.MULTILINE)[1]
    workers_by_age = os.listdir(f"/proc/{process.pid}/task")[1:]
    expect_in(ltui, "Variables of wait_for_job", f"worker = {workers_by_age.index(chosen)} ")
    ltui.press("Left")
    expect_in(ltui, "Threads", "^▶▸ 998 ×")
    go_to(ltui, "listener")
    expect_in(ltui, "Logical", "serve")
    ltui.press("q")
    ltui.expect("ltui ended with 0")
    ask(process, 4)
    assert process.stdout.readline() == "8\n"
