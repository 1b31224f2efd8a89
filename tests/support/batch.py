"""Runs ltui without a screen."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any, Mapping

from support import emulator
from support.contract import check_report
from support.paths import LTUI

Json = dict[str, Any]

# Only a hung test meets this: it is no measure of speed.
PATIENCE_SECONDS = 180


def run(
    *arguments: object, env: Mapping[str, str] | None = None, cwd: Path | None = None
) -> subprocess.CompletedProcess[str]:
    """A program for AArch64 is run under QEMU; what it prints joins the errors, as at a launch."""
    if split := emulator.split_launch(arguments):
        options, command = split
        with emulator.serving(command) as remote:
            result = run(*options, *remote.options, command[0], env=env, cwd=cwd)
            result.stderr += remote.output()
        return result
    return subprocess.run(
        [str(LTUI), *map(str, arguments)],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        env={**os.environ, **(env or {})},
        cwd=cwd,
        timeout=PATIENCE_SECONDS,
    )


def report(
    *arguments: object, env: Mapping[str, str] | None = None, cwd: Path | None = None
) -> Json:
    """The JSON report of a run that must succeed, and keep to the contract."""
    result = run("--json", *arguments, env=env, cwd=cwd)
    assert result.returncode == 0, result.stderr
    parsed: Json = json.loads(result.stdout)
    check_report(parsed)
    return parsed


def shown(frames: list[Json]) -> list[Json]:
    """The frames that are not folded."""
    return [frame for frame in frames if frame["kind"] != "folded"]


def logical(parsed: Json) -> list[Json]:
    """The stopped thread's logical frames that are not folded."""
    return shown(parsed["threads"][0]["logical"])
