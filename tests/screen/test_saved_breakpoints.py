"""Breakpoints outlast a restart, a rebuild and ltui itself."""

import json
import os
import shutil
import subprocess

import pytest

from support import batch
from support.boxes import enter
from support.paths import PROGRAMS
from support.programs import line_of
from support.screen import wait_until

ADDS = line_of("session/orders.c", "adds")


def compile_in(folder):
    subprocess.run(["gcc", "-g", "-pthread", "orders.c", "-o", "orders"], cwd=folder, check=True)
    return folder / "orders"


@pytest.fixture
def orders(tmp_path):
    shutil.copy(PROGRAMS / "session/orders.c", tmp_path)
    return compile_in(tmp_path)


def saved_files(home):
    return list(home.glob("state/ltui/breakpoints/*.json"))


def leave(terminal):
    terminal.press("q")
    terminal.expect("ltui ended with 0")


def set_one(screen, orders, home):
    terminal = screen(orders)
    terminal.expect("stopped at main")
    enter(terminal, ":", f"b orders.c:{ADDS} if item == 2")
    wait_until(lambda: saved_files(home), terminal.text)
    return terminal


def test_a_breakpoint_follows_its_line_into_the_next_build(screen, orders, private_home):
    terminal = set_one(screen, orders, private_home)
    terminal.press("c")
    terminal.expect("stopped at breakpoint 1")
    terminal.press("r")
    terminal.expect("stopped at main")
    terminal.press("c")
    terminal.expect("stopped at breakpoint 1", f"orders.c:{ADDS}")
    leave(terminal)

    assert batch.report(orders)["stop"]["reason"] == "exit", "a batch reads none"
    source = orders.with_suffix(".c")
    source.write_text("\n" * 7 + source.read_text())
    terminal = screen(compile_in(orders.parent))
    terminal.expect("stopped at main")
    terminal.press("c", "v")
    terminal.expect("stopped at breakpoint 1", f"orders.c:{ADDS + 7}")
    enter(terminal, ":", "p item * 111")
    terminal.expect("(int) 222")


def test_a_restart_moves_breakpoints_once_their_file_is_rebuilt(screen, orders):
    terminal = screen("-b", f"orders.c:{ADDS}", orders, size=(120, 30))
    terminal.expect("stopped at breakpoint 1")
    source = orders.with_suffix(".c")
    source.write_text("\n" * 7 + source.read_text())
    os.utime(orders, (0, source.stat().st_mtime - 5))
    terminal.press("r")
    terminal.expect("stopped at breakpoint 1", f"orders.c:{ADDS}", "newer than the program")

    compile_in(orders.parent)
    terminal.press("r")
    terminal.expect("stopped at breakpoint 1", f"from orders.c:{ADDS} to {ADDS + 7}")
    terminal.expect(f"total  orders.c:{ADDS + 7}")

    source.write_text(source.read_text().replace("adds", "sums"))
    compile_in(orders.parent)
    terminal.press("r")
    terminal.expect(f"stays at orders.c:{ADDS + 7}, though its text is gone")


def test_two_instances_keep_both_sets(screen, orders, private_home):
    first = set_one(screen, orders, private_home)
    second = screen(orders)
    second.expect("stopped at main")
    enter(first, ":", "b price")
    first.expect("breakpoint 2: price")
    enter(second, ":", "b compare")
    second.expect("breakpoint 2: compare")
    leave(first)
    leave(second)
    (file,) = saved_files(private_home)
    subjects = [each["subject"] for each in json.loads(file.read_text())["breakpoints"]]
    assert sorted(subjects) == [f"{orders}.c", "compare", "price"]


def test_format_1_opens_whole_and_other_files_are_left_alone(screen, orders, private_home):
    leave(set_one(screen, orders, private_home))
    (file,) = saved_files(private_home)
    format_1 = [
        {"kind": "function", "subject": "compare", "ignore": 0, "disabled": True},
        {"kind": "line", "subject": "orders.c", "line": ADDS, "ignore": 2, "disabled": False},
        {"kind": "function", "subject": "price", "condition": "item %25 9 == 0"},
        {"kind": "throw"},
    ]
    file.write_text(json.dumps({"version": 1, "breakpoints": format_1}))
    terminal = screen("-r", orders)
    terminal.expect("stopped at breakpoint 2")
    enter(terminal, ":", "p item * 111")
    terminal.expect("(int) 333")
    terminal.press("B")
    terminal.expect("compare", "item % 9 == 0", "throw")
    leave(terminal)

    for text, reason in (('{"version": 2}', "a newer ltui"), ("{\n[", "line 2")):
        file.write_text(text)
        terminal = screen(orders, size=(300, 40))
        terminal.expect("stopped at main", reason)
        enter(terminal, ":", "b price")
        terminal.expect("breakpoint 1: price")
        leave(terminal)
        assert file.read_text() == text


def test_a_state_folder_that_cannot_be_written_costs_only_the_saving(screen, orders):
    terminal = screen(orders, env={"XDG_STATE_HOME": "/proc/ltui"}, size=(200, 40))
    terminal.expect("stopped at main")
    terminal.press("b")
    terminal.expect("breakpoints are not saved")
    enter(terminal, ":", "b price")
    terminal.expect("breakpoint 2: price")
    terminal.press("c")
    terminal.expect("stopped at breakpoint 2")
