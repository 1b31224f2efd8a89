"""Core files, written by gdb so that no kernel setting matters."""

import subprocess
from pathlib import Path


def core_of_crash(core: Path, *command: object, cwd: Path | None = None) -> Path:
    """Runs the command to its fatal signal."""
    gdb = ["gdb", "-nx", "-batch", "-iex", "set debuginfod enabled off", "--readnever"]
    subprocess.run(
        [*gdb, "-ex", "run", "-ex", f"gcore {core}", "--args", *map(str, command)],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        cwd=cwd,
        check=True,
    )
    return core
