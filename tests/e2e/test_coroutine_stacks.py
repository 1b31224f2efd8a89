"""A running coroutine, then each one that awaits it."""

import re

import pytest

from support import batch, manual, programs
from support.compilers import OPTIMISED, PLAIN, Build
from support.paths import PROGRAMS
from support.traces import trace

CHAINS = "coroutines/chains.cpp"
DAMAGE = "coroutines/damage.cpp"
PLUGIN = "coroutines/plugin.cpp"
SHAPES = "coroutines/shapes.cpp"
GENERATORS = "coroutines/generators.cpp"
BUILDS = [*PLAIN, *OPTIMISED]


def coroutines(report):
    return [frame for frame in batch.logical(report) if frame["kind"] == "coroutine"]


def at_checkpoint(program, *arguments):
    return batch.report("--no-git", "-b", "checkpoint", program, *arguments)


def places(frames):
    return [(frame["function"], frame["line"]) for frame in frames]


def place(function, marker, source=CHAINS):
    return function, programs.line_of(source, marker)


@pytest.mark.parametrize("build", BUILDS, ids=str)
def test_the_chain_follows_the_running_frame(build):
    report = at_checkpoint(build.of(CHAINS))
    leaf, middle, top = frames = coroutines(report)
    assert places(frames) == [
        place("app::leaf", "// leaf call"),
        place("app::middle", "// middle await"),
        place("app::top", "// top await"),
    ]
    text = (PROGRAMS / CHAINS).read_text().split("\n")[middle["line"] - 1]
    assert middle["column"] == text.index("co_await leaf") + 1
    assert len(middle["suspension_points"]) == 3
    assert all(frame["exact"] for frame in frames)
    assert len({frame["address"] for frame in frames}) == 3
    assert (leaf["native"], middle["native"], top["native"]) == ([1, 1], None, None)
    assert [frame["function"] for frame in batch.logical(report)][-1] == "main"
    assert report["warnings"] == []


@pytest.mark.parametrize("build", PLAIN, ids=str)
def test_frames_that_only_passed_control_on_are_folded(build):
    stops = trace(CHAINS, build.of(CHAINS), ["// top await", "work"], ["continue"] * 3)
    assert [[frame.function for frame in stack][:5] for stack in stops.stacks] == [
        ["work", "app::quick", "app::top", "EventLoop::run_one", "EventLoop::run"],
        ["app::top", "EventLoop::run_one", "EventLoop::run", "run", "main"],
        *[["work", "app::quick", "app::middle", "app::top", "EventLoop::run_one"]] * 2,
    ]


@pytest.mark.parametrize("build", BUILDS, ids=str)
def test_an_eager_coroutine_is_one_frame_above_its_caller(build):
    frames = coroutines(at_checkpoint(build.of(CHAINS), "eager"))
    assert places(frames) == [
        place("hurry", "// hurry call"),
        place("wait_for_hurry", "// hurry await"),
        place("wait_for_that", "// that await"),
    ]
    assert [frame["state"] for frame in frames] == ["running", "running", "waiting"]


@pytest.mark.parametrize("build", OPTIMISED[:2], ids=str)
def test_frames_on_the_stack_and_inside_their_parent(build):
    can_nest = build.compiler == "clang"
    program = build.of(CHAINS, *["-DTASK_ATTRIBUTE=[[clang::coro_await_elidable]]"] * can_nest)
    inner, outer = frames = coroutines(at_checkpoint(program, "elided"))
    assert places(frames) == [
        place("inner_elided", "// inner call"),
        place("outer_elided", "// outer await"),
    ]
    assert (0 < int(inner["address"], 16) - int(outer["address"], 16) < 256) == can_nest
    assert int(outer["address"], 16) > 0x7FFF_0000_0000


@pytest.mark.parametrize("build", PLAIN, ids=str)
def test_a_library_that_is_loaded_later(build):
    library = build.of(PLUGIN, "-shared", "-fPIC", name="plugin.so")
    stop = programs.at(PLUGIN, "// plugin leaf")
    report = batch.report("--no-git", "-b", stop, build.of(CHAINS), "library", library)
    assert places(coroutines(report)) == [
        place("plugin_leaf", "// plugin leaf", PLUGIN),
        place("plugin_entry", "// plugin await", PLUGIN),
        place("by_library", "// library await"),
    ]


@pytest.mark.parametrize("build", BUILDS, ids=str)
def test_every_instruction_of_a_recursive_coroutine_shows_its_own_chain(build):
    """From the leaf's end, each instance resumes its parent, so the chain can only shorten."""
    stops = trace(CHAINS, build.of(CHAINS), ["checkpoint"], ["stepi"] * 250, "deep", "3")
    chains = [[f.address for f in stack if f.function == "descend"] for stack in stops.stacks]
    whole = chains[0]
    assert len(set(whole)) == 4
    running = [c for c, s in zip(chains, stops.stacks) if s[0].function == "descend" and c[0]]
    assert all(chain == whole[-len(chain) :] for chain in running if chain[0] in whole)
    depths = [len(chain) for chain in running]
    assert len(set(depths)) >= 2
    assert len(running) >= 0.85 * sum(stack[0].function == "descend" for stack in stops.stacks)


@pytest.mark.parametrize(
    "build, flags",
    [(Build("gcc", "-O2"), ""), (Build("clang", "-O1"), "-fsanitize=address")],
    ids=["gcc", "sanitized"],
)
def test_a_crash_under_a_signal_handler_a_try_block_and_a_macro(build, flags):
    program = build.of(SHAPES, *flags.split())
    report = batch.report("--no-git", "-b", "checkpoint", "-x", "continue", program, "crash")
    assert places(coroutines(report)) == [
        place("crash", "// crash store", SHAPES),
        place("crash", "// crash await", SHAPES),
        place("guarded", "// guarded await", SHAPES),
        place("by_macro", "// macro use", SHAPES),
        place("after_macro", "// after await", SHAPES),
    ]
    assert all(frame["exact"] for frame in coroutines(report))
    assert report["warnings"] == []


def test_finished_frames_that_the_linker_has_made_alike_are_inferred():
    flags = ["-ffunction-sections", "--ld-path=ld.lld", "-Wl,--icf=all"]
    report = batch.report("--tasks", "-b", "checkpoint", Build("clang", "-O2").of(SHAPES, *flags))
    [twins] = [task for task in report["tasks"] if task["state"] == "finished"]
    [frame] = twins["frames"]
    assert (twins["count"], frame["exact"]) == (2, False) and "linker" in frame["note"]


def test_standard_generators_nest_without_a_cycle():
    report = at_checkpoint(Build("gcc-current", "-O0").of(GENERATORS, "-std=c++23"))
    assert places(coroutines(report)) == [
        place("tree", "// tree leaf", GENERATORS),
        *[place("tree", "// tree nest", GENERATORS)] * 2,
        place("doubled", "// doubled pull", GENERATORS),
    ]
    assert report["warnings"] == []


def test_ten_thousand_awaiting_frames():
    frames = coroutines(at_checkpoint(PLAIN[0].of(CHAINS), "deep", "10000"))
    assert len({frame["address"] for frame in frames}) == len(frames) == 10001
    assert set(places(frames[1:])) == {place("descend", "// descend await")}


def test_without_debug_info_the_running_coroutine_has_its_name():
    report = at_checkpoint(programs.build(CHAINS, flags=["-O0", "-g0"]))
    leaf = coroutines(report)[0]
    assert (leaf["function"], leaf["line"]) == ("app::leaf", None)
    assert leaf["address"] and leaf["note"]


@pytest.mark.parametrize("build", PLAIN, ids=str)
@pytest.mark.parametrize(
    "kind, length, words", [("cycle", 3, "cycle"), ("wild", 3, "0xdead0000"), ("index", 6, "200")]
)
def test_damage_is_named_and_the_good_frames_stay(build, kind, length, words):
    report = at_checkpoint(build.of(DAMAGE), kind)
    frames = coroutines(report)
    assert len({frame["address"] for frame in frames}) == len(frames) == length
    assert places(frames)[1] == place("level", "// level await", DAMAGE)
    [warning] = report["warnings"]
    assert "damaged await chain" in warning and words in warning
    assert frames[2]["note"]
    if kind == "index":
        assert (frames[2]["line"], frames[2]["exact"]) == (None, False)


@pytest.mark.parametrize("build", [*PLAIN, Build("clang-19", "-O2")], ids=str)
def test_random_damage_spares_the_frames_below_it(build):
    rounds = 150
    options = ["-b", "checkpoint", *["-x", "abt", "-x", "continue"] * rounds]
    result = batch.run("--batch", "--no-git", *options, build.of(DAMAGE), 7, rounds)
    assert result.returncode == 0, result.stderr
    levels = [int(level) for level in re.findall(r"^damaged (\d)", result.stderr, re.MULTILINE)]
    stacks = result.stdout.split("checkpoint at")[1:]
    chains = [re.findall(r"^level.* in frame (\w+)", stack, re.MULTILINE) for stack in stacks]
    assert len(chains) == len(levels) == rounds
    whole = max(chains, key=chains.count)
    assert len(whole) == 6 and len({len(chain) for chain in chains}) > 2
    for level, chain in zip(levels, chains):
        assert chain[:level] == whole[:level]
        assert len(set(chain)) == len(chain) and set(chain) <= set(whole)


def test_the_manuals_example():
    [script], [shown] = (manual.blocks("docs/coroutines.md", kind) for kind in ("sh", "text"))
    assert "-O2 tests/programs/coroutines/chains.cpp" in script and "-b checkpoint" in script
    program = Build("clang", "-O2").of(CHAINS)
    assert shown in batch.run("--batch", "--no-git", "-b", "checkpoint", program).stdout
