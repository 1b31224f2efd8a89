"""The panes that hold much: parked tasks, a huge array, and a program's output."""

import tempfile
import time
from dataclasses import replace
from typing import Iterator

from bench.bench_screen import MOVES, key_row
from bench.measure import Cost, Row, cost_of
from support.programs import at, build
from support.raw_terminal import RawTerminal

SESSIONS = "panes/sessions.cpp"
VALUES = "panes/values.cpp"


def among_tasks(count: int) -> Row:
    stop = at(SESSIONS, "all parked")
    with RawTerminal("--no-git", "-b", stop, build(SESSIONS), count) as terminal:
        terminal.await_picture("breakpoint 1")
        terminal.press("a")
        terminal.await_picture("not started")
        terminal.press("\r")
        return key_row(f"{count:,} task instances", terminal, [*MOVES, "g", "G"])


def in_array() -> Row:
    with RawTerminal("--no-git", "-b", at(VALUES, "each pass"), build(VALUES)) as terminal:
        terminal.await_picture("breakpoint 1")
        terminal.press("v")
        terminal.await_picture("limit")
        terminal.press("j\r")
        return key_row("an array of 100,000", terminal, [*MOVES, "\r"])


def output() -> Iterator[Row]:
    talker = build("panes/talker.c", flags=("-O0", "-lncursesw"))
    with RawTerminal("--no-git", "-r", talker, "chatter") as terminal:
        terminal.await_picture("new output")
        terminal.press("T")
        yield key_row("during endless output", terminal, [*MOVES, "G"])

    with RawTerminal("--no-git", talker, "flood") as terminal:
        terminal.await_picture("stopped")
        terminal.press("T")
        start = time.perf_counter()
        terminal.send("c")
        terminal.expect("has ended")
        shown = Cost(time.perf_counter() - start, terminal.status("VmHWM") * 1024)
    with tempfile.TemporaryDirectory() as folder:
        tmux = f"tmux -u -f /dev/null -S {folder}/tmux"
        inside = f"{talker} flood; {tmux} wait-for -S shown; exec cat"
        peer = cost_of(
            *tmux.split(),
            *("new-session", "-d", "-x", 158, "-y", 17, inside),
            *(";", "wait-for", "shown", ";", "kill-server"),
        )
    yield Row("10 MB of a program's output", shown, "tmux, detached", Cost(peer.seconds))


def rows() -> Iterator[Row]:
    ten = among_tasks(10).ltui
    yield replace(among_tasks(1_000_000), peer_name="ten instances", peer=ten, goal=None)
    yield in_array()
    yield from output()
