"""Programs that park fibers."""

from pathlib import Path

from support.compilers import Build
from support.programs import build

UCONTEXT = "fibers/ucontext.c"
CONTEXT = "fibers/context.cpp"
BOOST_FIBER = "fibers/boost_fiber.cpp"


def ucontext(level: str = "-O0", *flags: str) -> Path:
    return build(UCONTEXT, flags=[level, *flags])


def with_boost(source: str, chosen: Build) -> Path:
    return chosen.of(source, "-w", "-lboost_fiber", "-lboost_context")
