"""Builds tests/programs/rust with cargo, on the real tokio crate."""

import shutil
import subprocess
from pathlib import Path

from support import programs
from support.paths import CACHE, PROGRAMS

CRATE = PROGRAMS / "rust"


def build(profile: str = "debug") -> Path:
    """The program in the profile "debug" or "release"; both have debug info."""
    target = CACHE / "cargo"
    command = ["cargo", "build", "--quiet", "--locked", "--target-dir", str(target)]
    command += ["--release"] if profile == "release" else []
    version = subprocess.run(["cargo", "-V"], cwd=CRATE, capture_output=True, check=True).stdout

    def make(output: Path) -> None:
        subprocess.run(command, cwd=CRATE, check=True)
        shutil.copy(target / profile / "demo", output)

    inputs = [*CRATE.glob("Cargo.*"), *CRATE.glob("src/*.rs")]
    return programs.cached("demo", inputs, (command, version), make)


def line(module: str, marker: str) -> int:
    return programs.line_of(f"rust/src/{module}.rs", marker)


def at(module: str, marker: str) -> str:
    return programs.at(f"rust/src/{module}.rs", marker)
