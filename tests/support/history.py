"""A small program with a history, made by the real git."""

import os
import subprocess
from pathlib import Path

from support import programs
from support.paths import PROGRAMS

DAY_SECONDS = 24 * 60 * 60


def git(folder: Path, *arguments: str, author: str = "First Author", when: int = 0) -> str:
    """Runs git apart from the user's settings."""
    settings = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    for role in ("AUTHOR", "COMMITTER"):
        settings[f"GIT_{role}_NAME"] = author
        settings[f"GIT_{role}_EMAIL"] = f"{author.split()[0].lower()}@example.invalid"
        settings[f"GIT_{role}_DATE"] = f"@{when} +0000"
    return subprocess.run(
        ["git", "-C", str(folder), *arguments],
        env={**os.environ, **settings},
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    ).stdout.strip()


def replace(file: Path, old: str, new: str) -> None:
    text = file.read_text()
    assert text.count(old) == 1
    file.write_text(text.replace(old, new))


class Shop:
    """tests/programs/git/shop.c, released as v1 and changed twice since. It crashes."""

    def __init__(self, folder: Path, now: int) -> None:
        self.folder = folder
        self.now = now
        self.source = folder / "shop.c"
        git(folder, "init", "-q", "-b", "main")
        self.source.write_text((PROGRAMS / "git" / "shop.c").read_text())
        self.first = self.commit("Open the shop", "First Author", 400)
        git(folder, "tag", "v1")
        replace(self.source, "int total = 0;", "int total = 5;")
        self.postage = self.commit("Charge for postage", "First Author", 30)
        replace(self.source, "i < count", "i <= count")
        replace(self.source, "price_of(names[i])", "price_of(names[i]) * 2")
        self.double = self.commit(
            "Double the prices\n\nCosts have risen.\x1b[31m", "Second Author", 2
        )

    def commit(self, message: str, author: str, days_ago: int) -> str:
        git(self.folder, "add", self.source.name)
        when = self.now - days_ago * DAY_SECONDS
        git(self.folder, "commit", "-q", "-m", message, author=author, when=when)
        return git(self.folder, "rev-parse", "HEAD")

    def build(self) -> Path:
        program = self.folder / "shop"
        subprocess.run([programs.GCC, "-xc", "-g", self.source, "-o", program], check=True)
        return program
