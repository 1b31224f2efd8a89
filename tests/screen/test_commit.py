"""The commit pane and the blame gutter."""

import time

from support.history import Shop, replace


def test_a_frame_leads_to_its_commit_and_to_the_changes_before(screen, tmp_path):
    shop = Shop(tmp_path, int(time.time()))
    terminal = screen("-r", shop.build(), size=(100, 36))
    terminal.expect("SIGSEGV", shop.double[:7])
    terminal.press("j", "d")
    terminal.expect(
        f"Commit {shop.double[:7]} Second Author 2d",
        "<second@example.invalid>",
        r"Costs have risen.\x1b[31m",
        "-        total += price_of(names[i]);",
        "▶   11 +        total += price_of(names[i]) * 2;",
    )
    terminal.press("<")
    terminal.expect(
        "Open the shop", "1 change back", "▶   11 +        total += price_of(names[i]);"
    )
    terminal.press("<")
    terminal.expect("The file began with this change", "earlier lines of its diff")
    terminal.press("g", "j", "j", "Enter")
    terminal.expect("+#include <stddef.h>")
    terminal.press(">")
    terminal.expect("Costs have risen")

    terminal.press("]")
    terminal.expect("Open the shop", "▶   18 +    int total = bill(names, 2);")


def test_the_source_cursor_chooses_the_line(screen, tmp_path):
    shop = Shop(tmp_path, int(time.time()))
    replace(shop.source, "return total;", "return total + 1;")
    terminal = screen("-b", "shop.c:9", shop.build(), size=(80, 24))
    terminal.expect("breakpoint 1", "Charge for postage")
    terminal.press("3", "A")
    terminal.expect_match(f"{shop.double[:7]}.*for \\(int i")
    terminal.press("j", "j", "j", "j", "d")
    terminal.expect("Commit not committed", "-    return total;", "+    return total + 1;")
    terminal.press("<")
    terminal.expect(f"Commit {shop.first[:7]}", "▶   13 +    return total;")
    terminal.press("d")
    terminal.expect_gone("Commit ")


def test_without_history_the_pane_says_why(screen, tmp_path):
    shop = Shop(tmp_path, int(time.time()))
    program = shop.build()
    (tmp_path / ".git").rename(tmp_path / "gone")
    for options, reason in [([], "in no git repository"), (["--no-git"], "started with --no-git")]:
        terminal = screen(*options, program)
        terminal.expect("int total = bill")
        terminal.press("d")
        terminal.expect(reason)
