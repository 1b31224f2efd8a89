"""Telling tasks apart on screen: branches, columns, the filter, and the frame that is kept."""

import json

from support import rust
from support.boxes import enter, expect_in, go_to
from support.manual import blocks
from support.programs import at, build
from support.screen import wait_until

CLIENTS = "tasks/clients.cpp"


def listed(screen, *arguments, **settings):
    ltui = screen("--no-git", *arguments, size=(160, 50), **settings)
    ltui.expect("breakpoint 1")
    ltui.press("a")
    return ltui


def test_a_task_is_one_row_and_columns_tell_its_instances_apart(screen, tmp_path):
    ltui = listed(screen, "-b", "checkpoint", build(CLIENTS), 3)
    tree = expect_in(ltui, "Tasks 4", "3 × session → serve .*\n.*branch: .*\n.*branch: ")
    for row in blocks("docs/hung-process.md", "screen")[0].splitlines():
        assert "#" in row or "..." in row or row.lstrip(" ▾▸") in tree
    enter(ltui, "|", "(peer")
    enter(ltui, "|", "peer")
    enter(ltui, "|", "id")
    expect_in(ltui, "Tasks 4 | peer | id", r'#\d  0x\w+  "peer-1" +1 +2 branches, one on timer')

    enter(ltui, "&", "PEER-1")
    expect_in(ltui, "Tasks 1 matching", '1 of 3 × session.*\n.*"peer-1".*\n.*branch: ')
    ltui.press("j", "v")
    expect_in(ltui, "Variables of serve", '"peer-1"')
    expect_in(ltui, "Tasks", 'peer in serve = "peer-1"; id in session = 1')
    ltui.press("a")
    go_to(ltui, "branch: read_request")
    expect_in(ltui, "Variables of park", "timer")
    ltui.press("]")
    expect_in(ltui, "Variables of read_request", "bytes = 10 ")

    saved = tmp_path / "report.json"
    ltui.press("W", "C-u")
    enter(ltui, "", str(saved))
    wait_until(lambda: saved.exists() and saved.read_text().endswith("]\n}\n"), lambda: "no report")
    assert len(json.loads(saved.read_text())["task_groups"][0]["instances"]) == 3

    ltui.press("-", "-")
    expect_in(ltui, "Tasks", "No task matches")


def test_the_next_task_opens_on_the_frame_that_was_selected(screen):
    program = rust.build("debug", "clients")
    ltui = listed(screen, "--task-column", "id", "-b", "clients::pause", program, 3)
    expect_in(ltui, "Tasks 4 | id", "3 × .*serve .* also on timer", "4 branches: clients::messages")
    ltui.press("Enter", "j")
    first = expect_in(ltui, "Tasks", r"^▶ +#1 +0x\w+  \d", r"#3 +0x\w+  \d")
    ids = [row.split("0x")[1].split()[1] for row in first.splitlines() if " #" in row]
    expect_in(ltui, "Logical", "▶‖ clients::Client::serve")
    ltui.press("]")
    expect_in(ltui, "Logical", "▶‖ clients::session")
    ltui.press("j", "v")
    expect_in(ltui, "Variables of clients::session", f"id = {ids[1]} ")
    ltui.press(")")
    expect_in(ltui, "Variables of clients::session", f"id = {ids[2]} ")
    ltui.press("[")
    expect_in(ltui, "Variables of clients::Client::serve", f"id = {ids[2]} ")
    ltui.press(")")
    expect_in(ltui, "Variables of clients::Client::serve", f"id = {ids[0]} ")


def test_the_filter_finds_one_of_many_and_holds_at_the_next_stop(screen):
    source = "panes/sessions.cpp"
    stops = ("-b", at(source, "all parked"), "-b", at(source, "three moved"))
    ltui = listed(screen, *stops, build(source), 20000)
    expect_in(ltui, "Tasks 20,002")
    enter(ltui, "|", "length")
    enter(ltui, "&", "20999")
    expect_in(ltui, "Tasks 1 matching '20999'", "1 of 20,000 × ", r"#\d+  0x\w+  20999")
    ltui.press("j", "v")
    expect_in(ltui, "Variables of read_message", "client = 19999 ")
    ltui.press("c")
    expect_in(ltui, "Tasks 1 matching", "1 of 19,997 × ", r"0x\w+  20999  unmoved")
