"""A Python program on screen."""

from support.boxes import expect_in
from support.python import DEBIAN, FOLDER, at


def launch(screen, *options, script="shop.py"):
    command = ["--no-git", *options, DEBIAN.program, FOLDER / script]
    return screen(*command, size=(160, 50), env=DEBIAN.environment())


def test_a_launch_stops_in_the_script_and_takes_a_breakpoint_while_it_runs(screen):
    ltui = launch(screen, script="ticker.py")
    ltui.expect("the script's first line")
    expect_in(ltui, "Logical", "<module> +ticker.py:1")
    ltui.press("c")
    ltui.expect("running")
    ltui.press(":")
    ltui.type("b " + at("# ticks", "ticker.py") + " if count > 2\n")
    ltui.expect("breakpoint 1")
    expect_in(ltui, "ticker.py", "▶.*# ticks")


def test_objects_open_and_a_parked_task_can_be_stepped(screen):
    ltui = launch(screen, "-b", at("# restocks") + " if count == 2")
    ltui.expect("breakpoint 1")
    ltui.press("v")
    expect_in(ltui, "Variables of restock", r"shop = Shop\(name='depot'", "count = 2")
    ltui.press("l")
    expect_in(ltui, "Variables of restock", "sold = ")
    ltui.press("j", "j", "l")
    expect_in(ltui, "Variables of restock", "name = 'depot'", r"\[1\] = 'jam'")

    ltui = launch(screen, "-b", at("# has fetched") + " if key == 0")
    ltui.expect("breakpoint 1")
    ltui.press("a")
    expect_in(ltui, "Tasks", "2 × handle → fetch at .* on sleep", "1 × serve at")
    ltui.press("j", "l")
    expect_in(ltui, "Tasks", "Task-3")
    ltui.press("j", "j", "Enter")
    expect_in(ltui, "shop.py", "◆.*# fetches")
    ltui.press("2", "v")
    expect_in(ltui, "Variables of fetch", "key = 2")
    ltui.press("n")
    expect_in(ltui, "shop.py", "▶.*# has fetched")
    expect_in(ltui, "Variables of fetch", "key = 2")
