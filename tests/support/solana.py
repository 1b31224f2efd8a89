"""Runs the tests of tests/solana, on the real LiteSVM and Mollusk."""

import filecmp
import os
import re
import shutil
import subprocess
from functools import cache

from support import sbpf
from support.paths import CACHE, ROOT

WORKSPACE = ROOT / "tests" / "solana"
TARGET = CACHE / "solana-target"
ENVIRONMENT = {"CARGO_TARGET_DIR": str(TARGET), "RUST_LOG": "off"}
# The runtime asks for a newer rustc than Debian has, but needs nothing of it.
CARGO_TEST = ["cargo", "test", "--quiet", "--locked", "--ignore-rust-version"]


@cache
def prepare() -> None:
    """Deploys the programs, which a test in another process may be reading, and builds the rest."""
    folder = TARGET / "deploy" / "debug"
    folder.mkdir(parents=True, exist_ok=True)
    for program in (sbpf.build("sbpf/vault.c", 3), sbpf.build("sbpf/audit.c", 0)):
        for file in (program, program.with_suffix(".so.debug")):
            deployed = folder / file.name
            if not deployed.exists() or not filecmp.cmp(file, deployed):
                os.replace(shutil.copy(file, TARGET / f"{os.getpid()}.part"), deployed)
    subprocess.run(
        [*CARGO_TEST, "--no-run"], cwd=WORKSPACE, env=os.environ | ENVIRONMENT, check=True
    )


def command(harness: str, test: str) -> list[str]:
    prepare()
    return [*CARGO_TEST, "--test", harness, test, "--", "--nocapture"]


def outcomes(output: str) -> list[str]:
    """The results, units and logs that a test has printed, and whether it passed."""
    return re.findall(r"outcome: .*|test result: \w+", output)


def undisturbed(harness: str, test: str) -> list[str]:
    environment = os.environ | ENVIRONMENT | {"SBF_OUT_DIR": str(TARGET / "deploy" / "debug")}
    return outcomes(
        subprocess.check_output(command(harness, test), cwd=WORKSPACE, env=environment, text=True)
    )
