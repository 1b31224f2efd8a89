"""The breakpoints pane, the console and the finder."""

from support.boxes import box, enter, expect_in
from support.programs import at, build, line_of

VALUES = "panes/values.cpp"
EACH_PASS = at(VALUES, "each pass")


def test_breakpoints_are_added_changed_and_deleted(screen):
    ltui = screen("--no-git", build(VALUES), size=(80, 24))
    expect_in(ltui, "Logical", "main")
    ltui.press("v", "B")
    expect_in(ltui, "Breakpoints", "no breakpoints yet")
    enter(ltui, "b", "no_such_function")
    expect_in(ltui, "Breakpoints", "○ +1  no_such_function +no code yet")
    ltui.press("d")
    expect_in(ltui, "Breakpoints", "no breakpoints yet")

    enter(ltui, "b", str(line_of(VALUES, "each pass")))
    expect_in(ltui, "Breakpoints", f"● +2  {EACH_PASS} +0 hits")
    enter(ltui, "i", "pass > 0")
    expect_in(ltui, "Breakpoints", f"◐ +2  {EACH_PASS} if pass > 0")
    enter(ltui, "#", "many")
    ltui.expect("'many' is not a number")
    enter(ltui, "#", "2")
    expect_in(ltui, "Breakpoints", "ignores 2")
    ltui.press("c")
    expect_in(ltui, "Breakpoints", "3 hits")
    ltui.expect("breakpoint 2")
    enter(ltui, ":", "p pass")
    expect_in(ltui, "Console", r"\(int\) 3")

    ltui.press("B", "Space")
    expect_in(ltui, "Breakpoints", "○ +2 .* disabled")
    enter(ltui, "w", "total")
    expect_in(ltui, "Breakpoints", "3  when total changes")
    ltui.press("c")
    ltui.expect("watchpoint 3")
    ltui.press("d", "x")
    assert "total" not in expect_in(ltui, "Breakpoints", "when an exception is thrown")
    ltui.press("c")
    expect_in(ltui, "Logical", "refuse")
    expect_in(ltui, "values.cpp", "throw code")
    ltui.press("g", "Enter")
    expect_in(ltui, "values.cpp", r"total \+= pass")


def test_a_condition_is_set_at_the_cursor_of_a_file_opened_by_name(screen):
    ltui = screen("--no-git", build(VALUES), size=(80, 24))
    expect_in(ltui, "values.cpp", "int main")
    ltui.type("ozzz")
    expect_in(ltui, "Files and functions", "Nothing matches")
    ltui.press("C-u")
    expect_in(ltui, "Files and functions", "survey", "refuse", r"^ values.cpp .*programs/panes")
    enter(ltui, "", "rfs")
    expect_in(ltui, "values.cpp", "throw code")

    enter(ltui, "o", f"val:{line_of(VALUES, 'each pass')}")
    expect_in(ltui, "values.cpp", "each pass")
    ltui.press("I")
    ltui.expect(f"stop at {EACH_PASS} if:")
    enter(ltui, "", "pass == 4")
    ltui.press("c", "v")
    expect_in(ltui, "Variables", "pass = 4 ", "total = 6 ")


def test_the_console_completes_recalls_and_leads_the_panes(screen, private_home):
    ltui = screen("--no-git", "-b", EACH_PASS, "-x", "p limit * 7", build(VALUES))
    expect_in(ltui, "Console", r"^:p limit \* 7\n\(int\) 42$")
    ltui.press("O")
    enter(ltui, ":", "help")
    expect_in(ltui, "Console", r"\A.*\n:help\nDebugger commands")
    ltui.press("v")
    ltui.type(":frame vari")
    ltui.press("Tab")
    ltui.expect(":frame variable")
    enter(ltui, "", " corner.x")
    expect_in(ltui, "Console", "corner.x = 255")
    enter(ltui, ":", "no_such_command")
    expect_in(ltui, "Console", "error: .*no_such_command")
    enter(ltui, ":", "expression total = 1000")
    expect_in(ltui, "Variables", "total = 1000")

    ltui.press(r"\;")
    ltui.expect("; closes")
    ltui.press(r"\;")
    ltui.expect_gone("Console")
    enter(ltui, ":", "up")
    expect_in(ltui, "Variables of main", "result")
    enter(ltui, ":", "continue")
    expect_in(ltui, "Variables of survey", "pass = 1 ")
    ltui.press(":", "Up", "Enter")
    expect_in(ltui, "Variables of survey", "pass = 2 ")
    assert not box(ltui.text(), "Console")
    history = private_home / "state/ltui/history/command"
    assert history.read_text().endswith("up\ncontinue\ncontinue\n"), "saved before ltui ends"
    enter(ltui, ":", "q")
    ltui.expect("ltui ended with 0")
