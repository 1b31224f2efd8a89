"""Where a series of commands stops, by the comments that mark a test program's lines."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Sequence

from support import batch, programs
from support.paths import PROGRAMS


@dataclass(frozen=True)
class Frame:
    function: str
    mark: str
    address: str | None


@dataclass(frozen=True)
class Trace:
    # The logical stack at the first stop, and after each motion, until the program exits.
    stacks: list[list[Frame]]
    report: batch.Json

    @property
    def marks(self) -> list[str]:
        return [stack[0].mark for stack in self.stacks]


def _parse_stack(text: str, source: Path) -> list[Frame]:
    lines = source.read_text().split("\n")
    frames = []
    for row in text.splitlines():
        match = re.fullmatch(r"(.*?)(?: at (\S+):(\d+))?(?:, \w+ in frame (\w+))?", row)
        assert match
        function, file, line, address = match.groups()
        mark = lines[int(line) - 1].partition("// ")[2] if file == source.name else ""
        frames.append(Frame(function, mark or f"{file}:{line}", address))
    return frames


def trace(
    source: str, program: Path, stop_at: Sequence[str], commands: Sequence[str], *arguments: str
) -> Trace:
    """A place to stop at is a function, or `// ` and a line's mark."""
    places = [programs.at(source, place) if place.startswith("//") else place for place in stop_at]
    options = [word for place in places for word in ("-b", place)] + ["-x", "abt"]
    for command in commands:
        options += ["-x", command, *([] if " " in command else ["-x", "abt"])]
    report = batch.report("--no-git", *options, program, *arguments)
    outputs = [entry["output"] for entry in report["commands"] if entry["command"] == "abt"]
    stacks = [_parse_stack(text, PROGRAMS / source) for text in outputs if " at " in text]
    return Trace(stacks, report)


def places(
    program: Path,
    breakpoints: Sequence[str],
    motions: Sequence[str],
    *arguments: object,
    probe: str = "frame info",
) -> tuple[list[tuple[str, int]], batch.Json]:
    """The file and line of the first stop, and after each motion until the program exits."""
    options = [word for place in breakpoints for word in ("-b", place)] + ["-x", probe]
    for motion in motions:
        options += ["-x", motion, "-x", probe]
    report = batch.report("--no-git", *options, program, *arguments)
    outputs = [entry["output"] for entry in report["commands"] if entry["command"] == probe]
    found = [re.search(r" at ([^\s:]+):(\d+)", text) for text in outputs if "error:" not in text]
    return [(match[1], int(match[2])) if match else ("", 0) for match in found], report
