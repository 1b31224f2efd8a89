"""A paste is text, and an Alt key is one key."""

import hashlib
import shutil
import time

from support.boxes import expect_in
from support.programs import build
from support.raw_terminal import RawTerminal

CALLS = "screen/calls.c"
IGNORED = "this one was ignored"


def test_a_paste_outside_a_prompt_does_nothing(screen):
    ltui = screen("--no-git", build(CALLS), env={"VISUAL": "true"})
    ltui.expect("stopped at main")
    # The editor has the terminal without the marks, and ltui must ask for them again.
    for keys in ([], ["e"]):
        ltui.press(*keys, "~")
        ltui.expect("does nothing here")
        ltui.paste("cq\necho second line\n")
        text = ltui.expect(IGNORED, "stopped at main")
        assert "second line" not in text
    ltui.paste("q" * (2**20 + 1))
    ltui.expect("a paste may have 1 MiB", "stopped at main")


def test_a_prompt_takes_a_paste_as_one_line_and_waits_for_enter(screen):
    ltui = screen("--no-git", build(CALLS))
    ltui.expect("stopped at main")
    ltui.type(":expression ")
    ltui.paste("40\n+\t\x032\n")
    ltui.expect_match(r"expression 40 \+ 2$")
    ltui.paste("0" * 4000)
    ltui.expect("a prompt holds 4000 bytes")
    ltui.press("Enter")
    ltui.expect("= 42")


def test_the_program_gets_all_of_a_long_paste(screen):
    text = "".join(f"line {number} ë\n" for number in range(20_000))
    ltui = screen("--no-git", "-r", shutil.which("md5sum"))
    ltui.expect("running")
    ltui.press("T", "Enter")
    ltui.expect("typing")
    ltui.paste(text)
    ltui.press("C-d")
    expect_in(ltui, "Terminal", hashlib.md5(text.encode()).hexdigest())


def test_a_paste_that_comes_in_pieces_is_still_one():
    with RawTerminal("--no-git", build(CALLS)) as terminal:
        terminal.await_picture("first in main")
        for piece in ("\x1b[20", "0~q", "q\x1b", "[2", "0q\x1b[201", "~"):
            terminal.send(piece)
            time.sleep(0.06)
        terminal.expect("ignored")
        terminal.await_picture("stopped at main")


def test_an_alt_key_is_neither_escape_nor_its_letter(screen, private_home):
    config = private_home / "config/ltui/config.ini"
    config.parent.mkdir(parents=True)
    config.write_text("[keys]\nthreads = alt+t\n")
    ltui = screen("--no-git", build(CALLS))
    ltui.expect("stopped at main")
    ltui.press("M-t")
    ltui.expect("Threads")
    ltui.press("M-q")
    ltui.expect("Alt-q does nothing here", "Threads")
    ltui.type(":expression 4")
    ltui.press("M-q", "M-BSpace", "2", "Enter")
    ltui.expect("= 42")
