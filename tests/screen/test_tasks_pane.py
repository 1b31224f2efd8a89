import re
import subprocess

from support.boxes import enter, expect_in, go_to
from support.manual import blocks
from support.programs import at, build

SESSIONS = "panes/sessions.cpp"
HEADER = f"session → read_message at {at(SESSIONS, 'the header')}"
BODY = f"session → read_message at {at(SESSIONS, 'the body')}"


def parked(screen, count, **settings):
    stops = ("-b", at(SESSIONS, "all parked"), "-b", at(SESSIONS, "three moved"))
    ltui = screen("--no-git", *stops, build(SESSIONS), count, **settings)
    ltui.expect("breakpoint 1")
    ltui.press("a")
    return ltui


def test_the_tree_counts_compares_and_filters(screen):
    ltui = parked(screen, 10000, size=(80, 24))
    expect_in(
        ltui,
        "Tasks 10,002",
        rf"\A.*\n ▸ 10,000 × {HEADER}  on Readable +[\d.]+ MB$",
        "1 × audit .* not started",
        "1 × audit .* leak",
    )
    ltui.press("Enter", "j", "j")
    expect_in(ltui, "Tasks", "^▶ +#2  0x")

    ltui.press("c")
    expect_in(ltui, "Tasks", "#2  0x[0-9a-f]+  unmoved", "9,997 unmoved")
    ltui.press("Left")
    tree = expect_in(ltui, "Tasks", rf"9,997 × {HEADER} .* -3\b", rf" 3 × {BODY} .* \+3 ")
    for row in blocks("docs/panes.md", "text")[0].splitlines():
        assert row in tree

    enter(ltui, "&", "AUDIT")
    assert "session →" not in expect_in(ltui, "Tasks 2 matching 'AUDIT'", "leak")
    enter(ltui, "&", "zzz")
    expect_in(ltui, "Tasks", "No task matches")
    ltui.press("&", "Escape")
    expect_in(ltui, "Tasks 10,002", BODY)


def test_an_instance_fills_the_panes_and_can_be_run_to(screen):
    ltui = parked(screen, 3, size=(160, 50))
    expect_in(ltui, "Tasks", f"3 × {HEADER}  on Readable")
    ltui.press("v", "F", "a", "Enter", "j", "j")
    expect_in(ltui, "Logical", "‖ read_message", "‖ session")
    expect_in(ltui, "sessions.cpp", "◆.*the header")
    expect_in(ltui, "Tasks", "^▶ +#2  0x")
    values = expect_in(ltui, "Variables of read_message", "buffer.*out of scope", "length = 100")
    expect_in(ltui, "Raw frame", "resume", "destroy")
    client = re.search(r"client = \d", values)[0]

    ltui.press("u")
    expect_in(ltui, "Native", "wake_next")
    expect_in(ltui, "Variables of read_message", client)
    ltui.press("n", "n")
    expect_in(ltui, "Variables of read_message", client, r"buffer(?!.*out of scope)")


def test_a_hundred_thousand_instances_scroll_to_the_last(screen):
    ltui = parked(screen, 100000)
    expect_in(ltui, "Tasks", f"100,000 × {HEADER}")
    ltui.press("Enter", "G", "k", "k")
    expect_in(ltui, "Tasks", "^▶ +#100000  0x")
    expect_in(ltui, "Logical", "‖ read_message", "‖ session")


def test_a_new_user_reads_the_await_chain_in_the_core_of_a_crash(screen, tmp_path):
    program, core = build(SESSIONS), tmp_path / "core"
    gdb = ["gdb", "-nx", "-batch", "-ex", "run", "-ex", f"gcore {core}"]
    subprocess.run([*gdb, "--args", program, "10"], check=True, capture_output=True)
    ltui = screen("--no-git", "--core", core, program, size=(80, 24))
    expect_in(ltui, "Logical", f"read_message +{at(SESSIONS, '// crashes')}.*\n.*‖ session")
    ltui.expect("SIGSEGV")
    ltui.press("j")
    expect_in(ltui, "sessions.cpp", "◆.*co_await read_message")
    ltui.press("v")
    expect_in(ltui, "Variables of session", "client = 3 ")
    ltui.press("a")
    expect_in(ltui, "Tasks", f"6 × {HEADER}", f"3 × {BODY}", "1 × session .* running")
    go_to(ltui, "leak")
    expect_in(ltui, "Tasks", "finished, but never destroyed")
    ltui.expect("a parked task")
    go_to(ltui, "running")
    expect_in(ltui, "Logical", f"read_message +{at(SESSIONS, '// crashes')}")
    ltui.expect_gone("a parked task")


def test_a_deadlock_and_what_is_unverified_are_flagged(screen):
    ltui = screen("--no-git", "-b", "checkpoint", build("tasks/promises.cpp"), size=(160, 50))
    ltui.expect("breakpoint 1")
    ltui.press("a")
    enter(ltui, "&", "in_ring")
    expect_in(ltui, "Tasks 1 ", r"1 × (in_ring<\d> → ){2}in_ring<\d> at .* deadlock", "in a cycle")
    ltui.press("&", "C-u")
    enter(ltui, "", "Pooled")
    expect_in(ltui, "Tasks", "No task matches")
    ltui.expect("3 unverified frames hidden: i")
    ltui.press("i")
    expect_in(ltui, "Tasks", "outer<Pooled> → inner<Pooled> at .* unverified", "have been freed")


def test_a_parked_task_shows_inherited_members_and_outlasts_a_change(screen):
    ltui = screen("--no-git", "-b", "checkpoint", build("tasks/inherited.cpp"), size=(160, 50))
    ltui.expect("breakpoint 1")
    ltui.press("a")
    expect_in(ltui, "Tasks", "1 × serve")
    ltui.press("Enter", "j")
    expect_in(ltui, "Logical", "‖ serve")
    for member, value in {"descriptor": 7, "port": 8080, "token": 99}.items():
        enter(ltui, "w", f"client.{member}")
        expect_in(ltui, "Variables of serve", rf"client\.{member} = {value} ")

    ltui.press("v")
    go_to(ltui, "client.token")
    enter(ltui, "=", "5")
    expect_in(ltui, "Variables of serve", r"client\.token = 5 ")
    expect_in(ltui, "Logical", "‖ serve")


def test_a_scan_can_be_cancelled_and_the_next_is_whole(screen):
    ltui = screen("--no-git", "-b", "checkpoint", build("tasks/vast.cpp"), size=(160, 50))
    ltui.expect("breakpoint 1")
    ltui.press("a")
    expect_in(ltui, "Tasks", r"looking for tasks: \d+%", "Esc cancels")
    ltui.press("Escape")
    assert "linger" not in expect_in(ltui, "Tasks", "cancelled", "scans again")
    ltui.press("c")
    expect_in(ltui, "Tasks 1", "1 × linger")


def test_a_place_that_every_task_has_left_keeps_a_row_until_a_restart(screen):
    ltui = parked(screen, 3, size=(160, 50))
    expect_in(ltui, "Tasks", f"3 × {HEADER}")
    ltui.press("c")
    expect_in(ltui, "Tasks 5", rf" 3 × {BODY} .* \+3 ", f" 0 × {HEADER} .* gone  -3$")
    go_to(ltui, "gone")
    ltui.press("Enter", "u")
    ltui.expect("every task has left", "the cursor is on no task")
    ltui.press("r")
    assert "gone" not in expect_in(ltui, "Tasks 5", f" 3 × {HEADER}")


def test_the_finder_lists_a_coroutine_once(screen):
    ltui = screen("--no-git", build(SESSIONS), size=(160, 50))
    ltui.expect("stopped at main")
    ltui.press("o")
    ltui.type("read_message")
    expect_in(ltui, "Files and functions", r"read_message +sessions\.cpp:\d+", r"\b1 of \d+")
