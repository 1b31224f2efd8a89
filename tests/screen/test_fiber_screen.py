"""A parked fiber on screen, and a Chapel program's launch."""

import re

from support.boxes import expect_in
from support.chapel import MARKET, market
from support.fibers import UCONTEXT, ucontext
from support.programs import at


def test_a_fiber_fills_the_panes_and_can_be_run_to(screen):
    ltui = screen("--no-git", "-b", at(UCONTEXT, "// all parked"), ucontext(), 5, size=(160, 50))
    ltui.expect("breakpoint 1")
    ltui.press("a")
    expect_in(ltui, "Tasks", "5 × serve → read_request → yield at")
    ltui.press("v", "a", "Enter", "j", "j")
    expect_in(ltui, "Logical", "‖ yield", "‖ read_request", "‖ serve")
    ltui.press("]")
    client = re.search(r"client = \d", expect_in(ltui, "Variables of read_request", "client = "))[0]
    expect_in(ltui, "ucontext.c", "◆.*// waits")
    ltui.press("2", "u")
    expect_in(ltui, "Native", "0 read_request", "1 serve")
    expect_in(ltui, "Variables of read_request", client)


def test_a_launch_stops_in_the_users_chapel(screen):
    ltui = screen("--no-git", market("c"), "hang")
    ltui.expect("stopped at main")
    expect_in(ltui, MARKET.name, "▶.*if mode == ")
    ltui.press("c")
    ltui.expect("running")
