"""The Dyno decoder, on a stand-in. ORDERS is what the real Chapel 2.3 frontend gave."""

import shutil

import pytest

from support import batch, programs
from support.cores import core_of_crash
from support.dyno import AT_PRIMITIVE, BUILDS, EXAMPLES, stand_in
from support.manual import blocks

ORDERS = [
    ("__primitive", "(int(64), int(64))", 4, 12),
    ("twice", "(int(64))", 7, 12),
    ("scale", "(int(64), factor=param 3)", 10, 12),
    ("weigh", "(this=Crate(int(64)))", 14, 12),
    ("pack", "(type int(64), int(64))", 17, 12),
    ("total", "(param 42)", 20, 13),
    ("<module Orders>", None, 20, 7),
]
STACK, _, DBT = blocks("docs/dyno.md", "text")


def orders(*options, scenario="chain", program=None, path="orders.chpl"):
    return batch.report(*options, program or stand_in(), scenario, path, cwd=EXAMPLES)


def chapel_frames(report, thread=0):
    return [frame for frame in report["threads"][thread]["logical"] if frame["kind"] == "dyno"]


def row(frame):
    return (frame["function"], frame["detail"], frame["line"], frame["column"])


def rows(report):
    return [row(frame) for frame in chapel_frames(report)]


def names(report):
    return [frame["function"] for frame in chapel_frames(report)]


@pytest.mark.parametrize("build", BUILDS)
def test_five_calls_stand_for_the_resolvers_frames(build):
    report = orders(*AT_PRIMITIVE, "-x", "dbt", program=BUILDS[build]())
    frames = chapel_frames(report)
    assert rows(report) == ORDERS
    assert {(frame["file"], frame["exact"]) for frame in frames} == {
        (str(EXAMPLES / "orders.chpl"), True)
    }
    assert [frame["native"] for frame in frames] == [
        [0, 13], [14, 27], [28, 41], [42, 55], [56, 69], [70, 77], [78, 79]
    ]  # fmt: skip
    assert report["commands"][0]["output"] == DBT
    assert report["warnings"] == []


@pytest.mark.parametrize("compiler, layout", [(programs.CLANG, "-DRECENT"), (programs.GCC, "-g")])
def test_optimised_rows_are_right(compiler, layout):
    program = stand_in("-O2", layout, compiler=compiler)
    frames = chapel_frames(orders("-b", "orders.chpl:4", program=program))
    assert [row(frame) for frame in frames] == ORDERS
    assert all(frame["exact"] for frame in frames)


def test_the_manuals_example_prints_what_the_page_shows():
    program = (stand_in(), "chain", "orders.chpl")
    result = batch.run("--batch", "--no-git", "-b", "orders.chpl:4", *program, cwd=EXAMPLES)
    assert STACK in result.stdout


def test_dbt_cuts_the_working_directory_as_the_script_does():
    report = orders(*AT_PRIMITIVE, "-x", "dbt", path=EXAMPLES / "orders.chpl")
    assert report["commands"][0]["output"] == DBT.replace("at ", "at /")


def test_a_core_gives_the_same_stack_and_follows_a_source_map(tmp_path):
    (tmp_path / "new").mkdir()
    shutil.copy(EXAMPLES / "orders.chpl", tmp_path / "new")
    core = core_of_crash(tmp_path / "core", stand_in(), "abort", EXAMPLES / "orders.chpl")
    moved = f"{EXAMPLES}={tmp_path / 'new'}"
    report = batch.report("--source-map", moved, "--core", core, stand_in())
    assert rows(report) == ORDERS
    assert chapel_frames(report)[0]["file"] == str(tmp_path / "new" / "orders.chpl")


def test_another_frontend_after_an_exec_is_read_by_its_own_layout():
    first, second = (
        [build(), "chain", "orders.chpl"] for build in (stand_in, BUILDS["gcc-recent"])
    )
    report = batch.report(*AT_PRIMITIVE, "-x", "dbt", "-x", "c", *first, *second, cwd=EXAMPLES)
    assert (report["commands"][0]["output"], rows(report)) == (DBT, ORDERS)


def test_a_file_that_was_edited_meanwhile_is_noted():
    frames = chapel_frames(orders(*AT_PRIMITIVE, scenario="edited"))
    assert [row(frame) for frame in frames] == ORDERS
    assert {frame["note"] for frame in frames} == {"the file has changed since Dyno read it"}


def test_a_changed_hash_function_costs_only_time():
    assert rows(orders(*AT_PRIMITIVE, scenario="rehashed")) == ORDERS


def test_two_hundred_calls_deep():
    report = batch.report(*AT_PRIMITIVE, stand_in(), "deep", 200)
    calls = chapel_frames(report)[1:-1]
    assert [(call["function"], call["file"], call["line"]) for call in calls] == [
        (f"f{level}", "input.chpl", level + 3) for level in range(200)
    ]


def errors(*options, build="clang"):
    return batch.report("-b", "debuggerBreakHere", *options, BUILDS[build](), "errors")


@pytest.mark.parametrize("build", ["clang", "gcc-recent"])
def test_the_failing_call_is_on_top_and_an_implicit_one_is_marked(build):
    report = errors("-x", "dbt", build=build)
    assert rows(report) == [
        ("missing", "(real(64))", 3, 54),
        ("pick", "((int(64), real(64)))", 2, 28),
        ("deinit", "(this=R) implicit", 4, 12),
        ("<module Errors>", None, 4, 3),
    ]
    assert [frame["note"] for frame in chapel_frames(report)] == [None, None, "implicit call", None]
    assert [line.split()[1] for line in report["commands"][0]["output"].splitlines()] == [
        "deinit",
        "pick",
    ]


def test_a_call_without_its_call_info_is_named_from_its_node():
    top = chapel_frames(errors("-x", "continue"))[0]
    assert (row(top), top["exact"]) == (("missing", None, 3, 54), True)


def test_modules_chain_with_no_call_between_them():
    frames = chapel_frames(errors("-x", "continue", "-x", "continue"))
    assert [(frame["function"], frame["file"], frame["line"]) for frame in frames] == [
        ("<expression>", "library.chpl", 2),
        ("<module Library>", "library.chpl", 2),
        ("<module Errors>", "input.chpl", 4),
    ]


def test_detail_adds_candidates_instantiations_and_queries():
    report = batch.report("--detail", *AT_PRIMITIVE, stand_in(), "errors")
    assert [row(frame)[:3] for frame in chapel_frames(report)][1:5] == [
        ("pick", "(x: (int(64), real(64))) candidate", 2),
        ("pick", "((int(64), real(64)))", 2),
        ("deinit", "(this: R) instantiation", 2),
        ("deinit", "(this=R) implicit", 4),
    ]
    query = chapel_frames(errors("--detail", "-x", "continue", "-x", "continue"))[2]
    assert row(query)[:2] == (
        "typeForModuleLevelSymbol",
        "(id=Library@1, isCurrentModule=false) query",
    )


def test_finish_runs_until_the_call_is_resolved():
    report = orders("-b", "orders.chpl:10", "-x", "finish")
    assert (report["stop"]["reason"], report["stop"]["description"]) == (
        "step",
        "finished resolving scale",
    )
    assert names(report) == ["<expression>", "weigh", "pack", "total", "<module Orders>"]


@pytest.mark.parametrize("build", ["clang", "library-libc++-recent"])
def test_a_line_breakpoint_stops_at_the_call_on_that_line(build):
    decoys = ("-b", "ders.chpl:17", "-b", "other/orders.chpl:17", "-b", "orders.chpl:16")
    wanted = ("-b", "orders.chpl:14", "-b", f"{EXAMPLES}/orders.chpl:4")
    report = orders(*decoys, *wanted, "-x", "dbt", "-x", "continue", program=BUILDS[build]())
    assert report["commands"][0]["output"].endswith("weigh at orders.chpl:14 (lldb frame 0)\n")
    assert (report["stop"]["description"], rows(report)) == ("breakpoint 5", ORDERS)


@pytest.mark.parametrize("build", ["clang", "gcc-recent"])
def test_a_line_breakpoint_stops_once_for_a_call_that_is_tried_four_times(build):
    steps = ("-x", "continue", "-x", "dbt", "-x", "continue")
    report = batch.report("-b", "input.chpl:3", *steps, BUILDS[build](), "errors")
    assert "missing at input.chpl:3" in report["commands"][1]["output"]
    assert report["stop"]["reason"] == "exit"


def test_a_wild_pointer_degrades_its_own_row_alone():
    frames = chapel_frames(orders(*AT_PRIMITIVE, scenario="wild"))
    assert [frame["note"] for frame in frames] == [
        None,
        "no position for Orders@-10: the compiler generated this code",
        "actuals: cannot read memory at 0xbad8",
        None,
        "no name: cannot read the string at 0xbad0",
        None,
        None,
    ]
    assert row(frames[1]) == ("twice", "(int(64))", None, None)
    assert row(frames[2]) == ("scale", "(?, factor=param 3)", 10, 12)
    assert row(frames[4]) == ("chpl::resolution::resolveFnCall", *ORDERS[4][1:])
    assert [row(frames[index]) for index in (0, 3, 5, 6)] == [ORDERS[0], ORDERS[3], *ORDERS[5:]]


def test_a_damaged_table_gives_no_line_from_an_earlier_revision():
    frames = chapel_frames(orders(*AT_PRIMITIVE, scenario="huge"))
    assert [row(frame) for frame in frames] == [(*known[:2], None, None) for known in ORDERS]
    assert all("NumBuckets is 4294967280" in frame["note"] for frame in frames)


def test_random_damage_never_costs_a_row():
    report = orders("--locals", scenario="damage")
    stacks = {"whole": [], "damaged": []}
    for index, thread in enumerate(report["threads"][1:], 1):
        stacks[thread["name"]].append(chapel_frames(report, index))
    assert [[row(frame) for frame in frames] for frames in stacks["whole"]] == [ORDERS]
    assert [len(frames) for frames in stacks["damaged"]] == [len(ORDERS)] * 59
    exact = [frame["exact"] for frames in stacks["damaged"] for frame in frames]
    assert exact.count(True) > 30 and exact.count(False) > 30


def test_dbt_says_when_there_is_no_call():
    program = programs.build(EXAMPLES / "tally.c")
    report = batch.report("-b", "main", "-x", "dbt", program)
    assert "no Chapel call" in report["commands"][0]["output"]
