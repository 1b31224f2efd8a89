"""config.ini, themes, the help, and the manual's pages on them."""

import re

import pytest

from support import batch, key_table
from support.attributes import REVERSE, spans
from support.boxes import expect_row, rows_of
from support.manual import blocks
from support.paths import ROOT
from support.programs import build

CALLS = "screen/calls.c"
COLOUR = re.compile("\x1b\\[(?:[0-9]+;)*(?:[349][0-8]|10[0-7])[;m]")


def test_the_manuals_example_sets_keys_layout_theme_and_folds(screen, private_home):
    folder = private_home / "config" / "ltui"
    (folder / "themes").mkdir(parents=True)
    config, theme = blocks("docs/configuration.md", "ini")
    (folder / "config.ini").write_text(config)
    (folder / "themes" / "mine.ini").write_text(theme)
    terminal = screen("--no-git", "-b", "leaf", build(CALLS), size=(160, 50))
    text = terminal.expect("stopped at breakpoint 1", "F8 next", "Variables")
    assert any(line.startswith("┌[2 Logical]") for line in text.split("\n"))
    names = [row[3:].split()[0] for row in rows_of(text, "Logical") if "▸" not in row]
    assert names == ["leaf", "sort", "main"]
    assert re.search("38;5;208m(\x1b\\[[0-9;]*m)*return", terminal.text(colours=True))
    terminal.press("n")
    terminal.expect("n does nothing here")
    terminal.press("F8")
    expect_row(terminal, "calls.c", "^ ▶.*second in leaf")


@pytest.mark.parametrize(
    "config, options, message",
    [
        ("[screen]\nmose = no", [], "config.ini:2: unknown setting 'mose'; did you mean 'mouse'?"),
        ("[keys]\n\nnxt = x", [], "config.ini:3: unknown action 'nxt'; did you mean 'next'?"),
        ("[layout]\nopen = mesages", [], ":2: unknown pane 'mesages'; did you mean 'messages'?"),
        ("[screen]\ntheme = ligt", [], "config.ini:2: unknown theme 'ligt'"),
        ("[screen]\ntheme = ./bad.ini", [], "bad.ini:2: unknown role 'coment'; did you mean"),
        ("", ["--theme", "drak"], "did you mean 'dark'?"),
        ("", ["--theme", "absent.ini"], "absent.ini: No such file"),
        ("", [], "use --batch"),
    ],
)
def test_a_mistake_is_one_line_and_status_2(tmp_path, config, options, message):
    (tmp_path / "config.ini").write_text(config)
    (tmp_path / "bad.ini").write_text("[roles]\ncoment = red")
    result = batch.run("--config", tmp_path / "config.ini", *options, build(CALLS))
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert message in result.stderr


def test_without_colour_or_unicode_every_mark_still_reads(screen):
    settings = {"NO_COLOR": "1", "LC_ALL": "C", "LINES": "10", "COLUMNS": "20"}
    terminal = screen("--no-git", "-b", "leaf", build(CALLS), size=(80, 24), env=settings)
    text = terminal.expect("stopped at breakpoint 1", "+[2 Logical]---", "|>  leaf", "|B> ", "|-0")
    assert text.isascii() and len(text.split("\n")[1]) == 80
    coloured = terminal.text(colours=True)
    assert not COLOUR.search(coloured)
    assert any("leaf" in part for _, _, part in spans(coloured, REVERSE))


def test_a_digit_keeps_its_pane_when_another_is_given_away(screen, tmp_path):
    (tmp_path / "config.ini").write_text("[keys]\nnext = 1")
    terminal = screen("--no-git", "--config", tmp_path / "config.ini", build(CALLS))
    terminal.expect("first in main")
    terminal.press("3")
    terminal.expect("[3 calls.c]")


def test_eight_colours_get_no_other(screen):
    terminal = screen("--no-git", "--theme", "light", build(CALLS), env={"TERM": "screen"})
    expect_row(terminal, "calls.c", "^ ▶")
    coloured = terminal.text(colours=True)
    assert COLOUR.search(coloured) and "8;5;" not in coloured


def test_the_help_lists_every_action(screen):
    terminal = screen("--no-git", build(CALLS), size=(120, 250))
    terminal.expect("first in main")
    terminal.press("?")
    rows = rows_of(terminal.expect("[Help]", "a breakpoint with a condition"), "Help")
    for _, action, keys, _ in key_table.bindings():
        assert any(row.startswith(f"  {keys} ") and row.endswith(f" {action}") for row in rows)
    terminal.press("q")
    terminal.expect("[2 Logical]")


def test_the_manual_has_the_key_table_and_every_role():
    page = key_table.PAGE.read_text()
    assert page == key_table.updated_page(), "in tests/, run python3 -m support.key_table"
    roles = re.findall(r'ROLE\(\w+, "(.*)"\)', (ROOT / "ui/draw/role.h").read_text())
    assert roles and all(f"`{role}`" in page for role in roles)
    for theme in (ROOT / "themes").iterdir():
        section = theme.read_text().split("[roles]")[1].split("[")[0]
        assert re.findall(r"^(\S+) +=", section, re.MULTILINE) == roles
