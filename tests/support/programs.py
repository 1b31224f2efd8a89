"""Compiles test programs with real compilers, once for each set of inputs."""

import fcntl
import hashlib
import os
import subprocess
from pathlib import Path
from typing import Callable, Iterable, Sequence

from support.paths import CACHE, LLVM, PROGRAMS

CLANG = "clang++"
GCC = "g++"


def cached(
    name: str, inputs: Iterable[Path], recipe: object, make: Callable[[Path], object]
) -> Path:
    """The file that `make` writes; it is made again when an input or the recipe changes."""
    paths = sorted(inputs)
    digest = hashlib.sha256(repr((recipe, LLVM)).encode())
    for path in paths:
        digest.update(bytes(path) + path.read_bytes())
    folder = CACHE / f"{name}-{digest.hexdigest()[:12]}"
    folder.mkdir(parents=True, exist_ok=True)
    done = folder / ".done"
    with open(folder / ".lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not done.exists():
            make(folder / name)
            done.touch()
        elif any(path.stat().st_mtime > done.stat().st_mtime for path in paths):
            # A checkout renewed a source that has not changed; ltui would call the program stale.
            for made in folder.iterdir():
                os.utime(made)
    return folder / name


def build(
    source: str | Path,
    compiler: str | Path | None = None,
    flags: Sequence[str] = ("-O0",),
    name: str | None = None,
) -> Path:
    """Compiles a file of tests/programs, or any absolute path, with debug info."""
    path = PROGRAMS / source
    is_c = path.suffix == ".c"
    chosen = str(compiler or ("gcc" if is_c else CLANG))
    standard = "-std=gnu17" if is_c else "-std=c++20"
    command = [chosen, standard, "-g", "-pthread", str(path), *flags]
    return cached(
        name or path.stem,
        [path, *path.parent.glob("*.h"), *path.parent.glob("deps/*.h")],
        command,
        lambda output: subprocess.run([*command, "-o", str(output)], check=True),
    )


def line_of(source: str | Path, marker: str) -> int:
    """The number of the one line that holds `marker`, so that no test counts lines."""
    lines = (PROGRAMS / source).read_text(errors="replace").split("\n")
    numbers = [number for number, line in enumerate(lines, 1) if marker in line]
    assert len(numbers) == 1, f"{marker!r} is on lines {numbers} of {source}"
    return numbers[0]


def at(source: str | Path, marker: str) -> str:
    """FILE:LINE of that line, for -b."""
    return f"{Path(source).name}:{line_of(source, marker)}"
