"""Parked coroutines, fibers and futures on AArch64: under QEMU, and in cores."""

import json
import re
from collections import Counter

import pytest

from support import batch, emulator, parked, programs, rust
from support.compilers import AARCH64
from support.fibers import BOOST_FIBER, CONTEXT, UCONTEXT
from support.targets import functions
from support.waits import cycles, holder_functions, task_waits

CLANG_O0, GCC_O0, CLANG_O2, GCC_O2 = AARCH64
GCC = "aarch64-linux-gnu-gcc-12"
BOOST = [f"-L{emulator.LIBRARIES}/lib/aarch64-linux-gnu", "-l:libboost_fiber.a"]
BOOST += ["-l:libboost_context.a", "-w"]


@pytest.fixture(params=["plain", "signed and tagged"])
def flags(request, monkeypatch):
    if request.param == "plain":
        return []
    for name, value in emulator.TAGGED.items():
        monkeypatch.setenv(name, value)
    return emulator.SIGNED


def innermost(parsed):
    """How many tasks there are of each state and innermost function."""
    counts = Counter()
    for task in parsed["tasks"]:
        counts[f"{task['state']} {batch.shown(task['frames'])[0]['function']}"] += task["count"]
    return counts


@pytest.mark.parametrize("build, threads", [(CLANG_O0, 1), (GCC_O2, 2)], ids=str)
def test_the_counts_of_coroutines_are_the_programs_own(build, threads, flags):
    program = build.of("tasks/population.cpp", *flags)
    result = batch.run("--json", "--tasks", "-b", "checkpoint", program, 1, 4000, threads)
    report = json.loads(result.stdout)
    own = {chain: int(n) for n, chain in re.findall(r"round 0: (\d+) (.*)", result.stderr)}
    assert sum(own.values()) > 200 and parked.counts(report) == own
    assert [text for text in report["warnings"] if emulator.NO_MAP not in text] == []


def test_a_tagged_pointer_is_shown_whole_and_followed(monkeypatch):
    for name, value in emulator.TAGGED.items():
        monkeypatch.setenv(name, value)
    asked = ["-x", "p fibers", "-x", "p fibers->next->name"]
    place = programs.at(UCONTEXT, "// all parked")
    report = batch.report("-b", place, *asked, programs.build(UCONTEXT, GCC, emulator.SIGNED), 3)
    pointer, name = (entry["output"] for entry in report["commands"])
    assert int(re.search(r"0x\w+", pointer)[0], 16) >> 56 and '"client 3"' in name


@pytest.mark.parametrize(
    "build, flags",
    [(GCC_O0, "plain"), (CLANG_O2, "signed and tagged")],
    indirect=["flags"],
    ids=str,
)
def test_boost_context_coroutine2_and_spawn(build, flags):
    program = build.of(CONTEXT, *BOOST, *flags)
    parsed = batch.report("--no-git", "--tasks", "--locals", "-b", "puts", program, 10)
    assert innermost(parsed) == {
        "waiting read_request": 10,
        "waiting doze": 2,
        "waiting count_up": 1,
        "not_started <fiber>": 1,
    }
    frame = batch.shown(parsed["tasks"][0]["frames"])[0]
    assert (frame["line"], frame["exact"]) == (programs.line_of(CONTEXT, "// waits"), True)


def test_boost_fibers_waits_and_deadlock():
    parsed = batch.report("--no-git", "--tasks", "-b", "puts", GCC_O0.of(BOOST_FIBER, *BOOST), 5)
    wait = task_waits(parsed)["queue"]
    assert (wait["kind"], wait["name"], holder_functions(wait)) == ("mutex", "ledger", ["transfer"])
    assert cycles(parsed) == [["audit", "transfer"]]


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_a_ucontext_is_doubted_unless_a_rule_vouches_for_it(level, flags, tmp_path):
    """Four of the program's have finished, which leaves no trace."""
    command = ["-b", "puts", programs.build(UCONTEXT, GCC, [level, *flags]), 20]
    parsed = batch.report("--no-git", "--tasks", *command)
    assert parked.counts(parsed)["waiting yield read_request serve"] == 20
    assert innermost(parsed)["not_started finish"] == 1
    for task in parsed["tasks"]:
        assert "may have finished" in task["frames"][0]["note"] and not task["frames"][0]["exact"]

    rule = "fibers = fibers\nnext = item->next\nregisters = item->context\nwhen = !item->is_done\n"
    (tmp_path / "rule.ini").write_text(f"[fibers]\n{rule}")
    parsed = batch.report("--no-git", "--tasks", "--rules", tmp_path / "rule.ini", *command)
    assert parked.counts(parsed) == {
        "waiting yield read_request serve": 20,
        "not_started finish": 1,
    }
    assert all(frame["exact"] for task in parsed["tasks"] for frame in task["frames"])


@pytest.mark.parametrize(
    "mode, function", [(0, "<fiber at its end>"), (1, "by_setcontext"), (2, "by_signal")]
)
def test_other_ways_to_park_a_ucontext(mode, function):
    program = programs.build("fibers/corners.c", GCC, ["-O2"])
    parsed = batch.report("--no-git", "--tasks", "-b", "checkpoint", program, mode)
    [task] = parsed["tasks"]
    # QEMU 7 returns from a handler through code that has no symbol.
    assert (task["state"], functions(batch.shown(task["frames"]))) == ("waiting", [function])


def test_a_step_stays_in_its_fiber_while_others_pass_its_lines():
    start = ["--no-git", "--locals", "-b", programs.at(UCONTEXT, "// waits") + " if client == 2"]
    for commands, marker in [(["next"] * 3, "// is whole"), (["finish"], "// serves")]:
        options = [word for command in commands for word in ("-x", command)]
        frame = batch.logical(batch.report(*start, *options, programs.build(UCONTEXT, GCC), 3))[0]
        client = next(local["value"] for local in frame["locals"] if local["name"] == "client")
        assert (frame["line"], client) == (programs.line_of(UCONTEXT, marker), "2")


def check_futures(parsed, workers):
    groups = {parked.chain(task).replace("demo::parked::", ""): task for task in parsed["tasks"]}
    assert groups["leaf worker"]["count"] == workers
    assert sum(task["count"] for task in parsed["tasks"]) == workers + 8
    leaf, worker, _ = batch.shown(groups["leaf worker boxed"]["frames"])
    assert (leaf["line"], leaf["exact"]) == (rust.line("parked", "leaf waits"), True)
    assert {local["name"]: local["value"] for local in worker["locals"]}["name"] == '"worker 7"'
    running = [frame for frame in batch.logical(parsed) if frame["kind"] == "rust"]
    assert [frame["function"].split("::")[-1] for frame in running] == [
        *["inner", "outer", "outer", "run", "run"]
    ]


@pytest.mark.parametrize("profile", ["aarch64-debug", "aarch64-release"])
def test_rust_futures_and_a_step_over_their_awaits(profile):
    program = rust.build(profile)
    options = ["--no-git", "--locals", "-b", "demo::pause"]
    check_futures(batch.report(*options, "--tasks", program, "parked", "current"), 100)

    commands = ["finish", *["next"] * (4 if profile.endswith("debug") else 3)]
    options += [word for command in commands for word in ("-x", command)]
    frame = batch.logical(batch.report(*options, program, "steps", "current"))[0]
    assert frame["line"] == rust.line("steps", "// last")
    assert {local["name"]: local["value"] for local in frame["locals"]}["id"] == "40"


def report_of_core(core, program):
    options = ["--no-git", "--tasks", "--locals", "--sysroot", emulator.SYSROOT]
    return batch.report(*options, "--core", core, program)


def test_a_core_has_the_futures(tmp_path):
    program = rust.build("aarch64-release")
    core = emulator.core_of_crash(tmp_path, program, "parked", "current", 30, "abort")
    check_futures(report_of_core(core, program), 30)


@pytest.mark.parametrize("build", [CLANG_O2, GCC_O0], ids=str)
def test_a_core_has_the_coroutines(build, flags, tmp_path):
    source = "coroutines/shapes.cpp"
    program = build.of(source, *flags)
    parsed = report_of_core(emulator.core_of_crash(tmp_path, program, "crash", "fatally"), program)
    frames = [frame for frame in batch.logical(parsed) if frame["kind"] == "coroutine"]
    marks = ["crash store", "crash await", "guarded await", "macro use", "after await"]
    assert [(frame["line"], frame["exact"]) for frame in frames] == [
        (programs.line_of(source, f"// {mark}"), True) for mark in marks
    ]
    assert parked.counts(parsed) == {"finished first_twin": 1, "finished second_twin": 1}
    assert parsed["warnings"] == []
