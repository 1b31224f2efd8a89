"""Dyno's Chapel frames on the screen, on the stand-in."""

import re

from support.dyno import AT_PRIMITIVE, EXAMPLES, stand_in


def test_a_file_that_is_only_in_memory_is_shown_and_its_calls_are_linked(screen, tmp_path):
    program = (stand_in(), "memory", EXAMPLES / "orders.chpl")
    terminal = screen(*AT_PRIMITIVE, *program, size=(160, 50), cwd=tmp_path)
    terminal.expect("input.chpl:4:12", "proc Crate.weigh() {", "total(param 42)")
    terminal.press("j")
    terminal.expect_match(r"▶ +7 +return twice\(x\);")
    terminal.press("z")
    terminal.expect_match(r"▶ *14 .*resolveFnCall")
    terminal.press("z", "i")
    terminal.expect("twice(x: int(64)) instantiation")
    terminal.press("i")
    terminal.expect_gone("instantiation")


def test_finish_leaves_the_selected_call(screen):
    terminal = screen("-b", "orders.chpl:7", stand_in(), "chain", "orders.chpl", cwd=EXAMPLES)
    terminal.expect_match(r"▶ +twice\(")
    terminal.press("j", "j")
    terminal.expect_match(r"▶ +14 +return crate.weigh\(\);")
    terminal.press("f")
    text = terminal.expect("finished resolving weigh", "<expression> Return")
    assert re.search(r"pack\(type int\(64\)", text) and "weigh(this=" not in text


def test_a_row_has_chapel_variables_and_its_native_frame_keeps_its_own(screen):
    program = (stand_in(), "chain", "orders.chpl")
    terminal = screen(*AT_PRIMITIVE, *program, size=(200, 50), cwd=EXAMPLES)
    terminal.expect("total(param 42)")
    terminal.press("j", "j", "v")
    terminal.expect_match(r"factor .*param int\(64\) = 3")
    terminal.press(":", "p factor.kind_", "Enter")
    terminal.expect("PARAM")
    terminal.press("2", "z")
    terminal.expect_match(r'ci .*name_ = "scale"')
