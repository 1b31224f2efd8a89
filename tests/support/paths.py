"""Where things are."""

import os
import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = ROOT / "tests" / "programs"
BUILD = Path(os.environ.get("LTUI_BUILD", ROOT / "build")).resolve()
LTUI = BUILD / "ltui"
# Shared by every build folder, so that a sanitizer run compiles no test program again.
CACHE = Path(os.environ.get("LTUI_TEST_CACHE", ROOT / "build" / "test-cache")).resolve()
# What tests/setup.sh installs beyond Debian's packages.
TOOLS = ROOT / "build" / "test-tools"

# The programs of the LLVM that ltui was built with, which the tests run by their plain names.
(_server,) = re.findall(r"^LLDB_SERVER:\w+=(.*)$", (BUILD / "CMakeCache.txt").read_text(), re.M)
LLVM = Path(_server).parent
os.environ["PATH"] = f"{LLVM}:{os.environ['PATH']}"
