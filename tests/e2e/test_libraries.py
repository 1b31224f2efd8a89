"""Await chains through the combinators of real libraries, against the program's own record."""

import pytest

from support import batch, libraries, parked, programs
from support.compilers import PLAIN, Build
from support.libraries import ASIO, COBALT, FOLLY, SHAPES, comparison

EVERY_BUILD = [(library, build) for library in libraries.ALL for build in library.builds()]
CLANG = Build("clang", "-O0")


def last_frames(library, build, chain):
    tasks = comparison(library, build).report["tasks"]
    return [task["frames"][-1] for task in tasks if parked.chain(task) == chain]


@pytest.mark.parametrize("library, build", EVERY_BUILD, ids=str)
def test_every_link_is_found_and_none_is_false(library, build):
    result = comparison(library, build)
    assert result.links >= 13
    assert (dict(result.missing), result.false) == ({}, [])
    assert result.report["warnings"] == []


@pytest.mark.parametrize("library, build", EVERY_BUILD, ids=str)
def test_no_chain_ends_in_silence(library, build):
    for task in comparison(library, build).report["tasks"]:
        last = task["frames"][-1]
        assert task["state"] == "waiting"
        assert last["root"] or "could not be found" in last["note"], parked.chain(task)


@pytest.mark.parametrize("build", PLAIN, ids=str)
def test_each_root_has_its_reason(build):
    roots = {
        chain: [frame["root"] for frame in last_frames(SHAPES, build, chain)]
        for chain in ("producer", "consumer", "forked", "received", "leaf root")
    }
    assert roots.pop("leaf root")[0].endswith("blocks on it, in main")
    assert roots == {
        "producer": ["detached"],
        "consumer": ["spawned without an awaiter"],
        "forked": ["spawned; owner does not await it now"],
        "received": ["spawned; owner does not await it now"],
    }


@pytest.mark.parametrize("build", SHAPES.builds(), ids=str)
def test_a_link_that_only_the_awaiter_shows_is_inferred(build):
    (table,) = last_frames(SHAPES, build, "numbered table")
    assert not table["exact"] and "not confirmed" in table["note"]


@pytest.mark.parametrize("build", SHAPES.builds(), ids=str)
def test_a_thread_in_sync_wait_shows_the_chain_that_runs_on_another(build):
    report = batch.report("-b", "checkpoint", SHAPES.program(build), "running")
    worker, waiter = (batch.shown(thread["logical"]) for thread in report["threads"])
    chain = ["leaf", "via", "running_root"]
    assert [frame["function"] for frame in worker] == ["checkpoint", *chain]
    assert worker[-1]["root"] == f"thread {report['threads'][1]['id']} blocks on it, in main"
    assert [frame["function"] for frame in waiter] == [*chain, "main"]
    assert waiter[0]["line"] == worker[1]["line"] and "another thread" in waiter[0]["note"]


@pytest.mark.parametrize("build", FOLLY.builds(), ids=str)
def test_a_thread_in_blocking_wait_shows_its_chain_and_executors_are_folded(build):
    stacks = [
        [frame["function"] for frame in batch.shown(thread["logical"])]
        for thread in comparison(FOLLY, build).report["threads"]
    ]
    assert stacks.count(["root", "main"]) == 1
    assert not [name for stack in stacks for name in stack if "folly" in name]
    (root,) = last_frames(FOLLY, build, "leaf executor root")
    assert root["root"].endswith("blocks on it, in main")


@pytest.mark.parametrize(
    "library, operations",
    [
        (ASIO, {"async_wait", "async_read_until", "async_receive"}),
        (COBALT, {"async_wait", "race", "read"}),
        (FOLLY, {"never", "dequeue"}),
    ],
    ids=str,
)
def test_what_is_awaited_is_in_the_programs_words(library, operations):
    assert {task["waits_on"] for task in comparison(library, CLANG).report["tasks"]} == operations


@pytest.mark.parametrize("library", [COBALT, FOLLY, ASIO, SHAPES], ids=str)
@pytest.mark.parametrize("which", [0, 2], ids=["clang", "gcc"])
def test_step_enters_a_branch_of_a_combinator(library, which, tmp_path):
    config = tmp_path / "config.ini"
    config.write_text("[frames]\nfold = */record.h\n")
    source = f"libraries/{library.source}"
    report = batch.report(
        *("--config", config, "-b", programs.at(source, "// awaits two")),
        *("-x", "breakpoint delete -f", "-x", "step"),
        library.program(library.builds()[which]),
    )
    top = batch.logical(report)[0]
    # Cobalt's promise starts as it is called, before any task does.
    name = "eager" if library == COBALT else "leaf"
    assert report["stop"]["reason"] == "step"
    assert (top["function"], top["line"]) == (name, programs.line_of(source, f'self("{name}"'))


def test_the_user_can_unfold_a_library(tmp_path):
    config = tmp_path / "config.ini"
    config.write_text("[frames]\nunfold = shapes::when_any\n")
    report = batch.report("--config", config, "--tasks", "-b", "checkpoint", SHAPES.program(CLANG))
    assert parked.counts(report)["waiting leaf shapes::when_any any"] == 6
