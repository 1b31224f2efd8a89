"""The builds on which coroutines are decoded: each compiler at each level of optimisation."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest

from support import programs

CURRENT_GCC = os.environ.get("LTUI_CURRENT_GXX", "/opt/ltui-gcc/bin/x86_64-conda-linux-gnu-g++")

COMPILERS = {
    "clang-19": ("clang++-19",),
    "clang-22": (programs.CLANG,),
    "clang-22-libc++": (programs.CLANG, "-stdlib=libc++"),
    "gcc-12": (programs.GCC,),
    "gcc-current": (CURRENT_GCC, "-static-libstdc++"),
}
CROSS_COMPILERS = {
    "aarch64-clang-19": ("clang++-19", "--target=aarch64-linux-gnu"),
    "aarch64-clang-22": (programs.CLANG, "--target=aarch64-linux-gnu"),
    "aarch64-gcc-12": ("aarch64-linux-gnu-g++-12",),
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
        if command == CURRENT_GCC and not shutil.which(command) and "CI" not in os.environ:
            pytest.skip(f"no current g++ at {command}; LTUI_CURRENT_GXX can name one")
        return programs.build(source, command, [self.level, *own, *flags], name)


MATRIX = [Build(compiler, level) for compiler in COMPILERS for level in LEVELS]
PLAIN = [Build("clang-22", "-O0"), Build("gcc-12", "-O0")]
OPTIMISED = [Build("clang-19", "-O2"), Build("clang-22", "-O2"), Build("gcc-current", "-O2")]
AARCH64 = [
    Build(f"aarch64-{compiler}", level)
    for level in ("-O0", "-O2")
    for compiler in ("clang-22", "gcc-12")
]
