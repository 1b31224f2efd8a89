"""The real coroutine libraries that a registry serves, and the manual's table of them.

Run as a module, it prints that table."""

import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest

from support import await_oracle
from support.compilers import Build

PREFIX = Path(os.environ.get("LTUI_LIBRARIES", "/opt/ltui-libraries"))
OLD_BOOST = Path(os.environ.get("LTUI_OLD_BOOST", "/opt/ltui-boost-1.74"))
LINKED = (f"-L{PREFIX}/lib", f"-Wl,-rpath,{PREFIX}/lib", "-Wl,--allow-shlib-undefined")


@dataclass(frozen=True)
class Library:
    name: str
    source: str
    prefix: Path | None = None
    flags: tuple[str, ...] = ()
    gcc: str = "gcc-current"

    def __str__(self) -> str:
        return self.name

    def builds(self) -> list[Build]:
        return [Build(name, level) for name in ("clang-22", self.gcc) for level in ("-O0", "-O2")]

    def program(self, build: Build, source: str | None = None) -> Path:
        if self.prefix and not self.prefix.exists() and "CI" not in os.environ:
            pytest.skip(f"no {self.name} in {self.prefix}; packaging/setup.sh test installs it")
        include = ("-isystem", f"{self.prefix}/include") if self.prefix else ()
        return build.of(source or f"libraries/{self.source}", "-w", *include, *self.flags)


COBALT = Library(
    "Boost.Cobalt 1.88", "cobalt.cpp", PREFIX, (*LINKED, "-lboost_cobalt", "-lboost_container")
)
FOLLY = Library(
    "folly 2026.01.19",
    "folly.cpp",
    PREFIX,
    (*LINKED, *"-DGLOG_USE_GLOG_EXPORT -lfolly -lboost_context -lglog -lgflags -lfmt".split()),
)
ASIO = Library("Asio 1.36", "asio.cpp", PREFIX, ("-DSTANDALONE",))
OLD_ASIO = Library(
    "Boost.Asio 1.74",
    "asio.cpp",
    OLD_BOOST,
    ("-DBOOST_ASIO_HAS_CO_AWAIT", "-DBOOST_ASIO_HAS_STD_COROUTINE"),
    gcc="gcc-12",
)
SHAPES = Library("the stand-in", "shapes.cpp", gcc="gcc-12")
ALL = [COBALT, FOLLY, ASIO, OLD_ASIO, SHAPES]


@cache
def comparison(library: Library, build: Build) -> await_oracle.Comparison:
    return await_oracle.compare(library.program(build))


def table_row(library: Library) -> str:
    results = [comparison(library, build) for build in library.builds()]
    cells = [
        library.name,
        "clang 22, g++ " + ("12" if library.gcc == "gcc-12" else "16"),
        results[0].links,
        sum(sum(result.missing.values()) for result in results),
        sum(len(result.false) for result in results),
    ]
    return f"| {' | '.join(map(str, cells))} |"


if __name__ == "__main__":
    print("\n".join(map(table_row, ALL)))
