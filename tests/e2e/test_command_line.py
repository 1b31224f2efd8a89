"""A wrong command line gets one line that names the cause, and the contract's status."""

import re
import subprocess

import pytest

from support import batch
from support.programs import build
from support.targets import allow_attach


@pytest.mark.parametrize(
    "arguments, cause",
    [
        ([], "no program"),
        (["--jsno", "x"], "did you mean --json?"),
        (["-Z", "x"], "unknown option '-Z'"),
        (["--break"], "--break needs a value"),
        (["--json=yes", "x"], "--json takes no value"),
        (["-b", "a.c:0", "x"], "lines from 1"),
        (["-b", "a.c:twelve", "x"], "FILE:LINE"),
        (["--batch", "--timeout", "soon", "x"], "not a number of seconds"),
        (["--batch", "--timeout", "-1", "x"], "not a number of seconds"),
        (["--remote", "nowhere"], "HOST:PORT"),
        (["--sbpf", "127.0.0.1:70000"], "HOST:PORT"),
        (["--sbpf-stack=heap", "x"], "neither walk nor shadow"),
        (["--source-map", "old", "x"], "OLD=NEW"),
        (["-p", "99999999", "--core", "c", "x"], "only one of"),
        (["-p", "99999999999"], "no process id"),
        (["-p", "99999999", "server"], "unexpected 'server' after -p 99999999"),
        (["-p", "99999999", "99999998", "--json"], "unexpected '99999998'"),
        (["-p", "my", "--", "server"], "unexpected 'server'"),
        (["--sysroot", "/no/such", "--core", "c", "x"], "'/no/such' is no folder"),
        (["--sysroot", "/dev/null", "--core", "c", "x"], "is no folder"),
        (["--sysroot", "/", "x"], "--sysroot is for --core and --remote"),
        (["--sysroot", "/", "-p", "99999999"], "--sysroot is for --core and --remote"),
        (["--follow-fork", "--core", "c", "x"], "not for --core"),
        (["--core", "c"], "needs the program"),
        (["--core", "c", "x", "--json"], "options go before it"),
        (["--batch", "--symbols", "/no/such.debug", "x"], "/no/such.debug: No such file"),
        (["--config", "/no/such.ini", "x"], "/no/such.ini"),
        (["--\x1b[2J"], "\\x1b[2J"),
        (["--timeout", "1", "x"], "--batch"),
    ],
)
def test_wrong_command_line(arguments, cause):
    result = batch.run(*arguments)
    assert (result.returncode, result.stdout) == (2, "")
    assert result.stderr.count("\n") == 1 and cause in result.stderr


def test_no_terminal_suggests_a_batch():
    result = batch.run(build("session/orders.c"))
    assert result.returncode == 2
    assert result.stderr.count("\n") == 1 and "--batch" in result.stderr


def test_version_names_the_libraries():
    pattern = r"ltui [\d.]+\nLLDB [\d.]+\nlibgit2 [\d.]+\n"
    assert re.fullmatch(pattern, batch.run("--version").stdout)


def test_help_has_the_contracts_options():
    text = batch.run("--help").stdout
    for option in (
        "-b, --break|-r, --run|-x, --exec|--batch|--json|--tasks|--locals|--no-git|--symbols"
        "|--source-map|--rules|--theme|--config|--timeout|--core|--remote|--sbpf|-p,"
    ).split("|"):
        assert option in text
    assert max(map(len, text.splitlines())) <= 80


def test_a_process_by_name(tmp_path):
    # Longer than the 15 bytes that the kernel keeps of a name.
    program = tmp_path / f"orders-of-{tmp_path.stat().st_ino}-in-a-test"
    program.write_bytes(build("session/orders.c").read_bytes())
    program.chmod(0o755)
    missing = batch.run("--batch", "-p", program.name)
    assert missing.returncode == 1 and "no process is named" in missing.stderr

    processes = []
    try:
        for count in (1, 2):
            processes.append(
                subprocess.Popen([program, "hang"], stdout=subprocess.PIPE, preexec_fn=allow_attach)
            )
            processes[-1].stdout.readline()
            if count == 1:
                assert batch.report("-p", program.name)["stop"]["thread"] == processes[0].pid
        several = batch.run("--batch", "-p", program.name)
        assert several.returncode == 1 and several.stderr.count("\n") == 1
        assert all(str(process.pid) in several.stderr for process in processes)
    finally:
        for process in processes:
            process.kill()
            process.communicate()
