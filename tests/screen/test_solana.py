"""A Solana test on screen, from waiting for its VM to leaving it."""

import os
import signal
import socket

from support import sbpf, solana
from support.boxes import enter, expect_in, go_to
from support.paths import ROOT
from support.programs import line_of
from support.sbpf_relay import Relay
from support.screen import wait_until

RECURSION = "sbpf/recursion.c"
LEDGER = ROOT / "docs/examples/ledger.rs"
BAD_LOAD, SPIN = "0100", "0200"


def test_a_rust_program_from_waiting_to_staying_for_later_instructions(screen):
    program = sbpf.build(LEDGER, 3)
    port = sbpf.free_port()
    ltui = screen("--no-git", "--sbpf", f"{sbpf.HOST}:{port}", "-b", "apply", program)
    ltui.expect("waiting for")
    with sbpf.Vm(program, "00", "00", "00", port=port) as vm:
        ltui.expect("breakpoint 1", "compute units left", "let before = self.lamports")
        expect_in(ltui, "Logical", "Account::apply", "settle", "entrypoint")
        expect_in(ltui, "Native", "apply", "0x200005000")
        ltui.press("v")
        expect_in(ltui, "Variables", r"operation = &Deposit\(29\)")
        go_to(ltui, "self")
        ltui.press("Enter")
        expect_in(ltui, "Variables", r"^ +.? ?limit = Some\(900\)", "^ +lamports = 5")

        for operation in ("Scale", "Freeze", "Deposit"):
            ltui.press("c")
            expect_in(ltui, "Variables", f"operation = &{operation}")
        ltui.press("q")
        ltui.expect("wait for a debugger")
        ltui.press("s")
        assert vm.result().split() == ["Ok(102)"] * 3
    ltui.expect("exited with 102")
    ltui.press("q")
    ltui.expect("ltui ended with 0")


def test_under_the_walk_a_fault_then_the_slow_run_when_the_test_runs_again(screen):
    program = sbpf.build(RECURSION)
    with sbpf.Vm(program, BAD_LOAD) as first:
        ltui = screen("--no-git", "--sbpf", first.address, "--sbpf-stack=walk", program)
        ltui.expect("entry point")
        ltui.press("c")
        ltui.expect("last known", "run-to-fault")
        assert first.result().startswith("Err(AccessViolation")
    enter(ltui, ":", "run-to-fault")
    ltui.expect("run the test again")
    with sbpf.Vm(program, BAD_LOAD, port=first.port) as second:
        ltui.expect("access violation")
        expect_in(ltui, "Logical", rf"leaf +recursion.c:{line_of(RECURSION, 'bad load')}")
        os.kill(ltui.pid(), signal.SIGHUP)
        assert second.result().startswith("Err(AccessViolation")


def test_an_interrupt_and_a_breakpoint_set_while_it_runs_and_then_the_vm_dies(screen):
    program = sbpf.build(RECURSION)
    with sbpf.Vm(program, SPIN, units=10**12) as vm:
        ltui = screen("--no-git", "--sbpf", vm.address, "-b", "leaf", program)
        ltui.expect("stopped at breakpoint 1")
        ltui.press("c")
        ltui.expect("running")
        enter(ltui, ":", "break *0x8")
        ltui.expect("breakpoint 2")
        ltui.press("C-c")
        ltui.expect("interrupted")
        expect_in(ltui, "Logical", "leaf +recursion.c:", "apply", "entrypoint")
    ltui.expect("closed the connection")


def test_the_screen_lives_while_the_stub_stalls(screen):
    program = sbpf.build(RECURSION)
    with sbpf.Vm(program) as vm:
        relay = Relay(vm, lambda _, request: b"" if request == "c" else None)
        ltui = screen("--no-git", "--sbpf", relay.address, "-r", program)
        wait_until(lambda: "c" in relay.requests, ltui.text)
        ltui.press("?")
        ltui.expect("finish", "continue", "interrupt")
        ltui.press("Escape")
        ltui.expect("has not answered")


def test_the_wait_for_a_vm_is_shown_and_can_be_cancelled(screen):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unheard.getsockname()[1]}"
        terminal = screen("--no-git", "--sbpf", address)
        terminal.expect_match(f"(?i)waiting.*{address}.*Esc cancels")
        terminal.press("Escape")
        terminal.expect("ltui ended with 1")


def test_leaving_a_vm_warns_and_offers_to_let_its_runs_through(screen):
    program = sbpf.build(RECURSION)
    with sbpf.Vm(program, "0005", port=0) as alone:
        result = alone.result()
    with sbpf.Vm(program, "0005") as vm:
        terminal = screen("--no-git", "--sbpf", vm.address, program, size=(80, 24))
        terminal.expect("stopped", "units", "fp 0x")
        terminal.press("q")
        terminal.expect("wait for a debugger", "s stay")
        terminal.press("Escape")
        terminal.expect("n next")
        terminal.press("q", "s")
        assert result.startswith("Ok") and vm.result() == result
        terminal.press("q")
        terminal.expect("ltui ended with 0")


def test_one_command_from_its_logs_and_accounts_to_running_it_again(screen):
    test = solana.command("mollusk", "deposits")
    place = {"env": solana.ENVIRONMENT, "cwd": solana.WORKSPACE, "size": (120, 50)}
    ltui = screen("--no-git", "-b", "judge", "--sbpf", "--", *test, **place)
    ltui.expect("stopped at breakpoint 1", "instruction 2")
    expect_in(ltui, "Terminal", "Instruction 1: vault.so exited with 0", r"log: deposit\\x1b\[2J")
    expect_in(ltui, "Logical", r"judge +audit.c:9 +\d CU", r"deposit .* \d{4} CU")
    ltui.press("K")
    expect_in(ltui, "Accounts", r"program \w+ +audit.so", "1 byte at 0x.*: 07", "signer +writable")
    ltui.press("c")
    expect_in(ltui, "Accounts", "1 byte at 0x.*: 23")
    ltui.press("r")
    ltui.expect("stopped at breakpoint 1", "instruction 2")
    ltui.press("T", "c")
    ltui.expect("stopped at breakpoint 1", "instruction 3")
    ltui.press("c")
    ltui.expect_match(r"^ cargo +exited with 0")
    ltui.expect("test result: ok")
    ltui.press("q")
    ltui.expect("ltui ended with 0")


def test_a_command_that_fails_leaves_its_output_on_screen(screen, tmp_path):
    ltui = screen("--no-git", "--sbpf", "--", "sh", "-c", "echo $((6 * 7)); exit 3", cwd=tmp_path)
    expect_in(ltui, "Terminal", "42", "sh exited with 3 before any SBPF program ran")
    ltui.press("q")
    ltui.expect("ltui ended with 0")


def test_an_ignore_count(screen):
    program = sbpf.build("sbpf/loops.c")
    with sbpf.Vm(program, "00" * 8 + "ff" + "00" * 7) as vm:
        ltui = screen("--no-git", "--sbpf", vm.address, "-b", "share", program)
        ltui.expect("stopped at breakpoint 1")
        ltui.press("B")
        expect_in(ltui, "Breakpoints", "share")
        enter(ltui, "#", "41")
        expect_in(ltui, "Breakpoints", "41")
        ltui.press("c", "v")
        expect_in(ltui, "Variables", "turn = 41")
