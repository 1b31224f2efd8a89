"""Who awaits whom, for promises of many shapes and for Asio."""

from functools import cache

import pytest

from support import batch, manual, parked, programs
from support.paths import PROGRAMS
from support.programs import CLANG, GCC

PROMISES = "tasks/promises.cpp"
BRANCHES = "tasks/asio_branches.cpp"
PAGE = "docs/coroutine-libraries.md"
BUILDS = [
    (CLANG, "-O0"),
    (CLANG, "-O0 -stdlib=libc++"),
    (CLANG, "-O2"),
    ("clang++-19", "-O2"),
    (GCC, "-O0"),
    (GCC, "-O2"),
]


@cache
def report_of(source, compiler, flags):
    return batch.report(
        "--tasks", "-b", "checkpoint", programs.build(source, compiler, flags.split())
    )


@pytest.fixture(params=BUILDS, ids=" ".join)
def report(request):
    return report_of(PROMISES, *request.param)


def task_of(report, chain):
    (task,) = [task for task in report["tasks"] if parked.chain(task) == chain]
    return task


def test_an_awaiter_is_found_wherever_the_promise_keeps_it(report):
    ways = "InVector InOptional InVariant InAtomic InAtomicPointer Aligned StartsWithNoop ByPromise"
    ways += " InCallback InList"
    lines = [programs.line_of(PROMISES, f"// {name} waits") for name in ("inner", "outer")]
    for way in ways.split():
        task = task_of(report, f"inner<{way}> outer<{way}>")
        assert (task["count"], task["state"], task["verified"]) == (1, "waiting", True), way
        assert [frame["line"] for frame in task["frames"]] == lines, way
        assert [frame["note"] for frame in task["frames"]] == [None, None], way
        assert task["waits_on"] == "Park"


def test_several_awaiters_and_several_branches(report):
    listed = parked.counts(report)
    assert listed["waiting shared sharer<1>"] == listed["waiting shared sharer<2>"] == 1
    assert listed["waiting listed on_the_list"] == 2
    assert listed["waiting branch when_all"] == 3
    assert listed["waiting sibling parent_of_siblings"] == 3


def test_other_pointers_to_frames_make_no_link(report):
    listed = parked.counts(report)
    for way in ("EmptiedOptional", "OtherAlternative"):
        assert listed[f"waiting inner<{way}>"] == listed[f"waiting outer<{way}>"] == 1
    assert listed["waiting scheduled"] == 2
    assert listed["waiting consumer"] == 1
    assert listed["waiting three_ways three_ways three_ways three_ways"] == 1


def test_a_wild_link_keeps_its_frame_and_is_warned_of(report):
    (frame,) = task_of(report, "wild")["frames"]
    assert "no live coroutine frame" in frame["note"]
    (warning,) = report["warnings"]
    assert "damaged" in warning and frame["address"] in warning


def test_a_cycle_is_one_deadlock_with_each_frame_once(report):
    (task,) = [task for task in report["tasks"] if "in_ring" in parked.chain(task)]
    assert (task["state"], task["count"]) == ("deadlock", 1)
    assert parked.chain(task) in "in_ring<2> in_ring<1> in_ring<0> " * 2
    assert len(task["frames"]) == 3


@pytest.mark.parametrize("compiler", [CLANG, GCC])
def test_frames_that_nothing_vouches_for_are_counted_and_listed_on_request(compiler):
    report = report_of(PROMISES, compiler, "-O0")
    program = programs.build(PROMISES, compiler)
    detail = parked.counts(batch.report("--tasks", "--detail", "-b", "checkpoint", program))
    pooled = "waiting inner<Pooled> outer<Pooled>"
    assert "waiting inner<Cached>" not in parked.counts(report)
    if compiler == GCC:
        assert (parked.counts(report)[pooled], report["hidden_frames"]) == (1, 0)
    else:
        assert (parked.counts(report)[pooled], report["hidden_frames"]) == (0, 3)
        assert detail[f"?{pooled}"] == detail["?waiting inner<Cached>"] == 1


@pytest.mark.parametrize(
    "compiler, flags", [(CLANG, "-O2"), (GCC, "-O0 -DSTANDALONE")], ids=["boost", "standalone"]
)
def test_asio_branches_reach_the_coroutine_that_awaits_them(compiler, flags):
    report = report_of(BRANCHES, compiler, flags)
    assert report["warnings"] == []
    assert parked.counts(report) == {
        "waiting pause first both": 20,
        "waiting pause second both": 20,
        "waiting pause first both either": 20,
        "waiting pause second both either": 20,
        "waiting pause second either": 20,
        "waiting pause first spawner": 20,
        "waiting pause stopper_parent": 1,
    }
    assert [
        frame["line"] for frame in batch.shown(task_of(report, "pause first both either")["frames"])
    ][2:] == [
        programs.line_of(BRANCHES, marker) for marker in ("// awaits both", "// awaits either")
    ]
    running = [frame["function"] for frame in batch.logical(report)]
    assert running == manual.blocks(PAGE, "text")[0].split()
    assert manual.blocks(PAGE, "cpp")[0] in (PROGRAMS / BRANCHES).read_text()
