"""Stacks and variables of programs in Solana's own VM."""

import re
import shlex
import shutil
import subprocess

import pytest

from support import batch, sbpf
from support.history import git
from support.manual import blocks
from support.paths import PROGRAMS, ROOT
from support.programs import at, line_of
from support.sbpf import commands, debug, undisturbed
from support.sbpf_relay import CallStackPacket, Relay

RECURSION = "sbpf/recursion.c"
DYNAMIC = "sbpf/dynamic_frames.s"
VALUES = "sbpf/values.c"
SHAPES = "sbpf/shapes.rs"
LEDGER = ROOT / "docs/examples/ledger.rs"
WALK = "--sbpf-stack=walk"

DOWN_TO_WEIGH = [
    (function, line_of(RECURSION, marker))
    for function, marker in [
        ("weigh", "weigh returns"),
        ("leaf", "calls weigh"),
        ("factorial", "calls leaf"),
        ("factorial", "recurses"),
        ("factorial", "recurses"),
        ("apply", "calls through a pointer"),
        ("entrypoint", "calls apply"),
    ]
]


@pytest.mark.parametrize("version, stride", [(0, 0x2000), (3, 0x1000)])
def test_a_recursive_c_program(version, stride):
    program = sbpf.build(RECURSION, version)
    run = debug(program, "--locals", "-b", at(RECURSION, "weigh returns"), program)
    assert run.stack() == DOWN_TO_WEIGH
    assert run.report["warnings"] == []

    native = run.report["threads"][0]["native"]
    logical = batch.logical(run.report)
    pointers = [hex(0x200001000 + depth * stride) for depth in range(5, -1, -1)]
    assert [frame["function"] for frame in native] == [name for name, _ in DOWN_TO_WEIGH[1:]]
    assert [frame["frame_pointer"] for frame in native] == pointers
    assert [frame["address"] for frame in logical] == pointers[:1] + pointers
    assert [frame["native"][0] for frame in logical] == [0, 0, 1, 2, 3, 4, 5]
    assert {(f["kind"], f["exact"], f["file"]) for f in logical} == {
        ("sbpf", True, str(PROGRAMS / RECURSION))
    }

    assert run.locals(0) == {"slot": "100", "weight": "10"}
    assert [(run.locals(i)["n"], run.locals(i)["scaled"]) for i in (2, 3, 4)] == [
        ("1", "100"),
        ("2", "200"),
        ("3", "300"),
    ]
    assert run.locals(6)["input"] == "0x400000000"

    result, units = undisturbed(program)
    assert (run.result, run.units) == (result, units) and result == "Ok(102)"
    assert re.fullmatch(r"\d+ compute units left", run.report["stop"]["status"])

    walked = debug(program, WALK, "-b", at(RECURSION, "weigh returns"), program)
    assert (walked.stack(), walked.units) == (DOWN_TO_WEIGH, units + 10)
    assert walked.report["stop"]["status"].endswith("compute units left, ltui spent 10")


def test_optimised_code_finds_variables_in_the_registers_of_callers():
    program = sbpf.build(RECURSION, 3, optimisation=2)
    run = debug(program, "--locals", "-b", "fibonacci", "-x", "c", "-x", "c", program, data="0004")
    assert [name for name, _ in run.stack()] == ["fibonacci"] * 3 + ["entrypoint"]
    assert [run.locals(index)["n"] for index in range(3)] == ["2", "3", "4"]
    assert run.locals(3)["result"] == "<optimised out>"
    assert run.result == "Ok(105)"

    run = debug(program, "--locals", "-b", "leaf", program)
    assert run.locals(0)["seed"] == "100"
    assert run.locals(1)["n"] == "<optimised out>"


def code_addresses(program):
    listing = subprocess.check_output(["readelf", "-SW", program], text=True)
    start, size = re.search(r"\.text +PROGBITS +(\w+) \w+ (\w+)", listing).groups()
    return range(int(start, 16), int(start, 16) + int(size, 16), 8)


def tour(program, stride, stops):
    """Arguments that stop all over the program, and show the stack and the registers each time."""
    places = [word for a in code_addresses(program)[1::stride] for word in ("-b", f"*{a:#x}")]
    return [*places, *commands(*["bt", "registers", "continue"] * stops), program]


def without_units(outputs):
    return [re.sub(r"units = \d+", "", output) for output in outputs]


@pytest.mark.parametrize(
    "source, version, optimisation, data",
    [(RECURSION, 0, 0, "0003"), (RECURSION, 3, 2, "0004"), (DYNAMIC, 1, 0, "01")],
)
def test_walking_agrees_with_the_shadow_stack_and_disturbs_nothing(
    source, version, optimisation, data
):
    program = sbpf.build(source, version, optimisation)
    arguments = tour(program, 3, 90)
    walked = debug(program, WALK, *arguments, data=data)
    shadowed = debug(program, *arguments, data=data)
    assert len({output.count("\n") for output in walked.outputs("bt")}) >= 5
    assert walked.outputs("bt") == shadowed.outputs("bt")
    assert without_units(walked.outputs("reg")) == without_units(shadowed.outputs("reg"))
    assert walked.report["stop"]["reason"] == "exit"

    result, units = undisturbed(program, data)
    spent = int(walked.report["stop"]["status"].split()[2])
    assert (shadowed.result, shadowed.units) == (result, units)
    assert (walked.result, walked.units) == (result, units + spent)


def test_v1_frames_that_look_alike_and_an_entry_function_that_recurses():
    program = sbpf.build(DYNAMIC, 1)
    run = debug(program, "-b", at(DYNAMIC, "bottom of count"), program, data="01")
    assert run.stack() == [
        (function, line_of(DYNAMIC, marker))
        for function, marker in [
            ("count", "bottom of count"),
            *[("count", "count recurses")] * 3,
            ("framed", "calls count"),
            *[("framed", "framed recurses")] * 2,
            ("entrypoint", "calls framed"),
            ("entrypoint", "enters again"),
        ]
    ]
    below_top = [0x200040000 - int(frame["address"], 16) for frame in batch.logical(run.report)]
    assert below_top == [512] * 5 + [384, 256, 128, 64]
    assert run.result == "Ok(1109)"


@pytest.mark.parametrize("version, method", [(0, []), (3, [WALK])])
def test_the_stubs_own_packet_is_used_and_costs_nothing(version, method):
    program = sbpf.build(RECURSION, version)
    arguments = tour(program, 9, 20)
    with sbpf.Vm(program) as vm:
        relay = Relay(vm, CallStackPacket())
        report = batch.report("--no-git", "--sbpf", relay.address, *method, *arguments)
        told = sbpf.Outcome(report, vm.result(), vm.units_consumed())
    assert told.outputs("bt") == debug(program, *arguments).outputs("bt")
    assert (told.result, told.units) == undisturbed(program)
    assert not [request for request in relay.requests if request[0] in "GP"]
    assert report["warnings"] == []


@pytest.mark.parametrize(
    "damage",
    [
        lambda reply: reply[:-2],
        lambda reply: "zz" + reply[2:],
        lambda reply: "E01",
        lambda reply: reply[32:] + reply[:32] if len(reply) > 32 else reply,
        lambda reply: reply + "11" * 16,
    ],
    ids=["cut", "no hex", "error", "other top frame", "no return address"],
)
def test_a_malformed_packet_gets_a_warning_and_the_true_stack(damage):
    packet = CallStackPacket()

    def answer(stub, request):
        reply = packet(stub, request)
        return damage(reply) if request.startswith("qSBPFCallStack") else reply

    program = sbpf.build(RECURSION)
    with sbpf.Vm(program) as vm:
        address = Relay(vm, answer).address
        report = batch.report(
            "--no-git", "--sbpf", address, "-b", at(RECURSION, "weigh returns"), program
        )
        assert sbpf.Outcome(report, vm.result(), 0).stack() == DOWN_TO_WEIGH
    assert len(report["warnings"]) == 1 and "malformed" in report["warnings"][0]


def test_a_tight_budget_is_not_spent_on_the_stack():
    program = sbpf.build(RECURSION)
    _, units = undisturbed(program)
    arguments = ["-b", at(RECURSION, "weigh returns"), program]
    run = debug(program, WALK, *arguments, units=units)
    assert run.stack() == DOWN_TO_WEIGH[:2]
    assert "too few compute units" in batch.logical(run.report)[-1]["note"]
    assert "too few compute units" in run.report["warnings"][0]
    assert run.result == "Ok(102)"

    shadowed = debug(program, *arguments, units=units)
    assert (shadowed.stack(), shadowed.result) == (DOWN_TO_WEIGH, "Ok(102)")


def test_a_walk_that_the_budget_cuts_short_keeps_the_frames_that_it_found():
    program = sbpf.build(RECURSION)
    arguments = ["-b", at(RECURSION, "weigh returns"), program]
    shadowed = debug(program, *arguments, units=1000)
    used = 1000 - int(shadowed.report["stop"]["status"].split()[0])
    run = debug(program, WALK, *arguments, units=used + 205)
    assert run.stack() == DOWN_TO_WEIGH[:4]
    assert run.result == "Ok(102)"


def test_rust_enums_methods_and_recursion():
    program = sbpf.build(LEDGER, 3)
    run = debug(program, "--locals", "-b", "Account::apply", program)
    assert run.stack() == [
        ("ledger::Account::apply", line_of(LEDGER, "let before")),
        ("ledger::settle", line_of(LEDGER, "account.apply")),
        *[("ledger::settle", line_of(LEDGER, "pending - 1"))] * 2,
        ("entrypoint", line_of(LEDGER, "settle(&mut account")),
    ]
    operations = [run.locals(index)["operation"] for index in range(4)]
    assert operations == ["&Deposit(29)", "Deposit(29)", "Scale { by: 3 }", "Freeze"]
    assert run.locals(4)["account"] == (
        'Account { owner: "treasury", lamports: 5, limit: Some(900), frozen: false }'
    )
    assert run.result == "Ok(102)"


def test_the_manuals_example():
    program = sbpf.build(LEDGER, 3)
    with sbpf.Vm(program) as vm:
        command = blocks("docs/solana.md", "sh")[0].replace("127.0.0.1:1212", vm.address)
        printed = batch.run(*shlex.split(command)[1:], cwd=program.parent).stdout
    # The units left differ with the release of rustc.
    shown = blocks("docs/solana.md", "text")[0]
    assert re.sub(r"\d+ compute", "", printed).startswith(re.sub(r"\d+ compute", "", shown))


def test_rust_values_and_folded_library_frames():
    program = sbpf.build(SHAPES)
    run = debug(program, "--locals", "-b", at(SHAPES, "in area"), program)
    assert [(f["kind"], f["function"]) for f in run.report["threads"][0]["logical"]] == [
        ("sbpf", "<shapes::Meters as shapes::Area>::area"),
        ("sbpf", "<core::option::Option<&shapes::Meters> as shapes::Area>::area"),
        ("sbpf", "shapes::measure"),
        ("sbpf", "shapes::entrypoint::{{closure}}"),
        ("folded", None),
        ("sbpf", "entrypoint"),
    ]
    values = {name: value for name, value in run.locals(4).items() if "_parts" not in name}
    assert values == {
        "_input": "0x400000000",
        "number": "41",
        "some_reference": "Some(&41)",
        "no_reference": "None",
        "failure": "Err(-4)",
        "side": "Ask",
        "nested": "Inner(Some(Ask))",
        "empty": "Empty",
        "pair": "(1, -2)",
        "array": "[3, 4, 5]",
        "slice": "[3, 4, 5]",
        "text": '"größe"',
        "letter": "'é'",
        "wide": str(1 << 100),
        "shadowed": "2",
        "length": "Some(6)",
        "vector": "&[3, 4]",
        "string": '&"grö"',
        "lamports": "&Rc(RefCell(&41))",
        "key": "TokenkegQfeZyiNwAJbNbGKPFXCWuBvf9Ss623VQ5DA",
        "system": "1" * 32,
    }
    types = {v["name"]: v["type"] for v in batch.logical(run.report)[4]["locals"]}
    assert (types["failure"], types["array"]) == ("core::result::Result<u8, i32>", "[u16; 3]")


POINTERS = ["nothing", "wild", "heap", "past_heap", "input_end", "across_input_end", "stack_gap"]
PATHS = ["grid[1]", "grid[1][2]", "ring.next->next->id", "ring.nothing"]
# The input ends in the very bytes by which ltui tells unmapped memory.
INPUT = "00" * 8 + "7e5e" * 4
POINTEES = {name: "<unmapped address>" for name in POINTERS} | {
    "nothing": "<null pointer (const u64 *)>",
    "heap": "0",
    "input_end": str(0x5E7E5E7E5E7E5E7E),
}


def pointees(run):
    values = [output.strip().split(" = ")[-1] for output in run.outputs("p *")]
    return dict(zip(POINTERS, values))


def test_c_values_and_never_a_byte_of_unmapped_memory():
    program = sbpf.build(VALUES)
    asked = commands(*[f"p *{name}" for name in POINTERS], *[f"p {path}" for path in PATHS])
    asked += commands("x 0x40000000c 8", "x 0xffffffffffffffff 8")
    run = debug(program, "--locals", "-b", at(VALUES, "all set"), *asked, program, data=INPUT)
    values = run.locals(0)
    assert values["point"] == "{x = -7, y = 9000000000}"
    assert values["grid"] == "{{0, 1, 4}, {9, 16, 25}}"
    assert values["flags"] == "{ready = 1, level = -3, {whole = 67305985, parts = {1, 2, 3, 4}}}"
    assert (values["colour"], values["done"], values["nothing"]) == ("BLUE", "true", "0x0")
    assert values["greeting"] == r'"hello\x1b[31m"'
    assert pointees(run) == POINTEES
    assert run.outputs("p ")[len(POINTERS) :] == [
        "(int[3]) grid[1] = {9, 16, 25}\n",
        "(int) grid[1][2] = 25\n",
        "(short) ring.next->next->id = 3\n",
        "error: Node has no member 'nothing'\n",
    ]
    assert run.outputs("x ") == [
        "0x40000000c: 7e 5e 7e 5e <unmapped address>\n",
        "0xffffffffffffffff: <unmapped address>\n",
    ]
    assert run.result == "Ok(99)"


def test_a_stub_that_refuses_unmapped_reads_gives_the_same_values():
    regions = [(1 << 32, 1 << 20), (0x200000000, 0x1000), (0x300000000, 0x8000), (0x400000000, 16)]

    def refuse(_, request):
        if request[0] != "m":
            return None
        start, size = (int(number, 16) for number in request[1:].split(","))
        is_mapped = any(base <= start and start + size <= base + n for base, n in regions)
        return None if is_mapped else "E14"

    program = sbpf.build(VALUES)
    asked = commands(*[f"p *{name}" for name in POINTERS])
    with sbpf.Vm(program, INPUT) as vm:
        address = Relay(vm, refuse).address
        report = batch.report(
            "--no-git", "--sbpf", address, "-b", at(VALUES, "all set"), *asked, program
        )
        assert pointees(sbpf.Outcome(report, vm.result(), 0)) == POINTEES


def test_frames_of_awkward_sizes_and_the_lines_of_discarded_code():
    program = sbpf.build(VALUES)
    places = [word for m in ("in unused_slot", "in narrow") for word in ("-b", at(VALUES, m))]
    asked = commands("p first", "p second", "p sum", "continue", "disassemble")
    run = debug(program, "--locals", *places, "-b", "discarded", *asked, program)
    assert [output.split(" = ")[1] for output in run.outputs("p ")] == ["11\n", "22\n", "33\n"]
    assert run.locals(0) == {"small": "-300", "letter": "65 'A'", "widened": "-235"}
    assert run.stack()[0] == ("narrow", line_of(VALUES, "in narrow"))
    assert re.search(r"^-> 0x\w+  ldxw r0, \[r10-0x8\]\n +0x\w+  exit", run.outputs("dis")[0], re.M)
    assert "matches no code" in run.report["warnings"][0]

    first_lines = debug(program, *commands(*["stepi", "bt"] * 30), program).outputs("bt")
    assert f"values.c:{line_of(VALUES, 'never linked')}\n" not in "".join(first_lines)


def test_frames_name_their_commits(tmp_path):
    source = tmp_path / "callee.c"
    for name in ("callee.c", "solana.h"):
        shutil.copy(PROGRAMS / "sbpf" / name, tmp_path)
    git(tmp_path, "init")
    git(tmp_path, "add", ".")
    git(tmp_path, "commit", "-m", "Check the request", when=1_700_000_000)
    program = sbpf.build(source)
    with sbpf.Vm(program) as vm:
        report = batch.report("--sbpf", vm.address, "-b", "check", program)
    assert [frame["git"]["summary"] for frame in batch.logical(report)] == ["Check the request"] * 2


def test_a_false_condition_spends_no_units():
    program = sbpf.build(LEDGER, 3)
    run = debug(program, "-b", 'settle if account.owner != "treasury" || pending > 99', program)
    assert (run.report["stop"]["reason"], run.report["stop"].get("status")) == ("exit", None)

    run = debug(program, "--locals", "-b", "Account::apply if operation == Freeze", program)
    assert run.locals(0)["operation"] == "&Freeze"


def test_a_rule_names_a_frame_of_the_vm(tmp_path):
    rules = tmp_path / "rules.ini"
    rules.write_text("[account]\nfunction = settle\nname = account.owner\nwhen = pending == 1\n")
    program = sbpf.build(LEDGER, 3)
    run = debug(program, "--rules", rules, "-b", "Account::apply", program)
    kinds = [(frame["kind"], frame["function"]) for frame in batch.logical(run.report)]
    assert kinds.count(("account", "treasury")) == 1 and ("sbpf", "ledger::settle") in kinds
