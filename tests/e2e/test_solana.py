"""One command, on the real LiteSVM and Mollusk."""

import json
import re
import signal
import subprocess

import pytest

from support import batch, sbpf, solana
from support.contract import check_report
from support.programs import at, line_of
from support.sbpf import Outcome, commands, debug
from support.screen import wait_until
from support.solana import ENVIRONMENT, WORKSPACE

VAULT = "sbpf/vault.c"
AUDIT = "sbpf/audit.c"
ANCHORED = "sbpf/anchored.rs"
VAULT_ID = "4vJ9JU1bJJE96FWSJKvHsmmFADCg4gpZQff4P3bkLKi"
AUDIT_ID = "8qbHbw2BbbTHBW1sbeqakYXVKRQM8Ne7pLK7m6CVfeR"
SAFE = "CktRuQ2mttgRGkXJtyksdKHjUdc2C4TgDzyB98oEzy8"
REFUSAL = "the invoked program returned 0x11: probably AuditError::TOO_LARGE"
harnesses = pytest.mark.parametrize("harness", ["litesvm", "mollusk"])


def debug_test(harness, test, *arguments, cwd=WORKSPACE, warnings=0):
    """The test's own results, units and logs must be those of a run without ltui."""
    words = ["--json", "--no-git", *arguments, "--sbpf", "--", *solana.command(harness, test)]
    result = batch.run(*words, env=ENVIRONMENT, cwd=cwd)
    assert result.returncode == 0, result.stderr
    assert solana.outcomes(result.stderr) == solana.undisturbed(harness, test)
    assert "test result: ok" in result.stderr
    report = json.loads(result.stdout)
    check_report(report)
    assert len(report["warnings"]) == warnings, report["warnings"]
    return Outcome(report, "", 0)


@harnesses
def test_a_breakpoint_in_an_invoked_program_of_a_later_instruction(harness):
    run = debug_test(harness, "deposits", "--locals", "-b", "judge", "-x", "accounts", "-x", "c")
    assert run.stack() == [
        ("judge", line_of(AUDIT, "error = TOO_LARGE")),
        ("entrypoint", line_of(AUDIT, "return judge")),
        ("deposit", line_of(VAULT, "invokes")),
        ("entrypoint", line_of(VAULT, "/* deposits")),
    ]
    assert (run.locals(0)["amount"], run.locals(2)["amount"]) == ("35", "35")
    assert run.report["stop"]["status"].startswith("instruction 3, ")

    inner, outer = run.report["invocations"]
    assert (inner["program_id"], inner["data"]["hex"], inner["accounts"]) == (AUDIT_ID, "23", [])
    assert (outer["program_id"], outer["data"]["hex"]) == (VAULT_ID, "0123")
    payer, safe, foreign, twin, audit = outer["accounts"]
    assert (safe["key"], safe["owner"], safe["lamports"]) == (SAFE, VAULT_ID, "5000000")
    assert (safe["data"]["hex"], twin, foreign["owner"]) == ("07" + "00" * 12, safe, AUDIT_ID)
    flags = [(a["signer"], a["writable"], a["executable"]) for a in (payer, safe, foreign, audit)]
    assert flags == [(1, 1, 0), (0, 1, 0), (0, 0, 0), (0, 0, 1)]
    assert f"  1 {SAFE}  writable\n      5000000 lamports" in run.outputs("accounts")[0]

    units = [frame["units"] for frame in batch.logical(run.report)]
    assert units == sorted(set(units)) and units[0] < 10 and units[2] - units[1] > 1000


def test_logs_are_the_runtimes_own_and_every_instruction_is_told():
    report = debug_test("litesvm", "deposits", "-r", cwd=WORKSPACE / "programs" / "vault").report
    assert (report["stop"]["reason"], report["stop"]["exit_code"]) == ("exit", 0)
    printed = [line.removeprefix("outcome: ") for line in solana.undisturbed("litesvm", "deposits")]
    logged = [line for line in printed if re.match("Program (log|data|consumption):", line)]
    assert [line for line in report["logs"] if line.startswith("Program")] == logged
    assert len(logged) == 6
    assert [line for line in report["logs"] if line.startswith("Instruction")] == [
        f"Instruction {number}: vault.so exited with 0" for number in (1, 2, 3)
    ]


@harnesses
def test_set_up_is_skipped(harness):
    run = debug_test(harness, "deposits", "--sbpf-skip", "2")
    assert run.report["stop"]["reason"] == "attach"
    assert run.report["invocations"][0]["data"]["hex"] == "0123"

    run = debug_test(harness, "deposits", "--locals", "-b", at(VAULT, "invokes"), "-x", "skip")
    assert run.locals(0)["amount"] == "35"
    run = debug_test(harness, "deposits", "-x", "skip 2")
    assert run.report["stop"]["status"].startswith("instruction 3, ")


@pytest.mark.parametrize(
    "harness, test, description, marker",
    [
        ("mollusk", "trespasses", "access violation: 1-byte store to 0x", "trespasses"),
        ("mollusk", "spins", "out of compute units", "spins"),
        ("litesvm", "spins", "out of compute units", "spins"),
        ("mollusk", "is_refused", REFUSAL, "invokes"),
        ("litesvm", "is_refused", REFUSAL, "invokes"),
    ],
)
def test_a_fault_has_its_place(harness, test, description, marker):
    run = debug_test(harness, test, "-r")
    assert run.report["stop"]["description"].startswith(description)
    assert (run.stack()[0][1], len(run.stack())) == (line_of(VAULT, marker), 2)
    assert run.report["invocations"][0]["accounts"][1]["key"] == SAFE


def test_a_store_that_the_runtime_refuses_only_afterwards_has_its_place():
    (warning,) = debug_test("litesvm", "trespasses", "-r", warnings=1).report["warnings"]
    assert warning.startswith(f"a store at {at(VAULT, 'trespasses')} ") and "read-only" in warning


def test_an_error_has_its_name():
    logs = debug_test("mollusk", "overdraws", "-r").report["logs"]
    assert logs[-1].endswith("exited with 25769803776 (0x600000000): InsufficientFunds")


def test_stripped_programs_of_anzas_compiler():
    asked = commands(*["bt", "continue"] * 4)
    run = debug_test("litesvm", "makes_a_token_account", "-b", "sol_invoke_signed_rust", *asked)
    assert all(stack.count("\n") > 2 and "unknown" not in stack for stack in run.outputs("bt"))
    logs = run.report["logs"]
    printed = solana.undisturbed("litesvm", "makes_a_token_account")
    assert [f"outcome: {line}" for line in logs if line.startswith("Program log")] == [
        line for line in printed if "Program log" in line
    ]
    assert re.fullmatch(
        r"Instruction 3: spl_token_2022.* exited with 1: InsufficientFunds", logs[-1]
    )


def test_anchors_dispatch_is_folded_and_stepped_through_and_its_errors_are_named():
    program = sbpf.build(ANCHORED, 3)
    run = debug(program, "-b", at(ANCHORED, "complains"), program)
    assert [(f["function"], f["count"]) for f in run.report["threads"][0]["logical"]] == [
        ("anchored::handlers::dispatch", None),
        ("anchored::handlers::withdraw", None),
        (None, 5),
    ]
    assert (
        debug(program, "-x", "step", "-x", "step", program)
        .stack()[0][0]
        .endswith("handlers::withdraw")
    )
    stop = debug(program, "-r", program).report["stop"]
    assert stop["description"] == "exited with 6001 (0x1771): TooPoor"


def test_a_frames_units_are_those_since_it_was_entered():
    program = sbpf.build("sbpf/recursion.c")

    def units(*motions):
        report = debug(program, "-b", "apply", *commands(*motions), program, units=5000).report
        left = int(report["stop"]["status"].split()[0])
        return [frame["units"] for frame in report["threads"][0]["native"]], left

    (apply, entry), left = units()
    assert entry == 5000 - left and 0 < apply < 5
    assert units("stepi", "stepi")[0] == [apply + 2, entry + 2]
    walked = debug(program, "--sbpf-stack=walk", "-b", "apply", program).report
    assert not any("units" in frame for frame in walked["threads"][0]["native"])


def test_a_batch_passes_on_standard_error_and_one_thread(tmp_path):
    script = ['echo "$@" >&2', "sh", "--test-threads", "4", "--test-threads=2"]
    result = batch.run("--batch", "--sbpf", "--", "sh", "-c", *script, cwd=tmp_path)
    assert result.stderr.startswith("--test-threads 1 --test-threads=1\n")


def test_a_batch_selects_a_caller():
    program = sbpf.build("sbpf/recursion.c")
    asked = commands("up 2", "p n", "down", "p n", "down 2")
    run = debug(program, "-b", "leaf", *asked, program)
    assert [output.split()[-1] for output in run.outputs("p")] == ["2", "1"]
    assert "no such frame" in run.outputs("down")[1]


def refusal(*arguments, **place):
    result = batch.run("--batch", "--no-git", *arguments, **place)
    assert result.stdout == ""
    return result.returncode, result.stderr.splitlines()[-1]


def test_a_harness_without_its_debugger_gets_the_line_to_add(tmp_path):
    (tmp_path / "lib.rs").touch()
    (tmp_path / "Cargo.toml").write_text(
        '[package]\nname = "a"\nversion = "0.1.0"\n[lib]\npath = "lib.rs"\n'
        '[dev-dependencies]\nlitesvm = { version = "0.17", features = ["precompiles"] }\n'
    )
    status, message = refusal("--sbpf", "--", "true", cwd=tmp_path)
    line = 'litesvm = { version = "0.17", features = ["precompiles", "sbpf-debugger"] }'
    assert status == 1 and f"{line} in {tmp_path}/Cargo.toml" in message


@pytest.mark.parametrize(
    "arguments, status, cause",
    [
        (["--sbpf", "--", "false"], 1, "false exited with 1 before any SBPF program ran"),
        (["--sbpf", "-r", "--", "true"], 1, "does a test match"),
        (["--sbpf", "--", "no-such-command"], 1, "No such file"),
        (["--timeout", "0.2", "--sbpf", "--", "sleep", "100"], 1, "no program ran"),
        (["--sbpf", "--"], 2, "either HOST:PORT, or a command"),
        (["--sbpf-skip", "x", "--sbpf", "--", "true"], 2, "not a number"),
    ],
)
def test_a_command_that_runs_no_program(tmp_path, arguments, status, cause):
    ended, message = refusal(*arguments, cwd=tmp_path)
    assert ended == status and cause in message


@pytest.mark.parametrize("data", ["0003", "0100", "0200", "0300"])
def test_a_killed_ltui_leaves_each_vm_its_true_result(tmp_path, screen, data):
    program = sbpf.build("sbpf/recursion.c")
    with sbpf.Vm(program, data, "0004", units=20_000, port=0) as alone:
        expected = alone.result(), re.findall("consumed.*", alone.log())
    with sbpf.Vm(program, data, "0004", units=20_000) as vm:
        stop = ["-b", "fibonacci"] if data == "0003" else ["-r"]
        ltui = screen("--no-git", "--sbpf", vm.address, *stop, program)
        ltui.expect("stopped")
        subprocess.run(["kill", f"-{signal.SIGKILL}", str(ltui.pid())], check=True)
        assert (vm.result(), re.findall("consumed.*", vm.log())) == expected


@harnesses
def test_a_killed_ltui_leaves_the_test_its_true_result(tmp_path, screen, harness):
    log = tmp_path / "log"
    script = f'"$@" 2>&1 | tee {log}; echo "ended with $?" && echo ended >> {log}'
    test = ["sh", "-c", script, "sh", *solana.command(harness, "deposits")]
    traces = tmp_path / "tmp"
    traces.mkdir()
    environment = ENVIRONMENT | {"TMPDIR": str(traces)}
    ltui = screen("--no-git", "-b", "judge", "--sbpf", "--", *test, env=environment, cwd=WORKSPACE)
    ltui.expect("stopped at breakpoint 1")
    assert len(list(traces.iterdir())) == 1
    subprocess.run(["kill", f"-{signal.SIGKILL}", str(ltui.pid())], check=True)
    wait_until(lambda: log.read_text().endswith("ended\n"), log.read_text)
    assert solana.outcomes(log.read_text()) == solana.undisturbed(harness, "deposits")
    wait_until(lambda: not list(traces.iterdir()), lambda: "the traces were left")
