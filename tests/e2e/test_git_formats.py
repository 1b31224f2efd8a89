"""Repositories as the current git makes them, against its own blame."""

import os
import shutil
import subprocess
import time

import pytest

from support import batch, programs
from support.history import Shop, git, replace
from support.paths import TOOLS

CURRENT_GIT = TOOLS / "git/bin/git"

SHAPES = {
    "relative worktree": ["worktree add -q --relative-paths linked"],
    "sparse index": ["sparse-checkout set --sparse-index none"],
    "many files": ["config feature.manyFiles true", "update-index --index-version 4"],
    "split index": ["config core.splitIndex true"],
    "maintained": [
        "repack -q --cruft -d --write-midx",
        "commit-graph write --reachable --changed-paths",
    ],
    "named formats": [
        "config core.repositoryFormatVersion 1",
        "config extensions.objectFormat sha1",
        "config extensions.refStorage files",
        "config extensions.submodulePathConfig true",
    ],
    "reftable": [
        "refs migrate --ref-format=reftable",
        "config reftable.blockSize 256",
        *(f"tag -m Noted release/{number}" for number in range(40)),
        "pack-refs",
        "tag -d release/3",
        "replace --graft HEAD HEAD~2",
    ],
    "reftable worktree": [
        "refs migrate --ref-format=reftable",
        "worktree add -q --relative-paths --detach linked HEAD~1",
    ],
}


@pytest.fixture(autouse=True)
def current_git(monkeypatch):
    monkeypatch.setenv("PATH", f"{CURRENT_GIT.parent}:{os.environ['PATH']}")


def frames_of(source, *options):
    subprocess.run([programs.GCC, "-xc", "-g", source, "-o", source.with_suffix("")], check=True)
    report = batch.report(*options, "-b", "price_of", source.with_suffix(""))
    return batch.logical(report)[:3], report["warnings"]


@pytest.mark.parametrize("shape", SHAPES)
def test_history_is_read_through_a_staged_rename(shape, tmp_path):
    shop = Shop(tmp_path, int(time.time()))
    (tmp_path / "other").mkdir()
    shutil.copy(shop.source, tmp_path / "other")
    git(tmp_path, "add", "other")
    git(tmp_path, "commit", "-q", "--amend", "--no-edit")
    for command in SHAPES[shape]:
        git(tmp_path, *command.split())
    tree = tmp_path / "linked" if "worktree" in shape else tmp_path
    git(tree, "mv", "shop.c", "store.c")
    replace(tree / "store.c", "total > 100", "total > 200")

    frames, warnings = frames_of(tree / "store.c", "--since", "v1")
    assert not warnings
    blame = git(tree, "blame", "-ls", "--root", "store.c").splitlines()
    commits = [frame["git"]["commit"] for frame in frames]
    assert commits == [blame[frame["line"] - 1].split()[0] for frame in frames]
    assert [frame["git"]["line_changed"] for frame in frames] == [
        commit != shop.first for commit in commits
    ]


def test_objects_of_another_hash_are_refused_with_the_reason(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_DEFAULT_HASH", "sha256")
    frames, warnings = frames_of(Shop(tmp_path, int(time.time())).source)
    assert frames[0]["git"] is None
    assert "sha256" in warnings[0]
