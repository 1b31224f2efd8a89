"""Steps over what throws, and the stops for panics and sanitizers' reports."""

import json
import subprocess

import pytest
from support.batch import logical, report, run
from support.paths import LTUI, PROGRAMS
from support.programs import CLANG, GCC, at, build, cached, line_of
from support.screen import wait_until
from support.targets import SERVER, Server, changed_code, running

THROWS = "stops/throws.cpp"
PANICS = "stops/panics.rs"
UNSOUND = "stops/unsound.c"


def after(source, mark, commands, *program):
    words = [word for command in commands for word in ("-x", command)]
    return report("--no-git", "-b", at(source, mark), *words, *program)


def outcome(parsed):
    return parsed["stop"]["reason"], parsed["stop"]["description"], logical(parsed)[0]["line"]


@pytest.fixture(params=[(CLANG,), (GCC,), (CLANG, "-stdlib=libc++")], ids=" ".join)
def thrower(request):
    return build(THROWS, request.param[0], request.param[1:])


@pytest.mark.parametrize(
    "way, thrown",
    [
        ("derived", 'shop::SoldOut ("no tea")'),
        ("library", 'std::out_of_range ("vector'),
        ("again", 'std::logic_error ("once more")'),
        ("number", "int"),
    ],
)
@pytest.mark.parametrize("commands", [["next"], ["step", "finish"]], ids=" ".join)
def test_a_step_over_a_throw_ends_in_the_handler(thrower, way, thrown, commands):
    reason, description, line = outcome(after(THROWS, "// tries", commands, thrower, way))
    assert reason == "step"
    assert description.startswith(thrown) and description.endswith("was thrown, and is caught here")
    assert line in (line_of(THROWS, "// handler"), line_of(THROWS, "// handles"))


def test_a_throw_that_the_callee_catches_is_none_of_the_steps_business(thrower):
    parsed = after(THROWS, "// recovers", ["next"], thrower, "derived")
    assert outcome(parsed)[:2] == ("step", "step")
    assert 0 < outcome(parsed)[2] - line_of(THROWS, "// recovers") <= 3


def test_a_step_over_what_nothing_catches_ends_at_the_throw(thrower):
    parsed = after(THROWS, "// nothing catches", ["next"], thrower, "uncaught")
    assert outcome(parsed) == (
        "exception",
        'shop::SoldOut ("no tea") was thrown, and the program aborts',
        line_of(THROWS, "throw shop"),
    )


def test_a_throw_that_a_library_catches_ends_the_step_in_the_users_code(thrower):
    parsed = after(THROWS, "throw shop", ["finish"], thrower, "task")
    _, description, line = outcome(parsed)
    assert description == 'shop::SoldOut ("no tea") was thrown, and a library has caught it'
    assert line >= line_of(THROWS, "// runs the task")
    assert parsed["threads"][0]["logical"][0]["function"] == "main"


def test_step_passes_through_a_library_to_the_callback_and_back(thrower):
    inside = after(THROWS, "// calls it", ["step"], thrower, "derived")
    assert inside["threads"][0]["logical"][0]["line"] == line_of(THROWS, "// in the lambda")
    back = after(THROWS, "// in the lambda", ["next", "next"], thrower, "derived")
    assert back["threads"][0]["logical"][0]["function"] == "main"
    library = after(THROWS, "// calls it", ["step-library"], thrower, "derived")
    assert "function" in library["threads"][0]["native"][0]["function"]


def panicker(*flags):
    command = ["rustc", "-g", "--edition=2021", *flags, PROGRAMS / PANICS]
    return cached(
        "panics",
        [PROGRAMS / PANICS],
        command,
        lambda output: subprocess.run([*command, "-o", output], check=True),
    )


@pytest.mark.parametrize("flags", [[], ["-Cpanic=abort"]], ids=["unwind", "abort"])
@pytest.mark.parametrize(
    "way, message",
    [
        ("literal", ": asked to"),
        ("formatted", ": 1 items left"),
        ("index", ": index out of bounds: the len is 1 but the index is 7"),
        (
            "unwrap",
            ": called `Result::unwrap()` on an `Err` value: ParseIntError { kind: InvalidDigit }",
        ),
        ("any", ""),
    ],
)
def test_a_panic_stops_the_program(flags, way, message):
    parsed = report("--no-git", panicker(*flags), way)
    assert outcome(parsed) == ("exception", f"panicked{message}", line_of(PANICS, f"// {way}"))


def test_a_panic_stops_once_and_a_step_from_it_ends_where_it_is_caught():
    assert (
        "panics::fail" in report("-x", "frame info", panicker(), "literal")["commands"][0]["output"]
    )
    assert report("-x", "continue", panicker(), "literal")["stop"]["exit_code"] == 101
    parsed = after(PANICS, "// literal", ["next", "next"], panicker(), "literal")
    assert parsed["threads"][0]["logical"][0]["function"] == "panics::main"


@pytest.mark.parametrize("compiler", ["clang", "gcc"])
@pytest.mark.parametrize(
    "sanitizer, fault, message",
    [
        ("address", "use", "AddressSanitizer: heap-use-after-free"),
        ("address", "free", "AddressSanitizer: double-free"),
        ("undefined", "overflow", "UndefinedBehaviorSanitizer: add overflow"),
        ("thread", "race", "ThreadSanitizer: data race"),
    ],
)
def test_a_sanitizers_report_stops_the_program_once(compiler, sanitizer, fault, message):
    program = build(UNSOUND, compiler, [f"-fsanitize={sanitizer}", "-w"])
    reason, description, line = outcome(report("--no-git", program, fault))
    assert (reason, line) == ("exception", line_of(UNSOUND, f"/* {fault} */"))
    assert description.startswith(message)
    assert report("-x", "continue", program, fault)["stop"]["reason"] == "exit"


@pytest.mark.parametrize("compiler", ["clang", "gcc"])
def test_leaks_are_checked_as_without_a_debugger(compiler):
    program = build(UNSOUND, compiler, ["-fsanitize=address", "-w"])
    assert report("-b", "main", "-x", "continue", program)["stop"]["exit_code"] == 0
    leaky = run("--batch", program, "leak")
    assert "detected memory leaks" in leaky.stderr and "exited with 1" in leaky.stdout


def test_an_attached_process_keeps_its_leak_check():
    with running([build(SERVER, flags=["-fsanitize=address"]), 0]) as process:
        server = Server(process)
        with running([LTUI, "--json", "-b", "main", "-p", server.pid]) as ltui:
            wait_until(lambda: changed_code(server.pid), lambda: "no breakpoint is set")
            process.stdin.close()
            stop = json.load(ltui.stdout)["stop"]
        assert (process.wait(), process.stderr.read()) == (0, "")
    assert stop["reason"] == "exit" and "exit_code" not in stop
