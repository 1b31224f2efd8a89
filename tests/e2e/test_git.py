"""Git annotations in the reports. The unit tests compare whole histories with git blame."""

import os
import re
import subprocess
import time

import pytest

from support import batch
from support.history import DAY_SECONDS, Shop, git, replace
from support.paths import ROOT


@pytest.fixture
def shop(tmp_path):
    return Shop(tmp_path, int(time.time()))


def marks(frames):
    return [(frame["git"]["line_changed"], frame["git"]["function_changed"]) for frame in frames]


def test_both_stacks_name_their_commits_and_what_is_new(shop):
    replace(shop.source, "total > 100", "total > 200")
    replace(shop.source, "return name[0]", "return *name")
    report = batch.report("--since", "v1", shop.build())
    frames = batch.logical(report)
    assert frames[0]["git"]["uncommitted"] is True
    assert frames[1]["git"] == {
        "commit": shop.double,
        "author": "Second Author",
        "time": shop.now - 2 * DAY_SECONDS,
        "summary": "Double the prices",
        "line_changed": True,
        "function_changed": True,
    }
    assert frames[2]["git"]["commit"] == shop.first
    assert marks(frames) == [(True, True), (True, True), (False, True)]
    native = report["threads"][0]["native"]
    assert [frame["git"] for frame in native[:3]] == [frame["git"] for frame in frames]
    assert native[-1]["git"] is None


def test_a_shallow_clone_and_an_unknown_revision_are_said(shop, tmp_path):
    clone = tmp_path / "clone"
    git(tmp_path, "clone", "-q", "--depth", "1", tmp_path.as_uri(), "clone")
    arguments = ["--since", "v1", "--source-map", f"{tmp_path}={clone}", shop.build()]
    report = batch.report(*arguments)
    assert f"--since: 'v1' names no commit in {clone}/" in report["warnings"]
    assert batch.logical(report)[0]["git"]["boundary"] is True
    assert "line_changed" not in batch.logical(report)[0]["git"]
    assert f"at or before {shop.double[:7]}" in batch.run("--batch", *arguments).stdout


def test_the_manual_shows_what_ltui_prints(shop):
    def plain(text):
        return re.sub(r"\b[0-9a-f]{7}\b", "ID", " ".join(text.split()))

    printed = batch.run("--batch", "--since", "v1", shop.build(), cwd=shop.folder).stdout
    page = (ROOT / "docs" / "git.md").read_text()
    example = re.findall(r"^     .*shop\.c:\d+.*$", page, re.MULTILINE)
    assert len(example) == 3
    for line in example:
        assert plain(line) in plain(printed)


def test_a_long_history_is_walked_once_until_it_changes(shop, private_home):
    def commits():
        return [frame["git"]["commit"] for frame in batch.logical(batch.report(program))]

    program = shop.build()
    filler = f"commit refs/heads/main\ncommitter A <a@example.invalid> {shop.now} +0000\ndata 0\n"
    stream = filler + f"from {shop.double}\n" + filler * 600
    subprocess.run(["git", "fast-import", "--quiet"], cwd=shop.folder, input=stream, text=True)
    expected = [shop.first, shop.double, shop.first]
    assert commits() == expected
    (entry,) = (private_home / "cache" / "ltui").glob("*.blame")
    os.link(entry, private_home / "kept")
    assert commits() == expected and entry.stat().st_nlink == 2

    entry.write_bytes(entry.read_bytes().replace(*map(bytes.fromhex, [shop.double, shop.postage])))
    assert commits() == expected
    git(shop.folder, "replace", "--graft", shop.double)
    assert commits() == [shop.double] * 3
