"""Attaching to a program that is stuck."""

import re

from support.boxes import expect_in
from support.manual import blocks
from support.programs import GCC, build, line_of
from support.waits import hung

BANK = "waits/bank.cpp"


def without_ids(text):
    """The rows of the waits pane."""
    rows = text[text.index("Waits") :].splitlines()[1:7]
    return [re.sub(r"0x\w+|thread \d+| ", "", row) for row in rows]


def test_it_opens_on_the_deadlock_and_keys_go_round_it(screen):
    def at(mark, words):
        return ltui.expect_match(rf"{mark} +{line_of(BANK, words)} .*{words}")

    with hung(build(BANK, GCC)) as (pid, _):
        ltui = screen("--no-git", "-p", pid, size=(100, 24))
        ltui.expect("there is a deadlock", "Waits: 1 deadlock")
        at("▶", "// posts")
        # The deadlock is shown before the other waits have been gathered.
        ltui.wait(lambda text: without_ids(text) == without_ids(blocks("README.md", "waits")[0]))
        ltui.press(">")
        at("◆", "// audits")
        # The thread took its lock one frame above the one that waits.
        ltui.press(">")
        at("▶", "// transfers")
        ltui.press("<")
        at("◆", "// audits")
        ltui.press("<")
        at("▶", "// posts")
        ltui.press("<")
        ltui.expect("no waiter to go back to")


def test_threads_and_tasks_say_what_they_wait_for(screen):
    with hung(build(BANK, GCC)) as (pid, _):
        ltui = screen("--no-git", "-p", pid, size=(160, 50))
        ltui.expect("Waits: 1 deadlock")
        ltui.press("Y", "t")
        expect_in(ltui, "Threads", "post_entry.*mutex ledger, held by task")
        ltui.press("t", "a")
        expect_in(ltui, "Tasks", r"312 × serve.*mutex accounts", "audit.*deadlock")
        lines = ltui.text().splitlines()
        top = next(i for i, line in enumerate(lines) if re.search(r"\d Tasks", line))
        assert len(lines[top + 1 : -2]) == 4, "a row for each group, and no more"
