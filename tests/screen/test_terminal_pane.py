import os
import re
import termios

import pytest
from support.boxes import enter, expect_in, go_to
from support.programs import build
from support.targets import child_named


@pytest.fixture
def talker():
    return build("panes/talker.c", flags=("-O0", "-lncursesw"))


def test_output_waits_behind_a_sign_and_the_program_takes_input(screen, talker):
    ltui = screen("--no-git", "-r", talker, size=(80, 24))
    text = ltui.expect("new output (T)", "Native", "Logical")
    assert "your name" not in text
    assert ltui.tmux("display-message", "-p", "#{pane_title}").strip() != "a title"

    ltui.press("T")
    rows = expect_in(ltui, "Terminal", r"^your name\?").split("\n")
    assert rows[1] == f"size 78x{len(rows) - 2}"
    assert "new output" not in ltui.text()

    ltui.press("Enter")
    ltui.type("quix")
    ltui.press("BSpace", "C-]")
    expect_in(ltui, "Terminal", r"name\? qui$", "Enter to type")
    ltui.press("Enter")
    ltui.type("që")
    ltui.press("Enter")
    expect_in(ltui, "Terminal", "^greetings, quiqë$")
    ltui.expect("exited with 3")
    ltui.resize(30, 6)
    ltui.expect_gone("size 78")
    go_to(ltui, "size")
    ltui.expect("size 78")
    ltui.press("q")
    ltui.expect("ltui ended with 0")


def test_a_curses_program_is_resized_steered_and_stopped(screen, talker):
    ltui = screen("--no-git", "-r", talker, "menu", size=(80, 24))
    ltui.expect("new output")
    ltui.press("T", "O")
    ltui.expect("choice 0 on 78x20", "corner")
    ltui.press("Enter", "Down", "Down", "Up")
    ltui.expect("choice 1 on 78x20")
    ltui.resize(100, 30)
    ltui.expect("choice 1 on 98x26", "corner")

    ltui.press("C-]", "C-c")
    ltui.expect_gone("running")
    ltui.press("c")
    ltui.expect("running")
    ltui.press("Enter", "q")
    assert "corner" not in ltui.expect("chose 1", "exited with 0")


def test_a_restart_gives_the_program_its_terminal_as_new(screen, talker):
    def is_cooked():
        program = child_named(ltui.pid(), talker.name[:15])
        with open(os.open(f"/proc/{program}/fd/0", os.O_RDONLY | os.O_NOCTTY)) as terminal:
            return bool(termios.tcgetattr(terminal)[3] & termios.ECHO)

    ltui = screen("--no-git", talker, "menu", size=(80, 24))
    ltui.expect("stopped at main")
    ltui.press("T", "c")
    ltui.expect("choice 0")
    assert not is_cooked()
    enter(ltui, ":", "run")
    assert "choice 0" not in ltui.expect("stopped at main")
    assert is_cooked()


def test_ten_megabytes_during_resizes_lose_nothing_of_the_end(screen, talker):
    ltui = screen("--no-git", talker, "flood")
    expect_in(ltui, "Logical", "main")
    ltui.press("T", "c")
    expect_in(ltui, "Terminal", "quick brown fox")
    for size in [(80, 24), (30, 8), (160, 50), (10, 3), (120, 40)] * 4:
        ltui.resize(*size)
    ltui.expect("exited with 0")
    ltui.press("O")
    # What was printed on a narrow terminal stays wrapped.
    end = "124999thequickbrownfoxjumpsoverthelazydog,againandagain,日本語floodover"
    ltui.wait(lambda text: end in re.sub(r"[\s│┃]", "", text), "the last two lines")


def test_endless_output_starves_no_key(screen, talker):
    ltui = screen("--no-git", "-r", talker, "chatter")
    ltui.expect("new output")
    ltui.press("T")
    expect_in(ltui, "Terminal", "^y\ny$")
    ltui.press("C-c")
    expect_in(ltui, "Logical", "chatter")
    ltui.press("q")
    ltui.expect("ltui ended with 0")
