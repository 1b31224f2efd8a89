"""Follows the tutorial: types its commands, presses its keys, and waits for its pictures."""

import os
import re
import sys
from pathlib import Path

import pytest

from support.paths import BUILD, ROOT

PAGE = (ROOT / "docs/tutorial.md").read_text()
STEP = re.compile(r"^```(sh|screen)\n(.*?)^```$|Press `(\S+)`", re.MULTILINE | re.DOTALL)
KEYS = {"Esc": "Escape"}
OPPOSITE = {"'rent'": "'savings'", "'savings'": "'rent'"}
# Addresses, ages, ids of processes and descriptors, and the interpreter's version and columns.
VARYING = re.compile(r"0x\w+|\b\d+(w|mo|y)\b|(pid|thread|fd) \d+|python3\S*|(?<=\d):\d+")
DRAWING = re.compile(r"[─│┃┌┐└┘\[\]]")


def words(row):
    return " ".join(DRAWING.sub(" ", VARYING.sub("_", row)).split())


def shows(picture, text):
    """A wider screen has more of a row that was cut, and numbers its panes otherwise."""
    rows = [words(row) for row in text.splitlines()]
    parts = [
        re.sub(r"^\d (?=[A-Za-z])|(, \w*)?….*|\? help", "", words(row))
        for row in picture.splitlines()
    ]
    return all(any(part.strip() in row for row in rows) for part in parts)


def mirrored(picture):
    """As it is where the deadlock's other task comes first."""
    return re.sub(r"'rent'|'savings'", lambda name: OPPOSITE[name[0]], picture)


@pytest.mark.parametrize("size", [(80, 24), (160, 50)], ids=str)
def test_it_goes_as_it_says(screen, tmp_path, size):
    path = f"{BUILD}:{Path(sys.executable).parent}:{os.environ['PATH']}"
    shell = ["env", f"HOME={tmp_path}", f"PATH={path}", "PS1=ready$ ", "bash", "--norc"]
    terminal = screen("--version", size=size)
    terminal.tmux("respawn-pane", "-k", "-c", str(ROOT), *shell)
    steps = STEP.findall(PAGE)
    assert len(steps) > 15
    views = [str, mirrored]
    for kind, block, key in steps:
        if kind == "sh":
            terminal.expect_match(r"ready\$$")
            terminal.type(block)
        elif kind == "screen":
            text = terminal.wait(
                lambda text: any(shows(view(block), text) for view in views), block
            )
            views = [view for view in views if shows(view(block), text)]
        else:
            before = terminal.text(colours=True)
            terminal.press(KEYS.get(key, key))
            terminal.wait(lambda _: terminal.text(colours=True) != before, f"an answer to {key}")
