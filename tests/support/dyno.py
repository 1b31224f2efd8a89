"""Builds of the stand-in for Dyno, the Chapel compiler's frontend."""

from pathlib import Path
from typing import Callable

from support import programs
from support.paths import ROOT

EXAMPLES = ROOT / "docs" / "examples"
AT_PRIMITIVE = ("-b", "chpl::resolution::resolvePrimCall")


def stand_in(*flags: str, compiler: str = programs.CLANG, name: str | None = None) -> Path:
    return programs.build("dyno/stand_in.cpp", compiler, ("-O0", *flags), name)


def stand_in_with_library() -> Path:
    """The later layout, against libc++, in a shared library."""
    flags = ("-DRECENT", "-DLIBRARY", "-stdlib=libc++", "-shared", "-fPIC")
    return programs.build("dyno/host.cpp", flags=(str(stand_in(*flags, name="libdyno.so")),))


BUILDS: dict[str, Callable[[], Path]] = {
    "clang": stand_in,
    "gcc-recent": lambda: stand_in("-DRECENT", compiler=programs.GCC),
    "library-libc++-recent": stand_in_with_library,
}
