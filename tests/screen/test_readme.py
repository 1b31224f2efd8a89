"""The README's example: its screen, and moving down its logical stack."""

import re

from support.manual import blocks
from support.paths import ROOT
from support.programs import GCC, at, build, line_of

SERVER = ROOT / "docs/examples/server.cpp"
AWAITS = {
    "read_request": "co_await read_line(peer)",
    "serve": "co_await read_request(peer)",
    "accept_one": "co_await serve(",
}


def rows(text):
    """The logical frames and the marked source lines: what no commit or process id changes."""
    frames = re.findall(r"‖ (\w+) +(\S+:\d+)", text)
    return frames, re.findall(r"([◇◆]) +(\d+) +(\S+ \S+)", text)


def test_each_waiting_frame_shows_its_await(screen):
    terminal = screen("-b", at(SERVER, "line.resize"), build(SERVER, GCC), size=(100, 18))
    terminal.expect("Native", "Logical", "server.cpp", "stopped at breakpoint 1", *AWAITS)
    for function, words in AWAITS.items():
        terminal.press("j")
        text = terminal.expect_match(rf"◆ +{line_of(SERVER, words)} .*{re.escape(words)}")
        assert re.search(rf"▶‖ {function} ", text)
        if function == "serve":
            assert rows(text) == rows(blocks("README.md", "screen")[0])
