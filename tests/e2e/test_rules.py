"""Rule files, on a small interpreter and on a program with every shape of data."""

import os
import subprocess

import pytest

from support import batch, programs
from support.cores import core_of_crash
from support.manual import blocks
from support.paths import BUILD, ROOT

EXAMPLES = ROOT / "docs" / "examples"
TALLY_RULES = (EXAMPLES / "tally.ini").read_text()
BILL = [("/", 2, 15), ("share", 3, 17), ("dinner", 4, 7)]


def tally():
    return programs.build(EXAMPLES / "tally.c")


def shapes(compiler=programs.CLANG, *flags):
    return programs.build("rules/shapes.cpp", compiler, ("-O0", *flags))


@pytest.fixture
def rules(tmp_path):
    def write(text):
        path = tmp_path / "rules.ini"
        path.write_bytes(text.encode())
        return ("--rules", path)

    return write


def of_kind(report, kind, thread=0):
    return [frame for frame in report["threads"][thread]["logical"] if frame["kind"] == kind]


def words(report):
    return [
        (frame["function"], frame["line"], frame["column"]) for frame in of_kind(report, "word")
    ]


def test_the_manuals_example_prints_what_the_page_shows(tmp_path):
    for name in ("tally.c", "tally.ini", "bill.tally"):
        (tmp_path / name).write_bytes((EXAMPLES / name).read_bytes())
    script = blocks("docs/rules.md", "sh")[0].replace("cd docs/examples\n", "")
    result = subprocess.run(
        ["bash", "-e", "-c", script],
        cwd=tmp_path,
        env={**os.environ, "PATH": f"{BUILD}:{os.environ['PATH']}"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert blocks("docs/rules.md", "text")[0] in result.stdout
    assert blocks("docs/rules.md", "ini")[0] == TALLY_RULES


def test_a_relative_file_is_the_debuggees_and_a_core_reads_the_same(tmp_path, rules):
    core = core_of_crash(tmp_path / "core", tally(), "bill.tally", cwd=EXAMPLES)
    moved = ("sh", "-c", f'cd "{EXAMPLES}" && exec "{tally()}" bill.tally')
    live = batch.report(*rules(TALLY_RULES), *moved, cwd=tmp_path)
    dead = batch.report(*rules(TALLY_RULES), "--core", core, tally(), cwd=EXAMPLES)
    for report in (live, dead):
        assert words(report) == BILL
        assert {frame["file"] for frame in of_kind(report, "word")} == {
            str(EXAMPLES / "bill.tally")
        }
        assert [frame["function"] for frame in of_kind(report, "native")] == [
            "fatal",
            "apply",
            "main",
        ]


def test_the_config_folder_is_read_after_the_command_line(private_home, rules):
    folder = private_home / "config" / "ltui" / "rules"
    folder.mkdir(parents=True)
    untidy = TALLY_RULES.replace("function = run_word", '  Function = "run_word"')
    untidy = untidy.replace("= ", "=\u00a0").replace("\n", "  \r\n\r\n")
    (folder / "tally.ini").write_bytes(b"\xef\xbb\xbf; Tally\r\n" + untidy.encode())
    (folder / "tally.ini~").write_text("an editor's backup")
    first = rules(
        "[sign]\nfunction = f<int, *>, run_w*\nwhen = word->kind == OPERATOR\nname = word->kind"
    )
    report = batch.report(*first, tally(), "bill.tally", cwd=EXAMPLES)
    assert words(report) == BILL[1:]
    (sign,) = of_kind(report, "sign")
    assert (sign["function"], sign["file"]) == ("OPERATOR", str(EXAMPLES / "tally.c"))


TEXTS = {
    "sample.pointer": "C string",
    "sample.array": "array",
    "sample.full": "full",
    "sample.small": "small",
    "sample.large": "a string too long to be stored in place",
    "sample.view": "view",
    "sample.unended[:sample.length]": "counted",
    "sample.array[:3]": "arr",
    "sample.label": "from a base",
    "sample.inner": "-12",
    "sample.low": "5",
    "sample.high": "-200",
    "sample.names[2]": "two",
    "sample.indirect[1]": "one",
    "*sample.indirect": "zero",
    "(*sample.owned).label": "from a base",
    "sample.shared->label": "from a base",
    "sample.pair[1]": "21",
    "sample.words[1]": "second",
    "node->kind": "Branch",
    "node->small": "small",
    "shapes::globalName": "a global",
    "'a label'": "a label",
    '"sample.array"': "array",
    "sample.hostile": "\x1b]0;title\a\ufffd",
}
FAILURES = {
    "sampel.array": "name: sampel: nothing is named 'sampel' there; did you mean 'sample'?",
    "sample.owned->lable": "name: sample.owned->lable: shapes::Labelled has no member 'lable'; "
    "did you mean 'label'?",
    "sample.null->label": "name: sample.null->label: null pointer",
    "sample.nothing->label": "name: sample.nothing->label: null pointer",
    "sample.wild->label": "name: sample.wild->label: cannot read memory at 0xbad0",
    "sample.names[3]": "name: sample.names[3]: index 3 is past the 3 elements",
    "sample.words[2]": "name: sample.words[2]: index 2 is past the 2 elements",
    "sample.unended[:sample.huge]": "the text is longer than 4096 bytes",
    "sample": "name: sample: const shapes::Sample is not text",
    "*sample.length": "name: *sample.length: unsigned int is not a pointer",
}
CONDITIONS = {
    "sample.length": True,
    "!sample.null": True,
    "sample.nothing": False,
    "sample.owned != nullptr": True,
    "sample.null && sample.null->label": False,
    "sample.high < -199 && sample.high >= -200 && sample.low > 4 && sample.low <= 0x5": True,
    "sample.length < sample.low": False,
    "sample.high < sample.length && (sample.low + 1) * 2 == 12": True,
    "sample.huge > 1 && sample.huge == -1 && sample.high < sample.huge": True,
    "sample.after == '!' && sample.array[0] < 'b' && sample.small != 's'": True,
    "node->kind == Kind::Leaf": False,
    'sample.small == "large" || sample.view == "view"': True,
    'sample.unended[:2] != "co"': False,
}


@pytest.mark.parametrize(
    "build",
    [
        (programs.GCC,),
        (programs.CLANG,),
        (programs.CLANG, "-stdlib=libc++"),
        (programs.CLANG, "-stdlib=libc++", "-fstandalone-debug"),
    ],
    ids=" ".join,
)
def test_paths_and_conditions_read_every_shape(build, rules):
    cases = [f"\nname = {path}" for path in [*TEXTS, *FAILURES]]
    cases += [f" && {test.replace('||', '|| number == NUMBER &&')}" for test in CONDITIONS]
    text = "".join(
        f"[{number}]\nfunction = visit\nwhen = number == NUMBER{case}\n".replace(
            "NUMBER", str(number)
        )
        for number, case in enumerate(cases)
    )
    report = batch.report(*rules(text), shapes(*build), "visit", len(cases))
    frames = iter(batch.logical(report))
    assert {path: next(frames)["function"] for path in TEXTS} == TEXTS
    for reason, frame in zip(FAILURES.values(), frames):
        assert (frame["function"], frame["exact"]) == ("shapes::visit", False)
        assert reason in frame["note"]
    outcomes = {test: next(frames) for test in CONDITIONS}
    assert {test: frame["kind"] != "native" for test, frame in outcomes.items()} == CONDITIONS
    assert all(frame["exact"] for frame in outcomes.values())


def test_a_member_that_optimised_code_lost_is_not_read_as_zero(rules):
    option = rules("[token]\nfunction = halfLost\nname = token.offset\nline = token.line")
    (frame,) = of_kind(batch.report(*option, shapes(programs.CLANG, "-O1"), "lost", 5, 7), "token")
    assert (frame["function"], frame["line"], frame["exact"]) == ("5", None, False)
    assert "optimised out" in frame["note"]


LIST = """\
[call]
function = shapes::loop
list  = top
next  = item->caller
until = entry
when  = item->name != "hidden"
name  = item->name
file  = item->file
line  = item->line
"""


def test_each_entry_of_a_loop_shows_its_part_of_the_list(rules):
    report = batch.report(*rules(LIST), shapes(), "reenter")
    calls = of_kind(report, "call")
    inner = calls[0]["native"][0]
    assert [(call["function"], call["line"], call["native"][0] - inner) for call in calls] == [
        ("key", 5, 0),
        ("compare", 3, 0),
        ("sort", 2, 1),
        ("top", 1, 1),
    ]
    assert {call["file"] for call in calls} == {"script.txt"}


@pytest.mark.parametrize(
    "scenario, reason", [("cycle", "the list is a cycle"), ("wild", "cannot read memory at 0xbad0")]
)
def test_a_damaged_list_keeps_its_good_frames_once(scenario, reason, rules):
    report = batch.report(*rules(LIST), shapes(), scenario)
    *good, end = of_kind(report, "call")
    assert [(call["function"], call["exact"]) for call in good] == [(name, True) for name in "cba"]
    assert reason in end["note"] and reason in report["warnings"][0]


def test_random_damage_never_repeats_or_invents_many_frames(rules):
    report = batch.report(*rules(LIST), shapes(), "damage")
    stacks = [of_kind(report, "call", index) for index in range(1, 61)]
    whole = [thread["name"] for thread in report["threads"][1:]].index("whole")
    assert [(call["line"], call["exact"]) for call in stacks[whole]] == [
        (line, True) for line in range(12, 0, -1)
    ]
    assert all(1 <= len(calls) <= 24 for calls in stacks)
    assert sum(not all(call["exact"] for call in calls) for calls in stacks) > 15


@pytest.mark.parametrize(
    "text, message",
    [
        ("[a]\nfunction = f\nnmae = x", ":3: unknown key 'nmae'; did you mean 'name'?"),
        ("[a]\nxyzzy = x", ":2: unknown key 'xyzzy'; the keys are name, file, line"),
        ("function = f", ":1: 'function' stands before any [section]"),
        ("[native]\nfunction = f", ":2: [native] is a kind of frame that ltui uses itself"),
        ("[a]\n\nname = x", ":3: [a] has no 'function'"),
        ("[a]\nfunction = f\nfunction = g", ":3: [a] has 'function' twice"),
        ("[a]\nfunction = f\nlist = x", ":2: [a] has 'list' but no 'next'"),
        ("[a]\nfunction = f\nname =", ":3: 'name' has no value"),
        ("[a]\nfunction = f\nname = x->", ":3: name: an operator lacks its operand"),
        ("[a]\nfunction = f\nname = x[]", ":3: name: expected a variable's name at ']'"),
        ("[a]\nfunction = f\nname = x.c_str()", ":3: name: a rule cannot call a function"),
        ("[a]\nfunction = f\nline = x y", ":3: line: expected an operator at 'y'"),
        ("[a]\nfunction = f\nwhen = x = 1", ":3: when: a rule cannot have 'x = 1'"),
        ('[a]\nfunction = f\nname = "open', ":3: name: a bracket or a quote is not closed"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(text, message, rules):
    option = rules(text)
    result = batch.run("--batch", *option, "true")
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert f"{option[1]}{message}" in result.stderr


def test_the_shipped_rules_load():
    files = sorted((ROOT / "docs" / "rules").glob("*.ini"))
    options = [word for path in files for word in ("--rules", path)]
    assert len(files) >= 2 and batch.report(*options, "true")["stop"]["exit_code"] == 0
