import re

from support.boxes import expect_in
from support.programs import at, build

STEPS = "coroutines/steps.cpp"


def test_a_waiting_frame_can_be_run_to_and_stepped(screen):
    ltui = screen("--no-git", "-b", at(STEPS, "// throws"), build(STEPS), size=(120, 40))
    expect_in(ltui, "Logical", "▶ +fail", "‖ session", "‖ serve")
    ltui.press("b")
    ltui.wait(lambda text: not re.search("●.*throws", text), "the breakpoint to go")

    ltui.press("j", "u")
    expect_in(ltui, "Logical", rf"▶ +session +{at(STEPS, '// session fail')}", "‖ serve")
    ltui.press("j", "n")
    expect_in(ltui, "Logical", rf"▶ +serve +{at(STEPS, '// serve last')}")
    ltui.press("f")
    ltui.expect("serve has finished")
