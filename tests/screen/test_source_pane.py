"""Source as people save it, and its history."""

import os
import re
import subprocess
import time

from support.attributes import UNDERLINE, spans
from support.boxes import expect_row, rows_of
from support.history import DAY_SECONDS, git

PROGRAM = """\
int inner(int x) {
    return x + 1; /* oldest */
}
int middle(int x) {
    int y = x * 2;
    return inner(y);
}
int main(void) {
    return middle(1);
}
"""


def compile_file(source, *flags):
    program = source.with_name("program")
    subprocess.run(["gcc", "-w", *(flags or ["-g"]), source, "-o", program], check=True)
    return program


def test_odd_files_show_as_text_and_reach_the_editor_as_a_path(screen, tmp_path):
    source = tmp_path / "d'é $(touch ran)" / "naïve file.c"
    source.parent.mkdir()
    lines = [
        b"\xef\xbb\xbfint main(void) {",
        "\tint wide = 1; /* 日本語 */".encode(),
        b"\t/* \xff \x1b]0;title\x07 \x1b[2J */",
        b"\treturn wide; /* " + b"long " * 200_000 + b"*/",
        b"}",
    ]
    source.write_bytes(b"\r\n".join(lines))
    program = compile_file(source)
    editor = tmp_path / "editor"
    editor.write_text(
        '#!/bin/sh\nprintf "%s\\n" "$@" > arguments\nprintf "\\n/* edited */" >> "$3"\n'
        'touch -d tomorrow "$3"\n'
    )
    editor.chmod(0o755)
    settings = {"VISUAL": "", "EDITOR": f"{editor} --flag"}
    terminal = screen("--no-git", program, size=(80, 24), env=settings, cwd=tmp_path)
    text = expect_row(terminal, "naïve file.c", "^ ▶ 2")
    rows = rows_of(text, "naïve file.c")
    assert rows[0] == "   1 int main(void) {"
    assert rows[1] == " ▶ 2     int wide = 1; /* 日本語 */"
    assert rows[2] == "   3     /* \ufffd \\x1b]0;title\\x07 \\x1b[2J */"
    assert rows[3].endswith("…") and len(rows[3]) == 78
    wide_row = next(row for row in text.split("\n") if "日本語" in row)
    assert len(wide_row) == 80 - len("日本語")
    assert "newer than" not in text

    terminal.press("3", "l")
    expect_row(terminal, "naïve file.c", r"^   1 \(void\)")
    terminal.press("h", "j", "e")
    terminal.expect("/* edited */", "newer than the program")
    assert (tmp_path / "arguments").read_text().splitlines() == ["--flag", "+3", str(source)]
    assert not (tmp_path / "ran").exists()


def test_search_and_go_to_line_in_a_long_file(screen, tmp_path):
    source = tmp_path / "long.c"
    filler = "// filler\n" * 49_999
    source.write_text(f"int main(void) {{}}\n{filler}// a Needle\n{filler}// a needle\n")
    terminal = screen("--no-git", compile_file(source), env={"NO_COLOR": "1"})
    expect_row(terminal, "long.c", "^ ▶ +1 ")
    terminal.type("3/needle\n")
    expect_row(terminal, "long.c", " 50001 // a Needle")
    assert [part for _, _, part in spans(terminal.text(colours=True), UNDERLINE)] == ["Needle"]
    terminal.press(".")
    expect_row(terminal, "long.c", " 100001 // a needle")
    terminal.press(".")
    expect_row(terminal, "long.c", " 50001 ")
    terminal.type("/NEEDLE\n")
    terminal.expect("No match for 'NEEDLE'")
    terminal.type("L77777\n")
    expect_row(terminal, "long.c", " 77777 ")
    terminal.press("/", "Up")
    terminal.expect_match("^/NEEDLE")


def test_a_source_that_cannot_be_read_says_why(screen, tmp_path):
    source = tmp_path / "gone.c"
    source.write_text(PROGRAM)
    program = compile_file(source)
    source.unlink()
    terminal = screen("--no-git", "-b", "inner", "-b", "nowhere", program, size=(80, 24))
    terminal.expect("stopped at breakpoint 1", "nowhere")
    terminal.press("C-l")
    terminal.expect_match("no source: .*gone.c.*No such file")
    os.mkfifo(source)
    terminal.press("j")
    terminal.expect_match("no source: .*gone.c.*regular file")
    source.unlink()
    source.symlink_to("/dev/zero")
    terminal.press("j")
    terminal.expect_match("no source: .*gone.c.*a device")
    source.unlink()
    source.touch()
    os.truncate(source, 2 << 30)
    terminal.press("k")
    terminal.expect_match("no source: .*gone.c.*limit of 64 MiB")
    source.write_text(PROGRAM)
    terminal.press("k")
    expect_row(terminal, "gone.c", "▶.*oldest")
    terminal.press("M")
    expect_row(terminal, "Messages", "nowhere")


def test_history_is_shown_on_frames_in_the_footer_and_in_the_gutter(screen, tmp_path):
    source = tmp_path / "story.c"

    def commit(text, author, days_ago, summary):
        source.write_text(text)
        git(tmp_path, "add", "story.c")
        when = int(time.time()) - days_ago * DAY_SECONDS - 60
        git(tmp_path, "commit", "-qm", summary, author=author, when=when)
        return git(tmp_path, "rev-parse", "HEAD")[:7]

    git(tmp_path, "init", "-q")
    first = commit(PROGRAM, "First Author", 800, "Begin")
    changed = PROGRAM.replace("x * 2", "x * 3").replace("middle(1)", "middle(2)")
    second = commit(changed, "Second Author", 3, "Triple \x1b[31mit")
    source.write_text(changed.replace("int main(void)", "int main()"))

    terminal = screen("--since", first, "-b", "inner", compile_file(source))
    expect_row(terminal, "Logical", rf"inner +story.c:2 +{first} First Author +2y$")
    expect_row(terminal, "Logical", rf"middle +story.c:6 +{first} First Author +2y±$")
    expect_row(terminal, "Logical", rf"main +story.c:9 +{second} Second Author +3d\+★$")
    expect_row(terminal, "Native", rf"main +story.c:9 +{second}")
    terminal.expect(f"└ {first} First Author 2y  Begin ")
    terminal.press("j", "j")
    terminal.expect(f"└ {second} Second Author 3d  Triple \\x1b[31mit ")

    terminal.press("A")
    text = expect_row(terminal, "story.c", r"not committed +8 int main")
    assert re.match(rf" +{second} Second Auth… +3d +5 ", rows_of(text, "story.c")[4])
    terminal.press("A")
    terminal.expect_gone("not committed")
