"""Programs that hang, and what a report says that they wait for."""

from contextlib import contextmanager
from pathlib import Path
from typing import Iterator

from support import rust
from support.batch import Json, shown
from support.paths import PROGRAMS
from support.targets import running

CRATE = PROGRAMS / "waits" / "crate"


def rust_scenes(profile: str) -> Path:
    return rust.build(profile, "waits", CRATE)


@contextmanager
def hung(*command: object) -> Iterator[tuple[int, list[str]]]:
    """Its id and the words of its first line, once all its threads sleep."""
    with running(command) as process:
        assert process.stdout
        words = process.stdout.readline().split()
        assert words, "it has ended"
        rust.wait_until_idle(process.pid)
        yield process.pid, words


def short(function: str | None) -> str:
    return (function or "").split("::{")[0].split("::")[-1]


def task_waits(parsed: Json) -> dict[str, Json]:
    """By the innermost function of each group."""
    named = [(shown(task["frames"]), task["wait"]) for task in parsed["tasks"]]
    return {short(frames[0]["function"]): wait for frames, wait in named if frames}


def holder_functions(wait: Json) -> list[str]:
    return sorted(short(holder["function"]) for holder in wait["holders"])


def cycles(parsed: Json, by_thread_name: bool = False) -> list[list[str]]:
    """The functions of each, from the least."""
    names = {thread["id"]: thread["name"] for thread in parsed["threads"]}
    found = []
    for cycle in parsed["deadlocks"]:
        parties = [names[p["thread"]] if by_thread_name else short(p["function"]) for p in cycle]
        first = parties.index(min(parties))
        found.append(parties[first:] + parties[:first])
    return sorted(found)
