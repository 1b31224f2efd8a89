"""The real coroutine libraries that a registry serves."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from support import await_oracle
from support.compilers import Build
from support.paths import TOOLS

PREFIX = TOOLS / "libraries"
OLD_BOOST = TOOLS / "boost-1.74"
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
        return [Build(name, level) for name in ("clang", self.gcc) for level in ("-O0", "-O2")]

    def program(self, build: Build, source: str | None = None) -> Path:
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
    gcc="gcc",
)
SHAPES = Library("the stand-in", "shapes.cpp", gcc="gcc")
ALL = [COBALT, FOLLY, ASIO, OLD_ASIO, SHAPES]


@cache
def comparison(library: Library, build: Build) -> await_oracle.Comparison:
    return await_oracle.compare(library.program(build))
