"""The peer of bench_dyno.py: an LLDB script that asks the compiler itself about each call."""

import time
from typing import Any


def evaluated(owner: Any, expression: str) -> Any:
    value = owner.EvaluateExpression(expression)
    assert value.GetError().Success(), f"{expression}: {value.GetError()}"
    return value


def describe_call(frame: Any) -> str:
    context = evaluated(frame, "rc->context()")
    place = evaluated(frame, f"parsing::locateAst({context.GetName()}, astContext)")
    name = evaluated(frame, "ci.name_.str()")
    path = evaluated(frame, f"{place.GetName()}.path_.str()")
    line = place.GetChildMemberWithName("firstLine_").GetValueAsSigned()
    return f"{name.GetSummary()} at {path.GetSummary()}:{line}"


def print_stack(debugger: Any) -> None:
    start = time.perf_counter()
    calls = [
        describe_call(frame)
        for frame in debugger.GetSelectedTarget().GetProcess().GetSelectedThread()
        if "::resolveFnCall(" in (frame.GetFunctionName() or "")
    ]
    print(f"{len(calls)} calls in {time.perf_counter() - start} seconds")
