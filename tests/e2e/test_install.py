"""What `cmake --install` puts down works from any prefix, with no variable set."""

import json
import os
import subprocess

import pytest

from support import batch
from support.paths import BUILD, ROOT
from support.programs import build


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    subprocess.run(["cmake", "--install", BUILD, "--prefix", folder / "first"], check=True)
    return (folder / "first").rename(folder / "moved elsewhere")


def output(*command, **settings):
    return subprocess.run(command, capture_output=True, text=True, check=True, **settings).stdout


def long_options():
    words = batch.run("--help").stdout.split()
    return {word for word in words if word.startswith("--") and word[2:3].isalpha()}


def test_the_binary_debugs_a_program(prefix):
    sanitizers = {name: value for name, value in os.environ.items() if name.endswith("SAN_OPTIONS")}
    command = [prefix / "bin/ltui", "--json", "-b", "price", build("session/orders.c")]
    report = json.loads(output(*command, env=sanitizers, cwd="/"))
    assert [frame["function"] for frame in batch.logical(report)] == ["price", "total", "main"]


def test_themes_and_manual_are_there(prefix):
    for source, installed in (("themes", "share/ltui/themes"), ("docs", "share/doc/ltui/docs")):
        wanted = {path.name for path in (ROOT / source).iterdir()} - {"ltui.1.in"}
        assert wanted and {path.name for path in (prefix / installed).iterdir()} == wanted


def test_the_man_page_has_every_option_and_key(prefix):
    page = prefix / "share/man/man1/ltui.1"
    command = ["groff", "-man", "-ww", "-Tascii", "-P-cbou", "-rLL=500n", "-rHY=0", page]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert result.stderr == ""
    assert all(option in result.stdout for option in long_options())
    keys = [line.split("\t") for line in batch.run("--list-keys").stdout.splitlines()]
    assert keys and all(f"({action})" in result.stdout for _, action, _, _ in keys)


def test_bash_completes_options_until_the_program(prefix):
    def complete(*words):
        script = (
            'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _ltui; echo "${COMPREPLY[@]}"'
        )
        file = prefix / "share/bash-completion/completions/ltui"
        return output("bash", "-c", script, file, "ltui", *words).split()

    assert set(complete("--")) == long_options()
    assert complete("-b", "a.c", ":", "3", "--js") == ["--json"]
    assert complete("./server", "--js") == []
    assert set(complete("--theme", "")) == {path.stem for path in (ROOT / "themes").glob("*.ini")}


def test_fish_completes_options(prefix):
    file = prefix / "share/fish/vendor_completions.d/ltui.fish"
    lines = output("fish", "--no-config", "-c", "source $argv[1]; complete -C 'ltui --'", file)
    assert {line.split("\t")[0] for line in lines.splitlines()} == long_options()


def test_zsh_is_given_every_option(prefix):
    file = prefix / "share/zsh/site-functions/_ltui"
    specs = output("zsh", "-f", "-c", '_arguments() { print -rl -- "$@" }; source $0', file)
    names = {spec[1:].split("[")[0].rstrip("=") for spec in specs.splitlines() if "*--" in spec}
    assert names == long_options()
