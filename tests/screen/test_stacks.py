"""The three linked panes."""

import json
import re

import pytest

from support.attributes import REVERSE, UNDERLINE, spans
from support.boxes import expect_row, rows_of
from support.manual import blocks
from support.programs import CLANG, GCC, PROGRAMS, at, build, line_of

CALLS = "screen/calls.c"
AWAITS = "screen/awaits.cpp"


def expect_line(terminal, source, marker, mark="▶"):
    name = source.split("/")[1]
    return expect_row(terminal, name, rf"^.{mark} +{line_of(source, marker)} ")


@pytest.mark.parametrize("compiler", [CLANG, GCC])
def test_a_waiting_frame_marks_its_own_await_among_two_on_a_line(screen, compiler):
    stop = at(AWAITS, "fetches the second")
    terminal = screen(
        "--no-git", "-b", stop, build(AWAITS, compiler), size=(80, 24), env={"NO_COLOR": "1"}
    )
    text = terminal.expect("stopped at breakpoint 1", "[2 Logical]", "1 Native")
    line = line_of(AWAITS, "awaits twice")
    written = (PROGRAMS / AWAITS).read_text().split("\n")[line - 1]
    column = written.rindex("co_await") + 1
    rows = [row.split() for row in rows_of(text, "Logical")]
    assert rows[0] == ["▶", "fetch", stop]
    assert rows[1] == ["‖", "add", f"awaits.cpp:{line}:{column}"]
    assert rows[2][:2] == ["‖", "serve"]

    terminal.press("j")
    text = expect_line(terminal, AWAITS, "awaits twice", "◆")
    expect_line(terminal, AWAITS, "awaits later", "◇")
    assert not any(row.startswith("▹") for row in rows_of(text, "Native"))
    y, shown = next((y, row) for y, row in enumerate(text.split("\n")) if "int sum" in row)
    coloured = terminal.text(colours=True)
    assert [span for span in spans(coloured, REVERSE) if span[0] == y] == [
        (y, shown.rindex("co_await"), "co_await")
    ]
    assert (y, shown.index("co_await"), "co_await") in spans(coloured, UNDERLINE)

    terminal.press("z")
    terminal.expect("That frame is on no thread")
    terminal.press("j", "u")
    terminal.expect("stopped: ")
    expect_row(terminal, "Logical", "^▶ +serve ")


def test_the_stacks_are_linked_both_ways_and_folds_open(screen):
    terminal = screen("--no-git", "-b", "leaf", build(CALLS))
    text = terminal.expect("stopped at breakpoint 1")
    names = [row[3:].split()[0] for row in rows_of(text, "Logical") if "▸" not in row]
    assert names == ["leaf", "compare", "sort", "main"]
    assert rows_of(text, "Native")[0].startswith("▹0 leaf")

    terminal.press("j", "j")
    text = expect_row(terminal, "Logical", r"^▶▸ \d frames? of libc$")
    count = int(re.search(r"▶▸ (\d)", text).group(1))
    lit = [row[1] for row in rows_of(text, "Native") if row.startswith("▹")]
    assert lit == [str(index) for index in range(2, 2 + count)]
    terminal.press("Enter")
    expect_row(terminal, "Logical", "^ +qsort")
    terminal.press("Enter")
    terminal.expect_gone("▾")

    terminal.press("]")
    expect_line(terminal, CALLS, "calls qsort")
    terminal.press("z", "j")
    terminal.expect("[1 Native]")
    expect_row(terminal, "Native", r"^▶\d main")
    expect_row(terminal, "Logical", "^▹ +main")
    expect_line(terminal, CALLS, "calls sort")
    terminal.press("z")
    terminal.expect("[2 Logical]")
    expect_row(terminal, "Logical", "^▶ +main")
    terminal.press("Enter")
    terminal.expect(f"main at {str(PROGRAMS)[:20]}")


def test_a_session_by_keys_from_main_to_exit_and_again(screen, tmp_path):
    terminal = screen("--no-git", build(CALLS), size=(80, 24), cwd=tmp_path)
    expect_line(terminal, CALLS, "first in main")
    terminal.expect("n next  s step  f finish  c continue  b break", "? help")

    terminal.type(f"L{line_of(CALLS, '/* in leaf')}\nb")
    terminal.expect("Breakpoint 1 set", "[3 calls.c]")
    terminal.press("c")
    expect_row(terminal, "calls.c", "^●▶")
    terminal.press("b")
    terminal.expect("Breakpoint removed")
    terminal.type("\x1b[99;5q")  # an unknown key, which is no q
    terminal.press("n", "n")
    expect_line(terminal, CALLS, "third in leaf")
    terminal.press("j", "C")
    text = expect_line(terminal, CALLS, "last in leaf")
    pc = re.search("pc 0x[0-9a-f]+", text).group()
    terminal.press("S")
    terminal.wait(lambda text: "pc 0x" in text and pc not in text, "another pc")
    terminal.press("f")
    expect_row(terminal, "Logical", "^▶ +compare")

    terminal.type("Wstop.json\n")
    terminal.expect("Saved the report as stop.json")
    saved = json.loads((tmp_path / "stop.json").read_text())
    assert saved["threads"][0]["logical"][0]["function"] == "compare"
    terminal.type("W\n")
    terminal.expect("Saved the report as ltui-report.txt")
    terminal.type("W\n")
    terminal.expect("Saved the report as ltui-report-2.txt")

    terminal.press("c")
    terminal.expect("exited with 3", "r restart", "q leave")
    terminal.press("n")
    terminal.expect_match("^ The program has ended")
    terminal.press("r")
    expect_line(terminal, CALLS, "first in main")
    terminal.press("q")
    terminal.expect("ltui ended with 0")


def test_commands_of_the_command_line_run_in_order(screen):
    commands = ["-x", "next", "-x", "next", "-x", "finish"]
    terminal = screen("--no-git", "-b", "leaf", *commands, build(CALLS))
    expect_row(terminal, "Logical", "^▶ +compare")


def test_an_interrupt_selects_the_users_frame_and_says_that_tasks_are_parked(screen):
    terminal = screen("--no-git", "-b", "pause", build(AWAITS), "wait")
    terminal.expect("stopped at breakpoint 1")
    terminal.press("c")
    terminal.expect("running", "Ctrl-C interrupt")
    terminal.press("C-c")
    terminal.expect("interrupted", "tasks may be parked: a shows them")
    expect_row(terminal, "Logical", "^▶ +main")
    assert re.match(r" ▸ \w*pause: \d frames? of libc", rows_of(terminal.text(), "Logical")[0])


def test_braces_go_round_the_threads(screen):
    terminal = screen("--no-git", "-b", "sort", build(CALLS), "threads", 2)
    terminal.expect("thread 1/3")
    terminal.press("{")
    terminal.expect("thread 3/3")
    expect_row(terminal, "Logical", "^▶ +idle")
    terminal.press("}")
    expect_row(terminal, "Logical", "^▶ +sort")


def test_a_deep_recursion_is_folded_and_counted(screen):
    terminal = screen("--no-git", "-b", "leaf", build(CALLS), "deep", 2999)
    text = expect_row(terminal, "Logical", "main")
    assert [row[1:].split()[0] for row in rows_of(text, "Logical")][
        :-1
    ] == "leaf pong ping pong ↻ ping main".split()
    terminal.expect("↻ 1,498 more times (2 frames)")
    expect_row(terminal, "Native", "3001 main")

    terminal.press("j", "j", "j", "j", "Enter", "PgDn")
    terminal.wait(lambda text: sum("ping" in row for row in rows_of(text, "Logical")) >= 3)
    terminal.type("/main\n")
    expect_row(terminal, "Native", "^▹3001 main")


def test_the_mouse_selects_scrolls_and_sets_breakpoints(screen):
    terminal = screen("--no-git", "-b", "leaf", build(CALLS), env={"TERM": "xterm-256color"})
    text = terminal.expect("stopped at breakpoint 1")

    def mouse(button, part, x=None):
        y, row = next((y, row) for y, row in enumerate(text.split("\n")) if part in row)
        place = f"{button};{(row.index(part) if x is None else x) + 1};{y + 1}"
        terminal.type(f"\x1b[<{place}M" + (f"\x1b[<{place}m" if button == 0 else ""))

    mouse(0, "compare")
    text = expect_line(terminal, CALLS, "calls leaf")
    assert "[1 Native]" in text
    mouse(0, "calls leaf", x=1)
    text = expect_row(terminal, "calls.c", "^●▶.*calls leaf")
    first = int(rows_of(text, "calls.c")[0][2:].split()[0])
    mouse(65, "calls leaf")
    terminal.wait(lambda text: int(rows_of(text, "calls.c")[0][2:].split()[0]) == first + 3)


def test_the_manuals_picture_is_true(screen):
    (picture,) = blocks("docs/screen.md", "text")
    stop = at(AWAITS, "fetches the second")
    assert f"-b {stop} " in blocks("docs/screen.md", "sh")[0]
    terminal = screen("--no-git", "-b", stop, build(AWAITS, CLANG), size=(80, 20))
    terminal.expect("stopped at breakpoint 1")
    terminal.press("j")
    titles = ["Logical", "awaits.cpp"]
    terminal.wait(
        lambda text: all(rows_of(text, title) == rows_of(picture, title) != [] for title in titles),
        f"the picture\n{picture}",
    )
