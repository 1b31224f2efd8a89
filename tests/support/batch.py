"""Runs ltui without a screen."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any, Mapping

from support.contract import check_report
from support.paths import LTUI

Json = dict[str, Any]

# Only a hung test meets this: it is no measure of speed.
PATIENCE_SECONDS = 180


def run(
    *arguments: object, env: Mapping[str, str] | None = None, cwd: Path | None = None
) -> subprocess.CompletedProcess[str]:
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
