"""Cores from the kernel, gcore and LLDB; and files that are not what they should be."""

import resource
import struct
import subprocess
from pathlib import Path

import pytest
from support.batch import logical, report, run
from support.cores import core_of_crash
from support.programs import build, line_of
from support.targets import DEEDS, SERVER, functions


def dump_with_kernel(program, folder):
    def allow():
        most = resource.getrlimit(resource.RLIMIT_CORE)[1]
        resource.setrlimit(resource.RLIMIT_CORE, (most, most))

    subprocess.run([program, "crash"], cwd=folder, preexec_fn=allow)
    cores = list(folder.glob("core*"))
    pattern = Path("/proc/sys/kernel/core_pattern").read_text()
    assert cores, f"this test needs: sysctl kernel.core_pattern=core (it is {pattern})"
    return cores[0]


def dump_with_gcore(program, folder):
    return core_of_crash(folder / "core", program, "crash")


def dump_with_lldb(program, folder):
    save = "process save-core --plugin-name=minidump --style full core"
    quick = ["-O", "settings set symbols.enable-external-lookup false"]
    lldb = ["lldb", "-x", "-b", *quick, "-o", "run", "-k", save, "-k", "kill"]
    subprocess.run(
        [*lldb, "--", program, "crash"], cwd=folder, stdin=subprocess.DEVNULL, capture_output=True
    )
    return folder / "core"


@pytest.fixture(scope="module")
def core(tmp_path_factory):
    return dump_with_gcore(build(DEEDS), tmp_path_factory.mktemp("core"))


@pytest.mark.parametrize("dump", [dump_with_kernel, dump_with_gcore, dump_with_lldb])
def test_a_core_shows_the_crash_and_knows_its_program(dump, tmp_path):
    dumped = dump(build(DEEDS), tmp_path)
    parsed = report("--no-git", "--locals", "-x", "continue", "--core", dumped, build(DEEDS))
    assert (parsed["stop"]["reason"], parsed["stop"]["signal"]) == ("core", "SIGSEGV")
    assert functions(logical(parsed)) == ["crash", "main"]
    assert logical(parsed)[0]["line"] == line_of(DEEDS, "/* crash */")
    assert {each["name"]: each["value"] for each in logical(parsed)[1]["locals"]}["argc"] == "2"
    assert "a core file cannot run" in parsed["commands"][0]["output"]
    assert parsed["warnings"] == []

    other = report("--no-git", "--core", dumped, build(SERVER))
    assert any("does not match" in warning for warning in other["warnings"])


def test_a_truncated_core_gives_what_it_has(tmp_path):
    whole = dump_with_kernel(build(DEEDS), tmp_path)
    whole.write_bytes(whole.read_bytes()[: whole.stat().st_size // 2])
    parsed = report("--no-git", "--core", whole, build(DEEDS))
    assert parsed["threads"][0]["native"][0]["function"] == "crash"
    assert any("truncated" in warning for warning in parsed["warnings"])


AARCH64 = struct.pack("<H", 183)


@pytest.mark.parametrize(
    "damage, cause",
    [
        (lambda data: b"", "is not a core file"),
        (lambda data: b"some text\n" * 100, "is not a core file"),
        (lambda data: build(DEEDS).read_bytes(), "is not a core file"),
        (lambda data: data[: len(data) // 2], "truncated"),
        (lambda data: data[:100], "truncated"),
        (lambda data: b"MDMP" + data[4:], "damaged"),
        (lambda data: data[:18] + AARCH64 + data[20:], "different architectures"),
    ],
)
def test_a_bad_core_gets_one_line(core, tmp_path, damage, cause):
    (tmp_path / "bad").write_bytes(damage(core.read_bytes()))
    result = run("--batch", "--core", tmp_path / "bad", build(DEEDS))
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (
        1,
        "",
        1,
    ), result.stderr
    assert cause in result.stderr
