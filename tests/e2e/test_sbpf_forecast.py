"""The calls and faults that ltui foresees, against Solana's own VM."""

import random
import struct
import time

import pytest

from support import batch, sbpf
from support.programs import at, line_of
from support.sbpf import commands, debug, undisturbed
from support.sbpf_relay import Relay, framed

RECURSION = "sbpf/recursion.c"
LOOPS = "sbpf/loops.c"
ALU32, JUMP, JUMP32, ALU64, FROM_REGISTER = 4, 5, 6, 7, 8
EDGES = [0, 1, -1, 31, 32, 63, 64, 2**31 - 1, -(2**31)]


def slot(opcode, destination=0, source=0, offset=0, immediate=0):
    return struct.pack("<BBhi", opcode, destination | source << 4, offset, immediate)


def random_operation(chance, version):
    """Works on r1 to r8. A divisor is first made odd, and for a signed division positive."""
    left, right = chance.sample(range(1, 9), 2)
    number = chance.choice([*EDGES, *[chance.randrange(-(2**31), 2**31)] * 9])
    form = chance.choice([0, FROM_REGISTER])
    safe_divisor = slot(0x57, right, immediate=-3) + slot(0x47, right, immediate=1)
    divisor = number | 1 if number | 1 != -1 else 7
    what = chance.choice(["alu"] * 4 + ["jump", "memory", "swap", "product"])
    if what == "jump":
        kind = chance.choice([1, 2, 3, 4, 5, 6, 7, 10, 11, 12, 13])
        width = chance.choice([JUMP, JUMP32]) if version == 3 else JUMP
        return slot(kind << 4 | form | width, left, right, 1, number) + slot(0x07, left, 0, 0, 99)
    if what == "memory":
        loads = [0x2C, 0x3C, 0x8C, 0x9C] if version == 2 else [0x71, 0x69, 0x61, 0x79]
        stores = [0x27, 0x37, 0x87, 0x97] if version == 2 else [0x72, 0x6A, 0x62, 0x7A]
        store = chance.choice(stores) + (form if version == 2 else form // 8)
        places = [-chance.randrange(8, 24) for _ in range(2)]
        return slot(store, 10, right, places[0], number) + slot(
            chance.choice(loads), left, 10, places[1]
        )
    if what == "swap":
        return slot(0xDC if version == 2 else 0xD4 | form, left, 0, 0, chance.choice([16, 32, 64]))
    if what == "product" and version == 2:
        kind = chance.choice([3, 4, 5, 6, 7, 8, 9, 11, 12, 13, 14, 15])
        return safe_divisor + slot(kind << 4 | form | JUMP32, left, right, 0, divisor)
    width = chance.choice([ALU32, ALU64])
    kind = chance.choice([0, 1, 4, 5, 6, 7, 10, 11, 12, *([15] if version == 2 else [2, 3, 8, 9])])
    if kind in (8, 15):
        return slot(kind << 4 | (width if kind == 8 else ALU64), left, 0, 0, number * (kind == 15))
    if kind in (3, 9):
        return safe_divisor + slot(kind << 4 | form | width, left, right, 0, divisor)
    return slot(
        kind << 4 | form | width, left, right, 0, number % 32 if kind in (6, 7, 12) else number
    )


def random_program(chance, version):
    """Every result is mixed into r0 and back, so that one wrong bit shows at the end."""
    code = b""
    for _ in range(1500):
        code += random_operation(chance, version)
        for register in range(1, 9):
            code += slot(0x0F, 0, register)
        code += slot(0xBF, 9, 0) + slot(0x77, 9, 0, 0, 29) + slot(0xAF, 0, 9)
        code += slot(0xAF, chance.randrange(1, 9), 0)
    words = "\n".join(f".quad {word}" for (word,) in struct.iter_unpack("<Q", code))
    return (
        ".globl entrypoint\n.type entrypoint, @function\n.type end, @function\n"
        f"entrypoint:\ncall end\n{words}\ncall last\nexit\nend:\nexit\n"
        ".type last, @function\nlast:\nexit\n.size last, 8\n"
    )


@pytest.mark.parametrize("version", [0, 1, 2, 3])
def test_random_instructions_are_foreseen_to_the_bit(tmp_path, version):
    source = tmp_path / "random.s"
    source.write_text(random_program(random.Random(version), version))
    program = sbpf.build(source, version)
    run = debug(program, "-b", "last", program)
    assert [name for name, _ in run.stack()] == ["last", "entrypoint"]
    assert not [warning for warning in run.report["warnings"] if "callers" in warning]
    assert (run.result, run.units) == undisturbed(program) and run.result.startswith("Ok")


def test_a_forecast_that_the_vm_belies_gives_no_caller():
    def other_input(stub, request):
        if not request.startswith("m3ffffffe0"):
            return None
        reply = stub.ask(request)
        return reply[:64] + "0004" + reply[68:]

    program = sbpf.build(RECURSION)
    with sbpf.Vm(program, "0003") as vm:
        address = Relay(vm, other_input).address
        report = batch.report("--no-git", "--sbpf", address, "-b", "fibonacci if n == 0", program)
        run = sbpf.Outcome(report, vm.result(), vm.units_consumed())
    assert [name for name, _ in run.stack()] == ["fibonacci"]
    assert "--sbpf-stack=walk" in report["warnings"][0]
    assert (run.result, run.units) == undisturbed(program, "0003")


@pytest.mark.parametrize(
    "mode, turns, description, marker",
    [
        (1, 50, "division by zero", "divides"),
        (1, 5000, "division by zero", "divides"),
        (2, 0, "access violation: 8-byte store to 0x300008000", "stores"),
        (3, 0, "out of compute units", None),
    ],
)
def test_a_fault_in_a_loop_has_its_place_and_its_variables(mode, turns, description, marker):
    program = sbpf.build(LOOPS, 3)
    data = struct.pack("<QQ", mode, turns or 10**9).hex()
    with sbpf.Vm(program, data, units=400_000) as vm:
        relay = Relay(vm, lambda *_: None)
        report = batch.report("--no-git", "--locals", "--sbpf", relay.address, "-r", program)
        run = sbpf.Outcome(report, vm.result(), vm.units_consumed())
    assert (report["stop"]["reason"], report["stop"]["description"]) == ("fault", description)
    assert (run.result, run.units) == undisturbed(program, data, 400_000)
    assert relay.requests.count("c") + relay.requests.count("s") < 100
    assert run.locals(-1)["label"] == '"untouched"'
    if marker:
        assert [line for _, line in run.stack()] == [line_of(LOOPS, m) for m in (marker, "loops")]
        assert run.locals(0)["turn"] == str(turns or 4096)
    # Past a hundred turns the VM is not held there.
    assert batch.logical(report)[0]["exact"] == (turns == 50)


def test_the_end_of_the_budget_is_where_stepping_finds_it():
    program = sbpf.build(LOOPS)
    data = struct.pack("<QQ", 3, 10**9).hex()
    foreseen, stepped = (
        debug(program, "--locals", *how, program, data=data, units=9000)
        for how in (["-r"], ["-x", "run-to-fault"])
    )
    assert not batch.logical(foreseen.report)[0]["exact"]
    assert foreseen.report["threads"][0]["native"][0]["pc"] == (
        stepped.report["threads"][0]["native"][0]["pc"]
    )
    assert (foreseen.stack(), foreseen.locals(0)) == (stepped.stack(), stepped.locals(0))


def test_no_caller_is_lost_to_interrupts():
    replies = []

    def interrupt_each_run(stub, request):
        if request != "c" or len(replies) > 20:
            return None
        stub.connection.sendall(framed(request))
        time.sleep(0.002)
        stub.connection.sendall(b"\x03")
        replies.append(stub.receive())
        return replies[-1]

    program = sbpf.build(RECURSION)
    with sbpf.Vm(program, "0014") as vm:
        address = Relay(vm, interrupt_each_run).address
        report = batch.report("--no-git", "--sbpf", address, "-b", "leaf", program)
        run = sbpf.Outcome(report, vm.result(), vm.units_consumed())
    assert "S02" in replies and report["warnings"] == []
    assert run == debug(program, "-b", "leaf", program, data="0014")


def test_a_condition_keeps_the_stack_and_the_units():
    program = sbpf.build(LOOPS)
    data = struct.pack("<QQ", 0, 300).hex()
    asked = commands("p turn", "continue")
    run = debug(
        program,
        "--locals",
        "-b",
        f"{at(LOOPS, 'divides')} if turn % 100 == 7",
        *asked,
        program,
        data=data,
    )
    assert (run.outputs("p")[0].split()[-1], run.locals(0)["turn"]) == ("7", "107")
    assert len(run.stack()) == 2 and (run.result, run.units) == undisturbed(program, data)
