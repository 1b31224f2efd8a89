"""The builds on which coroutines are decoded: each compiler at each level of optimisation."""

from dataclasses import dataclass
from pathlib import Path

from support import programs
from support.paths import TOOLS

CURRENT_GCC = str(TOOLS / "gcc/bin/x86_64-conda-linux-gnu-g++")

COMPILERS = {
    "clang-19": ("clang++-19",),
    "clang": (programs.CLANG,),
    "clang-libc++": (programs.CLANG, "-stdlib=libc++"),
    "gcc": (programs.GCC,),
    "gcc-current": (CURRENT_GCC, "-static-libstdc++"),
}
CROSS_COMPILERS = {
    "aarch64-clang-19": ("clang++-19", "--target=aarch64-linux-gnu"),
    "aarch64-clang": (programs.CLANG, "--target=aarch64-linux-gnu"),
    "aarch64-gcc": ("aarch64-linux-gnu-g++-12",),
}
LEVELS = ("-O0", "-Og", "-O2")


@dataclass(frozen=True)
class Build:
    compiler: str
    level: str

    def __str__(self) -> str:
        return self.compiler + self.level

    def of(self, source: str | Path, *flags: str, name: str | None = None) -> Path:
        command, *own = (COMPILERS | CROSS_COMPILERS)[self.compiler]
        return programs.build(source, command, [self.level, *own, *flags], name)


MATRIX = [Build(compiler, level) for compiler in COMPILERS for level in LEVELS]
PLAIN = [Build("clang", "-O0"), Build("gcc", "-O0")]
OPTIMISED = [Build("clang-19", "-O2"), Build("clang", "-O2"), Build("gcc-current", "-O2")]
AARCH64 = [
    Build(f"aarch64-{compiler}", level) for level in ("-O0", "-O2") for compiler in ("clang", "gcc")
]
