"""The interpreters that the tests run, and Python programs that tell what to expect of them."""

import json
import os
import re
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Iterator

from support import batch, programs, rust
from support.batch import Json
from support.paths import PROGRAMS, TOOLS
from support.targets import running

FOLDER = PROGRAMS / "python"


@cache
def setting(program: Path, expression: str) -> str:
    script = f"import sys, sysconfig; print({expression})"
    return subprocess.check_output([program, "-c", script], text=True).strip()


@dataclass(frozen=True)
class Interpreter:
    name: str
    installed: Path

    def __str__(self) -> str:
        return self.name

    @property
    def program(self) -> Path:
        """Debian's is cut off from its debug info, which a machine may have installed."""
        if self.name != "debian":
            return self.installed
        cut = ["objcopy", "-R", ".note.gnu.build-id", "-R", ".gnu_debuglink", str(self.installed)]
        return programs.cached(
            "python3", [self.installed], cut, lambda copy: subprocess.check_call([*cut, copy])
        )

    @property
    def minor(self) -> int:
        return int(setting(self.installed, "sys.version_info.minor"))

    def compile(self, source: str, *flags: str, name: str | None = None) -> Path:
        headers = setting(self.installed, "sysconfig.get_path('include')")
        return programs.build(FOLDER / source, flags=[f"-I{headers}", *flags], name=name)

    def environment(self) -> dict[str, str]:
        extension = self.compile("probe.c", "-shared", "-fPIC", name="probe.so")
        return {"PYTHONPATH": str(extension.parent), "PYTHONDONTWRITEBYTECODE": "1"}

    def report(self, *options: object, script: str = "shop.py", **settings: str) -> Json:
        """Of a launch."""
        environment = {**self.environment(), **settings}
        return batch.report(
            "--no-git", "--timeout", 60, *options, self.program, FOLDER / script, env=environment
        )

    @contextmanager
    def started(self, script: str, *arguments: object) -> Iterator[tuple[int, Any]]:
        """Its id, and what it has told."""
        settings = [f"{name}={value}" for name, value in self.environment().items()]
        with running(["env", *settings, self.program, FOLDER / script, *arguments]) as process:
            assert process.stdout and process.stderr
            line = process.stdout.readline()
            assert line, process.stderr.read()
            yield process.pid, json.loads(line)

    @contextmanager
    def hung(self, script: str, *arguments: object) -> Iterator[tuple[int, Any]]:
        with self.started(script, *arguments) as (pid, told):
            rust.wait_until_idle(pid)
            yield pid, told


DEBIAN = Interpreter("debian", Path("/usr/bin/python3"))
CONDA = [Interpreter(f"3.{n}", TOOLS / f"python-3.{n}/bin/python3") for n in range(11, 15)]
LATEST = CONDA[-1]
# LTUI_MORE_PYTHONS lists other builds to try, such as pyenv's, with a colon between them.
MORE = [Interpreter(p, Path(p)) for p in os.environ.get("LTUI_MORE_PYTHONS", "").split(":") if p]
EVERY = [DEBIAN, *CONDA, *MORE]
EACH_VERSION = [DEBIAN, *CONDA[1:], *MORE]


def unfolded(folder: Path) -> list[object]:
    """The options under which every frame is shown."""
    (folder / "unfold.ini").write_text("[frames]\nunfold = *\n")
    return ["--config", folder / "unfold.ini"]


def warnings(parsed: Json) -> list[str]:
    """But for those about the interpreter's own source."""
    return [each for each in parsed["warnings"] if not re.search("cannot be read", each)]


def places(frames: list[Json]) -> list[list[object]]:
    """Of the Python frames, as oracle.py writes them."""
    keys = ("function", "file", "line", "column")
    return [[frame[key] for key in keys] for frame in frames if frame["kind"] == "python"]


def names(frames: list[Json]) -> list[str]:
    return [frame["function"] for frame in batch.shown(frames)]


def at(marker: str, script: str = "shop.py") -> str:
    return programs.at(FOLDER / script, marker)


def line_of(marker: str, script: str = "shop.py") -> int:
    return programs.line_of(FOLDER / script, marker)


def commands(*lines: str) -> list[str]:
    return [word for line in lines for word in ("-x", line)]
