"""`ltui -p PID`, then `a`, on an Asio server whose connections are stuck."""

from support import parked, programs
from support.boxes import expect_in

SERVER = "tasks/hung_server.cpp"


def test_a_key_shows_the_read_at_which_each_connection_waits(screen):
    body, length = (programs.at(SERVER, read) for read in ("buffer(body)", "buffer(&length"))
    with parked.hung(programs.build(SERVER, programs.GCC), 500) as pid:
        ltui = screen("--no-git", "-p", pid, size=(160, 50))
        ltui.expect("tasks may be parked")
        ltui.press("a")
        expect_in(
            ltui,
            "Tasks 500",
            f"445 × session → read_message at {body} +e.g. on socket peer, fd",
            f"50 × session → read_message at {length} +e.g. on socket peer, fd",
        )
        ltui.press("v", "a", "j", "Enter", "j")
        expect_in(ltui, "hung_server.cpp", r"◆.*buffer\(body\)")
        expect_in(ltui, "Variables of read_message", 'body = "hel', "peer")
        ltui.press("F")
        expect_in(
            ltui,
            "Raw frame",
            r"frame = 0x[0-9a-f]+, \d+ bytes",
            r"\+0 \[8\] resume = 0x[0-9a-f]+ read_message",
            r"\+8 \[8\] destroy = 0x[0-9a-f]+ read_message",
            r"\+16 \[\d+\] promise",
            r"\+\d+ \[2\] index = 6",
            r"\+\d+ \[8\] peer",
        )
