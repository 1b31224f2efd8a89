"""Reads panes and attributes out of a captured screen."""

import re

from support.screen import Screen


def pane(text: str, title: str) -> list[str]:
    """The rows inside the pane whose title holds `title`; none if it is not on screen."""
    lines = text.split("\n")
    for top, line in enumerate(lines):
        for box in re.finditer("┌[^┐]*┐", line):
            if title in box.group():
                rows = []
                for below in lines[top + 1 :]:
                    if below[box.start() : box.start() + 1] != "│":
                        break
                    rows.append(below[box.start() + 1 : box.end() - 1].rstrip(" │┃"))
                return [row for row in rows if row]
    return []


def expect_row(terminal: Screen, title: str, pattern: str) -> str:
    """The first screen on which a row of that pane matches."""
    return terminal.wait(
        lambda text: any(re.search(pattern, row) for row in pane(text, title)),
        f"{pattern} in {title}",
    )


def spans(coloured: str, attribute: int) -> list[tuple[int, int, str]]:
    """Row, column and text of each stretch with that SGR attribute, such as 7 for reverse."""
    found = []
    active = False
    for row, line in enumerate(coloured.split("\n")):
        column = 0
        for index, part in enumerate(re.split("\x1b\\[([0-9;:]*)m", line)):
            if index % 2:
                for code in re.sub(r"[34]8;5;\d+", "colour", part).split(";"):
                    ends = code in ("", "0", str(20 + attribute))
                    active = code == str(attribute) or (active and not ends)
            elif part:
                if active:
                    found.append((row, column, part))
                column += len(part)
    return found
