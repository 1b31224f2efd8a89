"""Python's frames and values, against what the interpreter itself says of them."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from support import batch, cores, python
from support.paths import ROOT
from support.python import DEBIAN, EACH_VERSION, EVERY, FOLDER, LATEST, commands, names, places

each_version = pytest.mark.parametrize("interpreter", EACH_VERSION, ids=str)
every_build = pytest.mark.parametrize("interpreter", EVERY, ids=str)


def layout_of(interpreter):
    printed = subprocess.check_output([interpreter.compile("offsets.c")], text=True)
    return {name: int(value) for name, value in map(str.split, printed.splitlines())}


@every_build
def test_the_table_of_offsets_is_that_of_the_headers(interpreter):
    table = (ROOT / "backends/python/layout_table.h").read_text()
    column = interpreter.minor - 15
    expected = {}
    for macro, name, values in re.findall(r"^(FIELD|PUBLISHED)\((\w+), (.*)\)", table, re.M):
        if macro == "FIELD" or interpreter.minor >= 13:
            key = name + ".published" * (macro == "PUBLISHED")
            expected[key] = int(values.split(", ")[column])
    assert {name: value for name, value in expected.items() if value != -1} == layout_of(
        interpreter
    )


def check_stacks(parsed, told):
    threads = {str(thread["id"]): thread for thread in parsed["threads"]}
    for number, expected in told.items():
        frames = threads[number]["logical"]
        assert places(frames) == expected
        assert all(frame["exact"] for frame in frames if frame["kind"] == "python")
        ours = [
            frame["function"]
            for frame in frames
            if frame["kind"] == "python" or (frame["file"] or "").endswith("probe.c")
        ]
        around = [ours[i - 1 : i + 2] for i, name in enumerate(ours) if name == "call_back"]
        expected_around = ["called_from_c", "call_back", "through_c"]
        assert around == [expected_around] * ours.count("called_from_c")


@every_build
def test_frames_are_the_interpreters_own_in_order_among_those_of_c(interpreter, tmp_path):
    with interpreter.hung("stacks.py", interpreter.minor) as (pid, told):
        options = ["--no-git", *python.unfolded(tmp_path)]
        check_stacks(batch.report(*options, "-p", pid), told)
        core = cores.core_of_process(tmp_path / "core", pid)
    check_stacks(batch.report(*options, "--core", core, interpreter.program), told)
    core.unlink()


@each_version
def test_a_crash_in_an_extension_shows_the_line_that_led_there(interpreter):
    parsed = interpreter.report()
    frames = batch.logical(parsed)
    assert parsed["stop"]["signal"] == "SIGSEGV"
    assert [(frame["kind"], frame["function"], frame["line"]) for frame in frames] == [
        ("native", "crash", python.line_of("/* crashes */", "probe.c")),
        ("python", "main", python.line_of("# leads to the crash")),
        ("python", "<module>", python.line_of("# runs it all")),
    ]


def test_a_breakpoint_in_an_extension_is_reached_under_pytest(tmp_path):
    (tmp_path / "test_it.py").write_text("import probe\ndef test_it():\n    probe.twice(4)\n")
    place = python.at("/* reads the number */", "probe.c")
    command = ["--no-git", "-b", place, sys.executable, "-m", "pytest", "-p", "no:cacheprovider"]
    parsed = batch.report(*command, env=DEBIAN.environment(), cwd=tmp_path)
    assert names(parsed["threads"][0]["logical"]) == ["twice", "test_it"]
    assert not parsed["warnings"]


def test_a_script_and_a_wrapper_of_python_are_seen_through(tmp_path):
    wrapper = f'#!/bin/sh\nexec {DEBIAN.installed} "$@"\n'
    script = "#!/usr/bin/env python3\nimport os, sys\nwords = sys.argv\nos.abort()\n"
    for name, text in ("python3", wrapper), ("tool", script):
        (tmp_path / name).write_text(text)
        (tmp_path / name).chmod(0o755)
    path = {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    parsed = batch.report("--no-git", "--locals", "./tool", "a b", env=path, cwd=tmp_path)
    assert batch.logical(parsed)[0]["locals"][0]["value"] == "['./tool', 'a b']"


def test_a_python_frame_has_its_commit(tmp_path):
    (tmp_path / "app.py").write_text("import os\nos.abort()\n")
    git = ["git", "-c", "user.name=Ada", "-c", "user.email=ada@example.com"]
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "Give up"]):
        subprocess.run([*git, *words], cwd=tmp_path, check=True)
    (frame,) = batch.logical(batch.report(DEBIAN.program, "app.py", cwd=tmp_path))
    assert (frame["line"], frame["git"]["author"]) == (2, "Ada")


@pytest.mark.parametrize("linking", ["shared", "static", "latest"])
def test_an_embedded_interpreter_is_folded_and_its_host_is_not(linking):
    home = LATEST.installed.parents[1]
    static = ["-no-pie", "-l:libpython3.11.a", "-lm", "-lz", "-lexpat"]
    host = {
        "shared": lambda: DEBIAN.compile("host.c", "-lpython3.11"),
        "static": lambda: DEBIAN.compile("host.c", *static),
        "latest": lambda: LATEST.compile(
            "host.c", f"{home}/lib/libpython3.14.so", f"-Wl,-rpath,{home}/lib"
        ),
    }[linking]()
    frames = batch.logical(batch.report("--no-git", "--locals", host))
    assert names(frames) == ["fail", "plugin", "<module>", "run_plugin", "main"]
    assert frames[1]["locals"] == [{"name": "level", "type": "int", "value": "3"}]


def test_numpy_calls_back_into_python(tmp_path):
    script = tmp_path / "app.py"
    script.write_text(
        "import numpy, os\n"
        "def cell(value):\n"
        "    os.abort()\n"
        "numpy.frompyfunc(cell, 1, 1)(numpy.array([2.5]))\n"
    )
    parsed = batch.report("--no-git", "--locals", LATEST.program, script)
    thread = parsed["threads"][0]
    inner, outer = batch.logical(parsed)
    assert (inner["function"], inner["locals"][0]["value"], outer["line"]) == ("cell", "2.5", 4)
    between = thread["native"][inner["native"][1] + 1 : outer["native"][0]]
    assert any("_multiarray_umath" in frame["module"] for frame in between)


def test_a_stack_with_none_of_the_programmers_frames_shows_the_librarys():
    parsed = batch.report("--no-git", "-b", "uname", DEBIAN.program, "-m", "platform")
    assert names(parsed["threads"][0]["logical"])[:3] == ["uname", "platform", "<module>"]


@pytest.mark.parametrize(
    "change, reason",
    [("Py_Version", "ltui reads 3.11 to 3.14"), ("_PyRuntime", "it is a free-threaded build")],
)
def test_a_build_that_cannot_be_read_gets_one_warning(change, reason):
    with LATEST.hung("disguise.py", change) as (pid, _):
        parsed = batch.report("--no-git", "--tasks", "-p", pid)
    (warning,) = parsed["warnings"]
    assert "only the native stack" in warning and warning.endswith(reason)
    assert parsed["threads"][0]["native"] and not places(parsed["threads"][0]["logical"])


EXPRESSIONS = {
    "item": "(Item) Item(name='tea', price=3)",
    "opened": "(Item) Item(name='jam', price=4.5)",
    "stock['tea'][-1].name": "(str) 'tea'",
    "stock[7]": "(NoneType) None",
    "item.currency": "(str) 'EUR'",
    "pair.right": "(str) 'b'",
    "ring": "(list) [1, [...]]",
    "recent": "(collections.OrderedDict) OrderedDict({'b': 2, 'c': 3, 'a': 1})",
    "queue[150]": "(int) 150",
    "captured": "(int) 5",
    "LIMIT": "(int) 7",
    "len(long)": "(int) 100000",
    "LIMIT / 2": "(float) 3.5",
    "(LIMIT + len(rest)) / 2": "(float) 4.5",
    "not first == 2": "put brackets in 'not first == 2', to show what goes first",
    "unbound": "(object) <not made yet>",
    "pair.right == 'b'": "(bool) True",
    "pair.left % 3": "(int) 2",
    "item.name == 'tea' and flag == True and first != None": "(bool) True",
    "not rest": "(bool) False",
    "item.doubled": "doubled is unset, or only a call could give it",
    "item.colour": "this Item stores no attribute colour",
    "print(first)": "ltui calls no function of a script",
    "tstate": "the name tstate is not defined",
}


@each_version
def test_values_read_as_repr_shows_them(interpreter):
    with interpreter.hung("values.py", interpreter.minor) as (pid, told):
        asked = commands(*(f"p {expression}" for expression in EXPRESSIONS))
        parsed = batch.report("--no-git", "--locals", *asked, "-p", pid)
    known, random_ones, _ = (
        {each["name"]: each["value"] for each in frame["locals"]} for frame in batch.logical(parsed)
    )
    assert random_ones == told
    assert list(known)[:4] == ["first", "flag", "rest", "named"] and "unbound" not in known
    assert (known["rest"], known["named"]) == ("(2, 3)", "{'size': 4}")
    assert known["long"].startswith("'xxx") and known["long"].endswith("...")
    answers = [each["output"].strip().removeprefix("error: ") for each in parsed["commands"]]
    assert dict(zip(EXPRESSIONS, answers)) == EXPRESSIONS


def damaged(interpreter, how, seed=0):
    with interpreter.hung("damage.py", how, seed, json.dumps(layout_of(interpreter))) as (pid, _):
        return batch.report("--no-git", "--locals", "--tasks", "--task-column", "lock", "-p", pid)


def sleeper_of(parsed):
    stacks = [batch.shown(thread["logical"]) for thread in parsed["threads"]]
    return next(frames for frames in stacks if "sleeper" in names(frames))


@pytest.mark.parametrize("interpreter", [DEBIAN, LATEST], ids=str)
@pytest.mark.parametrize(
    "how, functions, note",
    [
        ("cycle", ["sleeper", "outer"], "Python's frames form a cycle"),
        ("link", ["sleeper", "outer"], "the link to Python's next frame is damaged"),
        ("code", ["sleeper"], "its code object or its place in that cannot be read"),
    ],
)
def test_a_damaged_frame_gives_a_note(interpreter, how, functions, note):
    frames = sleeper_of(damaged(interpreter, how))
    assert names(frames) == [*functions, "<damaged frame>"]
    assert frames[-1]["note"] == note


def test_a_damaged_object_says_so_and_spares_its_neighbours():
    values = [each["value"] for each in sleeper_of(damaged(DEBIAN, "values"))[0]["locals"]]
    assert values[0].startswith("<no object is at 0x")
    assert values[1:] == ["<it is damaged>"] * 2 + ["Node(next=Node(...))", "{1, 2, 3}"]


@each_version
@pytest.mark.parametrize("seed", range(2))
def test_random_damage_leaves_the_other_threads_readable(interpreter, seed):
    parsed = damaged(interpreter, "random", seed + interpreter.minor * 10)
    assert Path(batch.logical(parsed)[0]["file"]) == FOLDER / "damage.py"
