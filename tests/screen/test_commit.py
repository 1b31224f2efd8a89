"""The commit pane and the blame gutter."""

import time

from support.history import Shop, git, replace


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


def test_a_line_is_followed_through_a_move_and_its_commits_are_listed(screen, tmp_path):
    shop = Shop(tmp_path, int(time.time()))
    git(tmp_path, "mv", "shop.c", "store.c")
    shop.source = tmp_path / "store.c"
    # So much is added that git sees no rename.
    shop.source.write_text(shop.source.read_text() + "".join(f"// {n}\n" for n in range(400)))
    move = shop.commit("Explain \x1b[31mall", "Third Author", 1)
    terminal = screen("-r", shop.build(), size=(100, 36))
    terminal.expect("SIGSEGV", move[:7])
    terminal.press("j", "d")
    terminal.expect(f"Commit {move[:7]}", "moved from shop.c:11")
    terminal.press("<")
    terminal.expect(f"Commit {shop.double[:7]}", "edited from line 11")

    terminal.press("H")
    terminal.expect("Commits of store.c:11", "The file began with this change")
    terminal.expect_match(rf"{move[:7]} Third Author +1d  Explain \\x1b\[31mall +probably moved")
    terminal.expect_match(f"{shop.double[:7]} Second Author +2d  Double the prices +edited")
    terminal.press("j", "Enter")
    terminal.expect(f"Commit {shop.first[:7]}", "2 changes back", "+        total += price_of(")
    terminal.press(">")
    terminal.expect("Costs have risen")

    terminal.press("H", "]")
    terminal.expect("Commits of store.c:18", "Open the shop")


def test_a_guess_and_a_step_to_another_line_say_so(screen, tmp_path):
    shop = Shop(tmp_path, int(time.time()))
    replace(shop.source, "int total = 5;", "(void)names;\n    int total = 6;")
    shop.commit("Raise the postage", "First Author", 1)
    terminal = screen("-b", "shop.c:10", shop.build(), size=(100, 36))
    terminal.expect("breakpoint 1", "Raise the postage")
    terminal.press("d")
    terminal.expect("probably edited from line 9")
    terminal.press("<")
    terminal.expect(f"Commit {shop.postage[:7]}", "1 change back, by a guess")
    terminal.press("d", "3", "k", "d")
    terminal.expect("probably new", "▶    9 +    (void)names;")
    terminal.press("<")
    terminal.expect("No earlier version of the line was found", "1 change back, at a nearby line")
