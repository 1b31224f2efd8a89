"""A variable reads the same in `--locals`, `p`, a condition and a rule, wherever its frame is."""

import re
import subprocess

import pytest
from support import batch, programs
from support.cores import core_of_crash
from support.paths import PROGRAMS
from support.programs import CLANG, GCC, at, build

CPP = "values/values.cpp"
RUST = "values/moves.rs"


def promised(source):
    """By the `reads:` comments."""
    pattern = r"(\w+)(?: =|[({;]).*// reads: (.*)"
    return dict(re.findall(pattern, (PROGRAMS / source).read_text()))


def locals_of(*frames):
    return {row["name"]: row["value"] for frame in frames for row in frame["locals"] or []}


def printed(program, place, *commands, options=()):
    words = [word for command in commands for word in ("-x", command)]
    parsed = batch.report("--no-git", "--locals", *options, "-b", place, *words, program)
    return [command["output"].rstrip() for command in parsed["commands"]], parsed


@pytest.fixture(params=[CLANG, GCC])
def cpp(request):
    return build(CPP, request.param)


@pytest.fixture
def rust():
    command = ["rustc", "-g", "--edition=2021", PROGRAMS / RUST, "-o"]
    return programs.cached(
        "moves",
        [PROGRAMS / RUST],
        command,
        lambda path: subprocess.run([*command, path], check=True),
    )


def test_cpp_values_read_alike_as_locals_and_by_p(cpp):
    wanted = promised(CPP)
    outputs, parsed = printed(cpp, at(CPP, "// all made"), *(f"v {name}" for name in wanted))
    shown = locals_of(batch.logical(parsed)[0])
    assert len(wanted) == 16 and {name: shown[name] for name in wanted} == wanted
    assert [output.split(" = ", 1)[1] for output in outputs] == list(wanted.values())


def test_paths_need_no_compiler_and_the_rest_goes_to_one(cpp):
    answers = {
        "per_thread": "(int) 5",
        "shop::rate * 2": "(double) 3",
        'ages["oak"]': "(int) 300",
        "pet->name": '(std::string) "rex"',
        "many.back() + many[99999]": "(int) 14",
        "many[100000]": "error: index 100000 is past the 100000 elements",
        "mode == Mode::back": "(bool) true",
        "int(sizeof(ring))": "(int) 16",
    }
    outputs, _ = printed(cpp, at(CPP, "// all made"), *(f"p {text}" for text in answers), "p many")
    assert outputs[:-1] == list(answers.values())
    assert outputs[-1].count("7") == 100_000


def test_a_variable_has_no_value_on_its_own_line(cpp):
    outputs, parsed = printed(cpp, at(CPP, "// declares doubled"), "p doubled", "next", "p doubled")
    assert (outputs[0], outputs[2]) == ("(int) <not made yet>", "(int) 0")


def test_the_users_own_formatters_apply(cpp, tmp_path):
    (tmp_path / "ring.py").write_text(
        "class Backwards:\n"
        "    def __init__(self, value, _): self.items = value.GetChildMemberWithName('items')\n"
        "    def num_children(self): return 2\n"
        "    def get_child_at_index(self, index): return self.items.GetChildAtIndex(3 - index)\n"
    )
    outputs, parsed = printed(
        cpp,
        at(CPP, "// all made"),
        "p price",
        "type summary add Money -s '${var.cents} cents'",
        f"command script import {tmp_path}/ring.py",
        "type synthetic add Ring -l ring.Backwards",
        "p price",
    )
    assert (outputs[0], outputs[-1]) == ("(Money) {cents = 1250}", "(Money) 1250 cents")
    assert locals_of(batch.logical(parsed)[0])["ring"] == "{40, 30}"


@pytest.mark.parametrize(
    "condition", ['key == "user:1999"', "key.size() == 9 && round % 1000 == 999"]
)
def test_a_condition_passes_many_false_hits(cpp, condition):
    outputs, _ = printed(cpp, f"serve if {condition}", "p round", "c")
    assert outputs[0] == "(int) 1999"


def test_what_is_moved_or_dropped_shows_no_value(rust):
    _, parsed = printed(rust, "pause", options=["--tasks"])
    waiting = [frame for task in parsed["tasks"] for frame in task["frames"]]
    shown = locals_of(*batch.logical(parsed), *waiting)
    wanted = promised(RUST)
    assert len(wanted) == 12 and {name: shown[name] for name in wanted} == wanted
    assert shown["early"] == "<has no value here>"
    assert shown["given"] == '"given"'
    assert shown["token"] == {"true": "<moved>", "false": '"mine"'}[shown["gives"]]
    assert shown["first"] == "&Suspend0 { .. }"


@pytest.mark.parametrize(
    "condition, key",
    [
        ('key == "user:7"', 7),
        ('owner == "12" && key.len() > 2', 12),
        ("limit == Some(15)", 15),
        ("limit != None", 10),
    ],
)
def test_conditions_in_rust(rust, condition, key):
    outputs, _ = printed(rust, f"lookup if {condition}", "p key")
    assert outputs == [f'(&str) "user:{key}"']


def test_a_rule_reads_rusts_strings(rust, tmp_path):
    rules = tmp_path / "rules.ini"
    rules.write_text('[query]\nfunction = lookup\nname = key\nwhen = owner == "0"\n')
    _, parsed = printed(rust, at(RUST, "// looks up"), options=["--rules", rules])
    assert [batch.logical(parsed)[0][key] for key in ("kind", "function")] == ["query", "user:0"]


def test_a_when_that_is_optimised_out_makes_no_row(tmp_path):
    rules = tmp_path / "rules.ini"
    rules.write_text("[level]\nfunction = stretchy\nwhen = depth < 0\n")
    parsed = batch.report(
        "--no-git", "--rules", rules, build("targets/depths.c", "clang", ["-O2"]), 3
    )
    assert "level" not in {frame["kind"] for frame in batch.logical(parsed)}
    assert parsed["warnings"] == ["[level] may lack rows: when: depth: optimised out"]


def test_a_core_reads_as_the_process_does(tmp_path):
    program = build("targets/depths.c", "gcc", ["-O2"])
    live = batch.report("--no-git", "--locals", program, 2)
    core = core_of_crash(tmp_path / "core", program, 2)
    dead = batch.report("--no-git", "--locals", "--core", core, program)

    def numbers(parsed):
        rows = [row for frame in batch.logical(parsed) for row in frame["locals"]]
        return [(row["name"], row["value"]) for row in rows if "int" == row["type"].split()[-1]]

    assert len(numbers(live)) > 2000 and numbers(dead) == numbers(live)


def test_a_32_bit_program():
    program = build("values/narrow.c", flags=["-m32", "-nostdlib", "-static"])
    outputs, parsed = printed(program, "inner if wide < 0", "p link->next->name", "p wide", "next")
    assert outputs[:2] == ['(const char *) "last"', "(long long) -5000000000"]
    assert [frame["function"] for frame in parsed["threads"][0]["native"]] == ["inner", "_start"]
    assert parsed["warnings"] == []


def test_a_self_that_is_taken_by_value_is_there_until_it_is_passed_on(tmp_path):
    (tmp_path / "taken.rs").write_text(
        "struct Set { key: String }\nimpl Set {\n    fn apply(self, n: u8) {\n"
        "        let n = n + 1;\n        keep(self);\n        let _m = n + 1;\n    }\n}\n"
        'fn keep(_: Set) {}\nfn main() { Set { key: "k".into() }.apply(1) }\n'
    )
    subprocess.run(["rustc", "-g", "taken.rs"], cwd=tmp_path, check=True)
    places = ["-b", 'taken.rs:4 log "{self.key}"', "-b", 'taken.rs:6 log "{self.key}"']
    logs = batch.report("--no-git", *places, tmp_path / "taken")["logs"]
    assert [line.split()[-1] for line in logs] == ['"k"', "<moved>"]
