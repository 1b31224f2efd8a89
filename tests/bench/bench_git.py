"""Annotations and the blame gutter against git blame, on generated histories."""

import random
import subprocess
import time
from functools import partial
from pathlib import Path
from typing import IO, Iterator

from bench.measure import Cost, Row, cold, cost_of, medians
from support import batch, programs
from support.history import git
from support.paths import LTUI
from support.screen import Screen

DEPTH = 8
LINES = 600
USUAL_COMMITS = 10_000
SOURCE_EDITS = 4000
FIRST_TIME = 1_500_000_000


def first_version(level: int) -> list[str]:
    """Each file's function calls the next one's, from a line that no later commit touches."""
    name = f"level{level}" if level else "main"
    call = f"level{level + 1}();" if level + 1 < DEPTH else "__builtin_trap();"
    notes = [f"// note {number} of level {level}" for number in range(LINES)]
    half = LINES // 2
    head = [f"int level{level + 1}(void);", f"int {name}(void) {{", "    int begun = 0;"]
    return [*head, *notes[:half], f"    {call}", *notes[half:], "}"]


def write_history(stream: IO[str], commits: int) -> None:
    dice = random.Random(1)
    sources = {f"src/part{level}/level.c": first_version(level) for level in range(DEPTH)}
    for number in range(commits):
        if number == 0:
            changed = sources
        elif number == commits - 1:
            sources["src/part0/level.c"][2] = "    int begun = 1;"
            changed = sources
        elif dice.randrange(commits) < SOURCE_EDITS:
            path, lines = dice.choice(list(sources.items()))
            at = dice.choice([i for i, line in enumerate(lines) if line.startswith("//")])
            lines[at : at + 1] = [f"// edit {number}.{i}" for i in range(dice.randrange(3))]
            changed = {path: lines}
        else:
            changed = {f"src/other{number % 20}/{dice.randrange(30)}.txt": [str(number)]}
        author = f"First Author <first@example.invalid> {FIRST_TIME + number * 600} +0000"
        stream.write(f"commit refs/heads/main\ncommitter {author}\ndata <<.\nChange\n.\n")
        for path, lines in changed.items():
            stream.write(f"M 644 inline {path}\ndata <<.\n" + "\n".join(lines) + "\n.\n")


def generate(folder: Path, commits: int) -> None:
    git(folder.parent, "init", "-q", "-b", "main", folder.name)
    command = ["git", "-C", str(folder), "fast-import", "--quiet"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, text=True) as importer:
        assert importer.stdin
        write_history(importer.stdin, commits)
    git(folder, "repack", "-adfq")
    git(folder, "commit-graph", "write", "--reachable")
    git(folder, "reset", "-q", "--hard")
    subprocess.run(["gcc", "-g", *folder.glob("src/*/*.c"), "-o", folder / "deep"], check=True)


def stack_rows(folder: Path, commits: int) -> Iterator[Row]:
    program = folder / "deep"
    is_usual = commits == USUAL_COMMITS
    frames = batch.logical(batch.report(program))
    first = git(folder, "rev-list", "--max-parents=0", "HEAD")
    assert [frame["git"]["commit"] for frame in frames] == [first] * DEPTH

    def blame_each() -> Cost:
        blames = [("-L", f"{frame['line']},+1", frame["file"]) for frame in frames]
        return Cost(sum(cost_of("git", "-C", folder, "blame", *line).seconds for line in blames))

    annotate = partial(cost_of, LTUI, "--json", program)
    plain = partial(cost_of, LTUI, "--json", "--no-git", program)
    once, again, bare, peer = medians(
        [partial(cold, annotate), annotate, plain, blame_each], rounds=3 if is_usual else 1
    )
    work = f"annotate {DEPTH} frames in {DEPTH} files, each line {commits:,} commits old"
    for cost, remark, goal in (once, "cold", 1), (again, "a second time", 0.05):
        added = Cost(max(cost.seconds - bare.seconds, 0))
        yield Row(work, added, "git blame -L", peer, goal, f"{remark}; beyond --no-git")


def gutter_row(folder: Path, commits: int) -> Row:
    """The only frame stands on a line of the last commit, so no history is read before the key."""
    source = folder / "src" / "part0" / "level.c"
    first = git(folder, "rev-list", "--max-parents=0", "HEAD")

    def press_the_key() -> Cost:
        screen = Screen(folder / "deep")
        try:
            screen.expect("int begun", "First Author")
            start = time.perf_counter()
            screen.press("A")
            screen.expect(first[:7])
            return Cost(time.perf_counter() - start)
        finally:
            screen.close()

    is_usual = commits == USUAL_COMMITS
    own, peer = medians(
        [partial(cold, press_the_key), lambda: cost_of("git", "-C", folder, "blame", source)],
        rounds=3 if is_usual else 1,
    )
    work = f"blame gutter of {LINES} lines, {commits:,} commits"
    return Row(
        work,
        own,
        "git blame",
        Cost(peer.seconds),
        goal=3 if is_usual else None,
        remark="from key to screen",
    )


def rows() -> Iterator[Row]:
    for commits in (USUAL_COMMITS, 10 * USUAL_COMMITS):
        folder = programs.cached(
            "history", [Path(__file__)], commits, lambda folder: generate(folder, commits)
        )
        yield from stack_rows(folder, commits)
        yield gutter_row(folder, commits)
