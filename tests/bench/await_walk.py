"""The peer of bench_coroutines.py: LLDB's Python walks an await chain by member name.

Loaded with `command script import`, at a stop in a function that a coroutine has called.
"""

import importlib
import time
from typing import Any


def walk(debugger: Any) -> list[str]:
    lldb = importlib.import_module("lldb")
    target = debugger.GetSelectedTarget()
    running = target.GetProcess().GetSelectedThread().GetFrameAtIndex(1)
    frame = running.FindVariable("__coro_frame")
    rows = []
    while True:
        resume = frame.GetChildMemberWithName("__resume_fn").GetValueAsUnsigned()
        index = frame.GetChildMemberWithName("__coro_index").GetValueAsUnsigned()
        place = target.ResolveLoadAddress(resume)
        rows.append(f"{place.GetFunction().GetName()} {place.GetLineEntry().GetLine()} {index}")
        handle = frame.GetChildMemberWithName("__promise").GetChildMemberWithName("continuation")
        awaiter = handle.GetNonSyntheticValue().GetChildMemberWithName("_M_fr_ptr").unsigned
        if not awaiter:
            return rows
        frame = target.CreateValueFromAddress("f", lldb.SBAddress(awaiter, target), frame.GetType())


def __lldb_init_module(debugger: Any, _: object) -> None:
    start = time.perf_counter()
    rows = walk(debugger)
    print(f"walked {len(rows)} frames in {time.perf_counter() - start} s")
