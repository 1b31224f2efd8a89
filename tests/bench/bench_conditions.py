"""A condition that is false at every hit, beside gdb and lldb."""

from typing import Iterator

from bench.bench_lldb import gdb, lldb, ltui
from bench.measure import Row, medians
from support.programs import build

HITS = 10_000


def compared(kind: str, own: str, gdbs: str, lldbs: str) -> Iterator[Row]:
    command = [build("values/hits.c"), HITS]
    ours, by_gdb, by_lldb = medians(
        [
            lambda: ltui("-b", f"serve if {own}", "-b", "done", *command),
            lambda: gdb([f"b serve if {gdbs}", "b done", "run", "bt"], "--args", *command),
            lambda: lldb([f"br s -n serve -c '{lldbs}'", "b done", "run", "bt"], "--", *command),
        ]
    )
    work = f"{HITS:,} hits of a false condition on {kind}"
    yield Row(work, ours, "gdb", by_gdb, 1.0, "whole run")
    yield Row(work, ours, "lldb", by_lldb, 1.0, "whole run")


def rows() -> Iterator[Row]:
    yield from compared("a number", *["request->id < 0"] * 3)
    yield from compared(
        "text",
        'request->key == "nobody"',
        '$_streq(request->key, "nobody")',
        '(int)strcmp(request->key, "nobody") == 0',
    )
