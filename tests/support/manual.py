"""Reads the manual's worked examples, so that tests can keep them true."""

import re

from support.paths import ROOT


def blocks(page: str, language: str) -> list[str]:
    """The fenced blocks of that language in a page, whose path is from the project's root."""
    text = (ROOT / page).read_text()
    return re.findall(rf"^```{language}\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)
