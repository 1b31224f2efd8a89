"""Breakpoints that print and go on, and those that hold for one task."""

import re

import pytest

from support import batch
from support.programs import CLANG, GCC, at, build
from support.sbpf import commands

CLIENTS = "stops/clients.cpp"
STORES = at(CLIENTS, "// stores")


def debug(*arguments, compiler=CLANG):
    return batch.report("--no-git", *arguments, build(CLIENTS, compiler))


@pytest.mark.parametrize("compiler", [CLANG, GCC])
def test_each_line_has_its_values_and_its_task(compiler):
    report = debug("-b", f'{STORES} log "SET {{key}} #{{turn + 1}} {{{{x}}}}"', compiler=compiler)
    assert (report["stop"]["reason"], report["warnings"]) == ("exit", [])
    lines = [
        re.fullmatch(r'\[task (0x\w+)\] SET "(\w+)\\x1b.*" #(\d) \{x\}', line)
        for line in report["logs"]
    ]
    assert [line.group(2, 3) for line in lines] == [
        (peer, turn) for turn in "123" for peer in ("ada", "bob", "cy")
    ]
    assert len({line[1] for line in lines}) == len({line.group(1, 2) for line in lines}) == 3


def test_a_condition_a_step_and_code_outside_any_task():
    report = debug(
        "-b", 'store if turn == 2 && key != "a log " log "{turn}"', "-b", 'main log "up"'
    )
    assert [re.sub(r" \w+\]", "]", line) for line in report["logs"]] == ["[thread] up"] + [
        "[task] 2"
    ] * 3

    report = debug("-b", at(CLIENTS, "next.resume"), "-x", 'b store log "{turn}"', "-x", "next")
    assert (report["stop"]["reason"], len(report["logs"])) == ("step", 1)


@pytest.mark.parametrize(
    "line, cause",
    [
        ('b store log "{turn"', "lone brace"),
        ('b store log "{nobody}"', "the expression 'nobody' cannot be evaluated"),
        ('b store log "a" if turn', "message last"),
        ("b store in task 12", "no task"),
        ("b store in task", "belongs to no task"),
        ("breakpoint set -n store -C 'p turn'", 'log "'),
        ("br s -n store -G true", 'log "'),
        ("breakpoint command add -o 'p turn' 1", 'log "'),
        ("display total", "does not work here"),
    ],
)
def test_what_cannot_work_is_refused(line, cause):
    report = debug("-b", "main", "-x", line, "-x", "c")
    assert (
        report["commands"][0]["output"].startswith("error")
        and cause in report["commands"][0]["output"]
    )
    assert (report["stop"]["reason"], report["logs"]) == ("exit", [])


def test_a_condition_may_mention_an_option():
    report = debug("-b", "main", "-x", "breakpoint set -n store -c 'turn == 3 -C'")
    assert "do not run here" not in report["commands"][0]["output"]


def test_a_breakpoint_for_one_task_and_its_end_at_a_restart():
    asked = commands(
        "b store in task", "breakpoint delete 1", "c", "p key", "p turn", "c", "p turn", "run"
    )
    report = debug("-b", f"{STORES} if key[0] == 'b'", *asked)
    values = [
        entry["output"].split()[-1] for entry in report["commands"] if entry["command"] == "p turn"
    ]
    assert '"bob' in report["commands"][3]["output"] and values == ["1", "2"]
    assert report["stop"]["reason"] == "exit" and "its task has ended" in report["warnings"][0]

    logs = debug("-b", 'store log "{key}"')["logs"]
    task = re.match(r"\[task (\w+)", logs[2])[1]
    assert debug("-b", f'store in task {task} log "{{key}}"')["logs"] == logs[2::3]


def test_a_task_is_known_far_down_a_recursion():
    logs = debug("-b", 'store log "{turn}"')["logs"]
    task = re.match(r"\[task (\w+)", logs[2])[1]
    assert debug("-b", f'bottom in task {task} log "{{turn}}"')["logs"] == logs[2::3]


def test_the_command_line_has_no_selected_task():
    assert "no task is selected yet" in debug("-b", "store in task")["warnings"][0]
