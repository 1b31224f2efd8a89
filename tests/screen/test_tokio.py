"""Tokio's tasks on screen."""

from support import rust


def test_a_parked_task_shows_its_await_and_its_variables(screen):
    terminal = screen("-b", "demo::pause", rust.build(), "parked", size=(140, 45))
    terminal.expect("breakpoint 1", "demo::parked::inner")
    terminal.press("a")
    terminal.expect_match(r"100 .*leaf")
    terminal.press("Enter")
    terminal.expect_match(r"‖.*demo::parked::worker")
    terminal.press("2", "j", "v")
    terminal.expect('"worker ', "// worker waits")


def test_a_launch_stops_in_the_programmers_main(screen):
    terminal = screen(rust.build(), "steps")
    terminal.expect_match(r"▶.*let words")
