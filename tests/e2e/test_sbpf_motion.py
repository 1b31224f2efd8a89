"""Stepping, faults and cross-program invocations in Solana's own VM."""

import re

import pytest

from support import batch, sbpf
from support.paths import ROOT
from support.programs import at, line_of
from support.sbpf import commands, debug, undisturbed
from support.sbpf_relay import Relay

RECURSION = "sbpf/recursion.c"
DYNAMIC = "sbpf/dynamic_frames.s"
CALLER = "sbpf/caller.c"
CALLEE = "sbpf/callee.c"
SHAPES = "sbpf/shapes.rs"
LEDGER = ROOT / "docs/examples/ledger.rs"
WALK = "--sbpf-stack=walk"
BAD_LOAD, SPIN, TOO_DEEP, ABORT, PANIC, WIDE_RESULT, BAD_CALL, DIVIDE = (
    f"{mode:02x}00" for mode in range(1, 9)
)


def trail(program, start, *motions, options=(), data="0000"):
    """The depth and the line of the VM's innermost frame after each motion."""
    asked = commands(*[line for motion in motions for line in (motion, "bt")])
    run = debug(program, *options, *(["-b", start] if start else []), *asked, program, data=data)
    assert run.result == undisturbed(program, data)[0]
    return [(bt.count("\n"), int(re.search(r":(\d+)", bt)[1])) for bt in run.outputs("bt")]


def places(source, *pairs):
    return [(depth, line_of(source, marker)) for depth, marker in pairs]


@pytest.mark.parametrize("version, options", [(0, []), (3, [WALK])])
def test_step_next_and_finish_under_recursion(version, options):
    motions = ["step"] * 5 + ["next"] * 3 + ["finish", "finish", "next"]
    assert trail(
        sbpf.build(RECURSION, version), at(RECURSION, "calls apply"), *motions, options=options
    ) == places(
        RECURSION,
        (2, "calls through a pointer"),
        (3, "factorial begins"),
        (3, "tests n"),
        (3, "recurses"),
        (4, "factorial begins"),
        (4, "tests n"),
        (4, "recurses"),
        (4, "multiplies"),
        (3, "recurses"),
        (2, "calls through a pointer"),
        (1, "calls apply"),
    )


@pytest.mark.parametrize("options", [[], [WALK]])
def test_v1_recursion_whose_frames_look_alike(options):
    program = sbpf.build(DYNAMIC, 1)
    motions = ["step"] * 6 + ["next", "finish", "finish", "finish"]
    assert trail(program, at(DYNAMIC, "calls count"), *motions, options=options)[5:] == places(
        DYNAMIC, (6, "r6 = r1")
    ) + places(DYNAMIC, (6, "clears")) + [
        (5, line_of(DYNAMIC, "count recurses") + 2),
        (4, line_of(DYNAMIC, "calls count") + 2),
        (3, line_of(DYNAMIC, "framed is back")),
    ]
    over_the_call = ["step"] * 5 + ["next"]
    assert trail(program, at(DYNAMIC, "calls count"), *over_the_call, options=options)[
        -2:
    ] == places(DYNAMIC, (5, "count recurses"), (5, "count is back"))


@pytest.mark.parametrize(
    "motions, function, marker",
    [
        (["step"], "weigh", "in weigh"),
        (["step", "next"], "weigh", "weigh returns"),
        (["step", "finish"], "leaf", "calls weigh"),
        (["next"], "leaf", "leaf returns"),
    ],
)
def test_an_inlined_call_steps_like_a_real_one(motions, function, marker):
    program = sbpf.build(RECURSION)
    run = debug(program, "-b", at(RECURSION, "calls weigh"), *commands(*motions), program)
    assert run.stack()[0] == (function, line_of(RECURSION, marker))
    assert run.report["stop"]["reason"] == "step"


def test_step_passes_over_rusts_library():
    assert trail(sbpf.build(LEDGER), at(LEDGER, "let before"), "step", "step", "step") == places(
        LEDGER, (5, "match operation"), (5, "wrapping_add")
    ) + [(5, line_of(LEDGER, "self.frozen = true") + 2)]
    ((depth, _),) = trail(sbpf.build(SHAPES), "{{closure}}", "next")
    assert depth == 1


def test_single_instructions_spend_nothing_and_keep_the_result():
    program = sbpf.build(RECURSION)
    result, units = undisturbed(program)
    into = debug(program, *commands(*["stepi"] * units), program)
    assert (into.report["stop"]["result"], into.result, into.units) == ("0x66", result, units)
    over = debug(program, *commands(*["nexti", "bt"] * 20), program)
    assert {output.count("\n") for output in over.outputs("bt")} == {1}
    assert len(set(over.outputs("bt"))) == 20


def test_a_breakpoint_ends_a_step_and_may_be_on_the_first_instruction_or_a_system_call():
    program = sbpf.build(RECURSION)
    run = debug(program, "-b", at(RECURSION, "calls apply"), "-b", "leaf", "-x", "next", program)
    assert run.report["stop"]["reason"] == "breakpoint" and run.stack()[0][0] == "leaf"

    entry = debug(program, program).report
    assert entry["stop"]["reason"] == "attach"
    pc = entry["threads"][0]["native"][0]["pc"]
    run = debug(program, "-b", f"*{pc}", "-b", "sol_log_", *commands("bt", "c"), program)
    assert f" {pc} " in run.outputs("bt")[0]
    assert run.stack() == [("entrypoint", line_of(RECURSION, "sol_log_"))]


@pytest.mark.parametrize("version", [0, 3])
def test_the_result_has_all_its_bits(version):
    program = sbpf.build(RECURSION, version)
    run = debug(program, "-r", program, data=WIDE_RESULT)
    assert run.report["stop"]["result"] == hex(102 << 32)
    assert (run.result, run.units) == undisturbed(program, WIDE_RESULT)


@pytest.mark.parametrize(
    "version, data, marker, description",
    [
        (0, ABORT, "aborts", f"aborted at {at(RECURSION, 'aborts')}"),
        (0, PANIC, "panics", "panicked at src/lib.rs:42:9"),
        (3, PANIC, "panics", "panicked at src/lib.rs:42:9"),
    ],
)
def test_a_panic_stops_before_it_ends_the_program(version, data, marker, description):
    program = sbpf.build(RECURSION, version)
    run = debug(program, "-r", "--locals", program, data=data)
    assert (run.report["stop"]["reason"], run.report["stop"]["description"]) == (
        "fault",
        description,
    )
    assert run.stack()[0] == ("leaf", line_of(RECURSION, marker)) and len(run.stack()) == 6
    assert run.locals(0)["seed"] == "100"
    assert run.result == undisturbed(program, data)[0]

    ended = debug(program, "-r", "-x", "next", program, data=data).report
    assert (ended["stop"]["reason"], ended["threads"]) == ("exit", [])
    assert ended["stop"]["signal"] == "fault"
    assert ended["stop"]["description"] == f"failed: {description}"


def test_under_the_walk_a_fault_shows_the_last_known_stack_and_offers_the_slow_run():
    program = sbpf.build(RECURSION)
    asked = commands("continue", "run-to-fault", "registers")
    run = debug(program, WALK, "--locals", "-b", "apply", *asked, program, data=BAD_LOAD)
    assert run.report["stop"]["reason"] == "fault"
    assert [name for name, _ in run.stack()] == ["apply", "entrypoint"]
    assert all(not f["exact"] and "last known" in f["note"] for f in batch.logical(run.report))
    assert run.locals(0)["depth"].startswith("<")
    assert "run-to-fault" in run.report["warnings"][-1]
    assert run.outputs("run-to")[0].startswith("error") and run.outputs("reg")[0].startswith(
        "error"
    )
    assert run.result.startswith("Err(AccessViolation")


@pytest.mark.parametrize("how", [["-r"], ["-x", "run-to-fault"], [WALK, "-x", "run-to-fault"]])
@pytest.mark.parametrize(
    "version, data, description, marker, depth",
    [
        (0, BAD_LOAD, "access violation: 8-byte load from 0x900000000", "bad load", 6),
        (3, DIVIDE, "division by zero", "divides", 6),
        (0, TOO_DEEP, "call depth exceeded", "recurses", 64),
        (3, BAD_CALL, "call to 0x0, which is outside the code", "calls through a pointer", 2),
        (0, SPIN, "out of compute units", "spins", 6),
    ],
)
def test_a_fault_stops_on_its_instruction(how, version, data, description, marker, depth):
    program = sbpf.build(RECURSION, version)
    run = debug(program, "--locals", *how, program, data=data, units=3000)
    assert (run.report["stop"]["reason"], run.report["stop"]["description"]) == (
        "fault",
        description,
    )
    assert (run.stack()[0][1], len(run.stack())) == (line_of(RECURSION, marker), depth)
    is_foreseen = (data, how) == (SPIN, ["-r"])
    assert all(frame["exact"] for frame in batch.logical(run.report)[is_foreseen:])
    assert run.locals(depth - 1)["input"] == "0x400000000"
    result, units = undisturbed(program, data, 3000)
    assert run.result == result and (run.units == units or WALK in how)


def test_the_slow_run_of_a_sound_program_changes_nothing_and_a_step_holds_a_fault_too():
    program = sbpf.build(DYNAMIC, 1)
    run = debug(program, "-x", "run-to-fault", program)
    assert (run.result, run.units) == undisturbed(program)
    assert run.report["stop"]["result"] == hex(109)

    program = sbpf.build(RECURSION)
    run = debug(program, "-b", at(RECURSION, "bad load"), "-x", "next", program, data=BAD_LOAD)
    assert run.report["stop"]["description"].startswith("access violation")


@pytest.fixture
def caller(tmp_path):
    return sbpf.deploy(tmp_path, sbpf.build(CALLER), sbpf.build(CALLEE, 3))


def across(marker, outer_marker):
    return [
        ("check", line_of(CALLEE, marker)),
        ("entrypoint", line_of(CALLEE, "calls check")),
        ("invoke", line_of(CALLER, "invokes */")),
        ("entrypoint", line_of(CALLER, outer_marker)),
    ]


@pytest.mark.parametrize("options", [[], [WALK]])
def test_an_invocation_is_one_stack_with_each_programs_own_symbols(caller, options):
    arguments = ["--locals", "--symbols", caller.parent, "-b", "check", "-x", "continue"]
    run = debug(caller, *options, *arguments, caller)
    assert run.stack() == across("checks", "second call")
    assert (run.locals(0)["request"], run.locals(2)["length"]) == ("0", "1")
    assert run.locals(3)["fee"] == "55"
    details = [frame["detail"] for frame in batch.logical(run.report)]
    assert details == [None, " of callee.so", None, " of caller.so"]
    assert run.report["warnings"] == []
    assert run.result == "Ok(55)"
    assert (run.units == undisturbed(caller)[1]) != bool(options)


def test_steps_go_into_an_invocation_out_of_it_and_over_it(caller):
    options = ["--symbols", caller.parent]
    motions = ["step", "step", "finish", "finish", "next", "continue", "next"]
    assert trail(caller, at(CALLER, "invokes */"), *motions, options=options) == [
        *places(CALLEE, (3, "calls check"), (4, "checks"), (3, "calls check")),
        *places(CALLER, (2, "invokes */"), (2, "invoked"), (2, "invokes */"), (2, "invoked")),
    ]


def test_the_named_program_may_be_the_inner_one(caller):
    run = debug(caller, "-b", "check", caller.with_name("callee.so"))
    assert run.stack()[:2] == across("checks", "first call")[:2]
    assert [name for name, _ in run.stack()[2:]] == [None, None]
    assert run.result == "Ok(55)"


def test_failures_of_an_invoked_program(caller):
    aborted = debug(caller, "--symbols", caller.parent, "-r", caller, data="0100")
    assert aborted.stack() == across("aborts", "first call")
    assert aborted.result == undisturbed(caller, "0100")[0]

    refused = debug(caller, "--symbols", caller.parent, "-r", caller, data="0200")
    assert refused.report["stop"]["description"] == "the invoked program returned 0x9"
    assert refused.stack() == across("checks", "first call")[2:]


def test_an_invocation_by_a_program_whose_code_is_out_of_sight(tmp_path):
    caller = sbpf.deploy(tmp_path, sbpf.build(CALLER, 3), sbpf.build(CALLEE))
    run = debug(caller, "-b", "check", "-x", "continue", caller.with_name("callee.so"))
    assert [(f["function"], f["exact"]) for f in batch.logical(run.report)] == [
        ("check", True),
        ("entrypoint", True),
        (None, False),
    ]
    assert run.result == "Ok(55)"


def test_a_batch_ends_with_the_outermost_vm():
    program = sbpf.build(RECURSION)
    with sbpf.Vm(program, "0000", "0003") as vm:
        results = [
            batch.report("--no-git", "--sbpf", vm.address, "-r", program)["stop"] for _ in range(2)
        ]
        assert [stop["exit_code"] for stop in results] == [102, 104]
        assert vm.result() == "Ok(102)\nOk(104)"


@pytest.mark.parametrize("options", [[], [WALK]])
def test_an_interrupt_that_comes_too_late_moves_nothing(options):
    def interrupt_after_each_run(stub, request):
        if request != "c":
            return None
        reply = stub.ask(request)
        if reply[0] == "T":
            stub.connection.sendall(b"\x03")
        return reply

    program = sbpf.build(RECURSION)
    asked = commands(*["next", "bt", "stepi", "bt", "continue", "bt"] * 3)
    arguments = [*options, "-b", "factorial", *asked, program]
    with sbpf.Vm(program) as vm:
        address = Relay(vm, interrupt_after_each_run).address
        report = batch.report("--no-git", "--sbpf", address, *arguments)
        disturbed = sbpf.Outcome(report, vm.result(), vm.units_consumed())
    assert disturbed == debug(program, *arguments)
