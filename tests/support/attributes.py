"""Reads attributes out of a screen that was captured with its colours."""

import re

UNDERLINE, REVERSE = 4, 7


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
