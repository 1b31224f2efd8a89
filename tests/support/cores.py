"""Core files, written by gdb so that no kernel setting matters."""

import subprocess
from pathlib import Path

GDB = ["gdb", "-nx", "-batch", "-iex", "set debuginfod enabled off", "--readnever"]


def core_of_process(core: Path, pid: int) -> Path:
    command = [*GDB, "-p", str(pid), "-ex", f"gcore {core}"]
    subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=True)
    return core


def core_of_crash(core: Path, *command: object, cwd: Path | None = None) -> Path:
    """Runs the command to its fatal signal."""
    subprocess.run(
        [*GDB, "-ex", "run", "-ex", f"gcore {core}", "--args", *map(str, command)],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        cwd=cwd,
        check=True,
    )
    return core
