"""Attaching to a hung program, as docs/hung-process.md tells it."""

import re

from support import batch, manual, parked, programs, waits

SERVER = "tasks/hung_server.cpp"


def test_the_example_prints_what_the_page_shows():
    def without_ids(text):
        return re.sub(r"0x\w+|thread \d+| ", "", text)

    with waits.hung(programs.build("waits/bank.cpp", programs.GCC)) as (pid, _):
        text = batch.run("--batch", "--tasks", "--no-git", "-p", pid).stdout
    (example,) = manual.blocks("docs/hung-process.md", "text")
    assert without_ids(example) in without_ids(text)


def test_each_stuck_connection_shows_at_which_read_it_waits():
    with parked.hung(programs.build(SERVER, programs.GCC), 1000) as pid:
        report = batch.report("--tasks", "-p", pid)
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
