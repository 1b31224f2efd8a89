from support import sbpf
from support.boxes import enter, expect_in, go_to
from support.programs import at, build, line_of

VALUES = "panes/values.cpp"


def in_loop(screen, **settings):
    ltui = screen("--no-git", "-b", at(VALUES, "each pass"), build(VALUES), **settings)
    ltui.expect("breakpoint 1")
    return ltui


def test_variables_keep_their_place_and_mark_what_changed(screen):
    ltui = in_loop(screen, size=(80, 24), env={"NO_COLOR": "1"})
    ltui.press("v")
    assert "•" not in expect_in(ltui, "Variables of survey", "limit = 6", "pass = 0")
    go_to(ltui, "corner")
    ltui.press("Enter")
    expect_in(ltui, "Variables", "^ +y = 2 ")
    ltui.press("j", "j", "c")
    expect_in(ltui, "Variables", "^• +y = 12 ", "^ +x = 255 ", "^• +pass = 1", "^ +limit = 6")

    ltui.press("]")
    expect_in(ltui, "Variables of main", "result")
    ltui.press("[")
    expect_in(ltui, "Variables of survey", "y = 12 ")
    ltui.press("=")
    ltui.expect("set corner.y =")
    enter(ltui, "", "no_such_name")
    ltui.expect_match("^ ! .*no_such_name")
    enter(ltui, "=", "500")
    expect_in(ltui, "Variables", " y = 500 ", r"x = 255, y = 500")
    ltui.press("x")
    expect_in(ltui, "Variables in hex", "x = 0x0*ff ")

    ltui.press("x")
    enter(ltui, "w", "pass * 100")
    enter(ltui, "w", "no_such_name")
    expect_in(ltui, "Variables", r"pass \* 100 = 100 +watch", "no_such_name = .")
    ltui.press("d", "c")
    assert "no_such" not in expect_in(ltui, "Variables", r"^• +pass \* 100 = 200", " y = 510 ")


def test_a_watch_is_not_changed_by_being_read_in_another_frame(screen):
    ltui = screen("--no-git", "-b", "leaf", build("screen/calls.c"), "deep", 2)
    ltui.expect("breakpoint 1")
    ltui.press("]")
    enter(ltui, "w", "depth")
    expect_in(ltui, "Variables of ping", "depth = 0 +watch")
    ltui.press("[", "n")
    ltui.expect("stopped: step")
    ltui.press("]", "]")
    expect_in(ltui, "Variables of pong", "^ +depth = 1 +watch")


def test_a_huge_array_opens_in_ranges_and_escapes_stay_text(screen):
    ltui = in_loop(screen)
    ltui.press("v", "O")
    expect_in(ltui, "Variables", r"label = .*\[2Jplain")
    go_to(ltui, "table")
    ltui.press("Right")
    expect_in(ltui, "Variables", r"\[1\] = 2 ")
    for first, last in (90000, 99999), (99000, 99999), (99900, 99999):
        go_to(ltui, f"[{first}..{last}]")
        ltui.expect(f"▸ [{first}..{last}]")
        ltui.press("Enter")
        expect_in(ltui, "Variables", rf"\[{first}\] = {2 * first} ")
    go_to(ltui, "[99999]")
    expect_in(ltui, "Variables", r"\[99999\] = 199998 ")
    ltui.press("=")
    ltui.expect("set table[99999] =")
    enter(ltui, "", "7")
    expect_in(ltui, "Variables", r"\[99999\] = 7 ")


def test_a_watchpoint_on_the_chosen_member(screen):
    ltui = in_loop(screen)
    ltui.press("v")
    expect_in(ltui, "Variables", "corner")
    go_to(ltui, "corner")
    ltui.press("Enter")
    expect_in(ltui, "Variables", "^ +y = 2 ")
    ltui.press("j", "j", "b")
    ltui.expect("will stop when corner.y changes")
    ltui.press("c")
    ltui.expect("watchpoint 2")
    expect_in(ltui, "Variables", "^• +y = 12 ")


def test_registers_and_disassembly_follow_instruction_steps(screen):
    ltui = in_loop(screen, size=(160, 50))
    ltui.press("R", "D")
    code = expect_in(
        ltui, "Disassembly of survey", f"values.cpp:{line_of(VALUES, 'each pass')}\n.▶"
    )
    assert f"●{at(VALUES, 'each pass')}" in code
    rows = [row for row in code[code.index("▶") + 1 :].split("\n") if " 0x" in row]
    here, after, later, last = (row.split()[0] for row in rows[:4])
    expect_in(ltui, "Registers", f"(rip|pc) = {here}")
    ltui.press("N")
    expect_in(ltui, "Registers", f"^• +(rip|pc) = {after}")
    expect_in(ltui, "Disassembly", f"▶ {after}")

    ltui.type("j" * code[code.index(after) : code.index(later)].count("\n") + "b")
    expect_in(ltui, "Disassembly", f"^● +{later}")
    ltui.press("b")
    expect_in(ltui, "Disassembly", f"^ +{later}")
    ltui.type("j" * code[code.index(later) : code.index(last)].count("\n") + "C")
    expect_in(ltui, "Disassembly", f"▶ {last}")

    name = expect_in(ltui, "Registers", " = 0x").split("\n")[1].split("=")[0].strip("• ")
    ltui.press("R")
    enter(ltui, "=", "0x1234")
    expect_in(ltui, "Registers", f" {name} = 0x1234$")

    ltui.press("F")
    expect_in(ltui, "Raw frame", "only a coroutine")


def test_disassembly_stands_in_where_there_is_no_source(screen):
    program = build(VALUES, flags=("-O0", "-g0"), name="values-bare")
    ltui = screen("--no-git", "-b", "survey", program, size=(80, 24))
    expect_in(ltui, "Disassembly of survey", "▶ 0x")
    ltui.press("v")
    expect_in(ltui, "Variables", "no debug info")


def test_the_same_panes_serve_an_sbpf_vm(screen):
    program = sbpf.build("sbpf/recursion.c")
    with sbpf.Vm(program, "0005") as vm:
        ltui = screen("--no-git", "--sbpf", vm.address, program, size=(160, 50))
        expect_in(ltui, "Logical", "entrypoint")
        enter(ltui, "o", "leaf")
        expect_in(ltui, "recursion.c", "leaf begins")
        ltui.press("j", "b", "c", "v", "R", "D")
        expect_in(ltui, "Variables of leaf", "seed = 100 ", "mode = NORMAL")
        code = expect_in(ltui, "Disassembly of leaf", "▶ 0x")
        expect_in(ltui, "Registers", "r1 = 0x")
        ltui.press("R")
        go_to(ltui, "pc =")
        expect_in(ltui, "Registers", f"pc = {code[code.index('▶') :].split()[1]}$")
        ltui.press("]", "]")
        expect_in(ltui, "Variables of factorial", " n = 2 ", "scaled = 200 ")


def test_a_change_reaches_only_its_own_bits_and_a_container_opens_in_pages(screen):
    source = "values/values.cpp"
    ltui = screen("--no-git", "-b", at(source, "// all made"), build(source), size=(160, 70))
    ltui.expect("breakpoint 1")
    ltui.press("v")
    expect_in(ltui, "Variables", "mode = back ")
    for name, given, shown in [("mode", "still", "still"), ("tenth", "price.cents / 500.0", "2.5")]:
        go_to(ltui, name)
        enter(ltui, "=", given)
        expect_in(ltui, "Variables", f"{name} = {shown} ")
    enter(ltui, "w", "packed.low")
    expect_in(ltui, "Variables", "packed.low = -2 ")
    enter(ltui, "=", "1")
    expect_in(ltui, "Variables", "packed = {low = 1, high = 300}")

    go_to(ltui, "ages")
    ltui.press("Enter")
    expect_in(ltui, "Variables", r'\["oak"\] = 300')
    go_to(ltui, "many")
    ltui.press("Enter", "G")
    expect_in(ltui, "Variables", r"\[90000..99999\]")
