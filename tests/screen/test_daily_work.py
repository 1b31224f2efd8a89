"""Building, logpoints, memory, notes and copies, on screen."""

import re
import subprocess

from support import batch, projects
from support.boxes import box, enter, expect_in, go_to, rows_of
from support.programs import at, build, line_of
from support.screen import wait_until
from support.waits import hung

CLIENTS = "stops/clients.cpp"
STORES = at(CLIENTS, "// stores")


def test_from_a_failed_build_through_a_choice_and_an_edit(screen, tmp_path):
    source = projects.cargo(tmp_path) / "shop/src/lib.rs"
    projects.edit(source, "price * 2", "cost * 2")
    ltui = screen("--no-git", "cargo", "test", "sell", cwd=tmp_path / "shop")
    ltui.expect("not built", "cargo failed")
    expect_in(ltui, "Build: failed", r"^error\[E0425\]", "--> shop/src/lib.rs:2:5")
    expect_in(ltui, "lib.rs", r"2 +cost \* 2")

    projects.edit(source, "cost * 2", "price * 2")
    ltui.press("m")
    expect_in(ltui, "Several match", "tests::sells$", "tests::sells_out")
    ltui.press("Enter")
    ltui.expect("the test's first line")
    enter(ltui, "+", "double")
    ltui.press("c")
    ltui.expect("stopped at breakpoint 1")

    projects.edit(source, "price * 2", "price * three")
    ltui.press("m")
    expect_in(ltui, "Build: failed", "cannot find value `three`")
    ltui.expect("stopped at breakpoint 1")
    projects.edit(source, "three", "3")
    ltui.press("m")
    ltui.expect("the test's first line")
    ltui.press("c")
    ltui.expect("stopped at breakpoint 1")
    ltui.press("T", "c")
    expect_in(ltui, "Terminal", "corner asks 21")


def test_a_build_is_asked_for_and_can_be_cancelled(screen, tmp_path):
    (tmp_path / "a.c").write_text("int main(void) { return 0; }\n")
    subprocess.run(["cc", "-g", "a.c"], cwd=tmp_path, check=True)
    ltui = screen("--no-git", "./a.out", cwd=tmp_path)
    ltui.expect("stopped at main")
    ltui.press("m")
    ltui.expect("build with:")
    enter(ltui, "", r"printf '\033[2Jbegun\n'; sleep 1000")
    expect_in(ltui, "Build", r"\\x1b\[2Jbegun")
    ltui.expect("building", "running sh")
    ltui.press("Escape")
    ltui.expect("sh was cancelled", "stopped at main")


def test_a_logpoint_prints_while_the_program_runs_and_is_saved(screen):
    program = build(CLIENTS)
    for is_first in (True, False):
        ltui = screen("--no-git", *(["-b", STORES] if is_first else []), program, "stay")
        ltui.expect("stopped at")
        if is_first:
            enter(ltui, "p", "from {key} at {turn}")
        else:
            ltui.press("B")
            expect_in(ltui, "Breakpoints", r'log "from \{key\} at \{turn\}"')
            ltui.press("T")
        ltui.press("c")
        expect_in(ltui, "Terminal", r'\[task 0x\w+\] from "cy\\x1b\[2J.* at 0', "served")
        ltui.expect("running")
        ltui.press("q")
        ltui.expect("ltui ended with 0")


def test_a_breakpoint_for_the_selected_task(screen):
    ltui = screen("--no-git", "-b", STORES, build(CLIENTS))
    ltui.expect("stopped at breakpoint 1")
    ltui.press("@")
    expect_in(ltui, "Breakpoints", "in task 0x")
    ltui.press("v", "c")
    expect_in(ltui, "Variables", 'key = "ada', "turn = 1")


def test_memory_of_the_variable_under_the_cursor_follows_the_stops(screen):
    ltui = screen("--no-git", "-b", STORES, build(CLIENTS), size=(80, 24))
    ltui.expect("stopped at breakpoint 1")
    ltui.press("v")
    expect_in(ltui, "Variables", "key = ")
    ltui.press("X")
    expect_in(ltui, "Memory of key", r"6164611b 5b324a20 616e6420 61206c6f  ada.\[2J and a lo")
    ltui.press("G")
    expect_in(ltui, "Memory of key", "cannot be read")
    enter(ltui, "X", "total")
    expect_in(ltui, "Memory of total", r"\A.*\n0x\w+  00000000")
    ltui.press("c")
    expect_in(ltui, "Memory of total", r"\A.*\n0x\w+  19000000")


def test_a_note_a_core_and_copies(screen, tmp_path):
    program = build(CLIENTS)
    ltui = screen("--no-git", "-b", STORES, program, cwd=tmp_path)
    ltui.tmux("set-option", "-g", "set-clipboard", "on")
    ltui.expect("stopped at breakpoint 1")

    def copied(pattern):
        ltui.press("y")
        wait_until(
            lambda: ltui.tmux("list-buffers") and re.search(pattern, ltui.tmux("show-buffer")),
            ltui.text,
        )

    copied(rf"\Astore  clients.cpp:{line_of(CLIENTS, '// stores')}\nserve  clients.cpp:\d+\n")
    ltui.press("v")
    expect_in(ltui, "Variables", "codes")
    go_to(ltui, "codes")
    ltui.press("Enter")
    expect_in(ltui, "Variables", r"\[1\] = 17220")
    copied(r"codes = .*16706")

    enter(ltui, "P", "")
    ltui.expect("Saved the note as ltui-note.md")
    assert re.search(
        r"\n      codes = .*\n        \[0\] = 16706\n", (tmp_path / "ltui-note.md").read_text()
    )
    enter(ltui, "Z", "")
    ltui.expect("Saved the core as ltui-core")
    report = batch.report("--no-git", "--tasks", "--core", tmp_path / "ltui-core", program)
    assert (batch.logical(report)[0]["function"], report["tasks"][0]["count"]) == ("store", 2)


def test_on_a_small_screen_an_empty_pane_gives_its_room_to_the_source(screen):
    with hung(build(CLIENTS), "stay") as (pid, _):
        ltui = screen("--no-git", "-p", pid, size=(80, 24))
        ltui.expect("stopped")
        ltui.press("v", "a")
        expect_in(ltui, "Tasks", "3 × serve")
        ltui.press("Enter", "j")
        expect_in(ltui, "Variables", "peer")
        text = ltui.wait(
            lambda text: len(rows_of(text, "clients.cpp")) >= 11 and not box(text, "Native")
        )
        assert re.search(r"◆ +\d+ +co_await NextTurn", text)
        ltui.press("1")
        expect_in(ltui, "Native", "on no thread")
