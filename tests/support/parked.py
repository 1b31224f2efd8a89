"""What the tests of parked tasks share."""

import subprocess
from collections import Counter
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator

from support.batch import Json, shown
from support.targets import allow_attach


def chain(task: Json) -> str:
    """The functions of a group that are not folded, innermost first."""
    return " ".join(frame["function"] for frame in shown(task["frames"]))


def counts(report: Json) -> Counter[str]:
    """How many chains there are of each "STATE FUNCTION...", with "?" before an unverified one."""
    counts: Counter[str] = Counter()
    for task in report["tasks"]:
        counts[f"{'' if task['verified'] else '?'}{task['state']} {chain(task)}"] += task["count"]
    return counts


@contextmanager
def hung(program: Path, *arguments: object) -> Iterator[int]:
    """The id of a running program, once it has printed its first line."""
    command = [str(program), *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, preexec_fn=allow_attach) as process:
        try:
            assert process.stdout and process.stdout.readline(), "the program ended"
            yield process.pid
        finally:
            process.kill()
