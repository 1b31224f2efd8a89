"""Writing a rule file while the program stands still."""

from support import programs
from support.paths import ROOT

EXAMPLES = ROOT / "docs" / "examples"


def test_rules_reload_on_a_key_and_a_mistake_is_reported(screen, tmp_path):
    rules = tmp_path / "r.ini"
    rules.write_text("")
    tally = programs.build(EXAMPLES / "tally.c")
    terminal = screen("-r", "--rules", rules, tally, "bill.tally", size=(160, 50), cwd=EXAMPLES)
    assert "bill.tally:" not in terminal.expect("SIGABRT", "run_procedure")
    rules.write_text("[word]\nfunction = run_word\nnmae = word->text\n")
    terminal.press("C-r")
    terminal.expect("r.ini:3: unknown key 'nmae'; did you mean 'name'?")
    rules.write_text((EXAMPLES / "tally.ini").read_text())
    terminal.press("C-r")
    terminal.expect("bill.tally:2", "bill.tally:3", "bill.tally:4")
    terminal.press("/")
    terminal.type("share")
    terminal.press("Enter")
    terminal.expect_match(r"▶ +3 +dinner: 80 15 \+ share")
