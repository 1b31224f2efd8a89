"""Missing and wrong files, and stubs that are absent, slow or broken."""

import hashlib
import random
import re
import shutil
import signal
import subprocess
import sys

import pytest

from support import batch, sbpf
from support.paths import LTUI, PROGRAMS
from support.programs import at, line_of
from support.sbpf import commands, debug
from support.sbpf_relay import Relay, framed
from support.screen import wait_until

RECURSION = "sbpf/recursion.c"
CALLEE = "sbpf/callee.c"
SPIN = "0200"
NAMES = ["leaf", "factorial", "factorial", "factorial", "apply", "entrypoint"]


@pytest.fixture
def program(tmp_path):
    return sbpf.deploy(tmp_path / "deploy", sbpf.build(RECURSION))


def debug_file(program):
    return program.with_name(program.name + ".debug")


def objcopy(*arguments):
    subprocess.run(["llvm-objcopy", *map(str, arguments)], check=True)


def names(run):
    return [name for name, _ in run.stack()]


@pytest.mark.parametrize(
    "place, named",
    [
        ("deploy/debug/recursion.so.debug", None),
        ("elsewhere/recursion.so.debug", "elsewhere"),
        ("elsewhere/any name", "elsewhere/any name"),
    ],
)
def test_where_symbols_are_found(tmp_path, program, place, named):
    (tmp_path / place).parent.mkdir()
    debug_file(program).rename(tmp_path / place)
    symbols = ["--symbols", sbpf.build(CALLEE), "--symbols", tmp_path / named] if named else []
    run = debug(program, *symbols, "-b", "leaf", program)
    assert run.stack()[0] == ("leaf", line_of(RECURSION, "leaf begins"))
    assert run.report["warnings"] == []


def test_a_file_of_debug_info_alone_and_moved_sources(tmp_path, program):
    objcopy("--only-keep-debug", debug_file(program))
    moved = f"{PROGRAMS}={tmp_path}"
    run = debug(program, "--locals", "--source-map", moved, "-b", "leaf", program)
    assert (names(run), run.locals(0)["seed"]) == (NAMES, "100")
    assert batch.logical(run.report)[0]["file"] == str(tmp_path / RECURSION)


def test_without_dwarf_there_are_symbols_and_with_neither_addresses(program):
    objcopy("--strip-debug", debug_file(program))
    run = debug(program, "-b", "leaf", program)
    assert run.stack() == [(name, None) for name in NAMES]
    assert "no debug info" in run.report["warnings"][0]
    pcs = [frame["pc"] for frame in run.report["threads"][0]["native"]]

    debug_file(program).unlink()
    listings = []
    for file in ([program], []):
        asked = commands("disassemble", "bt", "continue")
        run = debug(program, "-b", f"*{pcs[0]}", *asked, *file)
        assert re.findall(r"(0x\w+)  fp", run.outputs("bt")[0]) == pcs
        assert (run.report["stop"]["result"], run.result) == ("0x66", "Ok(102)")
        listings.append(run.outputs("disassemble")[0])
    assert all("syscall abort" in text and "syscall sol_panic_" in text for text in listings)


def test_a_v3_program_without_its_file_shows_what_is_known():
    program = sbpf.build(RECURSION, 3)
    pc = debug(program, "-b", "leaf", program).report["threads"][0]["native"][0]["pc"]
    run = debug(program, "-b", f"*{pc}", "-x", "disassemble")
    (frame,) = run.report["threads"][0]["native"]
    assert frame["pc"] == pc and "file is missing" in frame["note"]
    assert run.outputs("disassemble")[0].startswith("error")
    assert run.result == "Ok(102)"

    left = debug(program, "-b", f"*{pc}", "-x", "finish").report["threads"][0]["native"][0]
    assert int(frame["frame_pointer"], 16) - int(left["frame_pointer"], 16) == 0x1000
    assert "low byte" in debug(program, "-r").report["stop"]["description"]


@pytest.mark.parametrize("version", [0, 3])
def test_symbols_of_another_build_are_named_and_not_used(tmp_path, version):
    program = sbpf.deploy(tmp_path, sbpf.build(RECURSION, version))
    other = sbpf.build(RECURSION, version, optimisation=2)
    shutil.copy(debug_file(other), tmp_path)
    for named in (program, other):
        run = debug(program, named)
        assert run.stack() == [(None, None)]
        assert "another build" in run.report["warnings"][0]
        assert run.result == "Ok(102)"


@pytest.mark.parametrize(
    "text", ["other=00\ncallee={}\n", "\ufeffcallee = {} \r\n\r\n", "\n\nno pair\ncallee={}"]
)
def test_program_ids_map_tells_twins_apart(tmp_path, text):
    """From v3 on the VM does not show its code, which is all that these two differ in."""
    twin = sbpf.build(CALLEE, 3, flags=["-Dcheck=twin", "-DREFUSAL=8"])
    program = sbpf.deploy(tmp_path / "real", sbpf.build(CALLEE, 3))
    digest = hashlib.sha256(program.read_bytes()).hexdigest()
    (tmp_path / "program_ids.map").write_text(text.format(digest.upper()))
    folders = ["--symbols", twin.parent, "--symbols", program.parent, "--symbols", tmp_path]
    assert names(debug(program, *folders, "-b", "check"))[0] == "check"
    assert "would tell" in debug(program, *folders[:4]).report["warnings"][0]
    assert "another build" in debug(program, "--symbols", tmp_path, twin).report["warnings"][0]


def test_a_file_keeps_its_hash_once_its_dwarf_has_been_read(tmp_path):
    """Reading it moves the lines of discarded code, and a breakpoint reads it before it runs."""
    twin = sbpf.build(CALLEE, 3, flags=["-Dcheck=twin", "-DREFUSAL=8"])
    caller = sbpf.deploy(tmp_path, sbpf.build("sbpf/caller.c"), sbpf.build(CALLEE, 3))
    digest = hashlib.sha256((tmp_path / "callee.so.debug").read_bytes()).hexdigest()
    (tmp_path / "program_ids.map").write_text(f"callee={digest}\n")
    run = debug(caller, "--symbols", twin.parent, "--symbols", tmp_path, "-b", "check", caller)
    assert (names(run)[0], run.report["warnings"]) == ("check", [])


@pytest.mark.parametrize("seed, source", enumerate(["sbpf/values.c", *["sbpf/shapes.rs"] * 2]))
def test_damaged_memory_costs_values_but_no_frame(seed, source):
    """Pointers, lengths and tags on the stack are replaced as the relay passes them on."""
    chance = random.Random(seed)

    def damage(stub, request):
        if not request.startswith(("m1fff", "m2000")):
            return None
        words = re.findall(".{16}", stub.ask(request))
        for index in chance.sample(range(len(words)), len(words) // 3):
            words[index] = chance.choice([*words, *["f" * 16, chance.randbytes(8).hex()] * 9])
        return "".join(words)

    program = sbpf.build(source)
    marker = "all set" if source.endswith(".c") else "in area"
    arguments = ["--locals", "-b", at(source, marker), program]
    sound = debug(program, *arguments)
    with sbpf.Vm(program, "0000") as vm:
        report = batch.report("--no-git", "--sbpf", Relay(vm, damage).address, *arguments)
        run = sbpf.Outcome(report, vm.result(), 0)
    assert (run.stack(), run.result) == (sound.stack(), sound.result)
    assert run.locals(-1).keys() == sound.locals(-1).keys() and run.locals(-1) != sound.locals(-1)


def test_damaged_dwarf_never_costs_the_stack(program):
    sound = debug_file(program).read_bytes()
    listing = subprocess.check_output(["readelf", "-SW", debug_file(program)], text=True)
    sections = re.findall(r"\.debug_(?:info|abbrev|line|addr) +PROGBITS +\w+ (\w+) (\w+)", listing)
    pc = debug(program, "-b", "leaf", program).report["threads"][0]["native"][0]["pc"]
    chance = random.Random(3)
    for attempt in range(16):
        image = bytearray(sound)
        start, size = (int(number, 16) for number in sections[attempt % len(sections)])
        for _ in range(1 + attempt):
            image[start + chance.randrange(size)] = chance.randrange(256)
        debug_file(program).write_bytes(image)
        run = debug(program, "--locals", "-b", f"*{pc}", *commands("bt", "next", "step"), program)
        assert (run.outputs("bt")[0].count("\n"), run.result) == (len(NAMES), "Ok(102)")

    debug_file(program).write_bytes(sound)
    objcopy("--update-section", f".debug_info={program}", debug_file(program))
    run = debug(program, "-b", "leaf", program)
    assert names(run) == NAMES and "broken" in run.report["warnings"][0]


def failure(*arguments):
    result = batch.run("--batch", "--no-git", *arguments)
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    return result.stderr


def test_a_wrong_file_is_refused_before_the_vm_is_touched(tmp_path, program):
    cut = tmp_path / "cut.so"
    cut.write_bytes(program.read_bytes()[:400])
    with sbpf.Vm(program) as vm:
        for arguments, cause in [
            ([tmp_path / "absent.so"], "No such file"),
            ([PROGRAMS / RECURSION], "not an ELF file"),
            ([sys.executable], "another processor"),
            (["/dev/zero"], "not a file"),
            ([cut], "damaged"),
        ]:
            assert cause in failure("--sbpf", vm.address, *arguments)
        refused = batch.run("--batch", "--sbpf", vm.address, "--symbols", tmp_path / "absent")
        assert (refused.returncode, refused.stdout) == (2, "") and "No such file" in refused.stderr
        batch.report("--no-git", "--sbpf", vm.address, program)
        assert vm.result() == "Ok(102)"


def start(*arguments):
    command = [str(LTUI), "--json", "--no-git", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def test_it_waits_for_the_vm_until_the_time_out(program):
    port = sbpf.free_port()
    ltui = start("--sbpf", f"{sbpf.HOST}:{port}", "-r", program)
    assert str(port) in failure("--sbpf", f"{sbpf.HOST}:{port}", "--timeout", "0.3", program)
    with sbpf.Vm(program, port=port) as vm:
        assert '"0x66"' in ltui.communicate(timeout=batch.PATIENCE_SECONDS)[0]
        assert vm.result() == "Ok(102)"


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP, signal.SIGINT])
def test_a_signal_lets_the_program_run_to_its_true_result(program, number):
    with sbpf.Vm(program, SPIN, units=300_000) as vm:
        ltui = start("--sbpf", vm.address, "-r", program)
        wait_until(lambda: "log: started" in vm.log(), vm.log)
        ltui.send_signal(number)
        ltui.communicate(timeout=batch.PATIENCE_SECONDS)
        assert ltui.returncode >= 0
        assert vm.result() == "Err(ExceededMaxInstructions)"


def hang_up(*_):
    raise ConnectionAbortedError


@pytest.mark.parametrize("when", ["qSupported", "c", "G"])
@pytest.mark.parametrize(
    "trouble, cause",
    [
        (hang_up, "closed the connection"),
        (
            lambda: b"HTTP/1.1 400 \x1b[2J\r\n",
            r"garbage instead of a packet: 'HTTP/1.1 400 \x1b[2J",
        ),
        (lambda: framed("OK")[:-1] + b"0", "garbage"),
        (lambda: b"$" + b"0" * 100_000, "garbage"),
    ],
    ids=["dies", "other protocol", "checksum", "endless"],
)
def test_a_broken_stub_gives_one_clear_line(program, when, trouble, cause):
    with sbpf.Vm(program) as vm:
        relay = Relay(vm, lambda _, request: trouble() if request.startswith(when) else None)
        method = "--sbpf-stack=walk" if when == "G" else "--sbpf-stack=shadow"
        message = failure("--sbpf", relay.address, method, "-b", "leaf", program)
    assert cause in message and relay.address in message


@pytest.mark.parametrize("when, cause", [("g", "no SBPF registers"), ("c", "makes no sense")])
def test_a_reply_that_makes_no_sense(program, when, cause):
    with sbpf.Vm(program) as vm:
        relay = Relay(vm, lambda _, request: "abcd" if request == when else None)
        assert cause in failure("--sbpf", relay.address, "-r", program)


def test_a_stub_that_stalls_is_given_up(program):
    def stalling_at(when):
        return lambda _, request: b"" if request.startswith(when) else None

    with sbpf.Vm(program) as first, sbpf.Vm(program) as second:
        relays = Relay(first, stalling_at("qSupported")), Relay(second, stalling_at("c"))
        for ltui in [start("--sbpf", relay.address, "-r", program) for relay in relays]:
            _, message = ltui.communicate(timeout=batch.PATIENCE_SECONDS)
            assert ltui.returncode == 1 and "has not answered" in message


def test_text_from_the_stub_stays_text(program):
    metadata = framed("O" + b"program_id=\x1b[2Jowned\x07\xff;cpi_level=0".hex()) + framed("OK")
    with sbpf.Vm(program) as vm:
        relay = Relay(vm, lambda _, request: metadata if request.startswith("qRcmd") else None)
        result = batch.run("--batch", "--no-git", "--sbpf", relay.address, program)
        assert "owned" in result.stdout and "\x1b" not in result.stdout
        assert vm.result() == "Ok(102)"
