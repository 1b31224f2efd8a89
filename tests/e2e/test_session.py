"""Stops, commands and reports on an ordinary C program."""

import json
import os
import resource
import signal
import subprocess

import pytest

from support import batch
from support.paths import LTUI, PROGRAMS
from support.programs import at, build, line_of
from support.screen import wait_until
from support.targets import child_named, held, is_gone

SOURCE = "session/orders.c"


@pytest.fixture(scope="module")
def orders():
    return build(SOURCE)


def places(report):
    return [(frame["function"], frame["line"]) for frame in batch.logical(report)]


def commands(*lines):
    return [word for line in lines for word in ("-x", line)]


def outputs(report):
    return [command["output"] for command in report["commands"]]


def test_an_ordinary_program_has_a_clean_logical_stack(orders):
    report = batch.report("--no-git", "--locals", "-b", at(SOURCE, "in price"), orders)
    assert report["stop"]["reason"] == "breakpoint"
    assert report["stop"]["description"] == "breakpoint 1"
    assert places(report) == [
        ("price", line_of(SOURCE, "in price")),
        ("total", line_of(SOURCE, "adds")),
        ("main", line_of(SOURCE, "prints")),
    ]
    top, *_, start_up = report["threads"][0]["logical"]
    assert (top["kind"], top["native"], top["file"]) == ("native", [0, 0], str(PROGRAMS / SOURCE))
    assert {"name": "item", "type": "int", "value": "1"} in top["locals"]
    assert top["git"] is None
    assert start_up["kind"] == "folded"
    assert start_up["count"] == len(report["threads"][0]["native"]) - 3
    assert report["warnings"] == []


def test_a_library_between_two_frames_is_folded(orders):
    frames = batch.report("-b", "compare", orders)["threads"][0]["logical"]
    assert [frame["function"] for frame in frames] == ["compare", None, "main", None]
    assert frames[1]["native"] == [1, frames[1]["count"]]


def test_an_exit_has_its_code_and_the_output_goes_to_standard_error(orders):
    result = batch.run("--json", "-x", "next", "--", orders, "--json", "a b$(x)")
    report = json.loads(result.stdout)
    assert result.returncode == 0 and "total 600 of a b$(x)\n" in result.stderr
    assert (report["stop"]["reason"], report["stop"]["exit_code"]) == ("exit", 3)
    assert report["threads"] == []
    assert outputs(report) == ["error: the program has ended\n"]


def test_a_fatal_signal_stops_and_then_kills(orders):
    stopped = batch.report(orders, "abort")
    assert (stopped["stop"]["reason"], stopped["stop"]["signal"]) == ("signal", "SIGABRT")
    assert places(stopped)[0][0] == "main"
    killed = batch.report("-x", "continue", orders, "abort")["stop"]
    assert (killed["reason"], killed["signal"]) == ("exit", "SIGABRT")
    assert "exit_code" not in killed


@pytest.mark.parametrize(
    "lines, function, marker",
    [
        (["step"], "price", "in price"),
        (["step", "finish"], "total", "adds"),
        (["next", "next"], "total", "adds"),
        (["step", "up", "finish"], "main", "prints"),
    ],
)
def test_motions(orders, lines, function, marker):
    report = batch.report("-b", at(SOURCE, "adds"), *commands("breakpoint disable", *lines), orders)
    assert report["stop"]["reason"] == "step"
    assert places(report)[0] == (function, line_of(SOURCE, marker))


def test_finish_says_what_was_returned(orders):
    report = batch.report("-b", "price if item == 2", "-x", "finish", orders)
    assert report["stop"]["status"] == "returned 200"


def test_a_breakpoint_ends_a_step_with_a_message(orders):
    report = batch.report("-b", at(SOURCE, "adds"), "-b", "price", "-x", "next", orders)
    assert report["stop"]["description"] == "breakpoint 2"
    assert report["warnings"] == ["the step ended early, at breakpoint 2"]


def test_console_commands_follow_the_selection_and_set_breakpoints(orders):
    lines = ["up", "p count", f"b {at(SOURCE, 'summed')}", "continue", "p sum", "nonsense"]
    report = batch.report("-b", "price if item == 3", *commands(*lines), orders)
    assert [command["command"] for command in report["commands"]] == lines
    assert "3" in outputs(report)[1] and "600" in outputs(report)[4]
    assert outputs(report)[5].startswith("error:")
    assert report["stop"]["description"] == "breakpoint 2"


def test_a_breakpoint_of_lldbs_own_is_numbered_with_the_others(orders):
    lines = ["breakpoint set --name price", "continue"]
    report = batch.report("-b", "main", *commands(*lines), orders)
    assert (report["stop"]["description"], places(report)[0][0]) == ("breakpoint 2", "price")


def test_run_starts_the_program_again(orders):
    report = batch.report("-b", "price", *commands("continue", "run", "p item"), orders)
    assert outputs(report)[2].strip() == "(int) 1"


def test_a_breakpoint_that_matches_nothing_is_said_and_the_session_goes_on(orders):
    report = batch.report("-b", "nowhere.c:3", "-b", "prize", "-b", "price", orders)
    assert report["stop"]["description"] == "breakpoint 3"
    assert report["warnings"] == [
        "breakpoint 1 (nowhere.c:3) matches no code that is loaded",
        "breakpoint 2 (prize) matches no code that is loaded",
    ]


def test_a_timeout_interrupts_and_reports(orders):
    report = batch.report("--timeout", "1.5", orders, "hang")
    assert report["stop"]["reason"] == "interrupt"
    assert report["threads"][0]["native"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGABRT])
def test_a_signal_to_a_batch(orders, number):
    with subprocess.Popen(
        [LTUI, "--json", orders, "hang"], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as ltui:
        assert ltui.stderr.readline().startswith("total")
        resource.prlimit(ltui.pid, resource.RLIMIT_CORE, (0, 0))
        ltui.send_signal(number)
        # The program holds the pipe too, so this returns only if it was killed.
        out, err = ltui.communicate(timeout=batch.PATIENCE_SECONDS)
    if number == signal.SIGINT:
        report = json.loads(out)
        assert (ltui.returncode, report["stop"]["reason"]) == (0, "interrupt")
        assert places(report)[0][0] == "main"
    elif number == signal.SIGABRT:
        assert (ltui.returncode, out) == (-number, "")
        assert "ltui crashed with SIGABRT. Please report it" in err
    else:
        assert (ltui.returncode, out, err) == (1, "", f"ltui: ended by {number.name}\n")


def test_text_folds_repeats_and_json_keeps_every_frame(orders):
    arguments = ["-b", at(SOURCE, "deepest"), "-x", "p depth", orders, "deep"]
    assert [name for name, _ in places(batch.report(*arguments))] == ["descend"] * 501 + ["main"]
    text = batch.run("--batch", *arguments).stdout
    assert text.startswith("(int) 0\n\nStopped: breakpoint 1\n")
    assert text.count("that frame 499 more times") == 2
    assert len(text.splitlines()) < 25


def test_a_threads_name_stays_text(orders):
    arguments = ["-b", "total", orders, "threads"]
    result = batch.run("--json", *arguments)
    assert result.stdout.isascii() and "\x1b" not in result.stdout
    names = [thread["name"] for thread in json.loads(result.stdout)["threads"]]
    assert names == ["orders", "\x1b[31mred\ufffd", "\x1b[31mred\ufffd"]
    text = batch.run("--batch", *arguments).stdout
    assert "\x1b" not in text and text.count("\\x1b[31mred\ufffd") == 2


def test_the_config_folds_frames(orders, tmp_path):
    config = tmp_path / "config.ini"
    config.write_text("[frames]\nfold = tot*\n")
    report = batch.report("--config", config, "-b", "price", orders)
    assert [name for name, _ in places(report)] == ["price", "main"]


def test_a_report_that_cannot_be_written_is_a_failure(orders):
    with open("/dev/full", "w") as full:
        result = subprocess.run(
            [LTUI, "--batch", "-b", "main", orders], stdout=full, stderr=subprocess.PIPE, text=True
        )
    assert result.returncode == 1
    assert result.stderr == "ltui: cannot write the report: No space left on device\n"


def test_different_frames_without_symbols_are_no_repeat(tmp_path):
    calls = [f"void f{i + 1}(void) {{ f{i}(); }}" for i in range(14)]
    source = tmp_path / "nameless.c"
    source.write_text(
        "\n".join(["void f0(void) { __builtin_trap(); }", *calls, "int main(void) { f14(); }"])
    )
    text = batch.run("--batch", build(source, flags=["-O0", "-s"])).stdout
    assert "more times" not in text
    assert len({line for line in text.splitlines() if "(no symbol) +0x" in line}) >= 16


def test_a_timeout_ends_a_command_that_never_returns(orders):
    lines = commands("expr (int)pause()")
    report = batch.report("--timeout", 3, "-b", "price", *lines, orders)
    assert outputs(report)[0].startswith("error:")
    assert report["threads"][0]["native"]


def test_a_report_says_that_a_source_is_newer_or_missing(tmp_path):
    source = tmp_path / "orders.c"
    source.write_bytes((PROGRAMS / SOURCE).read_bytes())
    program = build(source)
    os.utime(source, (0, program.stat().st_mtime + 5))
    assert batch.report("-b", "price", program)["warnings"] == [
        f"{source} is newer than the program, so its lines may not match"
    ]
    source.unlink()
    (warning,) = batch.report("-b", "price", program)["warnings"]
    assert warning.startswith(f"the source {source} cannot be read: No such file")


def test_leaving_does_not_wait_for_ever_on_a_call_that_is_stuck(orders, tmp_path):
    with held(tmp_path, ["-b", "price"], [orders]) as stuck:
        program = child_named(stuck.process.pid, "orders")
        stuck.process.terminate()
        assert stuck.process.wait(batch.PATIENCE_SECONDS / 2) == 1
        wait_until(lambda: is_gone(program), lambda: "the program outlived ltui")
        assert stuck.finish().stderr.endswith("ltui: ended by SIGTERM\n")


@pytest.mark.parametrize("flags", [[], ["-gz"]])
def test_a_checksum_tells_whether_a_source_is_what_was_compiled(tmp_path, flags):
    source = tmp_path / "orders.c"
    text = (PROGRAMS / SOURCE).read_bytes()
    source.write_bytes(text)
    program = build(source, "clang", flags)

    def warnings_with(contents, age):
        source.write_bytes(contents)
        os.utime(source, (0, program.stat().st_mtime - age))
        return batch.report("-b", "price", program)["warnings"]

    assert warnings_with(text, age=-5) == []
    assert warnings_with(b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n"), age=-5) == []
    assert warnings_with(b"\n" + text, age=5) == [
        f"{source} is not the text that was compiled, so its lines may not match"
    ]
