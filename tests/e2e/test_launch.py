"""What a launched program finds around it, what it may do, and programs that cannot be run."""

import json
import os
import random
import shutil
import signal
import struct
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import pytest
from support.batch import logical, report, run
from support.paths import LTUI
from support.programs import at, build, line_of
from support.screen import PATIENCE_SECONDS, wait_until
from support.targets import DEEDS, child_named, functions, held, is_gone, status

PLUGIN = "targets/plugin.c"


def deed(*options, doing):
    return report("--no-git", *options, build(DEEDS), *doing)


def test_the_program_starts_as_it_would_from_a_shell(tmp_path):
    program = shutil.copy(build(DEEDS), tmp_path / 'it\'s "$(odd)" `é`')
    arguments = ["a b", "$HOME", "*", "", "--json"]
    with open(os.devnull) as inherited:
        result = subprocess.run(
            [LTUI, "--batch", "-x", "script print(6 * 7)", program, "surroundings", *arguments],
            env={**os.environ, "PYTHONHOME": "/nowhere"},
            input="piped",
            pass_fds=[inherited.fileno()],
            capture_output=True,
            text=True,
        )

    def said(word):
        lines = result.stderr.split("\n")
        return [line[len(word) + 1 :] for line in lines if line.startswith(word + " ")]

    assert said("argument") == arguments
    assert "PYTHONHOME=/nowhere" in said("variable")
    assert not [each for each in said("variable") if each.startswith("LLDB_")]
    assert said("descriptor") == ["0", "1", "2"]
    assert (said("changed"), said("input")) == ([], ["piped"])
    assert "exited with 3" in result.stdout and "argument" not in result.stdout


def test_a_program_is_found_on_the_path():
    parsed = report("deeds", "leaves", env={"PATH": f"{build(DEEDS).parent}:{os.environ['PATH']}"})
    assert parsed["stop"]["exit_code"] == 7


def test_launch_where_randomisation_cannot_be_turned_off():
    jail = build("targets/no_personality.c")
    command = [jail, LTUI, "--batch", "--no-git", "-b", "leaves", build(DEEDS), "leaves"]
    result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert "breakpoint 1" in result.stdout
    assert "randomisation" in result.stdout + result.stderr


def test_signals_that_the_program_expects_pass_and_a_fatal_one_stops_it():
    result = run("--batch", "--no-git", "-x", "thread info", "-x", "c", build(DEEDS), "signals")
    assert "caught 6" in result.stderr
    assert "signal SIGUSR2" in result.stdout and "was killed by SIGUSR2" in result.stdout


def test_an_exit_code_is_not_taken_for_a_signal():
    assert deed(doing=["killed"])["stop"]["signal"] == "SIGKILL"
    stop = deed("-b", "leaves", "-x", "next", doing=["leaves"])["stop"]
    assert (stop["reason"], stop["exit_code"], stop.get("signal")) == ("exit", 7, None)


def test_breakpoints_follow_an_exec():
    other = build(DEEDS, flags=["-O0", "-no-pie"], name="other")
    parsed = deed("-b", "landmark", doing=["replace", other, "forks"])
    assert functions(logical(parsed)) == ["landmark", "forks", "main"]
    assert parsed["threads"][0]["native"][0]["module"] == str(other)


def test_a_forked_child_runs_free_of_breakpoints():
    parsed = deed("-b", "landmark", "-x", "v number", "-x", "continue", doing=["forks"])
    assert "number = 2" in parsed["commands"][0]["output"]
    assert parsed["stop"]["exit_code"] == 41


def test_threads_that_come_and_go():
    conditions = ["-b", "landmark if number == 33"]
    parsed = deed(*conditions, "-x", "v number", *["-x", "finish"] * 2, "-x", "c", doing=["churn"])
    assert "number = 33" in parsed["commands"][0]["output"]
    assert not any("condition" in warning for warning in parsed["warnings"])
    assert parsed["stop"]["exit_code"] == 0


def test_threads_that_are_held_during_an_instruction_step_tell_nothing_new():
    round_of_steps = ["break landmark", "continue", "stepi", "breakpoint delete", "finish", "stepi"]
    for last in (3, 6):
        commands = ["breakpoint delete", *round_of_steps * 3, *round_of_steps[:last]]
        options = [word for command in commands for word in ("-x", command)]
        parsed = deed("-b", "crowd", *options, doing=["crowd"])
        assert parsed["stop"]["reason"] == "step"


def test_the_programs_own_traps_stop_it():
    parsed = deed("-x", "frame info", "-x", "continue", doing=["traps"])
    assert "`traps" in parsed["commands"][0]["output"]
    assert parsed["stop"]["signal"] == "SIGTRAP"


def test_a_library_is_stopped_in_as_it_loads_and_a_step_goes_on_across_the_load():
    doing = ["loads", build(PLUGIN, flags=["-shared", "-fPIC"])]
    assert logical(deed("-b", at(PLUGIN, "/* greet */"), doing=doing))[0]["function"] == "greet"
    parsed = deed("-b", "loads", "-x", "next", doing=doing)
    assert parsed["stop"]["reason"] == "step"
    assert logical(parsed)[0]["line"] == line_of(DEEDS, "/* loaded */")


def test_an_interrupt_and_a_thread_name_with_an_escape():
    parsed = deed("--timeout", 2, "-b", "hangs", "-x", "continue", doing=["hangs"])
    assert parsed["stop"]["reason"] == "interrupt"
    assert "2Jb" in parsed["threads"][0]["name"]


def test_a_restart_begins_afresh_with_the_same_breakpoints():
    commands = ["-x", "expr counter = 5", "-x", "run", "-x", "p counter"]
    parsed = deed("-b", "landmark", *commands, doing=["deep", 1])
    assert parsed["stop"]["reason"] == "breakpoint"
    assert parsed["commands"][2]["output"].split()[-1] == "0"


def test_a_restart_that_fails_can_be_tried_again(tmp_path):
    program = shutil.copy(build(DEEDS), tmp_path)
    commands = [f"shell chmod -x {program}", "run", f"shell chmod +x {program}", "run"]
    options = [word for command in commands for word in ("-x", command)]
    parsed = report("--no-git", "-b", "leaves", *options, program, "leaves")
    assert "not executable" in parsed["commands"][1]["output"]
    assert parsed["stop"]["reason"] == "breakpoint"


@pytest.mark.parametrize("victim", ["program", "lldb-server", "ltui"])
def test_a_kill_while_stopped_leaves_nothing_behind(tmp_path, victim):
    with held(tmp_path, ["-b", "hangs"], ["-x", "continue", build(DEEDS), "hangs"]) as ltui:
        program = child_named(ltui.process.pid, "deeds")
        pids = {"program": program, "lldb-server": int(status(program, "TracerPid"))}
        target = pids.get(victim, ltui.process.pid)
        os.kill(target, 9)
        wait_until(lambda: is_gone(target), lambda: "the victim lives")
        result = ltui.finish()
    wait_until(lambda: all(map(is_gone, pids.values())), lambda: "a process is left behind")
    if victim == "program":
        assert "was killed by SIGKILL" in result.stdout
    elif victim == "lldb-server":
        assert (result.returncode, "lldb-server died" in result.stderr) == (1, True)


def written(data, mode=0o755):
    def write(path):
        path.write_bytes(data(build(DEEDS).read_bytes()))
        path.chmod(mode)

    return write


@pytest.mark.parametrize(
    "make, cause",
    [
        (lambda path: None, "No such file"),
        (lambda path: path.mkdir(), "a folder"),
        (os.mkfifo, "not a regular file"),
        (written(lambda good: good, 0o644), "not executable"),
        (written(lambda good: b"#!/bin/sh\n"), "a script"),
        (written(lambda good: b""), "not a program"),
        (written(lambda good: good[:18] + struct.pack("<H", 43) + good[20:]), "architecture"),
        (written(lambda good: good.replace(b"/ld-linux", b"/no-linux")), "loader"),
        (written(lambda good: good[:2000]), "damaged"),
    ],
)
def test_a_bad_program_gets_one_line(tmp_path, make, cause):
    make(tmp_path / "bad")
    result = run("--batch", tmp_path / "bad")
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert cause in result.stderr and "bad" in result.stderr


def test_a_missing_lldb_server_is_named():
    result = run("--batch", build(DEEDS), env={"LLDB_DEBUGSERVER_PATH": "/nowhere/lldb-server"})
    assert (result.returncode, "/nowhere/lldb-server" in result.stderr) == (1, True)


@pytest.mark.parametrize("section", [".debug_info", ".debug_abbrev", ".debug_line"])
def test_broken_debug_info_still_gives_the_stack(tmp_path, section):
    part, program = tmp_path / "part", tmp_path / "broken"
    subprocess.run(
        ["objcopy", f"--dump-section={section}={part}", build(DEEDS), program], check=True
    )
    data = bytearray(part.read_bytes())
    chance = random.Random(section)
    for _ in range(len(data) // 10):
        data[chance.randrange(len(data))] = chance.randrange(256)
    part.write_bytes(data)
    subprocess.run(["objcopy", f"--update-section={section}={part}", program], check=True)
    result = run("--batch", "--no-git", "--locals", program, "crash")
    assert result.returncode == 0 and "SIGSEGV" in result.stdout
    assert "crash" in result.stdout and "main" in result.stdout


def test_a_frame_says_when_its_table_of_lines_cannot_be_read(tmp_path):
    part, program = tmp_path / "part", tmp_path / "broken"
    part.write_bytes(bytes(64))
    update = f"--update-section=.debug_line={part}"
    subprocess.run(["objcopy", update, build(DEEDS), program], check=True)
    top = logical(report("--no-git", program, "crash"))[0]
    assert (top["function"], top["line"]) == ("crash", None)
    assert "table of lines" in top["note"]


def test_a_signal_that_comes_before_the_exec_does_not_hold_up_a_launch():
    # A resized terminal sends it. Many descriptors make the moment longer.
    spare = [os.open(os.devnull, os.O_RDONLY) for _ in range(900)]
    command = [LTUI, "--json", "--no-git", "-b", "main", build(DEEDS)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, pass_fds=spare) as ltui:
        for descriptor in spare:
            os.close(descriptor)
        deadline = time.monotonic() + PATIENCE_SECONDS
        while ltui.poll() is None and time.monotonic() < deadline:
            with suppress(OSError):
                for children in Path(f"/proc/{ltui.pid}/task").glob("*/children"):
                    for child in children.read_text().split():
                        if LTUI.samefile(f"/proc/{child}/exe"):
                            os.kill(int(child), signal.SIGWINCH)
        ltui.kill()
        assert json.load(ltui.stdout)["stop"]["reason"] == "breakpoint"
