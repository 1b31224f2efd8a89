"""The manual against the product."""

import os
import re
import subprocess
from itertools import takewhile

from support import batch
from support.manual import blocks
from support.paths import BUILD, ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_scripting_example_prints_what_the_page_shows(tmp_path):
    (tmp_path / "tests").symlink_to(ROOT / "tests")
    result = subprocess.run(
        ["bash", "-e", "-o", "pipefail", "-c", blocks("docs/scripting.md", "sh")[0]],
        cwd=tmp_path,
        env={**os.environ, "PATH": f"{BUILD}:{os.environ['PATH']}"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert (result.returncode, result.stdout) == (0, blocks("docs/scripting.md", "text")[0])


def test_every_link_leads_to_a_file():
    links = [
        page.parent / target
        for page in PAGES
        for target in re.findall(r"\]\(([^):#]+)(?:#[^)]*)?\)", page.read_text())
    ]
    assert links and [link for link in links if not link.exists()] == []


def test_every_link_into_a_page_leads_to_a_heading():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings}

    links = [
        (page.parent / target if target else page, anchor)
        for page in [*PAGES, ROOT / "CHANGELOG.md"]
        for target, anchor in re.findall(r"\]\(([^):#]*)#([^)]*)\)", page.read_text())
    ]
    assert links and [link for link in links if link[1] not in anchors(link[0])] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def own_options(arguments, takes_value):
    """The options before the program, where ltui's own end."""
    words = iter(re.findall(r"'[^']*'|\S+", arguments))
    for word in takewhile(lambda word: word.startswith("-") and word != "--", words):
        yield word.split("=")[0]
        if word in takes_value:
            next(words, None)


def test_every_option_in_an_example_exists():
    rows = re.findall(r"^ +(?:(-\w), )?(--[a-z-]+)( [A-Z])?", batch.run("--help").stdout, re.M)
    known = {name for row in rows for name in row[:2]}
    takes_value = {name for row in rows if row[2] for name in row[:2]}
    used = {
        option
        for page in PAGES
        for arguments in re.findall(r"(?<![\w/-])ltui (-[^`|\n]*)", page.read_text())
        for option in own_options(arguments, takes_value)
    }
    assert used and used - known == set()
