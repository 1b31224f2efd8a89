"""Attaching to a hung Asio server, as docs/hung-process.md tells it."""

from support import batch, manual, parked, programs

SERVER = "tasks/hung_server.cpp"


def test_each_stuck_connection_shows_at_which_read_it_waits():
    with parked.hung(programs.build(SERVER, programs.GCC), 1000) as pid:
        report = batch.report("--tasks", "-p", pid)
        text = batch.run("--batch", "--tasks", "--no-git", "-p", pid).stdout
    (example,) = manual.blocks("docs/hung-process.md", "text")
    assert example in text
    assert {task["waits_on"] for task in report["tasks"]} == {"async_read"}
    assert {parked.chain(task) for task in report["tasks"]} == {"read_message session"}
    assert all(task["verified"] and task["state"] == "waiting" for task in report["tasks"])
    assert [
        (task["count"], batch.shown(task["frames"])[0]["line"]) for task in report["tasks"]
    ] == [
        (890, programs.line_of(SERVER, "buffer(body)")),
        (100, programs.line_of(SERVER, "buffer(&length")),
        (10, programs.line_of(SERVER, "buffer(&checksum")),
    ]
