"""Reads and drives one pane of the screen, found by its title."""

import re

from support.screen import Screen


def box(text: str, title: str) -> str:
    """The pane whose title starts so, with its title and footer; empty where it is not shown."""
    lines = text.split("\n")
    for top, line in enumerate(lines):
        found = re.search(rf"┌[\[ ](\d+ )?{re.escape(title)}[^┐]*┐?", line)
        if found:
            left, right = found.span()
            rows = []
            for below in lines[top:]:
                rows.append(below[left + 1 : right - 1].rstrip())
                if below[left : left + 1] == "└":
                    break
            return "\n".join(rows)
    return ""


def expect_in(screen: Screen, title: str, *patterns: str) -> str:
    """The pane, once it matches every pattern."""

    def matches(text: str) -> bool:
        return all(re.search(pattern, box(text, title), re.MULTILINE) for pattern in patterns)

    return box(screen.wait(matches, f"{patterns} in {title}"), title)


def rows_of(text: str, title: str) -> list[str]:
    """The rows inside that pane which are not blank."""
    # After wide characters a row's slice takes in the border.
    return [row.rstrip(" │┃") for row in box(text, title).split("\n")[1:-1] if row]


def expect_row(screen: Screen, title: str, pattern: str) -> str:
    """The whole screen, once a row inside that pane matches."""
    return screen.wait(
        lambda text: any(re.search(pattern, row) for row in rows_of(text, title)),
        f"{pattern} in {title}",
    )


def enter(screen: Screen, key: str, text: str) -> None:
    """Answers the prompt that the key opens."""
    screen.type(key + text)
    screen.press("Enter")


def go_to(screen: Screen, text: str) -> None:
    """Puts the focused pane's cursor on the next row that holds the text."""
    enter(screen, "/", text)
