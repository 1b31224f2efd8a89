"""Memory, notes and cores."""

import json
import re
import shutil
import stat
import subprocess

import pytest

from support import batch, projects, rust
from support.history import git
from support.paths import PROGRAMS
from support.programs import GCC, at, build
from support.sbpf import commands
from support.waits import hung

CLIENTS = "stops/clients.cpp"
BANK = "waits/bank.cpp"


def outputs(report):
    return [entry["output"] for entry in report["commands"]]


def test_memory_of_variables_and_addresses():
    subjects = ["key", "codes", "total", "&total", "codes[1]", "0x10", "nobody"]
    asked = commands(*[f"hex {subject}" for subject in subjects], "p &total", "hex")
    report = batch.report(
        "--no-git", "-b", f"{at(CLIENTS, '// stores')} if turn == 1", *asked, build(CLIENTS)
    )
    key, codes, total, pointed, second, wild, unknown, address, empty = outputs(report)
    assert re.match(r"0x\w{12}  6164611b 5b324a20 616e6420 61206c6f  ada.\[2J and a lo\n", key)
    assert (codes.split()[1], second.split()[1][:4], key.count("\n")) == ("42414443", "4443", 8)
    assert total == pointed and int(total.split()[0], 16) == int(
        re.search(r"0x\w+", address)[0], 16
    )
    assert total.split()[1] == "4a000000"
    assert wild == "0x000000000010  cannot be read\n"
    assert unknown.startswith("error") and "hex EXPRESSION" in empty


def test_memory_of_a_rust_slice(tmp_path):
    (tmp_path / "a.rs").write_text(
        'fn main() {\n let t = &"hello world"[6..];\n print!("{t}");\n}\n'
    )
    subprocess.run(["rustc", "-g", "a.rs"], cwd=tmp_path, check=True)
    assert "  world" in outputs(batch.report("-b", "a.rs:3", "-x", "hex t", tmp_path / "a"))[0]


def test_a_note_has_the_commit_the_deadlock_the_stack_and_the_values(tmp_path):
    shutil.copytree(PROGRAMS / "waits", tmp_path, dirs_exist_ok=True)
    git(tmp_path, "init")
    git(tmp_path, "add", ".")
    git(tmp_path, "commit", "-m", "Open the \x1b[2J bank", when=1_700_000_000)
    head = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=tmp_path, text=True).strip()
    with open(tmp_path / "bank.cpp", "a") as source:
        source.write("// more\n")
    note = tmp_path / "note.md"
    program = build(tmp_path / "bank.cpp", GCC)
    with hung(program) as (pid, _):
        report = batch.report("-p", pid, *commands("up", *[f"save-note {note}"] * 2))
    text = note.read_text()
    assert outputs(report)[1] == f"saved {note}\n" and "File exists" in outputs(report)[2]
    assert f"program  {program}\n    commit   {head} Open the" in text and "\x1b" not in text
    assert "bank.cpp has uncommitted edits" in text
    assert re.search(r"time +\d{4}-\d\d-\d\d", text)
    assert re.search(r"Deadlock\n.*post_entry.*\n.*audit", text)
    assert re.search(
        rf"## Stack of thread {pid}\n(.*\n)+    main  bank.cpp:\d+  \[{head[:7]} ", text
    )
    assert re.search(r"## Values\n\n    in main\n      \w+ = ", text)


def without_places(report):
    """A core has no kernel to ask about waits."""
    stacks = [(t["id"], t["native"], t["logical"]) for t in report["threads"]]
    return json.dumps([sorted(stacks), [(t["count"], t["frames"]) for t in report["tasks"]]])


def test_a_saved_core_has_the_threads_the_tasks_and_the_deadlock(tmp_path):
    program, core = build(BANK, GCC), tmp_path / "core"
    with hung(program) as (pid, _):
        live = batch.report(
            "--no-git", "--tasks", "--locals", "-p", pid, *commands(*[f"save-core {core}"] * 2)
        )
    assert "File exists" in outputs(live)[1] and stat.S_IMODE(core.stat().st_mode) == 0o600
    dead = batch.report("--no-git", "--tasks", "--locals", "--core", core, program)
    assert without_places(dead) == without_places(live)
    assert (dead["deadlocks"], dead["warnings"]) == (live["deadlocks"], []) and live["deadlocks"]
    for debugger in (
        ["gdb", "-nx", "-batch", "-ex", "thread apply all bt", program, core],
        ["lldb", "-x", "-b", "-o", "bt all", program, "-c", core],
    ):
        assert "post_entry" in subprocess.run(debugger, capture_output=True, text=True).stdout


def test_a_core_of_tokio_tasks(tmp_path):
    core = tmp_path / "core"
    with rust.hung_server("debug") as (server, _):
        live = batch.report("--no-git", "--tasks", "-p", server.pid, "-x", f"save-core {core}")
    dead = batch.report("--no-git", "--tasks", "--core", core, rust.build("debug"))
    assert live["tasks"] and without_places(dead) == without_places(live)
    assert core.stat().st_blocks * 512 < core.stat().st_size / 2, "untouched pages are holes"


@pytest.mark.parametrize("flags", [[], ["-O2"]])
def test_a_core_at_a_breakpoint_has_no_trap_and_its_registers(tmp_path, flags):
    program, core = build(CLIENTS, flags=flags), tmp_path / "core"
    asked = commands("register read rip xmm0 r12", "x/8xb $pc")
    live = batch.report(
        "--no-git", "-b", "printf", *asked, "-x", f"process save-core {core}", program
    )
    dead = batch.report("--no-git", "--core", core, *asked, program)
    assert outputs(dead) == outputs(live)[:2]


def test_the_history_of_a_line_goes_through_a_move(tmp_path):
    body = "int answer(int factor) {\n    return 21 * factor + 0 * factor * factor; // %s\n}\n"
    git(tmp_path, "init")
    for files, summary in [
        ({"old.c": body % "first"}, "Answer"),
        (
            {"new.c": "int answer(int);\nint main(void) { return answer(2); }\n" + body % "second"},
            "Move",
        ),
    ]:
        (tmp_path / "old.c").unlink(missing_ok=True)
        projects.write(tmp_path, files)
        git(tmp_path, "add", "-A")
        git(tmp_path, "commit", "-m", summary)
    asked = commands(
        "history", "history new.c:4", "history new.c:2", "history absent.c:1", "history x"
    )
    own, named, other, absent, wrong = outputs(
        batch.report("-b", "answer", *asked, build(tmp_path / "new.c"))
    )
    assert own == named and re.search(r"Move.*old.c:2.*\n.*Answer", own) and "Answer" not in other
    assert "No such file" in absent and "FILE:LINE" in wrong
