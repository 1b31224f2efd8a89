"""Where things are."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = ROOT / "tests" / "programs"
BUILD = Path(os.environ.get("LTUI_BUILD", ROOT / "build")).resolve()
LTUI = BUILD / "ltui"
# Shared by every build folder, so that a sanitizer run compiles no test program again.
CACHE = Path(os.environ.get("LTUI_TEST_CACHE", ROOT / "build" / "test-cache")).resolve()
